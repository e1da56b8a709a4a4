"""Describe a sign from its phrases of HamNoSys."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...lexicon.written import description as said
from ...lexicon.written.description import (
    Constellation,
    Description,
    Location,
    Motion,
    Part,
    Posture,
    Setting,
    Sites,
    Tier,
)
from ...lexicon.written.sites import on_arm, on_body
from ...motion.handforms import Blend
from ...support.errors import SignLangError
from . import nonmanual, phrases
from .symbols import Phrase, parse, words_of

_GROUPS = ("together", "in_turn", "fused")
_MOVEMENTS = ("straight", "circle", "in_place")
_OF_THE_HAND = ("handshape", "fingers", "palm")
_REPEATS = {"fromstartseveral": "fromstart_several", "continueseveral": "continue_several"}
_MARKS = {
    "orirelative": "an orientation that follows the path",
    "coreftag": "a named location",
    "corefref": "a named location",
    "behind": "a place behind the body",
    "mime": "its mime",
}


def read_text(text: str) -> Description:
    """From the characters of HamNoSys 4, or from the names of its symbols."""
    if "??" in text:
        raise SignLangError(
            "the transcription has question marks for symbols, as when a table is saved in an "
            "encoding that lacks them. Paste it again, and save as CSV UTF-8 or as .xlsx."
        )
    return read_words(words_of(text))


def read_words(words: Iterable[str], tiers: tuple[Tier, ...] = ()) -> Description:
    reader = _HamnosysReader()
    parts = tuple(reader.part(own) for own in _simple_signs(reader.unmarked(parse(words))))
    if not parts and not tiers:
        raise SignLangError("the transcription has no symbols.")
    return Description(parts, (*tiers, *reader.tiers), notes=tuple(reader.notes))


def read_handshape(text: str) -> Blend:
    found = parse(words_of(text))
    if [phrase.kind for phrase in found] != ["handshape"]:
        raise SignLangError(f"'{text}' is not one handshape of HamNoSys.")
    return phrases.handshape(found[0])


def _has(phrase: Phrase, kinds: Sequence[str]) -> bool:
    return phrase.kind in kinds or any(_has(inner, kinds) for inner in phrase.phrases)


def _acts(phrase: Phrase) -> bool:
    return _has(phrase, (*_MOVEMENTS, "change"))


def _halves(row: Sequence[Phrase]) -> list[list[Phrase]]:
    """The phrases on each side of a plus."""
    halves: list[list[Phrase]] = [[]]
    for phrase in row:
        if phrase.kind == "plus":
            halves.append([])
        else:
            halves[-1].append(phrase)
    return halves


def _two_halves(group: Phrase) -> list[list[Phrase]]:
    halves = _halves(group.phrases)
    if len(halves) > 2:
        third = [phrase for phrase in group.phrases if phrase.kind == "plus"][1]
        raise third.first.refusal("would give the sign a third hand")
    return halves


def _simple_signs(row: Sequence[Phrase]) -> list[list[Phrase]]:
    """A compound's parts. Writers also begin a new one with just its symmetry."""
    signs: list[list[Phrase]] = []
    for half in filter(None, _halves(row)):
        signs.append([])
        for phrase in half:
            if phrase.kind == "symmetry" and any(_has(own, ["handshape"]) for own in signs[-1]):
                signs.append([])
            signs[-1].append(phrase)
    # Some writers put the mark for a change between the two hands.
    for at, own in enumerate(signs):
        count = next((at for at, phrase in enumerate(own) if phrase.kind == "change"), 0)
        second = own[count + 1 :]
        after = next((phrase for phrase in second if phrase.kind not in _OF_THE_HAND), None)
        if count and after and after.kind == "sites":
            signs[at] = _without_brackets(own[:count], second[: second.index(after) + 1])
            signs[at] = [*signs[at], *second[second.index(after) + 1 :]] if signs[at] else own
    for at in reversed(range(1, len(signs))):
        if pair := _without_brackets(signs[at - 1], signs[at]):
            signs[at - 1 : at + 1] = [pair]
    return signs


