"""A sentence while it is being composed, and what its signs and its points both need."""

from dataclasses import dataclass, field

from ..language.loci import YOU
from ..language.notation import label
from ..language.sentence import HELD_ARM, Point, Sentence, Settings, Sign
from ..lexicon.dominance import names_a_side
from ..lexicon.entries import POINTING_GLOSS, Entry, Lexicon
from ..lexicon.handshape_warnings import handshape_warnings
from ..lexicon.perform import Performance, perform
from ..motion.body import Body
from ..motion.roles import Side, other
from ..motion.take import Take
from . import rhythm
from .edits import Edits
from .inflection import inflected, with_arm
from .placing import is_on_the_body
from .pointing import point
from .referents import Referents
from .tiers import Phase, Tiers
from .timeline import Problem
from .track import Track


@dataclass
class Composition:
    sentence: Sentence
    lexicon: Lexicon
    body: Body
    settings: Settings
    edits: Edits
    haste: float = 1.0  # a factor on the tempo, which fits the sentence to a duration
    problems: dict[str, Problem] = field(default_factory=dict)  # each at its first frame
    sources: dict[str, tuple[Entry, Take]] = field(default_factory=dict)
    mouthed: dict[tuple[str, str], str] = field(default_factory=dict)  # by gloss and `mouth` option

    def __post_init__(self) -> None:
        tempo, self.size = rhythm.mood(self.settings)
        self.tempo, self.left_handed = tempo * self.haste, self.settings.hand == "left"
        self.tiers = Tiers(self.settings.hand)
        self.track = Track(self.body, self.settings, self.tiers, self.tempo)
        self.referents = Referents(self.body, self.settings, self.sentence.items)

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
        return result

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
                ahead = ((side, self.referents.locus(YOU)),)
                sign = with_arm(sign, side, point(self.body, sign.clip, ahead, "aim").clip, True)
            else:
                source = self.perform(Sign(gloss, hand=self.side(dominant)), 1.0)
                if side not in source.hands:  # a one-handed sign is made by the arm that is named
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
