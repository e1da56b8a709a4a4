"""Landmarks, as a camera in front of someone performing a clip would give them."""

import json

import numpy as np

from signlang.signlang_addon.capture import lips
from signlang.signlang_addon.formats import pose
from signlang.signlang_addon.motion.reaching import placed_hands

SIZE, PIXELS = (800, 600), 450  # of the picture, and in a metre
BODY, FACE, LEFT, RIGHT = slice(0, 33), slice(33, 501), slice(501, 522), slice(522, 543)


def _in_picture(body, points, depth_from):
    own = body.to_own(points) * (PIXELS / (1 + body.to_own(points)[..., 1:2] / 2.3))
    depth = PIXELS * (points - depth_from)[..., 1] / 1.35
    x, y = own[..., 0] + SIZE[0] / 2, SIZE[1] / 2 - own[..., 2]
    return np.stack([x / SIZE[0], y / SIZE[1], depth / SIZE[0], np.ones_like(x)], axis=-1)


def filmed(body, clip, noise=0.0):
    """MediaPipe's numbers, as `pose.write` takes them. A `noise` of 1 is a pixel, and 4 in depth."""
    found = np.zeros((len(clip), pose.POINTS, 4))
    roles = [
        f"{side}{part}" for part in ("UpperArm", "LowerArm", "Hand") for side in ("left", "right")
    ]
    points = body.positions(clip, roles)
    found[:, 11:17] = _in_picture(body, points, body.collar)
    eyes = body.from_own(np.array([[0.03, -0.09, 0.23], [-0.03, -0.09, 0.23]]) * body.size / 0.9)
    found[:, [2, 5]] = _in_picture(body, eyes, body.collar)
    for side, hand in placed_hands(body, clip.world()).items():
        joints = hand.joints[:, [0, *range(2, 22)]]
        found[:, LEFT if side == "left" else RIGHT] = _in_picture(body, joints, joints[:, :1])
    jitter = np.random.default_rng(0).normal(size=found.shape) * (1, 1, 4, 0) / SIZE[0]
    return found + noise * jitter * found[..., 3:]


def with_mouth(found, shapes, roll=0.0):
    """Add a face that makes these visemes, one for each frame, tilted by `roll` radians."""
    templates = json.loads(lips.TEMPLATES.read_text())
    face = np.zeros((len(found), 468, 2))
    face[:, [33, 263, 9, 2]] = (-0.5, 0.8), (0.5, 0.8), (0, 1), (0, 0.25)
    for frame, shape in enumerate(shapes):
        *curves, upper, lower = templates[shape]
        contours = lips.basis(np.linspace(0, 1, 11)) @ np.reshape(curves, (2, 5, 2))
        face[frame, [lips.UPPER, lips.LOWER]] = contours
        face[frame, [0, 17]] = contours[:, 5] + [(0, upper), (0, -lower)]
    turn = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
    found = found.copy()
    found[:, FACE, :2] = (face @ turn * (45, -45) + (400, 230)) / SIZE
    found[:, FACE, 3] = 1
    return found


def saved(found, path, fps=30):
    pose.write(path, found, fps, SIZE)
    return path
