"""A sentence's segments as the strips of one NLA track, changed only where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

import bpy
import numpy as np

from ...motion.roles import SIDES, arm_roles
from ...signing.timeline import Segment
from ...support.errors import SignLangError
from ..rig.armature import Rig
from .actions import ActionWriter, Channels, action_writer, curves_of, key_digest, linear_keys
from .state import Span

# Custom properties of our Actions: their segment, what they were computed from, and their keys then.
OWNER, SOURCE, KEYS = "signlang_owner", "signlang_source", "signlang_keys"
_SETTINGS = (
    "mute",
    "use_reverse",
    "use_animated_influence",
    "use_animated_time",
    "blend_type",
    "blend_in",
    "blend_out",
)
MAX_FRAME = 1_048_574  # Blender's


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


def read_strips(armature: bpy.types.Object) -> list[Strip]:
    found = []
    for track in armature.animation_data.nla_tracks if armature.animation_data else ():
        numbers = np.empty((4, len(track.strips)), np.float32)
        for row, name in zip(
            numbers,
            ("frame_start", "frame_end", "action_frame_start", "action_frame_end"),
            strict=True,
        ):
            track.strips.foreach_get(name, row)
        for strip, frames in zip(track.strips, numbers.T.tolist(), strict=True):
            action = strip.action
            found.append(
                Strip(strip, track, action, action.get(OWNER) if action else None, *frames)
            )
    return found


def is_pristine(action: bpy.types.Action) -> bool:
    """Whether an Action's curves are just as we wrote them."""
    curves = curves_of(action)
    keys = linear_keys(curves) if KEYS in action else None
    if keys is None or key_digest([keys]) != action[KEYS]:
        return False
    return not any(curve.mute or curve.modifiers for curve in curves)


def check_playable(rig: Rig) -> None:
    """Refuse a rig on which strips would not show the sentence."""
    armature, animation = rig.object, rig.object.animation_data
    if armature.library:
        raise SignLangError(
            f"'{armature.name}' is linked from another file. Make a library override of it."
        )
    if armature.mode == "EDIT":
        raise SignLangError(f"'{armature.name}' is in Edit mode. Leave it first.")
    if animation and animation.use_tweak_mode:
        raise SignLangError("A strip is being tweaked. Press Tab in the NLA editor first.")
    for joint in rig.body.joints(role for side in SIDES for role in arm_roles(side)):
        bone = armature.pose.bones[rig.skeleton.names[joint]]
        for constraint in bone.constraints:
            if (
                constraint.enabled
                and constraint.influence > 0
                and not constraint.type.startswith("LIMIT")
            ):
                raise SignLangError(
                    f"The constraint '{constraint.name}' on the bone {bone.name} of '{armature.name}' "
                    "would override the signs. Switch it off."
                )


def label(segment: Segment) -> str:
    return f"IX:{segment.gloss}" if segment.kind == "point" else segment.gloss or segment.kind


def shift(strips: Sequence[Strip], frames: int) -> None:
    for found in strips:
        found.strip.frame_start_raw, found.strip.frame_end_raw = (
            found.start + frames,
            found.end + frames,
        )


