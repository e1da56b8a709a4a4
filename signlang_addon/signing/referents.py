"""Keep track of what stands where in the signing space, through a passage."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..language.loci import FOR_REFERENTS, PLACE_NAMES
from ..language.sentence import Sentence, Settings
from ..lexicon.entries import gloss_key
from ..lexicon.perform import Performance
from ..motion.body import Body
from ..support.errors import SignLangError
from .passage import Passage, Referent
from .space import Locus, distinguishable, locus_at, locus_of_sign, named_locus


@dataclass
class Referents:
    body: Body
    settings: Settings
    sentence: Sentence
    passage: Passage
    signed: dict[str, tuple[str, Performance, Callable[[], bool]]] = field(default_factory=dict)
    assigned: dict[str, str] = field(default_factory=dict)  # loci of signs made on the body
    last: str | None = None
    pointed_at: dict[str, Locus] = field(default_factory=dict)
    _beside: dict[str, Locus] = field(default_factory=dict)  # where a sign names another's locus
    reused: list[str] = field(default_factory=list)  # places that were taken from earlier referents
    recalled: dict[str, Referent] = field(default_factory=dict)  # from earlier sentences

    def __post_init__(self) -> None:
        self._earlier = {gloss_key(own.name): own for own in self.passage.earlier}

    def is_named(self, name: str) -> bool:
        return name in PLACE_NAMES or any(name == own for own, _ in self.settings.places)

    def note(
        self, name: str, sign: Performance, on_the_body: Callable[[], bool], locus: str = ""
    ) -> None:
        if locus and not self.is_named(locus):
            self._beside[gloss_key(name)] = self.locus(locus)
        self.last = key = gloss_key(name)
        if locus or key not in self.assigned:  # A referent stays until it is given another place.
            self.signed[key] = name, sign, on_the_body
        if locus:
            self.assigned[key] = locus

    def locus(self, name: str | None) -> Locus:
        """What a locus's name or a gloss stands for now; with no name, the last sign."""
        if name and self.is_named(name):
            return self._named(name)
        key = gloss_key(name) if name else self.last
        if key is None:
            raise SignLangError("there is no sign before it to point at.")
        earlier = self._earlier.get(key)
        # A referent that was given a place keeps it, though its sign is made again without one.
        if earlier and key not in self.assigned and (earlier.place or key not in self.signed):
            return self._recall(key, earlier)
        if key not in self.signed:
            raise SignLangError(f"{name} must be signed before it can be pointed at.")
        gloss, sign, on_the_body = self.signed[key]
        if not on_the_body():
            return locus_of_sign(gloss, sign)
        # Pointing at where it was made would say "me", or name a part of the body.
        if key not in self.assigned:
            self.assigned[key] = self._free_locus()
        place = self.assigned[key]
        return self._named(place, gloss) if self.is_named(place) else self._beside[key]

    def persona(self, name: str) -> Locus:
        """Where the one stands whose part is taken."""
        if self.is_named(name) or gloss_key(name) in {*self.signed, *self._earlier}:
            return self.locus(name)
        if self.is_named(name.casefold()):
            return self.locus(name.casefold())
        raise SignLangError(f"as={name} needs a place, or a sign that was made before the span.")

    def point_at(self, here: Locus) -> Locus | None:
        """Note a point. Return an earlier one's locus, if a viewer would take this one for it."""
        if self.pointed_at.get(here.name) is here or self.is_named(here.name):
            return None
        self.pointed_at[here.name] = here
        others = (there for there in self.pointed_at.values() if there is not here)
        return next(
            (there for there in others if not distinguishable(self.body, there, here)), None
        )

    def left(self) -> tuple[Referent, ...]:
        """The referents that later sentences may refer to, and those that take up a place."""
        if not self.passage.goes_on:
            return ()
        return (*self.recalled.values(), *self._own())

    def _own(self) -> Iterator[Referent]:
        for key, (gloss, sign, on_the_body) in self.signed.items():
            place, position = self.assigned.get(key, ""), None
            if not place and key not in self.passage.asked:
                continue
            if not on_the_body():
                position = sign.centroid
            elif place and not self.is_named(place):
                position = self._beside[key].position
            yield Referent(
                gloss, place, () if position is None else tuple(position.round(4).tolist())
            )

    def _recall(self, key: str, referent: Referent) -> Locus:
        if not (referent.place or referent.position):  # It was made on the body.
            referent = self._earlier[key] = referent._replace(place=self._free_locus())
        self.recalled[key] = referent
        if referent.position:
            return locus_at(referent.name, referent.position)
        if not self.is_named(referent.place):
            raise SignLangError(
                f"{referent.name} is at '{referent.place}', which is no place here."
            )
        return self._named(referent.place, referent.name)

    def _named(self, locus: str, name: str = "") -> Locus:
        return named_locus(
            self.body, self.settings.places, self.settings.hand == "left", locus, name
        )

    def _free_locus(self) -> str:
        """A place for a referent: one that the sentence does not name, far from the signs it points at."""
        keys = set(map(gloss_key, self.sentence.targets))
        near = [
            locus_of_sign(gloss, sign)
            for key, (gloss, sign, fixed) in self.signed.items()
            if key in keys and not fixed()
        ]
        near += [locus_at(own.name, own.position) for own in self._earlier.values() if own.position]
        used = {*self.sentence.references, *self.assigned.values()}
        used |= {own.place for own in self._earlier.values()}
        unused = [locus for locus in FOR_REFERENTS if locus not in used]
        free = [locus for locus in unused if locus not in self.passage.taken]
        clear = [
            locus
            for locus in free
            if all(distinguishable(self.body, self._named(locus), other) for other in near)
        ]
        oldest = [locus for locus in self.passage.taken if locus in unused]
        self.reused += [] if free else oldest[:1]
        return (
            clear or free or oldest or [FOR_REFERENTS[len(self.assigned) % len(FOR_REFERENTS)]]
        )[0]
