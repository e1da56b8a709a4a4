"""An evaluated mesh as buffers for drawing, and which part of the picture its movement touches."""

# The stubs of the gpu module have no constructors.
# mypy: disable-error-code="call-arg, arg-type"

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import gpu
import numpy as np

from ....motion.vector import Array
from ...rig.targets import numbers_of
from ..nodes import upstream
from .materials import Paint, paint_of
from .openings import FIRST, Openings, reaching, sides

# Left, top, right and bottom, from -1 to 1 across the picture. This one is empty.
NOWHERE = np.array([np.inf, np.inf, -np.inf, -np.inf])
EVERYWHERE = np.array([-1.0, -1.0, 1.0, 1.0])
_UNMOVED = np.eye(4, dtype=np.float32).tobytes()
_MOSTLY = 0.6  # If a greater share of a model has changed, all of it is drawn again.
_FEW = 1500  # Drawing fewer triangles than this is quicker than finding the hidden ones.
_COARSE = 0.01  # A triangle of more square metres is lit at every sample, not only at its corners.


class Piece(NamedTuple):
    """The triangles that one call draws."""

    image: bpy.types.Image | None
    cut_out: bool
    one_sided: bool
    triangles: Array


def union(*boxes: Array) -> Array:
    rows = np.array(boxes)
    return np.concatenate([rows[:, :2].min(axis=0), rows[:, 2:].max(axis=0)])


def vertex_buffer(**attributes: Array) -> gpu.types.GPUVertBuf:
    layout = gpu.types.GPUVertFormat()
    for name, values in attributes.items():
        layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
    buffer = gpu.types.GPUVertBuf(layout, len(values))
    for name, values in attributes.items():
        buffer.attr_fill(name, np.ascontiguousarray(values, np.float32))
    return buffer


def _order(shapes: Array) -> gpu.types.GPUIndexBuf:
    return gpu.types.GPUIndexBuf(type="TRIS" if shapes.shape[1] == 3 else "LINES", seq=shapes)


def corner_vertices(mesh: bpy.types.Mesh) -> Array:
    return numbers_of(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)[:, 0]


def _uvs(mesh: bpy.types.Mesh, paint: Paint) -> Array:
    nodes = {node.type: node for node in reversed(upstream(paint.coordinates))}
    layer: Any = mesh.uv_layers.get(nodes["UVMAP"].uv_map) if "UVMAP" in nodes else None
    layer = layer or next((each for each in mesh.uv_layers if each.active_render), None)
    uvs = numbers_of(layer.uv, "vector", 2) if layer else np.zeros((len(mesh.loops), 2))
    if "MAPPING" in nodes:
        shift, turn, scale = (np.array(s.default_value) for s in nodes["MAPPING"].inputs[1:4])
        cosine, sine = np.cos(turn[2]), np.sin(turn[2])
        uvs = (uvs * scale[:2]) @ np.array([[cosine, sine], [-sine, cosine]]) + shift[:2]
    return uvs


def _tints(mesh: bpy.types.Mesh, name: str, vertices: Array) -> Array:
    layers = mesh.color_attributes
    layer: Any = layers.get(name or layers.default_color_name)
    if layer is None:
        return np.ones((len(vertices), 3))
    colours = numbers_of(layer.data, "color", 4)[:, :3]
    return colours[vertices] if layer.domain == "POINT" else colours


def _areas(corners: Array) -> Array:
    """Of triangles in a plane, shaped (count, 3, 2)."""
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return np.abs(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]) / 2


def _alike(looks: Array, vertices: Array) -> tuple[Array, Array]:
    """One corner for each look of each vertex, and for every corner, which of these it is."""
    first = np.zeros(vertices.max() + 1, np.intp)
    first[vertices] = np.arange(len(vertices))
    like = first[vertices]
    # Sorting whole rows is slow, and most vertices have one look, so only the others are sorted.
    others = np.flatnonzero((looks != looks[like]).any(axis=1))
    rows = looks[others].view(f"V{looks.strides[0]}")[:, 0]
    _, firsts, kinds = np.unique(rows, return_index=True, return_inverse=True)
    like[others] = others[firsts[kinds]]
    corners = np.flatnonzero(like == np.arange(len(like)))
    return corners, corners.searchsorted(like).astype(np.int32)


