"""An evaluated mesh as buffers for drawing, and which part of the picture its movement touches."""

# The stubs of the gpu module have no constructors.
# mypy: disable-error-code="call-arg, arg-type"

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import gpu
import numpy as np

from ....motion.vector import Array
from ..nodes import upstream
from .materials import Paint, paint_of
from .openings import Openings, reaching, sides

# Left, top, right and bottom, from -1 to 1 across the picture. This one is empty.
NOWHERE = np.array([np.inf, np.inf, -np.inf, -np.inf])
EVERYWHERE = np.array([-1.0, -1.0, 1.0, 1.0])
_COARSE = 0.01  # square metres of a triangle, above which light at its corners is too little


class Piece(NamedTuple):
    """The triangles that one call draws."""

    image: bpy.types.Image | None
    cut_out: bool
    one_sided: bool
    triangles: Array


def union(*boxes: Array) -> Array:
    return np.concatenate([np.min(boxes, axis=0)[:2], np.max(boxes, axis=0)[2:]])


def vertex_buffer(**attributes: Array) -> gpu.types.GPUVertBuf:
    layout = gpu.types.GPUVertFormat()
    for name, values in attributes.items():
        layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
    buffer = gpu.types.GPUVertBuf(layout, len(values))
    for name, values in attributes.items():
        buffer.attr_fill(name, np.ascontiguousarray(values, np.float32))
    return buffer


def _read(items: Any, name: str, width: int, kind: type = np.float32) -> Array:
    values: Array = np.empty((len(items), width), kind)
    items.foreach_get(name, values.ravel())
    return values


def corner_vertices(mesh: bpy.types.Mesh) -> Array:
    return _read(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)[:, 0]


def _uvs(mesh: bpy.types.Mesh, paint: Paint) -> Array:
    nodes = {node.type: node for node in reversed(upstream(paint.coordinates))}
    layer: Any = mesh.uv_layers.get(nodes["UVMAP"].uv_map) if "UVMAP" in nodes else None
    layer = layer or next((each for each in mesh.uv_layers if each.active_render), None)
    uvs = _read(layer.uv, "vector", 2) if layer else np.zeros((len(mesh.loops), 2))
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
    colours = _read(layer.data, "color", 4)[:, :3]
    return colours[vertices] if layer.domain == "POINT" else colours


def _areas(corners: Array) -> Array:
    """Of triangles in a plane, shaped (count, 3, 2)."""
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return np.abs(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]) / 2


