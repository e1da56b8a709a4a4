"""Sign a sentence, or convert a clip, from files to files. Part of the API's layer."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from . import exports, jobs
from .errors import SignLangError
from .exports import SentenceFile, load_hanim
from .formats import bvh
from .formats.clips import ClipReader
from .formats.files import staged
from .motion.body import Body, signer_body
from .motion.contacts import out_of_reach
from .motion.retarget import retarget
from .motion.skeleton import Clip
from .motion.take import Take
from .reading import FilePath, Progress, clip_reader, opened, paths_of
from .resources import DEMOS
from .signing import notation
from .signing.lexicon import Lexicon
from .signing.sentence import Settings
from .signing.timeline import Timeline, in_sequence
from .video import Video

if TYPE_CHECKING:
    from .scene.exporting import Armature


def job_for(
    outputs: FilePath | Iterable[FilePath],
    rig: FilePath | None,
    reader: ClipReader,
    video: Video | None,
    progress: Progress | None,
    fresh_file: bool,
    bones: FilePath | None,
) -> jobs.Job:
    rig_path, bones_path = (Path(path) if path else None for path in (rig, bones))
    return jobs.Job(
        paths_of(outputs), rig_path, reader, video or Video(), progress, fresh_file, bones_path
    )


def make(
    sentence: "str | PathLike[str] | SentenceFile",
    outputs: FilePath | Iterable[FilePath],
    lexicon: Lexicon | FilePath = DEMOS[0],
    rig: FilePath | None = None,
    settings: Settings | None = None,
    video: Video | None = None,
    progress: Progress | None = None,
    fresh_file: bool = False,
    bones: FilePath | None = None,
) -> Timeline:
    """Sign a sentence and write it to files, all or none. Each suffix picks a format.

    A string is notation, and a path is an ELAN or an MMS file.
    The file that is open in Blender is left as it is, unless `fresh_file` lets it be discarded.
    """
    lexicon, settings = opened(lexicon), settings or Settings()
    given = (
        notation.parse(sentence, lexicon, places=dict(settings.places))
        if isinstance(sentence, str)
        else _as_file(sentence)
    )
    reader = clip_reader(lexicon.reader.fps, lexicon.reader.encoding)
    job = job_for(outputs, rig, reader, video, progress, fresh_file, bones)
    job.protect(entry.path for entry in lexicon)
    job.protect([Path(given.file)] if isinstance(given, SentenceFile) else [])
    with job.performer(settings.fps) as performer:
        if isinstance(given, SentenceFile):
            given, warnings = given.read(lexicon, performer.body, settings)
            performer = replace(performer, warnings=(*performer.warnings, *warnings))
        return job.write_sentence(performer, given, lexicon, settings)


def _as_file(file: FilePath | SentenceFile) -> SentenceFile:
    return file if isinstance(file, SentenceFile) else SentenceFile(file)


def read_sentence(
    file: FilePath | SentenceFile,
    lexicon: Lexicon | FilePath = DEMOS[0],
    settings: Settings | None = None,
    body: Body | None = None,
) -> tuple[str, list[str]]:
    """An ELAN or an MMS file in the notation, timed for the bundled signer. Also return warnings."""
    sentence, warnings = _as_file(file).read(
        opened(lexicon), body or signer_body(), settings or Settings()
    )
    return notation.write(sentence), warnings


def convert(
    clip: FilePath,
    outputs: FilePath | Iterable[FilePath],
    rig: FilePath | None = None,
    clip_fps: float | None = None,
    encoding: str | None = None,
    video: Video | None = None,
    progress: Progress | None = None,
    fresh_file: bool = False,
    bones: FilePath | None = None,
) -> list[str]:
    """Write every frame of a clip at its own rate, on its own skeleton or a rig. Return warnings."""
    path, reader = Path(clip), clip_reader(clip_fps, encoding)
    job = job_for(outputs, rig, reader, video, progress, fresh_file, bones)
    job.protect([path])
    if rig is None and path.suffix.lower() != ".sign":
        read = reader.source(path)
        with job.own_skeleton(read, path) as performer:
            return [
                *read.warnings,
                *job.write_clip(performer, read.clip, path.stem, reader.extras(path)),
            ]
    with job.performer(reader.take(path).clip.fps) as performer:
        moved, warnings = whole_clip(reader.take(path, performer.body), performer.body, path)
        return [
            *warnings,
            *performer.warnings,
            *job.write_clip(performer, moved, path.stem, reader.extras(path)),
        ]


def whole_clip(take: Take, body: Body, path: Path) -> tuple[Clip, tuple[str, ...]]:
    clip, shortfall = retarget(take, take.clip, body)
    return clip, (*take.warnings, *[out_of_reach(str(path), shortfall)] * (shortfall > 0.01))


def import_sentence(
    armature: "Armature",
    file: FilePath | SentenceFile,
    lexicon: Lexicon | FilePath = DEMOS[0],
) -> Timeline | None:
    """Sign an ELAN or an MMS file after the armature's sentences, or in an empty one."""
    from .workbench import Workbench

    bench, lexicon = Workbench(armature), opened(lexicon)
    revision = bench.revision(lexicon=lexicon)
    settings = replace(revision.settings, duration=None)
    text, warnings = read_sentence(file, lexicon, settings, revision.rig.body)
    if bench.state.items:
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
    from .scene.armature import Rig
    from .scene.exporting import frames_of, record

    paths, rig = paths_of(outputs), Rig.of(armature)
    for path in paths:
        if not path.name.lower().endswith(exports.SUFFIXES):
            raise SignLangError(f"{path}: an export must end in {', '.join(exports.SUFFIXES)}.")
    frames, warnings = frames_of(rig), list[str]()
    recording = cache(lambda: record(rig, frames))
    timeline = cache(lambda: _whole_timeline(armature, frames[0]))
    with staged(paths) as drafts:
        for path, draft in zip(paths, drafts, strict=True):
            if draft.suffix == ".bvh":
                bvh.write(draft, recording().clip(rig.skeleton), None)
            elif draft.suffix in exports.NEED_BLENDER:
                warnings += exports.write_character(rig, recording(), draft, path)
            else:
                warnings += exports.write_timeline(timeline(), draft, path)
    return warnings


def _whole_timeline(armature: "Armature", first: int) -> Timeline | None:
    from .workbench import Workbench

    bench, found = Workbench(armature), []
    active = bench.signer.active
    try:
        for index in range(len(bench.signer.sentences)):
            bench.signer.active = index
            revision = bench.revision()
            if timeline := revision.compute():
                if (spans := revision.spans()) != bench.state.spans:
                    raise SignLangError(
                        "The strips, the clips or the frame rate have changed. Refresh, and export again."
                    )
                found.append((int(spans[0].start) - first, timeline))
    finally:
        bench.signer.active = active
    return in_sequence(found) if found else None
