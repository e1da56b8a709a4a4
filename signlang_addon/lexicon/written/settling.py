"""Keep contacts through the frames between keys, and keep the hands out of the body and each other."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...motion.roles import SIDES, Side, other
from ...motion.skin import MovingHull
from ...motion.vector import Array, X, Y, dot, length, smoothstep, unit
from ..locations import body_place, hull_at
from . import touching
from .keys import KeyedSign, Way
from .limb import FREE_BALLS, HAND_BALLS, Limb
from .travel import key_frames

_TOLERANCE = 0.001
_FARTHEST = 0.12  # that two hands give way to each other
_SPREAD = 0.16  # seconds over which a push comes and goes

Hands = dict[Side, Limb]


def slid(sign: KeyedSign, side: Side, limb: Limb, base: Limb | None) -> Limb:
    """An exact sign's hand, with a contact kept from one key to the next unless an arc lifts it."""
    at, shift, body = key_frames(sign, side), np.zeros(limb.wrist.shape), limb.reacher.body
    for end, (before, key) in enumerate(pairwise(sign.keys(side)), start=1):
        pose, frames = key.pose, np.arange(at[end - 1], at[end] + 1)
        stays = (
            before.pose.touches
            and pose.touches
            and not (any(key.way.arc) or pose.gap or before.pose.gap)
        )
        stays = stays and before.pose.on_other_hand == pose.on_other_hand and not pose.join
        meets = before.pose.meets and pose.meets
        if not (stays or meets) or (
            before.pose == pose and not pose.on_other_hand and key.way == Way()
        ):
            continue
        part = touching.to_midline(limb[frames]) if meets else limb[frames]
        if stays and pose.on_other_hand and base:
            touched = base[frames]
            part = touching.from_outside(part, unit(touched.spot(None, pose.place)[1]), touched)
        elif stays:
            way = body_place(body, pose.place[0], side)[1]
            part = touching.from_outside(part, way, hull_at(body, pose.place[0]))
        shift[frames] = part.wrist - limb.wrist[frames]
    return limb.moved(shift) if shift.any() else limb


