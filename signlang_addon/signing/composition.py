"""A sentence while it is being composed, and what its signs and its points both need."""

from dataclasses import dataclass, field, replace

from ..language.expressions import AS, KEEP, marker
from ..language.loci import ME, YOU
from ..language.notation import label
from ..language.sentence import HELD_ARM, Point, Sentence, Settings, Sign, Spelled
from ..language.spans import Span
from ..lexicon.dominance import names_a_side
from ..lexicon.entries import POINTING_GLOSS, Entry, Lexicon
from ..lexicon.handshape_warnings import handshape_warnings
from ..lexicon.perform import Performance, perform
from ..motion.body import Body
from ..motion.roles import SIDES, Side, other
from ..motion.skeleton import Clip
from ..motion.take import Take
from . import rhythm
from .beats import Beat, Entrance
from .edits import Edits
from .inflection import inflected, with_arm
from .keeping import lies_on_the_body
from .passage import Passage
from .placing import is_on_the_body
from .pointing import point
from .referents import Referents
from .role_shift import Persona, as_persona, persona_at, seen_by, waist
from .space import Locus
from .stillness import drifting
from .tiers import Kept, Parts, Phase, Tiers
from .timeline import Problem, Segment
from .track import Track


@dataclass
class Composition:
    sentence: Sentence
    lexicon: Lexicon
    body: Body
    settings: Settings
    edits: Edits
    haste: float = 1.0  # a factor on the tempo, which fits the sentence to a duration
    entrance: Entrance | None = None
    passage: Passage = Passage()  # noqa: RUF009 - it is frozen
    problems: dict[str, Problem] = field(default_factory=dict)  # each at its first frame
    sources: dict[str, tuple[Entry, Take]] = field(default_factory=dict)
    mouthed: dict[tuple[str, str], str] = field(default_factory=dict)  # by gloss and `mouth` option
    spans: tuple[Span | None, Span | None] = (None, None)  # the present item's `as` and `keep`
    personas: dict[Span | None, Persona | None] = field(default_factory=dict)
    kept_signs: dict[Span | None, Kept | None] = field(default_factory=dict)  # by their `keep`
    _shifted: Span | None = None  # the `as` of the last segment

    def __post_init__(self) -> None:
        tempo, self.size = rhythm.mood(self.settings)
        self.tempo, self.left_handed = tempo * self.haste, self.settings.hand == "left"
        self.tiers = Tiers(self.settings.hand)
        self.track = Track(self.body, self.settings, self.tiers, self.tempo, self.entrance)
        self._shifts, self._keeps = self.sentence.innermost(AS), self.sentence.innermost(KEEP)
        self.referents = Referents(self.body, self.settings, self.sentence, self.passage)

    def enter(self, index: int) -> None:
        """Go on to an item, and into the spans that it lies in."""
        shift, _ = self.spans = self._shifts.get(index), self._keeps.get(index)
        if shift and shift not in self.personas:
            locus = self.referents.persona(marker(shift.name).who)
            if not waist(self.body):
                self.warn("The rig has no bone in its trunk, so it signs without role shift.")
            shifts = waist(self.body) and locus.person != ME
            self.personas[shift] = (
                persona_at(self.body, locus, self.settings.hand) if shifts else None
            )

    @property
    def persona(self) -> Persona | None:
        """Whose part the signer takes in the present item."""
        return self.personas.get(self.spans[0])

    @property
    def kept(self) -> Kept | None:
        """What the other hand keeps through the present item. A span's first sign has nothing yet."""
        return self.kept_signs.get(self.spans[1])

    @property
    def looks(self) -> bool:
        """Whether the head turns to loci.

        It stays still while the kept hand lies on the body, since it could turn away from that hand
        or into it.
        """
        held = self.kept and lies_on_the_body(self.body, self.kept.pose, self.side("left"))
        return self.settings.gaze and not held

    def kept_pose(self, kept: Kept) -> Clip:
        return as_persona(self.persona, kept.pose)

    def keep_from(self, item: Sign | Spelled | Point, kept: Kept | None) -> None:
        """If the item is the first of a `keep` span, note the sign that the other hand is to keep."""
        if self.spans[1] and self.spans[1] not in self.kept_signs:
            self.kept_signs[self.spans[1]] = kept and replace(kept, spans=self.spans)
            if not kept:
                self.warn(
                    f"{label(item)} leaves the other hand at rest, so nothing is kept. "
                    f"Write {label(item)}(hand=left)."
                )

    def locus(self, name: str | None) -> Locus:
        """In a role shift `you` is whom the persona faces. The other loci stay where they are."""
        locus = self.referents.locus(name)
        return seen_by(self.persona, locus) if self.persona and name == YOU else locus

    def move_to(
        self, segment: Segment, item: Sign | Point, parts: Parts, recording: Clip | None = None
    ) -> None:
        """Put a sign or a point of the present item on the track."""
        raised = tuple(side for side in SIDES if parts.hands[side].doing != "resting")
        acting = tuple(side for side in raised if parts.hands[side].doing != "keeping")
        beat = Beat(segment, acting, raised, recording, bool(item.inflections))
        if persona := self.persona:
            parts.trunk = Phase("shifting", segment.item, persona.name, parts.trunk.kept)
        anew, self._shifted = self._shifted != self.spans[0], self.spans[0]
        self.track.beside |= bool(self.kept)
        self.track.move_to(beat, item, parts, persona, anew and bool(persona))
        self.track.beside = bool(self.kept)  # The way out of the span passes that hand too.

    def warn(self, message: str, kind: str = "warning") -> None:
        self.problems.setdefault(message, Problem(message, self.track.end, kind))

    def side(self, written: Side) -> Side:
        """The notation calls the dominant hand the right one."""
        return other(written) if self.left_handed else written

    def perform(self, sign: Sign, speed: float) -> Performance:
        """A sign of the lexicon on the body, where it was recorded."""
        gloss, first = sign.gloss, sign.gloss not in self.sources
        if first:
            self.sources[gloss] = self.lexicon[gloss], self.lexicon.take(gloss, self.body)
        (entry, take), mirror = self.sources[gloss], self.side(sign.hand) == "left"
        stretch = sign.clip_in, sign.clip_out
        result = perform(entry, take, self.body, self.settings.fps, stretch, speed, mirror)
        if first:
            for warning in (*take.warnings, *handshape_warnings(self.lexicon, gloss, take, result)):
                self.warn(warning)
        if mirror and names_a_side(entry):
            self.warn(f"{gloss} is mirrored, which may turn the side that it names into the other.")
        return drifting(result, self.settings.liveliness) if take.written else result

    def anchored(self, gloss: str, sign: Performance) -> bool:
        """Whether a sign is made on the body, and so cannot be moved."""
        flag = self.sources[gloss][0].flag("anchored")
        return is_on_the_body(sign) if flag is None else flag

    def inflect(self, item: Sign | Point, sign: Performance) -> Performance:
        """With the glosses that the item gives single arms, and with its inflections."""
        dominant: Side = "left" if sign.mirror else "right"
        for side, gloss in arms_of(item, dominant).items():
            if gloss == HELD_ARM:
                raised = self.tiers.hands[side].now.doing != "resting"
                sign = with_arm(sign, side, self.track.last_pose, raised)
            elif gloss == POINTING_GLOSS and gloss not in self.lexicon:
                ahead = ((side, self.locus(YOU)),)
                sign = with_arm(sign, side, point(self.body, sign.clip, ahead, "aim").clip, True)
            else:
                source = self.perform(Sign(gloss, hand=self.side(dominant)), 1.0)
                if side not in source.hands:  # A one-handed sign is made by the named arm.
                    source = self.perform(Sign(gloss, hand=self.side(other(dominant))), 1.0)
                sign = with_arm(sign, side, source.clip, side in source.hands)
        if item.inflections:
            sign, lacking = inflected(sign, item.inflections)
            for name in lacking:
                self.warn(f"The rig has no bone for {name}, so {label(item)} is signed without it.")
        return sign

    def arm_phase(self, index: int, side: Side, gloss: str) -> Phase:
        """What a hand does whose arm has a gloss of its own."""
        if gloss == HELD_ARM:
            now = self.tiers.hands[side].now
            return Phase("keeping", now.item, now.name)
        return (
            Phase("pointing", index, YOU)
            if gloss == POINTING_GLOSS
            else Phase("signing", index, gloss)
        )


def arms_of(item: Sign | Point, dominant: Side) -> dict[Side, str]:
    """The arms that an item gives a gloss of their own."""
    if not (item.domarm or item.ndomarm):
        return {}
    arms = (dominant, item.domarm), (other(dominant), item.ndomarm)
    return {side: gloss for side, gloss in arms if gloss}
