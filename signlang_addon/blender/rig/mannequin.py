"""A still copy of a character in a scene of its own, on which Blender shows what a setting does.

The user's objects are neither changed nor evaluated.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy

from .parts import carrying_bone, driver_sources, holders_in, objects_named_by
from .targets import Target

# What these modifiers do depends on the frame, or on the frames before it.
TIMED = (
    "BUILD",
    "CLOTH",
    "DYNAMIC_PAINT",
    "EXPLODE",
    "FLUID",
    "PARTICLE_SYSTEM",
    "SOFT_BODY",
    "WAVE",
)


class Mannequin:
    """Takes the character's own objects and targets, and works on their copies."""

    def __init__(self, scene: bpy.types.Scene, copies: Mapping[bpy.types.ID, Any]) -> None:
        self.scene, self.copies = scene, copies

    def set(self, values: Mapping[Target, float]) -> None:
        for target, value in values.items():
            if target.holder in self.copies:
                target._replace(holder=self.copies[target.holder]).write(value)

    def evaluated(self, block: bpy.types.ID) -> Any:
        # Updating the view layer would make its graph write its results back to any originals.
        layer = self.scene.view_layers[0]
        if layer.depsgraph is None:
            self.scene.frame_set(self.scene.frame_current)
        layer.depsgraph.update()
        return self.copies[block].evaluated_get(layer.depsgraph)


@contextmanager
def mannequin(things: Sequence[bpy.types.Object], with_meshes: bool = False) -> Iterator[Mannequin]:
    """Copy an armature, which comes first, and other objects. Its bones are at rest.

    Without meshes, only bones and the values of shape keys are evaluated, which is far quicker.
    """
    scene = bpy.data.scenes.new("SignLang mannequin")
    copies: dict[bpy.types.ID, Any] = {}
    try:
        for thing in things:
            _copy(thing, copies)
        for copy in copies.values():
            if animation := copy.animation_data:
                animation.use_tweak_mode = False
                animation.use_nla, animation.action = False, None
        for source in driver_sources(copies.values()):
            if source.id in copies:
                source.id = copies[source.id]
        for thing in things:
            _connect(thing, things[0], copies)
            if with_meshes or thing.type != "MESH":
                scene.collection.objects.link(copies[thing])
        # Blender evaluates whatever a property of something in the scene points at.
        keys = (copy for copy in copies.values() if isinstance(copy, bpy.types.Key))
        for number, key in enumerate(keys):
            copies[things[0]][f"signlang_key_{number}"] = key
        yield Mannequin(scene, copies)
    finally:
        own = (copy for copy in copies.values() if not isinstance(copy, bpy.types.Key))
        bpy.data.batch_remove([scene, *own])


def _copy(thing: bpy.types.Object, copies: dict[bpy.types.ID, Any]) -> None:
    copy = copies[thing] = thing.copy()
    if thing.data:
        if thing.data not in copies:
            copies[thing.data] = thing.data.copy()
        copy.data = copies[thing.data]
    copies |= zip(holders_in([thing]), holders_in([copy]), strict=True)


def _connect(
    thing: bpy.types.Object, armature: bpy.types.Object, copies: Mapping[bpy.types.ID, Any]
) -> None:
    """Make a copy refer to the other copies, and stand where its original does."""
    copy = copies[thing]
    copy.hide_viewport = False
    if thing.parent in copies and carrying_bone(armature, thing) is not None:
        # Setting a parent resets how the child hangs on it.
        copy.parent = copies[thing.parent]
        copy.parent_type, copy.parent_bone = thing.parent_type, thing.parent_bone
        copy.matrix_parent_inverse = thing.matrix_parent_inverse
    elif thing.parent or thing == armature:
        copy.parent = None
        for constraint in copy.constraints if thing == armature else ():
            constraint.mute = True
        copy.matrix_world = thing.matrix_world
    bones = copy.pose.bones if copy.pose else ()
    constraints = [constraint for owner in (copy, *bones) for constraint in owner.constraints]
    aims = [aim for constraint in constraints for aim in getattr(constraint, "targets", ())]
    for part in (*copy.modifiers, *constraints, *aims):
        for name, named in objects_named_by(part).items():
            if named in copies:
                setattr(part, name, copies[named])
    for modifier in copy.modifiers:
        modifier.show_viewport = modifier.show_render and modifier.type not in TIMED
    if bones:
        copy.data.pose_position = "POSE"
    for bone in bones:
        bone.matrix_basis.identity()
