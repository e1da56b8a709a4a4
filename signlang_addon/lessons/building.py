"""Write the site: its lessons, its catalogue and its page."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..language.loci import check_places
from ..language.sentence import Settings
from ..lexicon.entries import Lexicon
from ..library.opening import opened
from ..support.errors import SignLangError
from ..support.files import FilePath
from ..support.locking import held
from ..support.progress import Progress
from ..support.resources import DEMOS
from . import library
from .addresses import give_addresses
from .folder import SiteFolder, digest
from .labels import labels_in
from .stocking import Stock
from .studio import Production, studio_of
from .syllabus import Syllabus


@dataclass(frozen=True)
class Site:
    page: Path  # to open in a browser
    words: int
    sentences: int
    signed: int  # how many of them were signed anew, and not kept from an earlier run
    offline: bool  # whether the viewer library is in the folder
    failures: tuple[str, ...]  # each word or sentence that is left out, and why
    warnings: tuple[str, ...]
    drafts: tuple[str, ...] = ()  # each drafted sentence with words that were spelled or left out


def lessons(
    folder: FilePath,
    lexicon: Lexicon | FilePath = DEMOS[0],
    sentences: FilePath | None = None,
    rig: FilePath | None = None,
    settings: Settings | None = None,
    *,
    title: str = "",
    credit: str = "",
    language: FilePath = "en",
    offline: bool | FilePath = False,
    bones: FilePath | None = None,
    progress: Progress | None = None,
    fresh_file: bool = False,
    notify: Callable[[str], None] | None = None,
) -> Site:
    """Write a site that teaches a lexicon's signs and a table of sentences, or bring one up to date.

    `language` is that of the page's labels: a code, or a file of labels.
    `offline` puts the viewer library in the site: True downloads it, and a folder or an address
    supplies it. The file that is open in Blender is left as it is, unless `fresh_file` is given.
    A second run in the same folder waits for the first, and tells `notify` so.
    """
    site, lexicon, settings = SiteFolder(Path(folder)), opened(lexicon), settings or Settings()
    check_places(settings.places)
    labels = labels_in(language)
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
            rig, bones = (Path(path) if path else None for path in (rig, bones))
            cast = Production(lexicon, settings, rig, bones, Path(scratch, "character.glb"))
            with studio_of(cast, fresh_file) as studio:
                stock = Stock(studio, syllabus, site)
                words, signed_sentences, alphabet = stock.lessons(progress)
        if not words and not signed_sentences:
            raise SignLangError("\n".join(["No sign can be used.", *syllabus.failures[:10]]))

        if sources:
            site.add_data("library", sources, bundle)
        offline = bundled or bool(sources)
        catalogue = {
            "library": library.pinned() | ({"bundle": bundle} if offline else {}),
            "character": site.add_data("character", stock.character()),
            "hand": settings.hand,
            **give_addresses(words, signed_sentences, site.catalogue()),
            "words": words,
            "sentences": signed_sentences,
            "alphabet": alphabet,
        }
        credit = f"{credit} {'' if rig else labels['signer_credit']}".strip()
        warnings = [
            *syllabus.warnings,
            *studio.warnings,
            *site.publish(catalogue, labels, title or labels["heading"], credit),
        ]
    return Site(
        site.page,
        len(words),
        len(signed_sentences),
        stock.signed,
        offline,
        tuple(syllabus.failures),
        tuple(dict.fromkeys(warnings)),
        tuple(syllabus.drafts),
    )
