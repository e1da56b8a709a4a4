"""Job lists, and batches that run in processes of their own."""

import csv
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from .processes import ROOT


def write_list(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        pairs = rows.items() if isinstance(rows, dict) else rows
        csv.writer(file).writerows([("id", "sentence"), *pairs])
    return path


def read_report(folder):
    (path,) = folder.glob("report-*.csv")
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def stamps(folder, suffix=".bvh"):
    """What changes when a file is written again."""
    return {p.stem: (p.stat().st_ino, p.stat().st_mtime_ns) for p in folder.glob(f"*{suffix}")}


def litter(folder, suffix=".bvh"):
    """All that is not an output, a report or the books."""
    return [
        path
        for path in (*folder.iterdir(), *(folder / ".signlang-batch").iterdir())
        if path.name not in (".signlang-batch", "receipts") and path.suffix not in (suffix, ".csv")
    ]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def workers(folder):
    """The ids of the processes that sign for this folder."""
    psutil = pytest.importorskip("psutil")

    found = []
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or ()
        if "--worker" in words and any(Path(word).is_relative_to(folder) for word in words):
            found.append(process.pid)
    return found


@contextmanager
def started(*command, **options):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    with subprocess.Popen(
        list(map(str, command)),
        env=environment | options.pop("env", {}),
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def started_batch(*arguments, **options):
    return started(sys.executable, ROOT / "headless.py", "batch", *arguments, **options)
