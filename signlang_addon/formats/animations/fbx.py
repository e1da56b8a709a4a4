"""The nodes and curves of a binary FBX file. Keys are joined by straight lines, as in Blender."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...motion import quat
from ...motion.recording import seen_from
from ...motion.vector import Array
from .fbx_records import Record, Records
from .tree import MAX_JOINT_FRAMES, Curves, Tree, Unreadable, composed, in_order

_KEYED = (b"Lcl Translation", b"Lcl Rotation", b"Lcl Scaling")
_PIVOTS = (b"RotationOffset", b"RotationPivot", b"ScalingOffset", b"ScalingPivot")
_AXES = (b"d|X", b"d|Y", b"d|Z")
_ORDERS = ("ZYX", "YZX", "XZY", "ZXY", "YXZ", "XYZ")  # by RotationOrder, outermost first
# By TimeMode. Any other mode is a CustomFrameRate.
_RATES: dict[int, float] = {
    1: 120,
    2: 100,
    3: 60,
    4: 50,
    5: 48,
    6: 30,
    7: 30,
    10: 25,
    11: 24,
    15: 96,
    16: 72,
}
_RATES |= {8: 30 / 1.001, 9: 30 / 1.001, 13: 24 / 1.001, 17: 60 / 1.001, 18: 120 / 1.001}
_TICKS, _NEW_TICKS = 46_186_158_000, 141_120_000  # a second

Curve = tuple[Array, Array]  # times and values


class _Thing(NamedTuple):
    kind: bytes
    name: str
    role: bytes  # such as LimbNode for a model that is a bone
    record: Record


class _Models:
    """How each node's translation, rotation and scaling make its matrix."""

    def __init__(self, properties: Sequence[dict[bytes, list[Any]]]) -> None:
        def vectors(name: bytes, usual: float = 0) -> Array:
            found = [own.get(name, [usual] * 3) for own in properties]
            return np.array(found, float).reshape(len(properties), 3)

        self.still = np.stack([vectors(name, name == b"Lcl Scaling") for name in _KEYED], axis=1)
        active = np.array([own.get(b"RotationActive", [0])[0] for own in properties], bool)
        self.orders = np.array([own.get(b"RotationOrder", [0])[0] for own in properties], int)
        self.orders = self.orders * active % len(_ORDERS)
        self.before, self.after = (
            quat.to_matrix(quat.from_euler(np.radians(vectors(name))[:, ::-1], "ZYX"))
            for name in (b"PreRotation", b"PostRotation")
        )
        self.before[~active] = self.after[~active] = np.eye(3)
        self.pivots = np.array([vectors(name) for name in _PIVOTS])

    def matrices(self, values: Array, nodes: Sequence[int]) -> Array:
        """From values shaped (times, nodes, 3, 3), in the order of `_KEYED`."""
        shifts, degrees, scales = np.moveaxis(values, 2, 0)
        turns, orders = np.empty((*degrees.shape[:2], 4)), self.orders[nodes]
        for order in set(orders.tolist()):
            own, axes = orders == order, ["XYZ".index(axis) for axis in _ORDERS[order]]
            turns[:, own] = quat.from_euler(np.radians(degrees[:, own][..., axes]), _ORDERS[order])
        turns = self.before[nodes] @ quat.to_matrix(turns) @ self.after[nodes].swapaxes(1, 2)
        offset, pivot, scaling_offset, scaling_pivot = pivots = self.pivots[:, nodes]
        if pivots.any():
            inner = scaling_offset + scaling_pivot * (1 - scales) - pivot
            shifts = shifts + offset + pivot + (turns @ inner[..., None])[..., 0]
        return composed(turns, scales, shifts)

    def sampled(
        self, curves: dict[int, dict[tuple[int, int], Curve]], times: Array, nodes: Sequence[int]
    ) -> Array:
        values = np.repeat(self.still[nodes][..., None], len(times), axis=-1)
        for index, node in enumerate(nodes):
            for (part, axis), curve in curves.get(node, {}).items():
                if len(curve[0]):
                    values[index, part, axis] = np.interp(times, *curve)
        return self.matrices(np.moveaxis(values, -1, 0), nodes)


