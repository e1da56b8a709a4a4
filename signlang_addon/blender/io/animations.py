"""The animations of an imported file, of which Blender's importers play only the first."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import bpy


class Part(NamedTuple):
    """What moves one object, or one mesh's shape keys, in an animation."""

    owner: bpy.types.Object | bpy.types.Key
    action: bpy.types.Action
    slot: bpy.types.ActionSlot


def animations_of(
    owners: Sequence[bpy.types.Object | bpy.types.Key], actions: Sequence[bpy.types.Action]
) -> dict[str, list[Part]]:
    """By name, in the file's order. `actions` are those that the import added."""
    found: dict[str, list[Part]] = {}
    for action in sorted(actions, key=lambda action: action.session_uid):
        for owner in owners:
            if not (data := owner.animation_data):
                continue
            # glTF stashes each animation on a track of its name. FBX names it after its owner.
            strips = [(track.name, strip) for track in data.nla_tracks for strip in track.strips]
            named = [(name, strip.action_slot) for name, strip in strips if strip.action == action]
            if not strips and (action.name.startswith(f"{owner.name}|") or action == data.action):
                name = re.sub(r"\.\d{3}$", "", action.name.removeprefix(f"{owner.name}|"))
                named = [(name, slot) for slot in action.slots[:1]]
            for name, slot in named:
                found.setdefault(name, []).append(Part(owner, action, slot))
    return found


class Player:
    """Plays one animation at a time, with nothing left over from the one before."""

    def __init__(self, animations: dict[str, list[Part]]) -> None:
        self._owners = {part.owner for parts in animations.values() for part in parts}
        self._places = {
            owner: owner.matrix_basis.copy()
            for owner in self._owners
            if isinstance(owner, bpy.types.Object)
        }
        self._several = len(animations) > 1

    def play(self, parts: list[Part]) -> None:
        if not self._several:
            return
        for owner in self._owners:
            owner.animation_data.action = None
            if isinstance(owner, bpy.types.Key):
                for block in owner.key_blocks:
                    block.value = 0
            else:
                owner.matrix_basis = self._places[owner]
                for bone in owner.pose.bones if owner.pose else ():
                    bone.matrix_basis.identity()
        for owner, action, slot in parts:
            owner.animation_data.action = action
            owner.animation_data.action_slot = slot
