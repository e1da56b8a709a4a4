"""Add a point to a composition. It is made from the pose that the last sign left."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..language.loci import ME
from ..language.notation import label, write_item
from ..language.sentence import HELD_ARM, Point, Sign, Spelled
from ..lexicon.entries import POINTING_GLOSS, gloss_key
from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.roles import SIDES, Side, other
from ..motion.skeleton import Clip
from ..motion.vector import X, length
from ..support.errors import SignLangError
from .composition import Composition, arms_of
from .gaze import looking_at
from .inflection import as_sign, carried_target
from .keeping import is_forced, lies_on_the_body, locus_on_hand, parted, with_kept_arm
from .placing import lies_across
from .pointing import point
from .role_shift import as_oneself, as_persona
from .space import Locus, moved_locus, on_the_chest
from .stillness import homing
from .tiers import Kept, Parts, Phase
from .timeline import Segment
from .track import MAIN

Hands = dict[Side, Phase]


def add_point(work: Composition, index: int, item: Point) -> None:
    last = work.tiers.trunk.now.kept
    pose = as_persona(work.persona, last.pose if last else work.track.standing)
    keeps, far = _keeps(work, item), work.side("left")
    if keeps:
        pose = with_kept_arm(work.body, pose, far, work.kept_pose(keeps))
    loci = _loci(work, item, pose, keeps)
    for number, locus in enumerate(loci):
        if shift := work.edits.setting(index, MAIN, f"aim {number}"):
            loci[number] = moved_locus(work.body, locus, shift, work.left_handed)
    aims, speed = _aims(work, item, loci), item.speed * work.tempo
    hands = _hands(work, index, item, aims)
    if keeps:
        hands[far] = keeps.phase()
    recorded = work.perform(Sign(POINTING_GLOSS), speed) if POINTING_GLOSS in work.lexicon else None
    pointing = partial(
        point,
        work.body,
        pose,
        tuple(aims.items()),
        work.settings.point,
        speed,
        item.shake,
        recorded,
        crowded=bool(keeps or work.persona),
        as_one=bool(keeps and lies_on_the_body(work.body, keeps.pose, far)),
    )
    base, miss = pointing(
        tuple(side for side in (last.raised if last else ()) if hands[side].doing == "resting")
    )
    if keeps and not loci[0].part:
        if is_forced(work.body, base, other(far)):  # There is no way round the kept hand.
            base, miss = pointing((far,))
            base = with_kept_arm(work.body, base, far, pose)
        base, _ = parted(work.body, base, far)
    base, head = _with_gaze(work, index, loci, base)
    if item.domarm or item.ndomarm or item.inflections:
        own = replace(item, ndomarm="") if keeps else item
        base, hands, shortfall = _inflected(work, index, own, base, hands)
        miss = max(miss, shortfall)
    gloss = "&".join(locus.name for locus in loci)
    targets = tuple((side, at) for side in aims if (at := hands[side].target) is not None)
    base = homing(work.body, base, tuple(side for side, _ in targets), work.settings.liveliness)
    clip = work.edits.point(index, MAIN, base)
    segment = Segment("point", clip, base, 0, index, MAIN, gloss, targets=targets)
    work.move_to(segment, item, Parts(hands, Phase("pointing", index, gloss, last), head))
    if work.spans[1] and work.spans[1] not in work.kept_signs:
        work.keep_from(item, _left_with(work, index, item, base))
    if miss > 0.01:
        work.warn(f"{write_item(item)} misses by {miss * 100:.0f} cm: it is out of reach.", "reach")
    for locus in (locus for locus in loci if not locus.part):
        if near := work.referents.point_at(locus):
            first, second = sorted((near.name, locus.name))
            apart = 100 * float(length(locus.position - near.position))
            work.warn(
                f"{first} and {second} lie too close together ({apart:.0f} cm) to tell the points "
                f"at them apart. Place them, as in {first}@left."
            )


def _keeps(work: Composition, item: Point) -> Kept | None:
    """The sign that the other hand holds in a `keep` span, unless this point needs that hand."""
    needs_it = item.hand != "right" or len(item.targets) > 1 or item.ndomarm not in ("", HELD_ARM)
    return None if needs_it or item.drop else work.kept


def _loci(work: Composition, item: Point, pose: Clip, keeps: Kept | None) -> list[Locus]:
    """A sign that is kept is pointed at where its hand is, and `me` where the chest is."""
    if keeps and _means(work, item, keeps):
        return [locus_on_hand(work.body, pose, work.side("left"), _name(work, keeps), item.finger)]
    if item.finger:
        raise SignLangError(
            "finger is for a point at a hand that is kept, as in [keep: 3(hand=left) IX(finger=1)]."
        )
    loci = map(work.locus, item.targets or [None])
    return [on_the_chest(work.body, locus, pose) if locus.person == ME else locus for locus in loci]


def _name(work: Composition, kept: Kept) -> str:
    """What a point calls the sign. A kept letter goes by its word."""
    item = None if kept.item is None else work.sentence.items[kept.item]
    return label(item) if isinstance(item, Spelled) else kept.name


def _means(work: Composition, item: Point, kept: Kept) -> bool:
    """Whether a point refers to the sign that the other hand keeps."""
    key = gloss_key(_name(work, kept))
    if not item.targets:
        return bool(item.finger) or work.referents.last == key
    return not work.referents.is_named(item.targets[0]) and gloss_key(item.targets[0]) == key


def _left_with(work: Composition, index: int, item: Point, base: Clip) -> Kept | None:
    """What the other hand has after a point: the sign that it kept, or else its own pose."""
    now = work.tiers.hands[work.side("left")].now
    if now.doing == "resting" or (now.doing == "keeping" and now.kept):
        return now.kept
    made = Performance(work.body, base, 0.0, 1.0, SIDES, work.left_handed)
    played = work.edits.sign(index, MAIN, made, kept=True)
    pose = as_oneself(work.persona, played.clip)
    return Kept(index, label(item), played, pose, pose, SIDES, work.spans)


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
        if own and not _goes_on(work, own):
            own = None
        if side in aims:
            hands[side] = Phase("pointing", index, aims[side].name, own, aims[side].position)
        else:
            hands[side] = own.phase() if own else Phase("resting")
    return hands


def _goes_on(work: Composition, kept: Kept) -> bool:
    """Whether a sign is still kept.

    It is let go when a role shift or its `keep` span ends or changes.
    """
    shift, keep = kept.spans
    return shift == work.spans[0] and keep in (None, work.spans[1])


def _gives_way(kept: Kept, side: Side, aims: dict[Side, Locus]) -> bool:
    """An arm that lies across the body is in the way of a point at anything but its own sign."""
    elsewhere = any(locus.sign is not kept.sign for locus in aims.values())
    return elsewhere and lies_across(kept.sign, side)


def _with_gaze(work: Composition, index: int, loci: list[Locus], clip: Clip) -> tuple[Clip, Phase]:
    """The head looks at the loci that are no persons, or else comes back from where it looked."""
    kept, seen = work.tiers.head.now.kept, [locus for locus in loci if not locus.person]
    head, where = Phase("resting", kept=kept), None
    if not work.looks:
        return clip, head
    if seen:
        middle = np.mean([locus.position for locus in seen], axis=0).round(5)
        head = Phase("looking", index, "&".join(locus.name for locus in seen), kept, middle)
        where = tuple(middle.tolist())
    return looking_at(
        work.body, clip, where, as_persona(work.persona, work.track.ahead(head))
    ), head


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
            own.target = carried_target(work.body, side, phase.target, clip, made.clip)
        changed[side], own.kept = own, phase.kept
    return made.clip, changed, made.shortfall
