"""The `signlang` command."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

from ..api import SignLangError
from .parser import build_parser
from .printing import plain


def tune_process() -> None:
    """For a process that does nothing but run one command."""
    # Most objects are made by imports and last to the end, so looking through them often is in vain.
    gc.set_threshold(100_000)
    # Without this, NumPy's idle threads keep spinning.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0, or 2 for a refusal."""
    if arguments is None:
        tune_process()
    try:
        options = build_parser().parse_args(arguments)
    except SystemExit as stop:  # help, or a mistake that argparse has explained
        return int(stop.code or 0)
    from . import commands  # after parsing, so that --help need not wait for numpy

    if isinstance(sys.stdout, io.TextIOWrapper):  # a gloss may be beyond the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        (vars(options).get("run") or getattr(commands, options.command))(options)
    except SignLangError as error:
        print(f"signlang: {plain(str(error))}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt as stop:  # a batch raises it for other signals too, with their number
        return 128 + (stop.args[0] if stop.args else signal.SIGINT)
    return 0
