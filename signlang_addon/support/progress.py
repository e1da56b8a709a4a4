"""How far long work has come."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

Progress = Callable[[int, int], None]  # steps done, and steps in all
T = TypeVar("T")


def finished(steps: Generator[tuple[int, int], None, T], progress: Progress | None) -> T:
    """The result of work that is done in steps."""
    with closing(steps):
        while True:
            try:
                step = next(steps)
            except StopIteration as end:
                return end.value
            if progress:
                progress(*step)
