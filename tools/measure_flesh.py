"""Write data/flesh.json again after data/signer.blend has changed."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from signlang.signlang_addon.blender.nla.actions import play_clip
from signlang.signlang_addon.blender.rig.characters import add_signer
from signlang.signlang_addon.lexicon.written.flesh import BONES, MEASUREMENTS, with_flesh
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.motion.hand import measure_hand, with_shape
from signlang.signlang_addon.motion.handshapes import handshape
from signlang.signlang_addon.motion.skeleton import joined
from signlang.signlang_addon.motion.vector import distances, unit

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.meshes import Meshes

SHAPES = ("flat", "open-B", "5", "B", "bent", "claw", "C", "O", "flat-O", "F", "A", "S", "1", "X")
SHAPES += ("L", "V", "Y", "thumb-up")

bpy.context.scene.render.fps = 30
rig, body, meshes = add_signer(), signer_body(), Meshes()
hand = measure_hand(body, "left")
shapes = np.array([handshape(name, hand) for name in SHAPES])
clip = joined([with_shape(body, body.stance, "left", shape) for shape in shapes])
play_clip(rig, clip, "Shapes")
wrist, turn = body.positions(clip, ["leftHand"])[0, 0], body.bones(clip, ["leftHand"])[0, 0]

# The middle of each face that something could touch, in the standard hand's axes.
skins = []
for frame in range(len(SHAPES)):
    meshes.at_frame(1 + frame)
    faces = meshes.hand(".L")
    tree, corners = (
        BVHTree.FromPolygons(meshes.points.tolist(), faces.tolist()),
        meshes.points[faces],
    )
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    middles = corners.mean(axis=1)
    open_to_air = [
        tree.ray_cast((middle + 3e-4 * normal).tolist(), normal.tolist(), 0.02)[0] is None
        for middle, normal in zip(middles, normals, strict=True)
    ]
    skins.append(quat.rotate(quat.inverse(turn), middles[open_to_air] - wrist))

changes = np.zeros((len(BONES), 4))
for step in range(41):
    fitted = with_flesh(hand, changes)
    normal, pull, misses = np.tile(3 * np.eye(4), (len(BONES), 1, 1)), -3 * changes, []
    for shape, skin in zip(shapes, skins, strict=True):
        balls = fitted.balls(shape)
        gaps = distances(skin, balls) - fitted.ball_radii
        nearest, gap = gaps.argmin(axis=1), gaps.min(axis=1)
        bones = shape[*np.array(BONES)[nearest].T]
        outward = quat.rotate(quat.inverse(bones), unit(skin - balls[nearest]))
        slopes = np.concatenate([outward, np.ones((len(skin), 1))], axis=1)
        weights = 1 + np.minimum(np.abs(gap) / 0.002, 3)  # the worst places count most
        np.add.at(normal, nearest, weights[:, None, None] * slopes[:, :, None] * slopes[:, None])
        np.add.at(pull, nearest, slopes * (weights * gap / hand.palm)[:, None])
        misses.append(gap)
    changes += 0.6 * np.linalg.solve(normal, pull[..., None])[..., 0]
    if step % 40 == 0:
        print(
            "Millimetres outside the balls:",
            np.percentile(np.concatenate(misses) * 1000, [1, 10, 50, 90, 99]).round(1),
        )
rows = ",\n".join(map(json.dumps, (changes * 1000).round().astype(int).tolist()))
MEASUREMENTS.write_text(f"[\n{rows}\n]\n", encoding="utf-8")
