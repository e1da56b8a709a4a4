"""The bundled signer's measurements, kept as data so that using them needs no Blender."""

import json
from typing import Any

import numpy as np

from ..support.caches import remembered
from ..support.resources import DATA
from .skeleton import Skeleton
from .surface import Hull, Surface

MEASUREMENTS = DATA / "signer.json"


@remembered(1)
def _data() -> dict[str, Any]:
    return json.loads(MEASUREMENTS.read_text(encoding="utf-8"))


@remembered(1)
def signer_skeleton() -> Skeleton:
    names, parents, offsets, tails, movable = zip(*_data()["joints"], strict=True)
    return Skeleton(names, parents, np.array(offsets), np.array(tails), movable)


@remembered(1)
def signer_surface() -> Surface:
    data = _data()
    head, trunk = (
        Hull(
            np.array(hull["centre"]),
            np.array(hull["extents"]),
            np.array(hull["thousandths"]) / 1000,
        )
        for hull in (data["head"], data["trunk"])
    )
    return Surface(head, trunk, data["half_shoulders"], data["size"])


def is_signer(skeleton: Skeleton, vertices: int) -> bool:
    """Whether a character is the bundled one, whose surface need not be measured."""
    return vertices == _data()["vertices"] and skeleton.names == signer_skeleton().names
