"""World poses of a BVH file and of an armature, in metres and Z up."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0.0]])


@dataclass
class Played:
    """Positions by bone name, each (frames, 3). A bone's far end is "name:end"."""

    at: dict
    fps: float
    turns: dict  # (frames, 3, 3)

    def __len__(self):
        return len(next(iter(self.at.values())))

    def frames(self, segment):
        return slice(round(segment["start"] * self.fps), round(segment["end"] * self.fps) + 1)


def axis_matrix(axis, radians):
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.tile(np.eye(3), (*np.shape(radians), 1, 1))
    matrix[..., i, i] = matrix[..., j, j] = np.cos(radians)
    matrix[..., j, i], matrix[..., i, j] = np.sin(radians), -np.sin(radians)
    return matrix


def play_bvh(path, metres=0.01, turn=Y_UP):
    """A plain reading of a tidy BVH file."""
    head, motion = Path(path).read_text(encoding="utf-8").split("MOTION")
    rows = motion.strip().splitlines()
    values = iter(np.loadtxt(rows[2:], ndmin=2).T)
    count, stack, at, turns = len(rows) - 2, [], {}, {}
    for line in head.splitlines():
        word, *rest = line.split() or [""]
        if word in ("ROOT", "JOINT", "End"):
            stack.append(stack[-1] + ":end" if word == "End" else " ".join(rest))
        elif word == "}":
            stack.pop()
        elif word in ("OFFSET", "CHANNELS"):
            if word == "OFFSET":
                shift, local = (
                    np.tile(np.array(rest, float), (count, 1)),
                    np.tile(np.eye(3), (count, 1, 1)),
                )
            for channel in rest[1:] if word == "CHANNELS" else []:
                axis = "XYZ".index(channel[0])
                if channel.endswith("position"):
                    shift[:, axis] = next(values)
                else:
                    local = local @ axis_matrix(axis, np.radians(next(values)))
            base, above = (at[stack[-2]], turns[stack[-2]]) if len(stack) > 1 else (0, turn)
            at[stack[-1]], turns[stack[-1]] = (
                base + metres * (above @ shift[..., None])[..., 0],
                above @ local,
            )
    return Played(at, round(1 / float(rows[1].split()[-1]), 2), turns)


def play_armature(armature, frames=None, each=lambda: None):
    """The armature as Blender evaluates it, in these frames or all of the scene's."""
    import bpy

    scene, matrices = bpy.context.scene, []
    bones = armature.pose.bones
    for frame in range(scene.frame_start, scene.frame_end + 1) if frames is None else frames:
        scene.frame_set(int(frame), subframe=frame % 1)
        each()
        flat = np.empty(len(bones) * 16, np.float32)
        bones.foreach_get("matrix", flat)
        matrices.append(np.array(armature.matrix_world) @ flat.reshape(-1, 4, 4).transpose(0, 2, 1))
    matrices, at, turns = np.array(matrices), {}, {}
    for i, bone in enumerate(bones):
        at[bone.name], turns[bone.name] = matrices[:, i, :3, 3], matrices[:, i, :3, :3]
        at[f"{bone.name}:end"] = at[bone.name] + matrices[:, i, :3, 1] * bone.bone.length
    return Played(at, scene.render.fps / scene.render.fps_base, turns)


def distance(a, b=0):
    return np.linalg.norm(np.asarray(a) - b, axis=-1)


def degrees_between(a, b):
    return np.degrees(np.arctan2(distance(np.cross(a, b)), np.sum(a * b, axis=-1)))


def worst_gap(first, second):
    """The largest distance between joints of the same name."""
    return max(
        distance(first.at[n], second.at[n]).max()
        for n in first.at
        if n in second.at and not n.endswith(":end")
    )


@dataclass
class Signed:
    """A sentence as it was written to files, read by body role."""

    played: Played
    timeline: dict

    def __getitem__(self, role):
        role, colon, end = role.partition(":")
        return self.played.at[self.timeline["bones"][role] + colon + end]

    @property
    def warnings(self):
        return self.timeline["warnings"]

    def segments(self, *kinds):
        return [s for s in self.timeline["segments"] if s["kind"] in kinds or not kinds]

    def frames(self, segment):
        return self.played.frames(segment)

    def last(self, segment):
        return self.frames(segment).stop - 1

    def palm(self, side="right"):
        return (self[f"{side}Hand"] + self[f"{side}MiddleProximal"]) / 2

    def centroid(self, segment, sides=("right",)):
        return np.mean([self.palm(side)[self.frames(segment)] for side in sides], axis=(0, 1))

    def aim(self, segment, target, side="right"):
        """How far the finger's line misses, its degrees off the bearing, and the tip's distance."""
        knuckle, tip, chest = (
            self[r][self.last(segment)]
            for r in (f"{side}IndexProximal", f"{side}IndexDistal:end", "chest")
        )
        line = (tip - knuckle) / distance(tip, knuckle)
        flat = np.array([1, 1, 0])
        return (
            distance(np.cross(target - tip, line)),
            degrees_between(line * flat, (target - chest) * flat),
            distance(tip, target),
        )


def sign(text, lexicon, folder, rig=None, **settings):
    """Make a sentence as BVH and JSON, and read both back."""
    import signlang

    signlang.make(
        text, [folder / "s.bvh", folder / "s.json"], lexicon, rig, signlang.Settings(**settings)
    )
    return Signed(
        play_bvh(folder / "s.bvh"), json.loads((folder / "s.json").read_text(encoding="utf-8"))
    )