def _face(curves: dict[str, Curve], times: Array) -> dict[str, Array]:
    return {name: np.interp(times, *curve) / 100 for name, curve in curves.items() if len(curve[0])}


class _File:
    def __init__(self, data: bytes) -> None:
        self.records = records = Records(data)
        self.sections = records.named(records.root)
        self.things: dict[int, _Thing] = {}
        for kind, record in records.children(self.sections[b"Objects"]):
            key, name, role = records.values(record)[:3]
            name = name.partition(b"\0\1")[0].decode(errors="replace")
            self.things[key] = _Thing(kind, name, role, record)
        # What is connected to each thing, and as which of its properties.
        self.linked: dict[int, list[tuple[int, bytes]]] = defaultdict(list)
        for _, record in records.children(self.sections[b"Connections"]):
            _, child, parent, *rest = records.values(record)
            if child in self.things:
                self.linked[parent].append((child, rest[0] if rest else b""))
        self.ticks = self._ticks()
        self._times: dict[bytes, Array] = {}  # most curves share theirs
        self._keys = 0

    def of_kind(self, kind: bytes) -> list[int]:
        return [key for key, thing in self.things.items() if thing.kind == kind]

    def below(self, key: int, kind: bytes) -> Iterator[tuple[int, bytes]]:
        return (link for link in self.linked.get(key, ()) if self.things[link[0]].kind == kind)

    def _ticks(self) -> int:
        """The ticks in a second. FBX 2019.5 has a new unit of time, which version 7.7 may ask for."""
        records = self.records
        header = records.named(self.sections.get(b"FBXHeaderExtension"))
        flag = records.named(header.get(b"OtherFlags")).get(b"TCDefinition")
        new = records.values(flag)[0] != 127 if flag else records.version >= 8000
        return _NEW_TICKS if new else _TICKS

    def usual_properties(self) -> dict[bytes, list[Any]]:
        """The properties that a model has unless it gives its own."""
        records = self.records
        for name, kind in records.children(self.sections.get(b"Definitions")):
            if name == b"ObjectType" and records.values(kind) == [b"Model"]:
                return records.properties(records.named(kind).get(b"PropertyTemplate"))
        return {}

    def bound(self, bones: set[int]) -> dict[int, Array]:
        """By model, where it was in the world when a skin was bound to the bones."""
        records, found = self.records, {}
        for pose in (thing for thing in self.things.values() if thing.role == b"BindPose"):
            for _, entry in records.children(pose.record):
                if b"Matrix" in (own := records.named(entry)):
                    found[records.values(own[b"Node"])[0]] = own[b"Matrix"]
        for cluster in self.of_kind(b"Deformer"):
            if link := records.named(self.things[cluster].record).get(b"TransformLink"):
                found |= {key: link for key, _ in self.below(cluster, b"Model") if key in bones}
        return {key: records.array(own).reshape(4, 4).T for key, own in found.items()}

    def _curve(self, key: int) -> Curve:
        records = self.records
        own = records.named(self.things[key].record)
        if (packed := records.bytes_of(own[b"KeyTime"])) not in self._times:
            self._times[packed] = records.array(own[b"KeyTime"]) / self.ticks
        times, values = self._times[packed], records.array(own[b"KeyValueFloat"])
        self._keys += max(len(times), len(values))
        if self._keys > 9 * MAX_JOINT_FRAMES:
            raise Unreadable(f"the limit is {MAX_JOINT_FRAMES:,} frames times joints")
        return times, values

    def animations(self, nodes: Sequence[int], models: _Models) -> Iterator[tuple[str, Curves]]:
        """Each animation with its name. Every layer of every stack counts as one."""
        parts = {
            group: (index, _KEYED.index(part))
            for index, node in enumerate(nodes)
            for group, part in self.linked.get(node, ())
            if part in _KEYED
        }
        shapes = {
            group: self.things[shape].name
            for channel in self.of_kind(b"Deformer")
            for group, part in self.linked.get(channel, ())
            if part == b"DeformPercent"
            for shape, _ in self.below(channel, b"Geometry")
        }
        for stack in self.of_kind(b"AnimationStack"):
            for layer, _ in self.below(stack, b"AnimationLayer"):
                moving: dict[int, dict[tuple[int, int], Curve]] = defaultdict(dict)
                face: dict[str, Curve] = {}
                for group, _ in self.below(layer, b"AnimationCurveNode"):
                    for key, axis in self.below(group, b"AnimationCurve"):
                        if group in shapes:
                            face[shapes[group]] = self._curve(key)
                        elif group in parts and axis in _AXES:
                            node, part = parts[group]
                            moving[node][part, _AXES.index(axis)] = self._curve(key)
                keys = [times for own in moving.values() for times, _ in own.values()]
                keys += [times for times, _ in face.values()]
                names = dict.fromkeys(self.things[key].name for key in (stack, layer))
                curves = Curves(keys, partial(models.sampled, moving), partial(_face, face))
                yield "|".join(names), curves


