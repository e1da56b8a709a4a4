"""Make the Action that holds the control points the active one, and lose nothing by it."""

from collections.abc import Collection

import bpy

from .actions import channelbag_of, curves_of
from .strips import read_strips

BAKED = "signlang_baked"  # marks an Action that stands for the sentences, and is kept in the file


def new_layer(armature: bpy.types.Object, name: str) -> bpy.types.Action:
    layer = bpy.data.actions.new(name)
    layer.slots.new("OBJECT", armature.name)
    channelbag_of(layer)
    return layer


def step_aside(
    armature: bpy.types.Object, used_as_signs: Collection[bpy.types.Action], first: bool
) -> list[str]:
    """Move an active Action that is not ours out of the way. The `first` sentence is about to be made."""
    # Asking for it anew would make Blender work out all dependencies again.
    animation = armature.animation_data or armature.animation_data_create()
    action = animation.action
    if action is None or action == armature.signlang.layer:
        return []
    warnings = []
    if action not in used_as_signs and BAKED not in action and curves_of(action):
        track = animation.nla_tracks.new()
        track.name = action.name
        strip = track.strips.new(action.name, int(action.frame_range[0]), action)
        strip.action_slot, strip.blend_type = animation.action_slot, animation.action_blend_type
        strip.extrapolation, strip.use_sync_length = animation.action_extrapolation, True
        # A new track is the uppermost, so on an armature with sentences it would hide them.
        hides = strip.blend_type == "REPLACE" and any(
            c.data_path.startswith("pose.") for c in curves_of(action)
        )
        track.mute = hides and not first
        warnings.append(
            f"The active Action '{action.name}' was pushed down to a {'muted ' * track.mute}track of its own."
        )
    animation.action = None
    return warnings


def activate_layer(armature: bpy.types.Object) -> bpy.types.Action:
    signer, animation = armature.signlang, armature.animation_data
    if signer.layer is None:
        signer.layer = new_layer(armature, f"{armature.name} control points")
    elif any(
        thing.signlang.layer == signer.layer for thing in bpy.data.objects if thing != armature
    ):
        signer.layer = signer.layer.copy()  # the armature was duplicated
    if animation.action != signer.layer:
        for found in read_strips(armature):  # pushed down, it would count twice
            if found.action == signer.layer:
                found.track.strips.remove(found.strip)
        animation.action = signer.layer
        animation.action_slot = signer.layer.slots[0]
    if animation.action_blend_type != "COMBINE":
        animation.action_blend_type, animation.action_extrapolation = "COMBINE", "HOLD"
    signer.combining = True
    return signer.layer


def stop_combining(armature: bpy.types.Object) -> None:
    """Once another Action is the active one, it should play and be keyed as Actions usually are."""
    signer, animation = armature.signlang, armature.animation_data
    if signer.combining and animation and animation.action != signer.layer:
        signer.combining, animation.action_blend_type = False, "REPLACE"
