"""Add a sign or a spelled word to a composition."""

from dataclasses import replace

import numpy as np

from ..language.expressions import PUFF, marker
from ..language.loci import ME, YOU
from ..language.sentence import HELD_ARM, MAX_SECONDS, Sign, Spelled
from ..language.spelling import PREFIX, letters
from ..lexicon.perform import Performance, lasting
from ..motion import quat
from ..motion.contacts import out_of_reach
from ..motion.roles import SIDES, sided
from ..motion.vector import Array, X, length
from . import rhythm
from .composition import Composition, arms_of
from .gaze import sign_looking_at
from .keeping import hands_touch, signed_beside
from .mouthing import can_mouth, word_to_mouth
from .placing import Placement, Position, letter_at, placed, shifted
from .role_shift import as_oneself, signed_as
from .space import within_reach
from .tiers import Kept, Parts, Phase
from .timeline import Kind, Segment
from .track import MAIN

_DOUBLE_LETTER = 0.04  # metres by which the hand slides outwards


def add_sign(work: Composition, index: int, item: Sign) -> None:
    speed = item.speed * work.tempo
    if work.settings.pace == "fluent":
        recorded = work.perform(item, 1.0)
        speed *= rhythm.fluent_speed(
            recorded.clip_out - recorded.clip_in, rhythm.ends_phrase(work.sentence.items, index)
        )
    made = work.perform(item, speed)
    sign, goal = _at_its_locus(work, item, made)
    sign = signed_as(work.persona, sign) if work.persona else sign
    if item.domarm or item.ndomarm or item.inflections:
        sign = work.inflect(item, sign)
    keeps = _keeps(work, item, sign)
    if keeps:
        sign, _ = _beside(work, keeps, sign, bool(item.place) or work.anchored(item.gloss, made))
    gaze = goal if work.looks and item.place not in (ME, YOU) else None
    for again in range(item.repeat + 1):
        use = item
        if item.repeat:  # The transition comes before the first time, and the hold after the last.
            transition = None if again else item.transition
            use = replace(item, transition=transition, hold=item.hold * (again == item.repeat))
        part = f"again {again}" if again else MAIN
        played = _add(work, "sign", index, part, use, sign, made, keeps, gaze)
    work.keep_from(item, work.tiers.hands[work.side("left")].now.kept)
    locus = "" if item.origin else item.place
    work.referents.note(item.gloss, played, lambda: work.anchored(item.gloss, made), locus)


def _keeps(work: Composition, item: Sign, sign: Performance) -> Kept | None:
    """What the other hand keeps during a sign, or None if the sign needs that hand."""
    if not work.kept:
        return None
    arm = arms_of(item, "left" if sign.mirror else "right").get(work.side("left"))
    if arm == HELD_ARM:
        return work.kept
    if arm or item.hand == "left" or work.side("right") not in sign.hands:
        return None
    if hands_touch(sign):
        work.warn(
            f"The hands touch in {item.gloss}, so the hand that keeps {work.kept.name} joins in "
            f"and then goes back. {item.gloss}(ndomarm=<hold>) is made with one hand."
        )
        return None
    return work.kept


def _beside(
    work: Composition, kept: Kept, sign: Performance, fixed: bool
) -> tuple[Performance, Array]:
    return signed_beside(sign, work.side("left"), work.kept_pose(kept), fixed)


def _at_its_locus(
    work: Composition, item: Sign, sign: Performance
) -> tuple[Performance, Position | None]:
    """The sign moved, turned and scaled as the item asks, and the position of its locus."""
    size = item.size * work.size
    if not (item.place or item.turn or size != 1):
        return sign, None
    goal, origin = (
        within_reach(work.body, work.referents.locus(name), sign.mirror) if name else None
        for name in (item.place, item.origin)
    )
    if not work.anchored(item.gloss, sign):
        turn = np.radians(item.turn) * (1 - 2 * work.left_handed)
        return placed(
            sign,
            Placement(
                _for_persona(work, item.place, goal),
                _for_persona(work, item.origin, origin),
                size,
                turn,
            ),
        ), goal
    if item.origin or item.turn or item.size != 1:
        work.warn(f"{item.gloss} is made on the body, so it is not moved, turned or scaled.")
    return sign, goal


def _for_persona(work: Composition, name: str, position: Position | None) -> Position | None:
    """Where to make a sign before the body turns. Only `me` and `you` turn with it."""
    if not (work.persona and position) or name in (ME, YOU):
        return position
    x, y, z = work.persona.to_own(np.array(position)).round(6).tolist()
    return x, y, z


