"""The other files that a clip or a rig names, which Blender's importers open without asking."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..support.errors import SignLangError
from ..support.files import read_bytes

MAX_MEGABYTES = 2000
_GLTF = (".gltf", ".glb", ".vrm", ".vrma")
_FBX_NAME = re.compile(rb"File[nN]ameS(..)\0\0", re.DOTALL)  # a node, and its string's length


def gltf_document(path: Path, data: bytes | None = None) -> tuple[Any, list[Path]]:
    """A glTF file's JSON, and its buffers and pictures. A damaged file has none of them."""
    if data is None:
        data = read_bytes(path, MAX_MEGABYTES) if path.suffix.lower() in _GLTF else b""
    if data.startswith(b"glTF"):
        data = data[20 : 20 + int.from_bytes(data[12:16], "little")]
    try:
        document = json.loads(data)
        parts = [part for kind in ("buffers", "images") for part in document.get(kind) or ()]
        names = [unquote(uri) for part in parts if (uri := part.get("uri")) and uri[:5] != "data:"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}, []
    return document, _plain(path, names)


def parts_of(path: Path) -> list[Path]:
    """The buffers and the pictures of a glTF or an FBX file."""
    if path.suffix.lower() != ".fbx":
        return gltf_document(path)[1]
    data = read_bytes(path, MAX_MEGABYTES)
    names = [
        data[at.end() : at.end() + int.from_bytes(at[1], "little")].decode(errors="replace")
        for at in _FBX_NAME.finditer(data)
    ]
    return _plain(path, [*names, *(name.lstrip("/\\") for name in names)])


def _plain(path: Path, names: list[str]) -> list[Path]:
    """The paths for these names. A pipe or a device is refused, since reading it may never end."""
    parts = [path.parent / name.replace("\\", "/") for name in names]
    for part in parts:
        if os.path.exists(part) and not (os.path.isfile(part) or os.path.isdir(part)):
            raise SignLangError(f"{path}: it refers to {part}, which is a pipe or a device.")
    return parts
