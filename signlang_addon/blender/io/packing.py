"""The files outside it that the open .blend file needs, and a copy of it that needs none."""

from contextlib import suppress
from pathlib import Path

import bpy

from ..render import render, stage


def linked_files() -> list[Path]:
    """Textures, libraries and the like. A library that was only appended from is not needed."""
    found = {
        Path(bpy.path.abspath(path, library=block.library))
        for block, paths in bpy.data.file_path_map().items()
        if (block.users_id if isinstance(block, bpy.types.Library) else block.users)
        and not getattr(block, "packed_file", None)
        for path in paths
        if path
    }
    return sorted(found)


def save_packed(path: Path, destination: Path) -> list[str]:
    """Save the scene, with all that it links, to be moved to `destination`. Return warnings."""
    with render.quiet():
        if linked_files():
            bpy.ops.object.make_local(type="ALL")
            with suppress(RuntimeError):  # the rest is packed, and what is not is named below
                bpy.ops.file.pack_all()
        stage.save_scene(bpy.context.scene, path, destination)
    return [f"{file} could not be packed into the .blend file." for file in linked_files()]
