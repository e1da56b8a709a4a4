"""Cameras that keep all of the signing in the picture."""

from collections.abc import Iterable

import bpy
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...motion import quat
from ...motion.body import Body
from ...motion.roles import FINGERS, SIDES, Side, finger_roles
from ...motion.skeleton import Clip
from ...motion.vector import Array, Y, Z, length
from ..nla.actions import scene_fps
from . import stage

_AS_PLACED = "signlang_placed"
# Lengths are metres, for a body of usual size.
_DISTANCE = 3.2  # of a camera that stands still
_CLOSEST = 0.3  # the least height that a close-up shows
_HEIGHTS_AWAY = 4.0  # how far a close-up's camera stands, in heights of what it shows
_WAIST = -0.47  # above the heart: the foot of the picture
_RAISED = -0.33  # above the heart: a lower hand is at rest
_HANDS: dict[str, tuple[Side, ...]] = {
    "hands": SIDES,
    "right-hand": ("right",),
    "left-hand": ("left",),
}
_SHAPES = 0.9, 1.35  # the least and the most width of a picture that is cut to the signing
_BATCH = 500  # frames whose joints are worked out together
_HAND = 1 + 2 * len(FINGERS)  # points of a hand, of which the first is the wrist


def landmarks(body: Body, poses: Clip | Iterable[Clip]) -> Array:
    """What a camera must see in each frame: the head, the elbows, and then each hand's points.

    They take far less memory than the poses, which may come a stretch at a time.
    """
    names = ["head", *(f"{side}LowerArm" for side in SIDES)]
    names += [name for side in SIDES for name in _hand_points(side)]
    return np.concatenate(
        [
            body.positions(clip[start : start + _BATCH], names).astype(np.float32)
            for clip in ([poses] if isinstance(poses, Clip) else poses)
            for start in range(0, len(clip), _BATCH)
        ]
    )


def _hands(points: Array) -> Array:
    """As (frames, hands, points, 3)."""
    return points[:, -2 * _HAND :].reshape(len(points), 2, _HAND, 3)


def bearing(body: Body, points: Array, view: str) -> Array:
    """The rotation along whose Y axis the camera looks. A side view is from the busier hand's side."""
    if view != "side":
        return body.facing
    right, left = length(np.diff(_hands(points)[:, :, 0], axis=0)).sum(axis=0)
    return quat.mul(body.facing, quat.about(Z, np.pi / 2 * (1 if left > 1.1 * right else -1)))


def _seen(body: Body, points: Array, view: str) -> Array:
    """Landmarks as the camera sees them: to the right of the heart, beyond it and above it.

    The crown takes the place of the head.
    """
    turn = quat.to_matrix(bearing(body, points, view))
    seen = (points - body.heart) @ turn / body.size
    seen[:, 0, 2] += 0.17 if "head" in body.roles else 0.45
    return seen


def closest_shape(body: Body, points: Array, view: str) -> float:
    """The width over the height of a picture that the signing fills."""
    if view in _HANDS:
        return 1.0
    _, half_width, top, foot = _extent(_seen(body, points, view), view == "front", close=True)
    return float(np.clip(2 * half_width / (top - foot), *_SHAPES))


def add_camera(
    scene: bpy.types.Scene, body: Body, points: Array, view: str = "front", close: bool = False
) -> None:
    """Make a new camera the scene's, for `landmarks` that begin at its first frame."""
    turn, aspect = (
        bearing(body, points, view),
        scene.render.resolution_x / scene.render.resolution_y,
    )
    seen = _seen(body, points, view)
    if view in _HANDS:
        hands = _hands(seen)[:, list(map(SIDES.index, _HANDS[view]))]
        places, zoom = _following(hands, aspect, scene_fps(scene)), _HEIGHTS_AWAY
    else:
        places, zoom = _standing(seen, aspect, view == "front", close)
    camera = bpy.data.cameras.new("Camera")
    camera.sensor_fit, camera.lens = "VERTICAL", camera.sensor_height * zoom
    camera.clip_start, camera.clip_end = 0.1 * body.size, 100 * body.size
    places = body.heart + body.size * quat.rotate(turn, places)
    scene.camera = stage.place(scene, "Camera", camera, places[0], quat.rotate(turn, Y))
    for marker in scene.timeline_markers:  # They would switch back to other cameras.
        marker.camera = None
    for frame, place in enumerate(places if len(places) > 1 else (), scene.frame_start):
        scene.camera.location = place
        scene.camera.keyframe_insert("location", frame=frame)
    scene.camera[_AS_PLACED] = _placing(scene.camera)


