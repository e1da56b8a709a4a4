"""Which of our columns a table's heading means, however it is spelled."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

_REMARK = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]\W*$")
_UNIT = re.compile(
    r"[\s_/,-]+(s|secs?|seconds?|ms|msecs?|milliseconds?|frames?|min|minutes?)\W*$", re.IGNORECASE
)
_SECONDS = re.compile(r"(in )?(s|sec|secs|second|seconds|sek|сек|с|秒)\.?")


def column_key(name: str) -> str:
    """How a heading is known if it is none of ours."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _bare(name: str) -> str:
    letters = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"((?<=ss)es|(?<!s)s)$", "", letters)


def _parts(heading: str) -> tuple[str, str]:
    """A heading such as "In (s)" as its name, and its unit or other remark."""
    heading = unicodedata.normalize("NFKC", heading).strip().casefold()
    found = _REMARK.search(heading) or _UNIT.search(heading)
    return (heading[: found.start()], found[1].strip()) if found else (heading, "")


@dataclass(frozen=True)
class Headings:
    """The columns of one kind of table."""

    keys: Collection[str]  # the header is the row that names one of these
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # with their other headings
    like: Mapping[str, Sequence[str]] = field(default_factory=dict)  # headings that may mean them
    seconds: Collection[str] = ()  # the columns of times

    @cached_property
    def _meanings(self) -> dict[str, str]:
        return {_bare(name): own for own, names in self.columns.items() for name in (own, *names)}

    def _meant(self, heading: str) -> str | None:
        return self._meanings.get(_bare(_parts(heading)[0])) if len(heading) < 100 else None

    def is_key(self, heading: str) -> bool:
        return column_key(heading) in self.keys or self._meant(heading) in self.keys

    def read(self, header: Sequence[str]) -> list[str]:
        """Each heading's column. An exact heading wins, and of several near ones none does."""
        keys, meant = list(map(column_key, header)), list(map(self._meant, header))
        return [
            own if own and own not in keys and meant.count(own) == 1 else key
            for key, own in zip(keys, meant, strict=True)
        ]

    def not_seconds(self, header: Sequence[str]) -> dict[str, str]:
        """The headings of columns of times that state another unit, by column."""
        return {
            column: heading.strip()
            for heading, column in zip(header, self.read(header), strict=True)
            if column in self.seconds and not _SECONDS.fullmatch(_parts(heading)[1] or "s")
        }

    def near_misses(self, header: Sequence[str]) -> list[str]:
        """A sentence for each heading that is not read, but is like a column that the table lacks."""
        read = self.read(header)
        lacking = {name: own for name, own in self._meanings.items() if own not in read}
        like = {_bare(name): own for own, names in self.like.items() for name in names}
        found = []
        for heading, column in zip(header[:200], read, strict=False):
            if column and column not in self.columns and len(heading) < 100:
                name = _bare(_parts(heading)[0])
                close = (lacking[near] for near in get_close_matches(name, lacking, 1, 0.8))
                if (own := like.get(name) or next(close, None)) and own not in read:
                    found.append(
                        f"the column '{heading.strip()}' is not read. "
                        f"If it means '{own}', give it that heading."
                    )
        return found
