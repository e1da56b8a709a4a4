"""Read a .sign file: a sign written as key poses, one to a line."""

import re
from collections.abc import Callable, Collection
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ..lexicon.keyed import FPS, Key, KeyedSign, Vector
from ..lexicon.locations import DIRECTIONS, HAND_PARTS, body_places
from ..motion.handshapes import known_handshape
from ..motion.roles import SIDES, Side, other, sided
from ..motion.vector import Array, cross, length, unit
from ..support.errors import SignLangError, near_matches
from ..support.files import read_text

FORMAT = 1
MAX_KEYS, MAX_SECONDS, MAX_CENTIMETRES = 500, 60, 200
_NEEDED = {"shape": "shape", "fingers": "fingers", "palm": "palm", "place": "at or touch"}
_FOR_ONE_KEY = ("arc", "circle", "through")


def read(path: Path, encoding: str | None = None) -> KeyedSign:
    keys: dict[Side, list[Key]] = {"right": [], "left": []}
    for number, line in enumerate(
        read_text(path, 1, encoding, guess=True).content.splitlines(), start=1
    ):
        try:
            if line := line.partition("#")[0].strip().lower():
                _read_line(line, keys)
        except SignLangError as error:
            raise SignLangError(f"{path}, line {number}: {error}") from None
    if not any(keys.values()):
        raise SignLangError(f"{path}: the file has no keys.")
    for side in SIDES:
        if any(key.on_other_hand for key in keys[side]):
            if not keys[other(side)]:
                raise SignLangError(
                    f"{path}: the {side} hand is placed on the {other(side)}, which has no keys."
                )
            if any(key.on_other_hand for key in keys[other(side)]):
                raise SignLangError(
                    f"{path}: each hand is placed on the other; place one on the body."
                )
    return KeyedSign(str(path), tuple(keys["right"]), tuple(keys["left"]))


def _read_line(line: str, keys: dict[Side, list[Key]]) -> None:
    if version := re.fullmatch(r"format\s+(\d{1,6})", line):
        if int(version[1]) > FORMAT:
            raise SignLangError(f"format {version[1]} needs a newer SignLang.")
        return
    match = re.fullmatch(r"((?:\d*[.,])?\d+)\s+(right|left|both)\b:?(.*)", line)
    if not match:
        raise SignLangError("a key begins with its seconds and its hand, such as '0.3 right'.")
    seconds = float(match[1].replace(",", "."))
    clauses = [
        words for clause in re.split(r"(?<!\d),|,(?!\d)|;", match[3]) if (words := clause.split())
    ]
    for side in SIDES:
        if match[2] in (side, "both"):
            earlier = keys[side]
            if earlier and round(seconds * FPS) <= round(earlier[-1].seconds * FPS):
                raise SignLangError(f"the {side} hand's keys must follow one another in time.")
            if seconds > MAX_SECONDS or len(earlier) == MAX_KEYS:
                raise SignLangError(
                    f"the limit is {MAX_KEYS} keys a hand, in {MAX_SECONDS} seconds."
                )
            mirror = match[2] == "both" and side == "left"
            earlier.append(_KeyReader(side, mirror, earlier).key(seconds, clauses))


def _one_of(word: str, known: Collection[str], what: str) -> str:
    if word not in known:
        hint = near_matches(word, known) or f" There are: {', '.join(known)}."
        raise SignLangError(f"there is no {what} '{word}'.{hint}")
    return word


def _number(word: str, most: float) -> float:
    word = word.replace(",", ".").removesuffix("cm")
    if not re.fullmatch(r"(\d*\.)?\d+", word) or float(word) > most:
        raise SignLangError(f"a number from 0 to {most:g} is expected, not '{word}'.")
    return float(word)


def _vector(array: Array) -> Vector:
    x, y, z = array.tolist()
    return x, y, z


