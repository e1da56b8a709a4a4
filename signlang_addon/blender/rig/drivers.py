"""Follow drivers back to the controls: the properties that an animator sets to move them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import bpy

from ...support.caches import Recent
from .targets import Target, parts_of, rotation_of

_INDEXED = re.compile(r"(.+?)(?:\[(\d+)\]|\.([wxyz]))")


def drivers_of(holder: bpy.types.ID) -> Any:
    animation = getattr(holder, "animation_data", None)
    return animation.drivers if animation else ()


def driver_of(target: Target) -> bpy.types.Driver | None:
    drivers = drivers_of(target.holder)
    curve = drivers.find(target.data_path, index=target.index) if drivers else None
    return curve.driver if curve and not curve.mute else None


def controls_behind(target: Target) -> list[Target]:
    """The properties without a driver on which this one depends. Without a driver, it is itself."""
    seen, controls = [target], []
    for each in seen:
        if driver := driver_of(each):
            seen += [source for source in dict.fromkeys(_sources(driver)) if source not in seen]
        else:
            controls.append(each)
    return controls


def _sources(driver: bpy.types.Driver) -> Iterator[Target]:
    for variable in driver.variables:
        for source in (source for source in variable.targets if source.id):
            if variable.type == "SINGLE_PROP":
                yield from _named(source.id, source.data_path)
            elif variable.type != "CONTEXT_PROP":
                pose = source.id.pose
                owner = (pose and pose.bones.get(source.bone_target)) or source.id
                kind = source.transform_type if variable.type == "TRANSFORMS" else variable.type
                if kind.startswith("ROT"):
                    yield from rotation_of(owner)
                else:
                    yield from parts_of(owner, "location" if kind.startswith("LOC") else "scale")


def _named(holder: bpy.types.ID, path: str) -> Iterator[Target]:
    """The number that a driver's path names, spelt as an F-curve on its own holder would."""
    try:
        if not isinstance(holder.path_resolve(path), int | float):
            return
        index = 0
        if found := _INDEXED.fullmatch(path):
            path, axes = found[1], "wxyz" if found[1].endswith("quaternion") else "xyz"
            index = int(found[2]) if found[2] else axes.index(found[3])
        field = holder.path_resolve(path, False)
        if isinstance(field, bpy.types.bpy_prop):
            holder, path = field.id_data, field.path_from_id()
        target = Target(holder, path, index)
        target.read()
    except (ValueError, TypeError):  # Blender shows such a driver as broken
        return
    yield target


_Address = tuple[int, str, int]  # A target by its holder's session id, which outlasts undo.
_traced: Recent[list[_Address]] = Recent(16)


def all_controls(holders: Sequence[bpy.types.ID]) -> list[Target]:
    """The controls behind all drivers on these holders, as far as they belong to those holders."""
    by_uid = {holder.session_uid: holder for holder in holders}
    counts = tuple(len(drivers_of(holder)) for holder in holders)

    def trace() -> list[_Address]:
        sources = (
            source
            for holder in holders
            for curve in drivers_of(holder)
            for source in _sources(curve.driver)
        )
        free = (source for source in dict.fromkeys(sources) if not driver_of(source))
        return [(source.holder.session_uid, source.data_path, source.index) for source in free]

    addresses = _traced.get((tuple(by_uid), counts), trace) if any(counts) else []
    return [Target(by_uid[uid], path, index) for uid, path, index in addresses if uid in by_uid]
