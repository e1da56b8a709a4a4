"""Fill a site's folder with the motions that it lacks, and list its lessons for the catalogue."""

from collections.abc import Sequence
from contextlib import closing

from ..lexicon.entries import Entry
from ..library.transcriptions import COLUMN
from ..motion.recording import Y_UP
from ..support.progress import Progress
from ..support.sharing import shared_out
from ..support.stamps import contents
from .addresses import About, checksum
from .cues import placement
from .folder import SiteFolder, packed
from .likeness import keep_signatures, look_alikes, look_alikes_within, recalled_signatures
from .slimming import slimmed
from .studio import PROGRAM, LessonFile, LessonStudio
from .syllabus import Lesson, Syllabus


class Stock:
    """The motions of a site. Failures and warnings go to the syllabus."""

    def __init__(self, studio: LessonStudio, syllabus: Syllabus, site: SiteFolder) -> None:
        self.studio, self.syllabus, self.site = studio, syllabus, site
        self._stored = recalled_signatures(site.files)
        self._signed: dict[str, LessonFile] = {}  # in this run, by file, and without their scripts

    @property
    def signed(self) -> int:
        """How many words and sentences were signed anew."""
        own = (signed for name, signed in self._signed.items() if not name.startswith("alphabet"))
        return sum(not signed.failure for signed in own)

    def character(self) -> About:
        matrix = placement(self.studio.body) @ Y_UP.T
        return {
            "gltf": packed(slimmed(self.studio.glb)),
            "placement": matrix.round(7).ravel().tolist(),
        }

    def lessons(self, progress: Progress | None) -> tuple[list[About], list[About], About | None]:
        """The catalogue's words, its sentences, and its alphabet if any words are letters."""
        taught = self._taught(self.syllabus.lessons, progress)
        words = [(lesson.signs[0], about) for lesson, about in taught if lesson.kind == "word"]
        signatures = {}
        for entry, about in words:
            name = about["file"]
            known = self._signed[name].signature if name in self._signed else self._stored.get(name)
            signatures[name] = self.studio.signature(entry) if known is None else known
        if signatures and signatures.keys() != self._stored.keys():
            keep_signatures(self.site.files, signatures)
        for (entry, about), others in zip(words, look_alikes([*signatures.values()]), strict=True):
            about |= {"clip": _mark(entry), **others}
        topics = [about.get("topic") for _, about in words]
        for index, alike in look_alikes_within([*signatures.values()], topics).items():
            words[index][1]["akin"] = alike
        alphabet = self.syllabus.alphabet([entry for entry, _ in words])
        spelled = self._taught([alphabet] if alphabet else [])
        return (
            [about for _, about in words],
            [about for lesson, about in taught if lesson.kind == "sentence"],
            spelled[0][1] if spelled else None,
        )

    def _taught(
        self, lessons: Sequence[Lesson], progress: Progress | None = None
    ) -> list[tuple[Lesson, About]]:
        """Sign the lessons that the site lacks, and return all that can be signed, with their entries."""
        names = list(map(self.studio.file_of, lessons))
        pairs = list(zip(names, lessons, strict=True))
        self._sign({name: lesson for name, lesson in pairs if not self.site.keep(name)}, progress)
        taught = []
        for name, lesson in pairs:
            _, failure, warnings, rig_warnings, _ = self._signed.get(name, LessonFile(""))
            if failure:
                self.syllabus.failures.append(f"{lesson.called}: {failure}")
                continue
            own = () if lesson.kind == "alphabet" else warnings  # each letter had them as a word
            self.syllabus.warnings += [*(f"{lesson.called}: {text}" for text in own), *rig_warnings]
            taught.append((lesson, {**lesson.about, "file": name}))
        return taught

    def _sign(self, missing: dict[str, Lesson], progress: Progress | None) -> None:
        answers = shared_out(
            list(missing),
            lambda name: self.studio.sign(missing[name]),
            PROGRAM,
            self.studio.cast.as_argument(),
        )
        with closing(answers):
            for done, (name, answer) in enumerate(answers, start=1):
                signed = LessonFile(*answer)
                if signed.script:
                    self.site.add_script(name, signed.script)
                self._signed[name] = signed._replace(script="")
                if progress:
                    progress(done, len(missing))


def _mark(entry: Entry) -> int:
    """A checksum of a sign's clip, by which it is known again after its gloss has been corrected."""
    cells = entry.clip_in, entry.details.get("take")
    return checksum(repr(entry.details.get(COLUMN) or (contents([entry.path]), cells)))
