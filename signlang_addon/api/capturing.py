"""From a recording of a signer to a clip, or to a new sign of a lexicon. Part of the API's layer."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..blender.render.video import Video
from ..capture import camera, trackers
from ..capture.calibration import Calibration, calibrate
from ..capture.readings import Readings
from ..formats import pose, sensors
from ..formats.face_track_json import Extras
from ..formats.growing import GrowingText
from ..language.sentence import check_range
from ..lexicon.entries import Entry, Lexicon
from ..lexicon.preparing import prepared
from ..lexicon.trim import find_in_out
from ..library import footage
from ..library.changes import add_take, check_new_gloss
from ..library.finding import Match, ranking
from ..library.guard import check_outputs
from ..library.opening import clip_reader, open_lexicon
from ..motion.body import Body, signer_body
from ..motion.retarget import mirrored
from ..motion.roles import SIDES
from ..motion.skeleton import Clip
from ..motion.take import Take
from ..support.errors import SignLangError
from ..support.files import FilePath, paths_of, staged
from ..support.progress import Progress, Steps, finished
from ..support.resources import lexicon_folder
from .making import job_for

RECORDINGS = (*sensors.SUFFIXES, ".pose", *footage.SUFFIXES)


@dataclass(frozen=True)
class Setup:
    """How a recording was made."""

    stance: FilePath | None = None  # sensor records of the arms hanging
    arm: float | None = None  # the performer's, in metres from the shoulder to the wrist
    mirrored: bool = False  # as a phone's front camera may film
    fps: float | None = None  # overrides the recording's rate
    encoding: str | None = None
    python: str | None = None  # one that has MediaPipe, to use in place of the video tools

    def __post_init__(self) -> None:
        if self.arm is not None and not 0.2 <= self.arm <= 1:
            raise SignLangError(f"An arm is from 20 cm to 1 m long, not {self.arm:g} m.")
        clip_reader(self.fps)

    def calibration(self, readings: Readings) -> Calibration:
        stance = None
        if self.stance:
            stance = sensors.read(Path(self.stance), self.fps, self.encoding)
        return replace(calibrate(readings, stance), arm=self.arm)


@dataclass(frozen=True)
class RawTake:
    """A take that has been read, and can be solved onto any body."""

    path: Path
    fps: float
    solve: Callable[[Body], Take]
    setup: Setup

    def on(self, body: Body) -> Take:
        take = self.solve(body)
        return replace(take, clip=mirrored(body, take.clip)) if self.setup.mirrored else take


def read_recording(path: Path, setup: Setup, keep: Iterable[Path] = ()) -> Steps[RawTake]:
    """In steps, since a video takes time. Its landmarks are copied to the files in `keep`."""
    suffix = path.suffix.lower()
    if suffix not in RECORDINGS:
        raise SignLangError(f"{path}: a recording's name must end in {', '.join(RECORDINGS)}.")
    if suffix in sensors.SUFFIXES:
        readings = sensors.read(path, setup.fps, setup.encoding)
        solve = partial(trackers.solve, readings, setup.calibration(readings))
        return RawTake(path, readings.fps, solve, setup)
    if suffix == ".pose":
        landmarks = pose.read(path, setup.fps)
    else:
        with tempfile.TemporaryDirectory() as folder:
            found = Path(folder, "found.pose")
            yield from footage.find_landmarks(path, found, setup.python)
            landmarks = replace(pose.read(found, setup.fps), name=str(path))
            for draft in keep:
                shutil.copyfile(found, draft)
    return RawTake(path, landmarks.fps, partial(camera.solve, landmarks), setup)


class Captured(NamedTuple):
    frames: int
    clip_in: float
    clip_out: float
    gloss: str | None  # that it has in the lexicon, with a number if that gloss was taken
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
    folder = (
        lexicon.folder
        if isinstance(lexicon, Lexicon)
        else lexicon_folder(lexicon)
        if lexicon
        else None
    )
    landmarks = [output for output in paths if output.suffix.lower() == ".pose"]
    clips = [output for output in paths if output not in landmarks]
    # All that can be refused is refused before a performance that cannot be repeated.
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


class LiveTake:
    """Follows sensor records while they are being written. The file need not be there yet.

    Until `record`, only the latest records are kept, and damaged ones are passed over.
    """

    _RECENT = 1.0  # seconds, across which a drop-out is bridged

    def __init__(self, path: FilePath, setup: Setup | None = None) -> None:
        self.path, self.setup = Path(path), setup or Setup()
        self.start: int | None = None  # the first record of the take that is being recorded
        self.passed_over = ""  # the last refusal that did not stop the reading
        self._window = 16
        self._begin()

    def _begin(self) -> None:
        self.log = sensors.SensorLog(self.path, self.setup.fps)
        self._text = GrowingText(self.path, self.setup.encoding)
        self._calibration: Calibration | None = None

    @property
    def recorded(self) -> int:
        return 0 if self.start is None else len(self.log) - self.start

    def read_on(self) -> bool:
        """Whether anything has come. After a refusal, the records before it are still there."""
        if self.start is None and self._calibration:
            self.log.keep_last(4 * self._window)
        if (text := self._text.read_on()) is None:
            if self.recorded:
                raise SignLangError(f"{self.path}: the file was begun anew.")
            self.start = self.start and 0
            self._begin()
            text = self._text.read_on()
        if refusals := self.log.take_in(text or "", forgiving=self.start is None):
            self.passed_over = refusals[-1]
        return bool(text)

    @property
    def calibration(self) -> Calibration:
        self._calibration = self._calibration or self.setup.calibration(self.log.readings())
        return self._calibration

    def take_stance(self) -> None:
        """Calibrate on the latest records."""
        latest = self.log.readings(slice(-max(1, self._window // 4), None))
        self._calibration = replace(calibrate(latest, latest), arm=self.setup.arm)

    def pose(self, body: Body) -> Clip:
        """The latest record, solved."""
        recent = self.log.readings(slice(-self._window, None))
        self._window = round(self._RECENT * recent.fps) + 1
        latest = trackers.latest_pose(recent, self.calibration, body)
        return mirrored(body, latest) if self.setup.mirrored else latest

    def record(self) -> None:
        self.start = len(self.log)

    def recording(self, *warnings: str) -> RawTake:
        """All that has come since `record`."""
        readings = self.log.readings(slice(self.start, None))
        readings = replace(readings, warnings=(*readings.warnings, *warnings))
        return RawTake(
            self.path, readings.fps, partial(trackers.solve, readings, self.calibration), self.setup
        )

    def broken_off(self, error: object) -> str:
        return f"{error} The {self.recorded} records before that are kept."

    def whole_take(self, quiet: float) -> RawTake:
        """The file from its start, once nothing has come for `quiet` seconds, or at Ctrl-C."""
        self.read_on()
        self.record()
        last, found = time.monotonic(), self.log
        warnings = [f"{self.passed_over} It was passed over."] * bool(self.passed_over)
        try:
            with suppress(KeyboardInterrupt):
                while time.monotonic() - last < quiet:
                    last = time.monotonic() if self.read_on() else last
                    time.sleep(0.02)
            ending = self.log.finish()
        except SignLangError as error:
            if not len(self.log):
                raise
            self.start = 0
            ending = [self.broken_off(error)]
        if not self.path.is_file() and not len(self.log):
            raise SignLangError(f"{self.path}: no such file appeared in {quiet:g} s.")
        if not self.recorded and len(self.log):
            ending.append(
                f"{self.path}: no record came while it was followed, so this is what it held before."
            )
        self.start = 0
        return self.recording(*warnings * (self.log is found), *ending)
