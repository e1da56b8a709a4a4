"""Compile a sign that is written as key poses to a clip, for any body."""

from dataclasses import replace

import numpy as np

from ..motion.arm import within_range
from ..motion.body import Body
from ..motion.reaching import reacher_of
from ..motion.rest import standing
from ..motion.roles import SIDES, Side, other, sided
from ..motion.skeleton import Clip
from ..motion.skin import MovingHull
from ..motion.take import Take
from ..motion.vector import Array, dot, length
from ..support.caches import remembered
from .written.bearing import Bearing, with_head
from .written.keys import Key, KeyedSign, Way
from .written.limb import Limb
from .written.posing import Posing
from .written.settling import Settling, slid
from .written.travel import in_range, key_frames, travelled
from .written.untangling import Untangling

STATIC_SECONDS = 0.4  # of a sign with one key
# A loose sign warns if it misses a contact by more metres, or a turn by a wider angle.
_MISSED, _TURNED_OFF = 0.015, np.radians(60)


@remembered(2048)
def compile_sign(sign: KeyedSign, body: Body) -> Take:
    """Perform the sign on this body, with its own places and its own hands."""
    times = [*(key.seconds for key in sign.right + sign.left), *(cue.end for cue in sign.cues)]
    count = round((max(times, default=0) or STATIC_SECONDS) * sign.fps) + 1
    keys = [sign.keys(side) for side in SIDES]
    if sign.cues or any(key[1:] != (own[0].pose, Way()) for own in keys for key in own):
        return _performed(sign, body, np.arange(count))
    right, left = (tuple(Key(0, key.pose) for key in own[:1]) for own in keys)
    still = _performed(replace(sign, right=right, left=left), body, np.arange(1))
    return replace(still, clip=still.clip.repeated(count))


def _performed(sign: KeyedSign, body: Body, frames: Array) -> Take:
    bearing = Bearing(sign.cues, len(frames), sign.fps)
    hands, missed = _hands(sign, body, frames, bearing.head(body))
    clip = standing(body, sign.fps).repeated(len(frames))
    notes = [*sign.notes, *["a contact, which the arms cannot make"] * (missed > _MISSED)]
    notes += (
        f"a turn of the {side} hand, which no wrist can make there"
        for side, limb in hands.items()
        if sign.loose and _turned_off(sign, limb)
    )
    warnings = [f"{sign.name}: signed without {'; '.join(notes)}."] * bool(notes)
    for side, limb in hands.items():
        clip, short = _posed(clip, limb, bearing)
        if short > 0.01 and not sign.loose:
            warnings.append(
                f"{sign.name}: the {side} hand is {short * 100:.0f} cm out of this rig's reach."
            )
    clip = bearing.posed(body, clip, hands)
    return Take(clip, body, trimmed=True, warnings=tuple(warnings), face=bearing.face, written=True)


def _hands(
    sign: KeyedSign, body: Body, frames: Array, head: MovingHull | None
) -> tuple[dict[Side, Limb], float]:
    """The hands in every frame, and by how far a loose sign misses a contact."""
    reachers = {side: reacher_of(body, side) for side in SIDES if sign.keys(side)}
    if not reachers:
        return {}, 0.0
    keyed = Posing(sign, reachers).solve()
    hands = {side: travelled(sign, limbs, frames) for side, limbs in keyed.items()}
    if sign.loose:
        hands = {side: with_head(limb, head) if head else limb for side, limb in hands.items()}
        settling = Settling(sign, hands, head)
        hands = settling.solve()
        return Untangling(settling).solve() if settling.is_tangled() else (hands, settling.missed)
    # The hand that is touched is finished first.
    for side in sorted(hands, key=lambda side: any(k.pose.on_other_hand for k in sign.keys(side))):
        held = in_range(hands[side])
        moved = slid(sign, side, held, hands.get(other(side)))
        hands[side] = held if moved is held else in_range(moved)
    if head:
        hands = {side: in_range(with_head(limb, head)) for side, limb in hands.items()}
    return hands, 0.0


def _turned_off(sign: KeyedSign, limb: Limb) -> bool:
    """Whether at some key the fingers or the palm face far from the way that is written."""
    side = limb.reacher.side
    written = np.array([(key.pose.fingers, key.pose.palm) for key in sign.keys(side)])
    made = limb.axes[key_frames(sign, side)][:, ::2] * [[1], [-1]]
    return bool(dot(made, written).min() < np.cos(_TURNED_OFF))


def _posed(clip: Clip, limb: Limb, bearing: Bearing) -> tuple[Clip, float]:
    """The clip with this arm, and by how far the arm falls short of the wrist."""
    reacher, side = limb.reacher, limb.reacher.side
    shrug = bearing.shrug(side)
    if limb.sound and shrug is None:
        return reacher.posed(clip, limb.placed, *limb.sound), 0.0
    turn, shoulder, reach = limb.reach(shrug)
    rotation = sided(side, within_range(reach.elbow, reach.wrist, sided(side, limb.rotation)))
    short = float(length(shoulder + reach.wrist - sided(side, limb.wrist)).max())
    return reacher.posed(clip, replace(limb.placed, rotation=rotation), turn, reach), short
