"""A recorded face, kept beside a clip whose own format has no place for it."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..errors import SignLangError
from ..motion.vector import Array
from .files import read_text

FORMAT = 1


def path_for(clip: Path) -> Path:
    return clip.with_name(f"{clip.name}.weights.json")


def read(path: Path, frames: int) -> dict[str, Array]:
    """Each shape key's weight in each of the clip's frames."""
    try:
        data = json.loads(read_text(path, 200, "utf-8").content)
        if data["format"] > FORMAT:
            raise SignLangError(f"{path}: format {data['format']} needs a newer SignLang.")
        face = {name: np.array(weights, dtype=float) for name, weights in data["weights"].items()}
        for name, weights in face.items():
            if weights.shape != (frames,) or not np.isfinite(weights).all():
                raise ValueError(f"'{name}' needs a number for each of the clip's {frames} frames")
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise SignLangError(f"{path}: this is not the clip's face: {error}.") from error
    return face


def write(path: Path, face: Mapping[str, Array]) -> None:
    rows = [
        f"{json.dumps(name)}: {np.round(weights, 3).tolist()}" for name, weights in face.items()
    ]
    text = f'{{"format": {FORMAT}, "weights": {{\n' + ",\n".join(rows) + "\n}}\n"
    path.write_text(text, encoding="utf-8")
