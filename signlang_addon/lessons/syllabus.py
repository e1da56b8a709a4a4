"""What a site teaches: the lexicon's signs as words, and a teacher's table of sentences."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..formats.headings import Headings
from ..formats.rules import read_rules
from ..formats.table import Table, named
from ..language import notation
from ..language.rules import Rules
from ..language.sentence import Item, Pause, Point, Sentence, Settings, Sign
from ..language.spelling import PREFIX
from ..language.translation import translate
from ..lexicon.columns import COLUMNS, yes_or_no
from ..lexicon.entries import Entry, Lexicon
from ..library.ingredients import entries_of
from ..library.listing import listing
from ..support.errors import SignLangError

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
    kind: str  # word or sentence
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
    _topics: dict[str, str] = field(default_factory=dict)  # the first spelling of each
    _names: Counter[str] = field(default_factory=Counter)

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
        written = cells.get("sentence") or translate(name, self.lexicon, self._rules).notation
        sentence = notation.parse(written, self.lexicon, places=dict(self.settings.places))
        signs = tuple(entries_of(sentence, self.lexicon))
        # A link goes by the name, so that it outlives changes to other rows.
        self._names[name] += 1
        about = {
            "id": name if self._names[name] == 1 else f"{name}\n{self._names[name]}",
            "name": name,
            "signs": [entry.gloss for entry in signs],
            **self._about(cells),
        }
        if "sentence" not in cells:
            about["drafted"] = True
        if "text" in cells:
            about["meaning"] = " ".join(filter(None, map(_plain, sentence.items)))
        return Lesson("sentence", called, sentence, self.settings, signs, about)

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


def _plain(item: Item) -> str:
    """An item as a learner reads it, without options."""
    if isinstance(item, Pause):
        return ""
    if isinstance(item, Point):
        return notation.write_item(Point(item.targets))
    return item.gloss if isinstance(item, Sign) else PREFIX + item.word
