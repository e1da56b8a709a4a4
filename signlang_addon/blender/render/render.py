"""Blender's own renderers."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...support.errors import SignLangError

_STOPPED = "Blender stopped before it had rendered the video."
_EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"


def set_quality(scene: bpy.types.Scene, quality: str) -> None:
    """For Blender's own Render Animation: Workbench for `draft`, and Cycles for `final`."""
    scene.render.engine = "BLENDER_WORKBENCH" if quality == "draft" else "CYCLES"
    scene.render.use_persistent_data = True
    scene.render.dither_intensity = 0
    scene.cycles.samples, scene.cycles.max_bounces = 24, 4
    scene.eevee.taa_render_samples = 16
    scene.display.render_aa = "FXAA"
    shading = scene.display.shading
    shading.light, shading.color_type = "STUDIO", "TEXTURE"
    shading.show_specular_highlight = False
    # Workbench's studio light is dim. The background is darkened by as much, to stay the same.
    stops = 1.1 if quality == "draft" else 0.0
    scene.world.color = [
        part * 2 ** (scene.view_settings.exposure - stops) for part in scene.world.color
    ]
    scene.view_settings.exposure = stops


def choose_engine(scene: bpy.types.Scene, engine: str, samples: int = 0) -> None:
    """`cycles`, `eevee`, or `auto`, which keeps the scene's own unless that is Workbench."""
    if scene.render.engine == "BLENDER_WORKBENCH":
        scene.render.engine, scene.view_settings.exposure = "CYCLES", 0
    if engine != "auto":
        scene.render.engine = _EEVEE if engine == "eevee" else "CYCLES"
    scene.cycles.samples = samples or scene.cycles.samples


def show_as_rendered() -> None:
    """Make the viewport's scene, which is the one that Python can read, hold what a render does."""

    def show(layer: bpy.types.LayerCollection) -> None:
        for child in layer.children:
            if not child.collection.library:
                child.collection.hide_viewport = child.collection.hide_render
            child.hide_viewport = False
            show(child)

    show(bpy.context.view_layer.layer_collection)
    for thing in list(bpy.context.view_layer.objects):
        if thing and not thing.library:
            thing.hide_viewport = thing.hide_render
            thing.hide_set(False)
            for modifier in thing.modifiers:
                modifier.show_viewport = modifier.show_render


def template(path: Path) -> str:
    """Blender reads braces in an output path as a template."""
    return str(path).replace("{", "{{").replace("}", "}}")


def render_animation(scene: bpy.types.Scene, each: Callable[[], None], handlers: Any) -> None:
    """Render, and call `each` among these handlers of every frame. An error in it stops the work."""
    done, errors = 0, []

    def handler(*_: object) -> None:
        nonlocal done
        try:
            each()
            done += 1
        except BaseException as error:  # Blender would print it and carry on, even for Ctrl+C
            errors.append(error)
            scene.frame_current = scene.frame_end

    handlers.append(handler)
    try:
        _render(scene, animation=True)
    except SignLangError as error:
        errors.append(error)
    finally:
        handlers.remove(handler)
    if errors:
        raise errors.pop(0)
    if done <= scene.frame_end - scene.frame_start:
        raise SignLangError(_STOPPED)


def render_frames(scene: bpy.types.Scene, folder: Path, steps: Iterable[object]) -> list[Path]:
    """Render the scene with its own engine to a PNG file, after each step, such as a new frame."""
    output, image = scene.render, scene.render.image_settings
    if hasattr(image, "media_type"):  # Blender 5
        image.media_type = "IMAGE"
    image.file_format, image.color_mode, image.color_depth = "PNG", "RGBA", "8"
    output.use_file_extension = output.use_sequencer = False
    output.use_multiview = output.use_crop_to_border = False
    files: list[Path] = []
    for _ in steps:
        files.append(folder / f"{len(files)}.png")
        output.filepath = template(files[-1])
        _render(scene, write_still=True)
        if not files[-1].exists():
            raise SignLangError(_STOPPED)
    return files


def _render(scene: bpy.types.Scene, **how: Any) -> None:
    try:
        with quiet():
            bpy.ops.render.render(scene=scene.name, **how)
    except RuntimeError as error:
        raise SignLangError(f"Blender could not render the video: {error}") from error


@contextmanager
def quiet(stream: int = 1) -> Iterator[None]:
    """Hide the lines that Blender's own code prints for every frame and file."""
    sys.stdout.flush()
    kept = os.dup(stream)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), stream)
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, stream)
        os.close(kept)
