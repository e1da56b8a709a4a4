"""Draw a scene frame after frame, redoing only the part of the picture that changed."""

# The stubs of the gpu module have no constructors.
# mypy: disable-error-code="call-arg, arg-type"

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import bpy
import gpu
import numpy as np

from ....motion.vector import Array
from ..pictures import Picture, srgb
from . import shaders
from .lighting import MOST_LAMPS, lamp_rows, sky_of, strongest
from .materials import shrunk_pixels
from .models import EVERYWHERE, NOWHERE, Model, Piece, corner_vertices, union, vertex_buffer

_REACH = 0.03  # metres over which a contact shadow falls, on a body of usual size
_SHOULDER = 0.75  # x / (x + this) is close to the curves of AgX and Filmic


class _Change(NamedTuple):
    """What a frame needs doing. Boxes are in the picture's pixels."""

    drawn: Array
    shaded: Array  # which is larger, since contact shadows reach beyond what moved
    uniforms: gpu.types.GPUUniformBuf
    lamps: int


class _Layer:
    """A texture to draw in, at some multiple of the picture's size."""

    def __init__(self, size: tuple[int, int], scale: int, depth: bool = False) -> None:
        self.scale, self.size = scale, (size[0] * scale, size[1] * scale)
        self.colour = gpu.types.GPUTexture(self.size, format="RGBA8")
        self.depth = gpu.types.GPUTexture(self.size, format="DEPTH_COMPONENT32F") if depth else None
        self.buffer = gpu.types.GPUFrameBuffer(color_slots=self.colour, depth_slot=self.depth)

    @contextmanager
    def drawing(self, pixels: Array) -> Iterator[None]:
        """Confine drawing to a box in the picture's pixels."""
        left, top, right, bottom = (pixels * self.scale).tolist()
        with self.buffer.bind():
            gpu.state.scissor_set(left, top, right - left, bottom - top)
            gpu.state.scissor_test_set(True)
            gpu.state.blend_set("NONE")
            gpu.state.depth_test_set("LESS_EQUAL" if self.depth else "NONE")
            gpu.state.depth_mask_set(bool(self.depth))
            try:
                yield
            finally:
                gpu.state.scissor_test_set(False)
                gpu.state.depth_test_set("NONE")
                gpu.state.depth_mask_set(False)
                gpu.state.face_culling_set("NONE")
                # Blender would take a new shader at a freed one's address for the one in use.
                gpu.shader.unbind()


