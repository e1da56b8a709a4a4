"""The scene graph that X3D and VRML97 are two spellings of."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...motion.vector import Array
from ...support.errors import SignLangError

HANIM = ("Humanoid", "Joint", "Segment", "Site", "Displacer")  # X3D puts HAnim before these
MAX_NODES = 500_000


@dataclass(eq=False)
class Node:
    """Fields that were read are text. To be written, they may be a bool, numbers or a tuple of
    strings too. A node that stands twice is the same object."""

    kind: str
    name: str = ""  # by which others refer to it
    fields: dict[str, Any] = field(default_factory=dict)
    children: list[tuple[str, "Node"]] = field(default_factory=list)  # each with its field
    _parsed: dict[str, Array] = field(default_factory=dict)

    def add(self, where: str, *nodes: "Node | None") -> "Node":
        self.children += [(where, node) for node in nodes if node]
        return self

    def first(self, *kinds: str) -> "Node | None":
        return next((node for _, node in self.children if node.kind in kinds), None)

    @property
    def label(self) -> str:
        return self.fields.get("name", "").strip('" ') or self.name

    def numbers(self, name: str, width: int = 1) -> Array:
        """A field as (count, width)."""
        try:
            if name not in self._parsed:
                values = np.array(self.fields.get(name, "").replace(",", " ").split(), float)
                if not (np.abs(values) < 1e9).all():
                    raise ValueError
                self._parsed[name] = values
            return self._parsed[name].reshape(-1, width)
        except ValueError:
            needed = "numbers" + f" in groups of {width}" * (width > 1)
            raise SignLangError(
                f"{name} of the {self.kind} '{self.label}' must be {needed}."
            ) from None

    def vector(self, name: str, *usual: float) -> Array:
        return next(iter(self.numbers(name, len(usual))), np.array(usual, float))

    def is_false(self, name: str) -> bool:
        return self.fields.get(name, "").strip().lower() == "false"


class Route(NamedTuple):
    source: Node
    event: str
    target: Node
    field: str


class Scene(NamedTuple):
    nodes: list[Node]
    routes: list[Route]


def written_numbers(values: Any, decimals: int = 5) -> str:
    array = np.asarray(values)
    if array.dtype.kind == "f":
        array = array.astype(float).round(decimals) + 0.0  # no minus zero
    return " ".join(map("{:.10g}".format, array.ravel().tolist()))


def written_field(name: str, value: Any) -> str:
    """What both spellings share: numbers, and a list of strings."""
    if isinstance(value, tuple):
        return " ".join(map(quoted, value))
    return written_numbers(value, {"key": 8, "cycleInterval": 7, "vector": 3}.get(name, 5))


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
