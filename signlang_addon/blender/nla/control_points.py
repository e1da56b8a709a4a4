"""Control points, as ordinary keys in one Action that Blender combines with the strips below.

Each belongs to a segment and to a time in it, so it stays with its sign. Keys of the type
Generated are ours: they end a correction at the sign's ends, and keep a large one linear.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from ...motion import quat
from ...motion.corrections import AT_END, SLIDE, TURN, Correction, Value, within
from ...motion.roles import OPPOSITE_SLOT, ROLES, SLOT, sided
from ...motion.vector import unit
from ..rig.armature import Rig
from .actions import bone_path, channelbag_of, keys_of
from .state import Span, span_at

_FREE = ""  # the owner of a key outside every sentence, whose time is its frame
_WIDEST_ARC = np.radians(40)  # Blender mixes quaternions by component, which is uneven beyond it
_NEUTRAL = {
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "location": (0.0, 0.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}


class _Key(NamedTuple):
    frame: float
    value: Value
    owner: str | None = None  # None for a generated key
    time: float = 0.0


def _neutral(path: str) -> Value:
    return _NEUTRAL[path.rpartition(".")[2]]


@dataclass
class ControlPoints:
    """Values by the bone's property, the segment and the time."""

    points: dict[str, dict[str, dict[float, Value]]] = field(default_factory=dict)

    @classmethod
    def decode(cls, text: str) -> "ControlPoints":
        points = cls()
        for path, owner, time, value in json.loads(text or "[]"):
            points._of(path, owner)[time] = tuple(value)
        return points

    def encode(self) -> str:
        return json.dumps(
            [[path, owner, *point] for path, owner, own in self._all() for point in own.items()]
        )

    def _of(self, path: str, owner: str) -> dict[float, Value]:
        return self.points.setdefault(path, {}).setdefault(owner, {})

    def _all(self) -> Iterator[tuple[str, str, dict[float, Value]]]:
        for path, owners in list(self.points.items()):
            yield from ((path, owner, own) for owner, own in list(owners.items()) if own)

    def owners(self) -> set[str]:
        return {owner for _, owner, _ in self._all()} - {_FREE}

    def put(self, path: str, span: Span | None, frame: float, value: Value) -> None:
        """Add a control point, in place of one at nearly the same frame."""
        if span is None:
            self._of(path, _FREE)[frame] = value
            return
        own = self._of(path, span.owner)
        for time, actual, _ in within(own, span.first, span.last):
            if abs(span.frame_at(actual) - frame) < 0.5:
                del own[time]
        ends = -AT_END if frame < span.start + 1e-3 else AT_END if frame > span.end - 1e-3 else None
        own[ends or span.time_at(frame)] = value

    def take_out(self, owners: set[str], paths: set[str] | None = None) -> "ControlPoints":
        taken = ControlPoints()
        for path, owner, _ in self._all():
            if owner in owners and (paths is None or path in paths):
                taken._of(path, owner).update(self.points[path].pop(owner))
        return taken

    def _keys(self, path: str, spans: Sequence[Span]) -> list[_Key]:
        """The keys that show a property's control points."""
        owners, neutral = self.points.get(path, {}), _neutral(path)
        keys = [_Key(frame, value, _FREE, frame) for frame, value in owners.get(_FREE, {}).items()]
        # Free keys stop at the ends of the sentences.
        stops = list({span.start for span in spans} ^ {span.end for span in spans}) if keys else []
        for span in (span for span in spans if owners.get(span.owner)):
            own = [
                _Key(span.frame_at(at), value, span.owner, time)
                for time, at, value in within(owners[span.owner], span.first, span.last)
            ]
            if own:
                keys += own
                stops += [
                    span.start - (own[0].frame < span.start + 1e-3),
                    span.end + (own[-1].frame > span.end - 1e-3),
                ]
        by_frame = {
            round(key.frame, 2): key for key in (*(_Key(stop, neutral) for stop in stops), *keys)
        }
        keys = [by_frame[frame] for frame in sorted(by_frame)]
        return list(_short_arcs(keys)) if len(neutral) == 4 else keys

    def adopt(
        self, layer: bpy.types.Action, written: Sequence[Span], present: Sequence[Span]
    ) -> list[str]:
        """Take in what the animator has done to the keys since they were written. Return warnings."""
        curves = _curves(layer)
        every = (
            key
            for own in curves.values()
            for curve in own.values()
            for key in curve.keyframe_points
        )
        # A key that has just been inserted is Bezier without anybody's choosing so.
        reshaped = any(
            key.interpolation not in ("LINEAR", "BEZIER")
            or (key.interpolation, key.type) == ("BEZIER", "GENERATED")
            for key in every
        )
        for path in {*curves, *self.points}:
            expected = {round(key.frame, 2): key for key in self._keys(path, written)}
            for key in expected.values():
                if key.owner is not None:
                    del self._of(path, key.owner)[key.time]
            for frame, value, generated in _read(curves.get(path, {}), _neutral(path)):
                known = expected.get(round(frame, 2))
                changed = known is not None and not np.allclose(value, known.value, atol=1e-5)
                if known and known.owner is not None:
                    self._of(path, known.owner)[known.time] = value if changed else known.value
                elif changed or not generated or known is None:
                    self.put(path, span_at(present, frame), frame, value)

        return [
            "Corrections fade linearly, so the keys' interpolation was set back to Linear."
        ] * reshaped

    def follow_modes(self, rig: Rig) -> None:
        """Carry control points over to the rotation mode that their bone has now."""
        modes = (
            {bone_path(bone.name): bone.rotation_mode for bone in rig.object.pose.bones}
            if self.points
            else {}
        )
        for path, owner, own in self._all():
            bone, _, name = path.rpartition(".")
            mode = modes.get(bone, "")
            if name == "rotation_quaternion" and len(mode) == 3:
                name, own = (
                    "rotation_euler",
                    {t: Quaternion(v).to_euler(mode)[:] for t, v in own.items()},
                )
            elif name == "rotation_euler" and mode == "QUATERNION":
                name, own = (
                    "rotation_quaternion",
                    {t: Euler(v).to_quaternion()[:] for t, v in own.items()},
                )
            else:
                continue
            del self.points[path][owner]
            self._of(f"{bone}.{name}", owner).update(own)

    def write(self, layer: bpy.types.Action, spans: Sequence[Span]) -> None:
        bag, curves = channelbag_of(layer), _curves(layer)
        for path in {*curves, *self.points}:
            keys = self._keys(path, spans)
            for index in range(len(_neutral(path))):
                curve = curves.get(path, {}).get(index)
                if keys:
                    _fill(curve or _new_curve(bag, path, index), keys, index)
                elif curve:
                    bag.fcurves.remove(curve)

    def corrections(self, rig: Rig) -> dict[str, list[Correction]]:
        """The control points of each segment, in the engine's terms."""
        found: dict[str, list[Correction]] = {}
        joints = (
            {bone_path(name): joint for joint, name in enumerate(rig.skeleton.names)}
            if self.points
            else {}
        )
        for path, owner, own in self._all():
            bone, _, name = path.rpartition(".")
            if bone in joints and (kind := _kind(rig, joints[bone], name)):
                points = tuple(
                    (time, _in_engine_terms(rig, kind, value))
                    for time, value in sorted(own.items())
                )
                axes = tuple(rig.axes[joints[bone]].round(7).tolist())
                found.setdefault(owner, []).append(Correction(joints[bone], kind, axes, points))
        return found

    def mirror(self, rig: Rig, owners: set[str]) -> None:
        """Hand these segments' control points to the other side of the body."""
        body, names = rig.body, rig.skeleton.names
        slots = {bone_path(names[joint]): SLOT[role] for role, joint in body.roles.items()}
        for path, owner, own in self.take_out(owners)._all():
            bone, _, name = path.rpartition(".")
            slot = slots.get(bone)
            if slot is not None and name != "scale" and ROLES[OPPOSITE_SLOT[slot]] in body.roles:
                pair = (slot, OPPOSITE_SLOT[slot])
                joint, twin = (body.roles[ROLES[s]] for s in pair)
                # From each bone's own axes to the standard bone's.
                here, there = (
                    quat.relative(body.anatomy.frames[s], rig.axes[j])
                    for s, j in zip(pair, (joint, twin), strict=True)
                )
                across = (
                    quat.to_matrix(there).T
                    @ np.diag(sided("right", np.ones(3)))
                    @ quat.to_matrix(here)
                )
                path = f"{bone_path(names[twin])}.{name}"
                own = {time: _reflected(across, name, value) for time, value in own.items()}
            self._of(path, owner).update(own)


