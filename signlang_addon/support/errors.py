"""The one exception that carries a message for users."""

import os
import re
from collections.abc import Iterable
from difflib import get_close_matches

_ABSOLUTE = re.compile(r"""(?<![^\s'"(])(/|\\\\|[A-Za-z]:[/\\])""")  # where such a path begins


class SignLangError(Exception):
    """A refusal. The message names the file, the place and the cause, as far as they apply."""


def blenders_cause(error: Exception) -> str:
    """What an importer or an exporter failed on, without its traceback."""
    lines = str(error).splitlines()
    causes = [line for line in lines if line.strip() and not line.startswith("Location")]
    return causes[-1].removeprefix("Error: ") if causes else "Blender gives no cause"


def listed(names: Iterable[str], most: int) -> str:
    """The first names with commas between them, and how many more there are."""
    names = list(names)
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def near_matches(word: str, known: Iterable[str]) -> str:
    """Return " Did you mean A, B?" for the known words that are close to `word`, or nothing."""
    spellings = {name.casefold(): name for name in known}
    wanted = word.casefold()
    close = get_close_matches(wanted, spellings, n=4)
    close += [name for name in spellings if name.startswith(wanted) and name not in close]
    return f" Did you mean {', '.join(spellings[name] for name in close[:4])}?" if close else ""


def without_folders(message: str) -> str:
    """A message whose files go by their names alone, for an output that is handed on to others."""
    for start in reversed([found.start() for found in _ABSOLUTE.finditer(message)]):
        ends = [start + found.end() for found in re.finditer(r"(?<=.)[/\\]", message[start:])]
        end = next((end for end in reversed(ends) if os.path.isdir(message[start:end])), start)
        message = message[:start] + message[end:]
    return message
