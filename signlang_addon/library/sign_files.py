"""What a sign is made of. Copying, renaming, freshness and the guard on outputs all ask here.

A sign is its row of the lexicon's table, if it has one, and these files:

    CLIP                        the recording, or the written sign
    its parts                   the buffers and pictures that a .gltf names
    CLIP.bones.json             its bone map; or else the bones.json of its folder or of one above
    CLIP.face.json              its face map; or else a face.json, in the same way
    CLIP.weights.json           its recorded face
    CLIP[.gloss].corrections.json
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..formats import bone_map_json, corrections_json, face_map_json, face_track_json
from ..formats.references import parts_of
from ..lexicon.entries import Entry
from ..motion.corrections import RoleCorrections
from ..support.caches import remembered
from ..support.errors import SignLangError
from ..support.files import staged
from ..support.locking import held
from ..support.names import folded
from ..support.stamps import Stamp, stamp_of
from .listing import lexicon_holding

BONE_MAP, FACE_MAP = bone_map_json.FOR_A_FOLDER, "face.json"
MAPS = (BONE_MAP, FACE_MAP)
COMPANIONS = (*(f".{name}" for name in MAPS), face_track_json.SUFFIX, corrections_json.SUFFIX)


def recording(clip: Path) -> list[Path]:
    """The clip and its parts. A .gltf file keeps its motion, meshes and pictures in other files."""
    return [clip, *(_parts(clip, stamp_of(clip)) if clip.suffix.lower() == ".gltf" else ())]


@remembered(1024)
def _parts(path: Path, _stamp: Stamp) -> list[Path]:
    try:
        return parts_of(path)
    except SignLangError:  # signing will say what is wrong with the file
        return []


def map_of(clip: Path, name: str, home: Path | None = None) -> Path | None:
    """The clip's own map of this name, or else the nearest folder's, up to the lexicon's `home`."""
    # Every rebuild asks for every sign, and strings are several times as quick as paths.
    places = [f"{clip}.{name}", os.path.join(os.path.dirname(clip), name)]
    if home and clip.parent != home:
        places += [
            str(folder / name)
            for folder in clip.absolute().parents[1:]
            if folder.is_relative_to(home)
        ]
    return next(map(Path, filter(os.path.isfile, places)), None)


def corrections_of(entry: Entry) -> Path:
    """Where the sign's corrections are read from, and are to be saved."""
    return entry.inherited or corrections_json.path_for(entry.path, entry.gloss)


def add_corrections(path: Path, corrections: RoleCorrections, digest: str) -> None:
    """Add corrections to a file of them. They apply after those that it has."""
    with held(path.parent), staged([path]) as (draft,):
        earlier, digests = corrections_json.read(path) if path.exists() else ((), frozenset())
        draft.write_bytes(corrections_json.encoded((*earlier, *corrections), {*digests, digest}))


def newer_clip(entry: Entry) -> Path | None:
    """A clip that was made or put in the lexicon after the one that hides it."""

    def arrived(path: Path) -> float:
        return max(path.stat().st_mtime, path.stat().st_ctime) if path.exists() else 0

    # A row that names its file has settled the matter for the clips that came with it.
    since = arrived(entry.path) + 60 * ("file" in entry.details)
    return next((path for path in entry.hidden if arrived(path) > since), None)


def of_sign(entry: Entry) -> list[Path | None]:
    """Each file that the sign is read from, or would be if it were there."""
    return [
        *recording(entry.path),
        *(map_of(entry.path, name, entry.home) for name in MAPS),
        face_track_json.path_for(entry.path),
        corrections_of(entry),
    ]


def stamps_of(entries: Iterable[Entry]) -> Iterator[list[tuple[str, Stamp]]]:
    """For each sign, those files of `of_sign` that are there, with their stamps.

    Most clips have no companions, as one look into their folder shows for all of them.
    """
    accompanied: dict[str, set[str]] = {}
    maps: dict[tuple[str, Path | None], list[Path | None]] = {}
    for entry in entries:
        folder, name = os.path.split(entry.path)
        if folder not in accompanied:
            accompanied[folder] = _accompanied(folder)
        if entry.inherited or folded(name) in accompanied[folder]:
            files = of_sign(entry)
        else:
            if (key := (folder, entry.home)) not in maps:
                maps[key] = [map_of(entry.path, own, entry.home) for own in MAPS]
            files = [*recording(entry.path), *maps[key]]
        yield [(str(file), stamp) for file in files if file and (stamp := stamp_of(file))]


def _accompanied(folder: str) -> set[str]:
    """The folded names of all clips that may have a companion in it."""
    with suppress(OSError):
        names = [clip for name in os.listdir(folder) if (clip := clip_of(folded(name)))]
        return {*names, *(name.rpartition(".")[0] for name in names)}  # without a sign's gloss
    return set()


def of_clip(clip: Path) -> dict[str, Path]:
    """The files of all the signs in a clip, by the names that they need next to a copy of it."""
    clip, home = clip.absolute(), lexicon_holding(clip)
    files = {
        os.path.relpath(part, clip.parent): part
        for part in recording(clip)
        if part == clip or os.path.isfile(part)
    }
    files |= {
        name: clip.with_name(name)
        for name in os.listdir(clip.parent)
        if clip_of(name) == clip.name or corrections_json.is_of(name, clip.name)
    }
    return files | {
        f"{clip.name}.{name}": found for name in MAPS if (found := map_of(clip, name, home))
    }


def clip_of(name: str) -> str | None:
    """What a companion's name has before its own suffix, or nothing if it is no companion."""
    if not (lower := name.lower()).endswith(COMPANIONS):
        return None
    return name[: -len(next(filter(lower.endswith, COMPANIONS)))]


def of_rig(rig: Path | None, bones: Path | None) -> list[Path | None]:
    if not rig:
        return []
    bones = bones or bone_map_json.beside(rig, whole_folder=rig.suffix.lower() == ".bvh")
    return [*recording(rig), bones, face_map_json.beside(rig)]
