"""Read a recording of a signer, from a finished file or from one that is still being written."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..capture import camera, trackers
from ..capture.calibration import Calibration, calibrate
from ..capture.readings import Readings
from ..formats import pose, sensors
from ..formats.growing import GrowingText
from ..library import footage
from ..library.opening import clip_reader
from ..motion.body import Body
from ..motion.retarget import mirrored
from ..motion.skeleton import Clip
from ..motion.take import Take
from ..support.errors import SignLangError
from ..support.files import FilePath
from ..support.progress import Steps

RECORDINGS = (*sensors.SUFFIXES, ".pose", *footage.SUFFIXES)


@dataclass(frozen=True)
class Setup:
    """How a recording was made."""

    stance: FilePath | None = None  # sensor records of the arms hanging
    arm: float | None = None  # the performer's, in metres from the shoulder to the wrist
    mirrored: bool = False  # as a phone's front camera may film
    fps: float | None = None  # overrides the recording's rate
    encoding: str | None = None
    python: str | None = None  # a Python that has MediaPipe, to use in place of the video tools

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
    """Read a recording, in steps since a video takes time.

    A video's landmarks are copied to the files in `keep`.
    """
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
        """Read the new records, and say whether there were any.

        After a refusal, the records before it are still there.
        """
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
