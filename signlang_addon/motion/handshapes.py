"""The library of handshapes, fitted to a hand's measurements."""

from typing import Any

import numpy as np

from ..support import resources
from ..support.caches import remembered
from ..support.errors import SignLangError, near_matches
from . import quat
from .hand import THUMB, Hand, shape_from_angles
from .solve import least_squares
from .vector import Array, X, Y, Z, length, unit

DIGITS = ("thumb", "index", "middle", "ring", "little")
FACINGS = {"back": Z, "pad": -Z, "radial": -Y, "ulnar": Y, "end": X}


def handshape_names() -> list[str]:
    return list(resources.table("handshapes"))


def known_handshape(name: str) -> str:
    """The library's spelling of a name."""
    for known in handshape_names():
        if known.casefold() == name.casefold():
            return known
    raise SignLangError(f"there is no handshape '{name}'.{near_matches(name, handshape_names())}")


def library_entry(name: str) -> dict[str, Any]:
    entry = resources.table("handshapes")[name]
    return (library_entry(entry["like"]) if "like" in entry else {}) | entry


@remembered(512)
def handshape(name: str, hand: Hand) -> Array:
    """The named shape, with the thumb moved so that it touches where it should on this hand."""
    return shape_at(handshape_angles(name, hand))


def shape_at(angles: Array) -> Array:
    """From (..., 22): the thumb's five angles, each finger's four, and the cup of the palm."""
    fingers = angles[..., 5:21].reshape(*angles.shape[:-1], 4, 4)
    return shape_from_angles(angles[..., :5], fingers, angles[..., 21:])


def handshape_angles(name: str, hand: Hand) -> Array:
    return fitted_angles(library_entry(known_handshape(name)), hand)


def fitted_angles(entry: dict[str, Any], hand: Hand) -> Array:
    """The angles of an entry in the terms of data/handshapes.toml."""
    listed = [entry.get(digit) or entry["fingers"] for digit in DIGITS]
    angles = np.radians(
        np.concatenate([[*own, 0][: 4 if digit else 5] for digit, own in enumerate(listed)])
    )
    angles = np.append(angles, entry.get("cup", 0.0))
    return _closed(angles, entry, hand) if entry.get("touch") else angles


def _closed(angles: Array, entry: dict[str, Any], hand: Hand) -> Array:
    """Find the nearest angles at which the thumb's tip lies on a finger without sinking into any."""
    finger_name, where, surface = entry["touch"].split()
    finger, bone = DIGITS.index(finger_name), min(int(float(where)), 2)
    share = (float(where) - bone) * (
        1 - (bone == 2) * hand.radii[finger, 2] / hand.lengths[finger, 2]
    )
    apart = 0.93 * (hand.radii[THUMB, 2] + hand.radii[finger, bone])  # flesh gives a little
    facing = unit(np.sum([FACINGS[word] for word in surface.split("-")], axis=0))
    stiffness = np.full(len(angles), 40.0)
    stiffness[:5] = (1.0, 1.0, 0.9, 0.9, 1.5)
    stiffness[21] = 1e4
    for name in entry.get("yields", ()):
        first = 1 + 4 * DIGITS.index(name)
        stiffness[first : first + 3] = 1.5
    free = stiffness < 40  # the others would move by a few hundredths of a degree
    thumb, others = slice(2, 6), slice(6, None)  # of the hand's balls
    room = 0.94 * (hand.ball_radii[thumb, None] + hand.ball_radii[others])
    room[:2, 24:] = 0  # the thumb's root is part of the palm

    def residuals(trial: Array) -> Array:
        shape = shape_at(trial)
        points = hand.points(shape)
        balls = hand.balls(shape)
        centre = points[:, finger, bone] * (1 - share) + points[:, finger, bone + 1] * share
        miss = (
            balls[:, 5]
            - centre
            - quat.rotate(shape[:, finger, bone + 1], apart * facing + hand.pads[finger, bone])
        )
        overlap = np.maximum(room - length(balls[:, thumb, None] - balls[:, None, others]), 0)
        # Neither of the thumb's joints bends far backwards, or past a right angle.
        forced = trial[:, 2:4] - np.clip(trial[:, 2:4], -0.2, 1.35)
        errors = miss * 4 / apart, overlap.reshape(len(trial), -1) * 4 / apart, forced * 6
        return np.concatenate([*errors, (trial - angles) * stiffness], axis=1)

    def of_free(trial: Array) -> Array:
        whole = np.tile(angles, (len(trial), 1))
        whole[:, free] = trial
        return residuals(whole)

    closed = angles.copy()
    closed[free] = least_squares(of_free, angles[free], steps=12)
    return closed
