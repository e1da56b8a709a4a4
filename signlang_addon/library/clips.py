"""Read a clip of any format that we know, and remember it until its file changes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..capture import camera
from ..formats import (
    animations,
    bone_map_json,
    bvh,
    corrections_json,
    face_map_json,
    face_track_json,
    keyed_sign,
    pose,
)
from ..formats.bvh.reader import FPS_RANGE
from ..formats.face_track_json import Extras
from ..language.sentence import check_range
from ..lexicon.choosing import chosen_animation
from ..lexicon.entries import Entry
from ..lexicon.keyed import compile_sign
from ..lexicon.written.keys import KeyedSign
from ..motion.body import Body, signer_body
from ..motion.bone_map import BoneMap
from ..motion.space import METRES_Z_UP, guess_space
from ..motion.take import Take
from ..support.caches import remembered
from ..support.errors import SignLangError
from ..support.stamps import Stamp, stamp_of
from . import sign_files, transcriptions
from .listing import lexicon_holding

# If a gloss has several clips, the one whose suffix comes first here is used.
SUFFIXES = (".bvh", ".sign", ".fbx", ".glb", ".gltf", ".vrma", ".pose", ".sigml")


@dataclass(frozen=True)
class ClipReader:
    """Holds what overrides the files' rate and encoding."""

    fps: float | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        check_range("The clip rate", self.fps, *FPS_RANGE)

    def take(
        self,
        path: Path,
        body: Body | None = None,
        gloss: str | None = None,
        *,
        sign: Entry | None = None,
    ) -> Take:
        """The clip as recorded. A keyed sign is compiled for `body`, or for the bundled signer.

        Of a file's several animations, it is the one that the sign's row names, or else its gloss.
        """
        sign = sign or Entry(gloss or path.stem, path, home=lexicon_holding(path))
        read = (
            transcriptions.keyed(sign) if transcriptions.is_transcribed(sign) else self._own(sign)
        )
        take = read if isinstance(read, Take) else compile_sign(read, body or signer_body())
        if newer := sign.hidden and sign_files.newer_clip(sign):
            take = _hiding(take, sign.gloss, path.name, os.path.relpath(newer, path.parent))
        saved = sign_files.corrections_of(sign)
        if (face := face_track_json.path_for(path)).exists():
            take = _with_face(take, face, stamp_of(face))
        if take.face and (face_map := sign_files.map_of(path, sign_files.FACE_MAP, sign.home)):
            take = _with_face_map(take, face_map, stamp_of(face_map))
        return _with_corrections(take, saved, stamp_of(saved)) if saved.exists() else take

    def _own(self, sign: Entry) -> Take | KeyedSign:
        path = sign.path
        bone_map = sign_files.map_of(path, sign_files.BONE_MAP, sign.home)
        stamps = tuple(map(stamp_of, sign_files.recording(path)))
        read = _read(self, path, stamps, bone_map_json.read(bone_map) if bone_map else ())
        if isinstance(read, _Takes):
            return _chosen(read, path, sign.details.get("take", ""), sign.gloss)
        return read

    def extras(self, path: Path) -> Extras:
        """What a clip has that a BVH file cannot hold.

        A BVH with no such file beside it is not read, and so need not be of a human.
        """
        bare = path.suffix.lower() == ".bvh" and not face_track_json.path_for(path).exists()
        return Extras({}) if bare else Extras.of(self.take(path))

    def source(self, path: Path, bones: BoneMap = ()) -> bvh.Bvh:
        """The clip on its own skeleton, which need not be a human's."""
        if path.suffix.lower() == ".bvh":
            return bvh.read(path, self.fps, self.encoding, bones)
        take = self.take(path)
        return bvh.Bvh(take.clip, bvh.Layout(), take.warnings)


@dataclass(frozen=True, eq=False)
class _Takes:
    by_animation: Mapping[str, Take]


@remembered(512)
def _read(
    reader: ClipReader, path: Path, _stamps: tuple[Stamp, ...], bones: BoneMap
) -> Take | _Takes | KeyedSign:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise SignLangError(f"{path}: a clip's name must end in {', '.join(SUFFIXES)}.")
    if suffix == ".sign":
        return keyed_sign.read(path, reader.encoding)
    if suffix == ".bvh":
        read = reader.source(path, bones)
        return Take.of(read.clip, str(path), read.warnings, bones)
    if suffix == ".pose":
        return camera.solve(pose.read(path, reader.fps), signer_body())
    found, own_bones = animations.read(path, _unpacked)
    bones = tuple((dict(own_bones) | dict(bones)).items())
    return _Takes({name: _taken(reader, path, own, bones) for name, own in found.items()})


def _unpacked(path: Path, view: int) -> bytes:
    from ..blender.io import meshopt  # no other clip needs Blender

    return meshopt.buffer_view(path, view)


@remembered(512)
def _chosen(takes: _Takes, path: Path, animation: str, gloss: str) -> Take:
    return chosen_animation(takes.by_animation, str(path), animation, gloss, path.stem)


def _taken(reader: ClipReader, path: Path, animation: animations.Animation, bones: BoneMap) -> Take:
    clip, face = animation
    clip = guess_space(clip, bones, str(path), usual=METRES_Z_UP).to_world(
        replace(clip, fps=reader.fps or clip.fps)
    )
    return replace(Take.of(clip, str(path), (), bones), face=face)


@remembered(512)
def _with_corrections(take: Take, path: Path, _stamp: Stamp) -> Take:
    corrections, digests = corrections_json.read(path)
    return replace(take, corrections=corrections, saved_edits=digests)


@remembered(512)
def _hiding(take: Take, gloss: str, used: str, newer: str) -> Take:
    warning = (
        f"{gloss} is signed from {used}, but {newer} is newer. Use Replace Take, or remove one."
    )
    return replace(take, warnings=(*take.warnings, warning))


@remembered(512)
def _with_face(take: Take, path: Path, _stamp: Stamp) -> Take:
    return replace(take, **face_track_json.read(path, len(take.clip))._asdict())


@remembered(512)
def _with_face_map(take: Take, path: Path, _stamp: Stamp) -> Take:
    """Each name of the map takes the place of the recorded keys that make it."""
    made = {
        name: {key: weight for key, weight in keys.items() if key in take.face}
        for name, keys in face_map_json.read(path).items()
    }
    for name, keys in made.items():
        for key, weight in keys.items():
            check_range(f"{path}: the weight of '{key}' in '{name}'", weight, 0, 1)
    named = {key for keys in made.values() for key in keys}
    face = {key: curve for key, curve in take.face.items() if key not in named}
    for name, keys in made.items():
        if keys:
            face[name] = np.sum([weight * take.face[key] for key, weight in keys.items()], axis=0)
    return replace(take, face=face)