def _without_brackets(first: list[Phrase], second: list[Phrase]) -> list[Phrase]:
    """Join two rows as the two hands of one sign, or return nothing if they are not that.

    They are if the first is a bare posture and the second is a hand that touches it.
    """
    count = next((at for at, own in enumerate(second) if own.kind not in _OF_THE_HAND), 0)
    if not count or not all(phrase.kind in _OF_THE_HAND for phrase in first):
        return []
    sites = [site for own in second if own.kind == "sites" for site in phrases.sites(own, [])]
    if not _on_hand(tuple(sites)) and second[count].kind != "contact":
        return []
    hands = (*second[:count], Phrase("plus", first[0].symbols[:1], ()), *first)
    return [Phrase("together", second[0].symbols[:1], hands), *second[count:]]


class _HamnosysReader:
    def __init__(self) -> None:
        self.notes: list[str] = []
        self.tiers: list[Tier] = []
        self.shaped = False  # whether a part so far had a handshape
        self.alternates = self.two_hands = False

    def unmarked(self, row: Sequence[Phrase]) -> tuple[Phrase, ...]:
        """Without the marks that are only noted, and the movements of the head and the body."""
        kept = []
        for phrase in row:
            if phrase.kind == "mark":
                if phrase.first.name not in ("etc", "nonipsi"):  # these only allow some freedom
                    self.notes.append(_MARKS.get(phrase.first.name, f"ham{phrase.first.name}"))
            elif phrase.kind not in _GROUPS:
                kept.append(phrase)
            elif not self._moves_the_body(phrase):
                kept.append(phrase._replace(phrases=self.unmarked(phrase.phrases)))
        return tuple(kept)

    def _moves_the_body(self, group: Phrase) -> bool:
        kinds = [phrase.kind for phrase in group.phrases]
        if group.kind != "in_turn" or kinds[:1] != ["sites"] or not {*kinds[1:2]} & {*_MOVEMENTS}:
            return False
        sites = phrases.sites(group.phrases[0], self.notes)
        if not sites or not (on_body(sites[0]) or on_arm(sites[0])):
            return False
        self.tiers += nonmanual.moved(sites[0], phrases.movement(group.phrases[1]), self.notes)
        return True

    def part(self, row: list[Phrase]) -> Part:
        part, self.alternates = Part(Setting()), False
        for phrase in row:
            if phrase.kind == "symmetry":
                mirror = (phrase.first.name == "symmlr", phrase.names("BEND"), phrase.names("SIZE"))
                x, y, z = (-1 if own else 1 for own in mirror)
                part = replace(part, both_move=True, mirror=(x, y, z))
        left_alone = row[0].kind == "nondominant" and not part.both_move
        rest = [phrase for phrase in row if phrase.kind not in ("symmetry", "nondominant")]
        count = next((at for at, phrase in enumerate(rest) if _acts(phrase)), len(rest))
        self.two_hands = part.both_move or any(
            _has(phrase, ["plus"]) and _has(phrase, _OF_THE_HAND) for phrase in rest[:count]
        )
        taps = (
            count > 1 and rest[count - 1].kind == "repeat" and rest[count - 2].first.name == "touch"
        )
        start = self.setting(rest[: count - taps])
        self.shaped |= any(posture.shape for posture in (start.both, start.right, start.left))
        if not self.shaped:
            raise row[0].first.refusal("begins a sign that has no handshape")
        motions = tuple(self.motions(rest[count:]))
        if taps:  # a touch that is repeated is made from close by
            start, touch = _before_touching(start)
            motions = (
                self._repeated(said.Targeted(said.Still(), touch), rest[count - 1], None),
                *motions,
            )
        return replace(
            part, start=start, motions=motions, out_of_phase=self.alternates, left_alone=left_alone
        )

    def setting(self, row: Sequence[Phrase]) -> Setting:
        """From the phrases that say how and where the hands are."""
        setting, places = Setting(), []
        for phrase in row:
            if phrase.kind == "handshape":
                own = Setting(Posture(shape=phrases.handshape(phrase)))
            elif phrase.kind == "fingers":
                own = Setting(Posture(fingers=phrases.heading(phrase, "FINGERS", "extfinger")))
            elif phrase.kind == "palm":
                own = Setting(Posture(palm=phrases.heading(phrase, "PALM", "palm")))
            elif phrase.kind in _GROUPS and _has(phrase, _OF_THE_HAND):
                halves = [self.setting(half) for half in _two_halves(phrase)]
                own = halves[0]
                if len(halves) == 2:
                    meeting = halves[0].constellation or halves[1].constellation
                    own = Setting(Posture(), halves[0].both, halves[1].both, meeting)
            else:
                if _has(phrase, ("repeat", "manner", "brushing")):
                    self.notes.append(f"ham{phrase.first.name}, which follows no movement")
                self.alternates |= phrase.kind == "alternating"
                places += [phrase] * _has(phrase, ("sites", "contact"))
                continue
            setting = setting.updated(own)
        return setting.updated(self._places(places)) if places else setting

    def _places(self, row: Sequence[Phrase]) -> Setting:
        """From sites and contacts, for both hands or for each."""
        found: list[Location] = []
        split: list[Location | None] = []
        alone, meeting = "", None  # a contact that follows no site
        last = ""
        for phrase in _opened(row):
            halves = _two_halves(phrase) if phrase.kind in _GROUPS else []
            if len(halves) == 2:
                own = [self._places(half) if half else Setting() for half in halves]
                split = [one.both.location for one in own]
                alone = next((one.constellation.contact for one in own if one.constellation), alone)
                if all(location and _on_hand(location.sites) for location in split):
                    meeting, split = _constellation(*split, alone), []  # type: ignore[call-arg, arg-type]
                found = found if meeting and not any(_on_hand(own.sites) for own in found) else []
                last = "pair"
                continue
            if phrase.kind == "sites":
                sites = phrases.sites(phrase, self.notes)
                if (
                    found
                    and not found[-1].part
                    and _on_hand(sites, arms=False)
                    and found[-1].sites
                    and not _on_hand(found[-1].sites, arms=False)
                ):
                    found[-1] = found[-1]._replace(part=sites)
                else:
                    found.append(Location(sites))
                last = "site"
                continue
            contact = next(
                (p.first.name for p in (phrase, *phrase.phrases) if p.kind == "contact"), ""
            )
            part = [
                site
                for p in phrase.phrases
                if p.kind == "sites"
                for site in phrases.sites(p, self.notes)
            ]
            if found and last == "site" and not (found[-1].contact and self.two_hands and not part):
                found[-1] = found[-1]._replace(contact=contact, part=tuple(part) or found[-1].part)
            elif meeting and last == "pair" and contact != "armextended":
                meeting, last = meeting._replace(contact=contact), ""
            elif split and last == "pair":
                split = [own and own._replace(contact=own.contact or contact) for own in split]
            elif contact == "armextended" or part:
                found.append(Location((), contact, tuple(part)))
                last = "site"
            else:
                alone = contact
        hand = next((own for own in found if _on_hand(own.sites, arms=False)), None)
        location = next((own for own in reversed(found) if own is not hand), None)
        if hand and location and not meeting:
            meeting = _constellation(hand, Location(hand.sites), alone)
        if alone and not meeting and (self.two_hands or not location) and not hand:
            meeting = Constellation(alone)
        elif alone and (own_site := location or hand) and not meeting:
            location = own_site._replace(contact=own_site.contact or alone)
        setting = Setting(Posture(location=None if meeting else location or hand))
        if split:
            setting = Setting(Posture(), *(Posture(location=own) for own in split))  # type: ignore[arg-type]
        return setting._replace(constellation=meeting and meeting._replace(location=location))

    def motions(self, row: Sequence[Phrase]) -> list[Motion]:
        """A target, a manner or a repeat belongs to the movement before it."""
        motions: list[Motion] = []
        rest = list(row)
        while rest:
            phrase = rest.pop(0)
            if phrase.kind in _MOVEMENTS:
                motions.append(phrases.movement(phrase))
            elif phrase.kind == "change":
                self.notes += ["the fingers' moving one after another"] * bool(
                    phrases.growth(phrase)
                )
                motions.append(said.Targeted(said.Still(), self.setting(_taken(rest, _is_of_hand))))
            elif phrase.kind in _GROUPS and _is_shifted_repeat(phrase) and motions:
                motions[-1] = self._repeated(motions[-1], phrase.phrases[0], phrase.phrases[1])
            elif phrase.kind in _GROUPS and _acts(phrase):
                motions.append(self._group(phrase))
            elif phrase.kind == "alternating":
                self.alternates = True
            elif phrase.kind == "nondominant":
                raise phrase.first.refusal("can only begin a sign")
            elif _is_of_hand(phrase):  # a change whose mark was left out
                target = self.setting([phrase, *_taken(rest, _is_of_hand)])
                motions.append(said.targeted(motions.pop() if motions else said.Still(), target))
            elif _has(phrase, ["brushing"]):
                where = self._places(
                    [*phrase.phrases[1:], *_taken(rest, _is_place)]
                    if phrase.kind == "brushing"
                    else phrase.phrases[1:]
                )
                self._brush(motions, where)
            elif _is_place(phrase):
                target = self._places([phrase, *_taken(rest, _is_place)])
                motions.append(said.targeted(motions.pop() if motions else said.Still(), target))
            elif phrase.kind in _GROUPS:
                rest[:0] = [inner for inner in phrase.phrases if inner.kind != "plus"]
            elif not motions:
                raise phrase.first.refusal("follows no movement")
            elif phrase.kind == "manner":
                motions[-1] = said.Paced(motions[-1], (phrase.first.name,))
            elif phrase.kind == "repeat":
                motions[-1] = self._repeated(motions[-1], phrase, None)
            else:
                raise phrase.first.refusal("cannot stand among the movements")
        return motions

    def _brush(self, motions: list[Motion], where: Setting) -> None:
        location, meeting = where.both.location, where.constellation
        if meeting and not location:
            location = meeting.location or Location(meeting.on_left, "touch", meeting.on_right)
        if (
            motions
            and location
            and location.sites
            and (brushing := _brushing(motions[-1], location))
        ):
            motions[-1] = brushing
        else:
            self.notes.append("a brushing contact")

    def _repeated(self, motion: Motion, repeat: Phrase, shift: Phrase | None) -> Motion:
        names = (name.removeprefix("repeat") for name in repeat.names("REPEAT"))
        kinds = tuple(_REPEATS.get(name, name) for name in names)
        if repeat.names("ELLIPSE"):
            kinds = ("manyrandom",)
        going = phrases.movement(shift) if shift else None
        if isinstance(going, said.Straight):
            return said.Repeated(motion, kinds, phrases.growth(repeat), going.direction, going.size)
        return said.Repeated(motion, kinds, phrases.growth(repeat))

    def _group(self, group: Phrase) -> Motion:
        halves = _two_halves(group)
        if len(halves) == 2:
            two_hands, self.two_hands = self.two_hands, False
            right, left = (_at_once(self.motions(half), summed=False) for half in halves)
            self.two_hands = two_hands
            return said.Split(right, left)
        motions = self.motions(halves[0])
        if group.kind == "together":
            return _at_once(motions, summed=True)
        return said.InTurn(tuple(motions), fused=group.kind == "fused")


