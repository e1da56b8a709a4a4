"""Turn a sentence into a timeline: signs on the body, points at them, and transitions between."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..language.loci import YOU, check_places
from ..language.notation import label, write_item
from ..language.sentence import (
    HELD_ARM,
    MAX_SECONDS,
    Pause,
    Point,
    Sentence,
    Settings,
    Sign,
    Spelled,
)
from ..language.spelling import PREFIX, letters
from ..lexicon.entries import POINTING_GLOSS, Entry, Lexicon
from ..lexicon.handshape_warnings import handshape_warnings
from ..lexicon.perform import Performance, lasting, perform
from ..motion import quat
from ..motion.body import Body
from ..motion.contacts import out_of_reach
from ..motion.rest import standing
from ..motion.roles import SIDES, Side, other, sided
from ..motion.skeleton import Clip
from ..motion.take import Take
from ..motion.vector import X, length
from ..support.errors import SignLangError
from . import face, rhythm
from .edits import Edits
from .inflection import as_sign, carried, inflected, with_arm
from .placing import (
    Placement,
    Position,
    is_on_the_body,
    lies_across,
    looking_at,
    placed,
    shifted,
    sign_looking_at,
)
from .pointing import distinguishable, point
from .referents import Referents
from .space import Locus, moved_locus, within_reach
from .timeline import Kind, Problem, Timeline
from .track import MAIN, Track

_READABLE = (0.5, 2.0)  # the slowest and the fastest that a sentence is made, to fit a duration
_DOUBLE_LETTER = 0.04  # metres by which the hand slides outwards


def compose(
    sentence: Sentence,
    lexicon: Lexicon,
    body: Body,
    settings: Settings,
    edits: Edits | None = None,
) -> Timeline:
    """Compute the whole performance. Steps are cached, so a sentence that changed little is quick."""
    steps = composing(sentence, lexicon, body, settings, edits or Edits())
    try:
        while True:
            next(steps)
    except StopIteration as done:
        return done.value


def composing(
    sentence: Sentence, lexicon: Lexicon, body: Body, settings: Settings, edits: Edits
) -> Generator[int, None, Timeline]:
    """As `compose`, yielding how many of the items are done."""
    check_places(settings.places)
    composer = _Composer(sentence, lexicon, body, settings, edits)
    yield from composer.steps()
    if settings.duration is None:
        return composer.finish()
    # The slowest tempo that is not too long. A last hold makes up the frames that are left.
    frames, (slow, fast) = round(settings.duration * settings.fps), _READABLE
    lengths = {}
    for tempo in (slow, fast, *[None] * 7):
        tempo = tempo or (slow * fast) ** 0.5
        composer = _Composer(sentence, lexicon, body, settings, edits, tempo)
        yield from composer.steps()
        lengths[tempo] = composer.track.finish()[-1].end
        if len(lengths) > 2:
            slow, fast = (slow, tempo) if lengths[tempo] <= frames else (tempo, fast)
        elif len(lengths) == 2 and not lengths[fast] <= frames <= lengths[slow]:
            limits = f"{lengths[fast] / settings.fps:.1f} to {lengths[slow] / settings.fps:.1f} s"
            raise SignLangError(
                f"The sentence cannot be read at {settings.duration:g} s. It can take from {limits}."
            )
    composer = _Composer(sentence, lexicon, body, settings, edits, fast)
    yield from composer.steps()
    return composer.finish(frames)


@dataclass
class _Composer:
    sentence: Sentence
    lexicon: Lexicon
    body: Body
    settings: Settings
    edits: Edits
    haste: float = 1.0
    problems: dict[str, Problem] = field(default_factory=dict)  # each at its first frame
    sources: dict[str, tuple[Entry, Take]] = field(default_factory=dict)
    pointed_at: dict[str, Locus] = field(default_factory=dict)
    held: Performance | None = None  # the last sign, whose last pose a point keeps
    kept: Clip | None = None  # that sign without the corrections that run on into the point
    dropped: bool = False  # whether its other hand has gone to rest since

    def __post_init__(self) -> None:
        tempo, self.size = rhythm.mood(self.settings)
        self.tempo, self.left_handed = tempo * self.haste, self.settings.hand == "left"
        self.track = Track(self.body, self.settings, tempo=self.tempo)
        self.referents = Referents(self.body, self.settings, self.sentence.items)

    def steps(self) -> Iterator[int]:
        items = self.sentence.items
        for done, place in enumerate(rhythm.in_groups(items, self.settings.group)):
            item = items[place]
            try:
                if isinstance(item, Sign):
                    self.sign(place, item)
                elif isinstance(item, Spelled):
                    self.spell(place, item)
                elif isinstance(item, Point):
                    self.point(place, item)
                elif isinstance(item, Pause):
                    self.track.hold(place, item.seconds / self.tempo, settle=True)
            except SignLangError as error:
                raise SignLangError(f"Word {place + 1}, '{write_item(item)}': {error}") from error
            yield done
        if not self.track.segments:
            raise SignLangError("The sentence has no signs.")

    def finish(self, frames: int = 0) -> Timeline:
        segments = self.track.finish(frames)
        problems = self.problems.values()
        face.move_head(self.body, segments, face.spans_of(self.sentence, segments))
        layers = face.layers(self.body, self.sentence, segments, self.settings)
        return Timeline(
            self.body, self.settings.fps, segments, tuple(problems), self.sentence, layers
        )

    def warn(self, message: str, kind: str = "warning") -> None:
        self.problems.setdefault(message, Problem(message, self.track.end, kind))

    def side(self, written: Side) -> Side:
        return other(written) if self.left_handed else written

    def perform(self, sign: Sign, speed: float) -> Performance:
        first = sign.gloss not in self.sources
        if first:
            self.sources[sign.gloss] = (
                self.lexicon[sign.gloss],
                self.lexicon.take(sign.gloss, self.body),
            )
        (entry, take), mirror = self.sources[sign.gloss], self.side(sign.hand) == "left"
        stretch = sign.clip_in, sign.clip_out
        result = perform(entry, take, self.body, self.settings.fps, stretch, speed, mirror)
        for warning in take.warnings if first else ():
            self.warn(warning)
        for warning in handshape_warnings(self.lexicon, sign.gloss, take, result) if first else ():
            self.warn(warning)
        return result

    def anchored(self, gloss: str, sign: Performance) -> bool:
        flag = self.sources[gloss][0].flag("anchored")
        return is_on_the_body(sign) if flag is None else flag

    def reach_for(self, name: str, mirror: bool) -> Position | None:
        return within_reach(self.body, self.referents.locus(name), mirror) if name else None

    def sign(self, place: int, item: Sign) -> None:
        speed = item.speed * self.tempo
        if self.settings.pace == "fluent":
            recorded = self.perform(item, 1.0)
            speed *= rhythm.fluent_speed(
                recorded.clip_out - recorded.clip_in, rhythm.ends_phrase(self.sentence.items, place)
            )
        made = result = self.perform(item, speed)
        looks = None
        if item.place or item.turn or item.size * self.size != 1:
            goal, origin = (self.reach_for(name, made.mirror) for name in (item.place, item.origin))
            if not self.anchored(item.gloss, made):
                turn = np.radians(item.turn) * (1 - 2 * self.left_handed)
                result = placed(made, Placement(goal, origin, item.size * self.size, turn))
            elif item.origin or item.turn or item.size != 1:
                self.warn(
                    f"{item.gloss} is made on the body, so it is not moved, turned or scaled."
                )
            looks = goal if self.settings.gaze and item.place not in ("me", "you") else None
        self.track.plain = made.clip
        result = self.inflect(item, result)
        for again in range(item.repeat + 1):
            timing = (
                replace(
                    item,
                    transition=None if again else item.transition,
                    hold=item.hold * (again == item.repeat),
                )
                if item.repeat
                else item
            )
            self.add("sign", place, f"again {again}" if again else MAIN, timing, result, looks)
        assert self.held is not None
        self.referents.note(
            item.gloss,
            self.held,
            lambda: self.anchored(item.gloss, made),
            "" if item.origin else item.place,
        )

    def inflect(self, item: Sign | Point, sign: Performance) -> Performance:
        dominant: Side = "left" if sign.mirror else "right"
        for side, gloss in ((dominant, item.domarm), (other(dominant), item.ndomarm)):
            if gloss == HELD_ARM:
                before = [segment.clip[-1:] for segment in self.track.segments[-1:]]
                pose = before[0] if before else standing(self.body, self.settings.fps)
                sign = with_arm(sign, side, pose, side in self.track.raised)
            elif gloss == POINTING_GLOSS and gloss not in self.lexicon:
                ahead = ((side, self.referents.locus(YOU)),)
                sign = with_arm(sign, side, point(self.body, sign.clip, ahead, "aim").clip, True)
            elif gloss:
                source = self.perform(Sign(gloss, hand=self.side(dominant)), 1.0)
                if side not in source.hands:  # a one-handed sign is made by the arm that is named
                    source = self.perform(Sign(gloss, hand=self.side(other(dominant))), 1.0)
                sign = with_arm(sign, side, source.clip, side in source.hands)
        if item.inflections:
            sign, lacking = inflected(sign, item.inflections)
            for name in lacking:
                self.warn(f"The rig has no bone for {name}, so {label(item)} is signed without it.")
        return sign

    def add(
        self,
        kind: Kind,
        place: int,
        part: str,
        item: Sign,
        sign: Performance,
        looks: Position | None = None,
    ) -> None:
        sign = sign_looking_at(sign, looks) if looks else sign
        base, entry = sign.clip, self.sources[item.gloss][0]
        self.kept = self.edits.sign(place, part, sign, kept=True).clip
        sign = self.edits.sign(place, part, sign)
        self.held, self.dropped, self.track.raised = sign, False, sign.hands
        self.track.move_to(
            kind,
            sign.clip,
            base,
            place,
            part,
            item,
            bool(looks),
            gloss=item.gloss,
            performance=sign,
            mouth=face.word_to_mouth(item.mouth, entry, sign),
            language=entry.details.get("language", ""),
        )
        if kind == "sign" and not face.can_mouth(item.mouth, entry.details.get("language", "")):
            self.warn(f"'{item.mouth}' cannot be mouthed. Write it in letters, kana or pinyin.")
        if sign.shortfall > 0.01:
            self.warn(out_of_reach(item.gloss, sign.shortfall), "reach")

    def spell(self, place: int, item: Spelled) -> None:
        glosses, rate = (
            letters(item.word, self.lexicon),
            self.settings.spelling_rate * item.speed * self.tempo,
        )
        spot, doubled = None, False
        for index, gloss in enumerate(glosses):
            part, pace = f"letter {index}" if index else MAIN, item.speed * self.settings.speed
            transition = min((1 - rhythm.HELD_SHARE) / rate, 1.0) if index else item.transition
            for seconds in self.edits.setting(place, f"to {part}", "length"):
                transition = min(seconds / pace, MAX_SECONDS)
            letter = Sign(
                gloss,
                hand=item.hand,
                mouth=item.mouth or item.word,
                transition=transition,
                hold=item.hold * (index == len(glosses) - 1),
            )
            made = self.perform(letter, 1.0)
            result = self.perform(letter, rhythm.letter_speed(made, rate))
            for seconds in self.edits.setting(place, part, "length"):
                result = lasting(result, max(round(seconds / pace * self.settings.fps), 1))
            doubled = index > 0 and gloss == glosses[index - 1] and not doubled
            if len(made.hands) == 1 and not self.anchored(
                gloss, made
            ):  # as in one-handed alphabets
                palm = result.starting_palm if rhythm.letter_moves(made) else result.centroid
                spot = palm if spot is None else spot
                slide = (
                    quat.rotate(self.body.facing, sided(made.hands[0], X))
                    * _DOUBLE_LETTER
                    * self.body.size
                    * doubled
                )
                if length(shift := spot + slide - palm) > 0.003:
                    result = shifted(result, tuple(shift.round(5).tolist()))
            self.track.plain = result.clip
            self.add("letter", place, part, letter, result)
        assert self.held is not None
        self.referents.note(PREFIX + item.word, self.held, lambda: False)

    def point(self, place: int, item: Point) -> None:
        loci = [self.referents.locus(name) for name in item.targets or [None]]
        for number, locus in enumerate(loci):
            if shift := self.edits.setting(place, MAIN, f"aim {number}"):
                loci[number] = moved_locus(self.body, locus, shift, self.left_handed)
        targets, speed, own = self.hands_for(item, loci), item.speed * self.tempo, None
        if POINTING_GLOSS in self.lexicon:
            own = self.perform(Sign(POINTING_GLOSS), speed)
        held = self.kept or standing(self.body, self.settings.fps)
        others = tuple(
            side for side in (self.held.hands if self.held else ()) if side not in dict(targets)
        )
        # An arm that is held across the body gives way to a point at another place, and stays down.
        elsewhere = any(locus.sign is not self.held for locus in loci)
        self.dropped |= item.drop or (
            elsewhere and any(self.held and lies_across(self.held, side) for side in others)
        )
        base, miss = point(
            self.body,
            held,
            targets,
            self.settings.point,
            speed,
            item.shake,
            own,
            others * self.dropped,
        )
        raised = tuple(
            side for side in SIDES if side in dict(targets) or (side in others and not self.dropped)
        )
        self.track.plain = self.track.plain or held
        seen = [locus.position for locus in loci if not locus.person]
        if self.settings.gaze:
            where = tuple(np.mean(seen, axis=0).round(5).tolist()) if seen else None
            base = looking_at(self.body, base, where, self.track.plain)
        places = tuple((side, locus.position) for side, locus in targets)
        if item.domarm or item.ndomarm or item.inflections:
            dominant = self.side("left" if item.hand == "left" else "right")
            made = self.inflect(item, as_sign(self.body, base, raised, dominant == "left"))
            busy = {dominant: item.domarm, other(dominant): item.ndomarm}
            places = tuple(
                (side, carried(self.body, side, position, base, made.clip))
                for side, position in places
                if not busy[side]
            )
            base, raised, miss = made.clip, made.hands, max(miss, made.shortfall)
        self.track.raised = raised
        gloss, clip = (
            "&".join(locus.name for locus in loci),
            self.edits.point(place, MAIN, base),
        )
        self.track.move_to(
            "point",
            clip,
            base,
            place,
            MAIN,
            item,
            self.settings.gaze and bool(seen),
            gloss=gloss,
            targets=places,
        )
        if miss > 0.01:
            self.warn(
                f"{write_item(item)} misses by {miss * 100:.0f} cm: it is out of reach.", "reach"
            )
        for locus in loci:
            self.check_apart(locus)

    def hands_for(self, item: Point, loci: list[Locus]) -> tuple[tuple[Side, Locus], ...]:
        if len(loci) == 1 and item.hand != "both":
            return ((self.side(item.hand), loci[0]),)
        # Each hand takes the place on its own side, so that the arms do not cross.
        leftward = quat.rotate(self.body.facing, X) @ (loci[0].position - loci[-1].position)
        first: Side = (
            self.side("right") if abs(leftward) < 1e-6 else "left" if leftward > 0 else "right"
        )
        return (first, loci[0]), (other(first), loci[-1])

    def check_apart(self, here: Locus) -> None:
        if self.pointed_at.get(here.name) is here or self.referents.is_place(here.name):
            return
        self.pointed_at[here.name] = here
        for there in self.pointed_at.values():
            if there is not here and not distinguishable(self.body, there, here):
                first, second = sorted((there.name, here.name))
                apart = 100 * float(length(here.position - there.position))
                self.warn(
                    f"{first} and {second} lie too close together ({apart:.0f} cm) to tell the points "
                    f"at them apart. Place them, as in {first}@left."
                )
                return
