"""The `capture` command."""

import argparse
import sys

from ..api import SignLangError
from . import video_options
from .options import count, reading_options, rig_options
from .printing import nearest, progress, warn


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "capture", help="make a clip of sensor records, landmarks or a video"
    )
    parser.add_argument(
        "recording", help=".txt or .csv from trackers and gloves, .pose, or a video"
    )
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help="as for convert, or .pose to keep a video's landmarks; may be repeated",
    )
    parser.add_argument(
        "--lexicon", metavar="DIR", help="list its signs that are nearest to the take"
    )
    parser.add_argument("--gloss", help="add the take to that lexicon as this sign")
    parser.add_argument(
        "--top", type=count, default=5, metavar="N", help="signs to list (default: 5)"
    )
    parser.add_argument("--stance", metavar="FILE", help="sensor records of the arms hanging")
    parser.add_argument(
        "--arm", type=float, metavar="CM", help="the performer's, from the shoulder to the wrist"
    )
    parser.add_argument("--mirrored", action="store_true", help="the recording is a mirror image")
    parser.add_argument(
        "--follow",
        type=float,
        nargs="?",
        const=10.0,
        metavar="SECONDS",
        help="read records as they are written, until Ctrl-C or a silence this long (default: 10)",
    )
    rig_options(parser)
    video_options.add(parser)
    reading_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from .. import api

    if not options.output and not options.lexicon:
        raise SignLangError("Give -o FILE, or --lexicon DIR and --gloss NAME.")
    arm = None if options.arm is None else options.arm / 100
    setup = api.Setup(options.stance, arm, options.mirrored, options.clip_fps, options.encoding)
    if options.follow is not None:
        print(f"Following {options.recording}. Ctrl-C ends the take.", file=sys.stderr, flush=True)
    taken = api.capture(
        options.recording,
        options.output,
        options.rig,
        setup,
        options.lexicon,
        options.gloss,
        options.follow,
        video_options.video(options),
        lambda done, total: progress(done, total, "Working"),
        fresh_file=True,
        bones=options.bones,
    )
    warn(taken.warnings)
    points = (
        f"{taken.frames} frames, with the sign from {taken.clip_in:.2f} s to {taken.clip_out:.2f} s"
    )
    if options.output:
        print(f"Wrote {', '.join(options.output)}: {points}.")
    if taken.gloss:
        print(f"Added {taken.gloss} to {options.lexicon}: {points}.")
    nearest(taken.nearest[: options.top])
