"""Fit a document's edits to another character, where matching the body roles is not enough."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ..motion import quat
from ..motion.retarget import retarget
from ..motion.roles import SIDES, SPINE, arm_roles, digit_roles, palm_roles
from ..motion.skeleton import Clip
from ..motion.take import Take
from .bones import Bones, as_angles, as_turns, mapped
from .edits import ANGLES, TURN, Channel, Edit, Key
from .plan import Plan

_LARGE = (*SPINE, *(role for side in SIDES for role in (f"{side}Shoulder", *arm_roles(side))))


def recast(
    plan: Plan, plain: Plan, old: Bones, new: Bones, others: Callable[[Channel], Sequence[Channel]]
) -> list[Edit]:
    """The edits of a `plan`, for the new bones. `plain` plans its sentences on those, unedited.

    `others` gives the counterparts of a channel that has no role. One that has none is kept as it is.
    """
    edits, result = [edit for edit in plan.document.edits if edit.keys], list[Edit]()
    if old.body.top not in new.named and all(e.basis.role != new.body.top for e in edits):
        for index, edit in enumerate(edits):  # With no upper chest, the chest takes its edits.
            if edit.basis.role == old.body.top:
                edits[index] = replace(edit, basis=edit.basis._replace(role=new.body.top))
    taken: dict[Channel, Channel] = {}  # Two meshes' keys of one name must not both go to one.
    for hold, group in groupby(edits, key=_hold_of):
        own = list(group)
        for edit in _held(plan, plain, own, old, new) if hold else own:
            role, channel = edit.basis.role, edit.channel
            if role in new.named:
                result.append(new.fitted(edit))
            elif role:  # No bone has this role, and the old bone's name may belong to another.
                result.append(replace(edit, channel=channel._replace(bone=f"({role})")))
            elif edit.kind != "setting" and (twins := others(channel)):
                free = (twin for twin in twins if taken.setdefault(twin, channel) == channel)
                result += [replace(edit, channel=twin) for twin in free]
            else:
                result.append(edit)
    return result


def _hold_of(edit: Edit) -> object:
    """Equal for the bones that were held together in one segment."""
    held = edit.kind == "hold" and edit.basis.role
    return held and (edit.owner, [(key.time, key.values[-1]) for key in edit.keys])


def _poses(plan: Plan, owner: str, times: Sequence[float]) -> Clip:
    extent = plan.document.layout[owner]
    frames = [round(extent.frame_at(time) - extent.start) for time in times]
    return plan.strip(owner).clip[np.clip(frames, 0, extent.frames)]


def _held(plan: Plan, plain: Plan, edits: list[Edit], old: Bones, new: Bones) -> Iterator[Edit]:
    """A hold is a whole pose, which depends on the rest pose and the hand. So it is retargeted."""
    roles = {edit.basis.role: edit for edit in edits}
    showing = {e.channel: e for e in edits if old.poses(e.channel)}
    if not showing or edits[0].owner not in plan.document.layout:
        yield from edits
        return
    owner, times, weights = edits[0].owner, [key.time for key in edits[0].keys], edits[0].rows[:, 4]
    turns = {channel: as_turns(edit.rows[:, :4], TURN) for channel, edit in showing.items()}
    pose = old.posed(_poses(plan, owner, times), turns)
    # Retargeting fits the handshapes. Arms and trunk are to point as they did, over the new motion.
    clip = retarget(Take(pose, old.body, trimmed=True), pose, new.body).clip
    turn = quat.mul(new.body.facing, quat.inverse(old.body.facing))
    bones = quat.mul(turn, old.body.bones(pose, _LARGE))
    if owner in plain.document.layout:
        free = [role not in roles for role in _LARGE]
        bones[:, free] = new.body.bones(_poses(plain, owner, times), _LARGE)[:, free]
    clip = new.body.with_bones(clip, _LARGE, bones)
    yield from (edit for role, edit in roles.items() if role not in new.named)
    palms = (
        role for side in SIDES if roles.keys() & digit_roles(side) for role in palm_roles(side)
    )
    for role in dict.fromkeys((*roles, *(role for role in palms if role not in old.named))):
        if role in new.named:
            channel = Channel("", new.named[role], TURN)
            rows = map(tuple, np.c_[new.values(clip, channel), weights].round(7).tolist())
            keys = tuple(map(Key, times, rows))
            yield Edit(owner, channel, new.basis(channel), "hold", keys)


def on_root(edit: Edit, axes: Sequence[tuple[float, ...]], root: str, new: Bones) -> Edit:
    """Move an edit of a root bone to the new character's root.

    `axes` holds the turn from the body's axes to the root's, for the old character and for the new.
    """
    channel = edit.channel._replace(bone=root)
    basis = new.basis(channel)._replace(axes=axes[1], order=edit.basis.order)
    edit = mapped(replace(edit, basis=edit.basis._replace(axes=axes[0])), channel, basis)
    turning = new.rotation(root)
    if edit.kind == "points" and channel.name in (TURN, ANGLES) and turning.name in (TURN, ANGLES):
        rows = as_turns(edit.rows, channel.name, basis.order)
        if (turning, new.basis(turning).order) != (channel, basis.order):
            channel, order = turning, new.basis(turning).order
            rows = as_angles(rows, order) if order else quat.continuous(rows)
            keys = zip(edit.keys, rows.tolist(), strict=True)
            edit = replace(edit, keys=tuple(key.converted(row) for key, row in keys))
    return replace(edit, channel=channel, basis=new.basis(channel))
