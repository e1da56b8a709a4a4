"""The `get` command."""

import argparse
import textwrap
from typing import TYPE_CHECKING

from ..api import SignLangError
from .printing import progress, say

if TYPE_CHECKING:
    from ..api.getting import PublicLexicon


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "get", help="list the public lexicons, or fetch one, or the tools that read video"
    )
    parser.add_argument("name", nargs="?", metavar="NAME", help="a lexicon of the list, or video")
    parser.add_argument(
        "--from",
        dest="downloaded",
        metavar="FILE",
        help="download nothing, and take this file or folder",
    )
    parser.set_defaults(run=run)


def _describe(own: "PublicLexicon") -> None:
    here = " (on this computer)" * own.is_here
    print(f"{own.name}: {own.language}, {own.signs:,} signs{here}")
    for line in (f"Source: {own.source} ({own.download})", f"Licence: {own.licence}", own.about):
        print(textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="  "), flush=True)


class _Bar:
    """Shows whole per cents, since a download has thousands of steps of no even size."""

    shown = 0

    def __call__(self, done: int, total: int) -> None:
        while self.shown < 100 * done // total:
            self.shown += 1
            progress(self.shown, 100, "Getting")


def _get_video_tools(downloaded: str | None) -> None:
    from ..api.getting import get_video_tools, video_tools

    if video_tools.is_here():
        print(f"The video tools are already in {video_tools.folder()}.")
        return
    for pin in video_tools.pins():
        size, source = max(pin.bytes / 1e6, 0.1), pin.source or "by pip: "
        print(f"{pin.title} ({size:.1f} MB, {pin.licence})\n  {source}{pin.file}", flush=True)
    folder = get_video_tools(downloaded, None if downloaded else _Bar())
    print(f"The video tools are in {folder}. Now 'signlang capture' reads videos.")


def run(options: argparse.Namespace) -> None:
    from ..api.getting import get, public_lexicon, public_lexicons, video_tools

    if not options.name:
        if options.downloaded:
            raise SignLangError("Say which lexicon the file is: signlang get NAME --from FILE.")
        for own in public_lexicons():
            _describe(own)
        print(
            "\nEach sign is synthesised from a transcription, and no signer has reviewed it.\n"
            "'signlang get NAME' fetches a lexicon, and 'signlang get video' the tools that read video."
        )
    elif options.name == video_tools.NAME:
        _get_video_tools(options.downloaded)
    else:
        _describe(own := public_lexicon(options.name))
        if not options.downloaded and not own.is_here:
            print(f"Downloading {own.address}", flush=True)
        lexicon = get(own.name, options.downloaded, None if options.downloaded else _Bar(), say)
        print(
            f"{len(lexicon):,} signs are in {lexicon.folder}. Use them with --lexicon {own.name}."
        )
