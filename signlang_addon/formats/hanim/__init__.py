"""H-Anim humanoids, in X3D and in VRML97."""

import gzip
import io
import zlib
from pathlib import Path

from ...motion.body import Body
from ...motion.character import Character, SkinnedMesh
from ...motion.recording import Recording
from ...support.errors import SignLangError
from ...support.files import read_bytes
from . import vrml, x3d
from .reader import character_in
from .writer import scene_of

WRITTEN = (".x3d", ".wrl")
READ = (*WRITTEN, ".x3dv")
MAX_MEGABYTES = 300


def write(path: Path, title: str, body: Body, skin: SkinnedMesh, recording: Recording) -> None:
    """X3D gets one skin. VRML97 has none, so it gets rigid segments."""
    skinned = path.suffix.lower() == ".x3d"
    (x3d if skinned else vrml).write(path, scene_of(title, body, skin, recording, skinned))


def read(path: Path) -> Character:
    """No other file is opened, and no script is run."""
    data = read_bytes(path, MAX_MEGABYTES)
    try:
        if data.startswith(b"\x1f\x8b"):  # as VRML often is, under its usual suffix
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_MEGABYTES * 1_000_000 + 1)
        if len(data) > MAX_MEGABYTES * 1_000_000:
            raise SignLangError(f"{path}: it unpacks to more than the limit of {MAX_MEGABYTES} MB.")
        return character_in((x3d if path.suffix.lower() == ".x3d" else vrml).read(data, path), path)
    except (OSError, EOFError, zlib.error) as error:
        raise SignLangError(f"{path}: it cannot be unpacked: {error}.") from error
    except RecursionError:
        raise SignLangError(f"{path}: its nodes are nested too deeply.") from None
