"""HamNoSys in the sidebar's field, before it is saved."""

from pathlib import Path

from ..formats.sigml.symbols import name_of, words_of
from ..lexicon.entries import Entry, Lexicon
from ..library import transcriptions
from ..library.opening import clip_reader
from ..support.caches import remembered
from ..support.errors import SignLangError
from ..support.resources import DATA

PASTED = "(HamNoSys)"  # its gloss while it is previewed


@remembered(4)
def pasted(text: str) -> Lexicon:
    """A lexicon that has only this sign, and no file."""
    transcriptions.from_text(text, "HamNoSys")
    entry = Entry(PASTED, DATA / "lexicon.csv", details={transcriptions.COLUMN: text})
    return Lexicon(Path(), [entry], clip_reader())


@remembered(4)
def reading(text: str) -> tuple[str, str, tuple[str, ...]]:
    """The names of a transcription's symbols, why it is refused, and what is left out of it.

    The sidebar shows the names because Blender has no font for the symbols.
    """
    names = " ".join(map(name_of, words_of(text)[:100]))
    try:
        return names, "", tuple(transcriptions.from_text(text, "HamNoSys").notes)
    except SignLangError as error:
        return names, str(error), ()
