"""A planned timeline with what only Blender can work out: eased keys, modifiers and muted curves."""

from collections.abc import Mapping
from functools import partial

import bpy
import numpy as np

from ...editing.bones import Bones, as_turns
from ...editing.document import Line
from ...editing.edits import SLIDE, Channel, Edit
from ...editing.layout import Extent
from ...editing.plan import Plan
from ...editing.shaping import Keyed, layered, seamed, times_of
from ...motion.skeleton import Clip
from ...signing.timeline import Timeline
from ...support.caches import Recent
from .actions import curves_of
from .curves import Curves, by_path, has_effects, is_straight, path_of, played
from .generated import unkeyed
from .reading import Reading

_eased: Recent[Clip] = Recent(4096)


def as_played(reading: Reading, plan: Plan, line: Line, effects: bool = True) -> Timeline:
    """The layer's keys must lie where the plan has them. Without `effects`, modifiers do not count."""
    staged, bones = plan.staged[line.uid], reading.bones
    keyed = {c: own for c, own in reading.curves.items() if c in plan.keys or reading.keys.get(c)}
    posing = {
        c: own
        for c, own in keyed.items()
        if bones.poses(c) and c.name in (SLIDE, bones.rotation(c.bone).name)
    }
    loose = {c: own for c, own in posing.items() if effects and any(map(has_effects, own.values()))}
    bent = {c: own for c, own in posing.items() if not all(map(is_straight, own.values()))}
    if not (plan.owned or loose):
        return staged.timeline
    clips = [segment.clip for segment in staged.timeline.segments]
    for index, (extent, strip) in enumerate(zip(line.extents, staged.strips, strict=True)):
        edits = plan.owned.get(extent.owner, ())
        points = {edit.channel: edit for edit in edits if edit.kind == "points"}
        shaped = [
            e.channel for e in edits if e.kind == "strip" and not e.keys and bones.poses(e.channel)
        ]
        if shaped and (action := reading.survey.actions.get(extent.owner)):
            strip = _with_curves(bones, strip, action, shaped, effects)
        curves = {channel: bent[channel] for channel in points if channel in bent} | loose
        compute = partial(_layered, bones, strip, extent, points, curves, effects)
        if shaped or loose or (curves and not all(edit.closed for edit in points.values())):
            clips[index] = compute()
        elif curves:
            # Nothing outside the segment has a say, so the result serves wherever it lies.
            clips[index] = _eased.get((bones, strip, edits, extent[4:6]), compute)
    return staged.timeline.with_clips(seamed(staged.strips, clips))


def _with_curves(
    bones: Bones, strip: Keyed, action: bpy.types.Action, channels: list[Channel], effects: bool
) -> Keyed:
    found, frames, values = by_path(curves_of(action)), np.arange(float(len(strip.clip))), {}
    for channel in channels:
        keyed = channel if channel.name == SLIDE else bones.rotation(channel.bone)
        curves = found.get(path_of(keyed), {})
        own = played(curves, frames, unkeyed(path_of(keyed), curves), effects)
        values[channel] = (
            own if keyed.name == SLIDE else as_turns(own, keyed.name, bones.modes[keyed.bone])
        )
    return Keyed(bones.posed(strip.clip, values), strip.extras)


def _layered(
    bones: Bones,
    strip: Keyed,
    extent: Extent,
    points: Mapping[Channel, Edit],
    curves: Mapping[Channel, Curves],
    effects: bool,
) -> Clip:
    frames = extent.start + np.arange(extent.frames + 1.0)
    above = {c: edit.at(times_of(extent)) for c, edit in points.items() if c not in curves}
    for channel, own in curves.items():
        above[channel] = played(own, frames, np.array(bones.basis(channel).rest), effects)
    return layered(bones, strip, above, {channel: bones.basis(channel).order for channel in above})
