"""The files outside it that the open .blend file needs, and a copy of it that needs none."""

from contextlib import suppress
from pathlib import Path

import bpy

from . import render, stage


def linked_files() -> list[Path]:
    return sorted(set(map(Path, bpy.utils.blend_paths(absolute=True, packed=False))))


def save_packed(path: Path, destination: Path) -> list[str]:
    """Save the scene, with its textures inside, to be moved to `destination`. Return warnings."""
    with render.quiet():
        if linked_files():
            for pack in (bpy.ops.file.pack_all, bpy.ops.file.pack_libraries):
                with suppress(RuntimeError):  # what is left is named below
                    pack()
        path.unlink()  # or Blender would keep it as a backup
        stage.save_scene(bpy.context.scene, path, destination)
    return [f"{file} could not be packed into the .blend file." for file in linked_files()]