class _KeyReader:
    """Reads one hand's key. What the line leaves out stays as in the hand's key before."""

    def __init__(self, side: Side, mirror: bool, earlier: list[Key]) -> None:
        self.side, self.mirror, self.earlier = side, mirror, earlier
        self.values: dict[str, Any] = self.pose_of(earlier[-1]) if earlier else {}

    @staticmethod
    def pose_of(key: Key) -> dict[str, Any]:
        return {f.name: getattr(key, f.name) for f in fields(key) if f.name not in _FOR_ONE_KEY}

    def key(self, seconds: float, clauses: list[list[str]]) -> Key:
        readers: dict[str, Callable[[list[str]], dict[str, Any]]] = {
            "like": self.like,
            "shape": lambda words: {"shape": known_handshape(" ".join(words))},
            "fingers": lambda words: {"fingers": _vector(self.direction("-".join(words)))},
            "palm": lambda words: {"palm": _vector(self.direction("-".join(words)))},
            "with": lambda words: {
                "part": _one_of(" ".join(words), HAND_PARTS, "part of the hand")
            },
            "at": self.place,
            "touch": lambda words: self.place(words) | {"touches": True},
            "move": self.move,
            "arc": lambda words: {"arc": _vector(self.offset(words))},
            "circle": self.circle,
            "meet": lambda words: self.flag("meets", words),
            "through": lambda words: self.flag("through", words),
        }
        names = [_one_of(words[0], readers, "clause") for words in clauses]
        if len(set(names)) < len(names) or {"at", "touch"} <= set(names):
            raise SignLangError("a key has each clause once, and either 'at' or 'touch'.")
        for name, *words in sorted(clauses, key=lambda words: list(readers).index(words[0])):
            self.values |= readers[name](words)
        if missing := [written for name, written in _NEEDED.items() if name not in self.values]:
            raise SignLangError(f"the {self.side} hand's first key needs: {', '.join(missing)}.")
        key = Key(**self.values | {"seconds": seconds})
        if length(cross(np.array(key.fingers), np.array(key.palm))) < 0.2:
            raise SignLangError("the fingers and the palm cannot face along one line.")
        return key

    def direction(self, text: str) -> Array:
        total = np.sum(
            [DIRECTIONS[_one_of(word, DIRECTIONS, "direction")] for word in text.split("-")], axis=0
        )
        if not total.any():
            raise SignLangError(f"'{text}' is no direction: its parts cancel.")
        return sided("right" if self.mirror else "left", unit(total))

    def offset(self, words: list[str]) -> Array:
        if len(words) % 2:
            raise SignLangError(
                f"centimetres and directions come in pairs, such as '5 up', not '{' '.join(words)}'."
            )
        pairs = zip(words[::2], words[1::2], strict=True)
        return sum(
            (_number(far, MAX_CENTIMETRES) / 100 * self.direction(way) for far, way in pairs),
            np.zeros(3),
        )

    def place(self, words: list[str]) -> dict[str, Any]:
        count = next((i for i, word in enumerate(words) if word[0] in ".0123456789"), len(words))
        on_hand = bool(count) and words[0] in SIDES
        if on_hand and words[0] != other(self.side):
            raise SignLangError("a hand can only be placed on the other hand.")
        name = " ".join(words[on_hand:count])
        return {
            "place": _one_of(name, HAND_PARTS if on_hand else body_places(), "place"),
            "on_other_hand": on_hand,
            "offset": _vector(self.offset(words[count:])),
            "touches": False,
            "meets": False,
        }

    def move(self, words: list[str]) -> dict[str, Any]:
        offset = np.array(self.values.get("offset", (0, 0, 0))) + self.offset(words)
        return {"offset": _vector(offset), "touches": False, "meets": False}

    def like(self, words: list[str]) -> dict[str, Any]:
        seconds = _number(" ".join(words), MAX_SECONDS)
        for key in self.earlier:
            if key.seconds == seconds:
                return self.pose_of(key)
        raise SignLangError(f"the {self.side} hand has no earlier key at {seconds:g}.")

    def circle(self, words: list[str]) -> dict[str, Any]:
        match = re.fullmatch(r"(\S+) then (\S+ \S+)(?: ([1-9]) times)?", " ".join(words))
        if not match:
            raise SignLangError(
                "a circle is written as in 'circle left then 10 down' or '... 2 times'."
            )
        return {
            "circle": (
                _vector(self.direction(match[1])),
                _vector(self.offset(match[2].split())),
                int(match[3] or 1),
            )
        }

    def flag(self, name: str, words: list[str]) -> dict[str, Any]:
        if words:
            raise SignLangError(f"a comma is missing before '{words[0]}'.")
        return {name: True}
