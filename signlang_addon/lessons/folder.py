"""A site's folder, which may hold other files of the user's and an earlier site.

Files are named after a digest of their content or of what they were made from, and are never
changed. The page is replaced last, in one step, so the folder always holds one whole site. With it
goes a small file that names its edition, by which a page from a browser's cache knows that it is old.
"""

import base64
import html
import json
import re
import zlib
from collections.abc import Mapping
from hashlib import blake2b
from pathlib import Path
from string import Template
from typing import Any

from ..support.errors import SignLangError
from ..support.files import staged
from ..support.resources import DATA

FORMAT = 2
PAGE, FILES, _EDITION = "index.html", "lesson-files", "edition.js"
_ASSETS = DATA / "lessons"
_SCRIPTS = (
    *("elements", "loading", "signer", "stage", "glosses", "player", "addresses", "catalogue"),
    *("about", "lesson", "progress", "practice", "alphabet", "spelling", "screen", "keys", "page"),
)
_GENERATOR = re.compile(rb'<meta name="generator" content="SignLang lessons, format (\d{1,9})">')
_NAME = re.compile(r"[a-z]+-[0-9a-f]{20}\.(js|css)")
_FIRST_LINE, _LAST_LINE = b"/* Written by SignLang lessons. */\n", b"\n/* End. */\n"


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=10).hexdigest()


def packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def as_script(data: object) -> str:
    """Data as a script, which a page can load from a disk too."""
    text = packed(json.dumps(data, separators=(",", ":")).encode())
    return f'deliver("{text}");'


class SiteFolder:
    def __init__(self, path: Path) -> None:
        self.page, self.files = path / PAGE, path / FILES
        self._used: set[str] = set()
        for folder in (path, self.files):
            if folder.exists() and not folder.is_dir():
                raise SignLangError(f"{folder}: is a file, so the lessons cannot be written in it.")
        if self.page.exists():
            generator = _GENERATOR.search(_ends(self.page)[0])
            if not generator:
                raise SignLangError(
                    f"{self.page}: SignLang did not write this page, and will not replace it. "
                    "Choose another folder."
                )
            if int(generator[1]) > FORMAT:
                raise SignLangError(
                    f"{self.page}: format {int(generator[1])} needs a newer SignLang."
                )

    def keep(self, name: str) -> bool:
        """Use a file of an earlier run, if it is there and whole."""
        first, last = _ends(self.files / name)
        if whole := first.startswith(_FIRST_LINE) and last.endswith(_LAST_LINE):
            self._used.add(name)
        return whole

    def has(self, kind: str) -> bool:
        return any(self.files.glob(f"{kind}-*"))

    def add_data(self, kind: str, data: object, name: str | None = None) -> str:
        """Return the file's name."""
        return self._add(kind, ".js", as_script(data), name)

    def add_script(self, name: str, text: str) -> None:
        if not self.keep(name):
            with staged([self.files / name]) as (draft,):
                draft.write_bytes(_FIRST_LINE + text.encode() + _LAST_LINE)
            self._used.add(name)

    def data(self, name: str) -> Any:
        """What `add_data` wrote. In format 1 it was not packed."""
        text = (self.files / name).read_text(encoding="utf-8")
        data = json.loads(text[text.index("(") + 1 : text.rindex(")")])
        return (
            json.loads(zlib.decompress(base64.b64decode(data))) if isinstance(data, str) else data
        )

    def catalogue(self) -> dict[str, Any]:
        """The catalogue of the site in the folder. It is empty if there is none, or it is damaged."""
        try:
            page = self.page.read_text(encoding="utf-8")
            return self.data(re.findall(r'data-catalogue="(catalogue-\w+\.js)"', page)[0])
        except (OSError, ValueError, IndexError, zlib.error):
            return {}

    def _add(self, kind: str, suffix: str, text: str, name: str | None = None) -> str:
        name = name or f"{kind}-{digest(text)}{suffix}"
        self.add_script(name, text)
        return name

    def publish(
        self, catalogue: Mapping[str, object], labels: Mapping[str, str], title: str, credit: str
    ) -> list[str]:
        """Write the page, and then remove the files of ours that it does not use. Return warnings."""
        opening = f'"use strict";\n\nconst LABELS = {json.dumps(labels)};\n'
        script = "\n".join([opening, *(_asset(f"{name}.js") for name in _SCRIPTS)])
        fields = {
            **labels,
            "format": str(FORMAT),
            "title": title,
            "footer": credit,
            "style": f"{FILES}/{self._add('page', '.css', _asset('style.css'))}",
            "script": f"{FILES}/{self._add('page', '.js', script)}",
            "catalogue": self.add_data("catalogue", catalogue),
            "latest": f"{FILES}/{_EDITION}",
        }
        edition = digest(fields, _asset(PAGE))
        escaped = {name: html.escape(text) for name, text in fields.items()}
        page = Template(_asset(PAGE)).substitute(escaped, edition=edition)
        with staged([self.page, self.files / _EDITION]) as drafts:
            drafts[0].write_bytes(page.encode(errors="replace"))
            drafts[1].write_bytes(
                _FIRST_LINE + f'latestEdition("{edition}");'.encode() + _LAST_LINE
            )
        warnings = []
        for path in self.files.iterdir():
            unused = path.name not in self._used and _NAME.fullmatch(path.name)
            if unused and _ends(path)[0].startswith(_FIRST_LINE):
                try:
                    path.unlink()
                except OSError as error:
                    warnings.append(f"{path}: is no longer used, but stays: {error.strerror}.")
        return warnings


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _ends(path: Path) -> tuple[bytes, bytes]:
    """How a file begins and ends. Nothing if it cannot be read."""
    try:
        with path.open("rb") as file:
            first = file.read(500)
            file.seek(-len(_LAST_LINE), 2)
            return first, file.read()
    except OSError:
        return b"", b""
