"""Bridge the glitches of a recording and take out its sensors' noise. Every frame keeps its time."""

from dataclasses import replace

import numpy as np

from ..motion import quat
from ..motion.filtering import bridged, denoised, noise_in
from ..motion.roles import SIDES, SPINE, arm_roles, digit_roles, leg_roles
from ..motion.skeleton import Clip
from ..motion.take import LONGEST_GLITCH, Take
from ..motion.vector import Array, unit
from .paths import runs

# A joint that turns faster than the first, in degrees a second, has leapt. At any frame rate, the
# step that counts as a leap is kept between the other two, in degrees.
_LEAP, _LEAST_LEAP, _MOST_LEAP = 1500, 25, 65
_FINGER_LEAP, _LEAST_FINGER_LEAP = 3000, 50
_ABRUPT = 2.5  # how many times as far a leap goes as the steps beside it
# Degrees of jitter that a clean recording stays under, and the most that is taken for jitter.
_QUIET_ARMS, _QUIET_FINGERS, _MOST_NOISE = 0.04, 0.3, 3.0
_MARGIN = 1.2  # The jitter is multiplied by this, since among many joints some stand out by chance.
_SLOWEST_NOISE = 0.3  # seconds

_ARMS = [role for side in SIDES for role in arm_roles(side)]
_TRUNK = [*SPINE, *(f"{side}Shoulder" for side in SIDES)]
_LEGS = [role for side in SIDES for role in leg_roles(side)]
_DIGITS = [role for side in SIDES for role in digit_roles(side)]


def mended(take: Take) -> Take:
    """The take itself if nothing is wrong with it, or else a copy whose notes say what was done."""
    frames = slice(take.performed.start, take.performed.stop)
    clip, notes = take.clip[frames], []
    if len(clip) < 8:
        return take
    lost = _glitches(take, clip)
    if lost.any():
        clip = _bridged(clip, lost)
        spoilt = np.flatnonzero(lost.any(axis=1))
        count = "1 frame" if len(spoilt) == 1 else f"{len(spoilt)} frames"
        notes.append(
            f"Bridged glitches in {count}, from {(frames.start + spoilt[0]) / clip.fps:.2f} s."
        )
    if degrees := _noise(take, clip):
        clip = _denoised(clip)
        notes.append(f"Took out sensor noise of {degrees:.1g}°.")
    if not notes:
        return take
    whole = take.clip[np.arange(len(take.clip))]
    whole.rotations[frames], whole.translations[frames] = clip.rotations, clip.translations
    return replace(take, clip=whole, signed=take.performed, notes=(*take.notes, *notes))


def _degrees(first: Array, second: Array) -> Array:
    cosines = np.abs(np.einsum("...i,...i->...", first, second))
    return np.degrees(2 * np.arccos(np.minimum(cosines, 1)))


def _glitches(take: Take, clip: Clip) -> Array:
    """For each frame and joint, whether what was recorded there is no movement of a person."""
    limbs = take.body.joints([*_ARMS, *_TRUNK, *_LEGS])
    joints = [*limbs, *take.body.joints(_DIGITS)]
    steps = _degrees(clip.rotations[:-1], clip.rotations[1:]).take(joints, 1)
    leaps = np.full(len(joints), max(_FINGER_LEAP / clip.fps, _LEAST_FINGER_LEAP))
    leaps[: len(limbs)] = np.clip(_LEAP / clip.fps, _LEAST_LEAP, _MOST_LEAP)
    lost = np.zeros(clip.rotations.shape[:2], bool)
    for column in np.flatnonzero((steps > leaps).sum(axis=0) > 1):
        joint = joints[column]
        for frames in _leapt(clip.rotations[:, joint], steps[:, column], leaps[column], clip.fps):
            lost[frames, joint] = True
    # Where several joints leap together the whole frame was dropped, also for those that moved little.
    lost[lost[:, limbs].sum(axis=1) > 1] = True
    farthest = steps[:, : len(limbs)].max(axis=1)
    zeroed = np.abs(clip.rotations[..., 0].take(joints, 1)).min(axis=1) > 1 - 1e-9
    for frames in (*_frozen(farthest, clip.fps), *_dropped(zeroed, farthest, clip.fps)):
        lost[frames] = True
    return lost


