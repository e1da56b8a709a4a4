"""What all the rows of a batch share, and how it travels to a worker."""

import io
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..blender.render.video import Video
from ..formats.job_list import Row
from ..language.sentence import Settings
from ..lexicon.entries import Lexicon
from ..library.opening import open_lexicon
from ..support.resources import version

VERSION = version()
_ENGINE = "signlang_addon"


@dataclass(frozen=True)
class Order:
    """Paths are absolute, since a cluster's workers start elsewhere."""

    folder: Path
    suffix: str
    lexicon: str  # a folder, or a demo's name
    clip_fps: float | None
    encoding: str | None
    rig: Path | None
    bones: Path | None
    settings: Settings
    video: Video

    def signs(self) -> Lexicon:
        return open_lexicon(self.lexicon, self.clip_fps, self.encoding)

    def name(self, row: Row) -> str:
        return row.id + self.suffix


def packed(order: Order, row: Row) -> bytes:
    return pickle.dumps((order, row))


def unpacked(task: bytes) -> tuple[Order, Row]:
    return _Unpickler(io.BytesIO(task)).load()


class _Unpickler(pickle.Unpickler):
    """Finds our classes whatever the sender's package is called: an extension's has another name."""

    def find_class(self, module: str, name: str) -> Any:
        _, ours, rest = module.rpartition(_ENGINE)
        return super().find_class(
            __name__.rpartition(_ENGINE)[0] + ours + rest if ours else module, name
        )
