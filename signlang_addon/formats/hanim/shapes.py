"""The geometry and the look of a Shape node."""

import base64
import binascii
import re
from functools import lru_cache

import numpy as np

from ...motion import quat
from ...motion.character import Patch
from ...motion.vector import Array, Y, Z, cross, dot, length, unit
from ...support.errors import SignLangError
from .nodes import Node

COORDINATES = ("Coordinate", "CoordinateDouble")
MESHES = (
    "IndexedFaceSet",
    "IndexedTriangleSet",
    "IndexedTriangleFanSet",
    "IndexedTriangleStripSet",
    "IndexedQuadSet",
    "TriangleSet",
    "QuadSet",
)
SOLIDS = ("Box", "Sphere", "Cylinder", "Cone")
_EMBEDDED = re.compile(
    r"data:image/(?:png|jpeg)(?:;[\w=-]{1,40}){0,3};base64,([\w+/=\s]+)", re.ASCII
)


def solid(node: Node) -> tuple[Array, Array]:
    """The points and triangles of a simple solid, made by turning its outline about Y."""
    (radius,), (height,) = node.vector("radius", 1), node.vector("height", 2) / 2
    around, size = 16, np.ones(3)
    if node.kind == "Sphere":
        tilts = np.linspace(0, np.pi, 9)
        outline = radius * np.stack([np.sin(tilts), np.cos(tilts)], axis=1)
    else:
        top, bottom = (
            (0, *node.vector("bottomRadius", 1)) if node.kind == "Cone" else (radius, radius)
        )
        if node.kind == "Box":
            around, size, top, bottom, height = (
                4,
                node.vector("size", 2, 2, 2) / 2,
                2**0.5,
                2**0.5,
                1,
            )
        outline = np.array([[0, height], [top, height], [bottom, -height], [0, -height]])
    turns, (out, up) = (np.arange(around) + 0.5) * 2 * np.pi / around, outline.T[..., None]
    points = np.stack(np.broadcast_arrays(out * np.sin(turns), up, out * np.cos(turns)), axis=-1)
    grid = np.arange(len(outline) * around).reshape(-1, around)
    beside = np.roll(grid, -1, axis=1)
    corners = [grid[:-1], grid[1:], beside[1:], grid[:-1], beside[1:], beside[:-1]]
    return points.reshape(-1, 3) * size, np.stack(corners, axis=-1).reshape(-1, 3)


def mesh(node: Node, points: int) -> tuple[Array, Array | None, Array | None]:
    """Triangles as indices of so many points, and the texture coordinates and colours of their corners."""
    name = "coordIndex" if node.kind == "IndexedFaceSet" else "index"
    indices = node.numbers(name)[:, 0].astype(int) if "Indexed" in node.kind else np.arange(points)
    if indices.max(initial=-1) >= points:
        raise SignLangError(f"an {node.kind} uses point {indices.max()}, and has only {points}.")
    numbers = np.arange(len(indices))
    if node.kind.endswith(("TriangleSet", "QuadSet")):
        starts = numbers - numbers % (4 if "Quad" in node.kind else 3)
    else:
        starts = np.maximum.accumulate(np.where(indices < 0, numbers + 1, 0))
    last = numbers[numbers >= starts + 2]
    corners = np.stack([last - 2 if "Strip" in node.kind else starts[last], last - 1, last], axis=1)
    backwards = ("Strip" in node.kind) * (last - starts[last]) % 2 != node.is_false("ccw")
    corners[backwards] = corners[backwards, ::-1]
    corners = corners[(indices[corners] >= 0).all(axis=1)]
    mapping = node.first("TextureCoordinate")
    uvs = mapping.numbers("point", 2) if mapping else np.zeros((0, 2))
    own = node.numbers("texCoordIndex")[:, 0].astype(int)
    own = own if len(own) > corners.max(initial=0) else indices
    mapped = len(corners) and own[corners].min() >= 0 and own[corners].max() < len(uvs)
    faces = np.cumsum(starts == numbers) - 1
    colours = _colours(node, indices, corners, faces[corners.max(axis=1)])
    return indices[corners], uvs[own[corners]] if mapped else None, colours


