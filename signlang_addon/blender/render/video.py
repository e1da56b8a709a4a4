"""How a video is to look. `filming` makes one, and loads Blender, which this module does not."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from ...language.sentence import check_choice
from ...support.errors import SignLangError
from ...support.files import FilePath

Quality = Literal["draft", "final"]
View = Literal["auto", "front", "side", "hands", "right-hand", "left-hand"]
Display = Literal["solid", "skeleton", "wireframe"]
Engine = Literal["auto", "cycles", "eevee"]
Corner = Literal["bottom-right", "bottom-left", "top-right", "top-left"]

WITH_SOUND = (".mp4", ".webm", ".mov")
WITH_ALPHA = (".webm", ".mov", ".png")
SUFFIXES = (".mp4", *WITH_ALPHA, ".gif")
TRANSPARENT = "transparent"
COLOURS = {
    "white": "ffffff",
    "grey": "808080",
    "gray": "808080",
    "black": "000000",
    "green": "00b140",  # this and the blue are the usual ones for keying
    "blue": "0047bb",
}


@dataclass(frozen=True)
class Video:
    quality: Quality = "draft"
    size: tuple[int, int] = (1280, 720)
    view: View = "auto"  # auto is the scene's own camera, or else the front
    display: Display = "solid"
    background: str = ""  # a colour or "transparent"; empty leaves it to the scene
    glosses: bool = False  # burnt in
    engine: Engine = "auto"  # of a final video; auto is the scene's own, or else Cycles
    over: FilePath | None = None  # a programme, whose size, rate, length and sound the video takes
    corner: Corner = "bottom-right"  # of the programme, where the signer is
    signer_size: float = 55  # in per cent of the programme's shorter side
    beside: bool = False  # the programme is made smaller, so that the signer hides none of it
    sound: FilePath | None = None  # in place of the programme's or the scene's
    review: bool = False  # the timecode and the glosses are burnt in

    def __post_init__(self) -> None:
        for name, kind in (
            ("quality", Quality),
            ("view", View),
            ("display", Display),
            ("engine", Engine),
            ("corner", Corner),
        ):
            check_choice(f"The {name}", getattr(self, name), get_args(kind))
        if len(self.size) != 2 or any(side not in range(16, 8193, 2) for side in self.size):
            raise SignLangError("The video's width and height must be even, from 16 to 8192.")
        if self.engine != "auto" and self.quality == "draft":
            raise SignLangError(f"Only a final video is rendered with {self.engine}. Ask for both.")
        if not 10 <= self.signer_size <= 100:
            raise SignLangError(
                f"The signer's size must be from 10 to 100 per cent, not {self.signer_size}."
            )
        placing = self.corner, self.signer_size, self.beside
        if not self.over and placing != (Video.corner, Video.signer_size, Video.beside):
            raise SignLangError("To place the signer, name the video that it goes over.")
        if self.background and not self.transparent and not self.colour:
            raise SignLangError(
                f"The background must be a colour such as #336699, or {', '.join(COLOURS)} or "
                f"{TRANSPARENT}, not '{self.background}'."
            )

    @property
    def transparent(self) -> bool:
        return self.background.lower() == TRANSPARENT

    @property
    def colour(self) -> tuple[float, ...] | None:
        """The background's, in sRGB from 0 to 1."""
        digits = COLOURS.get(self.background.lower(), self.background.lower().removeprefix("#"))
        if not re.fullmatch(r"([0-9a-f]{3}){1,2}", digits):
            return None
        pairs = digits if len(digits) == 6 else "".join(digit * 2 for digit in digits)
        return tuple(byte / 255 for byte in bytes.fromhex(pairs))

    @property
    def inputs(self) -> list[Path]:
        return [Path(path) for path in (self.over, self.sound) if path]

    def check_output(self, path: Path) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise SignLangError(f"{path}: a video must end in {', '.join(SUFFIXES)}.")
        for given in self.inputs:
            if not os.path.isfile(given):
                raise SignLangError(f"{given}: there is no such file.")
        if self.over and path.suffix.lower() == ".gif":
            raise SignLangError(f"{path}: a GIF cannot hold a programme. Use .mp4.")
        if self.transparent and not self.over and path.suffix.lower() not in WITH_ALPHA:
            raise SignLangError(
                f"{path}: this format has no transparency. Use {', '.join(WITH_ALPHA)}."
            )
