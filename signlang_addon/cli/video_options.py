"""The options that say how a video looks."""

import argparse
import re
from dataclasses import fields
from typing import TYPE_CHECKING

from .options import choice

if TYPE_CHECKING:
    from ..api import Video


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
    choice(
        parser,
        "--view",
        ("auto", "front", "side", "hands", "right-hand", "left-hand"),
        "auto is the rig's own camera, or else the front",
    )
    choice(parser, "--display", ("solid", "skeleton", "wireframe"), "of the signer")
    parser.add_argument(
        "--background",
        default="",
        metavar="COLOUR",
        help="such as 336699, white or green; or transparent, for .webm, .mov and .png",
    )
    parser.add_argument("--glosses", action="store_true", help="burn the glosses into the video")
    choice(
        parser,
        "--engine",
        ("auto", "cycles", "eevee"),
        "of a final video; auto is that of the rig's own scene, or else Cycles",
    )


def video(options: argparse.Namespace) -> "Video":
    from ..api import Video

    return Video(**{field.name: getattr(options, field.name) for field in fields(Video)})
