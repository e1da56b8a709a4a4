"""Keep contacts through the frames between keys, and keep the hands out of the body and each other."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...motion import quat
from ...motion.arm import forearm_bone
from ...motion.roles import SIDES, Side, other, sided
from ...motion.skin import MovingHull
from ...motion.vector import Array, X, Y, dot, length, smoothstep, unit
from ..locations import body_place, hull_at
from . import touching
from .keys import KeyedSign, Way
from .limb import FREE_BALLS, HAND_BALLS, TRUNK_BALLS, Limb, trunk_radii
from .travel import key_frames

_TOLERANCE = 0.001
DEEP = 0.005  # Flesh gives way by this many metres at most.
_JERK = 13.0  # metres a second squared, which a correction may add to a movement
_FLIP = 0.6  # A hand has flipped if it turns this many radians more in a frame than is written.
_FARTHEST = 0.12  # Two hands are moved apart by this many metres at most.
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
        self.written = dict(hands)
        first = next(iter(hands.values()))
        self.body, self.frames = first.reacher.body, np.arange(len(first.wrist))
        self.jolt = _JERK * self.body.size / sign.fps**2  # in metres, from frame to frame
        self.on_body = {side: self._pins(side, on_body=True) for side in hands}
        self.on_hand = np.any([self._pins(side, on_body=False) for side in hands], axis=0)
        self.keyed = np.zeros(len(self.frames), bool)
        self.keyed[np.concatenate([key_frames(sign, side) for side in hands])] = True

        self.missed = 0.0  # the widest gap at a pinned frame, when they were last looked at
        self.depth = 0.0  # the greatest, at that time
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
        for side, written in dict(self.written).items():
            for _ in range(4):  # turning the hand moves the forearm, and so the range
                if (turned := self._without_flips(written, self.hands[side])) is self.hands[side]:
                    break
                self.hands[side] = self.written[side] = turned.armed(True).armed(True)
        self.unsettled = dict(self.hands)
        for _ in range(5):
            before, self.missed, self.depth = dict(self.hands), 0.0, 0.0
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

    def _without_flips(self, written: Limb, held: Limb) -> Limb:
        """A hand that is to turn on past its wrist's range leaps to the other end of that range.

        It is turned back through the middle of the range instead, over the frames around.
        """
        if held.rotation is written.rotation or len(self.frames) < 2:
            return held
        ours, theirs = (
            np.arccos(np.minimum(np.abs(dot(own.rotation[1:], own.rotation[:-1])), 1))
            for own in (held, written)
        )
        if not (flips := 2 * (ours - theirs) > _FLIP).any():
            return held
        side = held.reacher.side
        elbow, shoulder = sided(side, held.joints).swapaxes(0, 1)
        forearm = forearm_bone(elbow - shoulder, sided(side, held.wrist) - shoulder)
        bends = quat.positive(quat.relative(forearm, sided(side, held.rotation)))
        near = np.minimum(2 * self.spread[:, 1:][:, flips].max(axis=1), 1)
        bends = quat.slerp(bends, unit(self.spread @ bends), near)
        return held.rotated(sided(side, quat.mul(forearm, bends)))

    def is_tangled(self) -> bool:
        """Whether `solve` has left an arm inside something, or made a hand jerk."""
        if self.depth > DEEP or self.jerks(self.hands):
            return True
        elbows = np.stack([limb.balls[:, FREE_BALLS:TRUNK_BALLS] for limb in self.hands.values()])
        radii = trunk_radii(next(iter(self.hands.values())))[FREE_BALLS:]
        return bool((self.body.surface.trunk.clearance(elbows)[0] - radii).min() < -DEEP)

    def jerks(self, hands: Hands) -> bool:
        """Whether these hands are jolted off the paths that they had before any correction."""
        return any(
            length(np.diff(limb.centre - self.unsettled[side].centre, 2, axis=0)).max() > self.jolt
            for side, limb in hands.items()
            if limb is not self.unsettled[side] and len(self.frames) > 2
        )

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
            self.depth = max(self.depth, -float(gaps.min()))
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
        self.depth = max(self.depth, -float(gaps.min()), -pairs.elbow_gap)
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
        # The shift is limited, since crossed forearms may never come apart, and a larger one would
        # change the sign.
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
