"""The bundled signer's measurements, kept as data so that using them needs no Blender."""

import json
from typing import Any

import numpy as np

from ..support.caches import remembered
from ..support.resources import DATA
from .skeleton import Skeleton
from .surface import Hull, Surface
from .vector import length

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


def is_signer(skeleton: Skeleton, checksums: list[int]) -> bool:
    """Whether bones and meshes are those of the bundled signer, at any size."""
    own = signer_skeleton()
    if sorted(checksums) != _data()["checksums"] or skeleton.names != own.names:
        return False
    found, known = (length(each.offsets[np.array(own.parents) >= 0]) for each in (skeleton, own))
    return np.allclose(found / found.sum(), known / known.sum(), atol=1e-5)
