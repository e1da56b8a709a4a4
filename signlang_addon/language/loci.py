"""The names of loci, the places in the signing space."""

import re
from typing import Any

from ..support.errors import SignLangError

ME, YOU = "me", "you"
# Loci by name: metres to the signer's left, back and up from between the shoulders, on a body of
# usual size.
Places = tuple[tuple[str, tuple[float, float, float]], ...]
USUAL_PLACES = {
    "right": (-0.21, -0.33, -0.14),
    "left": (0.17, -0.31, -0.14),
    "centre": (0.0, -0.35, -0.14),
    "up-right": (-0.22, -0.31, 0.06),
    "up-left": (0.15, -0.29, 0.06),
    "far-right": (-0.38, -0.24, -0.15),
    "far-left": (0.27, -0.23, -0.15),
}
# These are handed out to referents in this order.
FOR_REFERENTS = tuple(name for name in USUAL_PLACES if name != "centre")
PLACE_NAMES = (ME, YOU, *USUAL_PLACES)


def frozen_loci(given: Any) -> Places:
    """From a dictionary or from pairs, with positions as lists, arrays or vectors."""
    try:
        return tuple(
            (str(name), (float(x), float(y), float(z))) for name, (x, y, z) in dict(given).items()
        )
    except (TypeError, ValueError) as error:
        raise SignLangError(
            "places must give three numbers for each name, as in {'school': (-0.2, -0.35, -0.1)}."
        ) from error


def check_places(places: Places) -> None:
    for name, position in places:
        if (
            name in (ME, YOU)
            or not re.fullmatch(r"[^\W\d]\w*(-\w+)*", name)
            or name != name.lower()
        ):
            raise SignLangError(
                f"'{name}' cannot name a place. Use a word in lower case, other than me and you."
            )
        if not all(abs(part) < 100 for part in position):
            raise SignLangError(f"The place '{name}' is too far from the signer.")
