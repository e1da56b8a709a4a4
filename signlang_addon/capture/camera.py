"""Solve a camera's landmarks onto a body.

Each hand goes where the picture shows it, and as far forward as `depth` judges.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..motion import quat
from ..motion.body import Body
from ..motion.filtering import (
    bridged,
    denoised,
    mended_rotations,
    presence,
    smoothed,
    without_spikes,
)
from ..motion.hand import blended_shapes
from ..motion.handshapes import handshape
from ..motion.reaching import PlacedHand, reacher_of
from ..motion.roles import SIDES, Side, sided
from ..motion.skeleton import Clip
from ..motion.take import Take
from ..motion.vector import Array, X, Y, Z, length, smoothstep
from ..support.errors import SignLangError
from . import depth, lips
from .arms import MeasuredArm, lost_hand, with_arms
from .hand_fit import fit_hand
from .landmarks import ELBOW, EYE, FLAT, SHOULDER, WRIST, Landmarks

_KNUCKLE = 9  # the hand's point that is put where the picture shows it
_CAMERA = 2.5  # metres away, for a body of usual size
_JITTER = 0.003
_SURE = 0.6  # the confidence from which the body's own wrist stands in for a lost hand
_FOREARM_TRUST = 0.35
_HANGING = (-0.47, -0.38)  # heights of the wrist, from at rest to raised
_LOWERED = -0.25  # below which a hand that leaves the picture is only resting
_RISING, _LONGEST_RISE = 2.5, 0.5  # palm lengths a second, and seconds
_MOST_HEAD_TURN = np.radians(50)


@dataclass(frozen=True)
class _View:
    """Converts from the picture to the body's own axes, measured from between its shoulders."""

    landmarks: Landmarks
    body: Body
    collar: Array  # (frames, 3) in the picture
    metres: float  # in a pixel, at the shoulders

    @classmethod
    def of(cls, landmarks: Landmarks, body: Body) -> "_View":
        points, confidence = (part[:, list(SHOULDER.values())] for part in landmarks.body)
        widths = length((points[:, 0] - points[:, 1]) * FLAT)
        if not (seen := (confidence > 0.3).all(axis=1) & (widths > 0)).any():
            raise SignLangError(f"{landmarks.name}: no frame shows a person with both shoulders.")
        collar = smoothed(bridged(points.mean(axis=1), seen, landmarks.fps), landmarks.fps, 0.3)
        return cls(
            landmarks, body, collar, 2 * body.half_shoulders / float(np.median(widths[seen]))
        )

    def flat(self, pixels: Array) -> Array:
        return (pixels - self.collar) * FLAT * self.metres

    def placed(self, flat: Array, ahead: Array) -> Array:
        """A point in space. Near the face it is placed by the eyes, since necks differ."""
        landmarks, eyes = self.landmarks, list(EYE.values())
        point = flat * (1 - ahead / (_CAMERA * self.body.size))[:, None]
        if (seen := landmarks.body.confidence[:, eyes].min(axis=1) > 0.5).any():
            theirs = self.flat(landmarks.body.points[:, eyes].mean(axis=1))
            theirs = smoothed(bridged(theirs, seen, landmarks.fps), landmarks.fps, 0.2)
            head = self.body.surface.head
            ours = head.centre - 0.13 * head.extents[2] * Z
            near = 1 - smoothstep(length(flat - theirs) / self.body.size, 0.15, 0.4)
            point = point + (ours - theirs) * FLAT * near[:, None]
        return point - ahead[:, None] * Y


def _arm(view: _View, side: Side) -> tuple[MeasuredArm, Array] | None:
    """An arm, and the frames in which its hand was seen or lowered. None if it was never seen."""
    landmarks, body, fps = view.landmarks, view.body, view.landmarks.fps
    part, arm = landmarks.hands[side], reacher_of(body, side)
    seen = without_spikes(view.flat(part.points[:, _KNUCKLE]), part.seen, 0.2 * body.size)
    if not seen.any():
        return None
    rotation, shape = fit_hand(sided(side, part.points), seen, fps, arm.hand)
    placed = PlacedHand(side, arm.hand, np.zeros((len(seen), 3)), sided(side, rotation), shape)
    to_knuckle = placed.turned(X[None] * arm.hand.palm)

    # While the hand is lost, the body's own wrist says where it is.
    points, confidence = landmarks.body
    wrist = view.flat(points[:, WRIST[side]])
    tracked = seen | (confidence[:, WRIST[side]] > _SURE)
    knuckle = view.flat(part.points[:, _KNUCKLE])
    both = seen & (confidence[:, WRIST[side]] > 0)
    offset = bridged(knuckle - wrist, both, fps) if both.any() else to_knuckle * FLAT
    knuckle = bridged(np.where(seen[:, None], knuckle, wrist + offset), tracked, fps)
    knuckle = denoised(knuckle, fps, _JITTER * body.size)

    sure = confidence[:, ELBOW[side]] * (confidence[:, WRIST[side]] > 0)
    shoulder, elbow = (view.flat(points[:, joint[side]]) for joint in (SHOULDER, ELBOW))
    upper, lower = (
        smoothed(bridged(bone, sure > 0, fps), fps, 0.15)
        for bone in (elbow - shoulder, wrist - elbow)
    )
    sure = smoothed(sure, fps, 0.3)
    ahead, forearm = depth.of_wrist(body, upper, lower, sure, knuckle, fps)
    placed = replace(placed, wrist=view.placed(knuckle, ahead - to_knuckle[:, 1]) - to_knuckle)
    trust = _FOREARM_TRUST * sure
    if (blind := presence(seen, fps) < 1).any():  # nothing is known of the hand itself
        placed = _relaxed(placed, forearm, 1 - presence(seen, fps), blind)
    lowered = placed.wrist[:, 2] < _LOWERED * body.size
    return MeasuredArm(placed, presence(tracked, fps), forearm, trust), seen | lowered


