"""Share many small tasks between this process and one child for each further core.

Children only save time. What one of them leaves undone, for whatever reason, is done here.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any

from . import children

_TASKS_A_CHILD = 200  # Fewer tasks would not make up for a child's start-up time.
_MOST_CHILDREN = 7
_AT_ONCE = 16

Answers = list[tuple[str, Any]]


def shared_out(
    tasks: Sequence[str], work: Callable[[str], Any], program: str, *arguments: str
) -> Generator[tuple[str, Any], None, None]:
    """Each task with its answer, in any order. The `program` must end in `answer_parent`.

    Answers are plain data, since a child knows this package by another name. None is no answer.
    """
    waiting, answered = deque(tasks), SimpleQueue[Answers]()
    started: list[tuple[subprocess.Popen[bytes], Thread]] = []
    try:
        with suppress(OSError):
            for _ in range(min(children.cores() - 1, len(tasks) // _TASKS_A_CHILD, _MOST_CHILDREN)):
                child = children.start(
                    program,
                    *arguments,
                    plain=True,
                    defaults=children.ONE_THREAD,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
                thread = Thread(target=_feed, args=(child, waiting, answered), daemon=True)
                started.append((child, thread))
                thread.start()
        left = len(tasks)
        while left:
            own = _taken(waiting, 1) if answered.empty() else []
            for task, answer in [(own[0], None)] if own else answered.get():
                yield task, work(task) if answer is None else answer
                left -= 1
    finally:
        for child, thread in started:
            children.kill(child)
            thread.join()
            with suppress(OSError), child:  # closes the pipes, and waits
                pass


def _taken(waiting: deque[str], count: int) -> list[str]:
    tasks = []
    with suppress(IndexError):
        for _ in range(count):
            tasks.append(waiting.popleft())
    return tasks


def _feed(
    child: "subprocess.Popen[bytes]", waiting: deque[str], answered: SimpleQueue[Answers]
) -> None:
    assert child.stdin and child.stdout
    tasks: list[str] = []  # Empty at first, so that no task waits for a child to start.
    try:
        while True:
            pickle.dump(tasks, child.stdin)
            child.stdin.flush()
            answered.put(list(zip(tasks, pickle.load(child.stdout), strict=True)))
            if not (tasks := _taken(waiting, _AT_ONCE)):
                return
    except Exception:  # a broken pipe, or any of the errors that half a pickle gives
        answered.put([(task, None) for task in tasks])


def answer_parent(work: Callable[[str], Any]) -> None:
    """In a child, do the tasks that come in until there are no more."""
    with os.fdopen(os.dup(1), "wb") as answers, suppress(EOFError):
        os.dup2(2, 1)  # what a library prints must not get among the answers
        while True:
            pickle.dump([work(task) for task in pickle.load(sys.stdin.buffer)], answers)
            answers.flush()
