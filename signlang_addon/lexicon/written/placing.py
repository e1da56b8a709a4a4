"""The pose that each kind of step leaves a hand in."""

from typing import Any, NamedTuple

import numpy as np

from ...motion import quat
from ...motion.handforms import Blend, Form, leading_digits
from ...motion.roles import SIDES, Side, other
from ...motion.vector import Array, X, Z, length, unit
from ..locations import on_head
from .description import Posture, Site
from .directions import palm_facing
from .keys import NEAREST, Join, Pose, as_vector
from .sites import SPACE, located, on_body_or_space, parts_of
from .strokes import Postures, Step, Stroke, measure


class Held(NamedTuple):
    """A hand as it is at some key."""

    posture: Posture  # with its last location on the body
    pose: Pose
    first: int  # the index of the first key with this pose


HeldHands = dict[Side, Held]


def oriented(posture: Posture, step: Step, held: Held | None) -> Pose:
    """The hand's shape and orientation after a step, in no place yet."""
    assert posture.shape and posture.fingers and posture.palm
    shape, fingers, palm = (
        posture.shape,
        posture.fingers,
        palm_facing(posture.fingers, posture.palm),
    )
    if held and step.reached < 1 - 1e-9:
        was = held.pose
        shape = _between(was.shape, shape, step.reached)
        ends = quat.from_axes(np.array([was.fingers, fingers]), np.array([was.palm, palm]))
        fingers, palm = map(
            as_vector, quat.rotate(quat.slerp(ends[0], ends[1], step.reached), np.array([X, Z]))
        )
    elif held and not any(step.target[:3]):
        shape, fingers, palm = held.pose[:3]
    return Pose(shape, fingers, palm)


def _between(first: Blend, second: Blend, share: float) -> Blend:
    shares: dict[Form | str, float] = {}
    for blend, weight in ((first, 1 - share), (second, share)):
        for form, own in blend:
            shares[form] = shares.get(form, 0) + own * weight
    return tuple(shares.items())


def placed(pose: Pose, step: Step, side: Side, postures: Postures) -> Pose:
    location, leading = step.target.location or SPACE, leading_digits(pose.shape)
    if on_body_or_space(location):
        return pose._replace(**located(location, side, leading, step.shared))
    theirs = leading_digits(postures[other(side)].shape or pose.shape)
    return pose._replace(
        place=parts_of(location.sites, other(side), theirs),
        on_other_hand=True,
        part=parts_of(location.part, side, leading) or (NEAREST,),
        touches=True,
        gap=0.0 if location.contact == "touch" else measure("close_parts"),
    )


def kept(hands: HeldHands, poses: dict[Side, Pose], wobbles: bool) -> dict[Side, Pose]:
    """The hands placed as they were, if neither changes or if they touch each other."""
    was = {side: held.pose for side, held in hands.items()}
    changes = wobbles or any(pose[:3] != poses[side][:3] for side, pose in was.items())
    if changes and not any(pose.touches_hand for pose in was.values()):
        return {}
    return {side: poses[side].placed_as(pose) for side, pose in was.items()}


def staying(held: Held, pose: Pose) -> Pose:
    """The hand where it was: on the body if it touched that, or else by its wrist."""
    reshapes = held.pose.part == (NEAREST,) and pose.shape != held.pose.shape
    if held.pose.touches_body and not (held.pose.join or reshapes):
        return pose.placed_as(held.pose)
    return pose._replace(since=held.first, part=("wrist",))


def moved(held: Held, pose: Pose, step: Step) -> Pose:
    was = held.pose
    on_trunk = was.touches_body and not was.join
    if on_trunk and was.place and not on_head(was.place[0]) and abs(step.shift[1]) < 1e-6:
        offset = np.add(was.offset, step.shift)
        flat = not step.way.arc[1] and not (step.way.loop and any(r[1] for r in step.way.loop[:2]))
        if flat and abs(offset[0]) < 0.14 and -0.26 < offset[2] < 0.07:  # it slides on the skin
            return was._replace(
                shape=pose.shape, fingers=pose.fingers, palm=pose.palm, offset=as_vector(offset)
            )
    return pose._replace(since=held.first, part=("wrist",), offset=as_vector(step.shift))


def carried(hands: HeldHands, stroke: Stroke, poses: dict[Side, Pose]) -> dict[Side, Pose]:
    """Hands that touch, and go the same way in their shapes, keep touching."""
    was = hands["right"].pose if "right" in hands else None
    if not (was and was.join and was.touches_hand and len(stroke.steps) == 2):
        return {}
    right, left = (stroke.steps[side] for side in SIDES)
    if (
        any(step.target.shape or step.target.location for step in (right, left))
        or not right.travels
        or length(right.shift - left.shift) > 1e-6
    ):
        return {}
    return {"right": poses["right"]._replace(join=was.join._replace(share=0.5))}


def led(pose: Pose, lead: Array, around: bool) -> Pose:
    """A starting pose, shifted by `lead`. One that is to go `around` a place on the skin stays on
    it.
    """
    if pose.touches and not (pose.on_other_hand or pose.join) and abs(lead[1]) < 1e-6 and around:
        return pose._replace(offset=as_vector(lead + pose.offset))
    return pose._replace(lift=as_vector(lead)) if lead.any() else pose


def joined(stroke: Stroke, poses: dict[Side, Pose], starts: bool) -> dict[Side, Pose]:
    meeting = stroke.constellation
    assert meeting
    leading = {side: leading_digits(poses[side].shape) for side in SIDES}
    on_left, on_right = meeting.on_left, meeting.on_right
    hooked = meeting.contact == "interlock"
    if not on_left and not on_right and meeting.contact in ("interlock", "cross"):
        on_left = on_right = (Site("midjoint" if hooked else "wristback", "palmar" * hooked),)
        on_right = on_right if hooked else (Site("wristpulse"),)
    right = parts_of(on_right, "right", leading["right"], hooked)
    left = parts_of(on_left, "left", leading["left"], hooked)
    if bool(right) != bool(left):
        right, left = right or (NEAREST,), left or (NEAREST,)
    moving = [stroke.steps.get(side, Step()).travels for side in SIDES]
    if not any(moving):
        moving = [side in stroke.steps for side in SIDES]
    gap = measure("close_parts" if right else "close_hands") * (meeting.contact == "close")
    join = Join(right, left, gap, 0.5 if moving[0] == moving[1] else float(moving[0]))
    if any(stroke.away):
        away = np.array(stroke.away)
        join = join._replace(gap=float(length(away)), away=as_vector(unit(away)))
    fields: dict[str, Any] = {"join": join}
    location = meeting.location
    if starts and not location:
        given = (stroke.steps.get(side, Step()).target.location for side in SIDES)
        location = next((own for own in given if own and own.sites), SPACE)
    if location and on_body_or_space(location):
        if not location.sites:
            location = location._replace(
                sites=(Site("chest"),), contact=location.contact.replace("touch", "")
            )
        poses = {
            side: Pose(*pose[:3]) if starts or pose.since is None else pose
            for side, pose in poses.items()
        }
        fields |= located(location, "right", leading["right"], False)
    return poses | {"right": poses["right"]._replace(**fields)}
