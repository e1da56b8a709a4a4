"""Follow a signer from picture to picture with MediaPipe's networks, but without MediaPipe.

The steps and their numbers are those of MediaPipe's holistic graph, which the networks were trained
for. The body says where to look for the hands and the face. Only the process that reads a video
imports this.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..motion.vector import Array
from .landmarks import BODY_POINTS, FACE_POINTS, HAND_POINTS
from .networks import FaceMesh, Network, cut_out
from .regions import Region, around, axes, bounding, heading

_WRISTS = (15, 16)  # left and right; the little finger's and the index's knuckles follow in pairs
_PALM = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_RATE = 30  # MediaPipe smooths as if every video had this rate


def _sigmoid(odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(odds, -80, 80)))


def _look(network: Network | FaceMesh, picture: Array, region: Region) -> list[Array]:
    part = cut_out(picture, region.matrix(network.side), network.side, cv2.BORDER_REPLICATE)
    return network(part / np.float32(255))


class _Detector:
    """Finds one body or face. `grids` has each stride, with its number of guesses in a cell."""

    def __init__(self, model: Path, grids: dict[int, int]) -> None:
        self._network = Network(model.read_bytes())
        cells = []
        for stride, guesses in grids.items():
            steps = np.arange(stride / 2, self._network.side, stride)
            cells.append(np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2).repeat(guesses, 0))
        self._anchors = np.concatenate(cells)

    def __call__(self, picture: Array, region: Region) -> Array | None:
        """Its key points: the mean of the best guess and of those that overlap it."""
        side = self._network.side
        found, odds = self._network(cut_out(picture, region.matrix(side), side) / 127.5 - 1)
        if not (likely := odds[:, 0] > 0).any():
            return None
        found, scores = found[likely].reshape(likely.sum(), -1, 2), _sigmoid(odds[likely, 0])
        sizes, points = found[:, 1], found + self._anchors[likely, None]
        low, high, best = points[:, 0] - sizes / 2, points[:, 0] + sizes / 2, scores.argmax()
        shared = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(axis=1)
        same = shared > 0.3 * (sizes.prod(axis=1) + sizes[best].prod() - shared)
        same[best] = True
        return region.placed(np.average(points[same, 2:], axis=0, weights=scores[same]), side)


def _sharpened(points: Array, heat: Array, side: int) -> Array:
    """Move each point to the centre of its heat map's peak, where there is a clear peak."""
    count, steps = len(heat), np.arange(len(heat))
    cells = (points[:, :2] * count / side).astype(int)
    near = np.abs(steps[:, None, None] - cells) <= 4
    weights = _sigmoid(heat) * near[:, None, :, 1] * near[None, :, :, 0]
    clear = (weights.max(axis=(0, 1)) >= 0.5) & ((cells >= 0) & (cells < count)).all(axis=1)
    sums = np.column_stack([steps @ weights.sum(axis=0), steps @ weights.sum(axis=1)])
    points[clear, :2] = sums[clear] / weights.sum(axis=(0, 1))[clear, None] * side / count
    return points


class _BodyFinder:
    def __init__(self, models: Path) -> None:
        self._detector = _Detector(models / "pose_detection.tflite", {8: 2, 16: 2, 32: 6})
        self._network = Network((models / "pose_landmark_full.tflite").read_bytes())
        self._ends: Array | None = None  # the hips, and a point above the head
        self._speed = np.zeros((2, 2))

    def __call__(self, picture: Array) -> tuple[Array, Array] | None:
        """The points in pixels and in metres, each with how visible it is."""
        before, self._ends = self._ends, None
        size = np.array(picture.shape[1::-1], float)
        ends = (
            self._detector(picture, Region(size / 2, size).squared(1)) if before is None else before
        )
        if ends is None:
            return None
        region, side = around(ends[0], ends[1]).squared(1.25), self._network.side
        points, presence, _, heat, world = _look(self._network, picture, region)
        if presence.item() <= 0.5:
            return None
        points, world = points.reshape(-1, 5), world.reshape(-1, 3)[:BODY_POINTS]
        seen, placed = (
            _sigmoid(points[:BODY_POINTS, 3:4]),
            region.placed(_sharpened(points, heat, side), side),
        )
        self._ends = self._steadied(before, placed[BODY_POINTS : BODY_POINTS + 2, :2])
        world[:, :2] = world[:, :2] @ axes(region.turn).T
        return np.hstack([placed[:BODY_POINTS], seen]), np.hstack([world, seen])

    def _steadied(self, before: Array | None, ends: Array) -> Array:
        """A one-euro filter keeps the region still while the body is, since jitter feeds back."""
        if before is None:
            self._latest, self._speed = ends, np.zeros((2, 2))
            return ends

        def share(hertz: Array | float) -> Array | float:
            return 1 / (1 + _RATE / (2 * np.pi * hertz))

        speed = (ends - self._latest) * _RATE / max(around(*ends).size[0], 1)
        self._latest, self._speed = ends, self._speed + share(1) * (speed - self._speed)
        return before + share(0.01 + 10 * np.abs(self._speed)) * (ends - before)


