"""Remembered results. Every step from a file to a timeline is pure, so each can be kept."""

from collections.abc import Callable, Hashable
from enum import Enum
from functools import lru_cache
from typing import Generic, TypeVar, cast

F = TypeVar("F", bound=Callable[..., object])
T = TypeVar("T")


class Scope(Enum):
    """What a cache belongs to, and so when it is forgotten."""

    SENTENCE = "the steps of composing, which serve a job's sentence or an armature's next edit"
    BLEND = "whatever names or was read from Blender's data, which ends with the open file"
    PROCESS = "signs and tables, which jobs share and which are known by content or by stamp"


_BY_FLOOR = {
    "signing": Scope.SENTENCE,
    "editing": Scope.SENTENCE,
    "blender": Scope.BLEND,
    "operators": Scope.BLEND,
    "panels": Scope.BLEND,
}
_clearers: dict[Scope, list[Callable[[], None]]] = {scope: [] for scope in Scope}


def remembered(count: int, scope: Scope | None = None) -> Callable[[F], F]:
    """Keep a function's latest results, which callers must therefore not change.

    Unless a scope is given, it is that of the floor on which the function stands.
    """

    def decorate(function: F) -> F:
        cached = lru_cache(maxsize=count)(function)
        inner = function.__module__.partition(".signlang_addon.")[2]
        floor = inner.partition(".")[0] or function.__module__.split(".")[-2]
        _clearers[scope or _BY_FLOOR.get(floor, Scope.PROCESS)].append(cached.cache_clear)
        return cast(F, cached)

    return decorate


class Recent(Generic[T]):
    """The latest results of work on Blender's data, each under a key that stands for that data."""

    def __init__(self, count: int) -> None:
        self._box_for: Callable[[Hashable], list[T]] = remembered(count, Scope.BLEND)(lambda _: [])

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        kept = self._box_for(key)
        if not kept:
            kept.append(compute())
        return kept[0]


def forget(scope: Scope) -> None:
    for clear in _clearers[scope]:
        clear()


def forget_all() -> None:
    for scope in Scope:
        forget(scope)
