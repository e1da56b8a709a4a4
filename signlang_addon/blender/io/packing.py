"""Save a scene as a .blend file that needs no other file, and names none of its author's folders."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy

from ...editing.document import Source
from ...formats import blend_mark
from ...formats.endings import check_whole
from ..nla import properties
from ..render import render, stage
from ..rig import scripts

_PACKED = "signlang_packed"  # on a scene that has been saved: the files that were taken into it


def linked_files() -> list[Path]:
    """The textures, libraries and the like that the open scene needs, or did before it was packed."""
    scene = bpy.context.scene
    return sorted({*_files_of(_used_by([scene])), *map(Path, scene.get(_PACKED, ()))})


def save_packed(path: Path, destination: Path) -> list[str]:
    """Save the scene, with all that it links, to be moved to `destination`. Return warnings.

    The scene must be a spare one. What it shares with the file's other scenes is left as it is.
    """
    scene, linked = bpy.context.scene, linked_files()
    scene.pop(_PACKED, None)
    with render.quiet(), ExitStack() as stack:
        stack.callback(scene.__setitem__, _PACKED, list(map(str, linked)))
        if linked:
            _make_local(scene)
        own = _ours(scene)
        for block in own:
            _pack(block)
        left = sorted(_files_of(_used_by([scene])))
        for owner, name, value in _without_folders(own, destination):
            _replace(stack, owner, name, value)
        _relate_lexicons(stack, scene, destination)
        stage.save_scene(scene, path, destination)
    check_whole([path])
    blend_mark.add(path)
    return [f"{file} could not be packed into the .blend file." for file in left]


def _used_by(scenes: Iterable[bpy.types.Scene]) -> list[bpy.types.ID]:
    """All that these scenes need, with each block after the first that uses it."""
    uses: dict[bpy.types.ID, list[bpy.types.ID]] = {}
    for block, users in bpy.data.user_map().items():
        for user in users:
            uses.setdefault(user, []).append(block)
    found: list[bpy.types.ID] = list(scenes)
    seen = set(found)
    for user in found:  # The list grows during the loop.
        more = [block for block in uses.get(user, ()) if block not in seen]
        seen.update(more)
        found += more
    return found


def _ours(scene: bpy.types.Scene) -> list[bpy.types.ID]:
    """The data-blocks that a scene uses and no other scene does, or all of them if it is the only one."""
    if len(bpy.data.scenes) == 1:
        return [block for block in bpy.data.user_map() if not isinstance(block, bpy.types.Library)]
    theirs = set(_used_by(other for other in bpy.data.scenes if other != scene))
    return [block for block in _used_by([scene]) if block not in theirs]


def _make_local(scene: bpy.types.Scene) -> None:
    if len(bpy.data.scenes) == 1:
        bpy.ops.object.make_local(type="ALL")
        return
    for _ in range(3):  # a block stays linked if one of its users still was
        scripts.make_local(_ours(scene))


def _files_of(blocks: list[bpy.types.ID]) -> set[Path]:
    blocks = [*blocks, *{block.library for block in blocks if block.library}]
    return {
        Path(os.path.normpath(bpy.path.abspath(path, library=block.library)))
        for block, paths in bpy.data.file_path_map(subset=blocks).items()
        if not getattr(block, "packed_file", None)
        for path in paths
        if path
    }


def _pack(block: bpy.types.ID) -> None:
    if getattr(block, "filepath", "") and not getattr(block, "packed_file", True):
        with suppress(RuntimeError):  # a movie or a missing file, which is named in a warning
            block.pack()


def _without_folders(
    blocks: list[bpy.types.ID], destination: Path
) -> Iterator[tuple[Any, str, str | bytes]]:
    """Each property that holds a path, with what it is to hold in the saved file."""
    for block in blocks:
        if origin := block.library_weak_reference:  # the file that it was appended from
            yield origin, "filepath", "//" + PureWindowsPath(origin.filepath).name
        name = "filepath_raw" if isinstance(block, bpy.types.Image) else "filepath"
        if (path := getattr(block, name, "")) and path != "<builtin>" and not block.library:
            packed = getattr(block, "packed_file", None) or isinstance(block, bpy.types.Text)
            yield block, name, _inside(path) if packed else _seen_from(destination, path)
        for tile in getattr(block, "packed_files", ()):
            yield tile, "filepath", _inside(tile.filepath)
    if len(bpy.data.scenes) == 1:  # the whole file is saved, with its windows
        bpy.data.batch_remove([library for library in bpy.data.libraries if not library.users_id])
        for area in (area for screen in bpy.data.screens for area in screen.areas):
            for space in area.spaces:
                if space.type == "FILE_BROWSER" and space.params:
                    yield space.params, "directory", b"//"


def _relate_lexicons(stack: ExitStack, scene: bpy.types.Scene, destination: Path) -> None:
    """Until the stack closes, each lexicon has only its path from the destination."""
    properties.ensure_registered()
    properties.relate_lexicons([scene], str(destination))
    if scene.signlang.relative:
        _replace(stack, scene.signlang, "folder", "//" + scene.signlang.relative)
    for thing in scene.objects:
        stored = properties.Stored(thing)
        if thing.type == "ARMATURE" and stored.readable and (document := stored.document).lines:
            lines = (replace(line, source=_relative(line.source)) for line in document.lines)
            stack.callback(setattr, stored, "document", document)
            stored.document = replace(document, lines=tuple(lines))
    # Our own handler would make the paths relative to the draft, which lies in another folder.
    handlers = bpy.app.handlers.save_pre
    stack.callback(handlers.extend, handlers.copy())
    handlers.clear()


def _relative(source: Source) -> Source:
    return source._replace(folder="//" + source.relative) if source.relative else source


def _inside(path: str) -> str:
    """Where Blender puts a packed file that is unpacked."""
    return "//textures/" + PureWindowsPath(path.removeprefix("//")).name


def _seen_from(destination: Path, path: str) -> str:
    try:
        return "//" + os.path.relpath(bpy.path.abspath(path), destination.parent)
    except ValueError:  # on another drive
        return path


def _replace(stack: ExitStack, owner: Any, name: str, value: str | bytes) -> None:
    """Set a path until the stack closes.

    Blender saves the whole buffer of a path, so the old one is first overwritten at its full
    length.
    """
    stack.callback(setattr, owner, name, getattr(owner, name))
    length = len(os.fsencode(getattr(owner, name)))
    setattr(owner, name, b"_" * length if isinstance(value, bytes) else "_" * length)
    setattr(owner, name, value)
