"""Every download goes through this module, which respects Blender's online setting."""

import subprocess
import sys
import tempfile
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

from . import children
from .errors import SignLangError
from .progress import Steps

_PIP = """
import runpy
sys.argv[1:] = arguments
runpy.run_module("pip", run_name="__main__")
"""


def check_online(address: str, instead: str) -> None:
    """Heed Blender's Allow Online Access. The bpy module has no user who could have set it."""
    app = getattr(sys.modules.get("bpy"), "app", None)
    if app and app.binary_path and not app.online_access:
        raise SignLangError(
            f"{address}: cannot be downloaded, since Blender is offline. Turn on Allow Online "
            f"Access in its preferences, or start it with --online-mode. {instead}"
        )


def _chunks(address: str, instead: str) -> Generator[tuple[bytes, int], None, None]:
    """Each piece as it comes, with the size that the server gives for the whole, or else 0."""
    check_online(address, instead)
    import requests  # it is slow to load, and seldom needed

    try:
        with requests.get(address, timeout=30, stream=True) as response:
            response.raise_for_status()
            stated = response.headers.get("Content-Length", "")
            size = (
                int(stated) * ("Content-Encoding" not in response.headers)
                if stated.isdecimal()
                else 0
            )
            for chunk in response.iter_content(65536):
                yield chunk, size
    except requests.RequestException as error:
        if error.response is not None:
            cause = error.response.reason
        elif isinstance(error, requests.exceptions.ChunkedEncodingError):
            cause = "the connection broke off"
        else:
            cause = "there is no connection"
        raise SignLangError(f"{address}: cannot be downloaded: {cause}. {instead}") from error


def download(address: str, most: int, instead: str) -> bytes:
    """Download a file, stopping soon after `most` bytes. `instead` is advice that ends a refusal."""
    data = bytearray()
    with closing(_chunks(address, instead)) as chunks:
        for chunk, _ in chunks:
            data += chunk
            if len(data) > most:
                break
    return bytes(data)


def download_to(path: Path, address: str, expected: int, most: int, instead: str) -> Steps[None]:
    """Download to a file, and yield the bytes so far and in all.

    `expected` stands in for the total if the server does not state one.
    """
    done = 0
    with path.open("wb") as file, closing(_chunks(address, instead)) as chunks:
        for chunk, size in chunks:
            done += file.write(chunk)
            if max(done, size) > most:
                raise SignLangError(
                    f"{address}: it is larger than the limit of {most / 1e6:,.0f} MB. {instead}"
                )
            yield done, max(size or expected, done + 1)


def download_wheel(path: Path, instead: str) -> Steps[None]:
    """Fetch the wheel of this name with pip, which knows the user's own index and proxy."""
    check_online(path.name, instead)
    package, version, *_, system = path.stem.split("-")
    options = ["--no-deps", "--only-binary=:all:", "--no-input", "--retries=1", "--timeout=30"]
    options += ["--disable-pip-version-check", f"--platform={system}", f"--dest={path.parent}"]
    with tempfile.TemporaryFile() as log:
        pip = children.start(
            _PIP, "download", *options, f"{package}=={version}", plain=True, stdout=log
        )
        try:
            while pip.returncode is None:
                yield 0, 1
                with suppress(subprocess.TimeoutExpired):
                    pip.wait(0.05)
        finally:
            children.kill(pip)
        log.seek(0)
        last = log.read().decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
    if not path.is_file():
        raise SignLangError(f"{path.name}: pip could not download it: {last}. {instead}")
