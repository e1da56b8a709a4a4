"""What a site teaches: the lexicon's signs as words, and a teacher's table of sentences."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..formats.headings import Headings
from ..formats.rules import read_rules
from ..formats.table import Table, named
from ..language import notation
from ..language.rules import Rules
from ..language.sentence import Sentence, Settings, Sign, Spelled
from ..language.spelling import is_letter, letters
from ..language.translation import translate
from ..lexicon.columns import COLUMNS, yes_or_no
from ..lexicon.entries import Entry, Lexicon
from ..library.ingredients import entries_of
from ..library.listing import listing
from ..support.errors import SignLangError
from .cues import letter_of, plain_gloss

_CREDITS = ("note", "origin", "source", "credit", "licence")
_PUBLISHED = ("reading", *_CREDITS)  # other columns may be private, and stay off the site
NOT_PERFORMED = ("gloss", "topic", "reviewed", *_CREDITS)  # columns with no part in the motion
_HEADINGS = Headings(
    ("sentence", "text"),
    {
        name: COLUMNS.get(name, ())
        for name in ("sentence", "text", "topic", "reviewed", *_PUBLISHED)
    },
    {"sentence": ("gloss", "sign", "notation"), "text": ("meaning", "translation")},
)


@dataclass(frozen=True)
class Lesson:
    kind: str  # word, sentence or alphabet
    called: str  # how a message names it
    sentence: Sentence
    settings: Settings
    signs: tuple[Entry, ...]  # all that it is made of
    about: Mapping[str, object]  # what the page says of it


@dataclass
class Syllabus:
    lexicon: Lexicon
    settings: Settings
    lessons: list[Lesson] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    drafts: list[str] = field(default_factory=list)  # what was spelled or left out of each
    _topics: dict[str, str] = field(default_factory=dict)  # the first spelling of each

    def add_words(self) -> None:
        settings = replace(self.settings, duration=None)  # no one length suits every sign
        for entry in self.lexicon:
            about = {"id": entry.gloss, "name": entry.gloss, **self._about(entry.details)}
            if "words" in entry.details:
                about["meaning"] = entry.details["words"]
            alone = Sentence((Sign(entry.gloss),))
            self.lessons.append(Lesson("word", entry.gloss, alone, settings, (entry,), about))

    def add_sentences(self, path: Path | None) -> None:
        """From this table, or else from the lexicon's own, if it has one."""
        if not path:
            folder = self.lexicon.folder
            own, unread = named("sentences", listing(folder).own)
            self.warnings += (f"{folder}: {sentence}" for sentence in unread)
            if not own:
                return
            path = folder / own
        table = Table.read(path, _HEADINGS, self.lexicon.reader.encoding)
        self.warnings += table.warnings
        records = list(table.records(strict=False))
        if not records:
            self.warnings.append(f"{path}: the table has no sentences.")
        for index, cells in records:
            name = cells.get("text") or cells.get("sentence", "")
            called = table.place(index) + f", '{name[:60]}'" * bool(name)
            try:
                if fault := table.fault(index, cells):
                    raise SignLangError(fault)
                self.lessons.append(self._sentence(called, name, cells))
            except SignLangError as error:
                self.failures.append(f"{called}: {error}")

    def _sentence(self, called: str, name: str, cells: Mapping[str, str]) -> Lesson:
        if not name:
            raise SignLangError("the row has no sentence and no text.")
        draft = None if "sentence" in cells else translate(name, self.lexicon, self._rules)
        written = draft.notation if draft else cells["sentence"]
        sentence = notation.parse(written, self.lexicon, places=dict(self.settings.places))
        signs = tuple(entries_of(sentence, self.lexicon))
        about = {"name": name, "signs": [entry.gloss for entry in signs], **self._about(cells)}
        if draft:
            about["drafted"] = True
            self.drafts += [f"{called}: {draft.losses}."] * bool(draft.losses)
        if "text" in cells:
            about["meaning"] = " ".join(filter(None, map(plain_gloss, sentence.items)))
        return Lesson("sentence", called, sentence, self.settings, signs, about)

    def alphabet(self, signs: list[Entry]) -> Lesson | None:
        """The letters and digits among these signs, from which the page spells any word.

        They are spelled as one word, so that all are made at one spot. Each comes twice, since the
        second of a doubled letter is made a little aside.
        """
        found: dict[str, Entry] = {}
        for entry in sorted(signs, key=lambda entry: not is_letter(entry)):
            text = letter_of(entry.gloss)
            if is_letter(entry) or (found and len(text) == 1 and text.isdigit()):
                try:
                    if letters(text, self.lexicon) == [entry.gloss]:
                        found[text] = entry
                except SignLangError as error:
                    if len(text) == 1:  # It is taken for a word, which the teacher may not mean.
                        self.warnings.append(f"{entry.gloss}: {error}")
        if not found:
            return None
        word = Sentence((Spelled("-".join(f"{text}-{text}" for text in found)),))
        # Any letter may follow any other, so nothing but the arms may move.
        settings = replace(
            self.settings, duration=None, mouthing=False, blinks=False, gaze=False, liveliness=0
        )
        glosses = {text: entry.gloss for text, entry in found.items()}
        about = {"letters": glosses, "rate": settings.spelling_rate}
        return Lesson("alphabet", "The alphabet", word, settings, tuple(found.values()), about)

    @cached_property
    def _rules(self) -> Rules:
        rules = read_rules(self.lexicon.folder)
        self.warnings += rules.warnings
        return rules

    def _about(self, cells: Mapping[str, str]) -> dict[str, object]:
        about: dict[str, object] = {name: cells[name] for name in _PUBLISHED if name in cells}
        if "license" in cells:  # in a table that has both spellings
            about.setdefault("licence", cells["license"])
        if topic := cells.get("topic"):
            about["topic"] = self._topics.setdefault(topic.casefold(), topic)
        if (reviewed := yes_or_no(cells.get("reviewed", ""))) is not None:
            about["reviewed"] = reviewed
        return about
