"""The `lessons` command."""

import argparse
from functools import partial

from ..api import SignLangError
from .options import (
    lexicon_of,
    lexicon_option,
    reading_options,
    rig_options,
    settings,
    signing_options,
)
from .printing import progress, say, warn


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the command's parser. Its `run` default is the function that carries it out."""
    parser = commands.add_parser(
        "lessons", help="write a web site that teaches a lexicon's signs with a signer in 3D"
    )
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the site's folder")
    lexicon_option(parser)
    parser.add_argument(
        "--sentences",
        metavar="FILE",
        help="a .csv or .xlsx with a column 'sentence' or 'text' (default: the lexicon's sentences.csv)",
    )
    parser.add_argument("--title", default="", metavar="TEXT", help="the site's heading")
    parser.add_argument(
        "--credit", default="", metavar="TEXT", help="a line at the foot of the page"
    )
    parser.add_argument(
        "--language",
        default="en",
        metavar="CODE",
        help="of the page's labels: ar, el, en, ja, nl, zh, or a .toml file of your own (default: en)",
    )
    parser.add_argument(
        "--offline",
        nargs="?",
        const=True,
        default=False,
        metavar="FROM",
        help="put the viewer library, three.js, in the site: download it, or take it from this "
        "folder or address",
    )
    rig_options(parser)
    signing_options(parser)
    reading_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from ..api import lessons

    site = lessons(
        options.output,
        lexicon_of(options),
        options.sentences,
        options.rig,
        settings(options),
        title=options.title,
        credit=options.credit,
        language=options.language,
        offline=options.offline,
        bones=options.bones,
        progress=partial(progress, doing="Signing"),
        fresh_file=True,
        notify=say,
    )
    warn(site.warnings)
    for draft in site.drafts:
        say(f"drafted: {draft}")
    print(
        f"Wrote {site.page}. Words: {site.words}, sentences: {site.sentences}, "
        f"signed anew: {site.signed}."
    )
    if not site.offline:
        print("The page needs the internet for its viewer. For use without it, add --offline.")
    if site.failures:
        raise SignLangError("\n".join(["The site was written without these:", *site.failures]))
