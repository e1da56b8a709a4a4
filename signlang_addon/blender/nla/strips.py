"""A sentence's segments as the strips of one NLA track, changed only where they differ."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import bpy
import numpy as np

from ...editing.bones import ROTATIONS, Bones, amount, difference
from ...editing.edits import SLIDE, Edit
from ...editing.layout import Extent, Layout
from ...editing.plan import Staged
from ...editing.shaping import Keyed
from ...motion.vector import Array
from ...signing.timeline import Segment
from ...support.errors import SignLangError
from ..rig.armature import Rig
from ..rig.targets import numbers_of
from . import generated
from .actions import ActionWriter, Channels, action_writer, bone_path, curves_of
from .curves import channel_at, path_of
from .generated import OWNER, RECORD, SOURCE, Change

_FRAMES = ("frame_start", "frame_end", "action_frame_start", "action_frame_end")
_SETTINGS = (
    "mute",
    "use_animated_influence",
    "use_animated_time",
    "blend_type",
    "blend_in",
    "blend_out",
)


class Strip(NamedTuple):
    """A strip as it is now."""

    strip: bpy.types.NlaStrip
    track: bpy.types.NlaTrack
    action: bpy.types.Action | None
    owner: str | None  # None for one that is not ours
    start: float
    end: float
    action_start: float
    action_end: float

    @property
    def is_whole(self) -> bool:
        return self.action_start == 0 and self.action_end == self.end - self.start


def read_strips(armature: bpy.types.Object) -> list[Strip]:
    found = []
    for track in armature.animation_data.nla_tracks if armature.animation_data else ():
        numbers = np.hstack([numbers_of(track.strips, name) for name in _FRAMES])
        for strip, frames in zip(track.strips, numbers.tolist(), strict=True):
            owner = action.get(OWNER) if (action := strip.action) else None
            found.append(Strip(strip, track, action, owner, *frames))
    return found


def make_room(armature: bpy.types.Object, layout: Layout) -> bool:
    """Cut each transition beside a selected sign to the one frame at its far end. Say if there was any."""
    ours, cut = [found for found in read_strips(armature) if found.owner in layout], False
    for a, b in pairwise(ours):
        if (
            a.track is b.track
            and a.end == b.start
            and a.strip.select
            and layout[b.owner].kind == "hold"
        ):
            b.strip.select = True  # A hold goes with its sign.
    for a, b in pairwise(ours):
        for gap, other, end, frame in (
            (a, b, "frame_end_raw", a.start + 1),
            (b, a, "frame_start_raw", b.end - 1),
        ):
            beside = a.track is b.track and a.end == b.start and other.strip.select
            if beside and layout[gap.owner].kind == "transition" and not gap.strip.select:
                setattr(gap.strip, end, frame)
                cut = True
    return cut


def move_strips(track: bpy.types.NlaTrack, to: bpy.types.NlaTrack) -> None:
    to.mute, track.mute = track.mute, False
    for old in list(track.strips):
        new = to.strips.new(old.name, round(old.frame_start), old.action)
        for name in ("action_slot", "extrapolation", "use_sync_length", "select", *_SETTINGS):
            setattr(new, name, getattr(old, name))
        name = old.name
        track.strips.remove(old)
        new.name = name


def strip_edits(
    changes: Iterable[Change], extent: Extent, bones: Bones, least: float = 1e-6
) -> Iterator[Edit]:
    """Changed keys of a strip's Action as edits. One with no keys keeps a curve's shape and modifiers."""
    for path, before, now, shaped in changes:
        channel = channel_at(path)
        name, change = difference(channel.name, bones.order(channel.bone), before, now)
        if channel.bone not in bones.joints and channel.name != name:  # No clip has this bone.
            name, change = channel.name, now - before
        channel = channel._replace(name=name)
        basis = bones.basis(channel, tuple(before[0].tolist()))
        if amount(name, change) > least:
            yield Edit.dense(extent, channel, basis, "strip", change)
        if shaped:
            yield Edit(extent.owner, channel, basis, "strip", ())


def values_of(channels: Channels, keyed: Keyed) -> dict[str, Array]:
    """What a strip's Action is to play, by data path."""
    found, columns = {}, channels.values(keyed.clip)
    for bone, name, count in channels.paths:
        found[f"{bone_path(bone)}.{name}"], columns = columns[:, :count], columns[:, count:]
    for (_, path, index), value in channels.rig.held.items():
        column = np.full((len(keyed.clip), 1), float(value))
        found[path] = np.c_[found[path], column] if index and path in found else column
    return found | {path_of(channel): values for channel, values in keyed.extras.items()}