def _colours(node: Node, indices: Array, corners: Array, faces: Array) -> Array | None:
    """By vertex or by face, each in its own order unless `colorIndex` gives another."""
    palette = node.first("Color", "ColorRGBA")
    if palette is None or not len(corners):
        return None
    listed = palette.numbers("color", 3 if palette.kind == "Color" else 4)[:, :3].clip(0, 1)
    own = node.numbers("colorIndex")[:, 0].astype(int)
    if node.is_false("colorPerVertex"):
        chosen = np.tile((own[faces] if len(own) > faces.max() else faces)[:, None], 3)
    else:
        chosen = (own if len(own) > corners.max() else indices)[corners]
    return listed[chosen] if 0 <= chosen.min() <= chosen.max() < len(listed) else None


def _outline(node: Node) -> tuple[Array, Array]:
    """An Extrusion's cross-section and its spine."""
    section, spine = node.numbers("crossSection", 2), node.numbers("spine", 3)
    square = np.array([[1.0, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]])
    return section if len(section) > 1 else square, spine if len(spine) > 1 else np.array(
        [0 * Y, Y]
    )


def extrusion_size(node: Node) -> int:
    section, spine = _outline(node)
    return len(section) * len(spine)


def extrusion(node: Node) -> tuple[Array, Array]:
    """Points and triangles of a cross-section that is drawn along a spine."""
    section, spine = _outline(node)
    closed = len(spine) > 2 and np.allclose(spine[0], spine[-1])
    before, after = (spine[-2], spine[1]) if closed else (spine[0], spine[-1])
    ahead, behind = np.vstack([spine[1:], after]) - spine, np.vstack([before, spine[:-1]]) - spine
    along, across = unit(ahead - behind), cross(ahead, behind)
    bends = np.flatnonzero(length(across) > 1e-12)
    if len(bends):  # Where the spine is straight, the cross-section lies as at the last bend.
        across = unit(across[bends])
        across[1:] *= np.cumprod(np.where(dot(across[1:], across[:-1]) < 0, -1, 1))[:, None]
        across = across[(np.searchsorted(bends, np.arange(len(spine)), "right") - 1).clip(0)]
    else:
        across = quat.rotate(quat.between(Y, along), Z)
    scales, turns = (
        np.vstack([listed, *[usual][: not len(listed)]]).take(range(len(spine)), 0, mode="clip")
        for listed, usual in (
            (node.numbers("scale", 2), [1, 1]),
            (node.numbers("orientation", 4), [0, 0, 1, 0]),
        )
    )
    flat = np.insert(section * scales[:, None], 1, 0, axis=-1)
    flat = quat.rotate(quat.from_vector(unit(turns[:, :3]) * turns[:, 3:])[:, None], flat)
    points = spine[:, None] + flat @ np.stack([cross(along, across), along, across], axis=1)
    grid = np.arange(points.size // 3).reshape(points.shape[:2])
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    triangles = [np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)]
    for name, ring in (("beginCap", grid[0, ::-1]), ("endCap", grid[-1])):
        if not node.is_false(name):
            ring = ring[: -1 if np.allclose(section[0], section[-1]) else None]
            triangles.append(np.stack(np.broadcast_arrays(ring[0], ring[1:-1], ring[2:]), axis=1))
    order = slice(None, None, -1 if node.is_false("ccw") else 1)
    return points.reshape(-1, 3), np.concatenate(triangles)[:, order]


def patch(
    shape: Node, triangles: Array, uvs: Array | None, colours: Array | None
) -> tuple[Patch, str]:
    """The shape's patch, and the address of its picture if that lies outside the file."""
    look = shape.first("Appearance") or Node("")
    material = look.first("Material", "PhysicalMaterial") or Node("")
    name = "baseColor" if material.kind == "PhysicalMaterial" else "diffuseColor"
    colour = material.vector(name, 0.8, 0.8, 0.8)
    texture = look.first("ImageTexture") or material.first("ImageTexture") or Node("")
    picture, outside = _picture(texture.fields.get("url", ""))
    picture = b"" if uvs is None else picture
    return Patch(triangles, tuple(colour.clip(0, 1).tolist()), picture, uvs, colours), outside


@lru_cache(16)
def _picture(url: str) -> tuple[bytes, str]:
    if not (found := _EMBEDDED.search(url)):
        return b"", url.strip('" ').partition('"')[0][:80]
    try:
        return base64.b64decode(found[1]), ""
    except binascii.Error as error:
        raise SignLangError(f"a picture in the file is damaged: {error}.") from error
