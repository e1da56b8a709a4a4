"""Hand a sign's edits over to the lexicon, where they serve every use and every body."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from ..language.sentence import Sign
from ..lexicon.entries import Lexicon
from ..motion import quat
from ..motion.corrections import RoleCorrections
from ..motion.roles import OPPOSITE_SLOT, ROLES, SLOT, sided
from ..motion.vector import length
from ..signing.timeline import Segment
from .bones import Bones
from .document import Line
from .edits import Edit
from .layout import uid_of


def can_be_saved(edit: Edit, bones: Bones) -> bool:
    """A lexicon has a place for the turns and the slides of bones that have a body role."""
    return bool(edit.basis.role and edit.keys) and bones.poses(edit.channel)


def as_corrections(segment: Segment, left_handed: bool) -> RoleCorrections:
    """What turns a sign as it was generated into the sign as it plays, by the sides of its recording."""
    sign, base, clip, found = segment.performance, segment.base, segment.clip, []
    assert sign is not None
    mirror = sign.mirror != left_handed
    body, times = sign.body, sign.times.round(6).tolist()
    turns = quat.positive(quat.relative(base.rotations, clip.rotations))
    slides = (clip.translations - base.translations) / body.size
    for role, joint in body.roles.items():
        frame, own = body.anatomy.frames[SLOT[role]], []
        if quat.angle(turns[:, joint]).max() > 1e-4:
            own.append(quat.mul(quat.relative(frame, turns[:, joint]), frame))
        if length(slides[:, joint]).max() > 1e-5:
            own.append(quat.rotate(quat.inverse(frame), slides[:, joint]))
        for values in own:
            values = sided("right", values) if mirror else values
            points = tuple(zip(times, map(tuple, np.round(values, 7).tolist()), strict=True))
            found.append((ROLES[OPPOSITE_SLOT[SLOT[role]]] if mirror else role, points))
    return tuple(found)


def digest_of(edits: Sequence[Edit], owner: str, bones: Bones) -> str:
    saved = (edit for edit in edits if edit.owner == owner and can_be_saved(edit, bones))
    own = sorted(repr((edit.channel, [key[:2] for key in edit.keys])) for edit in saved)
    return blake2b(f"{owner}{own}".encode(), digest_size=8).hexdigest()


def without_saved(edits: list[Edit], line: Line, lexicon: Lexicon, bones: Bones) -> list[Edit]:
    """The edits without those that the lexicon already has as corrections.

    Undo can bring back edits that were saved there, and they would then count twice.
    """
    for owner in {edit.owner for edit in edits}:
        item = line.items.get(uid_of(owner))
        if not isinstance(item, Sign) or item.gloss not in lexicon:
            continue
        saved = lexicon.take(item.gloss, bones.body).saved_edits
        if saved and digest_of(edits, owner, bones) in saved:
            edits = [edit for edit in edits if edit.owner != owner or not can_be_saved(edit, bones)]
    return edits