def check_playable(rig: Rig) -> None:
    """Refuse a rig on which strips would not show the sentence."""
    armature = rig.object
    if armature.library:
        raise SignLangError(
            f"'{armature.name}' is linked from another file. Make a library override of it."
        )
    if armature.mode == "EDIT":
        raise SignLangError(f"'{armature.name}' is in Edit mode. Leave it first.")


def label(segment: Segment) -> str:
    return f"IX:{segment.gloss}" if segment.kind == "point" else segment.gloss or segment.kind


@dataclass
class TrackWriter:
    """Turns the strips that a sentence has into those that it should have."""

    rig: Rig
    bones: Bones
    old: Sequence[Strip]
    staged: Staged
    extents: Sequence[Extent]
    changed: Collection[bpy.types.Action]  # whose keys differ from their record
    written: list[int] = field(default_factory=list)  # the session ids of the Actions that got keys
    _staying: set[int] = field(default_factory=set)
    _curve_names: list[int] = field(default_factory=list)

    @cached_property
    def channels(self) -> Channels:
        rig, roles = self.rig, self.rig.body.roles
        always = [joint for role, joint in roles.items() if not role.endswith(("Eye", "Palm"))]
        channels = Channels.for_clips(rig, (keyed.clip for keyed in self.staged.strips), always)
        ours = next((s.action for s in self.old if s.action and SOURCE in s.action), None)
        if ours is None or ours[SOURCE].startswith(channels.digest):
            return channels
        # What has been keyed goes on being keyed. It would else stay as it was last shown.
        turning, sliding = set(channels.turning), set(channels.sliding)
        for _, bone, name in {channel_at(curve.data_path) for curve in curves_of(ours)}:
            if bone in self.bones.joints and name in (*ROTATIONS, SLIDE):
                (sliding if name == SLIDE else turning).add(self.bones.joints[bone])
        return Channels(rig, tuple(sorted(turning)), tuple(sorted(sliding)))

    @cached_property
    def _sources(self) -> dict[str, str]:
        """For each owner, the digest of what its Action is made from.

        It begins with the channels' digest only if the Action has exactly those curves.
        """
        plain, pairs = self.channels.digest, zip(self.extents, self.staged.strips, strict=True)
        return {
            e.owner: f"edited {plain}{k.digest}" if k.edited or k.extras else plain + k.clip.digest
            for e, k in pairs
        }

    @cached_property
    def outdated(self) -> list[Strip]:
        """The strips whose Actions will be overwritten or given up."""
        return [
            found
            for found in self.old
            if not found.owner
            or found.action.get(SOURCE) != self._sources.get(found.owner, "")
            or (self.changed and found.action in self.changed)
        ]

    def write(self, track: bpy.types.NlaTrack) -> dict[str, bpy.types.Action]:
        """Return the strips' Actions by owner."""
        old, segments, extents = self.old, self.staged.timeline.segments, self.extents
        # A strip that was trimmed or scaled, or lies on another track, is made anew.
        kept = [s for s in old if s.track is track and s.is_whole]
        pairs = _paired([found.owner for found in kept], [extent.owner for extent in extents])
        self._staying = {id(kept[before]) for before in pairs.values()}
        spare = {}
        for found in old:
            if id(found) not in self._staying:
                found.track.strips.remove(found.strip)
                spare[found.owner] = found
        outdated, actions = set(map(id, self.outdated)), []
        with action_writer(self.channels) as writer:
            for i, extent in enumerate(extents):
                own = kept[pairs[i]] if i in pairs else spare.get(extent.owner)
                fits = own and own.owner == extent.owner and id(own) not in outdated
                actions.append(own.action if fits else self._action(writer, i, own))
                if not fits and i in pairs:
                    own.strip.use_reverse = False  # Its keys are reversed in its place.
        for i, before in pairs.items():
            found, frames = kept[before], extents[i].end - extents[i].start
            if found.action is not actions[i] and found.action != actions[i]:
                found.strip.action = actions[i]
                found.strip.action_slot = actions[i].slots[0]
            if found.action_end != frames:
                found.strip.action_frame_end = frames
            # A strip that is reused for another segment must not keep the old one's settings.
            if found.owner != extents[i].owner:
                for name in _SETTINGS:
                    default = found.strip.bl_rna.properties[name].default
                    if getattr(found.strip, name) != default:
                        setattr(found.strip, name, default)
            if found.owner != extents[i].owner or segments[i].kind == "point":
                self._name(found.strip, segments[i])
        # The raw ends can be set all at once, and are not held back by their neighbours.
        track.strips.foreach_set("frame_start_raw", [extents[i].start for i in pairs])
        track.strips.foreach_set("frame_end_raw", [extents[i].end for i in pairs])
        for i in (i for i in range(len(extents)) if i not in pairs):
            strip = track.strips.new(label(segments[i]), int(extents[i].start), actions[i])
            strip.action_slot, strip.extrapolation = actions[i].slots[0], "HOLD_FORWARD"
            strip.use_sync_length = strip.select = False
            self._name(strip, segments[i])
        self.rig.object.update_tag(refresh={"TIME"})
        return dict(zip(self._sources, actions, strict=True))

    @staticmethod
    def _name(strip: bpy.types.NlaStrip, segment: Segment) -> None:
        if strip.name.rpartition(".")[0] != label(segment) != strip.name:
            strip.name = label(segment)

    def _action(self, writer: ActionWriter, index: int, strip: Strip | None) -> bpy.types.Action:
        keyed, owner = self.staged.strips[index], self.extents[index].owner
        old = strip.action if strip and strip.owner else None
        alone = old is not None and old.users <= (id(strip) in self._staying) and not old.library
        if keyed.edited and old and strip.owner == owner:
            # The animator's curves stay, with their shapes and modifiers.
            action = old if alone else old.copy()
        else:
            # Writing into an Action that is in use is several times as quick as swapping it.
            plain = alone and old not in self.changed and RECORD in old
            into = old if plain and old[SOURCE].startswith(self.channels.digest) else None
            name = label(self.staged.timeline.segments[index])
            action, keys = writer.write(name, keyed.clip, np.arange(len(keyed.clip)), into)
            self._curve_names = self._curve_names or generated.names_in(action)
            generated.record(action, self._curve_names, keys)
        if keyed.edited or keyed.extras:
            generated.rewrite(action, values_of(self.channels, keyed), self.bones.modes)
            writer.set_apart(action)
        action[OWNER], action[SOURCE] = owner, self._sources[owner]
        self.written.append(action.session_uid)
        return action


def _paired(old: list[str | None], new: list[str]) -> dict[int, int]:
    """For the index of each new strip, that of an old one to reuse, keeping their order.

    It is the strip of the same owner, or one that would otherwise be removed.
    """
    if old == new:
        return dict(enumerate(range(len(new))))
    pairs, staying = {}, set(old) & set(new)
    for tag, *ends in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for before, after in zip(range(*ends[:2]), range(*ends[2:]), strict=False):
            if tag == "equal" or (old[before] not in staying and new[after] not in staying):
                pairs[after] = before
    return pairs
