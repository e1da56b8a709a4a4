"""The verbs that operators, commands and scripts all call.

Blender is imported only inside the functions that need it, since loading it takes seconds.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from . import jobs
from .errors import SignLangError
from .exports import RIGS, SentenceFile
from .formats import bone_map_json, elan, face_track_json
from .formats.lexicon_edits import add_files, add_stretches, save_cells
from .formats.rules import read_rules
from .making import add_hanim, convert, export, import_sentence, make, read_sentence, whole_clip
from .motion.roles import ROLES, Side
from .reading import FilePath, clip_reader, open_lexicon, opened, paths_of
from .resources import DEMOS
from .signing.checks import check
from .signing.lexicon import Lexicon
from .signing.perform import in_out
from .signing.sentence import Settings, check_range
from .signing.timeline import Timeline
from .signing.translation import Draft, translate
from .video import Video

if TYPE_CHECKING:
    import bpy

    from .batch.running import batch
    from .capturing import Setup, capture
    from .finding import lookup
    from .lessons import Site, lessons
    from .workbench import Workbench

__all__ = [
    "SentenceFile",
    "Settings",
    "Setup",
    "SignLangError",
    "Site",
    "Video",
    "add_clips",
    "add_hanim",
    "add_signer",
    "apply_handshape",
    "batch",
    "bone_map",
    "build_sentence",
    "capture",
    "check",
    "convert",
    "copy_lexicon",
    "export",
    "gloss",
    "import_clip",
    "import_sentence",
    "in_out_points",
    "lessons",
    "lookup",
    "make",
    "open_lexicon",
    "read_sentence",
    "save_bone_map",
    "set_details",
    "set_in_out",
    "split",
    "workbench",
]


# Most jobs need none of these modules, so each is imported when it is first asked for.
_ELSEWHERE = {
    "batch": ".batch.running",
    "Setup": ".capturing",
    "capture": ".capturing",
    "lookup": ".finding",
    "Site": ".lessons",
    "lessons": ".lessons",
}


def __getattr__(name: str) -> object:
    if name not in _ELSEWHERE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_ELSEWHERE[name], __package__), name)


def in_out_points(lexicon: Lexicon | FilePath, gloss: str) -> tuple[float, float]:
    """A sign's in and out points in seconds: those in lexicon.csv, or else those found."""
    lexicon = opened(lexicon)
    return in_out(lexicon[gloss], lexicon.take(gloss))


def set_in_out(
    lexicon: Lexicon | FilePath, gloss: str, clip_in: float | None, clip_out: float | None
) -> None:
    """Save a sign's in and out points in lexicon.csv. None leaves a point to be found."""
    lexicon = opened(lexicon)
    entry = replace(lexicon[gloss], clip_in=clip_in, clip_out=clip_out)
    for name, seconds in (("in", clip_in), ("out", clip_out)):
        check_range(f"The {name} point", seconds, 0, float("inf"))
    in_out(entry, lexicon.take(gloss))
    save_cells(
        lexicon.folder, entry.gloss, {"in": clip_in, "out": clip_out}, lexicon.reader.encoding
    )


def set_details(lexicon: Lexicon | FilePath, gloss: str, **columns: str) -> None:
    """Save columns of a sign, such as `words` or `topic`, in lexicon.csv."""
    lexicon = opened(lexicon)
    save_cells(lexicon.folder, lexicon[gloss].gloss, columns, lexicon.reader.encoding)


def add_clips(lexicon: Lexicon | FilePath, clips: Iterable[FilePath]) -> None:
    """Copy clips into a lexicon's folder, if every one of them can be read."""
    lexicon, paths = opened(lexicon), paths_of(clips)
    for path in paths:
        lexicon.reader.take(path)
    faces = filter(Path.exists, map(face_track_json.path_for, paths))
    add_files(lexicon.folder, [*paths, *faces])


