"""Keep track of what stands where in the signing space, through a passage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..language.loci import FOR_REFERENTS, PLACE_NAMES
from ..language.sentence import Item, Point, Settings, Sign
from ..lexicon.entries import gloss_key
from ..lexicon.perform import Performance
from ..motion.body import Body
from ..support.errors import SignLangError
from .pointing import distinguishable
from .space import Locus, locus_of_sign, named_locus


@dataclass
class Referents:
    body: Body
    settings: Settings
    items: Sequence[Item]
    personas: frozenset[str] = frozenset()  # the loci and the signs that role shifts name
    signed: dict[str, tuple[str, Performance, Callable[[], bool]]] = field(default_factory=dict)
    assigned: dict[str, str] = field(default_factory=dict)  # loci of signs made on the body
    last: str | None = None
    pointed_at: dict[str, Locus] = field(default_factory=dict)

    def is_named(self, name: str) -> bool:
        return name in PLACE_NAMES or any(name == own for own, _ in self.settings.places)

    def note(
        self, name: str, sign: Performance, on_the_body: Callable[[], bool], locus: str = ""
    ) -> None:
        self.last = key = gloss_key(name)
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
        if key not in self.signed:
            raise SignLangError(f"{name} must be signed before it can be pointed at.")
        gloss, sign, on_the_body = self.signed[key]
        if not on_the_body():
            return locus_of_sign(gloss, sign)
        # Pointing at where it was made would say "me", or name a part of the body.
        if key not in self.assigned:
            self.assigned[key] = self._free_locus()
        return self._named(self.assigned[key], gloss)

    def persona(self, name: str) -> Locus:
        """Where the one stands whose part is taken."""
        if self.is_named(name) or gloss_key(name) in self.signed:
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

    def _named(self, locus: str, name: str = "") -> Locus:
        if not self.is_named(locus):
            return self.locus(locus)
        return named_locus(
            self.body, self.settings.places, self.settings.hand == "left", locus, name
        )

    def _free_locus(self) -> str:
        """One that the sentence does not name, and that no sign which is pointed at lies near."""
        named = {
            name
            for item in self.items
            if isinstance(item, Sign)
            for name in (item.place, item.origin)
        }
        targets = {name for item in self.items if isinstance(item, Point) for name in item.targets}
        targets |= self.personas
        keys = set(map(gloss_key, targets))
        near = [
            locus_of_sign(gloss, sign)
            for key, (gloss, sign, fixed) in self.signed.items()
            if key in keys and not fixed()
        ]
        free = [
            locus
            for locus in FOR_REFERENTS
            if locus not in {*named, *targets, *self.assigned.values()}
        ]
        clear = [
            locus
            for locus in free
            if all(distinguishable(self.body, self._named(locus), other) for other in near)
        ]
        return (clear or free or [FOR_REFERENTS[len(self.assigned) % len(FOR_REFERENTS)]])[0]
