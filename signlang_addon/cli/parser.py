"""The commands and their options."""

import argparse

from ..api import version
from . import batch, capture, get, lessons, video_options
from .options import count, lexicon_option, reading_options, rig_options, signing_options

_MOTION = "a video such as .mp4, or .blend, .bvh, .glb, .fbx, .x3d, .wrl"


def _file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tier",
        action="append",
        default=[],
        metavar="NAME",
        help="the ELAN tier of the glosses; a second is that of the other hand",
    )
    parser.add_argument(
        "--untimed", action="store_true", help="leave the times of an ELAN or MMS file aside"
    )


def _output_options(parser: argparse.ArgumentParser, formats: str, default_rig: str) -> None:
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        required=True,
        metavar="FILE",
        help=f"{formats}; may be repeated",
    )
    rig_options(parser, default_rig)
    video_options.add(parser)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="signlang", description="Turn sign-language clips into signed sentences."
    )
    parser.add_argument("--version", action="version", version=f"signlang {version()}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    make = commands.add_parser("make", help="sign a sentence")
    make.add_argument(
        "sentence",
        help='glosses, such as "HELLO L IX:L", or an .srt, .vtt, .ass, .xlsx, .eaf, .mms.csv or .sigml file',
    )
    _output_options(
        make,
        f"{_MOTION}, .json, .srt, .vtt, .eaf, .mms.csv or a script as .xlsx",
        "the bundled signer",
    )
    lexicon_option(make)
    make.add_argument(
        "--text",
        action="store_true",
        help="the sentence or the subtitles are ordinary text, not glosses",
    )
    _file_options(make)
    signing_options(make)
    reading_options(make)

    read = commands.add_parser("read", help="print an ELAN or MMS file in the notation")
    read.add_argument("sentence", metavar="FILE")
    lexicon_option(read)
    _file_options(read)
    signing_options(read)
    reading_options(read)

    gloss = commands.add_parser(
        "gloss", help="draft glosses from ordinary text, and account for every word"
    )
    gloss.add_argument("text")
    lexicon_option(gloss)
    reading_options(gloss)

    convert = commands.add_parser(
        "convert", help="write every frame of a clip in another format or on another rig"
    )
    convert.add_argument("clip")
    _output_options(convert, _MOTION, "the clip's own skeleton")
    reading_options(convert)

    lexicon = commands.add_parser(
        "lexicon", help="list signs, their in and out points, and problems"
    )
    lexicon.add_argument("folder", metavar="DIR")
    lexicon.add_argument(
        "--set",
        nargs=3,
        metavar=("GLOSS", "IN", "OUT"),
        help="save a sign's points: seconds, or auto",
    )
    reading_options(lexicon)

    lookup = commands.add_parser("lookup", help="list the signs nearest to a clip, best first")
    lookup.add_argument("clip")
    lexicon_option(lookup)
    lookup.add_argument("--top", type=count, metavar="N", help="list only so many")
    reading_options(lookup)

    split = commands.add_parser(
        "split", help="add the signs of a long take to a lexicon, by an ELAN tier"
    )
    split.add_argument("take")
    split.add_argument("annotations", metavar="FILE.eaf")
    split.add_argument("-o", "--output", required=True, metavar="DIR", help="the lexicon")
    split.add_argument("--tier", metavar="NAME", help="needed if several tiers have annotations")
    reading_options(split)

    bones = commands.add_parser(
        "bones", help="show which bone of a clip or a rig plays each body role"
    )
    bones.add_argument("file")
    bones.add_argument(
        "-o", "--output", metavar="FILE.json", help="save the map, to correct and reuse it"
    )
    reading_options(bones)
    batch.add(commands)
    lessons.add(commands)
    capture.add(commands)
    get.add(commands)
    return parser
