"""Draw a scene frame after frame, redoing only the part of the picture that changed."""

# The stubs of the gpu module have no constructors.
# mypy: disable-error-code="call-arg, arg-type"

from collections.abc import Hashable, Iterable, Iterator, Sequence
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
from .models import NOWHERE, Model, Piece, corner_vertices, union, vertex_buffer

_REACH = 0.03  # metres over which a contact shadow falls, on a body of usual size
_GRAIN = 32  # pixels by which the layers grow
_SHOULDER = 0.75  # x / (x + this) is close to the curves of AgX and Filmic


class _Change(NamedTuple):
    """What a frame needs doing. Boxes are in the picture's pixels."""

    shaded: Array  # larger than what moved, since contact shadows reach beyond that
    drawn: Array  # larger again, to hold all that casts those shadows
    window: Array  # the part of the picture that the layers stand for
    uniforms: gpu.types.GPUUniformBuf
    lamps: int

    @property
    def region(self) -> list[int]:
        """The left, top, width and height of what is shaded, within the window."""
        corner = self.shaded[:2]
        return [*(corner - self.window[:2]).tolist(), *(self.shaded[2:] - corner).tolist()]


class _Layer:
    """A texture to draw in."""

    def __init__(self, size: Sequence[int], depth: bool = False) -> None:
        self.colour = gpu.types.GPUTexture(tuple(size), format="RGBA8")
        self.depth = (
            gpu.types.GPUTexture(tuple(size), format="DEPTH_COMPONENT32F") if depth else None
        )
        self.buffer = gpu.types.GPUFrameBuffer(color_slots=self.colour, depth_slot=self.depth)

    @contextmanager
    def drawing(self) -> Iterator[None]:
        with self.buffer.bind():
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
        self.scale = 2 if room else 1  # samples along a pixel's side
        self.layers, self.spare = np.zeros(2, int), _Layer((1, 1))
        self.samples = self.resolved = self.spare  # until their size is known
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
        blank = (255 * self.background).round().astype(np.uint8).view(np.uint32)
        self.picture: Picture = np.full((height, width, 1), blank[0]).view(np.uint8)

        self.models: dict[Hashable, Model] = {}
        self.textures: dict[bpy.types.Image, gpu.types.GPUTexture] = {}
        self.plain: set[str] = set()  # the materials that it can show only in one colour
        self.view, self.covered = b"", NOWHERE

    def draw(self) -> Picture:
        """The scene as it is now. The next call draws over the same array."""
        return next(self.pictures([None]))

    def pictures(self, steps: Iterable[object]) -> Iterator[Picture]:
        """The scene after each of the steps, such as changes of frame, all in the same array.

        A frame is drawn while the next is posed, and resolved while the one before is used. So a
        software driver's threads always have work, and this one seldom waits for them.
        """
        drawn, number = None, 0
        for number, _ in enumerate(steps):
            change = self._change()
            self._resolve(drawn)
            if number > 1:
                yield self.picture
            self._read(drawn)
            self._draw_models(drawn := change)
        self._resolve(drawn)
        if number:
            yield self.picture
        self._read(drawn)
        yield self.picture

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
        covered = union(NOWHERE, *(model.box for model in self.models.values()))
        bounds, view = union(covered, self.covered), to_clip.tobytes() + lit_by.tobytes()
        if view != self.view:  # all is drawn anew, but only where there is or was anything
            changed = bounds
        self.view, self.covered = view, covered
        if (changed[:2] > 1).any() or (changed[2:] < -1).any():
            return None
        shaded, drawn = (self._pixels(changed, times * reach, bounds) for times in (2, 4))
        window = self._window(drawn)
        zoom = self.size / (window[2:] - window[:2])
        to_window = np.diag([*zoom, 1, 1])
        to_window[:2, 3] = zoom * (1 - (window[:2] + window[2:]) / self.size)
        uniforms = self._uniforms(to_window @ to_clip, placed, lens, reach * zoom, lit_by)
        return _Change(shaded, drawn, window, gpu.types.GPUUniformBuf(uniforms), len(lit_by))

    def _window(self, box: Array) -> Array:
        """A part of the picture round a box. It keeps its size while that is near enough.

        A software driver clears a whole texture many times faster than a part of one.
        """
        needed = box[2:] - box[:2]
        if (needed > self.layers).any() or (self.layers > 1.5 * needed + _GRAIN).any():
            self.layers = np.minimum(needed + _GRAIN, self.size)
        corner = np.minimum(box[:2], self.size - self.layers)
        return np.concatenate([corner, corner + self.layers])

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

    def _pixels(self, box: Array, margin: Array, bounds: Array) -> Array:
        """A box with a margin, within bounds, in even pixels, and with two more for the filters."""
        pairs = np.array(self.size) // 2
        low = np.floor((np.maximum(box[:2] - margin, bounds[:2]) + 1) / 2 * pairs) - 1
        high = np.ceil((np.minimum(box[2:] + margin, bounds[2:]) + 1) / 2 * pairs) + 1
        return 2 * np.concatenate([low.clip(0, pairs), high.clip(0, pairs)]).astype(int)

    def _draw_models(self, change: _Change | None) -> None:
        if not change:
            return
        if self.layers.tolist() != [self.resolved.colour.width, self.resolved.colour.height]:
            self.samples = _Layer((self.scale * self.layers).tolist(), depth=True)
            self.resolved = _Layer(self.layers.tolist())
        box = change.drawn / np.tile(self.size, 2) * 2 - 1
        with self.samples.drawing():
            self.samples.buffer.clear(color=(0, 0, 0, 0), depth=1.0)
            for model in self.models.values():
                # The picture is drawn upside down, which swaps the sides.
                backs = "BACK" if model.mirrored else "FRONT"
                for piece, fronts_only, order in model.shapes(box):
                    gpu.state.face_culling_set(backs if fronts_only else "NONE")
                    kind = "TRIS" if piece else "LINES"
                    batch = gpu.types.GPUBatch(type=kind, buf=model.moving, elem=order)
                    batch.vertbuf_add(model.fixed)
                    shader = self._shader(model, piece, change.lamps)
                    shader.uniform_block("frame", change.uniforms)
                    batch.draw(shader)
        self._flush()

    def _flush(self) -> None:
        """Make the driver start drawing, which it does once it is asked to draw somewhere else."""
        with self.spare.buffer.bind():
            self.spare.buffer.clear(color=(0, 0, 0, 0))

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
            excess = model.texels_to_a_sample(piece, np.multiply(self.size, self.scale))
            pixels = shrunk_pixels(piece.image, 2 ** round(np.log2(np.clip(excess, 1, 16))))
            data = gpu.types.Buffer("FLOAT", pixels.size, pixels.ravel())
            size = pixels.shape[1], pixels.shape[0]
            self.textures[piece.image] = gpu.types.GPUTexture(size, format="RGBA8", data=data)
        return self.textures[piece.image]

    def _resolve(self, change: _Change | None) -> None:
        if not change:
            return
        shader = self.resolver
        with self.resolved.drawing():
            gpu.state.scissor_set(*change.region)
            gpu.state.scissor_test_set(True)
            shader.uniform_block("frame", change.uniforms)
            shader.uniform_sampler("samples", self.samples.colour)
            shader.uniform_sampler("depth", self.samples.depth)
            self.whole.draw(shader)
        self._flush()

    def _read(self, change: _Change | None) -> None:
        if not change:
            return
        left, top, right, bottom = change.shaded.tolist()
        region = np.empty((bottom - top, right - left, 4), np.uint8)
        target = gpu.types.Buffer("UBYTE", region.size, region.ravel())
        with self.resolved.buffer.bind():
            x, y, width, height = change.region
            self.resolved.buffer.read_color(x, y, width, height, 4, 0, "UBYTE", data=target)
        self.picture[top:bottom, left:right] = region
