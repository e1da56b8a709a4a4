"""Clips that Blender has converted, kept on disk by their source's content."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..formats.references import MAX_MEGABYTES, parts_of
from ..motion.bone_map import BoneMap
from ..motion.skeleton import Clip, Skeleton
from ..motion.vector import Array
from ..support.errors import SignLangError
from ..support.files import read_bytes, staged
from ..support.resources import cache_folder
from ..support.stamps import contents

_VERSION = b"2"  # raise it when conversion changes
T = TypeVar("T")


class Converted(NamedTuple):
    clip: Clip
    face: Mapping[str, Array]  # shape keys' values in each frame
    bones: BoneMap = ()  # if the file names its own body roles


Animations = Mapping[str, Converted]  # those of one file by name, on one skeleton


def recalled(name: str, read: Callable[[Mapping[str, Array]], T]) -> T | None:
    """A cache that is damaged, or cannot be written, only costs time."""
    with (
        suppress(Exception),
        (cache_folder() / name).open("rb") as file,
    ):  # numpy and zipfile raise all kinds
        return read(np.load(file))
    return None


def kept(name: str, **arrays: Any) -> None:
    with suppress(SignLangError), staged([cache_folder() / name]) as (draft,):
        np.savez(draft, **arrays)


def converted(path: Path, convert: Callable[[Path], Animations]) -> Animations:
    digest = hashlib.blake2b(_VERSION + read_bytes(path, MAX_MEGABYTES), digest_size=16)
    digest.update("".join(contents(parts_of(path))).encode())
    place = f"{digest.hexdigest()}.npz"
    result = recalled(place, _read)
    if result is None:
        result = convert(path)
        _write(place, result)
    return result


def _write(name: str, animations: Animations) -> None:
    first = next(iter(animations.values()))
    skeleton, own = first.clip.skeleton, {}
    for index, (clip, face, _) in enumerate(animations.values()):
        own[f"rotations{index}"], own[f"translations{index}"] = clip.rotations, clip.translations
        own[f"face_names{index}"] = np.array(list(face), dtype=str)
        own[f"face{index}"], own[f"fps{index}"] = np.array(list(face.values())), np.array(clip.fps)
    kept(
        name,
        names=skeleton.names,
        parents=skeleton.parents,
        offsets=skeleton.offsets,
        tails=skeleton.tails,
        movable=skeleton.movable,
        bones=np.array(first.bones, dtype=str),
        animations=np.array(list(animations), dtype=str),
        **own,
    )


def _read(data: Mapping[str, Array]) -> Animations:
    names, parents, movable = (
        tuple(data[name].tolist()) for name in ("names", "parents", "movable")
    )
    skeleton = Skeleton(names, parents, data["offsets"], data["tails"], movable)
    bones = tuple((role, bone) for role, bone in data["bones"].tolist())

    def animation(index: int) -> Converted:
        poses = data[f"rotations{index}"], data[f"translations{index}"]
        face = dict(zip(data[f"face_names{index}"].tolist(), data[f"face{index}"], strict=True))
        return Converted(Clip(skeleton, *poses, float(data[f"fps{index}"])), face, bones)

    return {name: animation(index) for index, name in enumerate(data["animations"].tolist())}
