"""Add a recording to a character's binary glTF, as one animation."""

import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..motion.recording import Y_UP, Recording, composed, decomposed, seen_from, telling_frames
from ..motion.vector import Array

Json = dict[str, Any]
_FLOAT = 5126
_AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def animated(character: bytes, recording: Recording, name: str, meshes: bool = True) -> bytes:
    """Without `meshes`, the file has only the nodes and what moves their bones and faces."""
    size = struct.unpack_from("<I", character, 12)[0]
    document, binary = json.loads(character[20 : 20 + size]), bytearray(character[28 + size :])
    channels = [*_bone_channels(document, recording), *_face_channels(document, recording)]
    _free_skins(document)
    if not meshes:
        document, binary = _bare(document), bytearray()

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

    if not meshes:
        _add_stand_ins(document, channels, store)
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


def _bone_channels(document: Json, recording: Recording) -> Iterator[tuple[int, str, Array]]:
    """Going by the file's own rest pose leaves the axes of its bones to whoever wrote it."""
    nodes, bones = document["nodes"], {name: i for i, name in enumerate(recording.bones)}
    waiting = [(root, np.eye(4), np.eye(4), False) for root in document["scenes"][0]["nodes"]]
    first = True
    while waiting:
        index, rest, posed, inside = waiting.pop()
        node = nodes[index]
        rest = rest @ _matrix(node)
        if inside and "mesh" not in node and node.get("name") in bones:
            above, posed = posed, Y_UP @ recording.moves[:, bones[node["name"]]] @ Y_UP.T @ rest
            translation, rotation, scale = decomposed(seen_from(above, posed))
            parts = translation, np.roll(rotation, -1, axis=1), scale
            for (path, default), values in zip(_AT_REST.items(), parts, strict=True):
                own = np.array(node.get(path, default))
                sign = -1 if path == "rotation" and values[0] @ own < 0 else 1
                # One channel is always there, so that even a still pose has its length.
                if first or np.abs(sign * values - own).max() > 1e-5:
                    first = False
                    yield index, path, sign * values
        else:
            posed = posed @ _matrix(node)
        inside = inside or node.get("name") == recording.armature
        waiting += [(child, rest, posed, inside) for child in node.get("children", ())]


def _face_channels(document: Json, recording: Recording) -> Iterator[tuple[int, str, Array]]:
    for index, node in enumerate(document["nodes"]):
        if "mesh" in node and (keys := recording.face.get(node.get("name"))):
            mesh = document["meshes"][node["mesh"]]
            if names := mesh.get("extras", {}).get("targetNames"):
                weights = np.stack([keys[name] for name in names], axis=1)
                # The face that the playhead happened to show is not the one at rest.
                mesh["weights"] = np.where(np.ptp(weights, axis=0), 0.0, weights[0]).tolist()
                if weights.any():
                    yield index, "weights", weights


def _free_skins(document: Json) -> None:
    """A skin goes by its joints alone, and validators warn of one that has a parent."""
    nodes = document["nodes"]
    for node in nodes:
        skins = [i for i in node.get("children", ()) if "skin" in nodes[i]]
        for skin in (i for i in skins if "children" not in nodes[i] and len(node["children"]) > 1):
            node["children"].remove(skin)
            document["scenes"][0]["nodes"].append(skin)
            for part in _AT_REST:
                nodes[skin].pop(part, None)


def _bare(document: Json) -> Json:
    kept = {key: document[key] for key in ("asset", "scene", "scenes")}
    return kept | {
        "nodes": [
            {key: node[key] for key in ("name", "children", *_AT_REST) if key in node}
            for node in document["nodes"]
        ]
    }


def _add_stand_ins(document: Json, channels: list[tuple[int, str, Array]], store: Any) -> None:
    """Weights can be animated only on a mesh, so each face gets one of a single point."""
    for node, path, values in channels:
        if path == "weights":
            point = {"POSITION": store(np.zeros((1, 3)), "VEC3", min=[0, 0, 0], max=[0, 0, 0])}
            document["bufferViews"][-1]["target"] = 34962
            primitive = {"mode": 0, "attributes": point, "targets": [point] * values.shape[1]}
            document.setdefault("meshes", []).append({"primitives": [primitive]})
            document["nodes"][node]["mesh"] = len(document["meshes"]) - 1
