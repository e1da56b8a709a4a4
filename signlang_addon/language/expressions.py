"""Facial expressions by name, and the shape keys that make each on a character."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..support import resources
from ..support.caches import remembered
from ..support.errors import SignLangError, near_matches

Weights = Mapping[str, float]  # by shape key
NOD, KEEP, AS = "nod", "keep", "as"  # the spans that move no shape key
PUFF = "puff"


def names_in(*layers: str) -> list[str]:
    return [name for layer in layers for name in resources.table("faces")[layer]]


def all_names() -> list[str]:
    return names_in("mouth", "grammar", "emotion", "eyes")


def span_names() -> list[str]:
    return [*names_in("grammar", "emotion"), NOD, KEEP, AS]


class Marker(NamedTuple):
    """What a span does, as in `q`, `happy=0.5` or `as=left`."""

    name: str
    strength: float
    who: str = ""  # whose part is taken in a role shift: a locus or a gloss

    @property
    def written(self) -> str:
        if self.who:
            return f"{self.name}={self.who}"
        return self.name if self.strength == 1 else f"{self.name}={self.strength:g}"


@remembered(256)
def marker(text: str) -> Marker:
    name, equals, strength = (part.strip() for part in text.partition("="))
    name, known = name.casefold(), span_names()
    if name == AS:
        if not strength:
            raise SignLangError("as needs a place or a sign, as in as=left or as=MOTHER.")
        return Marker(name, 1.0, "-".join(strength.split()))
    if name == KEEP and equals:
        raise SignLangError("keep takes no value.")
    if name not in known:
        hint = near_matches(name, known) or f" There are: {', '.join(known)}."
        raise SignLangError(f"there is no face '{name}'.{hint}")
    if equals and not (re.fullmatch(r"\d*\.?\d+", strength) and float(strength) <= 1):
        raise SignLangError(f"the strength of {name} must be between 0 and 1, not '{strength}'.")
    return Marker(name, float(strength or 1))


_COPY = re.compile(r"\.\d{3}$")


@remembered(4096)
def _plain(name: str) -> str:
    """A shape key's name without its case, separators, exporter's prefix and copy number."""
    name = _COPY.sub("", name)
    name = re.sub(r"[._ ]([LR])$", lambda found: {"L": "Left", "R": "Right"}[found[1]], name)
    return re.sub(r"[\W_]", "", re.sub(r"^.*(\.|Fcl_|(?i:vrc_))", "", name)).casefold()


class FaceMap:
    """Finds the shape keys of one character. `corrections` give an expression other keys.

    `binds` are the keys that the character's own file gives for VRM's expressions. They come before
    what the keys' names suggest.
    """

    def __init__(
        self,
        keys: Iterable[str],
        corrections: Mapping[str, Weights],
        binds: Mapping[str, Weights] | None = None,
    ) -> None:
        self._binds = {_plain(name): own for name, own in (binds or {}).items() if own}
        self._keys: dict[str, list[str]] = {}
        self._exact = dict.fromkeys(keys)
        for key in self._exact:
            if not (_COPY.search(key) and _COPY.sub("", key) in self._exact):
                self._keys.setdefault(_plain(key), []).append(key)
        self._corrections = corrections
        table = resources.table("faces")
        self._ways = {
            name: ways
            for layer, own in table.items()
            if layer != "aliases"
            for name, ways in own.items()
        }
        self._aliases = table["aliases"]

    def _spellings(self, name: str) -> list[str]:
        return list(map(_plain, (name, *self._aliases.get(name, ()))))

    def _bound(self, name: str) -> Weights:
        return next((self._binds[s] for s in self._spellings(name) if s in self._binds), {})

    def _found(self, name: str) -> Weights:
        named = (self._keys[s] for s in self._spellings(name) if s in self._keys)
        return self._bound(name) or dict.fromkeys(next(named, ()), 1.0)

    def _weights(self, way: Weights) -> dict[str, float]:
        sided = (
            (name.replace("*", side), weight)
            for name, weight in way.items()
            for side in ("Left", "Right")
        )
        weights: dict[str, float] = {}
        for name, weight in dict(sided).items():
            for key, share in self._found(name).items():
                weights[key] = min(weights.get(key, 0.0) + weight * share, 1.0)
        return weights

    def named(self, name: str) -> list[str]:
        """The keys that a correction means by a name."""
        return [name] if name in self._exact else list(self._weights({name: 1}))

    def keys_for(self, expression: str) -> dict[str, float]:
        """The weights of the keys that make an expression, or nothing if the character cannot.

        The table lists several ways to make it. A way is used only if the character has its
        strongest key.
        """
        if expression in self._corrections:
            own = self._corrections[expression]
            return {key: weight for name, weight in own.items() for key in self.named(name)}
        # An expression that the character's file defines is preferred to one built from keys.
        ways = sorted(self._ways[expression], key=lambda way: not self._is_bound_whole(way))
        whole = (way for way in ways if self._weights({max(way, key=way.get): 1}))
        return self._weights(next(whole, {}))

    def _is_bound_whole(self, way: Weights) -> bool:
        return list(way.values()) == [1] and bool(self._bound(next(iter(way)).replace("*", "Left")))

    def recorded(self, name: str) -> dict[str, float]:
        """This character's keys for a shape key that was recorded on another character."""
        if found := self._weights({name: 1}):
            return found
        # The name may be that of a whole expression in another scheme, as VRM's `aa` is.
        plain = _plain(name)
        for expression, ways in self._ways.items():
            singles = (
                key
                for way in ways
                for key, weight in way.items()
                if len(way) == 1 and weight >= 0.9
            )
            if any(plain in self._spellings(key) for key in singles):
                return self.keys_for(expression)
        return {}
