"""The geometry and the look of a Shape node."""

import base64
import binascii
import re
from functools import lru_cache

import numpy as np

from ...motion.character import Surface
from ...motion.vector import Array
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
    """Points and triangles. Each of them is an outline that is turned about Y."""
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


def mesh(node: Node, points: int) -> tuple[Array, Array | None]:
    """Triangles as indices of so many points, and their texture coordinates."""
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
    return indices[corners], uvs[own[corners]] if mapped else None


def surface(
    shape: Node, geometry: Node, triangles: Array, uvs: Array | None
) -> tuple[Surface, str]:
    """Also return the address of a picture that is not in the file."""
    look = shape.first("Appearance") or Node("")
    material = look.first("Material", "PhysicalMaterial") or Node("")
    name = "baseColor" if material.kind == "PhysicalMaterial" else "diffuseColor"
    colour = material.vector(name, 0.8, 0.8, 0.8)
    if (colours := geometry.first("Color")) and len(listed := colours.numbers("color", 3)):
        colour = listed.mean(axis=0)
    texture = look.first("ImageTexture") or material.first("ImageTexture") or Node("")
    picture, outside = _picture(texture.fields.get("url", ""))
    picture = b"" if uvs is None else picture
    return Surface(triangles, tuple(colour.clip(0, 1).tolist()), picture, uvs), outside


@lru_cache(16)
def _picture(url: str) -> tuple[bytes, str]:
    if not (found := _EMBEDDED.search(url)):
        return b"", url.strip('" ').partition('"')[0][:80]
    try:
        return base64.b64decode(found[1]), ""
    except binascii.Error as error:
        raise SignLangError(f"a picture in the file is damaged: {error}.") from error
