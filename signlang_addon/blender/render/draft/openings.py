"""Which triangles can be seen from behind. Leaving out the others' backs saves a third of the drawing.

A shell that faces outwards shows its inside only through its openings, such as a sleeve's ends.
"""

import numpy as np

from ....motion.vector import Array

_MOST_OPENINGS = 15  # each takes four bits of one number, and so does the box that is drawn
_FEWEST_TRIANGLES = 150  # of a shell that is worth the trouble
_CELLS = 256  # across the picture, by which a spot's bits are looked up
_LINES = np.concatenate([[-np.inf], np.linspace(-1, 1, _CELLS + 1), [np.inf]])  # between cells
_GROUPS = np.uint64(16) ** np.arange(16, dtype=np.uint64)[:, None]
FIRST = np.uint64(15)  # the bits of the first box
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
        opposite = ends * count + starts
        rim = edges.take(edges.searchsorted(opposite), mode="clip") != opposite
        starts, ends = starts[rim], ends[rim]
        opening = _islands(count, starts, ends)

        # With a lid on each opening, a shell that faces outwards has a positive volume.
        lidded = np.concatenate([triangles, np.stack([ends, starts, opening[starts]], axis=1)])
        first, second, third = places.astype(float)[lidded.T]
        volumes = (first * np.cross(second, third)).sum(axis=1)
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
    """For each spot in the picture, four bits a box: which of the box's sides it lies well beyond."""
    boxes, groups = boxes[..., None], _GROUPS[: len(boxes), None]
    beyond = (_LINES[1:] <= boxes[:, :2]) + np.uint64(2) * (_LINES[:-1] >= boxes[:, 2:])
    across, down = (beyond * groups).sum(axis=0, dtype=np.uint64)
    unused = np.uint64(2**64 - 16 ** len(boxes))
    cells = (spots * (_CELLS / 2) + (_CELLS / 2 + 1)).clip(0, _CELLS + 1).astype(np.intp)
    return (across | unused).take(cells[0]) | (down << np.uint64(2)).take(cells[1])


def reaching(shapes: Array, bits: Array) -> tuple[Array, Array]:
    """Which triangles or edges may reach into the first box of `sides`, and which into another."""
    shared = np.bitwise_and.reduce(bits.take(shapes.T), axis=0)
    others = shared | FIRST
    # The second is the well-known test for whether any group of bits is all zeros.
    return shared & FIRST == 0, (others - _ONES) & ~others & _ONES << np.uint64(3) != 0
