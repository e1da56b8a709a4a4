"""Turn a pose into control points: its difference from the strips below."""

import numpy as np

from ...motion import quat
from ...motion.skeleton import Clip
from ...support.errors import SignLangError
from .actions import Channels, bone_path
from .sentences import Revision
from .state import span_at


def add_control_point(revision: Revision, pose: Clip, joints: list[int], frame: float) -> None:
    rig, timeline, spans = revision.rig, revision.compute(), revision.spans()
    span = span_at(spans, frame)
    if span is None or revision.signer.previewed:
        raise SignLangError("Move the playhead into a sentence first.")
    base = timeline.segments[spans.index(span)].base
    under = base.sampled(np.array([frame - span.start]) / base.fps, base.fps)
    values = {}
    for joint in joints:
        bone = rig.object.pose.bones[rig.skeleton.names[joint]]
        path, mode = bone_path(bone.name), bone.rotation_mode
        if mode == "AXIS_ANGLE":
            raise SignLangError(
                f"The bone {bone.name} turns by axis and angle, which cannot be combined."
            )
        if mode == "QUATERNION":
            turn = quat.relative(
                *(rig.bone_rotations(clip, [joint])[0, 0] for clip in (under, pose))
            )
            values[f"{path}.rotation_quaternion"] = quat.positive(turn)
        else:  # angles add up, so those of the strip count, and no others for the same rotation
            keyed = Channels(rig, (joint,), ()).values(base)
            angles = np.array(
                [np.interp(frame - span.start, np.arange(len(base)), curve) for curve in keyed.T]
            )
            values[f"{path}.rotation_euler"] = _nearest_change(
                Channels(rig, (joint,), ()).values(pose)[0], angles, mode
            )
        shift = (rig.bone_locations(pose, [joint]) - rig.bone_locations(under, [joint]))[0, 0]
        if np.abs(shift).max() > 1e-5 or f"{path}.location" in revision.points.points:
            values[f"{path}.location"] = shift
    for path, value in values.items():
        revision.points.put(path, span, frame, tuple(value.tolist()))


def _nearest_change(wanted: np.ndarray, angles: np.ndarray, mode: str) -> np.ndarray:
    """Of the two sets of Euler angles for a rotation, the way to the nearer."""
    twin = wanted * [-1 if axis == mode[1] else 1 for axis in "XYZ"] + np.pi
    changes = (np.array([wanted, twin]) - angles + np.pi) % (2 * np.pi) - np.pi
    return changes[np.argmin(np.abs(changes).sum(axis=1))]
