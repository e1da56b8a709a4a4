"""A zip as a lexicon. It is unpacked into the cache once, and again only when it changes."""

import hashlib
import os
import posixpath
import shutil
from collections.abc import Collection
from pathlib import Path

from ..formats import table
from ..support.archives import Archive, open_archive
from ..support.caches import remembered
from ..support.drafts import staged_folder
from ..support.errors import SignLangError
from ..support.lexicon_names import ZIP_NOTE
from ..support.resources import cache_folder
from ..support.stamps import Stamp, stamp_of
from .clips import SUFFIXES as CLIP_SUFFIXES
from .listing import is_table
from .sign_files import MAPS

_OF_A_LEXICON = ("rules.toml", *MAPS, *(f"sentences{suffix}" for suffix in table.SUFFIXES))


def unpacked(path: Path, encoding: str | None) -> Path:
    """The folder with its signs, which is named as the zip is, so that messages name that."""
    arguments = path, encoding, cache_folder().absolute(), stamp_of(path)
    folder = _checked(*arguments)
    return folder if folder.is_dir() else _unpacked(*arguments)


def _unpacked(path: Path, encoding: str | None, cache: Path, _stamp: Stamp) -> Path:
    with open_archive(path, encoding) as archive:
        inside = _root(path, archive.files)
        listed = [(name, member.CRC, member.file_size) for name, member in archive.files.items()]
        home = cache / "zips" / f"{_digest(path)}-{_digest(listed)}"
        if not _is_whole(home / path.name, archive, inside):
            for old in home.parent.glob(f"{_digest(path)}-*"):
                # Another process may have finished it meanwhile, and be reading it.
                if old != home or not _is_whole(home / path.name, archive, inside):
                    shutil.rmtree(old, ignore_errors=True)
            with staged_folder(home) as (draft, _):
                (draft / ZIP_NOTE).write_bytes(os.fsencode(path))
                for _done in archive.unpack(draft / path.name, inside):
                    pass
    return home / path.name


_checked = remembered(16)(_unpacked)


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=6).hexdigest()


def _is_whole(folder: Path, archive: Archive, inside: str) -> bool:
    """Whether all of a zip's files are still unpacked, since cache cleaners remove single files."""
    try:
        return os.path.isfile(folder.parent / ZIP_NOTE) and all(
            os.path.getsize(os.path.join(folder, name.removeprefix(inside))) == member.file_size
            for name, member in archive.files.items()
            if name.startswith(inside)
        )
    except OSError:
        return False


def _root(path: Path, names: Collection[str]) -> str:
    """The folder in it that is the lexicon: the one with a table, or else the one with all clips."""
    names = [name for name in names if "/." not in f"/{name}"]  # hidden ones are never signs
    tables = {posixpath.dirname(name) for name in names if is_table(posixpath.basename(name))}
    clips = {posixpath.dirname(name) for name in names if name.lower().endswith(CLIP_SUFFIXES)}
    if not tables and not clips:
        raise SignLangError(f"{path}: the zip has no clips ({', '.join(CLIP_SUFFIXES)}).")
    root = posixpath.commonpath(list(tables or clips))
    if len(tables) > 1 and root not in tables:
        raise SignLangError(
            f"{path}: it holds several lexicons: {', '.join(sorted(tables)[:5])}. Unpack it, and "
            "use the folder of one."
        )
    if not tables:  # rules and maps may lie above the folder of the clips
        shared = [posixpath.dirname(name) for name in names if name.lower().endswith(_OF_A_LEXICON)]
        root = posixpath.commonpath([root, *shared])
    return root + "/" if root else ""
