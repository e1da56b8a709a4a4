"""Inside a worker's process: sign rows one after another, until the run hangs up.

Tasks arrive pickled on standard input. Each answer is a marked line of standard output, among
whatever Blender prints there.
"""

import json
import os
import pickle
import queue
import shutil
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, NoReturn

from ..formats.job_list import Row
from ..signing.checks import to_report
from ..signing.timeline import Timeline
from ..support.caches import Scope, forget
from ..support.errors import SignLangError
from ..support.files import staged
from .folder import Parcel, Receipt, scratch_prefix
from .order import VERSION, Order, unpacked
from .pool import MARK, NEEDS_BLENDER
from .sources import linked, plan

_ROWS_REMEMBERED = 50
Make = Callable[..., Timeline]  # the API's `make`


def serve(workspace: Path, make: Make) -> NoReturn:
    # The pipes get new descriptors, so that neither Blender nor programs that it starts can use
    # them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks, workspace), daemon=True).start()
    answer, count = VERSION, 0
    while True:
        print(MARK + json.dumps(answer), file=answers, flush=True)
        answer, count = _attempt(workspace, tasks.get(), make), count + 1
        if count % _ROWS_REMEMBERED == 0:
            forget(Scope.SENTENCE)  # the signs, which rows share, stay in memory


def _listen(requests: IO[bytes], tasks: queue.SimpleQueue[bytes], workspace: Path) -> None:
    """Queue the tasks. The pipe closes however the run ends, and that ends this process at once."""
    try:
        while True:
            tasks.put(pickle.load(requests))
    finally:
        scratch = Path(os.environ.get("TMPDIR", ""))
        if scratch.name.startswith(scratch_prefix(workspace)):
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


def _attempt(workspace: Path, task: bytes, make: Make) -> str:
    """Return why the row failed, or nothing."""
    order, row = unpacked(task)
    parcel = Parcel(workspace, row.number)
    try:
        if not parcel.sealed.exists():  # else a worker was lost just after it had finished
            with parcel:
                parcel.seal(order.name(row), _sign(order, row, parcel.files, make))
    except SignLangError as error:
        return str(error).replace(str(parcel.files), str(order.folder))
    except OSError as error:
        return f"{order.folder / order.name(row)}: cannot be written: {error.strerror or error}."
    except Exception as error:  # such as Blender's own
        if isinstance(error, ImportError) and error.name in ("bpy", "_bpy"):
            return NEEDS_BLENDER
        return f"{type(error).__name__}: {str(error).strip().removeprefix('Error: ')}"
    return ""


def _sign(order: Order, row: Row, files: Path, make: Make) -> Receipt:
    start, lexicon, name = time.perf_counter(), order.signs(), order.name(row)
    # The fingerprint comes first, so a clip that changes meanwhile has the row made again.
    planned = plan(order, row, lexicon)
    timeline = make(
        planned.glosses,
        files / name,
        lexicon,
        order.rig,
        order.settings,
        order.video,
        fresh_file=True,
        bones=order.bones,
    )
    warnings = to_report(timeline)
    links = {}
    if "bpy" in sys.modules:
        from ..blender.io import packing

        links = linked(order, map(str, packing.linked_files()))
        # A .blend file holds relative paths, so it is saved again for its final place.
        if order.suffix == ".blend":
            with staged([files / name]) as (draft,):
                warnings += packing.save_packed(draft, order.folder / name)
    return Receipt(
        planned.fingerprint,
        sorted(os.listdir(files)),
        links,
        planned.glosses,
        planned.account,
        timeline.frames,
        time.perf_counter() - start,
        [text.replace(str(files), str(order.folder)) for text in dict.fromkeys(warnings)],
    )
