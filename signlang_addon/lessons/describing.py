"""A keyed or written sign in words: its handshape, direction, place and movement.

Handshapes, contacts and kinds of path come from the keys. Places in the air and the ways that the
hands go are measured on the signer, since a key may give them only in terms of other keys.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise
from math import hypot

import numpy as np

from ..formats import keyed_sign
from ..lexicon.entries import Entry, Lexicon
from ..lexicon.keyed import compile_sign
from ..lexicon.locations import DIRECTIONS, body_place
from ..lexicon.perform import Performance
from ..lexicon.written.keys import KeyedSign, Names, Pose, Way
from ..library import transcriptions
from ..motion.body import Body
from ..motion.roles import SIDES, Side
from ..motion.vector import Array, length
from ..support import resources
from .handshapes import handshape_in_words
from .phrases import Phrase, changing, in_turn, joined, mirrored

_LEVELS = ("crown", "forehead", "eye", "chin", "shoulder", "chest", "stomach")
_AXES = np.array(list(DIRECTIONS.values()))
_LEAST_MOVE, _ASIDE = 0.02, 0.11  # metres


def in_words(entry: Entry, lexicon: Lexicon, made: Performance) -> dict[str, list[Phrase]]:
    """By aspect, a phrase for both hands or one for each. Nothing for a recorded sign."""
    if transcriptions.is_transcribed(entry):
        sign = transcriptions.keyed(entry)
    elif entry.path.suffix.lower() == ".sign":
        sign = keyed_sign.read(entry.path, lexicon.reader.encoding)
    else:
        return {}
    hands = {side: _DescribedHand(sign, side, made).aspects() for side in SIDES if sign.keys(side)}
    sides = sorted(hands, reverse=True)  # the right hand first
    found = {}
    for aspect in hands[sides[0]] if hands else ():
        first, *second = (hands[side][aspect] for side in sides)
        if not second:
            phrases = [[f"hand_{sides[0]}", first] if aspect == "handshape" else first]
        elif first == second[0]:
            phrases = [["hands_both", first]]
        elif first == mirrored(second[0]):
            phrases = [["hand_right_mirrored", first]]
        else:
            phrases = [["hand_right", first], ["hand_left", second[0]]]
        found[aspect] = mirrored(phrases) if made.mirror else phrases
    return found


class _DescribedHand:
    def __init__(self, sign: KeyedSign, side: Side, made: Performance) -> None:
        self.sign, self.side, self.body = sign, side, made.body
        self.keys = sign.keys(side)
        times = np.array([key.seconds for key in self.keys])
        # The keys that the sign's in and out points leave, and any that they lie between.
        first = max(int(np.searchsorted(times, made.clip_in + 1e-3)) - 1, 0)
        last = min(int(np.searchsorted(times, made.clip_out - 1e-3)), len(times) - 1)
        self.used = range(first, max(first, last) + 1)
        poses = compile_sign(sign, self.body).clip.sampled(times, sign.fps)
        points = self.body.positions(poses, [f"{side}Hand", f"{side}Hand:middle"])
        self.points = self.body.to_own(points) / self.body.size  # the wrist and the palm

    def aspects(self) -> dict[str, Phrase]:
        poses, start = [self.keys[index].pose for index in self.used], self.used[0]
        steps = [joined("comma", self._step(*pair)) for pair in pairwise(self.used)]
        contact, in_the_air = self._contact(start), _in_the_air(self.body, self.points[start, 1])
        on_body = contact and "other_hand" not in repr(contact)
        facings = [own for own, _ in groupby(map(_facing, poses))]
        if len(facings) > 2 and len(set(map(repr, facings))) == len(facings):
            facings = [facings[0], facings[-1]]  # The hand only passes through the others.
        return {
            "handshape": changing(handshape_in_words(pose.shape) for pose in poses),
            "facing": in_turn(facings),
            "place": joined("comma", [None if on_body else in_the_air, contact]),
            "movement": in_turn(list(filter(None, steps))) or "still",
        }

    def _contact(self, index: int) -> Phrase:
        """What the hand touches, or is close to, at a key."""
        key = self.keys[index]
        pose = key.pose
        leading = [own.pose for own in self.sign.right if own.seconds == key.seconds] or [pose]
        if any(pose.lift):
            return None
        if pose.meets or leading[0].join:
            apart = leading[0].join and (leading[0].join.gap or any(leading[0].lift))
            return ["near" if apart else "touching", "other_hand"]
        if pose.since is not None:
            return None if any(pose.offset) or pose.since >= index else self._contact(pose.since)
        if not pose.touches and not pose.on_other_hand:
            return None
        return ["touching" if pose.touches and not pose.gap else "near", self._place(pose)]

    def _place(self, pose: Pose) -> Phrase:
        if pose.on_other_hand:
            parts = _labels("parts", pose.place)
            return ["other_hand_at", parts] if parts else "other_hand"
        places = _labels("places", pose.place[:1])
        left = np.mean([body_place(self.body, name, self.side)[0][0] for name in pose.place])
        if abs(left) < 0.01 * self.body.size:
            return places
        return ["side_left" if left > 0 else "side_right", places]

    def _step(self, before: int, after: int) -> Iterator[Phrase]:
        """What the hand does between two keys."""
        (_, old, _), (_, new, way) = self.keys[before], self.keys[after]
        # A hand that only turns moves its wrist or its palm, but not both.
        shifts = self.points[after] - self.points[before]
        least = _LEAST_MOVE * (3 if way.loop and way.loop.turns > 0.8 else 1)
        yield from _path(way, _way(shifts[1]) if length(shifts).min() > least else None)
        if min(np.dot(old.palm, new.palm), np.dot(old.fingers, new.fingers)) < 0.7:
            yield "turns"
        if handshape_in_words(old.shape) != handshape_in_words(new.shape):
            yield "changes_shape"
        if (contact := self._contact(after)) != self._contact(before) and contact:
            yield ["ending", contact]


def _path(way: Way, direction: Phrase) -> Iterator[Phrase]:
    if way.loop and way.loop.turns > 0.8:
        times = round(way.loop.turns)
        yield ["repeated", "circle", times] if times > 1 else "circle"
        yield direction
    elif direction and way.wave:
        yield ["zigzag" if way.wave.sharp else "wave", direction]
    elif direction:
        yield ["arc", direction] if way.loop or length(np.array(way.arc)) > 0.015 else direction
    if way.wobble and (kinds := [name for name, far in way.wobble._asdict().items() if far]):
        yield f"wrist_{kinds[0]}" if len(kinds) == 1 else "wrist_stirring"
    if way.wiggle:
        yield "wiggles"


def _facing(pose: Pose) -> Phrase:
    return ["faces", _way(pose.fingers), _way(pose.palm)]


def _way(vector: Array | tuple[float, ...]) -> Phrase:
    """The one or two directions that make most of a vector, or all three if they are equal."""
    shares = dict(zip(DIRECTIONS, (_AXES @ vector / hypot(*vector)).tolist(), strict=True))
    least = max(0.45, sorted(shares.values())[-3] + 1e-6)
    main = [name for name, share in shares.items() if share > least]
    return joined("and", (f"way_{name}" for name in main or [n for n in shares if shares[n] > 0]))


def _in_the_air(body: Body, point: Array) -> Phrase:
    heights = {name: body_place(body, name, "right")[0][2] / body.size for name in _LEVELS}
    level = min(heights, key=lambda name: abs(heights[name] - point[2]))
    side = "air_left" if point[0] > _ASIDE else "air_right" if point[0] < -_ASIDE else "air_middle"
    return [side, _labels("places", (level,))]


def _labels(kind: str, names: Names) -> Phrase:
    """The plain words for places or parts, of which there are fewer than there are places."""
    table = resources.table("lessons/places")[kind]
    own = [name.removeprefix("other-").split()[0] for name in names]
    labels = (label for name in own for label, members in table.items() if name in members)
    return joined("and", dict.fromkeys(f"{kind[:-1]}_{label}" for label in labels))
