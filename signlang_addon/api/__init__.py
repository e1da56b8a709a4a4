"""The verbs that operators, commands and scripts all call.

Each name is imported when it is first asked for, so that `--help` need not wait for numpy. Blender
is imported only inside the functions that need it, since loading it takes seconds.
"""

# ruff: noqa: F401 (the imports are for type checkers, which cannot follow `__getattr__`)

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..batch.report import Outcome
    from ..batch.running import batch
    from ..blender.render.video import Video
    from ..jobs.exports import SentenceFile
    from ..language.sentence import Settings
    from ..lessons import Site, lessons
    from ..lexicon.entries import Lexicon
    from ..library.finding import Match, lookup
    from ..library.opening import open_lexicon
    from ..signing.checks import check, to_report
    from ..support.errors import SignLangError
    from ..support.resources import DEMOS, table, version
    from .capturing import capture
    from .exporting import add_hanim, export, import_sentence
    from .getting import get, get_video_tools, public_lexicons
    from .lexicons import (
        add_clips,
        bone_map,
        copy_lexicon,
        gloss,
        in_out_points,
        replace_take,
        save_bone_map,
        set_details,
        set_in_out,
        split,
    )
    from .making import convert, make, read_sentence
    from .recordings import Setup
    from .scene import add_signer, apply_handshape, build_sentence, import_clip, workbench
    from .transcribing import add_hamnosys

# What `signlang` offers to scripts, by the module that holds it.
_PUBLIC = {
    "..batch.running": "batch",
    "..blender.render.video": "Video",
    "..jobs.exports": "SentenceFile",
    "..language.sentence": "Settings",
    "..lessons": "Site lessons",
    "..library.finding": "lookup",
    "..library.opening": "open_lexicon",
    "..signing.checks": "check",
    "..support.errors": "SignLangError",
    ".capturing": "capture",
    ".exporting": "add_hanim export import_sentence",
    ".getting": "get get_video_tools public_lexicons",
    ".lexicons": "add_clips bone_map copy_lexicon gloss in_out_points save_bone_map set_details "
    "replace_take set_in_out split",
    ".making": "convert make read_sentence",
    ".recordings": "Setup",
    ".scene": "add_signer apply_handshape build_sentence import_clip workbench",
}
# What only the commands and the sidebar need besides.
_INNER = {
    "..batch.report": "Outcome",
    "..lexicon.entries": "Lexicon",
    "..library.finding": "Match",
    "..signing.checks": "to_report",
    "..support.resources": "DEMOS table version",
    ".transcribing": "add_hamnosys",
}
_HOMES = {
    name: module for module, names in (*_PUBLIC.items(), *_INNER.items()) for name in names.split()
}
PUBLIC = sorted(name for names in _PUBLIC.values() for name in names.split())

# A type checker that saw `__getattr__` would accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __package__), name)
