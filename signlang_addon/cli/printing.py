"""What commands print beside their results."""

import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..api import Match


# Joiners and wide spaces belong to real glosses, and are no control characters.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """With control characters escaped, so that text from a user's file cannot steer the terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def warn(warnings: Iterable[str]) -> None:
    for warning in dict.fromkeys(warnings):
        print(f"signlang: warning: {plain(warning)}", file=sys.stderr)


def say(message: str) -> None:
    """Print one line over the progress bar."""
    line = plain(message).replace("\n", " ")
    print(("\r\033[K" if sys.stderr.isatty() else "") + f"signlang: {line}", file=sys.stderr)


def progress(done: int, total: int, doing: str = "Rendering") -> None:
    """A bar on a terminal, and a line for each tenth in a log."""
    bar = f"{doing} [{'#' * (30 * done // total):<30}] {done}/{total}"
    if sys.stderr.isatty():
        print("\r" + bar, end="\n" if done == total else "", file=sys.stderr, flush=True)
    elif 10 * done // total > 10 * (done - 1) // total:
        print(bar, file=sys.stderr, flush=True)


def nearest(matches: Iterable["Match"]) -> None:
    for entry, distance in matches:
        print(f"{entry.gloss}\t{distance:.2f}\t{entry.details.get('words', '')}".rstrip())
