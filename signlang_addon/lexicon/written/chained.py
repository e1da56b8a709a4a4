"""Solve linear equations in which each frame depends only on the two frames to either side.

The time grows with the count of frames alone, and every matrix is too small to start threads.
"""

import numpy as np

from ...motion.vector import Array


def solved(own: Array, next_to: Array, beyond: Array, right: Array) -> Array:
    """The (frames, n) unknowns of symmetric equations.

    `own` are the (frames, n, n) blocks on the diagonal. `next_to` and `beyond` are the factors that
    tie each unknown to itself one and two frames later.
    """
    frames, size = right.shape
    count, each = (frames + 1) // 2, np.eye(size)

    def in_pairs(values: Array, filling: Array | float = 0) -> tuple[Array, Array]:
        whole = np.full((2 * count, *values.shape[1:]), filling, float)
        whole[: len(values)] = values
        return whole[::2], whole[1::2]

    # Taken in pairs, the frames depend only on the pair to either side.
    diagonal, upper = np.zeros((2, count, 2 * size, 2 * size))
    early, late = slice(size), slice(size, None)
    diagonal[:, early, early], diagonal[:, late, late] = in_pairs(own, each)
    within, upper[:, late, early] = in_pairs(next_to[:, None, None] * each)
    diagonal[:, early, late] = diagonal[:, late, early] = within
    upper[:, early, early], upper[:, late, late] = in_pairs(beyond[:, None, None] * each)
    return _reduced(diagonal, upper, np.hstack(in_pairs(right))[..., None]).reshape(-1, size)[
        :frames
    ]


def _reduced(diagonal: Array, upper: Array, right: Array) -> Array:
    """By cyclic reduction, which takes out every second block. The last of `upper` is zero."""
    if len(diagonal) == 1:
        return np.linalg.solve(diagonal, right)
    odd, kept = len(diagonal) // 2, (len(diagonal) + 1) // 2
    before, after = upper[: 2 * odd : 2], upper[1::2]
    inverse = np.linalg.inv(diagonal[1::2])
    back, on, alone = inverse @ before.swapaxes(1, 2), inverse @ after, inverse @ right[1::2]
    even, even_upper, even_right = diagonal[::2].copy(), 0 * upper[::2], right[::2].copy()
    even[:odd] -= before @ back
    even[1:] -= (after.swapaxes(1, 2) @ on)[: kept - 1]
    even_upper[:odd] = -before @ on
    even_right[:odd] -= before @ alone
    even_right[1:] -= (after.swapaxes(1, 2) @ alone)[: kept - 1]
    found = np.zeros((len(right) + 1, *right.shape[1:]))
    found[: len(right) : 2] = _reduced(even, even_upper, even_right)
    found[1 : 2 * odd : 2] = alone - back @ found[: 2 * odd : 2] - on @ found[2::2][:odd]
    return found[:-1]
