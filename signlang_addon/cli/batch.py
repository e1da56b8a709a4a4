"""The `batch` command."""

import argparse
import signal
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from ..api import SignLangError
from . import video_options
from .options import (
    count,
    lexicon_of,
    lexicon_option,
    reading_options,
    rig_options,
    settings,
    signing_options,
)
from .printing import progress, say, warn

if TYPE_CHECKING:
    from ..api import Outcome

_WARNINGS_SHOWN = 10


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the command's parser. Its `run` default is the function that carries it out."""
    parser = commands.add_parser("batch", help="sign each row of a spreadsheet")
    parser.set_defaults(run=run)
    parser.add_argument(
        "jobs_file", metavar="JOBS.csv", help="or .xlsx, with the columns id, and sentence or text"
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="each row gives DIR/<id>.<format>"
    )
    parser.add_argument("--format", action="append", help="any that make writes (default: mp4)")
    parser.add_argument(
        "--jobs", type=count, metavar="N", help="rows at a time (default: one a core, up to 8)"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="fail a row that takes longer"
    )
    parser.add_argument(
        "--redo",
        action="store_true",
        help="make every row, even over a file that you made or edited",
    )
    parser.add_argument(
        "--text", action="store_true", help="the column sentence is ordinary text, not glosses"
    )
    rig_options(parser)
    video_options.add(parser)
    lexicon_option(parser)
    signing_options(parser)
    reading_options(parser)


def run(options: argparse.Namespace) -> None:
    from ..api import batch

    if len(set(options.format or ())) > 1:
        raise SignLangError("A batch writes one format. Run it once for each.")
    with _stoppable():
        report = batch(
            options.jobs_file,
            options.output,
            (options.format or ["mp4"])[0],
            lexicon_of(options),
            options.rig,
            settings(options),
            video_options.video(options),
            bones=options.bones,
            text=options.text,
            jobs=options.jobs,
            scheduler=options.scheduler,
            timeout=options.timeout,
            redo=options.redo,
            progress=partial(progress, doing="Signing"),
            on_row=_show_failure,
            notify=say,
        )
    # A warning about a clip recurs in every row that uses it, so only the first is named.
    first = {text: row for row in reversed(report.rows) for text in row.warnings}
    shown = sorted(first, key=lambda text: first[text].row)[:_WARNINGS_SHOWN]
    warn(f"{_label(first[text])}: {text}" for text in shown)
    warn([f"the report has {len(first) - len(shown)} more."] * (len(first) > len(shown)))
    counts = Counter(row.status for row in report.rows)
    summary = f"{counts['made']} made, {counts['unchanged']} unchanged, {counts['failed']} failed."
    if report.failed or not report.path:
        raise SignLangError(f"{summary} " + (f"See {report.path}" if report.path else "No report."))
    print(f"{summary} See {report.path}")


def _label(row: "Outcome") -> str:
    return f"row {row.row}, {row.id[:200]}" if row.id else f"row {row.row}"


def _show_failure(row: "Outcome") -> None:
    if row.status == "failed":
        say(f"{_label(row)}: {row.cause}")


def _stop(number: int, _frame: object) -> None:
    raise KeyboardInterrupt(number)


@contextmanager
def _stoppable() -> Iterator[None]:
    """Let Ctrl-C and SIGTERM both end the run in good order. Blender would otherwise catch Ctrl-C."""
    numbers = (signal.SIGINT, signal.SIGTERM) * (
        threading.current_thread() is threading.main_thread()
    )
    before = {number: signal.signal(number, _stop) for number in numbers}
    try:
        yield
    except KeyboardInterrupt:
        say("stopped. The same command will carry on from here.")
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)
