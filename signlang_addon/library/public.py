"""The public lexicons that SignLang knows, and how one becomes a lexicon in the user's data folder."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from ..formats import sigml
from ..formats.table import Table
from ..support.archives import Archive, open_archive
from ..support.downloads import download_to
from ..support.drafts import staged_folder
from ..support.errors import SignLangError, near_matches
from ..support.files import read_bytes
from ..support.lexicon_names import public_folder
from ..support.names import is_device
from ..support.progress import Steps
from ..support.resources import DATA, is_fetched, table
from .public_names import Named, glossed
from .transcriptions import ORIGIN, SUFFIX, count_signs

ARCHIVES = "https://github.com/{repository}/archive/{commit}.zip"
FILES = "https://raw.githubusercontent.com/{repository}/{commit}/{path}"
_COLUMNS = (*Named._fields, "file", "language", "licence", "credit", "origin", "reviewed", "source")
MAX_MEGABYTES = 1_000  # of a download
_ARCHIVE_BYTES, _BYTES_A_SIGN = 50_000_000, 700  # guesses, for a server that states no size


@dataclass(frozen=True)
class PublicLexicon:
    """A row of data/public/lexicons.toml, which explains the fields."""

    name: str
    language: str
    code: str
    signs: int
    repository: str
    commit: str
    path: str
    holds: str
    licence: str
    credit: str
    about: str
    naming: str = "plain"
    rules: str = ""
    article: str = ""
    words: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def is_one_file(self) -> bool:
        return self.path.endswith(SUFFIX)

    @property
    def source(self) -> str:
        return f"github.com/{self.repository}"

    @property
    def address(self) -> str:
        return (FILES if self.is_one_file else ARCHIVES).format(**vars(self))

    @property
    def download(self) -> str:
        """How much is fetched."""
        return "under 1 MB" if self.is_one_file else "the whole repository, tens of MB"

    @property
    def folder(self) -> Path:
        return public_folder(self.name)

    @property
    def is_here(self) -> bool:
        return is_fetched("lexicons", self.name)


class _Unpacked:
    """A repository's folder, read as its zip would be. Some browsers unpack what they download."""

    def __init__(self, path: Path, signs: str) -> None:
        self.path = path.resolve()
        found = (file for glob in ("*", signs, f"{signs}/*") for file in self.path.glob(glob))
        self.files = {
            file.relative_to(self.path.parent).as_posix(): file for file in found if file.is_file()
        }

    def read(self, name: str, megabytes: int) -> bytes:
        return read_bytes(self.files[name], megabytes)


def public_lexicons() -> list[PublicLexicon]:
    """The lexicons that `get` knows, each with its language, size, source and licence."""
    return [PublicLexicon(name, **row) for name, row in table("public/lexicons").items()]


def public_lexicon(name: str) -> PublicLexicon:
    known = {own.name: own for own in public_lexicons()}
    if name.casefold() not in known:
        hint = near_matches(name, known) or f" There are {', '.join(known)}."
        raise SignLangError(f"There is no public lexicon '{name}'.{hint}")
    return known[name.casefold()]


def fetch(
    own: PublicLexicon, downloaded: Path | None, notify: Callable[[str], None]
) -> Steps[None]:
    """Make a lexicon's folder, whole or not at all.

    An existing one may hold the user's work, and stays.
    """
    if own.is_here:
        notify(f"{own.name} is already in {own.folder}. Move that folder away to get it anew.")
        return
    with staged_folder(own.folder) as (draft, scratch):
        path = downloaded or scratch / own.address.rpartition("/")[2]
        if not downloaded:
            size = own.signs * _BYTES_A_SIGN if own.is_one_file else _ARCHIVE_BYTES
            instead = f"Or download it elsewhere, and run 'signlang get {own.name} --from FILE'."
            yield from download_to(path, own.address, size, MAX_MEGABYTES * 10**6, instead)
        try:
            _build(own, path, draft, not downloaded, notify)
        except SignLangError as error:
            cause = str(error) if downloaded else str(error).replace(str(path), own.address)
            raise SignLangError(cause) from error
    yield 1, 1


