"""Corrections to which shape keys make which expression, as JSON."""

from pathlib import Path
from typing import Any

from ..support.files import read_json

FORMAT = 1


def beside(rig: Path) -> Path | None:
    path = rig.with_name(f"{rig.name}.face.json")
    return path if path.is_file() else None


def read(path: Path) -> dict[str, dict[str, float]]:
    def face(data: Any) -> dict[str, dict[str, float]]:
        return {
            name: {key: float(weight) for key, weight in keys.items()}
            for name, keys in data["face"].items()
        }

    form = 'a face map is written as {"format": 1, "face": {"q": {"Brows up": 1}}}'
    return read_json(path, 1, FORMAT, form, face)
