"""Read numbers that are written in digits or in words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from .rules import Numbers

_LONGEST = 24  # atoms of one number, and digits before a multiplier


def digits_of(key: str, numbers: Numbers) -> list[str] | None:
    """A numeral's digits before and after its decimal mark, with no thousands marks."""
    mark = numbers.decimal_mark
    grouping = "," if mark == "." else "."
    found = re.fullmatch(rf"(\d+|\d{{1,3}}(?:[{grouping}]\d{{3}})+)(?:[{mark}](\d+))?", key)
    if not found:
        return None
    parts = (part.replace(grouping, "") for part in found.groups() if part)
    return ["".join(str(unicodedata.decimal(digit)) for digit in part) for part in parts]


def numbers_at(keys: Sequence[str], start: int, numbers: Numbers) -> Iterator[tuple[int, int]]:
    """The end and the value of each number in words that begins here, as "twenty one" or 3万."""
    terms: list[int] = []
    multiplied = False
    for end, key in enumerate(keys[start : start + _LONGEST], start + 1):
        if key in numbers.multipliers:
            factor = numbers.multipliers[key]
            if any(factor <= term < 10 * factor for term in terms):
                return
            smaller = sum(term for term in terms if term < factor)
            terms = [*(term for term in terms if term >= factor), (smaller or 1) * factor]
            multiplied = True
        elif key in numbers.values:
            value = numbers.values[key]
            # "Twenty one" is one number, but "one two" and "ten five" are two.
            fits = not terms or terms[-1] % 10 ** len(str(value)) == 0
            if terms and not (fits and (multiplied or (terms[-1] >= 20 and value))):
                return
            if value or not terms:  # the zero of 一百零五 only holds a place
                terms.append(value)
                multiplied = False
        elif multiplied and key in numbers.links:
            continue
        elif not terms and key.isdecimal() and len(key) < _LONGEST:
            terms.append(int(key))
            continue
        else:
            return
        yield end, sum(terms)
