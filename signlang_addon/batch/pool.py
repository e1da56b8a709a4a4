"""Start workers, keep them warm, and replace those that die. Any number of threads may use a pool."""

import json
import pickle
import shutil
import signal
import subprocess
import tempfile
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

from ..support import children
from ..support.errors import SignLangError
from .folder import scratch_prefix

MARK = "signlang-answer:"
NEEDS_BLENDER = "this needs Blender: install the package bpy, or run the command in Blender."
_PROGRAM = """
from pathlib import Path
from signlang.signlang_addon.batch.worker import serve
serve(Path(arguments[1]), signlang.make)
"""
_TRIES = 2  # A first crash may not be the row's fault, so it is tried again.


class _Died(Exception):
    """A worker ended without an answer."""


class _Worker:
    def __init__(self, workspace: Path, in_blender: bool) -> None:
        self.scratch = tempfile.mkdtemp(prefix=scratch_prefix(workspace))
        self.in_blender, self.ready, self.late = in_blender, False, False
        self.process = children.start(
            _PROGRAM,
            "--worker",
            str(workspace),
            plain=not in_blender,
            scratch=self.scratch,
            defaults=children.ONE_THREAD,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def answer(self) -> str:
        assert self.process.stdout
        last: deque[str] = deque(maxlen=1)
        for line in self.process.stdout:
            before, marked, answer = line.decode(errors="replace").partition(MARK)
            if marked and answer.endswith("\n"):
                return json.loads(answer)
            last.extend(filter(None, [before.strip()]))
        status = self.process.wait()
        how = f"{signal.strsignal(-status)}".lower() if status < 0 else f"status {status}"
        raise _Died(how + "".join(f", after printing: {line[:300]}" for line in last))

    def ask(self, task: bytes, timeout: float | None) -> str:
        assert self.process.stdin
        with suppress(OSError):  # it is dead, as the answer will show
            pickle.dump(task, self.process.stdin)
            self.process.stdin.flush()
        if timeout is None:
            return self.answer()
        timer = threading.Timer(timeout, self._time_out)
        timer.start()
        try:
            return self.answer()
        finally:
            timer.cancel()

    def _time_out(self) -> None:
        self.late = True
        self.kill()

    def kill(self) -> None:
        """Kill the worker. Its finished rows are already sealed, so nothing of value is lost."""
        children.kill(self.process)

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self.process:  # closes the pipes, and waits
            pass
        shutil.rmtree(self.scratch, ignore_errors=True)


class Pool:
    """Workers are plain Python, which loads the bpy module if a row needs it.

    Inside the Blender program there is no such module, so a worker that finds it missing is
    replaced by a Blender.
    """

    def __init__(self, workspace: Path, version: str, timeout: float | None) -> None:
        self.workspace, self.version, self.timeout = workspace, version, timeout
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._lock = threading.Lock()
        self._started = self._closed = self._in_blender = False

    def sign(self, task: bytes) -> str:
        """Return why the row failed, or nothing. Raises if no worker can work at all."""
        deaths = 0
        while True:
            worker, keep = self._take(), False
            try:
                if not worker.ready and (version := worker.answer()) != self.version:
                    raise SignLangError(f"A worker has SignLang {version}, not {self.version}.")
                worker.ready = self._started = True
                answer = worker.ask(task, self.timeout)
                keep = (
                    answer != NEEDS_BLENDER or worker.in_blender or not children.blender_program()
                )
                if keep:
                    return answer
                self._in_blender = True
            except _Died as death:
                if worker.late:
                    return f"it took longer than the limit of {self.timeout:g} s."
                deaths += 1
                if deaths == _TRIES and not self._started:
                    raise SignLangError(f"A worker could not start ({death}).") from None
                if deaths == _TRIES:
                    return f"its worker crashed, and so did a second ({death})."
            finally:
                self._give_back(worker, keep)

    def _take(self) -> _Worker:
        with self._lock:
            if self._closed:
                raise SignLangError("The batch was stopped.")
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().close()
            try:
                worker = (
                    self._idle.pop() if self._idle else _Worker(self.workspace, self._in_blender)
                )
            except OSError as error:
                raise SignLangError(f"A worker could not start ({error}).") from error
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: _Worker, keep: bool) -> None:
        with self._lock:
            self._busy.remove(worker)
            if keep and not self._closed and not worker.late:
                self._idle.append(worker)
                return
        worker.close()

    def dismiss_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for worker in idle:
            worker.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()  # the thread that waits for it closes it
        self.dismiss_idle()