def _leapt(turns: Array, steps: Array, leap: float, fps: float) -> list[slice]:
    """The stretches that one joint leaps into, and soon leaps back from."""
    leaps = np.flatnonzero(steps > leap)
    away, back = leaps[:-1], leaps[1:]
    least = np.minimum(steps[away], steps[back])
    beside = np.pad(np.where(steps > leap, 0, steps), 1)
    around = np.max([beside[away], beside[away + 2], beside[back], beside[back + 2]], axis=0)
    returns = _degrees(turns[away], turns[back + 1]) < 0.8 * np.maximum(steps[away], steps[back])
    glitch = (back - away <= max(1, LONGEST_GLITCH * fps)) & (least > _ABRUPT * around) & returns
    found: list[slice] = []
    for first, last in zip(away[glitch] + 1, back[glitch] + 1, strict=True):
        if not found or first > found[-1].stop:  # the frames between two glitches are sound
            found.append(slice(first, last))
    return found


def _dropped(zeroed: Array, steps: Array, fps: float) -> list[slice]:
    """The short stretches in which every joint falls back to the rest pose, as in a lost frame."""
    return [
        slice(first, stop)
        for first, stop in runs(zeroed)
        if 0 < first < stop < len(zeroed)
        and stop - first <= LONGEST_GLITCH * fps
        and min(steps[first - 1], steps[stop - 1]) > 180 / fps
    ]


def _frozen(steps: Array, fps: float) -> list[slice]:
    """The stretches in which a moving body repeats a frame, and after which it catches up."""
    moving = np.flatnonzero(steps > 1e-3)
    gaps = np.diff(moving)[:-1]
    before, jump, after = moving[:-2], moving[1:-1], moving[2:]
    usual = np.maximum(steps[before], steps[after] / (after - jump))
    caught_up = (steps[jump] > 1.5 * usual) & (np.minimum(steps[before], steps[after]) > 10 / fps)
    found = (gaps > 1) & (gaps <= LONGEST_GLITCH * fps) & caught_up
    return [slice(a + 2, b + 1) for a, b in zip(before[found], jump[found], strict=True)]


def _bridged(clip: Clip, lost: Array) -> Clip:
    rotations = clip.rotations.copy()
    for joint in np.flatnonzero(lost.any(axis=0)):
        seen, own = ~lost[:, joint], rotations[:, joint]
        own[seen] = quat.continuous(own[seen])
        own[:] = unit(bridged(own, seen, clip.fps))
    translations = bridged(clip.translations, np.asarray(~lost.all(axis=1)), clip.fps)
    return replace(clip, rotations=rotations, translations=translations)


def _jitter(turns: Array) -> Array:
    """Each joint's jitter in quaternion components, three of which each hold half an angle."""
    return noise_in(turns, np.radians(_MOST_NOISE) / 2)


def _noise(take: Take, clip: Clip) -> float:
    """The usual jitter of the arms or of the fingers in degrees, or 0 if both are quiet."""
    arms, fingers = take.body.joints(_ARMS), take.body.joints(_DIGITS[4::6])
    jitter = (
        np.degrees(_jitter(quat.continuous(clip.rotations.take(arms + fingers, 1)))) * 4 / 3**0.5
    )
    for own, quiet in ((jitter[: len(arms)], _QUIET_ARMS), (jitter[len(arms) :], _QUIET_FINGERS)):
        if (
            len(own)
            and (usual := float(np.sort(own)[len(own) // 2])) > quiet * max(1, 60 / clip.fps) ** 2
        ):
            return usual
    return 0.0


def _denoised(clip: Clip) -> Clip:
    turns = quat.continuous(clip.rotations)
    noise = _MARGIN * _jitter(turns)
    return replace(clip, rotations=unit(denoised(turns, clip.fps, noise, _SLOWEST_NOISE)))
