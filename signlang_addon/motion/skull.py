"""Where a head is within all that moves with it, such as a cap, a tall hat or horns.

Places on the face are measured from the chin and the crown. Were a cap's peak taken for the face,
a sign at the chin would be made at the forehead, where it means something else.
"""

import numpy as np

from .vector import Array

# Metres, on a body of usual size.
_FACE_DEPTH = 0.07  # behind the tip of the nose, within which the chin lies
_EYE_LEVEL = 0.045  # above the head's joint; what is worn on top comes no lower
_LEAST_SKULL = 0.09  # above that joint
_WELD = 1e-4
# Shares of the height above that joint: below which the nose is, and which a hat leaves to the head.
_NOSE, _BARE = 0.35, 0.3
_HAIR = 0.11  # the share of a bare head's height that hair or a hat may add to it


def skull_of(triangles: Array, joint_height: float, size: float) -> tuple[Array, float]:
    """The centre of the head and its height from chin to crown, in the body's axes."""
    base = max(joint_height, triangles[..., 2].min())
    points = _without_headwear(triangles, base, size).reshape(-1, 3)
    crown = points[:, 2].max()
    # The face fixes the centre, since hair can be of any length.
    low = points[points[:, 2] <= base + _NOSE * max(crown - base, 0)]
    nose = low[:, 1].min()
    chin = low[low[:, 1] < nose + _FACE_DEPTH * size, 2].min()
    crown = min(triangles[..., 2].max(), crown + _HAIR * (crown - chin))
    height = float(crown - chin)
    return np.array([0, nose + 0.46 * height, (chin + crown) / 2]), height


def _without_headwear(triangles: Array, base: float, size: float) -> Array:
    """Leave out the loose pieces that lie wholly above the eyes, if a head is left without them."""
    pieces, heights = _pieces(triangles), triangles[..., 2] - base
    reaching = np.isin(pieces, pieces[heights.min(axis=1) < _EYE_LEVEL * size])
    enough = heights[reaching].max() > max(_LEAST_SKULL * size, _BARE * heights.max())
    return triangles[reaching] if enough else triangles


def _pieces(triangles: Array) -> Array:
    """A number for each triangle, which those share that hang together. Files part them at seams."""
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