def _before_touching(setting: Setting) -> tuple[Setting, Setting]:
    """The setting with its touch not yet made, and that touch."""
    if meeting := setting.constellation:
        near = setting._replace(constellation=meeting._replace(contact="close"))
        return near, Setting(constellation=meeting._replace(location=None))
    location = setting.both.location
    hovering = setting.both._replace(location=location and location._replace(contact="close"))
    return setting._replace(both=hovering), Setting(Posture(location=location))


def _opened(row: Sequence[Phrase]) -> list[Phrase]:
    """Without the brackets that mean nothing around sites."""
    opened = []
    for phrase in row:
        kinds = [inner.kind for inner in phrase.phrases]
        idle = (
            phrase.kind in _GROUPS
            and "plus" not in kinds
            and not (phrase.kind == "in_turn" and kinds[:1] == ["contact"] and len(kinds) < 3)
        )
        opened += _opened(phrase.phrases) if idle else [phrase] * _has(phrase, ("sites", "contact"))
    return opened


def _on_hand(sites: Sites, arms: bool = True) -> bool:
    return any(not on_body(site) and (arms or not on_arm(site)) for site in sites)


def _constellation(first: Location, second: Location, contact: str) -> Constellation:
    """The hands' meeting, from the right hand's location on the left and the left's on the right."""
    contact = first.contact or second.contact or contact or "close"
    return Constellation(contact, first.sites, first.part or second.sites)


