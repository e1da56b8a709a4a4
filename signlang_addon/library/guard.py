"""No output may destroy a recording, anything else that a sign or a rig is made of, or a scene."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..formats import blend_mark, bone_map_json
from ..lexicon.entries import Lexicon
from ..support.errors import SignLangError
from ..support.files import staged
from . import sign_files
from .clips import SUFFIXES as CLIP_SUFFIXES
from .folder import clip_names
from .listing import is_table, lexicon_holding, listing


def protected(
    inputs: Iterable[Path | None], lexicon: Lexicon | Path | None, suffixes: Iterable[str]
) -> Iterator[Path]:
    """These files with their parts, and those of a lexicon's that could have one of the suffixes."""
    clips, names = [*filter(None, inputs)], set[str]()
    if isinstance(lexicon, Lexicon):
        names |= {str(entry.path) for entry in lexicon}  # which may lie anywhere
        lexicon = lexicon.folder
    if lexicon:
        with suppress(SignLangError):  # a folder that is not there yet
            names |= {os.path.join(lexicon, name) for name in clip_names(listing(lexicon))}
    endings = (*filter(None, suffixes), ".gltf")
    for clip in (*clips, *(Path(name) for name in names if name.lower().endswith(endings))):
        yield from sign_files.recording(clip)


def is_companion(path: Path) -> bool:
    """Whether a file of this name would be read as a part of a sign or a rig beside it."""
    if path.name.lower() in sign_files.MAPS:
        beside = os.listdir(path.parent) if path.parent.is_dir() else ()
        return any(name.lower().endswith(CLIP_SUFFIXES) or is_table(name) for name in beside)
    return "." in (sign_files.clip_of(path.name) or "")


def check_outputs(
    outputs: Sequence[Path],
    inputs: Iterable[Path | None] = (),
    lexicon: Lexicon | Path | None = None,
) -> None:
    """Refuse outputs that would replace an input, or a file of this lexicon or of another."""
    for path in outputs:
        if is_companion(path):
            raise _refusal(path, "be taken for a part of a clip or a rig")
    existing = [path for path in outputs if os.path.isfile(path)]
    by_identity = {_identity(path): path for path in existing}
    suffixes = {own.suffix.lower() for path in existing for own in (path, path.resolve())}
    for source in protected(inputs, lexicon, suffixes) if existing else ():
        # The look-up fails, and nothing is raised, if the source is missing or is not an output.
        with suppress(OSError, ValueError, KeyError):
            raise _refusal(
                by_identity[_identity(source)], "overwrite a clip, a rig or another input"
            )
    for path in existing:
        if path.suffix.lower() in CLIP_SUFFIXES and (home := lexicon_holding(path.resolve())):
            raise _refusal(path, f"overwrite a clip of the lexicon {home}")
    for path in outputs:
        if isinstance(lexicon, Lexicon) and _hides_a_sign(path.resolve(), lexicon):
            raise _refusal(path, f"take the place of the sign {path.stem}")


def _identity(path: Path) -> tuple[int, int]:
    """What all the names of one file share."""
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _hides_a_sign(path: Path, lexicon: Lexicon) -> bool:
    """Whether a new file would replace a sign, as HELLO.bvh does a HELLO.fbx beside or below it."""
    return (
        path.suffix.lower() in CLIP_SUFFIXES
        and path.stem in lexicon
        and path.is_relative_to(lexicon.folder.resolve())
        and lexicon[path.stem].path.resolve().is_relative_to(path.parent)
    )


def check_bone_map(output: Path) -> None:
    """A bone map may replace only another, and is never named as a clip is."""
    if output.suffix.lower() in CLIP_SUFFIXES:
        raise _refusal(output, "overwrite a clip, or be taken for one")
    if output.exists() and not output.name.lower().endswith(sign_files.BONE_MAP):
        try:
            bone_map_json.read(output)
        except SignLangError:
            raise _refusal(output, "overwrite a file that is no bone map") from None


def keep_saved_scene(output: Path) -> list[str]:
    """Copy a .blend file that somebody saved, before it is replaced. Return a warning if so.

    The copy is no `.blend1`, since Blender writes over that at its next save.
    """
    if output.suffix.lower() != ".blend" or not output.is_file() or blend_mark.is_marked(output):
        return []
    scene = output.resolve() if output.is_symlink() else output  # where its relative paths hold
    names = (scene.with_stem(f"{scene.stem}.saved-{number}") for number in count(1))
    kept = next(name for name in names if not os.path.lexists(name))
    with staged([kept]) as (draft,):
        shutil.copy2(scene, draft)
    return [f"{output} had been saved by somebody, so that scene is kept as {kept}."]


def _refusal(path: Path, harm: str) -> SignLangError:
    return SignLangError(f"{path}: this output would {harm}. Choose another name or folder.")
