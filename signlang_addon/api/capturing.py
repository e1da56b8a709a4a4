"""From a recording of a signer to a clip, or to a new sign of a lexicon."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..blender.render.video import Video
from ..formats import sensors
from ..formats.face_track_json import Extras
from ..language.sentence import check_range
from ..lexicon.entries import Entry, Lexicon
from ..lexicon.preparing import prepared
from ..lexicon.trim import find_in_out
from ..library import footage
from ..library.changes import add_take, check_new_gloss
from ..library.finding import Match, ranking
from ..library.guard import check_outputs
from ..library.opening import clip_reader, open_lexicon
from ..motion.body import signer_body
from ..motion.roles import SIDES
from ..motion.take import Take
from ..support.errors import SignLangError
from ..support.files import FilePath, paths_of, staged
from ..support.lexicon_names import lexicon_folder
from ..support.progress import Progress, Steps, finished
from .making import job_for
from .recordings import LiveTake, RawTake, Setup, read_recording


class Captured(NamedTuple):
    frames: int
    clip_in: float
    clip_out: float
    gloss: str | None  # its gloss in the lexicon, with a number if the one asked for was taken
    nearest: list[Match]  # among the lexicon's other signs, best first
    warnings: list[str]


def _prepared(take: Take, path: Path, gloss: str | None = None) -> Take:
    return prepared(take, Entry(gloss or path.stem, path))


def filed(recording: RawTake, folder: Path | None, gloss: str | None) -> tuple[Take, Captured]:
    """The take on the bundled signer, which is added to the lexicon if it has a gloss."""
    recorded = recording.on(signer_body())
    take = _prepared(recorded, recording.path, gloss)
    points, warnings = find_in_out(take), [*recorded.warnings, *take.notes]
    added = (
        add_take(folder, gloss, recorded, points, recording.setup.encoding)
        if folder and gloss
        else None
    )
    wrists = take.body.positions(
        take.clip[:: 1 + len(take.clip) // 500], [f"{side}Hand" for side in SIDES]
    )
    if added and take.body.to_own(wrists)[..., 2].max() < -0.36:
        warnings.append(f"No hand rises in {added}. Check that the take holds the sign.")
    if gloss and added != gloss.strip():
        warnings.append(f"The lexicon already has {gloss}, so this take is {added}.")
    return take, Captured(len(take.clip), *points, added, [], warnings)


def looked_up(
    take: Take, result: Captured, folder: Path, encoding: str | None = None
) -> Steps[Captured]:
    """The result with the nearest signs, and a warning of a duplicate."""
    wanted = Entry(result.gloss or "The take", folder, result.clip_in, result.clip_out)
    matches, problems = yield from ranking(wanted, take, open_lexicon(folder, None, encoding))
    nearest = [match for match in matches if match.entry.gloss != result.gloss]
    same = ", ".join(match.entry.gloss for match in nearest[:3] if match.is_duplicate)
    duplicate = [f"{wanted.gloss} looks the same as {same}. It may be a duplicate."] * bool(same)
    return result._replace(nearest=nearest, warnings=result.warnings + problems[:3] + duplicate)


def capture(
    recording: FilePath,
    outputs: FilePath | Iterable[FilePath] = (),
    rig: FilePath | None = None,
    setup: Setup | None = None,
    lexicon: Lexicon | FilePath | None = None,
    gloss: str | None = None,
    follow: float | None = None,
    video: Video | None = None,
    progress: Progress | None = None,
    fresh_file: bool = False,
    bones: FilePath | None = None,
) -> Captured:
    """Solve sensor records, landmarks or a video, and write every frame to the outputs.

    With a lexicon, the take is looked up in it, and with a gloss too, added to it. With `follow`,
    records are read as they are written, until none comes for that many seconds.
    """
    path, setup, paths = Path(recording), setup or Setup(), paths_of(outputs)
    if isinstance(lexicon, Lexicon):
        folder: Path | None = lexicon.folder
    else:
        folder = lexicon_folder(lexicon) if lexicon else None
    landmarks = [output for output in paths if output.suffix.lower() == ".pose"]
    clips = [output for output in paths if output not in landmarks]
    # Every check comes before the reading, since a live performance cannot be repeated.
    if landmarks and path.suffix.lower() not in footage.SUFFIXES:
        raise SignLangError(f"{landmarks[0]}: only a video has landmarks to keep.")
    check_range("The seconds of silence", follow, 0.1, 86_400)
    if rig and not clips:
        raise SignLangError(
            f"{rig}: a rig is only for outputs. A lexicon's clips have the bundled signer's."
        )
    if (setup.stance or setup.arm) and path.suffix.lower() not in sensors.SUFFIXES:
        raise SignLangError(f"{path}: a stance and an arm's length are only for sensor records.")
    if gloss is not None:
        if folder is None:
            raise SignLangError("A gloss needs a lexicon, the folder that gets the sign.")
        check_new_gloss(folder, gloss)
    elif folder:
        open_lexicon(folder, None, setup.encoding)
    check_outputs(paths, [path, Path(setup.stance) if setup.stance else None], folder)
    job = (
        job_for(clips, rig, clip_reader(None, setup.encoding), video, progress, fresh_file, bones)
        if clips
        else None
    )
    warnings: list[str] = []
    with staged(landmarks) as drafts:
        if follow is None:
            read = finished(read_recording(path, setup, drafts), progress)
        else:
            read = LiveTake(path, setup).whole_take(follow)
        if job:
            with job.performer(read.fps) as performer:
                take = read.on(performer.body)
                written = job.write_clip(performer, take.clip, path.stem, Extras.of(take))
                warnings += [*take.warnings, *performer.warnings, *written]
    if job and not folder:
        return Captured(len(take.clip), *find_in_out(_prepared(take, path)), None, [], warnings)
    take, result = filed(read, folder, gloss)
    if folder:
        result = finished(looked_up(take, result, folder, setup.encoding), progress)
    return result._replace(warnings=list(dict.fromkeys(warnings + result.warnings)))
