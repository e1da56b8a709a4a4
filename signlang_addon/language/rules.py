"""The rules that draft glosses from one spoken language. Words are stored by `text.key_of`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

NegationScope = Literal["after", "word", "clause"]

SLOT = re.compile(r"\{(\w+)\}")
SPAN_START, SPAN_END = re.compile(r"\[[\w=.-]+:"), "]"
_TOKEN = re.compile(rf"{SPAN_START.pattern}|\]|(?:\([^()]*\)|[^\s\]])+")


def tokens_of(notation: str) -> tuple[str, ...]:
    """The items of some notation, with each end of a span as a token of its own."""
    return tuple(_TOKEN.findall(notation))


def is_span_mark(token: str) -> bool:
    """Whether a token opens or closes a span, and so is no item."""
    return token == SPAN_END or bool(SPAN_START.fullmatch(token))


def notation_of(tokens: tuple[str, ...] | list[str]) -> str:
    return "".join(token if token == SPAN_END else " " + token for token in tokens).lstrip()


class Placeholder(NamedTuple):
    name: str
    kinds: frozenset[str]  # topics of the lexicon, "number" or "name"; none takes any word
    several: bool


class Template(NamedTuple):
    text: str  # as written, for messages
    parts: tuple[Placeholder | str, ...]
    tokens: tuple[str, ...]


class WordEnding(NamedTuple):
    inflected: str
    base: str  # the dictionary form's ending
    rest: str  # words that the ending stands for besides, such as a negation


@dataclass(frozen=True)
class Numbers:
    values: Mapping[str, int] = field(default_factory=dict)
    multipliers: Mapping[str, int] = field(default_factory=dict)
    links: frozenset[str] = frozenset()  # may follow a multiplier, as in "a hundred and five"
    decimal_mark: str = "."
    decimal_sign: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)  # compared by identity, so that caches can be keyed on it
class Rules:
    """With nothing given, words are looked up as they stand and the others are spelled."""

    source: str = "rules.toml"
    stemmer: str = ""
    exact: frozenset[str] = frozenset()  # never reached through a stem
    spell: bool = True
    abbreviations: frozenset[str] = frozenset()
    joiners: frozenset[str] = frozenset()
    forms: Mapping[str, str] = field(default_factory=dict)
    endings: tuple[WordEnding, ...] = ()
    replace: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    leave_out: Mapping[str, str] = field(default_factory=dict)  # each word's reason
    numbers: Numbers = Numbers()
    templates: tuple[Template, ...] = ()
    wh_words: frozenset[str] = frozenset()
    question_openers: frozenset[str] = frozenset()
    question_particles: frozenset[str] = frozenset()
    negations: frozenset[str] = frozenset()
    negation_scope: NegationScope = "after"
    warnings: tuple[str, ...] = ()
