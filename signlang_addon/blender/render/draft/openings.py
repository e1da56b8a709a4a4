"""Which triangles can be seen from behind. Leaving out the others' backs saves a third of the drawing.

A shell that faces outwards shows its inside only through its openings, such as a sleeve's ends.
"""

import numpy as np

from ....motion.vector import Array

_MOST_OPENINGS = 16  # each takes four bits of one number
_FEWEST_TRIANGLES = 150  # of a shell that is worth the trouble
_BITS = np.array([[1], [2], [4], [8]], np.uint8)
_ONES = np.uint64(0x1111_1111_1111_1111)


def _islands(count: int, starts: Array, ends: Array) -> Array:
    """For each vertex, the lowest that these edges connect it with."""
    labels = np.arange(count)
    while (labels[starts] != labels[ends]).any():
        pairs = labels[starts], labels[ends]
        np.minimum.at(labels, np.maximum(*pairs), np.minimum(*pairs))
        while (labels != labels[labels]).any():
            labels = labels[labels]
    return labels


class Openings:
    """Of a mesh with vertices at `places`, and `triangles` of them that nothing shows through."""

    def __init__(self, places: Array, triangles: Array) -> None:
        count, triangles = len(places), triangles.astype(np.int64)
        starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
        shell = _islands(count, starts, ends)
        edges, uses = np.unique(starts * count + ends, return_counts=True)
        rim = ~np.isin(ends * count + starts, edges)
        starts, ends = starts[rim], ends[rim]
        opening = _islands(count, starts, ends)

        # With a lid on each opening, a shell that faces outwards has a positive volume.
        lidded = np.concatenate([triangles, np.stack([ends, starts, opening[starts]], axis=1)])
        volumes = np.linalg.det(places[lidded].astype(float))
        sound = np.bincount(shell[lidded[:, 0]], volumes, count) > 1e-9 * np.abs(volumes).sum()
        sound[shell[edges[uses > 1] // count]] = False  # some of its faces are flipped
        sizes = np.bincount(shell[triangles[:, 0]], minlength=count) * sound
        holes = np.bincount(shell[np.unique(opening[starts])], minlength=count)
        largest = np.argsort(-sizes)
        sound[largest[holes[largest].cumsum() > _MOST_OPENINGS]] = False
        self.enclosing = (sound & (sizes >= _FEWEST_TRIANGLES))[shell]  # by vertex

        rims = starts[self.enclosing[starts]]
        self.rims = rims[np.argsort(opening[rims])]
        self.firsts = np.unique(opening[self.rims], return_index=True)[1]

    def boxes(self, rims: Array) -> Array:
        """Round each opening, given where its `rims` are in the picture."""
        ends = (pick.reduceat(rims, self.firsts, axis=1) for pick in (np.minimum, np.maximum))
        return np.concatenate(list(ends)).T


def sides(spots: Array, boxes: Array) -> Array:
    """For each spot in the picture, four bits a box: which of the box's sides it lies beyond."""
    beyond = np.concatenate([spots < boxes[:, :2, None], spots > boxes[:, 2:, None]], axis=1)
    fours = np.full((_MOST_OPENINGS, spots.shape[1]), 15, np.uint8)
    fours[: len(boxes)] = (beyond.view(np.uint8) * _BITS).sum(axis=1, dtype=np.uint8)
    return np.stack(list(fours[::2] * np.uint8(16) | fours[1::2]), axis=1).view(np.uint64)[:, 0]


def reaching(shapes: Array, bits: Array) -> Array:
    """Those triangles or edges that are not wholly beyond a side of each box, by `sides`."""
    shared = np.bitwise_and.reduce(bits.take(shapes.T), axis=0)
    # This is the well-known test for whether any group of bits is all zeros.
    return shapes.compress((shared - _ONES) & ~shared & _ONES << np.uint64(3) != 0, axis=0)