def _is_of_hand(phrase: Phrase) -> bool:
    return _has(phrase, _OF_THE_HAND) and not _acts(phrase)


def _is_place(phrase: Phrase) -> bool:
    others = (*_OF_THE_HAND, "brushing")
    return _has(phrase, ("sites", "contact")) and not _acts(phrase) and not _has(phrase, others)


def _is_shifted_repeat(group: Phrase) -> bool:
    return [phrase.kind for phrase in group.phrases] == ["repeat", "straight"]


def _taken(rest: list[Phrase], fits: Callable[[Phrase], bool]) -> list[Phrase]:
    """Take the phrases from the start of `rest` as far as they fit."""
    taken = []
    while rest and fits(rest[0]):
        taken.append(rest.pop(0))
    return taken


def _core(motion: Motion) -> Motion:
    return (
        _core(motion.motion)
        if isinstance(motion, said.Targeted | said.Paced | said.Repeated)
        else motion
    )


def _brushing(motion: Motion, location: Location) -> Motion | None:
    if isinstance(motion, said.Paced):
        inner = _brushing(motion.motion, location)
        return inner and replace(motion, motion=inner)
    return (
        replace(motion, brushes=location)
        if isinstance(motion, said.Straight | said.Circle)
        else None
    )


def _at_once(motions: list[Motion], summed: bool) -> Motion:
    """Motions that are written as simultaneous. Paths or changes that conflict are made in turn."""
    cores = [_core(motion) for motion in motions]
    paths = [at for at, core in enumerate(cores) if isinstance(core, said.Straight)]
    changes = [at for at, core in enumerate(cores) if isinstance(core, said.Still)]
    ways = np.array([core.direction for core in cores if isinstance(core, said.Straight)])
    in_turn = len(paths) > 1 and (not summed or (ways @ ways.T).min() < -0.01)
    if not summed and not paths and len(changes) > 1:
        return said.InTurn(tuple(motions))
    if in_turn:
        starts = [0, *paths[1:], len(motions)]
        groups = (motions[first:last] for first, last in pairwise(starts))
        return said.InTurn(tuple(said.Together(tuple(group)) for group in groups))
    shaping = [
        at
        for at in changes
        if isinstance(own := motions[at], said.Targeted) and own.target.both.shape
    ]
    if len(shaping) > 1:
        others = (motion for at, motion in enumerate(motions) if at not in shaping)
        return said.Together((said.InTurn(tuple(motions[at] for at in shaping)), *others))
    return said.Together(tuple(motions))
