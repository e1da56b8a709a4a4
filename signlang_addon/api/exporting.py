"""Bring other programs' files into the open scene, and write an armature as they read it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..formats import bvh, hanim, mms
from ..jobs import exports
from ..jobs.cue_states import unfinished
from ..jobs.exports import SentenceFile, load_hanim
from ..lexicon.entries import Lexicon
from ..library.guard import check_outputs
from ..library.opening import opened
from ..signing.timeline import Timeline
from ..support.errors import SignLangError
from ..support.files import FilePath, paths_of, staged
from ..support.lexicon_names import lexicon_folder
from ..support.resources import DEMOS
from .making import read_sentence

if TYPE_CHECKING:
    from ..blender.io.exporting import Armature

HANIM_SUFFIXES, MMS_SUFFIX = hanim.READ, mms.SUFFIX


def import_sentence(
    armature: "Armature",
    file: FilePath | SentenceFile,
    lexicon: Lexicon | FilePath = DEMOS[0],
) -> Timeline | None:
    """Sign an ELAN or an MMS file after the armature's sentences, or in an empty one."""
    from ..blender.nla.actions import scene_fps
    from .corrections import Workbench

    bench, lexicon = Workbench(armature), opened(lexicon)
    rig, settings = bench.rig, bench.line.settings
    settings = replace(settings, duration=None, fps=scene_fps(rig.scene))
    text, warnings = read_sentence(file, lexicon, settings, rig.body)
    if bench.items:
        bench.new_sentence()
    timeline = bench.build(text, lexicon, settings)
    return timeline and timeline.warned(*warnings)


def add_hanim(file: FilePath) -> tuple["Armature", list[str]]:
    """Add an H-Anim character to the scene, and make its armature active. Also return warnings."""
    rig, warnings = load_hanim(Path(file))
    return rig.object, list(warnings)


def export(armature: "Armature", outputs: FilePath | Iterable[FilePath]) -> list[str]:
    """Write an armature as its scene plays it, all files or none, and return warnings.

    Time begins at the scene's start frame, and ends with the last sentence, or else the scene.
    """
    from ..blender.io.exporting import frames_of, record
    from ..blender.nla.properties import Stored
    from ..blender.rig.armature import Rig
    from .corrections import Workbench

    paths, rig = paths_of(outputs), Rig.of(armature)
    for path in paths:
        if not path.name.lower().endswith(exports.SUFFIXES):
            raise SignLangError(f"{path}: an export must end in {', '.join(exports.SUFFIXES)}.")
    check_outputs(paths, lexicon=_lexicon_of(rig.scene))
    frames, warnings = frames_of(rig), unfinished(Stored(rig.object).document.lines)
    recording = cache(lambda: record(rig, frames))
    timeline = cache(lambda: Workbench(armature).whole_timeline(frames[0]))
    with staged(paths) as drafts:
        for path, draft in zip(paths, drafts, strict=True):
            if draft.suffix == ".bvh":
                bvh.write(draft, recording().clip(rig.skeleton), None)
            elif draft.suffix in exports.NEED_BLENDER:
                exports.write_character(rig, recording(), draft, path)
            else:
                warnings += exports.write_timeline(timeline(), draft, path)
    return warnings


def _lexicon_of(scene: Any) -> Path | None:
    stored = getattr(scene, "signlang", None)  # It is missing until SignLang has been used.
    return lexicon_folder(stored.arguments()[0]) if stored else None