class _Leeway(NamedTuple):
    """How far a region from the last picture's points may differ from a fresh one and be kept."""

    degrees: float
    shift: float
    growth: float
    share: float  # of the fresh one, in which those points must lie

    def choose(self, fresh: Region, last: Array | None, own: Callable[[Array], Region]) -> Region:
        if last is None:
            return fresh
        kept = own(last)
        close = (
            np.cos(kept.turn - fresh.turn) >= np.cos(np.radians(self.degrees))
            and fresh.holds(kept.centre[None], 2 * self.shift)
            and abs(kept.size[0] - fresh.size[0]) <= self.growth * fresh.size[0]
        )
        return kept if close and fresh.holds(last, self.share) else fresh


def _hand_region(points: Array) -> Region:
    knuckles = (points[5] + points[13] + 2 * points[9]) / 4
    return bounding(points[_PALM], heading(points[0], knuckles) + np.pi / 2).squared(2, 0.1)


def _face_region(points: Array) -> Region:
    return bounding(points)._replace(turn=heading(points[33], points[263])).squared(1.5)


class _HandFinder:
    def __init__(self, models: Path) -> None:
        self._framer = Network((models / "hand_recrop.tflite").read_bytes())
        self._network = Network((models / "hand_landmark_full.tflite").read_bytes())

    def __call__(self, picture: Array, body: Array, wrist: int, last: Array | None) -> Array | None:
        if body[wrist, 3] <= 0.1:
            return None
        knuckles = (2 * body[wrist + 4] + body[wrist + 2]) / 3
        rough = around(knuckles, 2 * knuckles - body[wrist]).squared(2.7, 0.1)
        ends = _look(self._framer, picture, rough)[0].reshape(2, 2)
        middle, base = rough.placed(ends, self._framer.side)
        fresh = around(middle, 2 * middle - base).squared(1, 0.1)
        region = _Leeway(40, 0.2, 0.4, 0.9).choose(fresh, last, _hand_region)
        points, presence, *_ = _look(self._network, picture, region)
        if presence.item() <= 0.5:
            return None
        return region.placed(points.reshape(-1, 3) / [1, 1, 0.4], self._network.side)


class _FaceFinder:
    def __init__(self, models: Path) -> None:
        self._detector = _Detector(models / "face_detection_short_range.tflite", {8: 2, 16: 6})
        self._network = FaceMesh(models / "face_landmark_with_attention.tflite")

    def __call__(self, picture: Array, body: Array, last: Array | None) -> Array | None:
        rough = bounding(body[:11])._replace(turn=heading(body[5], body[2])).squared(3)
        if (marks := self._detector(picture, rough)) is None:
            return None
        fresh = bounding(marks)._replace(turn=heading(marks[0], marks[1])).squared(2, 0.1)
        region = _Leeway(15, 0.1, 0.3, 0.8).choose(fresh, last, _face_region)
        points, odds = _look(self._network, picture, region)
        return region.placed(points, self._network.side) if odds.item() > 0 else None


class Tracker:
    """Is called with each RGB picture, and gives its points as `holistic.py` lays them out."""

    def __init__(self, models: Path) -> None:
        self._body, self._face, self._hands = (
            _BodyFinder(models),
            _FaceFinder(models),
            _HandFinder(models),
        )
        self._last: list[Array | None] = [None] * 3

    def __call__(self, picture: Array) -> Array:
        if (found := self._body(picture)) is None:
            self._last = [None] * 3
            return np.zeros((2 * BODY_POINTS + FACE_POINTS + 2 * HAND_POINTS, 4))
        (body, world), (face, *hands) = found, self._last
        self._last = [
            self._face(picture, body, face),
            *(self._hands(picture, body, *own) for own in zip(_WRISTS, hands, strict=True)),
        ]
        parts = [
            np.zeros((count, 4)) if points is None else np.column_stack([points, np.ones(count)])
            for points, count in zip(
                self._last, (FACE_POINTS, HAND_POINTS, HAND_POINTS), strict=True
            )
        ]
        height, width = picture.shape[:2]
        return np.vstack([np.vstack([body, *parts]) / [width, height, width, 1], world])