def _reflected(across: np.ndarray, name: str, value: Value) -> Value:
    sign = 1 if name == "location" else -1  # a mirror reverses the sense of a turn
    return (*value[:-3], *(sign * across @ value[-3:]).tolist())


def _kind(rig: Rig, joint: int, name: str) -> str | None:
    """What a property of a bone does to the pose; nothing if Blender ignores it."""
    mode = rig.object.pose.bones[rig.skeleton.names[joint]].rotation_mode
    if name == "location":
        return SLIDE if rig.skeleton.movable[joint] else None
    if name == "rotation_quaternion":
        return TURN if mode == "QUATERNION" else None
    return mode[::-1] if name == "rotation_euler" and len(mode) == 3 else None


def _in_engine_terms(rig: Rig, kind: str, value: Value) -> Value:
    if kind == SLIDE:
        return tuple(part * rig.scale for part in value)
    return value if kind == TURN else tuple(value["XYZ".index(axis)] for axis in kind)


def _short_arcs(keys: list[_Key]) -> Iterator[_Key]:
    previous = None
    for key in keys:
        turn = quat.positive(np.array(key.value))
        if previous:
            start = np.array(previous.value)
            turn = turn if turn @ start >= 0 or key.owner is None else -turn
            steps = math.ceil(quat.angle(quat.relative(unit(start), unit(turn))) / _WIDEST_ARC)
            for step in range(1, steps if key.frame - previous.frame > 1.001 else 0):
                between = quat.slerp(unit(start), unit(turn), step / steps)
                yield _Key(
                    previous.frame + (key.frame - previous.frame) * step / steps,
                    tuple(between.tolist()),
                )
            if key.owner is None and turn @ start < 0:
                turn = -turn
        previous = key._replace(value=tuple(turn.tolist()))
        yield previous


