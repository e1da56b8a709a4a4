"""MMS's `class:NAME`. Its dictionary has a folder for each class, so one name can be several signs."""

import re

from ..language.spelling import PREFIX, letters
from ..lexicon.entries import Lexicon, gloss_key
from ..support.errors import SignLangError

_LETTER, _NUMBER, _USUAL = "fa", "num", "signs"
_LETTER_NAMES = {"Ä": "AUM", "Ö": "OUM", "Ü": "UUM", "ß": "SS"}
_NAMED_LETTERS = {name: letter for letter, name in _LETTER_NAMES.items()}


def class_and_name(gloss: str, is_letter: bool) -> str:
    """A gloss as MMS writes it."""
    if is_letter and gloss.casefold().startswith(PREFIX):
        gloss = gloss[len(PREFIX) :]
    if gloss.isdecimal():
        return f"{_NUMBER}:{gloss}"
    return f"{_LETTER}:{_LETTER_NAMES.get(gloss, gloss)}" if is_letter else gloss


def _parts(written: str) -> tuple[str, str]:
    """The class in lower case, and the name as a lexicon would have it."""
    kind, colon, name = (part.strip() for part in written.partition(":"))
    if not colon:
        return _USUAL, written
    kind = kind.casefold()
    if kind == _LETTER:
        name = _NAMED_LETTERS.get(name.upper(), name)
    elif kind == _NUMBER:
        name = re.sub(r"(?<=\d)[kK]$", "000", name)
    return kind, name


def plain_key(written: str) -> str:
    """What the ways to write one letter, number or gloss have in common."""
    kind, name = _parts(written)
    return gloss_key(name.removeprefix(PREFIX) if kind in (_LETTER, _NUMBER) else written)


def find_gloss(written: str, lexicon: Lexicon) -> str | None:
    """The lexicon's sign of this class and name. The class matters: `num-ord:1` is FIRST, not 1."""
    kind, name = _parts(written)
    for gloss in (written, f"{kind}-{name}", f"{kind}_{name}") if ":" in written else ():
        if gloss in lexicon:
            return lexicon[gloss].gloss
    if name not in lexicon:
        return None
    entry = lexicon[name]
    classes = entry.details.get("topic", ""), *entry.path.parent.parts[-2:]
    return entry.gloss if kind in (_USUAL, _NUMBER, *map(str.casefold, classes)) else None


def spelled(written: str, lexicon: Lexicon) -> str:
    """The letters or digits to spell, if that is asked for and the lexicon has no sign for it."""
    kind, name = _parts(written)
    digits = kind in (_NUMBER, _USUAL) and name.replace("-", "").isdecimal()
    return name if (kind == _LETTER or digits) and not find_gloss(written, lexicon) else ""


def gloss_for(written: str, lexicon: Lexicon) -> str:
    """The one sign that is meant, or a refusal."""
    if gloss := find_gloss(written, lexicon):
        return gloss
    if (word := spelled(written, lexicon)) and len(found := letters(word, lexicon)) == 1:
        return found[0]
    kind, name = _parts(written)
    if name in lexicon:
        raise SignLangError(
            f"the lexicon has {lexicon[name].gloss}, but no sign '{written}' of the class '{kind}'. "
            f"Add one as {kind}-{name}, or take the class off if they are the same sign."
        )
    return lexicon[written].gloss
