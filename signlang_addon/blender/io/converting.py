"""Read the clips of an FBX, glTF or VRM animation file, through Blender's importers."""

from collections.abc import Mapping
from pathlib import Path

import bpy
import numpy as np

from ...motion import quat
from ...motion.naming import find_roles
from ...motion.skeleton import Clip, Skeleton
from ...motion.vector import Array
from ...support.errors import SignLangError
from ..nla.actions import curves_of, keys_of, scene_fps
from ..render.render import quiet
from ..render.stage import scratch_scene
from ..rig.characters import import_file
from .animations import Player, animations_of

_MAX_FRAMES = 200_000


def read_clips(
    path: Path, expressions: Mapping[str, str]
) -> dict[str, tuple[Clip, dict[str, Array]]]:
    """The file's animations by name, each with its face curves.

    `expressions` names the nodes whose X is such a curve.
    """
    taken, earlier = set(bpy.data.objects.keys()), set(bpy.data.actions)
    with scratch_scene(60) as scene:
        with quiet():
            things = import_file(path, animated=True)
        # Blender renames what it imports if the open file has the name already.
        names = {
            t: t.name.rpartition(".")[0] if t.name.rpartition(".")[0] in taken else t.name
            for t in things
        }
        keys = [t.data.shape_keys for t in things if t.type == "MESH" and t.data.shape_keys]
        animations = animations_of([*things, *keys], list(set(bpy.data.actions) - earlier))
        timings = {
            name: timing
            for name, parts in animations.items()
            if (timing := _frames(path, {part.action for part in parts}, scene_fps(scene)))
        }
        if not timings:
            raise SignLangError(f"{path}: the file has no animation.")
        _check_length(path, sum(len(frames) for frames, _ in timings.values()))
        source = _Bones.of(things) or _Nodes(things, names)
        shapes = [block for key in keys for block in key.key_blocks[1:]]
        nodes = {
            name: thing
            for name, node in expressions.items()
            for thing in things
            if names[thing] == node
        }
        for thing in things:
            thing.modifiers.clear()  # only the bones need to move

        def sampled(frames: Array, fps: float) -> tuple[Clip, dict[str, Array]]:
            matrices, values = [], []
            for frame in frames.tolist():
                scene.frame_set(int(np.floor(frame)), subframe=frame % 1)
                matrices.append(source.matrices())
                values.append(
                    [*(shape.value for shape in shapes), *(n.location.x for n in nodes.values())]
                )
            curves = zip(
                [*(shape.name for shape in shapes), *nodes], np.array(values).T, strict=True
            )
            face = {name: curve for name, curve in curves if np.ptp(curve) > 1e-4}
            return _clip(source, np.array(matrices), fps), face

        player, clips = Player(animations), {}
        for name, timing in timings.items():
            player.play(animations[name])
            clips[name] = sampled(*timing)
        return clips


def _check_length(path: Path, frames: int) -> None:
    if frames > _MAX_FRAMES:
        raise SignLangError(
            f"{path}: the animation is longer than the limit of {_MAX_FRAMES:,} frames."
        )


def _frames(
    path: Path, actions: set[bpy.types.Action], scene_rate: float
) -> tuple[Array, float] | None:
    """Where to sample, and the rate of that: the file's own if its keys are evenly spaced."""
    times = [keys_of(curve)[:, 0] for action in actions for curve in curves_of(action)]
    if not any(map(len, times)):
        return None
    first, last = min(t.min() for t in times if len(t)), max(t.max() for t in times if len(t))
    densest = max(times, key=len)
    fps = scene_rate * (len(densest) - 1) / max(float(np.ptp(densest)), 1e-6)
    if not 10 < fps < 250 or np.ptp(np.diff(densest)) > 0.02:
        fps = scene_rate
    fps = next(
        (
            exact
            for exact in (round(fps), round(fps * 1.001) / 1.001)
            if abs(exact / fps - 1) < 3e-4
        ),
        fps,
    )
    count = round(float(last - first) * fps / scene_rate) + 1
    _check_length(path, count)
    return float(first) + np.arange(count) * (scene_rate / fps), float(fps)


class _Bones:
    """An armature's bones."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self.armature, bones = armature, list(armature.pose.bones)
        self.names = tuple(bone.name for bone in bones)
        self.parents = tuple(
            self.names.index(bone.parent.name) if bone.parent else -1 for bone in bones
        )
        self.rest = np.array(armature.matrix_world) @ np.array(
            [bone.bone.matrix_local for bone in bones]
        )

    @classmethod
    def of(cls, things: list[bpy.types.Object]) -> "_Bones | None":
        found = [cls(thing) for thing in things if thing.type == "ARMATURE" and thing.pose.bones]
        return max(found, key=lambda bones: len(find_roles(_skeleton(bones))), default=None)

    def matrices(self) -> Array:
        flat = np.empty(16 * len(self.names), np.float32)
        self.armature.pose.bones.foreach_get("matrix", flat)
        return np.array(self.armature.matrix_world) @ flat.reshape(-1, 4, 4).swapaxes(1, 2)


class _Nodes:
    """Plain objects, which is what a skeleton with no skin comes in as."""

    def __init__(self, things: list[bpy.types.Object], names: dict[bpy.types.Object, str]) -> None:
        self.things = [thing for thing in things if not thing.parent]
        for thing in self.things:
            self.things += thing.children
        self.names = tuple(names[thing] for thing in self.things)
        self.parents = tuple(
            self.things.index(thing.parent) if thing.parent else -1 for thing in self.things
        )
        self.rest = self.matrices()

    def matrices(self) -> Array:
        return np.array([thing.matrix_world for thing in self.things])


def _turns(matrices: Array) -> Array:
    axes = matrices[..., :3, :3]
    return quat.from_matrix(axes / np.maximum(np.linalg.norm(axes, axis=-2, keepdims=True), 1e-12))


def _skeleton(source: _Bones | _Nodes) -> Skeleton:
    heads, parents = source.rest[:, :3, 3], np.array(source.parents)
    offsets = heads - np.where(parents[:, None] < 0, 0, heads[parents])
    # These formats do not say where a last bone ends. It goes on along the axis that its parent does.
    own = quat.rotate(quat.inverse(_turns(source.rest))[parents], offsets)
    tails = 0.85 * quat.rotate(_turns(source.rest), own)
    return Skeleton(source.names, source.parents, offsets, tails, (True,) * len(heads))


def _clip(source: _Bones | _Nodes, matrices: Array, fps: float) -> Clip:
    turns = quat.mul(_turns(matrices), quat.inverse(_turns(source.rest)))
    places, parents = matrices[..., :3, 3], np.array(source.parents)
    inner = (parents >= 0)[:, None]
    above = np.where(inner, turns[:, parents], quat.IDENTITY)
    shifts = quat.rotate(quat.inverse(above), places - np.where(inner, places[:, parents], 0))
    skeleton = _skeleton(source)
    steady = (
        np.abs(shifts - skeleton.offsets).max(axis=(0, 2)) < 1e-4 * np.abs(skeleton.offsets).max()
    )
    shifts[:, steady] = skeleton.offsets[steady]
    return Clip(skeleton, quat.relative(above, turns), shifts, fps)
