"""A planned timeline with what only Blender can work out: eased keys, modifiers and muted curves."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from ...editing.bones import Bones
from ...editing.document import Line
from ...editing.edits import SLIDE, Channel, Edit
from ...editing.layout import Extent
from ...editing.plan import Plan
from ...editing.shaping import Keyed, layered, seamed
from ...motion.skeleton import Clip
from ...signing.timeline import Timeline
from ...support.caches import Recent
from .actions import curves_of
from .curves import Curves, by_path, has_effects, is_straight, path_of, played
from .own_actions import posed_by
from .reading import Reading

_eased: Recent[Clip] = Recent(4096)


def as_played(reading: Reading, plan: Plan, line: Line, effects: bool = True) -> Timeline:
    """The layer's keys must lie where the plan has them. Without `effects`, modifiers do not count."""
    staged, bones = plan.staged[line.uid], reading.bones
    posing = {
        c: own
        for c, own in reading.curves.items()
        if c in plan.keys or reading.keys.get(c)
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
        shaped = {
            path_of(e.channel if e.channel.name == SLIDE else bones.rotation(e.channel.bone))
            for e in edits
            if e.kind == "strip" and not e.keys and bones.poses(e.channel)
        }
        if shaped and (action := reading.survey.actions.get(extent.owner)):
            own = by_path(curve for curve in curves_of(action) if curve.data_path in shaped)
            frames = np.arange(extent.frames + 1.0)
            clip = posed_by(bones, own, frames, strip.clip, effects, in_strip=True)
            strip = Keyed(clip, strip.extras)
        curves = {channel: bent[channel] for channel in points if channel in bent} | loose
        compute = partial(_layered, bones, strip, extent, points, curves, effects)
        if shaped or loose or (curves and not all(edit.closed for edit in points.values())):
            clips[index] = compute()
        elif curves:
            # Nothing outside the segment has a say, so the result serves wherever it lies.
            clips[index] = _eased.get((bones, strip, edits, extent[4:6]), compute)
    return staged.timeline.with_clips(seamed(staged.strips, clips))


def _layered(
    bones: Bones,
    strip: Keyed,
    extent: Extent,
    points: Mapping[Channel, Edit],
    curves: Mapping[Channel, Curves],
    effects: bool,
) -> Clip:
    frames = extent.start + np.arange(extent.frames + 1.0)
    above = {c: edit.at(extent.times) for c, edit in points.items() if c not in curves}
    for channel, own in curves.items():
        above[channel] = played(own, frames, bones.basis(channel).rest, effects)
    return layered(bones, strip, ((c, bones.basis(c).order, own) for c, own in above.items())).clip
