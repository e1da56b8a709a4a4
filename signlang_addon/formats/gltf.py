"""Add a recording to a character's binary glTF, as one animation."""

import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..motion.recording import Y_UP, Recording, composed, decomposed, seen_from, telling_frames
from ..motion.vector import Array, dot

Json = dict[str, Any]
_FLOAT = 5126
_AT_ONCE = 20_000  # matrices: many bones of a sign, or one bone of a long programme
_AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def document_of(character: bytes) -> tuple[Json, int]:
    """A binary glTF's JSON, and where its binary data begins."""
    size = struct.unpack_from("<I", character, 12)[0]
    return json.loads(character[20 : 20 + size]), 28 + size


def animated(character: bytes, recording: Recording, name: str) -> bytes:
    document, start = document_of(character)
    binary = bytearray(character[start:])
    channels = [*Bones(document, recording).channels(recording)]
    for node, weights in face_weights(document, recording):
        # The face that the playhead happened to show is not the one at rest.
        mesh = document["meshes"][document["nodes"][node]["mesh"]]
        mesh["weights"] = np.where(np.ptp(weights, axis=0), 0.0, weights[0]).tolist()
        if weights.any():
            channels.append((node, "weights", weights))
    _free_skins(document)

    def store(values: Array, kind: str, **more: Any) -> int:
        data = values.astype("<f4")
        views, accessors = (document.setdefault(key, []) for key in ("bufferViews", "accessors"))
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": data.nbytes})
        binary.extend(data.tobytes())
        accessors.append(
            {"bufferView": len(views) - 1, "componentType": _FLOAT, "count": len(data)}
            | {"type": kind, **more}
        )
        return len(accessors) - 1

    animation: Json = {"name": name, "channels": [], "samplers": []}
    inputs: dict[bytes, int] = {}
    for node, path, values in channels:
        frames = telling_frames(values)
        times = (frames / recording.fps).astype(np.float32)
        if times.tobytes() not in inputs:
            limits = {"min": [float(times[0])], "max": [float(times[-1])]}
            inputs[times.tobytes()] = store(times, "SCALAR", **limits)
        output = (
            store(values[frames].ravel(), "SCALAR")
            if path == "weights"
            else store(values[frames], f"VEC{values.shape[1]}")
        )
        target = {"node": node, "path": path}
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
        animation["samplers"].append({"input": inputs[times.tobytes()], "output": output})
    document["animations"], document["buffers"] = [animation], [{"byteLength": len(binary)}]
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _matrix(node: Json) -> Array:
    translation, rotation, scale = (np.array(node.get(*pair), float) for pair in _AT_REST.items())
    return composed(translation, np.roll(rotation, 1), scale)


class Bones:
    """The nodes of a file that are bones of a recording, or of any other of the same character.

    Poses are measured from the file's own rest pose, so the axes that its bones have do not matter.
    """

    def __init__(self, document: Json, recording: Recording) -> None:
        nodes, bones = document["nodes"], {name: i for i, name in enumerate(recording.bones)}
        # Of each: its node, its bone, the bone that carries it or else -1, and two matrices at rest.
        found: list[tuple[int, int, int, Array, Array]] = []
        waiting = [(root, -1, np.eye(4), False) for root in document["scenes"][0]["nodes"]]
        while waiting:
            index, carrier, above, inside = waiting.pop()
            node = nodes[index]
            rest = above @ _matrix(node)
            if inside and "mesh" not in node and node.get("name") in bones:
                found.append((index, bones[node["name"]], carrier, Y_UP.T @ rest, Y_UP.T @ above))
                carrier = bones[node["name"]]
            inside = inside or node.get("name") == recording.armature
            waiting += [(child, carrier, rest, inside) for child in node.get("children", ())]
        self.nodes, self.bones, self.carriers, self.rest, self.above = (
            np.array([row[column] for row in found]) for column in range(5)
        )
        self.own = {
            path: np.array([nodes[index].get(path, default) for index in self.nodes], float)
            for path, default in _AT_REST.items()
        }

    def channels(self, recording: Recording) -> Iterator[tuple[int, str, Array]]:
        """The node, the path and each frame's values of all that leaves its rest."""
        count = max(_AT_ONCE // len(recording), 1)
        for first in range(0, len(self.nodes), count):
            some = slice(first, first + count)
            parts, moved = self._local(recording, some), []
            for path, values in parts.items():
                moved.append(np.abs(values - self.own[path][some]).max(axis=0).max(axis=1) > 1e-5)
            # One channel is always there, so that even a still pose has its length.
            moved[0][0] |= first == 0
            for bone, part in np.argwhere(np.transpose(moved)).tolist():
                path = list(parts)[part]
                yield int(self.nodes[first + bone]), path, parts[path][:, bone]

    def _local(self, recording: Recording, some: slice) -> dict[str, Array]:
        """By path, as (frames, bones, n)."""
        above = recording.moves[:, self.carriers[some]] @ self.above[some]
        uncarried = self.carriers[some] < 0
        above[:, uncarried] = self.above[some][uncarried]
        posed = recording.moves[:, self.bones[some]] @ self.rest[some]
        translation, rotation, scale = decomposed(seen_from(above, posed))
        rotation = np.roll(rotation, -1, axis=-1)
        rotation *= np.where(dot(rotation[0], self.own["rotation"][some]) < 0, -1, 1)[:, None]
        return dict(zip(_AT_REST, (translation, rotation, scale), strict=True))


def face_weights(document: Json, recording: Recording) -> Iterator[tuple[int, Array]]:
    """Each node that has shape keys, with their weights in each frame."""
    for index, node in enumerate(document["nodes"]):
        if "mesh" in node and (keys := recording.face.get(node.get("name"))):
            mesh = document["meshes"][node["mesh"]]
            if names := mesh.get("extras", {}).get("targetNames"):
                yield index, np.stack([keys[name] for name in names], axis=1)


def _free_skins(document: Json) -> None:
    """Move skinned meshes to the scene's top. glTF ignores their parents, and validators warn."""
    nodes = document["nodes"]
    for node in nodes:
        skins = [i for i in node.get("children", ()) if "skin" in nodes[i]]
        for skin in (i for i in skins if "children" not in nodes[i] and len(node["children"]) > 1):
            node["children"].remove(skin)
            document["scenes"][0]["nodes"].append(skin)
            for part in _AT_REST:
                nodes[skin].pop(part, None)
