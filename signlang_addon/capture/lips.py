"""Read the lips (Krivonos and Krak, equations 3 and 4).

NURBS curves are fitted to the inner contours of both lips. Their control points are the feature
vector, which is then explained as a mixture of visemes.
"""

import json

import numpy as np

from ..motion import quat
from ..motion.filtering import bridged, denoised, presence
from ..motion.vector import Array, X, Z, length, smoothstep
from ..support import resources
from ..support.caches import remembered
from .landmarks import PointGroup

# MediaPipe's numbers of the face's points. Each contour runs from the right corner to the left.
UPPER = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308]
LOWER = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308]
_OUTER, _INNER = [0, 17], [13, 14]  # the middle of each lip's edges
_RIGHT_EYE, _LEFT_EYE, _BROW, _UNDER_NOSE = 33, 263, 9, 2
_FACE_TILT = np.radians(3.8)  # of the line from under the nose to the brow, in an upright head

TEMPLATES = resources.DATA / "lips.json"
# In units of the distance between the eyes' outer corners: the opening below which a mouth is
# closed, the landmarks' noise, and the penalty that keeps a mixture to few visemes.
_CLOSED, _JITTER, _SPARING = 0.045, 0.003, 0.012
_THICKNESS = 2.0  # how much a lip's thickness counts beside a control point
_SPEAKING = 0.3  # A mouth whose weights never add up to this is only restless.

DEGREE, CONTROL_POINTS = 3, 5
_KNOTS = np.array([0, 0, 0, 0, 0.5, 1, 1, 1, 1])
_WEIGHTS = np.array([1, 0.8, 1, 0.8, 1])  # These let an open mouth be nearly an ellipse.


def head_turn(points: Array) -> Array:
    """The head's rotation, from points of the face that speech does not move."""
    across, up = (
        points[:, _LEFT_EYE] - points[:, _RIGHT_EYE],
        points[:, _BROW] - points[:, _UNDER_NOSE],
    )
    return quat.mul(quat.from_axes(across + 1e-9 * X, up + 1e-9 * Z), quat.about(X, _FACE_TILT))


def basis(t: Array) -> Array:
    """The rational basis functions at `t`, as (..., CONTROL_POINTS), by Cox and de Boor's recursion."""
    t = np.minimum(t, 1 - 1e-12)[..., None]
    values = ((_KNOTS[:-1] <= t) & (t < _KNOTS[1:])).astype(float)
    for degree in range(1, DEGREE + 1):
        rising = (t - _KNOTS[:-degree]) / np.maximum(_KNOTS[degree:] - _KNOTS[:-degree], 1e-12)
        values = rising[..., :-1] * values[..., :-1] + (1 - rising[..., 1:]) * values[..., 1:]
    values = values * _WEIGHTS
    return values / values.sum(axis=-1, keepdims=True)


def control_points(contours: Array) -> Array:
    """The control points of the curve that best fits each contour of (..., points, 2).

    The points are spaced along the curve by the lengths of the chords between them.
    """
    chords = np.cumsum(
        length(np.diff(contours, axis=-2, prepend=contours[..., :1, :])) + 1e-9, axis=-1
    )
    terms = basis((chords - chords[..., :1]) / (chords[..., -1:] - chords[..., :1]))
    normal = terms.swapaxes(-1, -2) @ terms + 1e-9 * np.eye(CONTROL_POINTS)
    return np.linalg.solve(normal, terms.swapaxes(-1, -2) @ contours)


def features(points: Array) -> Array:
    """Both curves' control points, and then each lip's thickness, in widths between the eyes' corners.

    The inner contours alone cannot tell lips that are pressed together from lips at rest.
    """
    used = points[:, [*UPPER, *LOWER, *_OUTER, *_INNER]]
    width = np.maximum(length(points[:, _LEFT_EYE] - points[:, _RIGHT_EYE]), 1e-9)
    front = (
        quat.rotate(quat.inverse(head_turn(points))[:, None], used)[..., ::2] / width[:, None, None]
    )
    contours = front[:, :22].reshape(-1, 2, 11, 2)
    curves = control_points(contours - contours[:, :1, ::10].mean(axis=2, keepdims=True))
    return np.hstack([curves.reshape(len(points), -1), length(front[:, 22:24] - front[:, 24:])])


@remembered(1)
def _templates() -> tuple[list[str], Array, Array]:
    """The visemes, the features of a mouth at rest, and how each viseme changes them."""
    measured = json.loads(TEMPLATES.read_text(encoding="utf-8"))
    rest = np.array(measured.pop("sil"))
    return list(measured), rest, np.array(list(measured.values())) - rest


def _opening(found: Array) -> Array:
    """From the lower curve's middle control point up to the upper's."""
    return found[:, 5] - found[:, 15]


def _at_rest(found: Array, usual: Array, fps: float) -> Array:
    """This person's mouth at rest: as it is while closed, or else a usual one."""
    is_closed, ends = _opening(found) < _CLOSED, np.abs(np.linspace(-1, 1, len(found))) > 0.7
    # Rounded lips may be closed too. People rest their mouths before and after a sign.
    closed = found[is_closed & ends if (is_closed & ends).sum() >= 3 else is_closed]
    own = np.median(closed, axis=0) if len(closed) else usual
    rest = usual + (own - usual) * min(1, len(closed) / (0.1 * fps))
    if not len(closed):  # lips differ too much in thickness to guess it
        rest[-2:] = np.quantile(found[:, -2:], 0.8, axis=0)
    return rest


def _as_curves(found: Array) -> Array:
    """Features as points along the two curves, which is how they are compared.

    A control point lies off its curve, and so magnifies the error that a turned head brings.
    """
    along = basis(np.linspace(0, 1, len(UPPER))) * np.sqrt(CONTROL_POINTS / len(UPPER))
    curves = along @ found[:, :-2].reshape(-1, 2, CONTROL_POINTS, 2)
    return np.hstack([curves.reshape(len(found), -1), found[:, -2:] * _THICKNESS])


def _mixture(changes: Array, shapes: Array) -> Array:
    """The weights of the fewest shapes that add up to each change: none negative, at most 1 in all."""
    normal, wanted = (
        shapes @ shapes.T,
        changes @ shapes.T - _SPARING * np.linalg.norm(shapes, axis=1),
    )
    weights = np.zeros_like(wanted)
    for _ in range(60):
        for shape, own in enumerate(normal):
            step = (wanted[:, shape] - weights @ own) / own[shape]
            weights[:, shape] = np.maximum(weights[:, shape] + step, 0)
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)


def viseme_weights(face: PointGroup, fps: float) -> dict[str, Array]:
    """The weight of each viseme's shape key in every frame.

    It is empty if the mouth stays at rest, so that the sign can be given a mouthing instead.
    """
    if not (seen := face.seen).any():
        return {}
    names, usual, shapes = _templates()
    found = np.zeros((len(seen), len(usual)))
    found[seen] = features(face.points[seen])
    changes = denoised(bridged(found, seen, fps), fps, _JITTER) - _at_rest(found[seen], usual, fps)
    weights = _mixture(_as_curves(changes), _as_curves(shapes)) * presence(seen, fps)[:, None]
    # Thin lips look like pressed ones, so that viseme counts only while the mouth is closed.
    pressed = weights[:, names.index("PP")]
    pressed *= 1 - smoothstep(_opening(changes), 0.02, _CLOSED)
    if (weights.sum(axis=1) - pressed).max() < _SPEAKING:
        return {}
    return {f"viseme_{name}": own for name, own in zip(names, weights.T, strict=True) if own.any()}
