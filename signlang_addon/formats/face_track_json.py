"""A recorded face, kept beside a clip whose own format has no place for it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..motion.vector import Array
from .files import read_json

FORMAT = 1


def path_for(clip: Path) -> Path:
    return clip.with_name(f"{clip.name}.weights.json")


def read(path: Path, frames: int) -> dict[str, Array]:
    """Each shape key's weight in each of the clip's frames."""

    def weights(data: Any) -> dict[str, Array]:
        face = {name: np.array(own, dtype=float) for name, own in data["weights"].items()}
        for name, own in face.items():
            if own.shape != (frames,) or not (np.abs(own) <= 1000).all():
                raise ValueError(f"'{name}' needs a weight for each of the clip's {frames} frames")
        return face

    return read_json(path, 200, FORMAT, "this is not the clip's face", weights)


def write(path: Path, face: Mapping[str, Array]) -> None:
    rows = [
        f"{json.dumps(name)}: {np.round(weights, 3).tolist()}" for name, weights in face.items()
    ]
    text = f'{{"format": {FORMAT}, "weights": {{\n' + ",\n".join(rows) + "\n}}\n"
    path.write_text(text, encoding="utf-8")
