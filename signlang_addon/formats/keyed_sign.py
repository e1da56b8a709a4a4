"""Read a .sign file: a sign written as key poses, one to a line."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np

from ..lexicon.locations import ARM_PARTS, DIRECTIONS, HAND_PARTS, body_places
from ..lexicon.written.bearing import mouthed, pose_names
from ..lexicon.written.keys import (
    FPS,
    MAX_KEYS,
    MAX_SECONDS,
    ZERO,
    Cue,
    Key,
    KeyedSign,
    Loop,
    Pose,
    Wave,
    Way,
    Wobble,
    as_vector,
)
from ..lexicon.written.travel import around
from ..motion.handshapes import DIGITS, known_handshape
from ..motion.roles import SIDES, Side, other, sided
from ..motion.vector import Array, cross, length, reject, unit
from ..support.errors import SignLangError, near_matches
from ..support.files import read_text
from .sigml.hamnosys import read_handshape

FORMAT = 1
MAX_CENTIMETRES = 200
_NEEDED = {"shape": "shape", "fingers": "fingers", "palm": "palm", "place": "at or touch"}
_NEAR = 0.04  # metres
_SECONDS = r"((?:\d*[.,])?\d+)"
_WOBBLES = {
    "nodding": (1, 0, 0),
    "swinging": (0, 0.8, 0),
    "twisting": (0, 0, 1.5),
    "stirring": (0.7, 0.7, 0),
}


def read(path: Path, encoding: str | None = None) -> KeyedSign:
    keys: dict[Side, list[Key]] = {"right": [], "left": []}
    cues: list[Cue] = []
    loose = False
    for number, line in enumerate(read_text(path, 1, encoding).content.splitlines(), start=1):
        try:
            line = line.partition("#")[0].strip()
            if line.lower() == "loose":
                loose = True
            elif cue := re.fullmatch(rf"(?i){_SECONDS}\s+to\s+{_SECONDS}\s+(\w+):?(.*)", line):
                cues.append(_cue(cue[1], cue[2], cue[3], cue[4], len(cues)))
            elif line:
                _read_line(line.lower(), keys)
        except SignLangError as error:
            raise SignLangError(f"{path}, line {number}: {error}") from None
    if not any(keys.values()) and not cues:
        raise SignLangError(f"{path}: the file has no keys.")
    for side in SIDES:
        if any(key.pose.on_other_hand for key in keys[side]):
            if not keys[other(side)]:
                raise SignLangError(
                    f"{path}: the {side} hand is placed on the {other(side)}, which has no keys."
                )
            if any(key.pose.on_other_hand for key in keys[other(side)]):
                raise SignLangError(
                    f"{path}: each hand is placed on the other; place one on the body."
                )
    return KeyedSign(str(path), tuple(keys["right"]), tuple(keys["left"]), tuple(cues), loose)


def _cue(start: str, end: str, kind: str, rest: str, count: int) -> Cue:
    first, last = _number(start, MAX_SECONDS), _number(end, MAX_SECONDS)
    if last <= first or not 0 < len(rest.split()) <= MAX_KEYS or count == MAX_KEYS:
        raise SignLangError(
            f"a pose or a word is written as in '0 to 0.5 pose brows-up', at most {MAX_KEYS} times."
        )
    if _one_of(kind.lower(), ("pose", "mouth"), "kind of line") == "pose":
        known = {name.lower(): name for name in pose_names() if name.islower()} | {
            name: name for name in pose_names()
        }
        poses = (
            _one_of(word if word in known else word.lower(), known, "pose") for word in rest.split()
        )
        return Cue(tuple((pose, 1.0) for pose in poses), first, last)
    word, unknown = mouthed(rest)
    if unknown or not word.poses:
        raise SignLangError(f"'{unknown or rest.strip()}' is no sound of SAMPA.")
    return Cue(word.poses, first, last, mouths=True)


def _read_line(line: str, keys: dict[Side, list[Key]]) -> None:
    if version := re.fullmatch(r"format\s+(\d{1,6})", line):
        if int(version[1]) > FORMAT:
            raise SignLangError(f"format {version[1]} needs a newer SignLang.")
        return
    match = re.fullmatch(rf"{_SECONDS}\s+(right|left|both)\b:?(.*)", line)
    if not match:
        raise SignLangError("a key begins with its seconds and its hand, such as '0.3 right'.")
    seconds = float(match[1].replace(",", "."))
    clauses = [
        words for clause in re.split(r"(?<!\d),|,(?!\d)|;", match[3]) if (words := clause.split())
    ]
    for side in SIDES:
        if match[2] in (side, "both"):
            earlier = keys[side]
            if seconds > MAX_SECONDS or len(earlier) == MAX_KEYS:
                raise SignLangError(
                    f"the limit is {MAX_KEYS} keys a hand, in {MAX_SECONDS} seconds."
                )
            if earlier and round(seconds * FPS) <= round(earlier[-1].seconds * FPS):
                raise SignLangError(f"the {side} hand's keys must follow one another in time.")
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


def _between(words: list[str], known: Collection[str], what: str) -> tuple[str, ...]:
    """One name, or several with "and" for the point between them."""
    return tuple(_one_of(name, known, what) for name in " ".join(words).split(" and ")[:5])


class _KeyReader:
    """Reads one hand's key. What the line leaves out stays as in the hand's key before."""

    def __init__(self, side: Side, mirror: bool, earlier: list[Key]) -> None:
        self.side, self.mirror, self.earlier = side, mirror, earlier
        self.values: dict[str, Any] = earlier[-1].pose._asdict() if earlier else {}

    def key(self, seconds: float, clauses: list[list[str]]) -> Key:
        readers: dict[str, Callable[[list[str]], dict[str, Any]]] = {
            "like": self.like,
            "shape": self.shape,
            "fingers": lambda words: {"fingers": as_vector(self.direction("-".join(words)))},
            "palm": lambda words: {"palm": as_vector(self.direction("-".join(words)))},
            "with": lambda words: {"part": _between(words, HAND_PARTS, "part of the hand")},
            "at": self.place,
            "touch": lambda words: self.place(words) | {"touches": True},
            "near": lambda words: self.place(words) | {"touches": True, "gap": _NEAR},
            "move": self.move,
            "arc": lambda words: {"arc": as_vector(self.offset(words))},
            "circle": self.circle,
            "wave": lambda words: self.wave(words, sharp=False),
            "zigzag": lambda words: self.wave(words, sharp=True),
            "wrist": self.wrist,
            "wiggle": self.wiggle,
            "meet": lambda words: self.flag("meets", words),
            "through": lambda words: self.flag("through", words),
            "halt": lambda words: self.flag("pace", words, "halt"),
            "tense": lambda words: self.flag("pace", words, "tense"),
        }
        names = [_one_of(words[0], readers, "clause") for words in clauses]
        if len(set(names)) < len(names) or len({"at", "touch", "near"} & set(names)) > 1:
            raise SignLangError("a key has each clause once, and one of 'at', 'touch' and 'near'.")
        for name, *words in sorted(clauses, key=lambda words: list(readers).index(words[0])):
            self.values |= readers[name](words)
        if missing := [written for name, written in _NEEDED.items() if name not in self.values]:
            raise SignLangError(f"the {self.side} hand's first key needs: {', '.join(missing)}.")
        way = Way(**{name: self.values.pop(name) for name in Way._fields if name in self.values})
        pose = Pose(**self.values)
        if length(cross(np.array(pose.fingers), np.array(pose.palm))) < 0.2:
            raise SignLangError("the fingers and the palm cannot face along one line.")
        return Key(seconds, pose, way)

    def shape(self, words: list[str]) -> dict[str, Any]:
        text = " ".join(words)
        if text.startswith("ham") or not text.isascii():
            return {"shape": read_handshape(text)}
        names = text.split(" and ")
        return {"shape": tuple((known_handshape(name), 1 / len(names)) for name in names)}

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
        known = (*HAND_PARTS, *ARM_PARTS) if on_hand else body_places()
        return {
            "place": _between(words[on_hand:count], known, "place"),
            "on_other_hand": on_hand,
            "offset": as_vector(self.offset(words[count:])),
            "touches": False,
            "gap": 0.0,
            "meets": False,
        }

    def move(self, words: list[str]) -> dict[str, Any]:
        offset = np.array(self.values.get("offset", ZERO)) + self.offset(words)
        return {"offset": as_vector(offset), "touches": False, "gap": 0.0, "meets": False}

    def like(self, words: list[str]) -> dict[str, Any]:
        seconds = _number(" ".join(words), MAX_SECONDS)
        for key in self.earlier:
            if key.seconds == seconds:
                return key.pose._asdict()
        raise SignLangError(f"the {self.side} hand has no earlier key at {seconds:g}.")

    def circle(self, words: list[str]) -> dict[str, Any]:
        pattern = r"(\S+) then (\S+ \S+)(?: (\S+) wide)?(?: (\S+) times)?"
        if not (match := re.fullmatch(pattern, " ".join(words))):
            raise SignLangError(
                "a circle is written as in 'circle left then 10 down', '... 4 wide' or '... 2 times'."
            )
        diameter, turns = self.offset(match[2].split()), _number(match[4] or "1", 20)
        width = _number(match[3], MAX_CENTIMETRES) / 100 if match[3] else length(diameter)
        onwards = unit(reject(self.direction(match[1]), unit(diameter))) * width
        loop = Loop(as_vector(diameter / 2), as_vector(onwards / 2), turns)
        if turns % 1 and "place" in self.values:  # the key is where the circle ends
            ended = np.array(self.values["offset"]) + around(loop, np.ones(1))[0]
            return {"loop": loop, "offset": as_vector(ended)}
        return {"loop": loop}

    def wave(self, words: list[str], sharp: bool) -> dict[str, Any]:
        if not (match := re.fullmatch(r"(\S+ \S+)(?: ([1-9]) times)?", " ".join(words))):
            raise SignLangError("a wave or a zigzag is written as in 'wave 2 up' or '... 3 times'.")
        return {"wave": Wave(as_vector(self.offset(match[1].split())), int(match[2] or 2), sharp)}

    def wrist(self, words: list[str]) -> dict[str, Any]:
        shares = _WOBBLES[_one_of(" ".join(words[:1]), _WOBBLES, "movement of the wrist")]
        far = np.radians(_number(" ".join(words[1:]) or "23", 60))
        return {"wobble": Wobble(*(float(share * far) for share in shares))}

    def wiggle(self, words: list[str]) -> dict[str, Any]:
        digits = {DIGITS.index(_one_of(word, DIGITS, "digit")) for word in words or DIGITS[1:]}
        return {"wiggle": tuple(sorted(digits))}

    def flag(self, name: str, words: list[str], value: object = True) -> dict[str, Any]:
        if words:
            raise SignLangError(f"a comma is missing before '{words[0]}'.")
        return {name: value}
