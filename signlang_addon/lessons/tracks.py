"""A recording as the page plays it: what each node of the character's glTF does in each frame.

A track is a node, a glTF path, a step, and a column for each component. A column holds whole
numbers of steps: the first value and then each frame's change, for as long as anything changes.
"""

from typing import Any

import numpy as np

from ..formats import gltf
from ..motion.recording import Recording
from ..motion.vector import Array

Track = list[Any]

_LEVELS = {"weights": 512, "rotation": 8192, "translation": 16384, "scale": 16384}


class Tracks:
    def __init__(self, character: bytes) -> None:
        self.document = gltf.document_of(character)[0]
        self.bones: gltf.Bones | None = None

    def of(self, recording: Recording, with_bones: bool = True) -> list[Track]:
        self.bones = self.bones or gltf.Bones(self.document, recording)
        channels = list(self.bones.channels(recording)) if with_bones else []
        for node, weights in gltf.face_weights(self.document, recording):
            mesh = self.document["meshes"][self.document["nodes"][node]["mesh"]]
            if (weights != mesh.get("weights", 0)).any():
                channels.append((node, "weights", weights))
        return [[node, path, *_counted(values, path)] for node, path, values in channels]

    def changes(self, tracks: list[Track], recording: Recording, other: Recording) -> list[Track]:
        """What turns a recording's tracks into another's. A node and a path alone stay at rest."""
        with_bones = other.moves is not recording.moves
        old = {(own[0], own[1]): own for own in tracks if with_bones or own[1] == "weights"}
        new = {(own[0], own[1]): own for own in self.of(other, with_bones)}
        return [new.get(key, [*key]) for key in old | new if old.get(key) != new.get(key)]


def _counted(values: Array, path: str) -> tuple[float, list[list[int]]]:
    largest = float(np.abs(values).max()) if path in ("translation", "scale") else 1.0
    step = (largest or 1.0) / _LEVELS[path]
    changes = np.rint(values.T / step).astype(int)
    changes[:, 1:] -= changes[:, :-1].copy()
    lengths = ((changes != 0) * np.arange(1, len(values) + 1)).max(axis=1).tolist()
    return step, [column[:length].tolist() for column, length in zip(changes, lengths, strict=True)]
