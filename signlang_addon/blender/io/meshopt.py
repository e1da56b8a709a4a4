"""Undo meshopt compression in a glTF file, with the decoder of a Blender that has one."""

from importlib import import_module
from pathlib import Path

import bpy  # noqa: F401, which puts Blender's add-ons on the path

from ...formats import vrm
from ...support.caches import remembered
from ...support.stamps import Stamp, stamp_of

_IMPORTER = "io_scene_gltf2.io.imp"


def buffer_view(path: Path, index: int) -> bytes:
    try:
        decoder = import_module(f"{_IMPORTER}.gltf2_io_binary_meshopt").MeshoptDecoder
        return bytes(decoder.get_buffer_view(_opened(path, stamp_of(path)), index))
    except (ImportError, RuntimeError) as error:
        raise vrm.compressed(path, "meshopt") from error


@remembered(1)
def _opened(path: Path, _stamp: Stamp) -> object:
    importer = import_module(f"{_IMPORTER}.gltf2_io_gltf").glTFImporter
    opened = importer(str(path), {"import_user_extensions": [], "loglevel": 40})
    opened.read()
    return opened
