"""Read exports back with Blender's importers, the Khronos validator and X_ITE."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from .playing import Y_UP, play_armature
from .processes import ROOT, run

PACKAGES = Path(os.environ.get("SIGNLANG_NPM") or ROOT / "build/npm") / "node_modules"
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


def _node(packages, *arguments):
    if not shutil.which("node") or not all((PACKAGES / name).is_dir() for name in packages):
        pytest.skip(f"needs node, and npm install --prefix build/npm {' '.join(packages)}")
    environment = {"NODE_PATH": str(PACKAGES), "CHROMIUM": CHROMIUM or ""}
    result = run("node", ROOT / "tests/support/viewers.js", *arguments, env=environment)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def gltf_faults(path):
    """The validator's errors and warnings."""
    issues = _node(["gltf-validator"], "validate", path)
    return [message for message in issues["messages"] if message["severity"] < 2]


def x_ite(path, picture, fractions):
    """Joints, segments' points and Displacers' weights at these shares of the animation."""
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    seen = _node(["x_ite", "playwright-core"], "view", path, picture, *fractions)
    assert not [line for line in seen["complaints"] if "GL Driver" not in line]
    return seen["played"]


def z_up(points):
    return np.asarray(points) @ Y_UP.T


def skin_at(bpy, frame):
    """Every vertex that a render would show."""
    bpy.context.scene.frame_set(frame)
    graph, found = bpy.context.evaluated_depsgraph_get(), []
    for thing in bpy.context.scene.objects:
        if thing.type == "MESH":
            vertices = thing.evaluated_get(graph).data.vertices
            points, matrix = np.empty(3 * len(vertices), np.float32), np.array(thing.matrix_world)
            vertices.foreach_get("co", points)
            found.append(points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(found)


def farthest(points, cloud):
    """How far any of the points lies from the cloud. Formats split and reorder vertices."""
    from mathutils.kdtree import KDTree

    tree = KDTree(len(cloud))
    for point in cloud.tolist():
        tree.insert(point, 0)
    tree.balance()
    return max(tree.find(point)[2] for point in points.tolist())


def imported(bpy, path, fps=30):
    """Open an empty file with a .glb or an .fbx in it, and return its poses."""
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = fps
    if path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True, loglevel=40)
    (armature,) = (thing for thing in scene.objects if thing.type == "ARMATURE")
    first, last = armature.animation_data.action.frame_range
    assert first == 0
    return play_armature(armature, range(round(last) + 1))
