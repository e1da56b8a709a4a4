"""Where a head is within all that moves with it, such as a cap, a tall hat or horns.

Places on the face are measured from the chin and the crown. Were a cap's peak taken for the face,
a sign at the chin would be made at the forehead, where it means something else.
"""

import numpy as np

from .vector import Array

# Metres, on a body of usual size.
_FACE_DEPTH = 0.07  # behind the tip of the nose, within which the chin lies
_EYE_LEVEL = 0.045  # Anything that begins this far above the head's joint counts as headwear.
_LEAST_SKULL = 0.09  # A head reaches at least this far above its joint.
_WELD = 1e-4
# Shares of the height above the head's joint. The nose lies below the first, and a head without its
# hat must reach the second.
_NOSE, _BARE = 0.35, 0.3
_HAIR = 0.11  # the share of a bare head's height that hair or a hat may add to it
# Heights in girths, where the girth is the mean of a head's width and depth. The first is a usual
# head's. Across each range that follows, the extra height is put down more and more to a hat. The
# range is lower when eye bones show where the eyes are.
_USUAL, _DOUBTFUL, _DOUBTFUL_WITH_EYES = 1.33, (1.46, 1.6), (1.3, 1.4)
_EYES = 0.44  # the share of a head's height that lies below its eyes


def skull_of(
    triangles: Array, joint_height: float, size: float, eye_height: float | None = None
) -> tuple[Array, float]:
    """The centre of the head and its height from chin to crown, in the body's axes."""
    base = max(joint_height, triangles[..., 2].min())
    bare = _without_headwear(triangles, base, size)
    points = bare.reshape(-1, 3)
    top = points[:, 2].max()
    crown = _own_crown(bare, base, size, eye_height)
    # The face fixes the centre, since hair can be of any length.
    nose, chin = _face(points[points[:, 2] <= base + _NOSE * max(crown - base, 0)], size)
    if crown == top:
        crown = min(triangles[..., 2].max(), crown + _HAIR * (crown - chin))
    height = float(crown - chin)
    return np.array([0, nose + 0.46 * height, (chin + crown) / 2]), height


def _own_crown(triangles: Array, base: float, size: float, eye_height: float | None) -> float:
    """The height of the crown. A hat in the head's own mesh shows by making it too tall for its
    girth.
    """
    top, (chin, girth) = triangles[..., 2].max(), _lower_half(triangles, base, size)
    usual, doubtful = _USUAL * girth, _DOUBTFUL
    if eye_height is not None and (by_eyes := (eye_height - chin) / _EYES) > girth:
        usual, doubtful = by_eyes, _DOUBTFUL_WITH_EYES
    worn = np.interp((top - chin) / girth, doubtful, (0, 1))
    return float(top - worn * max(top - chin - usual, 0))


def _face(points: Array, size: float) -> tuple[float, float]:
    """How far back the tip of the nose is, and how high the chin."""
    nose = points[:, 1].min()
    return nose, points[points[:, 1] < nose + _FACE_DEPTH * size, 2].min()


def _lower_half(triangles: Array, base: float, size: float) -> tuple[float, float]:
    """The height of the chin, and the mean of the width and the depth of a head, up to its eyes.

    The level of the eyes is found from the chin upwards, so that a hat cannot affect it.
    """
    starts, ends = triangles.reshape(-1, 3), np.roll(triangles, 1, axis=1).reshape(-1, 3)
    level = min(base + _EYE_LEVEL * size, starts[:, 2].max())
    for _ in range(5):
        below = starts[:, 2] <= level
        cut = below != (ends[:, 2] <= level)  # a coarse mesh may have no corner near that level
        start, edge = starts[cut], ends[cut] - starts[cut]
        points = np.concatenate(
            [starts[below], start + edge * (level - start[:, 2:]) / edge[:, 2:]]
        )
        chin = _face(points, size)[1]
        girth = np.ptp(points[points[:, 2] >= min(base, points[:, 2].max()), :2], axis=0).mean()
        level = max(level, chin + _EYES * _USUAL * girth)
    return chin, max(girth, _WELD)


def _without_headwear(triangles: Array, base: float, size: float) -> Array:
    """Leave out the loose pieces that lie wholly above the eyes, if a head is left without them."""
    pieces, heights = _pieces(triangles), triangles[..., 2] - base
    reaching = np.isin(pieces, pieces[heights.min(axis=1) < _EYE_LEVEL * size])
    enough = heights[reaching].max() > max(_LEAST_SKULL * size, _BARE * heights.max())
    return triangles[reaching] if enough else triangles


def _pieces(triangles: Array) -> Array:
    """Label each triangle with its connected piece. Corners are welded, since files split seams."""
    cells = np.round(triangles.reshape(-1, 3) / _WELD).astype(np.int64)
    corners = np.unique(cells @ (1 << 40, 1 << 20, 1), return_inverse=True)[1].reshape(-1, 3)
    labels = np.arange(corners.max() + 1)
    while True:
        own = labels[corners]
        least = own.min(axis=1, keepdims=True)
        if (own == least).all():
            return least[:, 0]
        np.minimum.at(labels, own.ravel(), least.repeat(3))
        while (labels != labels[labels]).any():
            labels = labels[labels]
