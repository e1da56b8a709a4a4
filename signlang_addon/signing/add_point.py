"""Add a point to a composition. It is made from the pose that the last sign left."""

import numpy as np

from ..language.notation import write_item
from ..language.sentence import Point, Sign
from ..lexicon.entries import POINTING_GLOSS
from ..motion import quat
from ..motion.roles import SIDES, Side, other
from ..motion.skeleton import Clip
from ..motion.vector import X, length
from .composition import Composition, arms_of
from .inflection import as_sign, carried
from .placing import lies_across, looking_at
from .pointing import point
from .space import Locus, moved_locus
from .tiers import Kept, Parts, Phase
from .timeline import Segment
from .track import MAIN

Hands = dict[Side, Phase]


def add_point(work: Composition, index: int, item: Point) -> None:
    loci = [work.referents.locus(name) for name in item.targets or [None]]
    for number, locus in enumerate(loci):
        if shift := work.edits.setting(index, MAIN, f"aim {number}"):
            loci[number] = moved_locus(work.body, locus, shift, work.left_handed)
    aims, speed = _aims(work, item, loci), item.speed * work.tempo
    hands, last = _hands(work, index, item, aims), work.tiers.trunk.now.kept
    recorded = work.perform(Sign(POINTING_GLOSS), speed) if POINTING_GLOSS in work.lexicon else None
    base, miss = point(
        work.body,
        last.pose if last else work.track.standing,
        tuple(aims.items()),
        work.settings.point,
        speed,
        item.shake,
        recorded,
        tuple(side for side in (last.sign.hands if last else ()) if hands[side].doing == "resting"),
    )
    base, head = _with_gaze(work, index, loci, base)
    if item.domarm or item.ndomarm or item.inflections:
        base, hands, shortfall = _inflected(work, index, item, base, hands)
        miss = max(miss, shortfall)
    gloss = "&".join(locus.name for locus in loci)
    targets = tuple((side, at) for side in aims if (at := hands[side].target) is not None)
    clip = work.edits.point(index, MAIN, base)
    segment = Segment("point", clip, base, 0, index, MAIN, gloss, targets=targets)
    work.track.move_to(segment, item, Parts(hands, Phase("pointing", index, gloss, last), head))
    if miss > 0.01:
        work.warn(f"{write_item(item)} misses by {miss * 100:.0f} cm: it is out of reach.", "reach")
    for locus in loci:
        if near := work.referents.point_at(locus):
            first, second = sorted((near.name, locus.name))
            apart = 100 * float(length(locus.position - near.position))
            work.warn(
                f"{first} and {second} lie too close together ({apart:.0f} cm) to tell the points "
                f"at them apart. Place them, as in {first}@left."
            )


def _aims(work: Composition, item: Point, loci: list[Locus]) -> dict[Side, Locus]:
    """The hands that point, each with its locus."""
    if len(loci) == 1 and item.hand != "both":
        return {work.side(item.hand): loci[0]}
    # Each hand takes the locus on its own side, so that the arms do not cross.
    leftward = quat.rotate(work.body.facing, X) @ (loci[0].position - loci[-1].position)
    first: Side = (
        work.side("right") if abs(leftward) < 1e-6 else "left" if leftward > 0 else "right"
    )
    return {first: loci[0], other(first): loci[-1]}


def _hands(work: Composition, index: int, item: Point, aims: dict[Side, Locus]) -> Hands:
    """A hand that does not point keeps its sign, until the signer lets go of that for good."""
    kept = {side: tier.now.kept for side, tier in work.tiers.hands.items()}
    lets_go = item.drop or any(
        _gives_way(own, side, aims) for side, own in kept.items() if own and side not in aims
    )
    hands = {}
    for side in SIDES:
        own = None if lets_go else kept[side]
        if side in aims:
            hands[side] = Phase("pointing", index, aims[side].name, own, aims[side].position)
        else:
            hands[side] = Phase("keeping", own.item, own.name, own) if own else Phase("resting")
    return hands


def _gives_way(kept: Kept, side: Side, aims: dict[Side, Locus]) -> bool:
    """An arm that lies across the body is in the way of a point at anything but its own sign."""
    elsewhere = any(locus.sign is not kept.sign for locus in aims.values())
    return elsewhere and lies_across(kept.sign, side)


def _with_gaze(work: Composition, index: int, loci: list[Locus], clip: Clip) -> tuple[Clip, Phase]:
    """The head looks at the loci that are no persons, or else comes back from where it looked."""
    kept, seen = work.tiers.head.now.kept, [locus for locus in loci if not locus.person]
    head, where = Phase("resting", kept=kept), None
    if not work.settings.gaze:
        return clip, head
    if seen:
        middle = np.mean([locus.position for locus in seen], axis=0).round(5)
        head = Phase("looking", index, "&".join(locus.name for locus in seen), kept, middle)
        where = tuple(middle.tolist())
    return looking_at(work.body, clip, where, work.track.ahead(head)), head


def _inflected(
    work: Composition, index: int, item: Point, clip: Clip, hands: Hands
) -> tuple[Clip, Hands, float]:
    """The point with its arms' own glosses and its inflections, and by how much it falls short."""
    dominant = work.side("left" if item.hand == "left" else "right")
    raised = tuple(side for side in SIDES if hands[side].doing != "resting")
    made = work.inflect(item, as_sign(work.body, clip, raised, dominant == "left"))
    arms, changed = arms_of(item, dominant), {}
    for side, phase in hands.items():
        own = phase
        if side not in made.hands:
            own = Phase("resting")
        elif side in arms:
            own = work.arm_phase(index, side, arms[side])
        elif phase.target is not None:
            own.target = carried(work.body, side, phase.target, clip, made.clip)
        changed[side], own.kept = own, phase.kept
    return made.clip, changed, made.shortfall
