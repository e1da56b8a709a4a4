"""The objects and the data that make up a character in the scene."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy

from ...support.caches import Recent, remembered
from .drivers import drivers_of

_HOLDING = ("CHILD_OF", "COPY_TRANSFORMS", "ARMATURE")  # constraints that act as a parent does


def rendered_in(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.Object]:
    """The objects of those collections that a render shows."""
    if not layer.exclude and not layer.collection.hide_render:
        yield from layer.collection.objects
        for child in layer.children:
            yield from rendered_in(child)


def carrying_bone(armature: bpy.types.Object, thing: bpy.types.Object) -> str | None:
    """The bone that an object hangs on. The name is empty if it hangs on the armature as a whole."""
    if holder := held_by_constraint(armature, thing):
        return _holding_bone(armature, holder)
    while thing.parent and thing.parent != armature:
        thing = thing.parent
    if thing.parent is None:
        return None
    return thing.parent_bone if thing.parent_type == "BONE" else ""


def held_by_constraint(
    armature: bpy.types.Object, thing: bpy.types.Object
) -> bpy.types.Object | None:
    """The object, or that parent of it, which a constraint such as Child Of fixes to a bone."""
    holder: bpy.types.Object | None = thing
    while holder and holder != armature:
        if holder.constraints and _holding_bone(armature, holder):
            return holder
        holder = holder.parent
    return None


def _holding_bone(armature: bpy.types.Object, thing: bpy.types.Object) -> str | None:
    for constraint in thing.constraints:
        if constraint.type in _HOLDING and not constraint.mute and constraint.influence == 1:
            aims: Any = getattr(constraint, "targets", [constraint])
            bone = aims[0].subtarget if len(aims) == 1 and aims[0].target == armature else ""
            if bone in armature.pose.bones:
                return str(bone)
    return None


def all_meshes(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The meshes that an armature bends and those that hang on it, shown or not."""
    return [
        thing
        for thing in bpy.context.scene.objects
        if (thing.parent or thing.modifiers or thing.constraints)
        and thing.type == "MESH"
        and (carrying_bone(armature, thing) is not None or thing.find_armature() == armature)
    ]


def shown(meshes: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """The meshes that a render shows. If all their collections are hidden, that is ignored."""
    meshes = [thing for thing in meshes if not thing.hide_render]
    layer = bpy.context.view_layer.layer_collection
    if not _hides_any(layer):
        return meshes
    rendered = set(rendered_in(layer))
    return [thing for thing in meshes if thing in rendered] or meshes


def _hides_any(layer: bpy.types.LayerCollection) -> bool:
    return layer.exclude or layer.collection.hide_render or any(map(_hides_any, layer.children))


def holders_in(things: Iterable[bpy.types.Object]) -> list[bpy.types.ID]:
    """These objects, their data and their shape keys."""
    blocks = (
        block
        for thing in things
        for block in (thing, thing.data, getattr(thing.data, "shape_keys", None))
    )
    return list(dict.fromkeys(filter(None, blocks)))


def objects_named_by(part: Any) -> dict[str, bpy.types.Object]:
    """The objects that a modifier or a constraint refers to, by field."""
    return {name: thing for name in _object_fields(type(part)) if (thing := getattr(part, name))}


@remembered(128)
def _object_fields(kind: Any) -> list[str]:
    return [
        field.identifier
        for field in kind.bl_rna.properties
        if field.type == "POINTER"
        and field.fixed_type.identifier == "Object"
        and not field.is_readonly
    ]


_read_by_drivers: Recent[set[int]] = Recent(16)


def with_helpers(things: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """An armature and other objects, with what shapes them: lattices, cages, holders and sliders."""
    found = dict.fromkeys(things)
    armature = next(iter(found))
    while True:
        holders = holders_in(found)
        named = [
            t for thing in found for m in thing.modifiers for t in objects_named_by(m).values()
        ]
        named += [
            t.parent for t in found if t.parent and carrying_bone(armature, t.parent) is not None
        ]
        if outside := _read_by(holders) - {holder.session_uid for holder in holders}:
            named += [
                thing
                for thing in bpy.context.scene.objects
                if any(holder.session_uid in outside for holder in holders_in([thing]))
            ]
        if found.keys() >= set(named):
            return list(found)
        found |= dict.fromkeys(named)


def _read_by(holders: list[bpy.types.ID]) -> set[int]:
    return _read_by_drivers.get(
        tuple((holder.session_uid, len(drivers_of(holder))) for holder in holders),
        lambda: {source.id.session_uid for source in driver_sources(holders) if source.id},
    )


def driver_sources(holders: Iterable[bpy.types.ID]) -> Iterator[bpy.types.DriverTarget]:
    for holder in holders:
        for curve in drivers_of(holder):
            for variable in curve.driver.variables:
                yield from variable.targets