def add_spelled(work: Composition, index: int, item: Spelled) -> None:
    settings, body, glosses = work.settings, work.body, letters(item.word, work.lexicon)
    rate, pace = settings.spelling_rate * item.speed * work.tempo, item.speed * settings.speed
    spot, doubled, goal = None, False, None
    if item.place:
        goal = within_reach(body, work.referents.locus(item.place), work.side(item.hand) == "left")
    gaze = goal if work.looks and item.place not in (ME, YOU) else None
    at = _for_persona(work, item.place, goal)
    for count, gloss in enumerate(glosses):
        part = f"letter {count}" if count else MAIN
        transition = min((1 - rhythm.HELD_SHARE) / rate, 1.0) if count else item.transition
        for seconds in work.edits.setting(index, f"to {part}", "length"):
            transition = min(seconds / pace, MAX_SECONDS)
        clip_in, clip_out = work.edits.setting(index, part, "stretch") or (None, None)
        letter = Sign(
            gloss,
            clip_in,
            clip_out,
            hand=item.hand,
            place=item.place,
            mouth=item.mouth or item.word,
            transition=transition,
            hold=item.hold * (count == len(glosses) - 1),
        )
        made = work.perform(letter, 1.0)
        sign = work.perform(letter, rhythm.letter_speed(made, rate))
        for seconds in work.edits.setting(index, part, "length"):
            sign = lasting(sign, max(round(seconds / pace * settings.fps), 1))
        timed, doubled = sign, count > 0 and gloss == glosses[count - 1] and not doubled
        # The letters of a one-handed alphabet are made at one spot.
        if len(made.hands) == 1 and not work.anchored(gloss, made):
            palm = sign.starting_palm if rhythm.letter_moves(made) else sign.centroid
            spot = palm if spot is None else spot
            outwards = quat.rotate(body.facing, sided(made.hands[0], X))
            shift = spot + outwards * _DOUBLE_LETTER * body.size * doubled - palm
            if length(shift) > 0.003:
                sign = shifted(sign, tuple(shift.round(5).tolist()))
        if at and not work.anchored(gloss, made):
            own = spot if spot is not None and len(made.hands) == 1 else sign.centroid
            sign = letter_at(sign, own, at)
        sign = signed_as(work.persona, sign) if work.persona else sign
        if keeps := _keeps(work, letter, sign):
            sign, moved = _beside(work, keeps, sign, work.anchored(gloss, made))
            if spot is not None and not goal:  # The next letters stay where this one found room.
                spot = spot + (work.persona.own_direction(moved) if work.persona else moved)
        played = _add(work, "letter", index, part, letter, sign, timed, keeps, gaze)
    work.keep_from(item, work.tiers.hands[work.side("left")].now.kept)
    # A name that is spelled above its place stands for that place, as a sign on the body does.
    work.referents.note(PREFIX + item.word, played, lambda: bool(item.place), item.place)


def _add(
    work: Composition,
    kind: Kind,
    index: int,
    part: str,
    item: Sign,
    sign: Performance,
    made: Performance,
    keeps: Kept | None,
    gaze: Position | None = None,
) -> Performance:
    """Put one use of a sign on the track, and return it as it plays, with the animator's edits.

    `made` is the sign as the lexicon has it, before it was placed or inflected.
    """
    sign = sign_looking_at(sign, gaze) if gaze else sign
    played, entry = work.edits.sign(index, part, sign), work.sources[item.gloss][0]
    pose = (sign if played is sign else work.edits.sign(index, part, sign, kept=True)).clip
    language = entry.details.get("language", "")
    if (written := (item.gloss, item.mouth)) not in work.mouthed:
        work.mouthed[written] = word_to_mouth(item.mouth, entry, played)
    mouth = work.mouthed[written]
    if not item.mouth and any(marker(name).name == PUFF for name in work.sentence.faces[index]):
        mouth = ""  # Puffed cheeks need closed lips.
    segment = Segment(
        kind, played.clip, sign.clip, 0, index, part, item.gloss, played, mouth, language
    )
    raised = SIDES if keeps else played.hands
    kept = Kept(
        index, item.gloss, played, as_oneself(work.persona, pose), made.clip, raised, work.spans
    )
    parts = _parts(work, index, item, kept, gaze)
    if keeps:
        parts.hands[work.side("left")] = keeps.phase()
    work.move_to(segment, item, parts, None if made.written else made.clip)
    if kind == "sign" and item.mouth and not can_mouth(item.mouth, language):
        work.warn(f"'{item.mouth}' cannot be mouthed. Write it in letters, kana or pinyin.")
    if played.shortfall > max(made.shortfall, 0.01) and item.place:
        work.warn(
            f"{item.gloss} is made {played.shortfall * 100:.0f} cm short of {item.place}, which "
            "this rig cannot reach with it. Choose a nearer place, or a smaller size.",
            "reach",
        )
    elif played.shortfall > 0.01:
        work.warn(out_of_reach(item.gloss, played.shortfall), "reach")
    return played


def _parts(work: Composition, index: int, item: Sign, kept: Kept, gaze: Position | None) -> Parts:
    """The trunk and the head take part in every sign, and a hand that takes none rests."""
    head = signing = Phase("signing", index, item.gloss, kept)
    if gaze:
        head = Phase("looking", index, item.place, kept, np.array(gaze))
    hands, raised = {}, kept.sign.hands
    for side in SIDES:
        hands[side] = signing if side in raised else Phase("resting")
    for side, gloss in arms_of(item, "left" if kept.sign.mirror else "right").items():
        if side in raised:
            hands[side] = own = work.arm_phase(index, side, gloss)
            own.kept = replace(kept, item=own.item, name=own.name)
    return Parts(hands, signing, head)
