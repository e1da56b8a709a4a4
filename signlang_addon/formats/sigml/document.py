"""A SiGML file, as its signs. Each is read only when it is used, and a damaged one spoils no other."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import Element

from ...lexicon.written.description import Description, Tier
from ...lexicon.written.keys import KeyedSign
from ...lexicon.written.planning import plan
from ...support.errors import SignLangError
from ...support.files import read_bytes
from .. import xml_tree
from . import gestural, hamnosys, nonmanual
from .attributes import Damaged, number, stretch
from .symbols import MAX_DEPTH, MAX_SYMBOLS, words_of

MAX_MEGABYTES, MAX_ELEMENTS = 20, 1_000_000
_SIGNS = ("hns_sign", "hamgestural_sign", "animdata_sign", "signing_ref")


@dataclass(frozen=True, eq=False)
class Transcription:
    gloss: str
    name: str  # for messages
    element: Element
    around: Element | None = None  # a segment of several signs

    @cached_property
    def sign(self) -> KeyedSign:
        try:
            return plan(self.description, self.name)
        except SignLangError as error:
            raise SignLangError(f"{self.name}: {error}") from None

    @property
    def description(self) -> Description:
        sign = self.element
        _check_size(sign)
        try:
            if sign.tag == "hns_sign":
                found = _tokenized(sign)
            elif sign.tag == "hamgestural_sign":
                found = gestural.read_sign(sign)
            else:
                raise Damaged(sign, "is no transcription, and is not read")
            found = replace(found, stretch=stretch(sign), seconds=number(sign, "duration"))
            if self.around is not None:
                notes = list(found.notes)
                tiers = nonmanual.tiers(self.around.find("sign_nonmanual"), notes)
                times = found.stretch * stretch(self.around)
                found = replace(
                    found, tiers=found.tiers or tiers, stretch=times, notes=tuple(notes)
                )
            return found
        except Damaged as error:
            at = next((at for at, own in enumerate(sign.iter()) if own is error.element), 0)
            where = f"element {at}, " if at else ""
            raise SignLangError(
                f"{where}<{error.element.tag[:40]}>{',' * bool(at)} {error}."
            ) from None


def _check_size(sign: Element) -> None:
    level, count = [sign], 0
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
        count += len(level)
        if count > MAX_SYMBOLS:
            raise SignLangError(f"a sign has more than the limit of {MAX_SYMBOLS:,} symbols.")
        if not level:
            return
    raise SignLangError(
        f"a sign has more than the limit of {MAX_DEPTH} elements inside one another."
    )


def _tokenized(sign: Element) -> Description:
    notes: list[str] = []
    tiers: tuple[Tier, ...] = ()
    words: list[str] = []
    for child in sign:
        if child.tag == "hamnosys_nonmanual":
            tiers += nonmanual.tiers(child, notes)
        elif child.tag == "hamnosys_manual":
            words += words_of(child.text or "")
            for own in list(child.iter())[1:]:
                words += [own.tag, *words_of(own.tail or "")]
        else:
            raise Damaged(child, "must be inside <hamnosys_manual> or <hamnosys_nonmanual>")
    found = hamnosys.read_words(words, tiers)
    return replace(found, notes=(*notes, *found.notes))


def read(path: Path) -> list[Transcription]:
    """The file's signs, in order."""
    return read_signs(read_bytes(path, MAX_MEGABYTES), path)


def read_signs(data: bytes, path: Path) -> list[Transcription]:
    root = xml_tree.parse(data, path, "a SiGML file", MAX_ELEMENTS)
    elements = []
    for element in root.iter():
        element.tag = element.tag.lower()
        if element.keys():  # asking for `attrib` would make a dictionary for each symbol
            element.attrib = {name.lower(): value for name, value in element.items()}
        # Any other element with a gloss is a misspelt sign. It is kept, so that it is reported.
        if element.tag in _SIGNS or (
            element.get("gloss") and element.tag not in ("sigml", "hamgestural_segment")
        ):
            elements.append(element)
    if not elements:
        raise SignLangError(f"{path}: the file has no <hns_sign> or <hamgestural_sign>.")
    segments = {sign: segment for segment in root.iter("hamgestural_segment") for sign in segment}
    signs = []
    for number_in_file, element in enumerate(elements, start=1):
        gloss = " ".join(element.get("gloss", "").split())
        name = str(path) if len(elements) == 1 else f"{path}, sign {number_in_file} ({gloss[:60]})"
        signs.append(Transcription(gloss, name.removesuffix(" ()"), element, segments.get(element)))
    return signs
