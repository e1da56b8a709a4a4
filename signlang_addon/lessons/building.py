"""Sign every word and sentence, and write the site."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..blender.render.video import Video
from ..formats import gltf
from ..jobs.job import Job, Performer
from ..language.loci import check_places
from ..language.sentence import Settings
from ..lexicon.entries import Entry, Lexicon
from ..library import sign_files
from ..library.opening import clip_reader, opened
from ..motion.recording import Y_UP
from ..signing.compose import compose
from ..support.caches import forget_all
from ..support.errors import SignLangError
from ..support.files import FilePath
from ..support.locking import held
from ..support.progress import Progress
from ..support.resources import DATA, DEMOS, ROOT
from ..support.stamps import contents
from . import library
from .cues import cue_sheet, placement
from .folder import SiteFolder, digest, packed
from .slimming import slimmed
from .syllabus import NOT_PERFORMED, Lesson, Syllabus

# A word is signed only once, and the engine's caches would keep half a megabyte of each.
_REMEMBERED = 200
_TITLE = "Sign language lessons"
_SIGNER_CREDIT = "The signer is made from the work of the MakeHuman team and Mika Suominen, CC0."


@dataclass(frozen=True)
class Site:
    page: Path  # to open in a browser
    words: int
    sentences: int
    signed: int  # how many of them were signed anew, and not kept from an earlier run
    offline: bool  # whether the viewer library is in the folder
    failures: tuple[str, ...]  # each word or sentence that is left out, and why
    warnings: tuple[str, ...]


def lessons(
    folder: FilePath,
    lexicon: Lexicon | FilePath = DEMOS[0],
    sentences: FilePath | None = None,
    rig: FilePath | None = None,
    settings: Settings | None = None,
    *,
    title: str = "",
    credit: str = "",
    offline: bool | FilePath = False,
    bones: FilePath | None = None,
    progress: Progress | None = None,
    fresh_file: bool = False,
    notify: Callable[[str], None] | None = None,
) -> Site:
    """Write a site that teaches a lexicon's signs and a table of sentences, or bring one up to date.

    `offline` puts the viewer library in the site: True downloads it, and a folder or an address
    supplies it. The file that is open in Blender is left as it is, unless `fresh_file` is given.
    A second run in the same folder waits for the first, and tells `notify` so.
    """
    site, lexicon, settings = SiteFolder(Path(folder)), opened(lexicon), settings or Settings()
    check_places(settings.places)
    syllabus = Syllabus(lexicon, settings, warnings=list(lexicon.warnings))
    syllabus.add_words()
    syllabus.add_sentences(Path(sentences) if sentences else None)
    waiting = notify and partial(notify, f"Waiting for another run to finish in {folder}.")
    with held(site.files, waiting):
        # A site that works without internet goes on doing so.
        bundle = f"library-{digest(library.pinned())}.js"
        bundled, sources = site.keep(bundle), None
        if offline and not bundled:
            sources = library.sources(None if offline is True else str(offline))
        elif not bundled and site.has("library"):
            raise SignLangError(
                f"{site.files}: its viewer library is damaged or of another version. Give --offline again."
            )

        with TemporaryDirectory() as scratch:
            job = Job(
                [Path(scratch, "character.glb")],
                Path(rig) if rig else None,
                clip_reader(lexicon.reader.fps, lexicon.reader.encoding),
                Video(),
                fresh_file=fresh_file,
                bones=Path(bones) if bones else None,
            )
            with job.performer(settings.fps) as performer:
                studio = _Studio(job, performer, syllabus, site)
                taught = studio.sign_all(progress)
        if not any(taught.values()):
            raise SignLangError("\n".join(["No sign can be used.", *syllabus.failures[:10]]))

        if sources:
            site.add_data("library", sources, bundle)
        offline = bundled or bool(sources)
        catalogue = {
            "library": library.pinned() | ({"bundle": bundle} if offline else {}),
            "character": site.add_data("character", studio.character),
            "hand": settings.hand,
            "words": taught["word"],
            "sentences": taught["sentence"],
        }
        credit = f"{credit} {'' if rig else _SIGNER_CREDIT}".strip()
        warnings = [
            *syllabus.warnings,
            *performer.warnings,
            *site.publish(catalogue, title or _TITLE, credit),
        ]
    return Site(
        site.page,
        len(taught["word"]),
        len(taught["sentence"]),
        studio.signed,
        offline,
        tuple(syllabus.failures),
        tuple(dict.fromkeys(warnings)),
    )


class _Studio:
    """Has the character sign whatever the site's folder does not hold yet."""

    def __init__(
        self, job: Job, performer: Performer, syllabus: Syllabus, site: SiteFolder
    ) -> None:
        from ..blender.io import exporting
        from ..blender.io.rehearsal import Rehearsal

        assert performer.rig
        self.body, self.syllabus, self.site, self.signed = performer.body, syllabus, site, 0
        exporting.write_character(performer.rig, job.outputs[0])
        syllabus.warnings += exporting.warnings(performer.rig)
        self.glb = job.outputs[0].read_bytes()
        self.character = {
            "gltf": packed(slimmed(self.glb)),
            "placement": (placement(self.body) @ Y_UP.T).round(7).ravel().tolist(),
        }
        self.rehearsal = Rehearsal(performer.rig)
        program = [*(ROOT / "signlang_addon").rglob("*.py"), *DATA.glob("*.*")]
        self.setup = digest(
            self.character,
            self.body.digest,
            job.reader.fps,
            job.reader.encoding,
            contents([*sorted(program), *sign_files.of_rig(job.rig, job.bones)]),
        )

    def sign_all(self, progress: Progress | None) -> dict[str, list[object]]:
        """The catalogue's entries, by kind. Failures and warnings go to the syllabus."""
        taught: dict[str, list[object]] = {"word": [], "sentence": []}
        for done, lesson in enumerate(self.syllabus.lessons, start=1):
            made_from = digest(
                self.setup, lesson.sentence, lesson.settings, *map(_version, lesson.signs)
            )
            name = f"{lesson.kind}-{made_from}.js"
            if self.site.keep(name) or self._sign(lesson, name):
                taught[lesson.kind].append({**lesson.about, "file": name})
            if progress:
                progress(done, len(self.syllabus.lessons))
        return taught

    def _sign(self, lesson: Lesson, name: str) -> bool:
        try:
            timeline = compose(lesson.sentence, self.syllabus.lexicon, self.body, lesson.settings)
        except SignLangError as error:
            # The cause alone, since a word's lesson is no sentence to the user.
            cause = error.__cause__ if lesson.kind == "word" and error.__cause__ else error
            self.syllabus.failures.append(f"{lesson.called}: {cause}")
            return False
        recording, warnings = self.rehearsal.record(timeline)
        self.syllabus.warnings += [*(f"{lesson.called}: {w}" for w in timeline.warnings), *warnings]
        motion = gltf.animated(self.glb, recording, "Motion", meshes=False)
        self.site.add_data(lesson.kind, cue_sheet(timeline) | {"gltf": packed(motion)}, name)
        self.signed += 1
        if self.signed % _REMEMBERED == 0:
            forget_all()
        return True


def _version(entry: Entry) -> object:
    """All that decides how a sign is performed."""
    cells = {name: cell for name, cell in entry.details.items() if name not in NOT_PERFORMED}
    try:
        return entry.gloss, entry.problem, cells, contents(sign_files.of_sign(entry))
    except SignLangError as error:  # signing it will fail too, and report that
        return str(error)
