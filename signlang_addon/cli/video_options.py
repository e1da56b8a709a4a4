"""The options that say how a video looks."""

import argparse
import re
from typing import TYPE_CHECKING

from .options import choice

if TYPE_CHECKING:
    from ..video import Video


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})[x×](\d{1,6})", text.lower())
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 1280x720")
    return int(match[1]), int(match[2])


def add(parser: argparse.ArgumentParser) -> None:
    choice(parser, "--quality", ("draft", "final"), "of the video")
    parser.add_argument(
        "--size",
        type=_size,
        default=(1280, 720),
        metavar="WxH",
        help="of the video (default: 1280x720)",
    )


def video(options: argparse.Namespace) -> "Video":
    from ..video import Video

    return Video(options.quality, options.size)
