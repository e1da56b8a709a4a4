"""Remembered results. Every step from a file to a timeline is pure, so each can be kept."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar, cast

F = TypeVar("F", bound=Callable[..., object])
_clearers: list[Callable[[], None]] = []


def remembered(count: int) -> Callable[[F], F]:
    """Keep a function's latest results, which callers must therefore not change."""

    def decorate(function: F) -> F:
        cached = lru_cache(maxsize=count)(function)
        _clearers.append(cached.cache_clear)
        return cast(F, cached)

    return decorate


def forget_all() -> None:
    for clear in _clearers:
        clear()