class Model:
    """Corners that look alike are one drawn vertex. Only places and normals change with time."""

    def __init__(self, thing: bpy.types.Object, override: bpy.types.Material | None) -> None:
        mesh = thing.data
        self.topology = corner_vertices(mesh)
        self.smooth = mesh.normals_domain == "POINT"
        materials = [override or slot.material for slot in thing.material_slots] or [override]
        paints = [paint_of(material) for material in materials]
        self.plain = [m.name for m, paint in zip(materials, paints, strict=True) if paint.plain]
        triangles = numbers_of(mesh.loop_triangles, "loops", 3, np.int32)
        slots = numbers_of(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0]
        slots = slots.clip(0, len(paints) - 1)

        looks = np.zeros((len(self.topology), 13), np.float32)
        colours, finishes, uvs, normals, vertices = np.split(looks, [3, 7, 9, 12], axis=1)
        vertices[:, 0] = self.topology
        if not self.smooth:
            normals[:] = (
                numbers_of(mesh.corner_normals, "vector", 3).round(2) + 0.0
            )  # no minus zero
        groups: dict[tuple[bpy.types.Image | None, bool, bool], list[Array]] = {}
        for slot, paint in enumerate(paints):
            own = triangles[slots == slot]
            if paint.opacity < 0.5 or not len(own):  # such as a cornea, which must not hide the eye
                continue
            groups.setdefault((paint.image, paint.cut_out, paint.one_sided), []).append(own)
            colours[own] = paint.colour
            finishes[own] = max(paint.roughness, 0.35) ** 4, 0.08 * paint.specular, paint.glows, 0
            if paint.attribute is not None:
                colours[own] *= _tints(mesh, paint.attribute, self.topology)[own]
            if paint.image:
                uvs[own] = _uvs(mesh, paint)[own]
        self.corners, drawn = _alike(looks, self.topology)
        self.vertices, self.uvs = self.topology[self.corners], uvs[self.corners]
        self.pieces = [Piece(*key, drawn[np.concatenate(own)]) for key, own in groups.items()]
        self.fixed = vertex_buffer(
            colour=colours[self.corners], finish=finishes[self.corners], uv=self.uvs
        )
        self.triangles = drawn[triangles].T.astype(np.intp)
        of_vertex = np.zeros(len(mesh.vertices), np.int32)
        of_vertex[self.topology] = drawn
        solid = [piece.triangles for piece in self.pieces if not piece.cut_out]
        places = numbers_of(mesh.attributes["position"].data, "vector", 3)
        self.openings = Openings(
            places, self.vertices[np.concatenate([drawn[triangles[:0]], *solid])]
        )
        self.rims, self.enclosing = (
            of_vertex[self.openings.rims],
            self.openings.enclosing[self.vertices],
        )
        self.edges = None
        if any(paint.wired for paint in paints):
            used = numbers_of(mesh.attributes[".corner_edge"].data, "value", 1, np.int32)
            ends = numbers_of(mesh.edges, "vertices", 2, np.int32)[np.unique(used)]
            self.edges = _order(of_vertex[ends])
        largest = numbers_of(mesh.loop_triangles, "area", 1).max()
        self.coarse = largest * thing.matrix_world.median_scale**2 > _COARSE
        self.kept = np.where(self.enclosing, ~np.uint64(0), FIRST)  # the others are open everywhere
        self.whole = [_order(piece.triangles) for piece in self.pieces]
        self.state = np.full((2, len(self.corners), 3), np.nan, np.float32)  # places and normals
        self.spots = np.full((2, len(self.corners)), np.nan, np.float32)  # in the picture
        self.seen: tuple[bytes, ...] = ()
        self.box, self.mirrored = NOWHERE, False
        self.ahead = False  # whether all of it is in front of the camera

    def follow(self, mesh: bpy.types.Mesh, matrix: Array, to_clip: Array) -> Array:
        """Take on the mesh's present shape, and return the box in which that changes anything."""
        places = numbers_of(mesh.attributes["position"].data, "vector", 3)
        last, self.seen = self.seen, (places.tobytes(), matrix.tobytes(), to_clip.tobytes())
        if last == self.seen:
            return NOWHERE
        if last[1:2] != self.seen[1:2]:
            turn = matrix[:3, :3]
            # They turn normals as the inverse would, but for their length and a mirror's sign.
            cofactors = np.cross(turn[[1, 2, 0]], turn[[2, 0, 1]])
            self.mirrored = cofactors[0] @ turn[0] < 0
            self.turns = np.stack([turn.T, -cofactors.T if self.mirrored else cofactors.T])
        if self.smooth:
            normals = numbers_of(mesh.vertex_normals, "vector", 3).take(self.vertices, axis=0)
        else:
            normals = numbers_of(mesh.corner_normals, "vector", 3).take(self.corners, axis=0)
        state = np.stack([places.take(self.vertices, axis=0), normals])
        if self.seen[1] != _UNMOVED:
            state = state @ self.turns
            state[0] += matrix[:3, 3]
        clip = to_clip[:, :3] @ state[0].T + to_clip[:, 3:]
        before, was_ahead, was_in = self.spots, self.ahead, self.box
        self.spots, self.ahead = clip[:2] / np.maximum(clip[3], 1e-6), (clip[2] + clip[3]).min() > 0
        around = np.concatenate([self.spots.min(axis=1), self.spots.max(axis=1)])
        self.box = around if self.ahead else EVERYWHERE
        differs = state != self.state
        count = np.count_nonzero(differs)
        if not count:
            return NOWHERE
        self.state, self.moving = state, vertex_buffer(place=state[0], normal=state[1])
        if count > _MOSTLY * differs.size or not self.ahead or not was_ahead:
            return union(was_in, self.box)
        moved = np.logical_or.reduce(list((differs[0] | differs[1]).T))
        moved[self.triangles.compress(moved.take(self.triangles).any(axis=0), axis=1)] = True
        spots = np.concatenate([before, self.spots]).compress(moved, axis=1)
        low, high = spots.min(axis=1), spots.max(axis=1)
        return np.concatenate([np.fmin(low[:2], low[2:]), np.fmax(high[:2], high[2:])])

    def shapes(self, box: Array) -> Iterator[tuple[Piece | None, bool, gpu.types.GPUIndexBuf]]:
        """What may reach into a box: triangles of each piece, and whether only their fronts show.

        Any edges come last, with no piece.
        """
        if (self.box[:2] > box[2:]).any() or (self.box[2:] < box[:2]).any():
            return
        bits = None
        for piece, whole in zip(self.pieces, self.whole, strict=True):
            if not self.ahead or len(piece.triangles) < _FEW:
                yield piece, piece.one_sided, whole
                continue
            if bits is None:
                boxes = np.concatenate([[box], self.openings.boxes(self.spots[:, self.rims])])
                bits = sides(self.spots, boxes) & self.kept
            seen, opened = reaching(piece.triangles, bits)
            backs = (opened | piece.cut_out) & (not piece.one_sided)
            for fronts_only, chosen in ((True, seen & ~backs), (False, seen & backs)):
                if chosen.any():
                    yield piece, fronts_only, _order(piece.triangles.compress(chosen, axis=0))
        if self.edges is not None:
            yield None, False, self.edges

    def texels_to_a_sample(self, piece: Piece, samples: Array) -> float:
        """How many of the image's pixels fall on one sample, along one side and on average."""
        covered = _areas(self.spots.T[piece.triangles]) * np.prod(samples) / 4
        texels = _areas(self.uvs[piece.triangles]) * np.prod(piece.image.size[:])
        return float(np.sqrt(texels.sum() / max(covered.sum(), 1e-9))) if self.ahead else 1.0
