"""How a video is to look."""

from dataclasses import dataclass
from typing import Literal, get_args

from .errors import SignLangError
from .signing.sentence import check_choice

Quality = Literal["draft", "final"]
SUFFIXES = (".mp4",)


@dataclass(frozen=True)
class Video:
    quality: Quality = "draft"
    size: tuple[int, int] = (1280, 720)

    def __post_init__(self) -> None:
        check_choice("The quality", self.quality, get_args(Quality))
        if any(side % 2 or not 16 <= side <= 8192 for side in self.size):
            raise SignLangError("The video's width and height must be even, from 16 to 8192.")
