"""Work out both hands at their keys, on one body."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...motion import quat
from ...motion.reaching import Reacher
from ...motion.roles import SIDES, Side, other, sided
from ...motion.vector import Array, X, Y, Z, dot, length, unit
from ...support.caches import remembered
from ..locations import ARM_PARTS, body_place, hull_at, on_head, way_to
from . import touching
from .easing import Holding, Turned, eased
from .keys import NEAREST, Join, KeyedSign, Pose, Vector
from .limb import HAND_BALLS, Limb, inside_of, part_of, stacked
from .travel import in_range, key_frames, travelled

# The elbow and the shoulder from a left wrist, as a guess until the arm is solved.
_USUAL_JOINTS = np.array([[0.1, 0.17, -0.14], [0.06, 0.22, 0.1]])

Limbs = dict[Side, list[Limb]]


class Posing:
    """The hands are placed twice: roughly, to find how the arms can hold them, and then exactly."""

    def __init__(self, sign: KeyedSign, reachers: dict[Side, Reacher]) -> None:
        self.sign, self.reachers = sign, reachers
        self.body = next(iter(reachers.values())).body
        self.frames = {side: key_frames(sign, side).tolist() for side in reachers}
        self.shift = np.zeros(3)  # of the keys in the air, as for a left hand
        self.turned = {side: self._as_written(side) for side in reachers}
        self.exact = False
        self.limbs: Limbs = {}

    def solve(self) -> Limbs:
        self._place_all()
        rough = {side: stacked(limbs) for side, limbs in self.limbs.items()}
        if self.sign.loose:
            self.turned = self._at_ease(rough)
        else:
            for side, limb in rough.items():
                limb = in_range(limb)
                self.turned[side] = Turned(
                    limb.rotation, limb.swivel, limb.joints - limb.wrist[:, None]
                )
        self.exact = True
        self._place_all()
        return self.limbs

    def _as_written(self, side: Side) -> Turned:
        keys = self.sign.keys(side)
        rotation = np.array([_rotation(side, key.pose.fingers, key.pose.palm) for key in keys])
        joints = sided(side, _USUAL_JOINTS) * self.body.size
        return Turned(rotation, np.full(len(keys), 0.4), joints[None].repeat(len(keys), axis=0))

    def _at_ease(self, rough: dict[Side, Limb]) -> dict[Side, Turned]:
        holds = {side: Holding(limb, self._freedom(side)) for side, limb in rough.items()}
        keys = self.sign.right + self.sign.left
        bound = any(key.pose.join or key.pose.on_other_hand for key in keys)
        self.shift, turned = eased(holds, bound)
        return turned

    def _freedom(self, side: Side) -> Array:
        """How much of the sign's shift each key takes."""
        found: list[float] = []
        for at, key in enumerate(self.sign.keys(side)):
            pose, partner = key.pose, self._partner(side, at)
            if side == "left" and partner is not None:
                theirs = self.sign.right[partner].pose
                pose = theirs if theirs.join and theirs.place else pose
            if pose.place or pose.since is None:
                found.append(_freedom(pose))
            else:
                found.append(found[pose.since])
        return np.array(found)

    def _partner(self, side: Side, at: int) -> int | None:
        """The other hand's key at the same time."""
        theirs, frame = self.frames.get(other(side), []), self.frames[side][at]
        return theirs.index(frame) if frame in theirs else None

    def _moments(self) -> Iterator[dict[Side, int]]:
        """The keys in an order in which each comes after those that it depends on."""
        needy = {
            side: any(k.pose.on_other_hand for k in self.sign.keys(side)) for side in self.frames
        }
        alone = [
            side
            for side in self.frames
            if needy[side]
            and any(
                key.pose.on_other_hand and self._partner(side, at) is None
                for at, key in enumerate(self.sign.keys(side))
            )
        ]
        together = {side: frames for side, frames in self.frames.items() if side not in alone}
        for frame in sorted({frame for frames in together.values() for frame in frames}):
            yield {side: own.index(frame) for side, own in together.items() if frame in own}
        for side in alone:
            yield from ({side: at} for at in range(len(self.frames[side])))

    def _place_all(self) -> None:
        self.limbs = {side: [] for side in self.frames}
        known: dict[object, dict[Side, Limb]] = {}
        for moment in self._moments():
            poses = {side: self.sign.keys(side)[at].pose for side, at in moment.items()}
            alone = len(poses) == 1 and any(pose.on_other_hand for pose in poses.values())
            name = (*poses.items(), *(moment.values() if alone else ()))
            if name not in known:
                known[name] = self._placed(moment, poses)
            for side, limb in known[name].items():
                self.limbs[side].append(limb)

    def _placed(self, moment: dict[Side, int], poses: dict[Side, Pose]) -> dict[Side, Limb]:
        limbs: dict[Side, Limb] = {}
        join = poses["right"].join if len(poses) == 2 else None
        for side in sorted(poses, key=lambda side: poses[side].on_other_hand):
            limb, pose = self._unplaced(side, moment[side], poses[side]), poses[side]
            if pose.since is not None:
                earlier = self.limbs[side][pose.since].wrist
                limb = limb.moved(earlier + self._sized(pose.offset) * (not pose.place))
            elif join and (poses["right"].place or not pose.place):
                limb = limb.moved(sided(side, 0.1 * X) - 0.3 * Y - limb.centre)
            elif pose.on_other_hand:
                base = limbs.get(other(side)) or self._other_hand(side, moment[side])
                limb = self._on_limb(limb, pose, base)
            else:
                limb = self._on_body(limb, pose)
            limbs[side] = touching.to_midline(limb) if pose.meets and not pose.touches else limb
        if join:
            limbs = self._joined(limbs, poses, join)
        elif self.exact and len(poses) == 2:
            limbs |= self._pressed(limbs, poses)
        for side, pose in poses.items():
            if any(pose.lift):
                limbs[side] = limbs[side].moved(self._sized(pose.lift))
        return self._cleared(limbs, poses) if self.exact and self.sign.loose else limbs

    def _pressed(self, limbs: dict[Side, Limb], poses: dict[Side, Pose]) -> dict[Side, Limb]:
        """Move a still hand along when the other, which touches it, moves straight into it."""
        (right, left), moving = (
            (poses[side] for side in SIDES),
            [s for s in SIDES if any(poses[s].offset)],
        )
        if right.since is None or left.since is None or len(moving) != 1:
            return {}
        if not any(
            self.sign.keys(side)[at].pose.touches_hand
            for side, at in zip(SIDES, (right.since, left.since), strict=True)
        ):
            return {}
        was_right, was_left = self.limbs["right"][right.since], self.limbs["left"][left.since]
        before = touching.Pairs(was_right, was_left)
        shift = self._sized(poses[moving[0]].offset)
        way = unit(shift) * (1 if moving[0] == "right" else -1)
        parting = 2 * before.nearest()[1][0] + unit(was_right.centre - was_left.centre)[0]
        pressed = other(moving[0])
        return {pressed: limbs[pressed].moved(shift)} if dot(unit(parting), way) < -0.6 else {}

    def _sized(self, vector: tuple[float, ...]) -> Array:
        return np.array(vector) * self.body.size

    def _unplaced(self, side: Side, at: int, pose: Pose) -> Limb:
        """With its wrist at the origin."""
        reacher, own = self.reachers[side], slice(at, at + 1)
        rotation, swivel, joints = (array[own] for array in self.turned[side])
        pivot = part_of(pose.shape, reacher.hand, pose.part)[0]
        inside = inside_of(pose.shape, reacher.hand, self.sign.loose)
        return Limb(reacher, inside, np.zeros((1, 3)), rotation, pivot, swivel, joints)

    def _other_hand(self, side: Side, at: int) -> Limb:
        base = other(side)
        frame = np.array([self.frames[side][at]])
        return travelled(self.sign, self.limbs[base], frame)

    def _goal(self, pose: Pose, side: Side) -> tuple[Array, Array]:
        """A pose's place on the body with its offset, and the way out from there."""
        spots = [body_place(self.body, name, side) for name in pose.place]
        goal = sum(point for point, _ in spots) / len(spots) + self._sized(pose.offset)
        if not self.sign.loose:
            return goal, unit(np.sum([normal for _, normal in spots], axis=0))
        way = unit(sum(way_to(self.body, name, side) for name in pose.place) - 1e-3 * Y)
        return goal + sided(side, self.shift) * _freedom(pose), way

    def _on_body(self, limb: Limb, pose: Pose) -> Limb:
        goal, way = self._goal(pose, limb.reacher.side)
        if pose.part == (NEAREST,):
            limb = replace(limb, pivot=limb.leading(pose.shape, -way))
        limb = limb.moved(
            goal
            - (limb.spot(pose.shape, pose.part)[0] if pose.part[0] in ARM_PARTS else limb.point)
        )
        if not pose.touches:
            return limb
        if self.exact and self.sign.loose:
            limb = touching.onto_body(limb, way)
        elif self.exact:
            limb = touching.to_midline(limb) if pose.meets else limb
            limb = touching.from_outside(limb, way, hull_at(self.body, pose.place[0]))
        return limb.moved(way * pose.gap * self.body.size) if pose.gap else limb

    def _on_limb(self, limb: Limb, pose: Pose, base: Limb) -> Limb:
        if pose.place[0] in ARM_PARTS:
            base = base.armed()
        goal, way = base.spot(None, pose.place)
        if pose.part == (NEAREST,):
            limb = replace(limb, pivot=limb.leading(pose.shape, -way[0]))
        limb = limb.moved(goal + self._sized(pose.offset) - limb.point)
        if not (pose.touches and self.exact):
            return limb
        if self.sign.loose:
            own = limb.spot(pose.shape, pose.part)[1] * (pose.part != (NEAREST,))
            shift, way = touching.onto_limb(limb, base, (own, way))
            limb = limb.moved(shift)
        else:
            limb = touching.to_midline(limb) if pose.meets else limb
            limb = touching.from_outside(limb, unit(way), base)
        return limb.moved(way * pose.gap * self.body.size)

    def _joined(
        self, limbs: dict[Side, Limb], poses: dict[Side, Pose], join: Join
    ) -> dict[Side, Limb]:
        right, left = limbs["right"], limbs["left"]
        if join.right:
            named = {"right": join.right, "left": join.left}
            spots: dict[Side, tuple[Array, Array]] = {}
            for side in sorted(SIDES, key=lambda side: named[side] == (NEAREST,)):
                limb, pose = limbs[side], poses[side]
                if named[side] == (NEAREST,) and other(side) in spots:
                    pivot = limb.leading(pose.shape, -spots[other(side)][1][0])
                    spots[side] = limb.wrist + limb.turned(pivot), np.zeros((1, 3))
                else:
                    spots[side] = limb.spot(pose.shape, named[side])
                pivot = (limb.axes @ (spots[side][0] - limb.wrist)[..., None])[..., 0]
                limbs[side] = replace(limb, pivot=pivot * (named[side][0] not in ARM_PARTS))
            right, left = limbs["right"], limbs["left"]
            shift, way = (spots["left"][0] - spots["right"][0])[0], -X
            if self.exact:
                normals = spots["right"][1], spots["left"][1]
                more, way = touching.onto_limb(right.moved(shift), left, normals)
                shift = shift + more
        else:
            way = _meeting_way(right, left, poses["right"].since is not None)
            shift = touching.side_by_side(right, left, way)
        away = np.array(join.away)
        way = away if any(join.away) and (dot(away, way) > -0.2 or not self.exact) else way
        shift = shift + way * join.gap * self.body.size
        right, left = right.moved(shift * join.share), left.moved(shift * (join.share - 1))
        if poses["right"].place:
            shift = self._pair_to_place(right, left, poses["right"], bool(join.right))
            right, left = right.moved(shift), left.moved(shift)
        return {"right": right, "left": left}

    def _pair_to_place(self, right: Limb, left: Limb, pose: Pose, by_parts: bool) -> Array:
        goal, way = self._goal(pose, "right")
        if not any(body_place(self.body, name, "right")[0][0] for name in pose.place):
            goal = goal * (0, 1, 1)
        middle = (right.centre + left.centre) / 2
        if by_parts and length(right.pivot)[0] and length(left.pivot)[0]:
            meeting = (right.point + left.point) / 2
            middle = meeting if pose.touches else (middle + meeting) / 2
        if not pose.touches:
            return goal - middle
        if pose.part != (NEAREST,):
            own = right.spot(pose.shape, pose.part)[0]
            middle = middle * X + own * (0, 1, 1)
        balls = np.concatenate([limb.balls[:, :HAND_BALLS] for limb in (right, left)], axis=1)
        radii = np.concatenate([limb.radii[:HAND_BALLS] for limb in (right, left)])
        shift = goal - middle
        shift = shift + way * (radii - (balls + shift[:, None] - goal) @ way).max()
        if self.exact:
            shift = shift + touching.out_of_body(
                self.body, balls + shift[:, None], radii, way, True
            )
        return shift + way * pose.gap * self.body.size

    def _cleared(self, limbs: dict[Side, Limb], poses: dict[Side, Pose]) -> dict[Side, Limb]:
        """A hand that was sent into the body or into the other stops at the skin."""
        bound = len(poses) == 2 and any(pose.join or pose.on_other_hand for pose in poses.values())
        shifts = {
            side: touching.out_of_body(
                self.body,
                limb.balls[:, :HAND_BALLS],
                limb.radii[:HAND_BALLS],
                _back(poses[side]),
                False,
            )
            for side, limb in limbs.items()
            if bound
            or poses[side].since is not None
            or not poses[side].touches
            or any(poses[side].lift)
        }
        if bound:
            shifts = dict.fromkeys(shifts, max(shifts.values(), key=lambda shift: length(shift)[0]))
        limbs = limbs | {
            side: limbs[side].moved(shift) for side, shift in shifts.items() if shift.any()
        }
        if len(limbs) < 2 or (bound and not any(any(pose.lift) for pose in poses.values())):
            return limbs
        right, left = limbs["right"], limbs["left"]
        pairs = touching.Pairs(right, left)
        if pairs.gaps.min() > -0.002:
            return limbs
        centres = (right.centre - left.centre)[0]
        if touching.mirrored_apart(centres):
            way, far = -X, float(pairs.free_after(-X[None], [0], 0.15)[0])
        elif right.wrist[0, 0] > 0 > left.wrist[0, 0]:  # crossed forearms do not part sideways
            way, far = pairs.way_out(0, [-Y], X)
        else:
            way, far = pairs.way_out(0, [-X * (unit(centres)[0] < 0.3), unit(centres)])
        going = [bool(poses[side].place or any(poses[side].offset)) for side in SIDES]
        share = 0.5 if going[0] == going[1] else float(going[0])
        far += 0.012 * self.body.size * all(pose.place for pose in poses.values())
        return {
            "right": right.moved(way * far * share),
            "left": left.moved(way * far * (share - 1)),
        }


@remembered(4096)
def _rotation(side: Side, fingers: Vector, palm: Vector) -> Array:
    along, facing = sided(side, np.array([fingers, palm]))
    return sided(side, quat.from_axes(along, -facing))


def _back(pose: Pose) -> Array:
    """The way out of the body: forwards, and above all back along a movement that led in."""
    offset = np.array(pose.offset)
    return (
        -2 * unit(offset)
        if pose.since is not None and not pose.place and offset[1] > 0
        else -0.7 * Y
    )


def _freedom(pose: Pose) -> float:
    if pose.on_other_hand or not pose.place:
        return 1.0
    return 0.0 if pose.touches else 0.4 if on_head(pose.place[0]) else 1.0


def _meeting_way(right: Limb, left: Limb, as_they_are: bool) -> Array:
    """From the left hand to the right, where no parts are named: side by side, or palm to palm."""
    if as_they_are:
        return unit(right.centre - left.centre - 0.02 * X)[0]
    palms = (right.turned(Z[None]) - left.turned(Z[None]))[0]
    return unit(-X + palms * (0, 1.5, 1.5))