def _armatures(things: Sequence[_Thing], parents: Sequence[int]) -> list[list[int]]:
    """The bones that hang on one node, with any other nodes that lie between bones."""
    limbs = [thing.role in (b"LimbNode", b"Limb") for thing in things]
    leading = {node for node, limb in enumerate(limbs) if limb}
    for node in reversed(range(len(things))):
        if node in leading:
            leading.add(parents[node])
    holders = {parents[node] for node, limb in enumerate(limbs) if limb}
    holder_of: dict[int, int] = {}
    found: dict[int, list[int]] = defaultdict(list)
    for node, parent in enumerate(parents):
        inside = parent in holder_of or (
            parent in holders and parent >= 0 and things[parent].role in (b"Null", b"Root")
        )
        if limbs[node] or (inside and node in leading):
            holder_of[node] = holder_of.get(parent, parent)
            found[holder_of[node]].append(node)
    return list(found.values())


def _to_world(settings: dict[bytes, list[Any]]) -> Array:
    axes = np.zeros((3, 3))
    for row, (name, usual) in enumerate(((b"CoordAxis", 0), (b"FrontAxis", 1), (b"UpAxis", 2))):
        axes[row, settings.get(name, [usual])[0]] = settings.get(name + b"Sign", [1])[0]
    axes[1] *= -1  # the front is towards -Y
    metres = settings.get(b"UnitScaleFactor", [1])[0] / 100
    return composed(axes if np.linalg.det(axes) > 0 else np.eye(3), np.full(3, metres), np.zeros(3))


def read(data: bytes) -> Tree:
    file = _File(data)
    children = {
        key: [child for child, part in file.below(key, b"Model") if not part]
        for key in (0, *file.of_kind(b"Model"))
    }
    order = in_order(children, children[0])
    nodes, parents = list(order), list(order.values())
    things, usual = [file.things[key] for key in nodes], file.usual_properties()
    models = _Models([usual | file.records.properties(thing.record) for thing in things])
    armatures = _armatures(things, parents)
    rest = models.matrices(models.still[None], range(len(nodes)))[0]
    bones = {nodes[bone] for own in armatures for bone in own}
    if bound := file.bound(bones):
        world = np.empty(rest.shape)
        for node, (key, parent) in enumerate(order.items()):
            above = np.eye(4) if parent < 0 else world[parent]
            world[node] = bound[key] if key in bound else above @ rest[node]
            if key in bound and key in bones:
                rest[node] = seen_from(above, world[node])
    settings = file.records.properties(file.sections.get(b"GlobalSettings"))
    fps = _RATES.get(settings.get(b"TimeMode", [0])[0]) or settings.get(b"CustomFrameRate", [0])[0]
    return Tree(
        [thing.name for thing in things],
        parents,
        rest,
        _to_world(settings),
        armatures,
        fps if 1 <= fps <= 10_000 else 25,
        dict(file.animations(nodes, models)),
    )
