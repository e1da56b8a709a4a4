"""The nodes and curves of a glTF file."""

import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from ...motion import quat
from ...motion.recording import Y_UP, seen_from
from ...motion.vector import Array, length, unit
from ...support.files import read_bytes
from ...support.names import distinct
from ..references import MAX_MEGABYTES
from .tree import MAX_JOINT_FRAMES, Curves, Tree, Unreadable, composed, in_order

_TYPES = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_PARTS = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
_COLUMNS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}
_POINTER = re.compile(r"/nodes/(\d+)/(translation|rotation|scale|weights)")
_FPS = 60.0  # the format has no rate of its own

Unpack = Callable[[Path, int], bytes]  # gives a file's compressed buffer view by its index


class _Accessors:
    def __init__(self, document: Any, path: Path, data: bytes, unpack: Unpack) -> None:
        self.document, self.path, self.data, self.unpack = document, path, data, unpack
        self._buffers: dict[int, bytes | memoryview] = {}
        self._read: dict[int, Array] = {}
        self._count = 0

    def _buffer(self, index: int) -> bytes | memoryview:
        uri = self.document["buffers"][index].get("uri")
        if uri is None:  # the chunk after the JSON
            return memoryview(self.data)[28 + int.from_bytes(self.data[12:16], "little") :]
        if uri.startswith("data:"):
            return b64decode(uri.partition(",")[2])
        return read_bytes(self.path.parent / unquote(uri).replace("\\", "/"), MAX_MEGABYTES)

    def _table(self, source: Any, kind: int, count: int, width: int) -> Array:
        view, dtype = self.document["bufferViews"][source["bufferView"]], np.dtype(_TYPES[kind])
        if any("meshopt" in name for name in view.get("extensions", ())):
            data: bytes | memoryview = self.unpack(self.path, source["bufferView"])
        else:
            if view["buffer"] not in self._buffers:
                self._buffers[view["buffer"]] = self._buffer(view["buffer"])
            data = memoryview(self._buffers[view["buffer"]])[view.get("byteOffset", 0) :]
        start, stride = source.get("byteOffset", 0), view.get("byteStride", width * dtype.itemsize)
        end = start + (count - 1) * stride + width * dtype.itemsize
        if min(start, stride) < 0 or end > len(data):
            raise Unreadable("the file is damaged, or cut short")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))

    def __getitem__(self, index: int) -> Array:
        if index in self._read:
            return self._read[index]
        own = self.document["accessors"][index]
        kind, count, width = own["componentType"], int(own["count"]), _WIDTHS[own["type"]]
        self._count += abs(count) * width
        if self._count > 10 * MAX_JOINT_FRAMES:
            raise Unreadable(f"the limit is {MAX_JOINT_FRAMES:,} frames times joints")
        if "bufferView" in own:
            values = self._table(own, kind, count, width).astype(float)
        else:
            values = np.zeros((count, width))
        if sparse := own.get("sparse"):
            rows, some = sparse["indices"], min(sparse["count"], count)
            at = self._table(rows, rows["componentType"], some, 1)[:, 0]
            values[at] = self._table(sparse["values"], kind, some, width)
        if own.get("normalized") and kind != 5126:
            values = np.maximum(values / np.iinfo(_TYPES[kind]).max, -1)
        return self._read.setdefault(index, values)


class _Sampler(NamedTuple):
    times: Array
    values: Array  # (keys, width); for a spline, with a tangent before and after each key's row
    interpolation: str


def _sampled(samplers: Sequence[_Sampler], times: Array, turning: bool = False) -> Array:
    """As (times, samplers, width), for samplers that have the same keys and interpolation."""
    keys, _, interpolation = samplers[0]
    values = np.stack([sampler.values for sampler in samplers], axis=1)
    # Times are stored with few digits, so a frame may fall just short of its key.
    before = np.maximum(np.searchsorted(keys, times + 1e-6 * (1 + np.abs(times))) - 1, 0)
    after = np.minimum(before + 1, len(keys) - 1)
    span = np.maximum(keys[after] - keys[before], 1e-9)[:, None, None]
    t = (
        np.clip((times - keys[before])[:, None, None] / span, 0, 1)
        * (after > before)[:, None, None]
    )
    if interpolation == "CUBICSPLINE":
        start, leaving = values[3 * before + 1], values[3 * before + 2] * span
        arriving, end = values[3 * after] * span, values[3 * after + 1]
        bend = t * (1 - t) * (leaving * (1 - t) - arriving * t)
        return start + (end - start) * t * t * (3 - 2 * t) + bend
    if interpolation == "STEP" or t.max() < 1e-3:
        return values[before]
    if turning:
        return quat.slerp(unit(values[before]), unit(values[after]), t[..., 0])
    return values[before] + (values[after] - values[before]) * t