def _relaxed(placed: PlacedHand, forearm: Array, share: Array, frames: Array) -> PlacedHand:
    side, rotation, shape = placed.side, placed.rotation.copy(), placed.shape.copy()
    straight = sided(side, quat.from_axes(sided(side, forearm[frames]) - 0.01 * Y, X + 0.3 * Z))
    rotation[frames] = quat.slerp(rotation[frames], straight, share[frames])
    shape[frames] = blended_shapes(
        shape[frames], handshape("relaxed", placed.hand)[None], share[frames]
    )
    return replace(placed, rotation=rotation, shape=shape)


def _with_head(body: Body, clip: Clip, landmarks: Landmarks) -> Clip:
    seen = landmarks.face.seen
    if not seen.any() or "head" not in body.roles:
        return clip
    turns = mended_rotations(lips.head_turn(landmarks.face.points), seen, clip.fps, np.radians(1))
    turns = quat.to_vector(quat.positive(turns)) * presence(seen, clip.fps)[:, None]
    turns *= (_MOST_HEAD_TURN / np.maximum(length(turns), _MOST_HEAD_TURN))[:, None]
    shared = quat.from_vector(turns[:, None] * np.array([[0.35], [1.0]]))
    return body.with_bones(clip, ["neck", "head"], quat.mul(body.facing, shared))


def _signed(arms: dict[Side, MeasuredArm], fps: float) -> range | None:
    """The frames that hold the sign, if the video begins as the hands rise or ends as they fall."""

    def rise(palm: Array) -> int:
        velocity = np.diff(palm, axis=0) * fps
        speed, longest = length(velocity), round(_LONGEST_RISE * fps)
        if len(speed) < 4 or velocity[:2, 2].max() < max(_RISING, 0.4 * speed[:longest].max()):
            return 0
        rising = (velocity[:, 2] > 0.5 * _RISING)[1 : longest + 1]
        return 0 if rising.all() else 1 + int(np.argmin(rising))

    palms = [
        arm.hand.wrist / arm.hand.hand.palm + arm.hand.turned(X[None] / 2)
        for arm in arms.values()
        if arm.presence.min() == 1
    ]
    first, fall = (max((rise(palm[::way]) for palm in palms), default=0) for way in (1, -1))
    return range(first, len(palms[0]) - fall) if first or fall else None


def solve(landmarks: Landmarks, body: Body) -> Take:
    """A frame for each of the landmarks' frames."""
    landmarks, fps = landmarks.with_sides_sorted(), landmarks.fps
    view, arms, warnings = _View.of(landmarks, body), {}, []
    for side in SIDES:
        if found := _arm(view, side):
            arms[side] = found[0]
            warnings += lost_hand(landmarks.name, side, found[1], fps)
    hands = {side: depth.touching(body, arm.hand, fps) for side, arm in arms.items()}
    if len(hands) == 2:
        hands = depth.meeting(
            hands["right"], hands["left"], arms["right"].presence * arms["left"].presence > 0.5, fps
        )
    if not hands:
        warnings.append(f"{landmarks.name}: no hand is seen in any frame, so both arms hang.")
    signed = _signed(arms, fps)
    for side, arm in arms.items():  # a hanging hand is poorly seen, and is better put at rest
        raised = smoothstep(arm.hand.wrist[:, 2] / body.size, *_HANGING)
        arms[side] = replace(
            arm, hand=depth.in_front(body, hands[side], fps), presence=arm.presence * raised
        )
    clip = _with_head(body, with_arms(body, arms, len(landmarks), fps, guessed=True), landmarks)
    face = lips.viseme_weights(landmarks.face, fps)
    return Take(clip, body, warnings=tuple(warnings), face=face, signed=signed)
