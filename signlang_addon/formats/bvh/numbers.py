"""Tables of decimal numbers, to and from text.

Converting between text and floating point would be most of the time that a BVH file takes, so it
is done through whole numbers. Most files have the same count of decimals throughout.
"""

import re
from contextlib import suppress

import numpy as np

from ...motion.vector import Array

DECIMALS = 6  # in the numbers that are written
_FIRST_NUMBER = re.compile(r"\s*-?\d*\.(\d{1,9})\s")
# Groups of three digits: 000 to 999, then the same with leading zeros blanked, then none at all.
_GROUPS = np.array([b"%03d" % n for n in range(1000)] + [b"%d" % n for n in range(1000)] + [b""])


def read_rows(rows: list[str]) -> Array:
    """Read rows of equal length, with a point or a comma as decimal mark. Raises ValueError."""
    text = "\n".join([*rows, ""]).replace(",", ".")
    if first := _FIRST_NUMBER.match(text):
        data, decimals = text.encode(), len(first[1])
        codes = np.frombuffer(data, np.uint8)
        blank = codes <= ord(" ")
        # Whether the points stand just where the last decimals of each word begin.
        if codes.max() <= ord("9") and np.array_equal(
            codes[: -decimals - 1] == ord("."), (blank[1:] > blank[:-1])[decimals:]
        ):
            whole = data.translate(None, b".").decode().splitlines()
            with suppress(ValueError):
                return np.loadtxt(whole, np.int64, comments=None, ndmin=2) / 10.0**decimals
    return np.loadtxt(text.splitlines(), comments=None, ndmin=2)


def write_rows(values: Array) -> bytes:
    scaled = np.rint(values * 10.0**DECIMALS).astype(np.int64)
    rest = np.abs(scaled)
    groups = max(3, -(-len(str(rest.max())) // 3))
    # Each number fills a field that is padded with zero bytes, which are then deleted.
    fields = np.zeros((*values.shape, groups + 3), "S3")
    fields[..., 0] = np.where(scaled < 0, b"-", b"")
    fields[..., -4], fields[..., -1] = b".", b" "
    fields[:, -1, -1] = b"\n"
    for group in range(groups):  # from the right; the first two are the decimals
        higher = rest // 1000
        digits = rest - 1000 * higher
        if group >= 2:
            digits += 1000 * (higher == 0) + 1000 * ((rest == 0) & (group > 2))
        fields[..., -2 - group - (group >= 2)] = _GROUPS[digits]
        rest = higher
    return fields.tobytes().translate(None, b"\0")
