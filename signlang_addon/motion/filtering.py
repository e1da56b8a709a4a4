"""Mend measured signals: bridge drop-outs, drop spikes, and take noise out without blunting.

Signals are (frames, ..., n), and the n numbers of a point or a rotation are judged together.
"""

import numpy as np

from . import quat
from .vector import Array, smoothstep, unit

LONGEST_BRIDGE = 0.6  # seconds; across a longer gap, nothing says where a hand went
_LEAVING = 0.35  # seconds that a lost hand takes to sink to rest


def _neighbours(seen: Array) -> tuple[Array, Array]:
    """For each frame, the nearest seen frames before and after. At an end, both are the same."""
    known, frames = np.flatnonzero(seen), np.arange(len(seen))
    before = known[np.maximum(np.searchsorted(known, frames, "right") - 1, 0)]
    return before, known[np.minimum(np.searchsorted(known, frames), len(known) - 1)]


def bridged(values: Array, seen: Array, fps: float) -> Array:
    """Fill the frames that were not seen. A short gap keeps the velocities at both of its ends."""
    if seen.all() or not seen.any():
        return values
    lost = np.flatnonzero(~seen)
    before, after = (frames[lost] for frames in _neighbours(seen))
    shape = (-1, *[1] * (values.ndim - 1))
    span = after - before
    t = ((lost - before) / np.maximum(span, 1) * (span > 0)).reshape(shape)
    earlier, later = np.maximum(before - 1, 0), np.minimum(after + 1, len(seen) - 1)
    reach = span * (span <= LONGEST_BRIDGE * fps + 1)
    leaving = (values[before] - values[earlier]) * (reach * seen[earlier]).reshape(shape)
    arriving = (values[later] - values[after]) * (reach * seen[later]).reshape(shape)
    filled = values.copy()
    filled[lost] = values[before] + (values[after] - values[before]) * smoothstep(t)
    filled[lost] += t * (1 - t) * (leaving * (1 - t) - arriving * t)
    return filled


def long_gaps(seen: Array, fps: float) -> Array:
    """The frames that are lost for too long to be bridged."""
    if not seen.any():
        return ~seen
    before, after = _neighbours(seen)
    frames = np.arange(len(seen))
    # A gap at either end has the same seen frame on both sides.
    span = np.where(
        before > frames, before, np.where(after < frames, len(seen) - after, after - before)
    )
    return ~seen & (span > LONGEST_BRIDGE * fps + 1)


def presence(seen: Array, fps: float) -> Array:
    """1 where a signal was seen or can be bridged, easing to 0 inside a long gap."""
    if seen.all() or not seen.any():
        return seen.astype(float)
    frames = np.arange(len(seen))
    away = np.abs(np.array(_neighbours(seen)) - frames).min(axis=0)
    return np.where(long_gaps(seen, fps), 1 - smoothstep(away / fps, 0, _LEAVING), 1.0)


def without_spikes(values: Array, seen: Array, leap: float) -> Array:
    """`seen`, less each frame in which (frames, n) values leap away by over `leap` and straight back."""
    known = np.flatnonzero(seen)
    steps, around = (np.linalg.norm(values[known[n:]] - values[known[:-n]], axis=1) for n in (1, 2))
    kept = seen.copy()
    kept[known[1:-1]] = np.minimum(steps[:-1], steps[1:]) < np.maximum(leap, 2 * around)
    return kept


def _blurred(values: Array, step: int, beyond: str = "odd") -> Array:
    ends = [(step, step)] + [(0, 0)] * (values.ndim - 1)
    padded = np.pad(values, ends, "reflect", reflect_type=beyond)  # type: ignore[call-overload]
    return (padded[: -2 * step] + 2 * values + padded[2 * step :]) / 4


def noise_in(values: Array, most: float) -> Array:
    """The jitter of each number, from its fourth differences where the signal is calmest."""
    if len(values) < 8:
        return np.zeros(values.shape[1:-1])
    steps = np.diff(values, 4, axis=0)
    squares = np.sort(np.einsum("...i,...i->...", steps, steps), axis=0) / (70 * steps.shape[-1])
    below, share = divmod(0.3 * (len(squares) - 1), 1)  # np.quantile is several times as slow
    calm = squares[int(below)] * (1 - share) + squares[int(below) + 1] * share
    return np.minimum(np.sqrt(calm / 0.45), most)


def denoised(values: Array, fps: float, noise: Array | float, seconds: float = 1 / 12) -> Array:
    """Split a signal by tempo, and keep each part as far as it stands out from the noise.

    Smoothing would round off a tap or a quick turn. Here they pass whole, and a hold becomes still.
    What changes more slowly than in about these `seconds` is kept as it is.
    """
    result, power = np.zeros_like(values), 0.375 * np.asarray(noise) ** 2 + 1e-18
    step = 1
    while step < len(values) and step <= max(1, fps * seconds):
        smoother = _blurred(values, step)
        detail = values - smoother
        strength = _blurred((detail**2).mean(axis=-1), step, "even")
        result += detail * smoothstep(strength / power, 1.5, 5)[..., None]
        values, power, step = smoother, power * (0.23 if step == 1 else 0.45), step * 2
    return result + values


def smoothed(values: Array, fps: float, seconds: float) -> Array:
    """Plain smoothing over about that time, for what is too poorly measured to follow closely."""
    step = 1
    while step < len(values) and step <= max(1, seconds * fps / 2):
        values, step = _blurred(values, step, "even"), step * 2
    return values


def mended(values: Array, seen: Array, fps: float, most_noise: float) -> Array:
    """Bridge and denoise, by the noise that the signal itself shows."""
    return denoised(bridged(values, seen, fps), fps, noise_in(values[seen], most_noise))


def mended_rotations(rotations: Array, seen: Array, fps: float, most_radians: float) -> Array:
    if not seen.any():
        return quat.identity(len(seen))
    rotations = rotations.copy()
    rotations[seen] = quat.continuous(rotations[seen])
    seen = without_spikes(rotations, seen, 0.5)  # about 60 degrees
    return unit(mended(rotations, seen, fps, most_radians / 2))
