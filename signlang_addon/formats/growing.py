"""A text file that another program is still writing."""

import codecs
from pathlib import Path

from ..support.errors import SignLangError

_SEAM = 200  # If the last so many bytes that were read have changed, the file has been begun anew.
_MOST_AT_ONCE = 20_000_000


class GrowingText:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        try:
            self._decoder = codecs.getincrementaldecoder(encoding or "utf-8-sig")("replace")
        except LookupError as error:
            raise SignLangError(f"{path}: '{encoding}' is not a known encoding.") from error
        self.path, self._offset, self._last = path, 0, b""

    def read_on(self) -> str | None:
        """What has been added, which is empty while there is no file. None if it was begun anew."""
        if not self.path.is_file():
            return ""
        try:
            with self.path.open("rb") as file:
                file.seek(self._offset - len(self._last))
                if file.read(len(self._last)) != self._last:
                    return None
                data = file.read(_MOST_AT_ONCE)
            self._offset, self._last = self._offset + len(data), (self._last + data)[-_SEAM:]
            return self._decoder.decode(data)
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", error)
            raise SignLangError(f"{self.path}: cannot be read: {cause}.") from error