def _curves(layer: bpy.types.Action) -> dict[str, dict[int, bpy.types.FCurve]]:
    found: dict[str, dict[int, bpy.types.FCurve]] = {}
    for curve in channelbag_of(layer).fcurves:
        path = curve.data_path
        if path.startswith("pose.bones[") and path.rpartition("].")[2] in _NEUTRAL:
            found.setdefault(path, {})[curve.array_index] = curve
    return found


def _read(
    curves: dict[int, bpy.types.FCurve], neutral: Value
) -> Iterator[tuple[float, Value, bool]]:
    """Each keyed frame, its value, and whether all of its keys are generated ones."""
    generated: dict[float, bool] = {}
    for curve in curves.values():
        for key in curve.keyframe_points:
            generated[key.co[0]] = generated.get(key.co[0], True) and key.type == "GENERATED"
    for frame in sorted(generated):
        yield (
            frame,
            tuple(
                curves[i].evaluate(frame) if i in curves else rest for i, rest in enumerate(neutral)
            ),
            generated[frame],
        )


def _new_curve(bag: bpy.types.ActionChannelbag, path: str, index: int) -> bpy.types.FCurve:
    bone = bpy.utils.unescape_identifier(path[len('pose.bones["') : path.rindex('"]')])
    curve = bag.fcurves.new(path, index=index)
    curve.group = bag.groups.get(bone) or bag.groups.new(bone)
    return curve


def _fill(curve: bpy.types.FCurve, keys: list[_Key], index: int) -> None:
    points = curve.keyframe_points
    wanted = np.array([(key.frame, key.value[index]) for key in keys], np.float32)
    types = ["GENERATED" if key.owner is None else "KEYFRAME" for key in keys]
    if np.array_equal(keys_of(curve), wanted) and all(
        point.interpolation == "LINEAR" and (point.type == "GENERATED") == (kind == "GENERATED")
        for point, kind in zip(points, types, strict=True)
    ):
        return
    points.clear()
    points.add(len(keys))
    points.foreach_set("co", wanted.ravel())
    for point, kind in zip(points, types, strict=True):
        point.type, point.interpolation, point.select_control_point = kind, "LINEAR", False
        point.select_left_handle = point.select_right_handle = False
    curve.update()
