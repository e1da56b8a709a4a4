"""The viewer library: its pinned files, and a checked copy of them for use without internet."""

import base64
import hashlib
from pathlib import Path

from ..support import resources
from ..support.downloads import download
from ..support.errors import SignLangError

_MAX_BYTES = 20_000_000  # of one file; the largest has 1.5 million


def pinned() -> dict[str, object]:
    """Where the page finds the modules, and the hash that each must have."""
    library = resources.table("lessons/library")
    modules = {path: own for path, own in library["files"].items() if path.endswith(".js")}
    return {"address": library["address"], "modules": modules}


def sources(origin: str | None) -> dict[str, str]:
    """The text of each file, from a folder or an address of the package, or from its pinned one."""
    library = resources.table("lessons/library")
    origin = origin or library["address"]
    texts = {}
    for path, wanted in library["files"].items():
        if origin.startswith(("http://", "https://")):
            instead = "Give the folder of a copy of three.js instead."
            data = download(f"{origin.rstrip('/')}/{path}", _MAX_BYTES, instead)
        else:
            data = _read(Path(origin).expanduser() / path)
        if "sha384-" + base64.b64encode(hashlib.sha384(data).digest()).decode() != wanted:
            raise SignLangError(
                f"{origin}: its {path} is not that of three.js {library['version']}."
            )
        texts[path] = data.decode()
    return texts


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_MAX_BYTES)
    except OSError as error:
        raise SignLangError(
            f"{path}: cannot be read: {error.strerror}. Give the folder of the package three.js."
        ) from error
