"""What a recording holds beyond its bones, kept beside a clip whose format has no place for it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..motion.take import Take
from ..motion.vector import Array
from ..support.files import read_json

FORMAT = 1
SUFFIX = ".weights.json"


class Extras(NamedTuple):
    """The `face` and the `signed` frames of a `Take`."""

    face: Mapping[str, Array]
    signed: range | None = None

    @classmethod
    def of(cls, take: Take) -> "Extras":
        return cls(take.face, take.signed)


def path_for(clip: Path) -> Path:
    return clip.with_name(clip.name + SUFFIX)


def read(path: Path, frames: int) -> Extras:
    def weights(data: Any) -> Extras:
        face = {name: np.array(own, dtype=float) for name, own in data["weights"].items()}
        for name, own in face.items():
            if own.shape != (frames,) or not (np.abs(own) <= 1000).all():
                raise ValueError(f"'{name}' needs a weight for each of the clip's {frames} frames")
        first, last = data.get("signed") or (0, frames - 1)
        if not 0 <= first <= last < frames:
            raise ValueError(f"'signed' must lie within the clip's {frames} frames")
        return Extras(face, range(first, last + 1) if data.get("signed") else None)

    return read_json(path, 200, FORMAT, "this is not the clip's face", weights)


def write(path: Path, extras: Extras) -> None:
    face, signed = extras
    frames = f'"signed": {[signed[0], signed[-1]]}, ' if signed else ""
    rows = [
        f"{json.dumps(name)}: {np.round(weights, 3).tolist()}" for name, weights in face.items()
    ]
    text = f'{{"format": {FORMAT}, {frames}"weights": {{\n' + ",\n".join(rows) + "\n}}\n"
    path.write_text(text, encoding="utf-8")
