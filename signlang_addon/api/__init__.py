"""The verbs that operators, commands and scripts all call.

Blender is imported only inside the functions that need it, since loading it takes seconds.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ..blender.render.video import Video
from ..jobs.exports import SentenceFile
from ..language.sentence import Settings
from ..library.opening import open_lexicon
from ..signing.checks import check
from ..support.errors import SignLangError
from .exporting import add_hanim, export, import_sentence
from .lexicons import (
    add_clips,
    bone_map,
    copy_lexicon,
    gloss,
    in_out_points,
    save_bone_map,
    set_details,
    set_in_out,
    split,
)
from .making import convert, make, read_sentence
from .scene import add_signer, apply_handshape, build_sentence, import_clip, workbench

if TYPE_CHECKING:
    from ..batch.running import batch
    from ..lessons import Site, lessons
    from ..library.finding import lookup
    from .capturing import Setup, capture

__all__ = [
    "SentenceFile",
    "Settings",
    "Setup",
    "SignLangError",
    "Site",
    "Video",
    "add_clips",
    "add_hanim",
    "add_signer",
    "apply_handshape",
    "batch",
    "bone_map",
    "build_sentence",
    "capture",
    "check",
    "convert",
    "copy_lexicon",
    "export",
    "gloss",
    "import_clip",
    "import_sentence",
    "in_out_points",
    "lessons",
    "lookup",
    "make",
    "open_lexicon",
    "read_sentence",
    "save_bone_map",
    "set_details",
    "set_in_out",
    "split",
    "workbench",
]


# Most jobs need none of these modules, so each is imported when it is first asked for.
_ELSEWHERE = {
    "batch": "..batch.running",
    "Setup": ".capturing",
    "capture": ".capturing",
    "lookup": "..library.finding",
    "Site": "..lessons",
    "lessons": "..lessons",
}


def __getattr__(name: str) -> object:
    if name not in _ELSEWHERE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_ELSEWHERE[name], __package__), name)