def copy_lexicon(lexicon: Lexicon | FilePath, folder: FilePath) -> None:
    """Copy the files in a lexicon's folder to another, such as a demo's in order to change it."""
    add_files(
        Path(folder), [path for path in sorted(opened(lexicon).folder.iterdir()) if path.is_file()]
    )


def gloss(text: str, lexicon: Lexicon | FilePath = DEMOS[0]) -> tuple[Draft, tuple[str, ...]]:
    """Draft a sentence in the notation from ordinary text, by the lexicon's rules. Also return warnings."""
    lexicon = opened(lexicon)
    rules = read_rules(lexicon.folder)
    return translate(text, lexicon, rules), tuple(rules.warnings)


def split(
    take: FilePath,
    annotations: FilePath,
    folder: FilePath,
    tier: str | None = None,
    clip_fps: float | None = None,
    encoding: str | None = None,
) -> list[str]:
    """Add the signs of a long take to a lexicon, as an ELAN tier marks them. Return their glosses."""
    duration = clip_reader(clip_fps, encoding).take(Path(take)).clip.duration
    marked = elan.read_tier(Path(annotations), tier)
    for start, end, gloss in marked:
        if start > duration or start > end:
            raise SignLangError(
                f"{annotations}: {gloss}, from {start:g} s to {end:g} s, "
                f"is not within the take's {duration:.2f} s."
            )
    return add_stretches(
        Path(folder),
        Path(take),
        [(gloss, start, min(end, duration)) for start, end, gloss in marked],
        encoding,
    )


def bone_map(
    file: FilePath, clip_fps: float | None = None, encoding: str | None = None
) -> dict[str, str]:
    """Which bone of a clip or a rig plays each body role."""
    path, reader = Path(file), clip_reader(clip_fps, encoding)
    if path.suffix.lower() in RIGS:
        with jobs.Job([Path("unwritten.json")], path, reader, Video()).performer(30) as performer:
            return performer.body.bone_names()
    return reader.take(path).body.bone_names()


def save_bone_map(bones: Mapping[str, str], file: FilePath) -> None:
    bone_map_json.write(Path(file), tuple((role, bones.get(role, "")) for role in ROLES))


def add_signer() -> "bpy.types.Object":
    """Add the bundled signer to the scene, and make its armature active."""
    from .scene import characters

    return characters.add_signer().object


def import_clip(
    clip: FilePath,
    armature: "bpy.types.Object | None" = None,
    clip_fps: float | None = None,
    encoding: str | None = None,
) -> tuple["bpy.types.Object", list[str]]:
    """Make every frame of a clip the Action of an armature, or of a new one. Return it and warnings."""
    from .scene.actions import play_clip
    from .scene.armature import Rig, create_armature

    path = Path(clip)
    reader = clip_reader(clip_fps, encoding)
    if armature is None:
        read = reader.source(path)
        rig, motion, warnings = (
            create_armature(read.clip.skeleton, path.stem),
            read.clip,
            read.warnings,
        )
    else:
        rig = Rig.of(armature)
        motion, warnings = whole_clip(reader.take(path, rig.body), rig.body, path)
    play_clip(rig, motion, path.stem)
    return rig.object, list(warnings)


def workbench(armature: "bpy.types.Object") -> "Workbench":
    """The verbs that edit this armature's sentences."""
    from .workbench import Workbench

    return Workbench(armature)


def build_sentence(
    armature: "bpy.types.Object",
    sentence: str,
    lexicon: Lexicon | FilePath = DEMOS[0],
    settings: Settings | None = None,
) -> Timeline | None:
    """Replace the armature's active sentence with this one, as NLA strips at the scene's rate."""
    return workbench(armature).build(sentence, opened(lexicon), settings)


def apply_handshape(armature: "bpy.types.Object", shape: str, side: Side = "right") -> None:
    """Pose a hand with a handshape of the library, and select its bones. Nothing is keyed."""
    from .scene import posing
    from .scene.armature import Rig

    posing.apply_handshape(Rig.of(armature), shape, side)
