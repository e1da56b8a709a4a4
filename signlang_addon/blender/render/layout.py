"""Where the signer and the programme lie in a picture of the programme's size."""

from typing import NamedTuple

from .video import Video

Size = tuple[int, int]

_MARGIN = 0.025  # between the signer and the picture's edges, as a share of its shorter side
_MOST_BESIDE = 0.5  # of the picture's longer side that a signer beside the programme takes


class Rectangle(NamedTuple):
    left: int
    top: int
    width: int
    height: int


class Arrangement(NamedTuple):
    signer: Rectangle
    programme: Rectangle


def even(length: float) -> int:
    """The nearest even length.

    Video stores one colour for each square of four pixels, so edges belong between squares.
    """
    return 2 * round(length / 2)


def signer_size(size: Size, shape: float, video: Video) -> Size:
    """The size of the signer's picture, which is `shape` times as wide as it is high."""
    room = list(map(float, size))
    if video.beside:
        room[size[1] > size[0]] *= _MOST_BESIDE
    height = min(video.signer_size / 100 * min(size), room[0] / shape, room[1])
    return max(even(height * shape), 2), max(even(height), 2)


def lay_out(size: Size, signer: Size, video: Video) -> Arrangement:
    """The boxes of the signer and the programme.

    Beside an upright programme means above or below it.
    """
    far = video.corner.endswith("right"), video.corner.startswith("bottom")
    spare = [whole - own for whole, own in zip(size, signer, strict=True)]
    if not video.beside:
        margins = [min(even(_MARGIN * min(size)), even(room / 2)) for room in spare]
        if video.transparent and far[1]:  # a figure that is cut at the waist stands on the edge
            margins[1] = 0
        left, top = (spare[i] - margins[i] if far[i] else margins[i] for i in (0, 1))
        return Arrangement(Rectangle(left, top, *signer), Rectangle(0, 0, *size))
    along = int(size[1] > size[0])
    width, height = (even(side * spare[along] / size[along]) for side in size)
    own = [even(room / 2) for room in spare]
    other = [even((size[0] - width) / 2), even((size[1] - height) / 2)]
    own[along], other[along] = (spare[along], 0) if far[along] else (0, signer[along])
    return Arrangement(
        Rectangle(own[0], own[1], *signer), Rectangle(other[0], other[1], width, height)
    )
