"""A quick reading of all that shapes a character's meshes, which tells when to measure them again.

The playhead and the face's expression are no part of it.
"""

import zlib
from collections.abc import Collection, Hashable, Iterator, Mapping
from typing import Any

import bpy
import numpy as np

from ...support.caches import remembered
from .drivers import driver_of, drivers_of
from .parts import carrying_bone, holders_in
from .targets import Target, key_ranges, numbers_of, resting, shape_key

_ONLY_SHOWN = ("is_active", "show_expanded", "show_in_editmode", "show_on_cage", "show_viewport")


def checksum(thing: bpy.types.Object) -> int:
    """Of the points of a mesh or a lattice."""
    if thing.type == "LATTICE":
        return zlib.crc32(numbers_of(thing.data.points, "co_deform", 3).data)
    points = thing.data.attributes.get("position") if thing.type == "MESH" else None
    return zlib.crc32(numbers_of(points.data, "vector", 3).data) if points else 0


def morphs_of(
    things: list[bpy.types.Object], expressive: Mapping[bpy.types.Key, Collection[str]]
) -> dict[Target, float]:
    """The shape keys that are set as part of the character, and not by a driver."""
    present = {}
    for key in (holder for holder in holders_in(things) if isinstance(holder, bpy.types.Key)):
        for index in np.flatnonzero(numbers_of(key.key_blocks, "value")).tolist():
            block = key.key_blocks[index]
            if index and not block.mute and block.name not in expressive.get(key, ()):
                present[shape_key(key, block.name)] = block.value
    values = resting({target: value for target, value in present.items() if not driver_of(target)})
    return {target: value for target, value in values.items() if value}


def is_only_skinned(thing: bpy.types.Object, armature: bpy.types.Object) -> bool:
    """Whether a mesh lies just where its armature does, and nothing else bends it."""
    return (
        [modifier.type for modifier in thing.modifiers] == ["ARMATURE"]
        and thing.parent == armature
        and (thing.matrix_parent_inverse @ thing.matrix_basis).is_identity
        and not any(map(drivers_of, holders_in([thing])))
    )


def shaping_of(
    thing: bpy.types.Object, armature: bpy.types.Object, morphs: Collection[Target]
) -> Hashable:
    """Where an object is on the character, its modifiers, and the points of its morphs."""
    if thing.animation_data:  # where it is may depend on the playhead
        placement = None
    elif carrying_bone(armature, thing) is not None:
        placement = thing.matrix_parent_inverse @ thing.matrix_basis
    else:
        placement = armature.matrix_world.inverted_safe() @ thing.matrix_world
    key = getattr(thing.data, "shape_keys", None)
    blocks = [
        key.path_resolve(t.data_path.removesuffix(".value")) for t in morphs if t.holder == key
    ]
    return (
        (thing.session_uid, thing.parent_bone, len(thing.vertex_groups)),
        placement and tuple(round(part, 4) for row in placement for part in row),
        tuple(_settings(modifier) for modifier in thing.modifiers),
        tuple((b.vertex_group, zlib.crc32(numbers_of(b.points, "co", 3).data)) for b in blocks),
        key and (len(drivers_of(key)), numbers_of(key.key_blocks, "mute", kind=bool).tobytes()),
    )


def _settings(modifier: bpy.types.Modifier) -> Hashable:
    """Those of a modifier's settings that are neither animated nor driven."""
    thing, settings = modifier.id_data, dict(_values(modifier))
    if thing.animation_data:
        start = modifier.path_from_id()
        targets = {Target(thing, start + path, 0): 0.0 for path in settings}
        for target in {*key_ranges(thing, targets), *filter(driver_of, targets)}:
            del settings[target.data_path.removeprefix(start)]
    return modifier.type, tuple(settings.values())


def _values(owner: Any, start: str = "") -> Iterator[tuple[str, Hashable]]:
    """Each setting, by the rest of its path. Those of Geometry Nodes lie deeper."""
    for name in _fields(owner.bl_rna):
        value = getattr(owner, name)
        if isinstance(value, bpy.types.bpy_struct) and not isinstance(value, bpy.types.ID):
            if start or name == "properties":
                yield from _values(value, f"{start}.{name}")
        else:
            yield f"{start}.{name}", _plain(value)
    if isinstance(owner, bpy.types.NodesModifier) and not hasattr(owner, "properties"):
        yield from ((f'["{name}"]', _plain(value)) for name, value in owner.items())  # Blender 4


def _plain(value: Any) -> Hashable:
    if value is None or isinstance(value, float | int | str):
        return value
    return value.session_uid if isinstance(value, bpy.types.ID) else tuple(map(_plain, value))


def _fields(kind: Any) -> list[str]:
    """The names of a struct's settings.

    Only those of modifiers are cached, since Blender makes a new type for each node group's inputs.
    """
    return (
        _modifier_fields(kind.identifier) if kind.identifier.endswith("Modifier") else _listed(kind)
    )


@remembered(64)
def _modifier_fields(name: str) -> list[str]:
    return _listed(getattr(bpy.types, name).bl_rna)


def _listed(kind: Any) -> list[str]:
    return [
        field.identifier
        for field in kind.properties
        if field.identifier not in ("rna_type", *_ONLY_SHOWN)
        and (field.type == "POINTER" or not field.is_readonly)
        and field.type != "COLLECTION"
    ]
