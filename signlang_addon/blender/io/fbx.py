"""Write a character as binary FBX: Blender exports frame 1, and a recording is put into its curves.

Blender's own baking takes some 15 ms a frame, and begins at the scene's frame, not at time 0.
All reading and writing is done by the parser and the encoder of Blender's FBX add-on.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from io import BytesIO
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from io_scene_fbx import encode_bin, parse_fbx

from ...motion import quat
from ...motion.recording import Recording, decomposed, seen_from, telling_frames
from ...motion.vector import Array
from ..rig.armature import Rig
from .exporting import change, write_character

Element = Any  # the encoder's: an `id`, its encoded values in `props`, and its children in `elems`

_PARTS = ("Lcl Translation", "Lcl Rotation", "Lcl Scaling")
_ADDERS = {
    "S": "string",
    "L": "int64",
    "i": "int32_array",
    "l": "int64_array",
    "f": "float32_array",
}
_PICTURE_PATHS = (b"FileName", b"Filename", b"RelativeFilename", b"Path", b"RelPath")


def write(rig: Rig, recording: Recording, path: Path, name: str) -> None:
    """Write the character, with the recording as the file's one take under this name."""
    root, version = _exported(rig, path)
    ticks = _value(_find(root, b"Takes", b"Take", b"LocalTime"), 0)  # of one frame
    _set_take(root, name.encode(), (len(recording) - 1) * ticks)
    _forget_folders(root, name)
    for curve, values in _curves(root, recording):
        frames = telling_frames(values, 1e-4 if np.ptp(values) > 1 else 1e-5)
        _set(_find(curve, b"KeyTime"), 0, frames.astype(np.int64) * ticks)
        _set(_find(curve, b"KeyValueFloat"), 0, values[frames].astype(np.float32))
        _set(_find(curve, b"KeyAttrRefCount"), 0, np.array([len(frames)], np.int32))
    encode_bin.write(str(path), root, version)


def _exported(rig: Rig, path: Path) -> tuple[Element, int]:
    """What the exporter would write, and its version.

    It is taken on its way to the encoder, since reading it back from a file takes half as long again.
    """
    taken: list[tuple[Element, int]] = []
    with ExitStack() as stack:
        change(stack, encode_bin, "write", lambda _, root, version: taken.append((root, version)))
        write_character(rig, path)
    return taken[0]


def _value(element: Element, index: int) -> Any:
    return parse_fbx.read_data_dict[element.props_type[index]](BytesIO(element.props[index]).read)


def _set(element: Element, index: int, value: Any) -> None:
    """Replace a value by another of its type."""
    holder = encode_bin.FBXElem(b"")
    getattr(holder, f"add_{_ADDERS[chr(element.props_type[index])]}")(value)
    element.props[index] = holder.props[0]


def _all(element: Element, name: bytes) -> Iterator[Element]:
    return (child for child in element.elems if child.id == name)


def _find(element: Element, *names: bytes) -> Element:
    for name in names:
        element = next(_all(element, name))
    return element


def _text(element: Element, index: int) -> str:
    """A name, without the class that follows it."""
    return _value(element, index).partition(b"\0")[0].decode()


def _properties(element: Element) -> list[Element]:
    """Each has its name as its first value, and what it is set to as its last."""
    return [entry for group in _all(element, b"Properties70") for entry in group.elems]


def _set_take(root: Element, name: bytes, stop: int) -> None:
    take, objects = _find(root, b"Takes", b"Take"), _find(root, b"Objects")
    _set(take, 0, name)
    _set(_find(take, b"FileName"), 0, name + b".tak")
    for times in (b"LocalTime", b"ReferenceTime"):
        _set(_find(take, times), 0, 0)
        _set(_find(take, times), 1, stop)
    for entry in _properties(_find(objects, b"AnimationStack")):
        _set(entry, -1, 0 if _text(entry, 0).endswith("Start") else stop)
    for kind in (b"AnimationStack", b"AnimationLayer"):
        thing = _find(objects, kind)
        _set(thing, 1, name + b"\0" + _value(thing, 1).partition(b"\0")[2])


def _forget_folders(root: Element, name: str) -> None:
    """Take out where the scene and its pictures lay. The pictures themselves are in the file."""
    for entry in _properties(_find(root, b"FBXHeaderExtension", b"SceneInfo")):
        if _text(entry, 0).endswith("ApplicationNativeFile"):
            _set(entry, -1, b"")
    for thing in _find(root, b"Objects").elems:
        if thing.id in (b"Texture", b"Video"):
            paths = [child for child in thing.elems if child.id in _PICTURE_PATHS]
            paths += [entry for entry in _properties(thing) if _value(entry, 0) in _PICTURE_PATHS]
            for entry in paths:
                _set(entry, -1, f"{name}.fbm/{PureWindowsPath(_text(entry, -1)).name}".encode())


def _curves(root: Element, recording: Recording) -> Iterator[tuple[Element, Array]]:
    things = {thing.props[0]: thing for thing in _find(root, b"Objects").elems}
    owners: dict[bytes, tuple[bytes, str]] = {}  # what each thing belongs to, and as which property
    for link in _find(root, b"Connections").elems:
        if link.props[2] in things and things[link.props[2]].id != b"AnimationLayer":
            owners[link.props[1]] = link.props[2], _text(link, 3) if len(link.props) > 3 else ""

    @cache
    def bone_parts(name: str) -> tuple[Array, Array, Array]:
        bone = recording.bones.index(name)
        local = seen_from(recording.posed(recording.parents[bone]), recording.posed(bone))
        translation, rotation, scale = decomposed(local)
        return translation, np.degrees(quat.to_euler_curves(rotation, "ZYX")[:, ::-1]), scale

    for curve in _all(_find(root, b"Objects"), b"AnimationCurve"):
        group, axis = owners[curve.props[0]]
        owner, part = owners[group]
        target = things[owner]
        if target.id == b"Model" and _text(target, 2) == "LimbNode":
            yield curve, bone_parts(_text(target, 1))[_PARTS.index(part)][:, "XYZ".index(axis[-1])]
        elif target.id == b"Model":  # the bones carry all movement
            yield curve, np.full(len(recording), _value(_find(curve, b"Default"), 0))
        else:  # a shape key, on its mesh or on its channel
            key = part if target.id == b"Geometry" else _text(target, 1)
            while things[owner].id != b"Model":
                owner = owners[owner][0]
            yield curve, 100 * recording.face[_text(things[owner], 1)][key]
