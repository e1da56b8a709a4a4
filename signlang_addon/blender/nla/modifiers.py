"""Modifiers on the layer's curves belong to the segments whose keys they act on, and go where those go."""

from collections.abc import Collection

import bpy

from ...editing.bones import Bones
from ...editing.document import Document
from ...editing.edits import by_channel
from ...editing.layout import FAR, Layout, uid_of
from . import layer


def follow(
    action: bpy.types.Action, bones: Bones, old: Document, new: Document, cleared: Collection[str]
) -> None:
    """`old` has the edits as they were read, and the layout for which the modifiers were set."""
    curves, alive = (
        layer.channels(action),
        {0, *(uid for line in new.lines for uid in (line.uid, *line.uids))},
    )
    found = [
        (c, i, curve, m)
        for c, own in curves.items()
        for i, curve in own.items()
        for m in curve.modifiers
    ]
    edits = by_channel(old.edits) if found else {}
    for channel, index, curve, modifier in found:
        ranged = modifier.use_restricted_range
        within = old.layout.between(
            *((modifier.frame_start, modifier.frame_end) if ranged else (-FAR, FAR))
        )
        own = [
            edit
            for edit in edits.get(channel, ())
            if edit.owner in old.layout and old.layout[edit.owner] in within
        ]
        staying = [
            edit for edit in own if uid_of(edit.owner) in alive and edit.owner not in cleared
        ]
        if ranged:
            _retime(modifier, old.layout, new.layout)
        flipped = [
            e
            for e in staying
            if e.owner in new.layout and new.layout[e.owner].mirror != old.layout[e.owner].mirror
        ]
        twin = bones.fitted(staying[0], True).channel if staying and flipped == staying else channel
        if twin != channel and index in curves.get(twin, ()):
            copy = curves[twin][index].modifiers.new(modifier.type)
            for setting in (p for p in modifier.bl_rna.properties[::-1] if not p.is_readonly):
                setattr(copy, setting.identifier, getattr(modifier, setting.identifier))
            staying = []
        if own and not staying:
            curve.modifiers.remove(modifier)


def _retime(modifier: bpy.types.FModifier, old: Layout, new: Layout) -> None:
    before = modifier.frame_start, modifier.frame_end
    start, end = (new.frame(*old.owned(frame)) for frame in before)
    if start is not None and end is not None and start < end and (start, end) != before:
        modifier.frame_end = max(end, before[1])
        modifier.frame_start, modifier.frame_end = start, end
        if modifier.type == "NOISE":
            modifier.offset += start - before[0]
