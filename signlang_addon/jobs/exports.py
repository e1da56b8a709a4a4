"""Other programs' formats: write what was signed, and read sentences and rigs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..formats import bvh, elan_sentence, gltf, hanim, mms, subtitles, timeline_json
from ..language.sentence import Sentence, Settings
from ..lexicon.entries import Lexicon
from ..motion.body import Body
from ..motion.bone_map import BoneMap
from ..motion.recording import Recording
from ..motion.skeleton import Clip
from ..signing.score import Score, timed
from ..signing.timeline import Timeline
from ..support.errors import SignLangError
from ..support.files import FilePath

if TYPE_CHECKING:
    from ..blender.rig.armature import Rig

RIGS = (".blend", ".glb", ".gltf", ".fbx", ".vrm", ".bvh", *hanim.READ)
NEED_BLENDER = (".glb", ".fbx", *hanim.WRITTEN)
_OF_TIMELINES: dict[str, Callable[[Path, Timeline], None]] = {
    ".json": timeline_json.write,
    ".srt": subtitles.write,
    ".vtt": subtitles.write,
    ".eaf": elan_sentence.write,
}
SUFFIXES = (".bvh", *NEED_BLENDER, *_OF_TIMELINES, mms.SUFFIX)


@dataclass(frozen=True)
class Signed:
    clip: Clip
    timeline: Timeline | None  # a converted clip has none
    find_body: Callable[[], Body]
    rig: "Rig | None"  # playing the clip in its scene, if the format needs Blender
    layout: bvh.Layout | None


def write(signed: Signed, draft: Path, path: Path) -> list[str]:
    """Write `draft`, which is to become `path`, and return any warnings."""
    if draft.suffix == ".bvh":
        bvh.write(draft, signed.clip, signed.layout)
        return []
    if signed.rig and draft.suffix in NEED_BLENDER:
        from ..blender.io.exporting import record

        start = signed.rig.scene.frame_start
        recording = record(signed.rig, range(start, start + len(signed.clip)))
        write_character(signed.rig, recording, draft, path)
        return []
    return write_timeline(signed.timeline, draft, path)


def write_character(rig: "Rig", recording: Recording, draft: Path, path: Path) -> None:
    from ..blender.io import exporting

    # The body is read before `bent` changes the bones.
    body = rig.body if draft.suffix in hanim.WRITTEN else None
    with exporting.bent(rig, recording):
        if body:
            from ..blender.io.hanim import skin_of

            hanim.write(draft, path.stem, body, skin_of(rig, recording), recording)
        elif draft.suffix == ".fbx":
            from ..blender.io import fbx

            fbx.write(rig, recording, draft, path.stem)
        else:
            exporting.write_character(rig, draft)
            draft.write_bytes(gltf.animated(draft.read_bytes(), recording, path.stem))


def write_timeline(timeline: Timeline | None, draft: Path, path: Path) -> list[str]:
    if timeline is None:
        kind = "JSON" if draft.suffix == ".json" else draft.suffix
        raise SignLangError(f"{path}: only a sentence has a timeline to write as {kind}.")
    if draft.suffix in _OF_TIMELINES:
        _OF_TIMELINES[draft.suffix](draft, timeline)
        return []
    return mms.write(draft, timeline, path)


def load_hanim(path: Path, bones: BoneMap = ()) -> tuple["Rig", tuple[str, ...]]:
    """Add an H-Anim character to the scene. Also return warnings."""
    from ..blender.io.hanim_character import add_character

    character = hanim.read(path)
    bones = tuple((dict(character.bones) | dict(bones)).items())
    # This refuses a skeleton that is not a person's, before anything is added to the scene.
    Body.of(character.skeleton.rest(), str(path), bones)
    return add_character(character._replace(bones=bones), path.stem), character.warnings


@dataclass(frozen=True)
class SentenceFile:
    """An ELAN, an MMS or a subtitle file, and how to read it."""

    file: FilePath
    tiers: Sequence[str] = ()  # ELAN's: the dominant hand's, and perhaps the other's
    timed: bool = True  # whether signs keep the file's times
    text: bool = False  # whether subtitles hold ordinary text, and not the notation

    def _score(self, lexicon: Lexicon, settings: Settings) -> Score:
        path, loci = Path(self.file), list(dict(settings.places))
        if path.suffix.lower() == ".eaf":
            tiers = [self.tiers] if isinstance(self.tiers, str) else self.tiers
            return elan_sentence.read(path, lexicon, loci, tiers, self.timed)
        if path.suffix.lower() != ".csv":
            raise SignLangError(
                f"{path}: a sentence's file must end in .eaf or {mms.SUFFIX}, "
                "or for make in .sigml, .srt, .vtt or .xlsx."
            )
        if self.tiers:
            raise SignLangError(f"{path}: only an ELAN file has tiers.")
        return mms.read(path, lexicon, loci, self.timed)

    def read(self, lexicon: Lexicon, body: Body, settings: Settings) -> tuple[Sentence, list[str]]:
        score = self._score(lexicon, settings)
        try:
            sentence, warnings = timed(score, lexicon, body, settings)
        except SignLangError as error:
            raise SignLangError(f"{self.file}: {error}") from error
        return sentence, [*score.warnings, *(f"{self.file}: {warning}" for warning in warnings)]
