"""Which names a file may have. The rules are the same on every system, since folders get copied."""

import re
import unicodedata

_DEVICE = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE
)


def is_device(name: str) -> bool:
    """Whether Windows keeps the name, with any suffix, for a device."""
    return bool(_DEVICE.fullmatch(name))


def folded(name: str) -> str:
    """What names share if Windows or macOS takes them for the same file."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", name.upper().casefold())