class Painter:
    """Draws what the scene's camera sees. The graphics must have been started.

    Contact shadows are made to suit a `subject`, which is a place, and a body of `body_size`.
    """

    def __init__(self, scene: bpy.types.Scene, subject: Array, body_size: float = 1.0) -> None:
        self.scene, self.subject, self.reach = scene, subject, _REACH * body_size
        self.size = width, height = scene.render.resolution_x, scene.render.resolution_y
        room = gpu.capabilities.max_texture_size_get() >= 2 * max(self.size)
        self.samples = _Layer(self.size, 2 if room else 1, depth=True)
        self.resolved = _Layer(self.size, 1)
        # Shaders end with the painter: one that is left when Blender quits makes it crash.
        self.surface, self.resolver = cache(shaders.surface), shaders.resolve()
        corners = vertex_buffer(corner=np.array([(-1, -1), (3, -1), (-1, 3)]))
        self.whole = gpu.types.GPUBatch(type="TRIS", buf=corners)

        view = scene.view_settings
        # Workbench's exposure makes up for its dim studio light, which is not used here.
        self.gain = 1.0 if scene.render.engine == "BLENDER_WORKBENCH" else 2**view.exposure
        self.toned = view.view_transform in ("AgX", "Filmic")
        self.sky = sky_of(scene.world)
        seen = self.sky.colour * self.gain
        seen = srgb((seen / (seen + _SHOULDER) if self.toned else seen).clip(0, 1))
        self.background = np.zeros(4) if scene.render.film_transparent else np.append(seen, 1)
        self.picture: Picture = np.empty((height, width, 4), np.uint8)

        self.models: dict[Hashable, Model] = {}
        self.textures: dict[bpy.types.Image, gpu.types.GPUTexture] = {}
        self.plain: set[str] = set()  # materials that were beyond it
        self.uniforms, self.covered = b"", EVERYWHERE

    def draw(self) -> Picture:
        """The scene as it is now. The next call draws over the same array."""
        return next(self.pictures([None]))

    def pictures(self, steps: Iterable[object]) -> Iterator[Picture]:
        """The scene after each of the steps, such as changes of frame, all in the same array.

        Each is handed over only when the next has been started, so that the driver's threads draw
        while this one encodes and poses.
        """
        waiting = None
        for number, _ in enumerate(steps):
            change = self._change()
            if waiting:
                self._resolve(waiting)
            if change:
                self._draw_models(change)
            if number:
                yield self._read(waiting)
            waiting = change
        if waiting:
            self._resolve(waiting)
        yield self._read(waiting)

    def _change(self) -> _Change | None:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        camera = self.scene.camera.evaluated_get(depsgraph)
        placed = np.array(camera.matrix_world.normalized())
        lens = np.array(camera.calc_matrix_camera(depsgraph, x=self.size[0], y=self.size[1]))
        lens[1] *= -1  # pictures begin with their top row
        to_clip = (lens @ np.linalg.inv(placed)).astype(np.float32)
        changed, lamps = self._follow(depsgraph, to_clip)
        lit_by = strongest(lamps, self.subject, placed)

        distance = max(to_clip[3] @ np.append(self.subject, 1), 10 * self.reach * abs(lens[3, 2]))
        reach = np.abs(lens.diagonal()[:2]) * self.reach / distance / 2
        uniforms = self._uniforms(to_clip, placed, lens, reach, lit_by)
        covered = union(NOWHERE, *(model.box for model in self.models.values()))
        if uniforms != self.uniforms:  # all is drawn anew, but only where there is or was anything
            changed = union(changed, self.covered, covered)
        self.uniforms, self.covered = uniforms, covered
        if (changed[:2] > 1).any() or (changed[2:] < -1).any():
            return None
        drawn, shaded = self._pixels(changed, 0), self._pixels(changed, 2 * reach)
        return _Change(drawn, shaded, gpu.types.GPUUniformBuf(uniforms), len(lit_by))

    def _follow(self, depsgraph: bpy.types.Depsgraph, to_clip: Array) -> tuple[Array, list[Array]]:
        """Bring the models up to date. Returns the box that changed, and the lamps."""
        earlier, self.models = self.models, {}
        boxes, lamps = [NOWHERE], []
        for instance in depsgraph.object_instances:
            thing = instance.object
            if thing.hide_render or not instance.show_self:
                continue
            matrix = np.array(instance.matrix_world, np.float32)
            if thing.type == "LIGHT":
                lamps.append(lamp_rows(thing.data, matrix))
            elif thing.type == "MESH" and thing.visible_camera and thing.data.polygons:
                key = thing.name_full, instance.parent and instance.parent.name_full
                key += tuple(instance.persistent_id)
                if key in earlier and np.array_equal(
                    earlier[key].topology, corner_vertices(thing.data)
                ):
                    model = earlier.pop(key)
                else:
                    model = Model(thing, depsgraph.view_layer.material_override)
                    self.plain.update(model.plain)
                self.models[key] = model
                boxes.append(model.follow(thing.data, matrix, to_clip))
        return union(*boxes, *(gone.box for gone in earlier.values())), lamps

    def _uniforms(
        self, to_clip: Array, camera: Array, lens: Array, reach: Array, lamps: Array
    ) -> bytes:
        """The shaders' `Frame`."""
        (_, _, a, b), (_, _, c, d) = np.linalg.inv(lens)[2:]
        rows = np.zeros((MOST_LAMPS, 4, 4))
        rows[: len(lamps)] = lamps
        rows[:, 1] *= self.gain
        parts = (
            to_clip.T,
            camera[:, 3] if lens[3, 2] else camera[:, 2],
            (*self.sky.light * self.gain, _SHOULDER),
            self.background,
            (-2 * a, a - b, 2 * c, d - c),
            (*reach, self.reach, 0),
            rows,
        )
        return np.concatenate([np.ravel(part) for part in parts]).astype(np.float32).tobytes()

    def _pixels(self, box: Array, margin: Array | float) -> Array:
        """A box with a margin, in even pixels, and with two more for the filters."""
        pairs = np.array(self.size) // 2
        low = np.floor((box[:2] - margin + 1) / 2 * pairs) - 2
        high = np.ceil((box[2:] + margin + 1) / 2 * pairs) + 2
        return 2 * np.concatenate([low.clip(0, pairs), high.clip(0, pairs)]).astype(int)

    def _draw_models(self, change: _Change) -> None:
        box = change.drawn / np.tile(self.size, 2) * 2 - 1
        with self.samples.drawing(change.drawn):
            self.samples.buffer.clear(color=(0, 0, 0, 0), depth=1.0)
            for model in self.models.values():
                # The picture is drawn upside down, which swaps the sides.
                gpu.state.face_culling_set("BACK" if model.mirrored else "FRONT")
                for piece, shapes in model.shapes(box):
                    if len(shapes):
                        kind = "TRIS" if piece else "LINES"
                        order = gpu.types.GPUIndexBuf(type=kind, seq=shapes)
                        batch = gpu.types.GPUBatch(type=kind, buf=model.moving, elem=order)
                        batch.vertbuf_add(model.fixed)
                        shader = self._shader(model, piece, change.lamps)
                        shader.uniform_block("frame", change.uniforms)
                        batch.draw(shader)

    def _shader(self, model: Model, piece: Piece | None, lamps: int) -> gpu.types.GPUShader:
        if piece is None:
            return self.surface(0, "EDGES")
        features = {
            "IMAGE": piece.image,
            "CUT_OUT": piece.cut_out,
            "COARSE": model.coarse,
            "TONED": self.toned,
        }
        shader = self.surface(lamps, *filter(features.get, features))
        if piece.image:
            shader.uniform_sampler("image", self._texture(model, piece))
        return shader

    def _texture(self, model: Model, piece: Piece) -> gpu.types.GPUTexture:
        """One level of detail, chosen once: a software driver is slow to blend two."""
        if piece.image not in self.textures:
            excess = model.texels_to_a_sample(piece, self.samples.size)
            pixels = shrunk_pixels(piece.image, 2 ** round(np.log2(np.clip(excess, 1, 16))))
            data = gpu.types.Buffer("FLOAT", pixels.size, pixels.ravel())
            size = pixels.shape[1], pixels.shape[0]
            self.textures[piece.image] = gpu.types.GPUTexture(size, format="RGBA8", data=data)
        return self.textures[piece.image]

    def _resolve(self, change: _Change) -> None:
        shader = self.resolver
        with self.resolved.drawing(change.shaded):
            shader.uniform_block("frame", change.uniforms)
            shader.uniform_sampler("samples", self.samples.colour)
            shader.uniform_sampler("depth", self.samples.depth)
            self.whole.draw(shader)

    def _read(self, change: _Change | None) -> Picture:
        if change:
            left, top, right, bottom = change.shaded.tolist()
            region = np.empty((bottom - top, right - left, 4), np.uint8)
            target = gpu.types.Buffer("UBYTE", region.size, region.ravel())
            with self.resolved.buffer.bind():
                self.resolved.buffer.read_color(
                    left, top, right - left, bottom - top, 4, 0, "UBYTE", data=target
                )
            self.picture[top:bottom, left:right] = region
        return self.picture
