"""Draw a scene frame after frame, redoing only the part of the picture that changed."""

# The stubs of the gpu module have no constructors.
# mypy: disable-error-code="call-arg, arg-type"

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

import bpy
import gpu
import numpy as np

from ...motion.vector import Array
from ..pictures import Picture, srgb
from . import shaders
from .lighting import MOST_LAMPS, lamp_rows, sky_of, strongest
from .materials import linear_pixels
from .models import EVERYWHERE, NOWHERE, Model, Piece, corner_vertices, union, vertex_buffer

_REACH = 0.03  # metres over which a contact shadow falls, on a body of usual size
_SHOULDER = 0.75  # x / (x + this) is close to the curves of AgX and Filmic


class _Layer:
    """A texture to draw in, at some multiple of the picture's size."""

    def __init__(
        self, size: tuple[int, int], scale: float, depth: bool = False, kind: str = "RGBA8"
    ) -> None:
        self.scale, self.size = scale, (int(size[0] * scale), int(size[1] * scale))
        self.colour = gpu.types.GPUTexture(self.size, format=kind)
        self.depth = gpu.types.GPUTexture(self.size, format="DEPTH_COMPONENT32F") if depth else None
        self.buffer = gpu.types.GPUFrameBuffer(color_slots=self.colour, depth_slot=self.depth)

    @contextmanager
    def drawing(self, pixels: Array) -> Iterator[None]:
        """Confine drawing to a box in the picture's pixels."""
        left, top, right, bottom = (int(edge * self.scale) for edge in pixels)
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


class Painter:
    """Draws what the scene's camera sees. The graphics must have been started.

    Contact shadows are made to suit a `subject`, which is a place, and a body of `body_size`.
    """

    def __init__(self, scene: bpy.types.Scene, subject: Array, body_size: float = 1.0) -> None:
        self.scene, self.subject, self.reach = scene, subject, _REACH * body_size
        self.size = width, height = scene.render.resolution_x, scene.render.resolution_y
        room = gpu.capabilities.max_texture_size_get() >= 2 * max(self.size)
        self.samples = _Layer(self.size, 2 if room else 1, depth=True)
        self.contact, self.resolved = _Layer(self.size, 0.5, kind="R8"), _Layer(self.size, 1)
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
        self.uniforms, self.covered = b"", NOWHERE

    def draw(self) -> Picture:
        """The scene as it is now. The next call draws over the same array."""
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
        drawn = changed
        if uniforms != self.uniforms:
            # All is drawn anew, but only where there is, or was, anything.
            self.frame = gpu.types.GPUUniformBuf(uniforms)
            drawn = union(changed, self.covered, self._covered()) if self.uniforms else EVERYWHERE
        self.uniforms, self.covered = uniforms, self._covered()
        if (drawn[:2] < 1).all() and (drawn[2:] > -1).all():
            self._draw_models(self._pixels(drawn, 0), len(lit_by))
            self._finish(self._pixels(drawn, 2 * reach))
        return self.picture

    def _covered(self) -> Array:
        return union(NOWHERE, *(model.box for model in self.models.values()))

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

    def _draw_models(self, pixels: Array, lamps: int) -> None:
        box = pixels / np.tile(self.size, 2) * 2 - 1
        with self.samples.drawing(pixels):
            self.samples.buffer.clear(color=(0, 0, 0, 0), depth=1.0)
            for model in self.models.values():
                for piece in model.pieces:
                    features = {
                        "IMAGE": piece.image,
                        "CUT_OUT": piece.cut_out,
                        "COARSE": model.coarse,
                        "TONED": self.toned,
                    }
                    if len(shapes := model.within(box, piece.triangles)):
                        shader = shaders.surface(lamps, *filter(features.get, features))
                        if piece.image:
                            shader.uniform_sampler("image", self._texture(model, piece))
                        self._draw_shapes(model, shapes, shader)
                if model.edges is not None and len(shapes := model.within(box, model.edges)):
                    self._draw_shapes(model, shapes, shaders.surface(0, "EDGES"))

    def _draw_shapes(self, model: Model, shapes: Array, shader: gpu.types.GPUShader) -> None:
        kind = "TRIS" if shapes.shape[1] == 3 else "LINES"
        order = gpu.types.GPUIndexBuf(type=kind, seq=shapes)
        batch = gpu.types.GPUBatch(type=kind, buf=model.moving, elem=order)
        batch.vertbuf_add(model.fixed)
        shader.uniform_block("frame", self.frame)
        batch.draw(shader)

    def _texture(self, model: Model, piece: Piece) -> gpu.types.GPUTexture:
        """One level of detail, chosen once: a software driver is slow to blend two."""
        if piece.image not in self.textures:
            excess = model.texels_to_a_sample(piece, self.samples.size)
            pixels = linear_pixels(piece.image, 2 ** int(np.log2(np.clip(excess, 1, 16))))
            pixels[..., :3] = np.sqrt(pixels[..., :3].clip(0, 1))
            data = gpu.types.Buffer("FLOAT", pixels.size, pixels.ravel())
            size = pixels.shape[1], pixels.shape[0]
            self.textures[piece.image] = gpu.types.GPUTexture(size, format="RGBA8", data=data)
        return self.textures[piece.image]

    def _finish(self, pixels: Array) -> None:
        """Shade contacts, smooth the samples into pixels, and read those back."""
        passes = (
            (self.contact, shaders.contact(), {"depth": self.samples.depth}),
            (
                self.resolved,
                shaders.resolve(),
                {"samples": self.samples.colour, "contact": self.contact.colour},
            ),
        )
        for layer, shader, textures in passes:
            with layer.drawing(pixels):
                shader.uniform_block("frame", self.frame)
                for name, texture in textures.items():
                    shader.uniform_sampler(name, texture)
                self.whole.draw(shader)
        left, top, right, bottom = pixels.tolist()
        region = np.empty((bottom - top, right - left, 4), np.uint8)
        with self.resolved.buffer.bind():
            target = gpu.types.Buffer("UBYTE", region.size, region.ravel())
            self.resolved.buffer.read_color(
                left, top, right - left, bottom - top, 4, 0, "UBYTE", data=target
            )
        self.picture[top:bottom, left:right] = region