class Settling:
    """Corrects a loose sign's hands. A frame is pinned where its keys say that something touches."""

    def __init__(self, sign: KeyedSign, hands: Hands, head: MovingHull | None) -> None:
        self.sign, self.hands, self.head = sign, dict(hands), head
        first = next(iter(hands.values()))
        self.body, self.frames = first.reacher.body, np.arange(len(first.wrist))
        self.on_body = {side: self._pins(side, on_body=True) for side in hands}
        self.on_hand = np.any([self._pins(side, on_body=False) for side in hands], axis=0)
        self.keyed = np.zeros(len(self.frames), bool)
        self.keyed[np.concatenate([key_frames(sign, side) for side in hands])] = True

        self.missed = 0.0  # the widest gap at a pinned frame, when they were last looked at
        self.parted = np.zeros((len(self.frames), 3))  # how far the hands have been moved apart
        self.ways: dict[int, Array] = {}  # by frame: on which side the hands pass each other

    @cached_property
    def spread(self) -> Array:
        """How much a push in one frame is felt in each other."""
        return 1 - smoothstep(
            np.abs(self.frames - self.frames[:, None]), 0, _SPREAD * self.sign.fps
        )

    def _pins(self, side: Side, on_body: bool) -> Array:
        pins, at, keys = (
            np.zeros(len(self.frames), bool),
            key_frames(self.sign, side),
            self.sign.keys(side),
        )
        touch = [key.pose.touches_body if on_body else key.pose.touches_hand for key in keys]
        pins[at[touch]] = True
        for end in range(1, len(keys)):
            way, same = keys[end].way, keys[end].pose.place == keys[end - 1].pose.place
            flat = not any(way.arc) and not (way.loop and not (on_body and same))
            if touch[end - 1] and touch[end] and flat and (same or not on_body):
                pins[at[end - 1] : at[end]] = True
        return pins

    def solve(self) -> Hands:
        self.hands = {side: limb.armed(in_range=True) for side, limb in self.hands.items()}
        for _ in range(5):
            before, self.missed = dict(self.hands), 0.0
            self._off_the_body()
            if len(self.hands) == 2:
                self._off_each_other()
            moved = [side for side, limb in self.hands.items() if limb is not before[side]]
            far = max(
                (np.abs(self.hands[side].wrist - before[side].wrist).max() for side in moved),
                default=0,
            )
            if far < 0.003 and all(
                self.hands[side].swivel is before[side].swivel for side in moved
            ):
                break
            self.hands |= {side: self.hands[side].armed(in_range=True) for side in moved}
        return self.hands

    def _correction(self, gaps: Array, ways: Array, pins: Array) -> Array | None:
        """A shift for each frame that closes the pinned gaps and leaves none negative."""
        self.missed = max(self.missed, float((gaps * pins).max()))
        pull = np.where(pins, gaps * (1 - smoothstep(gaps, 0.035, 0.06)), 0) * (
            gaps > 2 * _TOLERANCE
        )
        depth = np.where(gaps < -_TOLERANCE, -gaps, 0)
        if not pull.any() and not depth.any():
            return None
        known, pulls = np.flatnonzero(pins | self.keyed), -ways * pull[:, None]
        shift = np.stack([np.interp(self.frames, known, own[known]) for own in pulls.T], axis=1)
        if depth.any():
            free = 1 - (self.spread * pins).max(axis=1)
            amount = np.maximum((self.spread * depth).max(axis=1) * free, depth)
            way = unit(self.spread @ (ways * depth[:, None]))
            slant = np.where(depth > 0, np.maximum(dot(way, ways), 0.6), 1)
            shift = shift + way * (amount / slant)[:, None]
        return shift

    def _off_the_body(self) -> None:
        shifts = {}
        for side, limb in self.hands.items():
            gaps, normals = touching.body_gaps(
                self.body, limb.balls[:, :FREE_BALLS], limb.radii[:FREE_BALLS], self.head
            )
            if gaps.min() > 0 and not self.on_body[side].any():
                continue
            sunk = -gaps[:, HAND_BALLS + 2 :].min(axis=1)
            if sunk.max() > 2 * _TOLERANCE:  # a forearm leaves the trunk by its elbow first
                raised = np.minimum((self.spread * np.maximum(sunk, 0)).max(axis=1) / 0.07, 0.35)
                self.hands[side] = replace(limb, swivel=np.minimum(limb.swivel + raised, 1.9))
            gaps[:, HAND_BALLS + 2 :] = np.where(
                gaps[:, HAND_BALLS + 2 :] < 0, 0.6 * gaps[:, HAND_BALLS + 2 :], 1
            )
            nearest = gaps.argmin(axis=1)
            gap, way = gaps[self.frames, nearest], normals[self.frames, nearest]
            # A hand that is deep in the body comes out in front, and never behind.
            way = np.where((gap < -0.02)[:, None], unit(way * (0.6, 0, 0.6) - Y), way)
            if (shift := self._correction(gap, way, self.on_body[side])) is not None:
                shifts[side] = shift
        for side, limb in self.hands.items() if shifts else ():
            own, theirs = (
                shifts.get(one, np.zeros(limb.wrist.shape)) for one in (side, other(side))
            )
            # Hands that touch each other give way together.
            along = (self.spread * self.on_hand).max(axis=1) * (length(theirs) > length(own))
            if (shift := own + (theirs - own) * along[:, None]).any():
                self.hands[side] = limb.moved(shift)

    def _off_each_other(self) -> None:
        right, left = (self.hands[side] for side in SIDES)
        spans = [limb.balls[:, :FREE_BALLS] for limb in (right, left)]
        apart = np.maximum(
            spans[0].min(1) - spans[1].max(1), spans[1].min(1) - spans[0].max(1)
        ).max(axis=1)
        crossing = spans[0][..., 0].max(axis=1) > 0.08 * self.body.size
        near = np.flatnonzero((apart < 0.045 * self.body.size) | self.on_hand | crossing)
        if not len(near):
            return
        pairs = touching.Pairs(right[near], left[near])
        gaps, ways = np.ones(len(self.frames)), np.zeros((len(self.frames), 3))
        gaps[near], ways[near] = pairs.nearest()
        deep = np.flatnonzero(gaps[near] < -0.005)
        for run in np.split(deep, np.flatnonzero(np.diff(near[deep]) > 2) + 1) if len(deep) else ():
            frames = near[run]
            way = next((self.ways[frame] for frame in frames if frame in self.ways), None)
            if way is None:
                worst, centres = int(np.argmin(gaps[frames])), right.centre - left.centre
                middle = centres[frames].mean(axis=0)
                # Hands that come out on the other side of each other go around, and not through.
                passed = (
                    centres[min(frames[-1] + 1, len(centres) - 1)] - centres[max(frames[0] - 1, 0)]
                )
                across = unit(passed) if length(passed) > 0.03 * self.body.size else None
                liked = [ways[frames].mean(axis=0), unit(middle)]
                way = (
                    -X
                    if touching.mirrored_apart(centres[frames])
                    else pairs.way_out(run[worst], liked, across)[0]
                )
            self.ways |= dict.fromkeys(frames.tolist(), way)
            gaps[frames], ways[frames] = -pairs.free_after(way[None], run), way
        if (shift := self._correction(gaps, ways, self.on_hand)) is None:
            return
        # Crossed forearms may not part however far the hands go, and the sign must stay itself.
        whole = self.parted + shift
        whole *= np.minimum(_FARTHEST * self.body.size / np.maximum(length(whole), 1e-9), 1)[
            :, None
        ]
        shift, self.parted = whole - self.parted, whole
        going = [np.ptp(limb.wrist, axis=0).max() + 0.005 for limb in (right, left)]
        free = [
            own * (1.001 - (self.spread * self.on_body[side]).max(axis=1))
            for own, side in zip(going, SIDES, strict=True)
        ]
        share = (free[0] / (free[0] + free[1]))[:, None]
        self.hands = {"right": right.moved(shift * share), "left": left.moved(shift * (share - 1))}
