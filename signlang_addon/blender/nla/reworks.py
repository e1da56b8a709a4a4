"""Find the signs whose keys an animator has edited."""

from typing import NamedTuple

import bpy
import numpy as np

from ...language.sentence import Item, Settings
from ...motion.skeleton import Clip
from ...signing.edits import Rework
from ..rig.armature import Rig
from . import properties, strips, watch
from .own_actions import sample
from .state import State

_FEW_SIGNS = 16  # up to so many, all keys are read on every rebuild


class Reworked(NamedTuple):
    """An edited Action, and what it showed when it was written."""

    action: bpy.types.Action
    clip_in: float
    clip_out: float
    frames: int
    mirror: bool

    def read(self, rig: Rig, under: Clip) -> Rework:
        clip = sample(rig, self.action, np.arange(self.frames + 1.0), under)
        return Rework(clip, self.clip_in, self.clip_out, self.mirror)


def is_mirrored(item: Item, settings: Settings) -> bool:
    return (getattr(item, "hand", "") == "left") != (settings.hand == "left")


def find_reworks(
    stored: properties.SIGNLANG_PG_sentence | None,
    state: State,
    present: list[strips.Strip],
    thorough: bool,
) -> dict[str, Reworked]:
    """By owner, those that are stored and those that have been edited since."""
    found = {
        source.name: Reworked(*(getattr(source, name) for name in Reworked._fields))
        for source in (stored.reworks if stored else ())
        if source.action
    }
    signs = {span.owner: span for span in state.spans if span.kind in ("sign", "letter")}
    trusting = watch.watching() and not thorough and len(signs) > _FEW_SIGNS
    actions = [(strip.action, strip.owner) for strip in present if strip.owner in signs]
    if deleted := signs.keys() - {owner for _, owner in actions}:  # their Actions are still there
        actions += [
            (action, action[strips.OWNER])
            for action in bpy.data.actions
            if not action.users and action.get(strips.OWNER) in deleted
        ]
    for action, owner in actions:
        if trusting and action.session_uid in watch.untouched:
            continue
        if not ((owner in found and action == found[owner].action) or strips.is_pristine(action)):
            span = signs[owner]
            mirror = is_mirrored(state.by_uid[span.uid], state.settings)
            frames = round(span.end - span.start)
            found[owner] = Reworked(action, span.first, span.last, frames, mirror)
    return found
