"""Put a recording into the curves of a character's binary FBX, which Blender wrote for frame 1.

Blender's own baking takes some 15 ms a frame, and begins at the scene's frame, not at time 0.
"""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..motion import quat
from ..motion.recording import Recording, decomposed, seen_from, telling_frames
from ..motion.vector import Array

_HEADER = 27  # bytes, the last four of which are the version
_NUMBERS = {b"C": "?", b"B": "?", b"Z": "b", b"Y": "h", b"I": "i", b"L": "q", b"F": "f", b"D": "d"}
_ARRAYS = {"int64": b"l", "int32": b"i", "float32": b"f"}
_PARTS = ("Lcl Translation", "Lcl Rotation", "Lcl Scaling")


@dataclass
class _Element:
    name: bytes
    values: list[bytes]  # as they are stored, each after the letter of its type
    children: list["_Element"] | None  # an empty list is written as such

    def __getitem__(self, name: bytes) -> "_Element":
        return next(self.all(name))

    def all(self, name: bytes) -> Iterator["_Element"]:
        return (child for child in self.children or () if child.name == name)

    def text(self, place: int) -> str:
        return self.values[place][5:].partition(b"\0")[0].decode()


def animated(character: bytes, recording: Recording) -> bytes:
    head = struct.Struct("<QQQB" if struct.unpack_from("<I", character, 23)[0] >= 7500 else "<IIIB")
    elements, end = _read(character, _HEADER, head)
    root = _Element(b"", [], elements)
    take = root[b"Takes"][b"Take"]
    ticks = struct.unpack("<q", take[b"LocalTime"].values[0][1:])[0]  # of one frame
    start, stop = (b"L" + struct.pack("<q", frame * ticks) for frame in (0, len(recording) - 1))
    take[b"LocalTime"].values = take[b"ReferenceTime"].values = [start, stop]
    for entry in root[b"Objects"][b"AnimationStack"][b"Properties70"].all(b"P"):
        entry.values[-1] = start if entry.text(0).endswith("Start") else stop
    for curve, values in _curves(root, recording):
        frames = telling_frames(values, 1e-4 if np.ptp(values) > 1 else 1e-5)
        curve[b"KeyTime"].values = [_array(frames.astype(np.int64) * ticks)]
        curve[b"KeyValueFloat"].values = [_array(values[frames].astype(np.float32))]
        curve[b"KeyAttrRefCount"].values = [_array(np.array([len(frames)], np.int32))]
    data = bytearray(character[:_HEADER])
    _write(data, elements, head)
    # The footer: an id, padding to a multiple of 16 bytes, and a part of fixed length.
    data += character[end : end + 20]
    return bytes(data + bytes(16 - len(data) % 16) + character[-140:])


def _curves(root: _Element, recording: Recording) -> Iterator[tuple[_Element, Array]]:
    things = {thing.values[0]: thing for thing in root[b"Objects"].children or ()}
    owners: dict[bytes, tuple[bytes, str]] = {}  # what each thing belongs to, and as which property
    for link in root[b"Connections"].all(b"C"):
        if link.values[2] in things and things[link.values[2]].name != b"AnimationLayer":
            owners[link.values[1]] = link.values[2], link.text(3) if len(link.values) > 3 else ""

    @cache
    def bone_parts(name: str) -> tuple[Array, Array, Array]:
        bone = recording.bones.index(name)
        local = seen_from(recording.posed(recording.parents[bone]), recording.posed(bone))
        translation, rotation, scale = decomposed(local)
        return translation, np.degrees(quat.to_euler_curves(rotation, "ZYX")[:, ::-1]), scale

    for curve in root[b"Objects"].all(b"AnimationCurve"):
        group, axis = owners[curve.values[0]]
        owner, part = owners[group]
        target = things[owner]
        if target.name == b"Model" and target.text(2) == "LimbNode":
            yield curve, bone_parts(target.text(1))[_PARTS.index(part)][:, "XYZ".index(axis[-1])]
        elif target.name == b"Model":  # the bones carry all movement
            yield (
                curve,
                np.full(len(recording), struct.unpack("<d", curve[b"Default"].values[0][1:])),
            )
        else:  # a shape key, on its mesh or on its channel
            key = part if target.name == b"Geometry" else target.text(1)
            while things[owner].name != b"Model":
                owner = owners[owner][0]
            yield curve, 100 * recording.face[things[owner].text(1)][key]


def _array(values: Array) -> bytes:
    data = values.astype(values.dtype.newbyteorder("<")).tobytes()
    packed = len(data) > 128
    data = zlib.compress(data, 1) if packed else data
    return _ARRAYS[values.dtype.name] + struct.pack("<III", len(values), packed, len(data)) + data


def _read(data: bytes, at: int, head: struct.Struct) -> tuple[list[_Element], int]:
    """A list of elements, and the place after the empty record that ends it."""
    elements: list[_Element] = []
    while True:
        end, count, _, letters = head.unpack_from(data, at)
        at += head.size + letters
        if not end:
            return elements, at
        name, values = data[at - letters : at], []
        for _ in range(count):
            kind = data[at : at + 1]
            if kind in _NUMBERS:
                size = struct.calcsize("<" + _NUMBERS[kind])
            else:  # text and arrays say how long they are
                before = 0 if kind in b"SR" else 8
                size = before + 4 + struct.unpack_from("<I", data, at + 1 + before)[0]
            values.append(data[at : at + 1 + size])
            at += 1 + size
        elements.append(_Element(name, values, _read(data, at, head)[0] if at < end else None))
        at = end


def _write(data: bytearray, elements: list[_Element], head: struct.Struct) -> None:
    for element in elements:
        at, values = len(data), b"".join(element.values)
        data += bytes(head.size) + element.name + values
        if element.children is not None:
            _write(data, element.children, head)
        head.pack_into(data, at, len(data), len(element.values), len(values), len(element.name))
    data += bytes(head.size)
