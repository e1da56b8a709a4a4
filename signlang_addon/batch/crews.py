"""The crews that sign rows: workers on this computer, or on the computers of a Dask cluster."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ..support import children
from ..support.errors import SignLangError
from .order import VERSION
from .pool import Pool

_MOST_BY_DEFAULT = 8  # each Blender takes most of a gigabyte
_CLUSTER_BACKLOG = 1000
_IDLE_SECONDS = 60


class Crew(NamedTuple):
    submit: Callable[[bytes], "Future[str]"]  # gives why the row failed, or nothing
    backlog: int  # the most rows to hand over at once


@contextmanager
def local(workspace: Path, jobs: int | None, timeout: float | None) -> Iterator[Crew]:
    jobs = jobs or min(children.cores(), _MOST_BY_DEFAULT)
    with ThreadPoolExecutor(jobs) as threads, closing(Pool(workspace, VERSION, timeout)) as pool:
        yield Crew(lambda task: threads.submit(pool.sign, task), 2 * jobs)


@contextmanager
def cluster(
    workspace: Path,
    jobs: int | None,
    timeout: float | None,
    address: str,
    notify: Callable[[str], None],
) -> Iterator[Crew]:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise SignLangError(
            'A scheduler needs Dask. In a checkout, run: pip install ".[cluster]"'
        ) from None
    try:
        distributed.comm.get_address_host_port(address)  # a client takes a minute to refuse a typo
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise SignLangError(f"{address}: the scheduler cannot be reached: {error}.") from error
    run = (str(workspace), VERSION, timeout)

    # Dask sends an inner function whole, so the scheduler needs no SignLang, and the workers find
    # theirs under the pip package's name whatever ours is.
    def sign(task: bytes) -> tuple[bool, str]:
        return import_module("signlang.signlang_addon.batch.crews").sign_for_cluster(task, *run)

    def submit(task: bytes) -> "Future[str]":
        result: Future[str] = Future()

        def settle(future: "Future[tuple[bool, str]]") -> None:
            if future.cancelled():
                fatal, cause = True, "the scheduler was lost, or it cancelled the work."
            elif isinstance(error := future.exception(), distributed.KilledWorker):
                fatal, cause = False, "each of the cluster's workers that took this row was lost."
            elif error:
                fatal, cause = True, f"each worker needs SignLang {VERSION}, but one says: {error}."
            else:
                fatal, cause = future.result()
            if fatal:
                result.set_exception(SignLangError(f"{address}: {cause}"))
            else:
                result.set_result(cause)

        executor.submit(sign, task).add_done_callback(settle)
        return result

    with client:  # closing it withdraws the rows that have not begun
        if not client.nthreads():
            notify(f"Waiting for workers to join {address}.")
        executor = client.get_executor(pure=False)
        yield Crew(submit, jobs or _CLUSTER_BACKLOG)


class _Guest:
    """A batch's pool on a Dask worker. It is closed when the batch's workspace disappears."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.used = pool, time.monotonic()
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while os.path.isdir(self.pool.workspace):
            # A batch that was killed leaves its workspace behind, so idle workers are ended anyway.
            if time.monotonic() - self.used > _IDLE_SECONDS:
                self.pool.dismiss_idle()
            time.sleep(0.25)
        self.pool.close()
        with _lock:
            del _guests[str(self.pool.workspace)]


_guests: dict[str, _Guest] = {}
_lock = threading.Lock()


def sign_for_cluster(
    task: bytes, workspace: str, version: str, timeout: float | None
) -> tuple[bool, str]:
    """Return whether the whole run must stop, and why that or the row failed.

    Blender needs a process's main thread and may crash, so it never runs in Dask's own process.
    """
    try:
        if not os.path.isdir(workspace):
            raise SignLangError(
                "The output folder is not there. Workers need it, the lexicon and the rig at the "
                "same paths as the command does."
            )
        with _lock:
            if workspace not in _guests:
                _guests[workspace] = _Guest(Pool(Path(workspace), version, timeout))
            guest = _guests[workspace]
        cause = guest.pool.sign(task)
    except SignLangError as error:
        return True, f"on {socket.gethostname()}: {error}"
    guest.used = time.monotonic()
    return False, cause