@dataclass
class TrackWriter:
    """Turns the strips that a sentence has into those that it should have."""

    rig: Rig
    track: bpy.types.NlaTrack
    channels: Channels
    own_actions: dict[str, bpy.types.Action]  # an animator's, which these segments play as they are
    actions: list[bpy.types.Action] = field(default_factory=list)  # of the strips, in the end
    released: list[bpy.types.Action] = field(default_factory=list)

    def write(self, old: list[Strip], segments: Sequence[Segment], spans: Sequence[Span]) -> None:
        # A strip that was trimmed or scaled, or lies on another track, is made anew.
        kept = [
            s
            for s in old
            if s.track is self.track and s.action_start == 0 and s.end - s.start == s.action_end
        ]
        pairs = _paired([found.owner for found in kept], [span.owner for span in spans])
        staying = {id(kept[before]) for before in pairs.values()}
        spare = {}
        for found in old:
            if id(found) not in staying:
                found.track.strips.remove(found.strip)
                self.released += filter(None, [found.action])
                spare[found.owner] = found
        with action_writer(self.channels) as writer:
            self.actions = actions = [
                self._action(
                    writer,
                    segment,
                    span,
                    kept[pairs[i]] if i in pairs else spare.get(span.owner),
                )
                for i, (segment, span) in enumerate(zip(segments, spans, strict=True))
            ]
        for i, before in pairs.items():
            found, frames = kept[before], spans[i].end - spans[i].start
            if found.action is not actions[i] and found.action != actions[i]:
                self.released.append(found.action)
                found.strip.action = actions[i]
                found.strip.action_slot = actions[i].slots[0]
            if found.action_end != frames:
                found.strip.action_frame_end = frames
            if (
                found.owner != spans[i].owner
            ):  # what was set for another sign must not hold for this one
                for name in _SETTINGS:
                    if getattr(found.strip, name) != (
                        default := found.strip.bl_rna.properties[name].default
                    ):
                        setattr(found.strip, name, default)
            if found.owner != spans[i].owner or segments[i].kind == "point":
                self._name(found.strip, segments[i])
        # The raw ends can be set all at once, and are not held back by their neighbours.
        self.track.strips.foreach_set("frame_start_raw", [spans[i].start for i in pairs])
        self.track.strips.foreach_set("frame_end_raw", [spans[i].end for i in pairs])
        for i in (i for i in range(len(spans)) if i not in pairs):
            strip = self.track.strips.new(label(segments[i]), int(spans[i].start), actions[i])
            strip.action_slot, strip.extrapolation = actions[i].slots[0], "HOLD_FORWARD"
            strip.use_sync_length = strip.select = False
            self._name(strip, segments[i])
        self.rig.object.update_tag(refresh={"TIME"})

    @staticmethod
    def _name(strip: bpy.types.NlaStrip, segment: Segment) -> None:
        if strip.name.rpartition(".")[0] != label(segment) != strip.name:
            strip.name = label(segment)

    def _action(
        self, writer: ActionWriter, segment: Segment, span: Span, strip: Strip | None
    ) -> bpy.types.Action:
        if action := self.own_actions.get(span.owner):
            action[OWNER], action.frame_range = span.owner, (0, span.end - span.start)
            return action
        source = self.channels.digest + segment.base.digest
        old = strip.action if strip else None
        if old and strip.owner == span.owner and old.get(SOURCE) == source:
            return old
        # Writing into an Action that is in use is several times as quick as swapping it.
        reusable = (
            old
            and old.users <= 1
            and old.get(SOURCE, "").startswith(self.channels.digest)
            and is_pristine(old)
        )
        action, keys = writer.write(
            label(segment), segment.base, np.arange(len(segment.base)), old if reusable else None
        )
        action[OWNER], action[SOURCE], action[KEYS] = span.owner, source, keys
        return action


def _paired(old: list[str | None], new: list[str]) -> dict[int, int]:
    """For new strips, the old strip that can serve, in the same order: its own, or one that goes."""
    if old == new:
        return dict(enumerate(range(len(new))))
    pairs, staying = {}, set(old) & set(new)
    for tag, old_first, old_end, new_first, new_end in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        for before, after in zip(
            range(old_first, old_end), range(new_first, new_end), strict=False
        ):
            if tag == "equal" or (old[before] not in staying and new[after] not in staying):
                pairs[after] = before
    return pairs


def discard(actions: Sequence[bpy.types.Action]) -> list[str]:
    """Remove those of these Actions that nothing uses any more, but keep an animator's keys."""
    unused = [action for action in dict.fromkeys(actions) if not action.users]
    edited = [action for action in unused if not is_pristine(action)]
    for action in edited:
        action.use_fake_user = True
        for name in (OWNER, SOURCE, KEYS):
            action.pop(name, None)
    if pristine := [action for action in unused if action not in edited]:
        bpy.data.batch_remove(pristine)
    return [
        f"The edited Action '{action.name}' is no longer in the sentence, and is kept in the file."
        for action in edited
    ]
