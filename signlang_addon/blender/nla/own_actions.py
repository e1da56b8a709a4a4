"""An animator's own Actions, read as clips and used as signs."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

import bpy
import numpy as np

from ...editing.bones import ROTATIONS, Bones, as_turns
from ...editing.document import Line
from ...editing.edits import SLIDE, TURN
from ...lexicon.entries import Entry, Lexicon, gloss_key
from ...lexicon.perform import MAX_FRAMES
from ...motion.body import Body
from ...motion.rest import standing
from ...motion.skeleton import Clip
from ...motion.take import Take
from ...motion.vector import Array
from ...support.caches import Recent
from ...support.errors import SignLangError
from ..rig.armature import Rig
from .actions import bone_path, curves_of, scene_fps
from .curves import Curves, by_path, channel_at, played
from .generated import OWNER, unkeyed
from .properties import Stored

_GLOSS, _HELD = "signlang_gloss", "signlang_signs"  # on such an Action, and on the layer
_takes: Recent[Take] = Recent(512)


def in_file() -> list[bpy.types.Action]:
    """The Actions that SignLang has not made."""
    layers = {Stored(thing).layer for thing in bpy.data.objects if thing.type == "ARMATURE"}
    return [action for action in bpy.data.actions if OWNER not in action and action not in layers]


def held_by(layer: bpy.types.Action | None) -> dict[str, bpy.types.Action]:
    """By gloss, the Actions that an armature's sentences use. They are found whatever their names are now."""
    return {own[_GLOSS]: own for own in (layer.get(_HELD, {}) if layer else {}).values() if own}


def hold(
    layer: bpy.types.Action, known: Mapping[str, bpy.types.Action], lines: Iterable[Line]
) -> None:
    """Refer to the sentences' Actions from the layer, so that they come along when it is appended."""
    for action in (action for action in known.values() if not action.use_fake_user):
        action.use_fake_user = True  # It stays in the file, also when no sentence has it any more.
    used = {gloss: known[gloss] for line in lines for gloss in line.actions if gloss in known}
    if used != held_by(layer):
        for gloss, action in used.items():
            action[_GLOSS] = gloss
        layer[_HELD] = {str(number): action for number, action in enumerate(used.values())}


def posed_by(
    bones: Bones,
    curves: Mapping[str, Curves],
    frames: Array,
    under: Clip,
    effects: bool = True,
    in_strip: bool = False,
) -> Clip:
    """What these curves, by data path, play at these frames. Other bones are as in the clip `under`.

    A part of a channel whose curve is missing or muted comes from `under` too. With `in_strip` it is
    at rest instead, as Blender plays it in a strip.
    """
    values = {}
    for path, own in curves.items():
        channel = channel_at(path)
        if channel.bone not in bones.joints or channel.name not in (*ROTATIONS, SLIDE):
            continue
        order, turn = bones.basis(channel).order, channel._replace(name=TURN)
        filled = bones.poses(channel) and not in_strip
        rest = bones.values(under, channel, order) if filled else unkeyed(path, own)
        now = played(own, frames, rest, effects)
        if channel.name == SLIDE:
            values[channel] = now
        elif channel == bones.rotation(channel.bone) or turn not in values:
            # Of several rotation channels, the one for the bone's present mode counts.
            values[turn] = as_turns(now, channel.name, order)
    return bones.posed(under, values)


def take_of(action: bpy.types.Action, rig: Rig, bones: Bones) -> Take:
    paths = {bone_path(bone) for bone in rig.skeleton.names}
    if paths.isdisjoint(curve.data_path.rpartition(".")[0] for curve in curves_of(action)):
        raise SignLangError(f"the Action '{action.name}' moves no bone of '{rig.object.name}'.")
    animation = rig.object.animation_data
    if animation and animation.action == action and animation.action_blend_type == "COMBINE":
        raise SignLangError(
            f"the Action '{action.name}' was keyed to combine with the strips. Key it with Replace."
        )
    first, last = action.frame_range[0], action.frame_range[1]
    if last - first > MAX_FRAMES:
        raise SignLangError(
            f"the Action '{action.name}' is longer than the limit of {MAX_FRAMES:,} frames."
        )
    frames = np.linspace(first, last, round(last - first) + 1)
    under = standing(rig.body, scene_fps(rig.scene)).repeated(len(frames))
    clip = posed_by(bones, by_path(curves_of(action)), frames, under)
    # The same object for the same poses, so that all that was computed from them is found again.
    return _takes.get((clip.digest, clip.fps, rig.body), lambda: Take(clip, rig.body, trimmed=True))


class WithActions(Lexicon):
    """A lexicon, and for any gloss that it lacks, the Action of that name."""

    def __init__(
        self, lexicon: Lexicon, rig: Rig, bones: Bones, known: Mapping[str, bpy.types.Action]
    ) -> None:
        self.__dict__.update(lexicon.__dict__)
        self._lexicon, self._rig, self._bones = lexicon, rig, bones
        self._known = {gloss_key(gloss): (gloss, own) for gloss, own in known.items() if own}
        self.used: dict[str, bpy.types.Action] = {}

    @cached_property
    def _actions(self) -> dict[str, tuple[str, bpy.types.Action]]:
        return {gloss_key(action.name): (action.name, action) for action in in_file()}

    def _action(self, gloss: str) -> tuple[str, bpy.types.Action] | None:
        key = gloss_key(gloss)
        return self._known.get(key) or (None if gloss in self._lexicon else self._actions.get(key))

    def __contains__(self, gloss: str) -> bool:
        return gloss in self._lexicon or self._action(gloss) is not None

    def __getitem__(self, gloss: str) -> Entry:
        found = self._action(gloss)
        return Entry(found[0], Path()) if found else self._lexicon[gloss]

    def take(self, gloss: str, body: Body | None = None) -> Take:
        found = self._action(gloss)
        if not found:
            return self._lexicon.take(gloss, body)
        self.used[found[0]] = found[1]
        return take_of(found[1], self._rig, self._bones)
