"""Sign a sentence, or convert a clip, from files to files. Part of the API's layer."""

from collections.abc import Callable, Iterable
from pathlib import Path

from . import jobs
from .formats.clips import ClipReader
from .motion.body import Body
from .motion.contacts import out_of_reach
from .motion.retarget import retarget
from .motion.skeleton import Clip
from .motion.take import Take
from .reading import FilePath, clip_reader, opened, paths_of
from .resources import DEMOS
from .signing import notation
from .signing.lexicon import Lexicon
from .signing.sentence import Settings
from .signing.timeline import Timeline
from .video import Video

Progress = Callable[[int, int], None]


def _job(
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
    sentence: str,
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

    The file that is open in Blender is left as it is, unless `fresh_file` lets it be discarded.
    """
    lexicon, settings = opened(lexicon), settings or Settings()
    parsed = notation.parse(sentence, lexicon, places=dict(settings.places))
    reader = clip_reader(lexicon.reader.fps, lexicon.reader.encoding)
    job = _job(outputs, rig, reader, video, progress, fresh_file, bones)
    job.protect(entry.path for entry in lexicon)
    with job.performer(settings.fps) as performer:
        return job.write_sentence(performer, parsed, lexicon, settings)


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
    job = _job(outputs, rig, reader, video, progress, fresh_file, bones)
    job.protect([path])
    if rig is None and path.suffix.lower() != ".sign":
        read = reader.source(path)
        with job.own_skeleton(read, path) as performer:
            return [*read.warnings, *job.write_clip(performer, read.clip, path.stem)]
    with job.performer(reader.take(path).clip.fps) as performer:
        moved, warnings = whole_clip(reader.take(path, performer.body), performer.body, path)
        return [*warnings, *performer.warnings, *job.write_clip(performer, moved, path.stem)]


def whole_clip(take: Take, body: Body, path: Path) -> tuple[Clip, tuple[str, ...]]:
    clip, shortfall = retarget(take, take.clip, body)
    return clip, (*take.warnings, *[out_of_reach(str(path), shortfall)] * (shortfall > 0.01))