def _placing(camera: bpy.types.Object) -> str:
    """A text that changes when somebody moves, zooms or keys a camera, but not as its keys play."""
    action = camera.animation_data and camera.animation_data.action
    where = action.curve_frame_range if action else camera.location
    lens = camera.data.lens, camera.data.shift_x, camera.data.shift_y
    return repr((where[:], camera.rotation_euler[:], lens, len(camera.constraints)))


def is_untouched(camera: bpy.types.Object) -> bool:
    """Whether it is ours, and as we left it for some other sentence."""
    return camera.get(_AS_PLACED) == _placing(camera) and not camera.parent


def loses_hands(scene: bpy.types.Scene, body: Body, points: Array) -> bool:
    """Whether a raised hand leaves the picture of a camera that stands still."""
    camera = scene.camera
    if camera.animation_data or camera.parent or any(m.camera for m in scene.timeline_markers):
        return False
    size = scene.render.resolution_x, scene.render.resolution_y
    lens = camera.calc_matrix_camera(bpy.context.evaluated_depsgraph_get(), x=size[0], y=size[1])
    to_clip = np.array(lens @ camera.matrix_world.normalized().inverted())
    points = _hands(points)
    seen = (
        points[points[..., 2] > body.heart[2] + _RAISED * body.size] @ to_clip[:, :3].T
        + to_clip[:, 3]
    )
    return bool((np.abs(seen[:, :2]) > seen[:, 3:]).any())


def _hand_points(side: Side) -> list[str]:
    return [f"{side}Hand", *(f"{role}:end" for f in FINGERS for role in finger_roles(side, f)[::2])]


def _extent(points: Array, centred: bool, close: bool) -> tuple[float, float, float, float]:
    """The middle, half the width, the top and the foot of what a still camera must show.

    That is the signer from the waist up, or if it is to be `close`, no more than the signs need.
    """
    shown = points * (_DISTANCE / np.maximum(_DISTANCE + points[..., 1:2], 0.5))
    across, _, up = shown.T
    middle = 0.0 if centred else (across.min() + across.max()) / 2
    reach = np.abs(across - middle).max()
    if not close:
        return middle, max(reach + 0.08, 0.45), up.max() + 0.09, _WAIST
    # A hand on its way to or from its rest may cross the foot, but none that turns or stops there.
    lows, raised = _hands(shown)[..., 2].min(axis=2), _hands(points)[..., 2].max(axis=2) > _RAISED
    turning = (lows[1:-1] <= np.minimum(lows[:-2], lows[2:]) + 0.002) & raised[1:-1]
    return middle, reach + 0.05, up.max() + 0.05, lows[1:-1][turning].min(initial=_RAISED) - 0.04


def _standing(points: Array, aspect: float, centred: bool, close: bool) -> tuple[Array, float]:
    """One place, and a zoom, that show all of the `_extent`."""
    middle, half_width, top, foot = _extent(points, centred, close)
    height = max(top - foot, 2 * half_width / aspect)
    return np.array([[middle, -_DISTANCE, (top + foot) / 2]]), _DISTANCE / height


def _following(hands: Array, aspect: float, fps: float) -> Array:
    """A place for each frame, from which the hands that are raised fill the picture.

    `hands` is shaped (frames, hands, points, 3).
    """

    def around(values: Array, seconds: float) -> Array:
        reach = round(seconds * fps)
        padded = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), mode="edge")
        return sliding_window_view(padded, 2 * reach + 1, axis=0)

    def eased(values: Array, seconds: float) -> Array:
        return around(around(values, seconds / 2).mean(axis=-1), seconds / 2).mean(axis=-1)

    frames, raised = np.arange(len(hands)), hands[..., 2].max(axis=2) > _RAISED
    signing = frames[raised.any(axis=1)]
    if len(signing):  # a hand at rest is drawn in to the other, so that it takes no room
        shares = np.stack([np.interp(frames, signing, side[signing]) for side in raised.T], axis=1)
        shares = eased(around(shares, 0.4).max(axis=-1), 0.4)[..., None, None]
        hands = hands[:, ::-1] + shares / shares.max(axis=1, keepdims=True) * (
            hands - hands[:, ::-1]
        )
    points = hands.reshape(len(hands), -1, 3)
    centres = eased((points.min(axis=1) + points.max(axis=1)) / 2, 0.15)
    across, beyond, up = (points - centres[:, None]).T
    needed = 2.3 * np.maximum((abs(across) + 0.015) / aspect, abs(up) + 0.015)
    heights = (needed - beyond / _HEIGHTS_AWAY).max(axis=0).clip(_CLOSEST)
    heights = eased(around(heights, 0.4).max(axis=-1), 0.4)
    return centres - Y * _HEIGHTS_AWAY * heights[:, None]
