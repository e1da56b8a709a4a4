"""The verbs on an armature's sentences as a programme: cues, subtitle files and the script."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..blender.nla import preview, sources
from ..blender.nla.actions import scene_fps
from ..blender.nla.reading import Reading
from ..blender.nla.revising import revising
from ..blender.render import monitor
from ..editing.document import Document, Line
from ..formats import script, subtitle_cues
from ..formats.subtitle_cues import Subtitles
from ..jobs.cue_matching import continues
from ..jobs.cue_states import ImportReport, script_of, states_of
from ..jobs.cueing import Cueing, misplaced
from ..jobs.programme import cueing_for
from ..language.cues import MAX_HOURS, CueState, WrittenCue
from ..language.sentence import Settings
from ..lexicon.entries import Lexicon
from ..library.guard import check_outputs
from ..library.opening import open_lexicon
from ..signing.timeline import Timeline
from ..support import timecodes
from ..support.errors import SignLangError
from ..support.files import FilePath, staged
from ..support.progress import Steps, finished
from .editor import Editor

Time = str | int | None  # a frame's number, timecode, clock time, or seconds as in "2.5s"
_END_MARKERS = ("end", "out")


class ProgrammeEditor(Editor):
    @property
    def origin(self) -> int:
        """The frame of time 0: the scene's start when the first sentence was pinned."""
        return self.stored.document.origin(self.scene.frame_start)

    def cues(self) -> tuple[CueState, ...]:
        """Every sentence with its times and its state. Nothing is composed."""
        return states_of(self.stored.document.lines, self.origin)

    def timecode(self, frame: float) -> str:
        return timecodes.timecode(round(frame) - self.origin, scene_fps(self.scene))

    def pins(self) -> tuple[str, str]:
        """The active sentence's start and end as timecode, or empty where it is not pinned."""
        cue, fps = self.line.cue, scene_fps(self.scene)
        frames = cue.first_frame(fps), cue.last_frame(fps)
        start, end = ("" if frame is None else self.timecode(frame) for frame in frames)
        return start, end

    def pin(self, start: Time = None, end: Time = None) -> Timeline | None:
        """Start the active sentence's first sign at one time, and end its last by another.

        A time that is None or empty is not pinned.
        """
        # A time that is given as it was shown keeps its thousandths.
        times = [
            own if time == shown else None if time in (None, "") else self._seconds(time)
            for time, shown, own in zip((start, end), self.pins(), self.line.cue[:2], strict=True)
        ]

        def verb(reading: Reading) -> Document:
            document = reading.document.with_line(self._pinned(reading.line, *times))
            return _checked(document, [reading.line.uid])

        return self._revise(verb)

    def _seconds(self, time: Time) -> float:
        return timecodes.seconds_of(time or 0, scene_fps(self.scene), self.origin)

    def _pinned(self, line: Line, start: float | None, end: float | None) -> Line:
        return replace(line, cue=line.cue._replace(start=start, end=end, origin=self.origin))

    def move_sentence(self, start: int) -> Timeline | None:
        """Move the active sentence to a frame. One that is pinned takes its cue along."""
        cue, fps = self.line.cue, scene_fps(self.scene)
        if cue.start is None:
            return super().move_sentence(start)
        shift, frames = int(start) - self.line.start, (cue.first_frame(fps), cue.last_frame(fps))
        return self.pin(*(None if frame is None else frame + shift for frame in frames))

    def pin_to_markers(self, selected: bool = False) -> int:
        """Start a sentence at each of the scene's markers, and return how many those are.

        They go to the sentences in order, from the first, or from the active one if only the
        `selected` markers count. A marker named "end" or "out" ends the sentence before it. Those
        that are left over get empty sentences.
        """
        markers = [m for m in self.scene.timeline_markers if m.select or not selected]
        spans: list[tuple[float, float | None, str]] = []
        for marker in sorted(markers, key=lambda own: (own.frame, not _ends(own.name))):
            if marker.name in preview.MARKERS:
                continue
            if not _ends(marker.name):
                text = "" if marker.name.removeprefix("F_").isdecimal() else marker.name
                spans.append((self._seconds(marker.frame), None, text))
            elif spans:
                spans[-1] = spans[-1][0], self._seconds(marker.frame), spans[-1][2]
        if not spans:
            raise SignLangError(
                f"{'Select' if selected else 'Add'} a marker for each sentence first."
            )

        def verb(reading: Reading) -> Document:
            document, pinned = reading.document, []
            for index, (start, end, text) in enumerate(spans, self.stored.active * selected):
                if index < len(document.lines):
                    line = document.lines[index]
                else:
                    line = replace(document.new_line(self.origin), text=text)
                document = document.with_line(self._pinned(line, start, end))
                pinned.append(line.uid)
            return _checked(document, pinned)

        self._revise(verb)
        return len(spans)

    def load_video(self, file: FilePath) -> list[str]:
        """Show and play a programme's video from time 0, and return warnings.

        The scene takes its rate, its size and its length, and the sentences follow the rate.
        """
        path, before = Path(file), scene_fps(self.scene)
        if not path.is_file():
            raise SignLangError(f"{path}: there is no such file.")
        warnings = monitor.show(self.rig, path, self.origin)
        if self.stored.document.frames and scene_fps(self.scene) != before:
            self.refresh()
        return warnings

    def importing_subtitles(
        self,
        file: FilePath,
        lexicon: Lexicon | FilePath | None = None,
        text: bool = False,
        settings: Settings | None = None,
        encoding: str | None = None,
    ) -> Steps[ImportReport]:
        length = self._seconds(self.scene.frame_end) if self.scene.frame_end > self.origin else 0
        read = subtitle_cues.read(Path(file), text, encoding, length)
        if continues(self.stored.document.lines, read.rows):
            read = subtitle_cues.read(Path(file), text, encoding, MAX_HOURS * 3600)
        return self._importing(read, Cueing.with_subtitles, lexicon, settings)

    def import_subtitles(
        self,
        file: FilePath,
        lexicon: Lexicon | FilePath | None = None,
        text: bool = False,
        settings: Settings | None = None,
        encoding: str | None = None,
    ) -> ImportReport:
        """Make a pinned sentence of each cue, which holds the notation or ordinary `text`.

        Cues that were imported before keep their sentences and their edits.
        """
        return finished(self.importing_subtitles(file, lexicon, text, settings, encoding))

    def export_script(self, file: FilePath) -> None:
        """Write the sentences' times, texts, glosses and problems as .xlsx or .csv."""
        path, lines = Path(file), self.stored.document.lines
        if path.suffix.lower() not in script.SUFFIXES:
            raise SignLangError(f"{path}: a script must end in {' or '.join(script.SUFFIXES)}.")
        if not lines:
            raise SignLangError("There are no sentences to write.")
        check_outputs([path], lexicon=self.lexicon)
        script.check_replaceable(path)
        with staged([path]) as (draft,):
            script.write(draft, script_of(lines), scene_fps(self.scene))

    def importing_script(
        self, file: FilePath, lexicon: Lexicon | FilePath | None = None, encoding: str | None = None
    ) -> Steps[ImportReport]:
        read = script.read(Path(file), scene_fps(self.scene), encoding)
        return self._importing(read, Cueing.with_script, lexicon, None)

    def import_script(
        self, file: FilePath, lexicon: Lexicon | FilePath | None = None, encoding: str | None = None
    ) -> ImportReport:
        """Take in what was changed in a script. Signs that are still there keep their edits."""
        return finished(self.importing_script(file, lexicon, encoding))

    def _importing(
        self,
        read: Subtitles,
        take_in: Callable[[Cueing, Sequence[WrittenCue]], None],
        lexicon: Lexicon | FilePath | None,
        settings: Settings | None,
    ) -> Steps[ImportReport]:
        failures, warnings, uid = list[str](), list[str](), self.line.uid
        signs = self._signs(lexicon)
        signs = open_lexicon(*sources.arguments(self.line.source)) if signs is None else signs

        def verb(reading: Reading) -> Steps[Document]:
            cueing = cueing_for(reading, signs, settings, read)
            take_in(cueing, read.rows)
            document = yield from cueing.signing()
            failures[:], warnings[:] = cueing.failures, cueing.warnings
            return document

        yield from revising(self.rig, open_lexicon, verb)
        document = self.stored.document
        self.stored.active = list(document.by_uid).index(uid) if uid in document.by_uid else 0
        written = (line for line in document.lines if line.revision == document.revision)
        warnings += [problem.message for line in written for problem in line.problems]
        return ImportReport(tuple(failures), tuple(dict.fromkeys(warnings)))


def _ends(name: str) -> bool:
    return name.strip().casefold() in _END_MARKERS


def _checked(document: Document, uids: Sequence[int]) -> Document:
    for index, line in enumerate(document.lines):
        if line.uid in uids and (fault := misplaced(document.lines, index)):
            raise SignLangError(f"{line.cue.title(index)}: {fault}")
    return document
