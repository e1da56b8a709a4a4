"""The values of SiGML's attributes."""

import math
from collections.abc import Collection
from xml.etree.ElementTree import Element

from ...lexicon.written.directions import direction
from ...lexicon.written.keys import Vector
from ...support.errors import SignLangError, near_matches

# Those of the hands in gestural SiGML. Many also have a form that begins with "second_".
_OF_THE_HANDS = """
    abs_extfidir abs_motion abs_palmor alternating approx_extfidir approx_location approx_palmor
    approx_repetition approx_second_location approx_shape axis baseshift_incrdecr
    baseshift_incrdecr_size baseshift_size behind bend1 bend2 bend3 bend4 bend5 bodypart
    both_hands bouncing ceeopening clockplus contact contactkind contactpair cross curve
    curve_size def_locname digits direction duration ellipse_direction ellipse_size end
    exempteddigits extfidir fast fused halt handshape holdover incrdecr incrdecr_size location
    lr_symm mainbend manner motion nondominant oi_symm opposedfinger outofphase palmor realspace
    rel_extfidir rel_palmor repetition repetition_baseshift repetition_incrdecr
    repetition_incrdecr_size rest side size slow specialfingers speed splay start
    successivefingers tense thumbbetween thumbcontact thumbenclosed thumbpos timescale ud_symm
    use_locname zigzag_incrdecr zigzag_incrdecr_size zigzag_size zigzag_style
"""
_NAMES = frozenset(_OF_THE_HANDS.split())


class Damaged(SignLangError):
    """A refusal of one element, to which the sign's reader adds its position."""

    def __init__(self, element: Element, cause: str) -> None:
        super().__init__(cause)
        self.element = element


def _wrong(element: Element, name: str, expected: str) -> Damaged:
    return Damaged(element, f'has {name}="{element.get(name, "")[:40]}", which is {expected}')


def strangers(manual: Element) -> list[str]:
    """Notes on the attributes that SiGML does not have, which are most often misspelt."""
    return [
        f'{name[:40]}="{value[:40]}", since SiGML has no such attribute'
        for element in manual.iter()
        for name, value in element.items()
        if name.removeprefix("second_") not in _NAMES
    ]


def flag(element: Element, name: str) -> bool:
    return name in element.attrib and choice(element, name, ("true", "false")) == "true"


def choice(element: Element, name: str, known: Collection[str]) -> str:
    value = element.get(name, "").strip().lower()
    if value and value not in known:
        hint = (
            near_matches(value[:40], known).replace(" Did you mean", "; did you mean").rstrip("?")
        )
        raise _wrong(element, name, f"not known{hint}")
    return value


def number(element: Element, name: str) -> float | None:
    if not element.get(name, "").strip():
        return None
    try:
        value = float(element.get(name, "").replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0.01 <= value <= 100:
        raise _wrong(element, name, "not a number from 0.01 to 100")
    return value


def stretch(element: Element) -> float:
    """How many times as long a sign or a movement takes."""
    return (number(element, "timescale") or 1) / (number(element, "speed") or 1)


def digits(element: Element, name: str) -> tuple[int, ...]:
    """An attribute's list of digits, counted from 0 for the thumb."""
    value = "".join(element.get(name, "").split())
    if not {*value} <= {*"12345"} or len(value) > 5:
        raise _wrong(element, name, "not a list of the digits 1 to 5")
    return tuple(int(digit) - 1 for digit in value)


def heading(element: Element, name: str, flat: bool = False) -> Vector | None:
    """A direction, or midway between it and a second. A `flat` one has no in or out."""
    if name not in element.attrib:
        return None
    written = [element.get(own, "").strip().lower() for own in (name, f"second_{name}")]
    for own, value in zip((name, f"second_{name}"), written, strict=True):
        if not {*value} <= {*"udlrio"} or len(value) > 8:
            raise _wrong(element, own, "no direction")
    if flat:
        written = [value.replace("o", "").replace("i", "") for value in written]
    usable = [value for value in written if direction(value)]
    return direction(*usable) if usable else None
