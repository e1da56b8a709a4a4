"""A character as plain data: in the world, at rest, in metres and with Z up."""

from collections.abc import Mapping
from typing import NamedTuple

from .bone_map import BoneMap
from .skeleton import Skeleton
from .vector import Array


class Patch(NamedTuple):
    """The triangles of one material."""

    triangles: Array  # (count, 3) indices of points
    colour: tuple[float, ...]  # sRGB
    picture: bytes = b""  # PNG or JPEG
    uvs: Array | None = None  # (count, 3, 2)
    colours: Array | None = None  # (count, 3, 3) in sRGB, if its corners have their own


class Morph(NamedTuple):
    mesh: str
    name: str
    indices: Array
    offsets: Array


class SkinnedMesh(NamedTuple):
    points: Array
    patches: list[Patch]
    # For each bone, the indices of the points that it moves and their weights.
    weights: Mapping[str, tuple[Array, ...]]
    morphs: list[Morph]


class Character(NamedTuple):
    skeleton: Skeleton
    bones: BoneMap
    skin: SkinnedMesh
    warnings: tuple[str, ...]