class Model:
    """Corners that look alike are one drawn vertex. Only places and normals change with time."""

    def __init__(self, thing: bpy.types.Object, override: bpy.types.Material | None) -> None:
        mesh = thing.data
        self.topology = corner_vertices(mesh)
        self.smooth = mesh.normals_domain == "POINT"
        materials = [override or slot.material for slot in thing.material_slots] or [override]
        paints = [paint_of(material) for material in materials]
        self.plain = [m.name for m, paint in zip(materials, paints, strict=True) if paint.plain]
        triangles = _read(mesh.loop_triangles, "loops", 3, np.int32)
        slots = _read(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0]
        slots = slots.clip(0, len(paints) - 1)

        looks = np.zeros((len(self.topology), 13), np.float32)
        colours, finishes, uvs, normals, vertices = np.split(looks, [3, 7, 9, 12], axis=1)
        vertices[:, 0] = self.topology
        if not self.smooth:
            normals[:] = _read(mesh.corner_normals, "vector", 3).round(2) + 0.0  # no minus zero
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
        rows = looks.view(f"V{looks.strides[0]}")[:, 0]
        _, self.corners, drawn = np.unique(rows, return_index=True, return_inverse=True)
        drawn = drawn.astype(np.int32)
        self.vertices, self.uvs = self.topology[self.corners], uvs[self.corners]
        self.pieces = [Piece(*key, drawn[np.concatenate(own)]) for key, own in groups.items()]
        self.fixed = vertex_buffer(
            colour=colours[self.corners], finish=finishes[self.corners], uv=self.uvs
        )
        self.triangles = drawn[triangles].T.astype(np.intp)
        of_vertex = np.zeros(len(mesh.vertices), np.int32)
        of_vertex[self.topology] = drawn
        solid = [piece.triangles for piece in self.pieces if not piece.cut_out]
        places = _read(mesh.attributes["position"].data, "vector", 3)
        self.openings = Openings(
            places, self.vertices[np.concatenate([drawn[triangles[:0]], *solid])]
        )
        self.rims, self.enclosing = (
            of_vertex[self.openings.rims],
            self.openings.enclosing[self.vertices],
        )
        self.edges = None
        if any(paint.wired for paint in paints):
            used = _read(mesh.attributes[".corner_edge"].data, "value", 1, np.int32)
            self.edges = of_vertex[_read(mesh.edges, "vertices", 2, np.int32)[np.unique(used)]]
        largest = _read(mesh.loop_triangles, "area", 1).max()
        self.coarse = largest * thing.matrix_world.median_scale**2 > _COARSE
        self.state = np.full((6, len(self.corners)), np.nan, np.float32)  # places, then normals
        self.spots = np.full((2, len(self.corners)), np.nan, np.float32)  # in the picture
        self.seen: tuple[Array, ...] = ()
        self.ahead = False  # whether all of it is in front of the camera

    def follow(self, mesh: bpy.types.Mesh, matrix: Array, to_clip: Array) -> Array:
        """Take on the mesh's present shape, and return the box in which that changes anything."""
        places = _read(mesh.attributes["position"].data, "vector", 3)
        last, self.seen = self.seen, (places, matrix, to_clip)
        if last and all(map(np.array_equal, last, self.seen)):
            return NOWHERE
        if self.smooth:
            normals = _read(mesh.vertex_normals, "vector", 3).take(self.vertices, axis=0)
        else:
            normals = _read(mesh.corner_normals, "vector", 3).take(self.corners, axis=0)
        turn = matrix[:3, :3]
        # They turn normals as the inverse would, but for their length, and their sign in a mirror.
        cofactors = np.cross(turn[[1, 2, 0]], turn[[2, 0, 1]])
        self.mirrored = cofactors[0] @ turn[0] < 0
        state = np.empty_like(self.state)
        state[:3] = turn @ places.take(self.vertices, axis=0).T + matrix[:3, 3:]
        state[3:] = (-cofactors if self.mirrored else cofactors) @ normals.T
        clip = to_clip[:, :3] @ state[:3] + to_clip[:, 3:]
        before, was_ahead = self.spots, self.ahead
        self.spots, self.ahead = clip[:2] / np.maximum(clip[3], 1e-6), (clip[2] + clip[3]).min() > 0
        around = np.concatenate([self.spots.min(axis=1), self.spots.max(axis=1)])
        self.box = around if self.ahead else EVERYWHERE
        moved = (state != self.state).any(axis=0)
        if not moved.any():
            return NOWHERE
        self.state, self.moving = state, vertex_buffer(place=state[:3].T, normal=state[3:].T)
        if not self.ahead or not (was_ahead or np.isnan(before[0, 0])):
            return EVERYWHERE
        moved[self.triangles.compress(moved.take(self.triangles).any(axis=0), axis=1)] = True
        spots = np.concatenate([before, self.spots]).compress(moved, axis=1)
        low, high = spots.min(axis=1), spots.max(axis=1)
        return np.concatenate([np.fmin(low[:2], low[2:]), np.fmax(high[:2], high[2:])])

    def shapes(self, box: Array) -> Iterator[tuple[Piece | None, Array]]:
        """What may reach into a box: the triangles of each piece, then any edges.

        Only fronts get drawn, so a triangle whose back may be seen comes a second time, turned over.
        """
        in_box = open_to = np.zeros(len(self.corners), np.uint64)
        if self.ahead:
            in_box = sides(self.spots, box[None].astype(np.float32))
            openings = self.openings.boxes(self.spots[:, self.rims])
            open_to = sides(self.spots, openings) * self.enclosing
        for piece in self.pieces:
            fronts = reaching(piece.triangles, in_box)
            backs = fronts if piece.cut_out else reaching(fronts, open_to)
            yield piece, fronts if piece.one_sided else np.concatenate([fronts, backs[:, ::-1]])
        if self.edges is not None:
            yield None, reaching(self.edges, in_box)

    def texels_to_a_sample(self, piece: Piece, samples: tuple[int, int]) -> float:
        """Along one side, over most of what the piece covers."""
        covered = _areas(self.spots.T[piece.triangles]) * np.prod(samples) / 4
        texels = _areas(self.uvs[piece.triangles]) * np.prod(piece.image.size[:])
        return float(np.sqrt(texels.sum() / max(covered.sum(), 1e-9))) if self.ahead else 1.0
