"""Arrays that are kept between commands. A cache that is damaged or unwritable only costs time."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from ..motion.vector import Array
from ..support.errors import SignLangError
from ..support.files import staged
from ..support.resources import cache_folder

T = TypeVar("T")


def recalled(name: str, read: Callable[[Mapping[str, Array]], T]) -> T | None:
    # numpy and zipfile raise errors of all kinds.
    with suppress(Exception), (cache_folder() / name).open("rb") as file:
        return read(np.load(file))
    return None


def kept(name: str, **arrays: Any) -> None:
    with suppress(SignLangError), staged([cache_folder() / name]) as (draft,):
        np.savez(draft, **arrays)
