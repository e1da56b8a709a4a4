"""Handshapes that are put together from a base, a bend, a thumb and chosen fingers, as in HamNoSys."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..support import resources
from ..support.caches import remembered
from .hand import INDEX, LITTLE, MIDDLE, RING, THUMB, Hand
from .handshapes import DIGITS, fitted_angles, handshape_angles, library_entry, shape_at
from .vector import Array

_FINGERS = (INDEX, MIDDLE, RING, LITTLE)
_CLOSED = 150  # degrees at a finger's first two joints together, from which it lies in the palm

Bend = str | tuple[float, float, float]  # a name, or each joint's share of a full bend


@dataclass(frozen=True)
class Form:
    """The names are those of data/handforms.toml. Digits count from 0, the thumb."""

    base: str
    bend: Bend = ""  # of the chosen fingers
    thumb: str = ""
    chosen: tuple[int, ...] = ()  # in place of the base's own fingers
    bends: tuple[tuple[int, Bend], ...] = ()  # of single digits
    crossings: tuple[tuple[int, int, str], ...] = ()  # a digit, another, and where they meet
    thumb_between: tuple[int, ...] = ()
    thumb_inside: bool = False
    thumb_on: str = ""  # the part of the chosen finger that a pinch's thumb lies on
    opposed: int = 0  # the chosen finger that the thumb faces
    spread: float | None = None  # from 0, together, to 1

    @property
    def fingers(self) -> tuple[int, ...]:
        """The chosen fingers, which do the pointing and the touching."""
        usual = tuple(_table()["bases"][self.base]["fingers"])
        if self.base in ("flat", "finger2345") and len(self.chosen) == 1 and self.thumb == "across":
            # With the thumb across, a transcription names the one finger that it holds down.
            return tuple(finger for finger in usual if finger not in self.chosen)
        return self.chosen or usual


Blend = tuple[tuple[Form | str, float], ...]  # forms or names of the library, with their shares


def _table() -> dict[str, Any]:
    return resources.table("handforms")


@remembered(2048)
def blended_shape(blend: Blend, hand: Hand) -> Array:
    return shape_at(sum((share * _angles(form, hand) for form, share in blend), np.zeros(22)))


@remembered(2048)
def _angles(form: Form | str, hand: Hand) -> Array:
    if isinstance(form, str):
        return handshape_angles(form, hand)
    return fitted_angles(_entry(form), hand)


def entry_of(form: Form | str) -> dict[str, Any]:
    """A form or a named handshape in the terms of data/handshapes.toml."""
    return library_entry(form) if isinstance(form, str) else _entry(form)


def leading_digits(blend: Blend) -> tuple[int, ...]:
    """The digits whose tips a shape touches with, unless another part is named."""
    form = blend[0][0]
    if isinstance(form, str):
        return ()
    if "grip" in _table()["bases"][form.base]:
        return (THUMB, *form.fingers[:2])
    if not form.fingers:
        return (THUMB,) if form.thumb == "out" else ()
    bent = tuple(digit for digit, bend in form.bends if bend == "bent" and digit in form.fingers)
    return bent or form.fingers[:3]


def _bent(bend: Bend) -> list[float]:
    if isinstance(bend, str):
        return list(_table()["bends"][bend or "straight"])
    return [share * most for share, most in zip(bend, _table()["bends"]["full"], strict=True)]


def _entry(form: Form) -> dict[str, Any]:
    """The form in the terms of data/handshapes.toml."""
    table = _table()
    base, chosen = table["bases"][form.base], form.fingers
    grip = table[base["grip"]] if "grip" in base else None
    way = grip and grip.get(form.bend if isinstance(form.bend, str) else "", grip["round"])
    bends = {finger: _bent("closed") for finger in _FINGERS}
    if base.get("others") == "open":
        bends = {finger: _bent("eased") for finger in _FINGERS}
    elif not chosen and form.bend:
        bends = {finger: _bent(table["fists"].get(form.bend, "closed")) for finger in _FINGERS}
    opening = table["openings"].get(form.thumb, 0) if base.get("grip") == "cee" else 0
    for finger in chosen:
        bends[finger] = list(way["finger"]) if way else _bent(form.bend)
        bends[finger][0] -= opening
    bends |= {digit: _bent(bend) for digit, bend in form.bends if digit != THUMB}
    closed = [finger for finger in _FINGERS if sum(bends[finger][:2]) > _CLOSED]
    entry: dict[str, Any] = {"cup": way["cup"] if way and len(chosen) > 1 else 0.25 * bool(closed)}
    for finger in _FINGERS:
        entry[DIGITS[finger]] = [*bends[finger], _spread(form, finger, closed)]
    if way and not (base["grip"] == "cee" and form.thumb == "out"):
        entry |= _gripping(form, way, opening)
    else:
        entry |= _thumb(form, closed, bends)
    return entry | _crossed(form, entry)


def _spread(form: Form, finger: int, closed: list[int]) -> float:
    table = _table()
    base, spreads, at = table["bases"][form.base], table["spreads"], finger - INDEX
    if finger in closed:
        return float(spreads["closed"][at])
    apart = base.get("spread", 0) if form.spread is None else form.spread
    if finger not in form.fingers:
        apart = max(apart, 0.8 * (base.get("others") == "open"))
    # A little finger that is raised alone spreads outwards.
    elif finger == LITTLE and RING in closed:
        apart = max(apart, 0.9 if form.thumb == "out" else 0.4)
    wide = spreads["vee" if closed == [RING, LITTLE] else "apart"][at]
    return float(spreads["together"][at] + apart * (wide - spreads["together"][at]))


def _gripping(form: Form, way: dict[str, Any], opening: float) -> dict[str, Any]:
    """The thumb of a pinch or of a C."""
    chosen = form.fingers
    finger = form.opposed or (chosen[0] if len(chosen) == 1 or chosen[0] != INDEX else chosen[1])
    thumb = list(way["thumb"])
    thumb[0] += 11 * (finger - INDEX)
    thumb[1] += 0.6 * opening
    if "touch" not in way:
        return {"thumb": thumb}
    where = _table()["meetings"].get(form.thumb_on, way["touch"])
    return {"thumb": thumb, "touch": f"{DIGITS[finger]} {where}", "yields": [DIGITS[finger]]}


def _thumb(form: Form, closed: list[int], bends: dict[int, list[float]]) -> dict[str, Any]:
    thumbs = _table()["thumbs"]
    if form.thumb_between:
        name = f"under-{DIGITS[min(*form.thumb_between, RING)]}"
    elif form.thumb_inside:
        name = "inside"
    elif form.thumb == "across":
        held = next((finger for finger in (MIDDLE, RING, INDEX, LITTLE) if finger in closed), 0)
        curled = bends[MIDDLE][1] > 70 and bends[RING][1] > 70
        name = f"on-{DIGITS[held]}" if held else "under-tips" if curled else "across"
    elif form.thumb == "opposed" and len(closed) == len(_FINGERS):
        name = "before-fist"
    elif form.thumb:
        name = form.thumb
    else:
        name = "by-index" if INDEX in closed else "by-middle" if MIDDLE in closed else "alongside"
    found = dict(thumbs[name])
    if "like" in found:  # The fingers over the thumb make room for it as in that handshape.
        model = library_entry(found["like"])
        kept = ("thumb", "touch", "yields", *(DIGITS[finger] for finger in closed))
        found = {key: model[key] for key in kept}
    if (bend := dict(form.bends).get(THUMB)) and "touch" not in found:
        first, second, _ = _bent(bend)
        found["thumb"] = [*found["thumb"][:2], 0.55 * first, 0.8 * second, *found["thumb"][4:]]
    return found


def _crossed(form: Form, entry: dict[str, Any]) -> dict[str, Any]:
    """What changes where one digit lies on another."""
    table, changes = _table(), dict[str, Any]()
    for first, second, part in form.crossings:
        if THUMB in (first, second):
            finger = DIGITS[max(first, second, INDEX)]
            # A fingertip on the thumb makes a ring, wherever on the thumb it lies.
            ring = first == THUMB and part in ("tip", "nail", "pad")
            where = table["meetings"]["tip" if ring else part]
            changes |= {"touch": f"{finger} {where}", "yields": [finger] * ring}
            changes |= {"thumb": table["pinch"]["round"]["thumb"]}
            changes |= {finger: [*table["pinch"]["round"]["finger"], 0]} if ring else {}
        elif first != second:
            towards = 1 if first < second else -1
            for digit, name in ((first, "under"), (second, "over")):
                *bends, spread = table["crossed"][name]
                own = entry[DIGITS[digit]]
                changes[DIGITS[digit]] = [*np.add(own[:3], bends), spread * towards]
    return changes
