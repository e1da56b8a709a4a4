"""Have the character sign whatever a site's folder does not hold yet."""

from ..jobs.job import Job, Performer
from ..lexicon.entries import Entry
from ..lexicon.lookup import sign_signature
from ..library import sign_files
from ..library.transcriptions import COLUMN
from ..motion.recording import Y_UP
from ..motion.vector import Array
from ..signing.compose import compose
from ..support.caches import forget_all
from ..support.errors import SignLangError
from ..support.progress import Progress
from ..support.resources import DATA, ROOT
from ..support.stamps import contents
from .addresses import About, checksum
from .cues import cue_sheet, placement
from .describing import in_words
from .folder import SiteFolder, digest, packed
from .likeness import keep_signatures, look_alikes, recalled_signatures
from .slimming import slimmed
from .syllabus import NOT_PERFORMED, Lesson, Syllabus
from .tracks import Tracks

# A word is signed only once, and the engine's caches would keep half a megabyte of each.
_REMEMBERED = 200


class Studio:
    def __init__(
        self, job: Job, performer: Performer, syllabus: Syllabus, site: SiteFolder
    ) -> None:
        from ..blender.io import exporting
        from ..blender.io.rehearsal import Rehearsal

        assert performer.rig
        self.body, self.syllabus, self.site, self.signed = performer.body, syllabus, site, 0
        exporting.write_character(performer.rig, job.outputs[0])
        syllabus.warnings += exporting.warnings(performer.rig)
        glb = job.outputs[0].read_bytes()
        self.character = {
            "gltf": packed(slimmed(glb)),
            "placement": (placement(self.body) @ Y_UP.T).round(7).ravel().tolist(),
        }
        self.rehearsal, self.tracks = Rehearsal(performer.rig), Tracks(glb)
        self.words: list[Entry] = []  # that could be signed
        program = [*(ROOT / "signlang_addon").rglob("*.py"), *DATA.glob("*.*")]
        program.append(DATA / "lessons/places.toml")
        self.setup = digest(
            self.character,
            self.body.digest,
            job.reader.fps,
            job.reader.encoding,
            contents([*sorted(program), *sign_files.of_rig(job.rig, job.bones)]),
        )

    def sign_all(self, progress: Progress | None) -> tuple[list[About], list[About]]:
        """The catalogue's words and sentences. Failures and warnings go to the syllabus."""
        words: list[About] = []
        sentences: list[About] = []
        stored, signatures = recalled_signatures(self.site.files), dict[str, Array]()
        for done, lesson in enumerate(self.syllabus.lessons, start=1):
            about = self._taught(lesson)
            if about and lesson.kind == "word":
                (entry,), name = lesson.signs, about["file"]
                signatures[name] = stored[name] if name in stored else self._signature(entry)
                words.append(about | {"clip": _mark(entry)})
                self.words.append(entry)
            elif about:
                sentences.append(about)
            if done % _REMEMBERED == 0 and self.signed:
                forget_all()
            if progress:
                progress(done, len(self.syllabus.lessons))
        if signatures and signatures.keys() != stored.keys():
            keep_signatures(self.site.files, signatures)
        for word, others in zip(words, look_alikes(list(signatures.values())), strict=True):
            word |= others
        return words, sentences

    def alphabet(self) -> About | None:
        """Its entry in the catalogue, if any of the words that were signed are letters."""
        lesson = self.syllabus.alphabet(self.words)
        about = self._taught(lesson) if lesson else None
        return about and about | {"rate": self.syllabus.settings.spelling_rate}

    def _signature(self, entry: Entry) -> Array:
        return sign_signature(entry, self.syllabus.lexicon.take(entry.gloss, self.body))

    def _taught(self, lesson: Lesson) -> About | None:
        """A lesson's entry, once the folder has its motion."""
        signs = map(_version, lesson.signs)
        name = f"{lesson.kind}-{digest(self.setup, lesson.sentence, lesson.settings, *signs)}.js"
        signed = self.site.keep(name) or self._sign(lesson, name)
        return {**lesson.about, "file": name} if signed else None

    def _sign(self, lesson: Lesson, name: str) -> bool:
        try:
            timeline = compose(lesson.sentence, self.syllabus.lexicon, self.body, lesson.settings)
        except SignLangError as error:
            # The cause alone, since a word's lesson is no sentence to the user.
            cause = error.__cause__ if lesson.kind == "word" and error.__cause__ else error
            self.syllabus.failures.append(f"{lesson.called}: {cause}")
            return False
        recording, warnings = self.rehearsal.record(timeline)
        # Each letter has had its warnings as a word.
        own = () if lesson.kind == "alphabet" else timeline.warnings
        self.syllabus.warnings += [*(f"{lesson.called}: {text}" for text in own), *warnings]
        motion = cue_sheet(timeline) | {"tracks": self.tracks.of(recording)}
        made = next((s.performance for s in timeline.segments if s.performance), None)
        if lesson.kind == "word" and made:
            motion["form"] = in_words(lesson.signs[0], self.syllabus.lexicon, made)
        self.site.add_data(lesson.kind, motion, name)
        self.signed += lesson.kind != "alphabet"
        return True


def _version(entry: Entry) -> tuple[object, ...]:
    """All that decides how a sign is performed."""
    cells = {name: cell for name, cell in entry.details.items() if name not in NOT_PERFORMED}
    try:
        return entry.gloss, entry.problem, cells, contents(sign_files.of_sign(entry))
    except SignLangError as error:  # signing it will fail too, and report that
        return (str(error),)


def _mark(entry: Entry) -> int:
    """By which a sign is known again when its gloss has been corrected."""
    cells = entry.clip_in, entry.details.get("take")
    return checksum(repr(entry.details.get(COLUMN) or (contents([entry.path]), cells)))