def _matrices(values: Array) -> Array:
    shifts, turns, scales = (values[..., columns] for columns in _COLUMNS.values())
    return composed(quat.to_matrix(unit(np.roll(turns, 1, axis=-1))), scales, shifts)


def _parts(node: Any) -> list[float]:
    """Its translation, rotation and scale in a row."""
    if "matrix" not in node:
        return [value for part, usual in _PARTS.items() for value in node.get(part, usual)]
    matrix = np.array(node["matrix"], float).reshape(4, 4).T
    scales = length(matrix[:3, :3].T) * (-1 if np.linalg.det(matrix) < 0 else 1)
    turn = quat.from_matrix(matrix[:3, :3] / np.where(scales, scales, 1))
    return [*matrix[:3, 3], *np.roll(turn, -1), *scales]


Channels = dict[tuple[int, str], _Sampler]  # by node and part


def _posed(still: Array, channels: Channels, times: Array, nodes: Sequence[int]) -> Array:
    values = np.repeat(still[None, nodes], len(times), axis=0)
    alike: dict[tuple[str, bytes, str], dict[int, _Sampler]] = defaultdict(dict)
    for index, node in enumerate(nodes):
        for part in _PARTS:
            if own := channels.get((node, part)):
                alike[part, own.times.tobytes(), own.interpolation][index] = own
    for (part, _, _), group in alike.items():
        values[:, list(group), _COLUMNS[part]] = _sampled(
            list(group.values()), times, part == "rotation"
        )
    return _matrices(values)


def _face(
    channels: Channels, named: Mapping[tuple[int, str], Mapping[str, int]], times: Array
) -> dict[str, Array]:
    """`named` has the column of each shape key or expression in the channel that carries it."""
    found: dict[str, Array] = {}
    for channel, columns in named.items():
        if channel in channels:
            values = _sampled([channels[channel]], times)[:, 0]
            found |= {name: values[:, at] for name, at in columns.items() if np.ptp(values[:, at])}
    return found


def _shape_keys(document: Any, mesh: Any) -> dict[str, int]:
    """The index of each morph that moves points, by the name that Blender would give it."""
    extras, found = mesh.get("extras"), {}
    names = extras.get("targetNames", ()) if isinstance(extras, dict) else ()
    for primitive in mesh["primitives"]:
        for index, target in enumerate(primitive.get("targets", ())):
            if "POSITION" in target and index not in found:
                own = document["accessors"][target["POSITION"]].get("name") or f"target_{index}"
                found[index] = str(names[index] if index < len(names) else own)
    return dict(zip(distinct(list(found.values())), found, strict=True))


def _channels(
    animation: Any, accessors: _Accessors, index_of: Mapping[int, int]
) -> Iterator[tuple[tuple[int, str], _Sampler]]:
    for channel in animation["channels"]:
        target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
        node, part = target.get("node"), target["path"]
        pointer = target.get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer", "")
        if found := _POINTER.fullmatch(pointer):
            node, part = int(found[1]), found[2]
        if node in index_of and len(times := accessors[sampler["input"]][:, 0]):
            interpolation = sampler.get("interpolation", "LINEAR")
            rows = len(times) * (3 if interpolation == "CUBICSPLINE" else 1)
            values = accessors[sampler["output"]]
            values = values.reshape(rows, -1) if part == "weights" else values[:rows]
            yield (index_of[node], part), _Sampler(times, values, interpolation)


