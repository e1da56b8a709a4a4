"""The signs that a sentence can use."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

from ..language.text import AS_HIRAGANA, WITHOUT_ACCENTS
from ..motion.body import Body
from ..motion.take import Take
from ..support.caches import remembered
from ..support.errors import SignLangError, near_matches
from .columns import yes_or_no

POINTING_GLOSS = "IX"


@remembered(16384)
def gloss_key(gloss: str) -> str:
    """A key that is equal for glosses that differ only in case, Unicode form, or space for hyphen."""
    return "-".join(unicodedata.normalize("NFC", gloss).casefold().split())


@dataclass(frozen=True)
class Entry:
    gloss: str
    path: Path
    clip_in: float | None = None  # seconds; None is found automatically
    clip_out: float | None = None
    details: Mapping[str, str] = field(default_factory=dict, compare=False)  # the other columns
    problem: str | None = None  # why the sign cannot be used, if that is known without its clip
    rough: bool = False  # the out point may be the length of the video that the clip was cut from
    home: Path | None = None  # the lexicon's folder, if the clip lies in a subfolder of it
    inherited: Path | None = None  # corrections that were saved under an earlier gloss
    hidden: tuple[Path, ...] = ()  # other clips that are named after it, and that no sign uses

    def flag(self, column: str) -> bool | None:
        """The answer in a column of yes and no, or None if the cell is empty or unclear.

        In the column `reviewed`, an unclear answer counts as no.
        """
        cell = self.details.get(column, "")
        if column == "reviewed":
            return bool(yes_or_no(cell)) if cell else None
        return cell.casefold() == "x" or yes_or_no(cell)


class TakeSource(Protocol):
    """Reads clips, with what overrides the files' own rate and encoding."""

    @property
    def fps(self) -> float | None: ...

    @property
    def encoding(self) -> str | None: ...

    def take(
        self,
        path: Path,
        body: Body | None = None,
        gloss: str | None = None,
        *,
        sign: Entry | None = None,
    ) -> Take: ...


class Lexicon:
    """Entries by gloss. No clip is read until it is used."""

    def __init__(
        self,
        folder: Path,
        entries: Iterable[Entry],
        reader: TakeSource,
        warnings: tuple[str, ...] = (),
    ) -> None:
        self.folder, self.reader, self.warnings = folder, reader, warnings
        self._entries = {gloss_key(entry.gloss): entry for entry in entries}

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def __contains__(self, gloss: str) -> bool:
        return gloss_key(gloss) in self._entries

    def __getitem__(self, gloss: str) -> Entry:
        entry = self._entries.get(gloss_key(gloss))
        if entry is None:
            hint = near_matches(gloss, ("-".join(entry.gloss.split()) for entry in self))
            raise SignLangError(f"there is no sign '{gloss}' in the lexicon {self.folder}.{hint}")
        return entry

    def search(self, text: str, topic: str = "") -> list[Entry]:
        """The signs with all of these words in their gloss, words or reading; whole glosses first."""
        wanted = _searchable(text).split()
        found = [row for row in self._index if not topic or row[2] == topic]
        for word in wanted:
            found = [row for row in found if word in row[1]]
        if wanted:
            whole = " ".join(wanted)
            found.sort(
                key=lambda row: (not row[1].startswith(whole + "\t"), not row[1].startswith(whole))
            )
        return [row[0] for row in found]

    @cached_property
    def _index(self) -> list[tuple[Entry, str, str]]:
        texts = (
            "\t".join([e.gloss, e.details.get("words", ""), e.details.get("reading", "")])
            for e in self
        )
        # All in one go, which is several times as quick.
        lines = _searchable("\0".join(text.replace("\0", "") for text in texts)).split("\0")
        return [(e, line, e.details.get("topic", "")) for e, line in zip(self, lines, strict=True)]

    @cached_property
    def topics(self) -> list[str]:
        return sorted({row[2] for row in self._index} - {""})

    def take(self, gloss: str, body: Body | None = None) -> Take:
        """The sign's clip, with its performance found.

        A keyed sign is compiled for `body`, or else for the bundled signer.
        """
        # It is imported late, because that module imports this one.
        from .preparing import sign_take

        return sign_take(self, self[gloss], body)


def _searchable(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).casefold().replace("-", " ")
    return plain.translate(AS_HIRAGANA | WITHOUT_ACCENTS)
