"""Small least-squares problems, many at once."""

from collections.abc import Callable

import numpy as np

from .vector import Array

_STEP = 1e-5
_SETTLED = 2e-4  # radians: a step this short is the last


def least_squares(residuals: Callable[[Array], Array], start: Array, steps: int) -> Array:
    """Minimise the squares of `residuals` by Gauss-Newton steps of limited length.

    `start` is (..., n) angles. `residuals` takes (trials, ..., n) and returns (trials, ..., m).
    It takes at most `steps`, whether or not they help, so the result follows the problem smoothly.
    """
    count = start.shape[-1]
    nudges = np.eye(count + 1, count, -1).reshape(count + 1, *[1] * (start.ndim - 1), count) * _STEP
    values = start
    for step in range(steps):
        trials = residuals(values + nudges)
        slopes = np.moveaxis((trials[1:] - trials[0]) / _STEP, 0, -2)
        normal = slopes @ np.swapaxes(slopes, -1, -2) + 1e-9 * np.eye(count)
        change = np.linalg.solve(normal, slopes @ trials[0][..., None])[..., 0]
        # Shrinking steps settle where a penalty that switches on and off would make them bounce.
        limit = 0.5 * 0.8**step
        longest = np.abs(change).max(-1, keepdims=True)
        values = values - change * (limit / np.maximum(longest, limit))
        if (longest < _SETTLED).all():
            break
    return values
