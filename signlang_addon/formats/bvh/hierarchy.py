"""Parse the HIERARCHY section of a BVH file."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from ...motion.skeleton import Skeleton
from ...support.caches import remembered
from ...support.names import distinct
from .layout import POSITIONS, ROTATIONS

MAX_JOINTS = 2000
MAX_DEPTH = 200
MAX_VALUE = 1e9

_CHANNELS = {name.lower(): name for name in POSITIONS + ROTATIONS}
# A statement runs to the end of its line, or to a brace or keyword that shares the line.
_STATEMENT = re.compile(r"[{}]|[^\s{}][^{}]*?(?=\s(?:OFFSET|CHANNELS|JOINT|End Site)\s|[{}]|$)")


class Fault(Exception):
    """What is wrong at a line of the file."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


@dataclass(frozen=True)
class Hierarchy:
    skeleton: Skeleton  # in the file's units and axes
    channels: tuple[tuple[str, ...], ...]
    warnings: tuple[str, ...]


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] | None = None
    channels: tuple[str, ...] | None = None
    tail: list[float] | None = None


def number(word: str) -> float | None:
    """The value of a word, with a point or a comma as its decimal mark, if it has one."""
    try:
        value = float(word.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) and abs(value) <= MAX_VALUE else None


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")


@dataclass
class _Parser:
    joints: list[_Joint] = field(default_factory=list)
    open: list[int] = field(default_factory=list)  # joints whose braces are open
    in_end_site: bool = False
    awaits_brace: bool = False
    line: int = 0

    def fault(self, cause: str) -> Fault:
        return Fault(self.line, cause)

    @property
    def current(self) -> _Joint:
        return self.joints[self.open[-1]]

    def statement(self, text: str) -> None:
        keyword, *words = text.split()
        keyword = keyword.lower()
        if self.awaits_brace:
            if keyword != "{":
                raise self.fault(
                    f"a brace must open {self.current.name}, but found {quoted(text)}."
                )
            self.awaits_brace = False
        elif keyword == "hierarchy" and not self.joints:
            if words:
                self.statement(text.split(None, 1)[1])
        elif keyword == "root" or (keyword == "joint" and self.open):
            self.begin_joint(text[len(keyword) :].strip())
        elif not self.open:
            raise self.fault(f"braces do not balance: {quoted(text)} is outside every joint.")
        elif keyword == "}":
            self.close()
        elif keyword == "offset":
            self.offset(words)
        elif keyword == "channels" and not self.in_end_site:
            self.channels(words)
        elif keyword in ("end", "endsite") and not self.in_end_site:
            self.in_end_site = self.awaits_brace = True
        else:
            raise self.fault(f"unexpected {quoted(text)} inside {self.current.name}.")

    def begin_joint(self, name: str) -> None:
        if self.in_end_site:
            raise self.fault(
                f"braces do not balance: {self.current.name}'s End Site is not closed."
            )
        if not name:
            raise self.fault("a joint has no name.")
        if len(self.joints) == MAX_JOINTS or len(self.open) == MAX_DEPTH:
            raise self.fault(f"the limit is {MAX_JOINTS} joints, nested {MAX_DEPTH} deep.")
        self.joints.append(_Joint(name, self.open[-1] if self.open else -1))
        self.open.append(len(self.joints) - 1)
        self.awaits_brace = True

    def close(self) -> None:
        if self.in_end_site:
            self.in_end_site = False
        elif self.current.offset is None:
            raise self.fault(f"{self.current.name} has no OFFSET.")
        else:
            self.open.pop()

    def offset(self, words: list[str]) -> None:
        values = [value for value in map(number, words) if value is not None]
        if len(words) != 3 or len(values) != 3:
            raise self.fault(f"{self.current.name} OFFSET needs 3 numbers.")
        if self.in_end_site:
            self.current.tail = values
        elif self.current.offset is None:
            self.current.offset = values
        else:
            raise self.fault(f"{self.current.name} has a second OFFSET.")

    def channels(self, words: list[str]) -> None:
        joint = self.current
        if joint.channels is not None or joint is not self.joints[-1]:
            raise self.fault(f"CHANNELS must stand once in {joint.name}, before its children.")
        count, *names = words or ["no"]
        if number(count) != len(names):
            raise self.fault(f"{joint.name} announces {count} channels but names {len(names)}.")
        for name in names:
            if name.lower() not in _CHANNELS:
                raise self.fault(f"unknown channel {name} on {joint.name}.")
        joint.channels = tuple(_CHANNELS[name.lower()] for name in names)
        if len(set(joint.channels)) < len(names):
            raise self.fault(f"{joint.name} names a channel twice.")


@remembered(16)  # the clips of a lexicon mostly share one skeleton
def parse_hierarchy(text: str, motion_follows: bool) -> Hierarchy:
    """Parse a file's text up to MOTION."""
    parser = _Parser()
    for parser.line, line in enumerate(text.split("\n"), start=1):
        if len(line) > 100_000:
            raise parser.fault("the line is longer than the limit of 100,000 characters.")
        for statement in _STATEMENT.findall(line):
            parser.statement(statement)
    if parser.open and motion_follows:
        raise parser.fault(f"braces do not balance before MOTION: {len(parser.open)} still open.")
    if parser.open:
        raise parser.fault(f"the file ends inside {parser.current.name}; it is probably cut short.")
    if not parser.joints:
        raise parser.fault("the HIERARCHY has no joints.")
    if not motion_follows:
        raise parser.fault("there is no MOTION section, so the file holds no clip.")
    joints = parser.joints
    names = distinct([joint.name for joint in joints])
    warnings = tuple(
        f"two joints are called {joint.name}; the later one is read as {name}."
        for joint, name in zip(joints, names, strict=True)
        if name != joint.name
    )
    channels = tuple(joint.channels or () for joint in joints)
    skeleton = Skeleton(
        names=names,
        parents=tuple(joint.parent for joint in joints),
        offsets=np.array([joint.offset for joint in joints]),
        tails=np.array([joint.tail or [0.0, 0.0, 0.0] for joint in joints]),
        movable=tuple(any(name in POSITIONS for name in listed) for listed in channels),
    )
    return Hierarchy(skeleton, channels, warnings)
