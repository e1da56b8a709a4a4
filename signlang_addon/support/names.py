"""Which names a file may have. The rules are the same on every system, since folders get copied."""

import re
import unicodedata
from collections.abc import Sequence

_DEVICE = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE
)


def is_device(name: str) -> bool:
    """Whether Windows keeps the name, with any suffix, for a device."""
    return bool(_DEVICE.fullmatch(name))


def distinct(names: Sequence[str]) -> tuple[str, ...]:
    """A name that comes again gets a number, as in Blender."""
    taken, counts, found = set(names), dict[str, int](), []
    for name in names:
        unique = name
        while name in counts and unique in taken:
            counts[name] += 1
            unique = f"{name}.{counts[name]:03}"
        counts.setdefault(name, 0)
        taken.add(unique)
        found.append(unique)
    return tuple(found)


def folded(name: str) -> str:
    """A key that is equal for names which Windows or macOS takes for the same file."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", name.upper().casefold())