def _build(
    own: PublicLexicon, path: Path, folder: Path, pinned: bool, notify: Callable[[str], None]
) -> None:
    if own.is_one_file and path.suffix.lower() != ".zip" and not path.is_dir():
        signs = _split(read_bytes(path, sigml.MAX_MEGABYTES), path)
    else:
        with (
            nullcontext(_Unpacked(path, own.path))
            if path.is_dir()
            else open_archive(path) as archive
        ):
            signs = _in_archive(own, archive, notify)
            for name in archive.files:
                if re.fullmatch(r"[^/]+/(LICEN[CS]E|COPYING|NOTICE)(\.txt|\.md)?", name):
                    pinned |= own.commit in name
                    if not own.is_one_file:  # A single file has a licence of its own.
                        (folder / posixpath.basename(name)).write_bytes(archive.read(name, 5))
    if own.holds not in (name for name, _ in signs):
        raise SignLangError(
            f"{path}: these are not the signs of {own.name}. Give the file from {own.address}"
        )
    named = glossed((name for name, _ in signs), own.naming, own.words)
    _write_signs(own, signs, named, folder)
    if own.rules:
        (folder / "rules.toml").write_text(_rules(own, named), encoding="utf-8")
    version = f"commit {own.commit}" if pinned else f"the file {path.name}"
    (folder / "CREDITS.md").write_text(
        f"# {own.language}\n\nCredit: {own.credit}\n\nLicence: {own.licence}\n\n"
        f"Source: https://{own.source}, `{own.path}`, from {version}\n\n{own.about}\n\n"
        f"Each sign is {ORIGIN}. SignLang named the files and made lexicon.csv and any "
        "rules.toml, and changed no transcription. No signer has reviewed the result.\n",
        encoding="utf-8",
    )


def _rules(own: PublicLexicon, named: list[Named]) -> str:
    text = (DATA / "public" / f"{own.rules}.toml").read_text(encoding="utf-8")
    if own.article:
        words = {sign.words for sign in named if sign.words.isalpha()}
        bare = sorted(word for word in words if not word.startswith(own.article))
        text += "\n[forms]\n" + "".join(f'"{own.article}{word}" = "{word}"\n' for word in bare)
    return text


def _split(data: bytes, path: Path) -> list[tuple[str, bytes]]:
    """The signs of one file, each by its name and as a file of its own."""
    signs = []
    for sign in sigml.read_signs(data, path):
        (root := ElementTree.Element("sigml")).append(sign.element)
        try:
            signs.append((sign.gloss, ElementTree.tostring(root, "utf-8", xml_declaration=True)))
        except RecursionError:
            raise SignLangError(f"{sign.name}: its elements lie too deep in one another.") from None
    return signs


def _in_archive(
    own: PublicLexicon, archive: Archive | _Unpacked, notify: Callable[[str], None]
) -> list[tuple[str, bytes]]:
    wanted = re.compile(
        rf"(?:^|/){re.escape(own.path)}" + ("$" if own.is_one_file else "/[^./][^/]*$")
    )
    signs, phrases = [], []
    for name in sorted(filter(wanted.search, archive.files)):
        if not name.lower().endswith(SUFFIX):
            continue
        data, stem = (
            archive.read(name, sigml.MAX_MEGABYTES),
            unicodedata.normalize("NFC", Path(name).stem.strip()),
        )
        if own.is_one_file:
            return _split(data, archive.path)
        if count_signs(data) > 1:
            phrases.append(stem)
        else:
            signs.append((stem, data))
    if phrases:
        notify(f"These files hold several signs each, and are left out: {', '.join(phrases[:20])}.")
    return sorted(signs)


def _write_signs(
    own: PublicLexicon, signs: list[tuple[str, bytes]], named: list[Named], folder: Path
) -> None:
    rows = Table(folder / "lexicon.csv", [list(_COLUMNS)], 0)
    common = {
        "language": own.code,
        "licence": own.licence,
        "credit": own.credit,
        "origin": ORIGIN,
        "reviewed": "no",
    }
    (folder / "signs").mkdir()
    for (name, data), sign in zip(signs, named, strict=True):
        file = f"signs/{sign.gloss}{'_' * is_device(sign.gloss)}{SUFFIX}"
        (folder / file).write_bytes(data)
        cells = sign._asdict() | common | {"file": file, "source": f"{own.source}, {name}"}
        rows.rows.append([rows.cell(cells[column]) for column in _COLUMNS])
    rows.write()
