"""What a row's file is made from, and a fingerprint that changes when any of that does."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..blender.render import video
from ..formats.job_list import Row
from ..formats.rules import read_rules
from ..language import notation
from ..language.translation import translate
from ..lexicon.entries import Lexicon
from ..library import sign_files
from ..library.ingredients import entries_of
from ..support.stamps import contents
from .order import VERSION, Order

_STAGED = (*video.SUFFIXES, ".blend")  # the formats that the video's options bear on


@dataclass(frozen=True)
class Recipe:
    glosses: str  # the row's sentence in the notation
    account: str  # the words of a text that were spelled or left out
    fingerprint: str


def plan(order: Order, row: Row, lexicon: Lexicon) -> Recipe:
    """A row's glosses and fingerprint.

    A text counts by the glosses that it gives, so changing a rule remakes only the rows it affects.
    """
    glosses, account = row.sentence, ""
    if row.text:
        draft = translate(row.sentence, lexicon, read_rules(lexicon.folder))
        glosses, account = draft.notation, draft.losses
    sentence = notation.parse(glosses, lexicon, places=dict(order.settings.places))
    signs = [
        (
            entry.gloss,
            entry.problem,
            sorted(entry.details.items()),
            contents(sign_files.of_sign(entry)),
        )
        for entry in entries_of(sentence, lexicon)
    ]
    made_from = (
        (VERSION, order.settings, order.clip_fps, order.encoding),
        (order.video, contents(order.video.inputs)) if order.suffix in _STAGED else None,
        contents(sign_files.of_rig(order.rig, order.bones)),
        sentence,
        signs,
    )
    return Recipe(glosses, account, hashlib.sha256(ascii(made_from).encode()).hexdigest())


def linked(order: Order, names: Iterable[str]) -> dict[str, str]:
    """Digests of the files that the rig links. Those in its folder are named from there."""
    home = order.rig.parent if order.rig else Path()
    paths = [home / name for name in names]
    near = (path.relative_to(home) if path.is_relative_to(home) else path for path in paths)
    return dict(zip(map(str, near), contents(paths), strict=True))
