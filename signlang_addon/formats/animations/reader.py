"""Choose a file's reader, and say what is wrong with a file that cannot be read."""

import struct
import zlib
from pathlib import Path

import numpy as np

from ...motion.bone_map import BoneMap
from ...support.errors import SignLangError
from ...support.files import read_bytes
from .. import vrm
from ..references import MAX_MEGABYTES, gltf_document
from . import fbx, gltf
from .tree import Animation, Unreadable, animations_of

# A damaged file can have anything in the place of a number, a list or an index.
_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    struct.error,
    zlib.error,
)


def read(path: Path, unpack: gltf.Unpack) -> tuple[dict[str, Animation], BoneMap]:
    """The file's animations by name, and any body roles that it gives its own bones."""
    data = read_bytes(path, MAX_MEGABYTES)
    bones: BoneMap = ()
    try:
        # Values that overflow are refused later, so numpy need not warn of them.
        with np.errstate(all="ignore"):
            if data.startswith(b"version https://git-lfs"):
                raise Unreadable(
                    "this is a Git LFS pointer. Fetch the real file with 'git lfs pull'"
                )
            if path.suffix.lower() == ".fbx":
                tree = fbx.read(data)
            else:
                document = gltf_document(path, data)[0]
                bones, expressions = vrm.humanoid_in(document)
                tree = gltf.read(document, path, data, expressions, unpack)
            animations = animations_of(tree)
    except Unreadable as error:
        raise SignLangError(f"{path}: {error}.") from None
    except _DAMAGE as error:
        raise SignLangError(f"{path}: the file is damaged, or cut short ({error!r}).") from error
    names = next(iter(animations.values())).clip.skeleton.names
    return animations, tuple(pair for pair in bones if pair[1] in names)
