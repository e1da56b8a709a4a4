"""Sign a subtitle file or a script: on a body alone, or as an armature's document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..editing.document import Document, Line
from ..editing.scheduling import laying_out
from ..formats import script, subtitle_cues
from ..formats.subtitle_cues import Subtitles
from ..language.cues import Cue
from ..language.sentence import Settings
from ..lexicon.entries import Lexicon
from ..library.opening import open_lexicon
from ..motion.body import Body
from ..signing.timeline import FAILED, Problem, Timeline, in_sequence
from ..support.errors import SignLangError
from ..support.progress import Steps, finished
from .cue_states import ImportReport, states_of
from .cueing import Cueing

if TYPE_CHECKING:
    from ..blender.nla.reading import Reading
    from ..blender.rig.armature import Rig

_Laid = tuple[Document, Mapping[int, Timeline | None]]


def cueing_for(
    reading: "Reading", lexicon: Lexicon, settings: Settings | None, read: Subtitles
) -> Cueing:
    """New sentences get the active one's settings, unless others are given."""
    from ..blender.nla.actions import scene_fps
    from ..blender.nla.revising import signed_from

    scene, document = reading.rig.scene, reading.document
    origin = document.origin(scene.frame_start)
    blank = Line(0, origin, settings=settings or reading.line.settings, cue=Cue(origin=origin))
    places = tuple(reading.places(blank).items())
    own = replace(blank.settings, duration=None, fps=scene_fps(scene), places=places)
    blank = signed_from(reading, replace(blank, settings=own), lexicon)

    def lexicon_of(line: Line) -> Lexicon:
        return reading.lexicon(
            line,
            lexicon if line.source == blank.source and line.uid not in reading.lexicons else None,
        )

    return Cueing(document, blank, reading.rig.body, lexicon_of, [*read.failures], [*read.warnings])


def whole(
    lines: Sequence[Line], timelines: Mapping[int, Timeline | None], first: int, frames: int = 0
) -> Timeline:
    """The sentences as one timeline from a frame on, with at least so many frames."""
    own = [(line.start - first, found) for line in lines if (found := timelines.get(line.uid))]
    timeline = in_sequence(own, frames)
    return (
        replace(timeline, cues=states_of(lines, first))
        if any(line.cue.pinned for line in lines)
        else timeline
    )


def is_script(path: Path) -> bool:
    """Whether a file is a programme's script. A plain .csv is not, since commands read it as MMS."""
    return path.name.lower().endswith((".xlsx", ".script.csv"))


def is_programme(path: Path) -> bool:
    return is_script(path) or path.suffix.lower() in subtitle_cues.SUFFIXES


@dataclass(frozen=True)
class ProgrammeFile:
    """A subtitle file or a script that has been read, and is to be signed from time 0 on."""

    path: Path
    read: Subtitles
    lexicon: Lexicon
    settings: Settings

    @classmethod
    def of(
        cls, path: Path, text: bool, lexicon: Lexicon, settings: Settings, length: float = 0
    ) -> "ProgrammeFile":
        """`length` is the seconds of the programme's video, if there is one."""
        if settings.duration is not None:
            raise SignLangError(f"{path}: its cues give the times, so it takes no duration.")
        if is_script(path):
            read = script.read(path, settings.fps, lexicon.reader.encoding)
        else:
            read = subtitle_cues.read(path, text, lexicon.reader.encoding, length)
        return cls(path, read, lexicon, settings)

    def signed(
        self, body: Body, rig: "Rig | None"
    ) -> tuple[Document, Timeline | None, ImportReport]:
        """With a rig, the sentences take the place of those in its document."""
        (document, timelines), cueing = self._on_rig(rig) if rig else self._on_body(body)
        lines = document.lines
        report = ImportReport(tuple(cueing.failures), tuple(cueing.warnings))
        if not any(timelines.values()):
            return document, None, report
        first = cueing.blank.cue.origin
        last = max(line.cue.last_frame(line.settings.fps) or first for line in lines)
        timeline = whole(lines, timelines, first, last - first + 1).warned(*report.warnings)
        failed = (Problem(failure, 0, FAILED) for failure in report.failures)
        return document, replace(timeline, problems=(*timeline.problems, *failed)), report

    def _signing(self, cueing: Cueing) -> Steps[Document]:
        (cueing.with_script if is_script(self.path) else cueing.with_subtitles)(self.read.rows)
        return cueing.signing()

    def _on_body(self, body: Body) -> tuple[_Laid, Cueing]:
        blank, notes = Line(0, 0, settings=self.settings), map(list, self.read[1:])
        cueing = Cueing(Document(), blank, body, lambda _: self.lexicon, *notes)
        document = finished(self._signing(cueing))
        steps = laying_out(document.lines, document.by_uid, body, cueing.lexicon_of)
        lines, timelines = finished(steps)
        lines = tuple(
            replace(line, problems=own.problems) if (own := timelines[line.uid]) else line
            for line in lines
        )
        return (Document(lines), timelines), cueing

    def _on_rig(self, rig: "Rig") -> tuple[_Laid, Cueing]:
        from ..blender.nla import watch
        from ..blender.nla.properties import Stored, scene_lexicon
        from ..blender.nla.revising import revising

        cueings = []

        def verb(reading: "Reading") -> Steps[Document]:
            reading.document = replace(reading.document, lines=(), edits=())
            cueings.append(cueing_for(reading, self.lexicon, self.settings, self.read))
            return self._signing(cueings[-1])

        finished(revising(rig, open_lexicon, verb))
        scene_lexicon().point_at(self.lexicon)
        known = watch.known(rig.object).timelines
        timelines = {uid: timeline for (uid, _), (timeline, _) in known.items()}
        return (Stored(rig.object).document, timelines), cueings[-1]