def _armatures(
    skins: Sequence[Any], parents: Sequence[int], index_of: Mapping[int, int]
) -> list[list[int]]:
    """The joints of skins, with the nodes between them and the node on which they all hang."""
    bones = set()
    for skin in skins:
        joints = {index_of[joint] for joint in skin["joints"]}
        tops = joints | {index_of[skin["skeleton"]]} if "skeleton" in skin else set(joints)
        while len(tops) > 1:
            tops.remove(last := max(tops))
            tops.add(parents[last])
        holder = next(iter(tops), -1)
        holder = parents[holder] if holder in joints else holder
        for joint in joints:
            while joint != holder:
                bones.add(joint)
                joint = parents[joint]
    holder_of: dict[int, int] = {}
    found: dict[int, list[int]] = defaultdict(list)
    for bone in sorted(bones):
        holder_of[bone] = holder_of.get(parents[bone], parents[bone])
        found[holder_of[bone]].append(bone)
    return list(found.values())


def _bound(
    still: Array, accessors: _Accessors, parents: Sequence[int], index_of: Mapping[int, int]
) -> Array:
    """The nodes' matrices at the time that the skins were bound.

    A joint needs inverse bind matrices for both itself and its parent. Others keep their own.
    """
    inverses, rest = {-1: np.eye(4)}, _matrices(still)
    for skin in accessors.document.get("skins", ()):
        if "inverseBindMatrices" in skin:
            if (top := skin.get("skeleton")) is not None:
                holder = parents[index_of[top]] if top in skin["joints"] else index_of[top]
                inverses.setdefault(holder, np.eye(4))
            matrices = accessors[skin["inverseBindMatrices"]].reshape(-1, 4, 4).swapaxes(1, 2)
            inverses |= zip(map(index_of.__getitem__, skin["joints"]), matrices, strict=False)
    joints = {index_of[j] for skin in accessors.document.get("skins", ()) for j in skin["joints"]}
    if known := [node for node in joints if node in inverses and parents[node] in inverses]:
        own, above = (
            np.array([inverses[node] for node in nodes])
            for nodes in (known, [parents[node] for node in known])
        )
        local = above @ seen_from(own, np.eye(4))
        scales = np.maximum(length(local[:, :3, :3].swapaxes(1, 2)), 1e-12)
        turns = local[:, :3, :3] / scales[:, None]
        rest[known] = composed(turns, np.abs(still[known, _COLUMNS["scale"]]), local[:, :3, 3])
    return rest


def read(
    document: Any, path: Path, data: bytes, expressions: Mapping[str, str], unpack: Unpack
) -> Tree:
    """`data` is the whole file. `expressions` names the nodes whose X is a curve of the face."""
    if "asset" not in document:
        raise Unreadable("this is not a glTF file, or it is cut short")
    if not str(document["asset"]["version"]).startswith("2"):
        raise Unreadable("only version 2 of glTF is read. Export it again")
    children = {at: node.get("children", ()) for at, node in enumerate(document.get("nodes", ()))}
    inner = {child for own in children.values() for child in own}
    order = in_order(children, (node for node in children if node not in inner))
    nodes, parents = [document["nodes"][node] for node in order], list(order.values())
    index_of = {node: index for index, node in enumerate(order)}
    accessors = _Accessors(document, path, data, unpack)
    still = np.array([_parts(node) for node in nodes], float).reshape(len(nodes), 10)

    named: dict[tuple[int, str], dict[str, int]] = defaultdict(dict)
    for index, node in enumerate(nodes):
        if "mesh" in node:
            named[index, "weights"] = _shape_keys(document, document["meshes"][node["mesh"]])
    node_names = [
        str(own.get("name") or f"Node_{at}") for at, own in zip(order, nodes, strict=True)
    ]
    for name, node in expressions.items():
        if node in node_names:
            named[node_names.index(node), "translation"][name] = 0
    animations, listed = {}, document.get("animations", ())
    names = [str(own.get("name") or f"Anim_{at}") for at, own in enumerate(listed)]
    for name, animation in zip(distinct(names), listed, strict=True):
        channels = dict(_channels(animation, accessors, index_of))
        animations[name] = Curves(
            [sampler.times for sampler in channels.values()],
            partial(_posed, still, channels),
            partial(_face, channels, named),
        )
    return Tree(
        node_names,
        parents,
        _bound(still, accessors, parents, index_of),
        Y_UP.T,
        _armatures(document.get("skins", ()), parents, index_of),
        _FPS,
        animations,
    )
