"""Have the character sign one lesson after another, in this process or in a child."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..blender.render.video import Video
from ..jobs.job import Job, Performer
from ..language.sentence import Settings
from ..lexicon.entries import Entry, Lexicon
from ..lexicon.lookup import sign_signature
from ..library import sign_files
from ..library.opening import clip_reader, open_lexicon
from ..motion.vector import Array
from ..signing.compose import compose
from ..signing.face import without_mouthing
from ..support.caches import forget_all
from ..support.errors import SignLangError
from ..support.resources import DATA, ROOT
from ..support.sharing import answer_parent
from ..support.stamps import contents
from .cues import cue_sheet
from .describing import in_words
from .folder import as_script, digest
from .syllabus import NOT_PERFORMED, Lesson, Syllabus
from .tracks import Tracks

PROGRAM = """
from signlang.signlang_addon.lessons.studio import serve
serve(*arguments)
"""
# A word is signed only once, and the engine's caches would keep half a megabyte of each.
_REMEMBERED = 200


@dataclass(frozen=True)
class Production:
    """Who signs, and from what."""

    lexicon: Lexicon
    settings: Settings
    rig: Path | None
    bones: Path | None
    glb: Path  # where the character is exported to, in a scratch folder

    def as_argument(self) -> str:
        reader = self.lexicon.reader
        lexicon = self.lexicon.folder, reader.fps, reader.encoding
        return json.dumps(
            [lexicon, asdict(self.settings), self.rig, self.bones, self.glb], default=str
        )


class LessonFile(NamedTuple):
    script: str  # of the lesson's file, or nothing if it cannot be signed
    failure: str = ""
    warnings: tuple[str, ...] = ()  # of this lesson
    rig_warnings: tuple[str, ...] = ()
    signature: Array | None = None  # of a word


class LessonStudio:
    def __init__(self, cast: Production, performer: Performer) -> None:
        from ..blender.io import exporting
        from ..blender.io.rehearsal import Rehearsal

        assert performer.rig
        self.cast, self.body, self._count = cast, performer.body, 0
        if not cast.glb.exists():  # a child uses its parent's
            exporting.write_character(performer.rig, cast.glb)
        self.warnings = [*exporting.warnings(performer.rig), *performer.warnings]
        self.glb = cast.glb.read_bytes()
        self._rehearsal, self._tracks = Rehearsal(performer.rig), Tracks(self.glb)
        program = [*(ROOT / "signlang_addon").rglob("*.py"), *DATA.glob("*.*")]
        files = [*sorted(program), DATA / "lessons/places.toml", cast.glb]
        self._setup = digest(
            self.body.digest,
            cast.lexicon.reader.fps,
            cast.lexicon.reader.encoding,
            contents([*files, *sign_files.of_rig(cast.rig, cast.bones)]),
        )

    def file_of(self, lesson: Lesson) -> str:
        """A name that changes with anything that its motion is made from."""
        signs = map(_version, lesson.signs)
        return f"{lesson.kind}-{digest(self._setup, lesson.sentence, lesson.settings, *signs)}.js"

    def signature(self, entry: Entry) -> Array:
        return sign_signature(entry, self.cast.lexicon.take(entry.gloss, self.body))

    def sign(self, lesson: Lesson) -> LessonFile:
        self._count += 1
        if self._count % _REMEMBERED == 0:
            forget_all()
        lexicon, is_word = self.cast.lexicon, lesson.kind == "word"
        try:
            timeline = compose(lesson.sentence, lexicon, self.body, lesson.settings)
        except SignLangError as error:
            # The cause alone, since a word's lesson is no sentence to the user.
            return LessonFile("", str(error.__cause__ if is_word and error.__cause__ else error))
        recording, warnings = self._rehearsal.record(timeline)
        motion = cue_sheet(timeline) | {"tracks": self._tracks.of(recording)}
        if is_word:
            made = next(own.performance for own in timeline.segments if own.performance)
            motion["form"] = in_words(lesson.signs[0], lexicon, made)
            if (face := without_mouthing(timeline.face)) is not None:
                quiet = self._rehearsal.with_other_face(recording, replace(timeline, face=face))
                motion["unmouthed"] = self._tracks.changes(motion["tracks"], recording, quiet)
        signature = self.signature(lesson.signs[0]) if is_word else None
        return LessonFile(as_script(motion), "", timeline.warnings, tuple(warnings), signature)


@contextmanager
def studio_of(cast: Production, fresh_file: bool) -> Iterator[LessonStudio]:
    reader = clip_reader(cast.lexicon.reader.fps, cast.lexicon.reader.encoding)
    job = Job([cast.glb], cast.rig, reader, Video(), fresh_file=fresh_file, bones=cast.bones)
    with job.performer(cast.settings.fps) as performer:
        yield LessonStudio(cast, performer)


def serve(argument: str) -> None:
    """In a child process, sign the words that the parent asks for by their files' names.

    A name is a digest of all that the word is made from, so it matches only if both would sign
    alike.
    """
    lexicon, settings, rig, bones, glb = json.loads(argument)
    # The parent clears its scratch folder, and with it what Blender leaves there.
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), os.path.dirname(glb)))
    rig, bones = (path and Path(path) for path in (rig, bones))
    cast = Production(open_lexicon(*lexicon), Settings(**settings), rig, bones, Path(glb))
    with ExitStack() as stack:

        @cache
        def opened() -> tuple[LessonStudio, dict[str, Lesson]]:
            """Load the studio at the first task.

            Before that, what Blender prints would reach the parent.
            """
            studio = stack.enter_context(studio_of(cast, fresh_file=True))
            syllabus = Syllabus(cast.lexicon, cast.settings)
            syllabus.add_words()
            return studio, {studio.file_of(lesson): lesson for lesson in syllabus.lessons}

        def answer(name: str) -> Any:
            studio, lessons = opened()
            return tuple(studio.sign(lessons[name])) if name in lessons else None

        try:
            answer_parent(answer)
        finally:
            os._exit(0)  # bpy 4.5 can hang as Python ends, and the child would outlive its parent.


def _version(entry: Entry) -> tuple[object, ...]:
    """All that decides how a sign is performed."""
    cells = {name: cell for name, cell in entry.details.items() if name not in NOT_PERFORMED}
    try:
        return entry.gloss, entry.problem, cells, contents(sign_files.of_sign(entry))
    except SignLangError as error:  # signing it will fail too, and report that
        return (str(error),)
