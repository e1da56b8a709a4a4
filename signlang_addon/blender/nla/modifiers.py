"""Modifiers on the layer's curves belong to the segments whose keys they act on, and go where those go."""

from collections.abc import Collection, Iterable, Mapping

import bpy

from ...editing.bones import Bones
from ...editing.document import Document
from ...editing.edits import Channel, Edit, by_channel
from ...editing.layout import Layout, uid_of
from .curves import Curves


def follow(
    curves: Mapping[Channel, Curves],
    bones: Bones,
    old: Layout,
    read: Iterable[Edit],
    new: Document,
    cleared: Collection[str],
) -> None:
    """Move, mirror or remove each modifier as its segments were in the `new` document.

    The modifiers were set for the `old` layout, and for the edits as they were `read`.
    """
    every = ((channel, *pair) for channel, own in curves.items() for pair in own.items())
    found = [(c, index, curve, m) for c, index, curve in every for m in curve.modifiers]
    edits = by_channel(read) if found else {}
    for channel, index, curve, modifier in found:
        owners = [edit.owner for edit in edits.get(channel, ()) if edit.owner in old]
        if modifier.use_restricted_range:
            owners = [e.owner for e in old.between(modifier.frame_start, modifier.frame_end)]
            owners = owners or [old.at(modifier.frame_start).owner]  # It covers a seam alone.
            retime(modifier, old, new.layout)
        staying = [o for o in owners if uid_of(o) in new.uids and o not in cleared]
        flipped = [o for o in staying if o in new.layout and new.layout[o].mirror != old[o].mirror]
        twin = channel
        if staying and flipped == staying:
            twin = bones.fitted(Edit("", channel, bones.basis(channel), "points", ()), True).channel
        if twin != channel and index in curves.get(twin, ()):
            copied(modifier, curves[twin][index], bones.basis(twin).rest[index])
            staying = []
        if owners and not staying:
            _remove(modifier, curve)


def _remove(modifier: bpy.types.FModifier, curve: bpy.types.FCurve) -> None:
    """Remove a modifier, and the key that was there only so that it would play."""
    curve.modifiers.remove(modifier)
    if not curve.modifiers and [key.type for key in curve.keyframe_points] == ["GENERATED"]:
        curve.keyframe_points.clear()


def copied(
    modifier: bpy.types.FModifier, curve: bpy.types.FCurve, rest: float
) -> bpy.types.FModifier:
    copy = curve.modifiers.new(modifier.type)
    for setting in (p for p in list(modifier.bl_rna.properties)[::-1] if not p.is_readonly):
        setattr(copy, setting.identifier, getattr(modifier, setting.identifier))
    if not curve.keyframe_points:  # Blender plays no empty curve.
        curve.keyframe_points.insert(0, rest, keyframe_type="GENERATED")
    return copy


def retime(modifier: bpy.types.FModifier, old: Layout, new: Layout) -> None:
    before = modifier.frame_start, modifier.frame_end
    (first, since), (last, until) = map(old.owned, before)
    if not modifier.use_restricted_range or (first not in new and last not in new):
        return
    # An end that was trimmed off, or whose segment has gone, becomes that of a segment which is there.
    start, end = new.frame(first, since), new.frame(last, until)
    start = new[first if first in new else last].start if start is None else start
    if end is None or end < start or (end == start and before[1] > before[0]):
        end = new.at(start + 0.5).end
    if (start, end) != before:
        modifier.frame_end = max(end, before[1])
        modifier.frame_start, modifier.frame_end = start, end
        if modifier.type == "NOISE":
            modifier.offset += start - before[0]
