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


def _per_cent(text: str) -> float:
    try:
        return float(text.removesuffix("%"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number such as 55") from None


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
    parser.add_argument(
        "--over",
        metavar="VIDEO",
        help="lay the signer over this programme, at its size, rate and length, with its sound",
    )
    corners = "bottom-right", "bottom-left", "top-right", "top-left"
    choice(parser, "--corner", corners, "of the programme, where the signer is")
    parser.add_argument(
        "--signer-size",
        type=_per_cent,
        default=55,
        metavar="PERCENT",
        help="the signer's height, of the programme's shorter side (default: 55)",
    )
    parser.add_argument(
        "--beside", action="store_true", help="make the programme smaller, so that none is hidden"
    )
    parser.add_argument("--sound", metavar="FILE", help="put this sound in the video")
    parser.add_argument(
        "--review", action="store_true", help="burn in the timecode and the glosses"
    )


def video(options: argparse.Namespace) -> "Video":
    from ..api import Video

    return Video(**{field.name: getattr(options, field.name) for field in fields(Video)})
