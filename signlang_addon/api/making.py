"""Sign a sentence, or convert a clip, from files to files."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from ..blender.render.video import Video
from ..formats import movie_header
from ..jobs.exports import SentenceFile
from ..jobs.job import Job
from ..jobs.programme import ProgrammeFile, is_programme
from ..language import notation
from ..language.sentence import Sentence, Settings, Sign
from ..lexicon.entries import Lexicon
from ..library import transcriptions
from ..library.clips import ClipReader
from ..library.opening import clip_reader, opened
from ..motion.body import Body, signer_body
from ..motion.contacts import out_of_reach
from ..motion.retarget import retarget
from ..motion.skeleton import Clip
from ..motion.take import Take
from ..signing.timeline import Timeline
from ..support.files import FilePath, paths_of
from ..support.progress import Progress
from ..support.resources import DEMOS


def job_for(
    outputs: FilePath | Iterable[FilePath],
    rig: FilePath | None,
    reader: ClipReader,
    video: Video | None,
    progress: Progress | None,
    fresh_file: bool,
    bones: FilePath | None,
    cued: bool = False,
) -> Job:
    rig_path, bones_path = (Path(path) if path else None for path in (rig, bones))
    return Job(
        paths_of(outputs),
        rig_path,
        reader,
        video or Video(),
        progress,
        fresh_file,
        bones_path,
        cued,
    )


def at_programme_s_rate(settings: Settings, video: Video | None) -> Settings:
    if not video or not video.over:
        return settings
    from ..blender.render.programme import read_programme

    return replace(settings, fps=read_programme(Path(video.over)).fps)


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

    A string is notation, and a path is an ELAN, an MMS, a SiGML or a subtitle file, or a script.
    A cue that cannot be signed is left out, and is named in the timeline's `failures`.
    The file that is open in Blender is left as it is, unless `fresh_file` lets it be discarded.
    """
    lexicon, settings = opened(lexicon), at_programme_s_rate(settings or Settings(), video)
    reader = clip_reader(lexicon.reader.fps, lexicon.reader.encoding)
    if not isinstance(sentence, str) and is_programme(path := Path(_as_file(sentence).file)):
        job = job_for(outputs, rig, reader, video, progress, fresh_file, bones, cued=True)
        job.protect([path], lexicon)
        length = movie_header.read(Path(video.over)).seconds if video and video.over else 0
        programme = ProgrammeFile.of(path, _as_file(sentence).text, lexicon, settings, length)
        with job.performer(settings.fps) as performer:
            return job.write_programme(performer, programme)
    given: Sentence | SentenceFile
    left_out: list[str] = []
    if isinstance(sentence, str):
        given = notation.parse(sentence, lexicon, places=dict(settings.places))
    elif Path((given := _as_file(sentence)).file).suffix.lower() == transcriptions.SUFFIX:
        lexicon, refused = transcriptions.in_order(Path(given.file), lexicon.reader)
        given = Sentence(tuple(Sign(entry.gloss) for entry in lexicon))
        left_out = [f"{gloss} is left out. {cause}" for gloss, cause in refused.items()]
    job = job_for(outputs, rig, reader, video, progress, fresh_file, bones)
    job.protect([Path(given.file)] if isinstance(given, SentenceFile) else [], lexicon)
    with job.performer(settings.fps) as performer:
        performer = replace(performer, warnings=(*performer.warnings, *left_out))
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
    if rig is None and path.suffix.lower() not in (".sign", transcriptions.SUFFIX):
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
