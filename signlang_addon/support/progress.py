"""How far long work has come: always the steps that are done, and the steps in all.

Work that can be stopped is a generator of `Steps`. Callers of the API give a `Progress` instead,
which `finished` feeds.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")


Steps = Generator[tuple[int, int], None, T]
Progress = Callable[[int, int], None]


def as_part(steps: Steps[T], start: int, size: int, total: int) -> Steps[T]:
    """Count work as the `size` steps from `start` on, among those of a larger task."""
    with closing(steps):
        while True:
            try:
                done, own = next(steps)
            except StopIteration as end:
                return end.value
            yield start + size * done // max(own, 1), total


def finished(steps: Steps[T], progress: Progress | None = None) -> T:
    """The result of work that is done in steps."""
    with closing(steps):
        while True:
            try:
                step = next(steps)
            except StopIteration as end:
                return end.value
            if progress:
                progress(*step)
