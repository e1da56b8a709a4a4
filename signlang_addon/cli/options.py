"""Options that several commands share."""

import argparse
import re
from dataclasses import fields
from fractions import Fraction
from typing import TYPE_CHECKING

from ..api import DEMOS, table

if TYPE_CHECKING:
    from ..api import Lexicon, Settings

_LEXICON = (
    f"a folder or a zip of clips, a name from 'get', or {', '.join(DEMOS)} (default: {DEMOS[0]})"
)


def count(text: str) -> int:
    if not re.fullmatch(r"[1-9]\d{0,8}", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)


def rate(text: str) -> float:
    try:
        return float(Fraction(text[:12]) if "/" in text else text)
    except (ValueError, ZeroDivisionError):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a rate such as 30, 29.97 or 30000/1001"
        ) from None


def _place(text: str) -> tuple[str, tuple[float, float, float]]:
    name, _, numbers = text.partition("=")
    try:
        left, out, up = (float(number) / 100 for number in numbers.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a place such as school=-20,35,-10"
        ) from None
    return name, (left, -out, up)


def choice(parser: argparse.ArgumentParser, flag: str, choices: tuple[str, ...], text: str) -> None:
    parser.add_argument(
        flag, choices=choices, default=choices[0], help=f"{text} (default: {choices[0]})"
    )


def reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clip-fps",
        type=rate,
        metavar="N",
        help="the rate of clips whose own is missing or wrong",
    )
    parser.add_argument(
        "--encoding", metavar="NAME", help="the text encoding of the files, such as cp932"
    )


def rig_options(parser: argparse.ArgumentParser, default_rig: str = "the bundled signer") -> None:
    parser.add_argument(
        "--rig",
        metavar="FILE",
        help=f".blend, .glb, .fbx, .vrm, .bvh, .x3d or .wrl (default: {default_rig})",
    )
    parser.add_argument("--bones", metavar="FILE", help="a bone map for the rig")


def lexicon_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lexicon", default=DEMOS[0], metavar="DIR", help=_LEXICON)


def lexicon_of(options: argparse.Namespace) -> "Lexicon":
    """Open the lexicon that `lexicon_option` and `reading_options` name."""
    from ..api import open_lexicon

    return open_lexicon(options.lexicon, options.clip_fps, options.encoding)


def signing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fps", type=rate, default=30.0, metavar="N", help="frames a second (default: 30)"
    )
    choice(parser, "--hand", ("right", "left"), "the dominant hand; left mirrors the sentence")
    choice(parser, "--point", ("aim", "place"), "aim the finger at a place, or put the palm there")
    choice(parser, "--transition", ("natural", "linear"), "how signs are joined")
    parser.add_argument(
        "--transition-time", type=float, metavar="SECONDS", help="of every transition between signs"
    )
    parser.add_argument(
        "--speed", type=float, default=1.0, metavar="N", help="of the whole sentence"
    )
    choice(
        parser, "--pace", ("recorded", "fluent"), "fluent shortens signs as signers do in sentences"
    )
    choice(parser, "--mood", tuple(table("moods")), "sets the tempo and the size of signs")
    parser.add_argument(
        "--duration", type=float, metavar="SECONDS", help="fit the sentence to this time"
    )
    parser.add_argument(
        "--spelling-rate",
        type=float,
        default=3.0,
        metavar="N",
        help="letters a second (default: 3)",
    )
    parser.add_argument(
        "--group", type=int, metavar="N", help="the most signs that wait to be pointed at"
    )
    parser.add_argument(
        "--liveliness",
        type=float,
        default=1.0,
        metavar="N",
        help="how much the trunk and head move along with the hands, from 0 to 2 (default: 1)",
    )
    parser.add_argument(
        "--no-overlap",
        dest="overlap",
        action="store_false",
        help="raise and lower a hand between signs only",
    )
    parser.add_argument(
        "--no-gaze", dest="gaze", action="store_false", help="do not look at places"
    )
    parser.add_argument(
        "--place",
        type=_place,
        action="append",
        default=[],
        dest="places",
        metavar="NAME=LEFT,OUT,UP",
        help="move or add a named place, in centimetres from between the shoulders",
    )
    parser.add_argument(
        "--no-mouthing", dest="mouthing", action="store_false", help="keep the mouth still"
    )
    parser.add_argument("--no-blinks", dest="blinks", action="store_false", help="do not blink")


def settings(options: argparse.Namespace) -> "Settings":
    """What `signing_options` gathered."""
    from ..api import Settings

    given = vars(options) | {"places": tuple(options.places)}
    return Settings(**{field.name: given[field.name] for field in fields(Settings)})
