"""What a VRM file says of its own bones and expressions, beyond what a glTF importer reads."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..motion.bone_map import BoneMap
from ..motion.roles import SLOT
from ..support.errors import SignLangError
from .references import gltf_document

_OLD_THUMB = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}  # of VRM 0
# The other presets' names are aliases in data/faces.toml.
_OLD_PRESETS = {"blink_l": "blinkLeft", "blink_r": "blinkRight"}
_COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}


def humanoid(path: Path) -> tuple[BoneMap, dict[str, str]]:
    """The bone of each role, and the node that carries each expression; nothing for other files."""
    return humanoid_in(gltf_document(path)[0])


def humanoid_in(data: Any) -> tuple[BoneMap, dict[str, str]]:
    try:
        extensions, names = (
            data.get("extensions", {}),
            [str(node.get("name", "")) for node in data.get("nodes", [])],
        )
        own = (
            extensions.get("VRMC_vrm_animation")
            or extensions.get("VRMC_vrm")
            or extensions.get("VRM")
            or {}
        )
        bones = own.get("humanoid", {}).get("humanBones", {})
        if isinstance(bones, list):
            bones = {_renamed(bone["bone"]): bone for bone in bones}
        expressions = {
            **own.get("expressions", {}).get("preset", {}),
            **own.get("expressions", {}).get("custom", {}),
        }
        return (
            tuple((role, names[bone["node"]]) for role, bone in bones.items() if role in SLOT),
            {name: names[entry["node"]] for name, entry in expressions.items() if "node" in entry},
        )
    except (LookupError, TypeError, AttributeError):
        return (), {}  # the importer says what is wrong with the file


class BoundMesh(NamedTuple):
    """A mesh, and the weights of its morphs in each expression. Morphs that move no point do not count."""

    name: str
    nodes: list[str]
    morphs: int
    binds: dict[str, dict[int, float]]


def bound_meshes(path: Path) -> list[BoundMesh]:
    """The meshes that a VRM's expressions move. A bind that names no morph is left out."""
    data = gltf_document(path)[0]
    found: dict[int, BoundMesh] = {}
    try:
        for expression, index, morph, weight in _binds(data):
            if index not in range(len(data["meshes"])):
                continue
            mesh = data["meshes"][index]
            moving = sorted(
                {
                    each
                    for primitive in mesh["primitives"]
                    for each, target in enumerate(primitive.get("targets", ()))
                    if "POSITION" in target
                }
            )
            if morph in moving and weight > 0:
                nodes = [node.get("name") for node in data["nodes"] if node.get("mesh") == index]
                new = BoundMesh(str(mesh.get("name") or f"Mesh_{index}"), nodes, len(moving), {})
                binds = found.setdefault(index, new).binds
                binds.setdefault(expression, {})[moving.index(morph)] = min(weight, 1.0)
    except (LookupError, TypeError, AttributeError):
        return []  # The shape keys' names are still there to go by.
    return [found[index] for index in sorted(found)]


def _binds(data: Any) -> Iterator[tuple[str, Any, int, float]]:
    """Each expression with a mesh, a morph and its weight, from VRM 1.0 or else from 0.x."""
    extensions = data.get("extensions", {})
    if "VRMC_vrm" in extensions:
        meshes = {index: node.get("mesh") for index, node in enumerate(data["nodes"])}
        groups = extensions["VRMC_vrm"].get("expressions", {})
        for name, entry in (groups.get("custom", {}) | groups.get("preset", {})).items():
            for bind in entry.get("morphTargetBinds", ()):
                yield name, meshes.get(bind["node"]), bind["index"], bind["weight"]
        return
    for group in extensions.get("VRM", {}).get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        preset = group.get("presetName") or "unknown"
        name = str(
            group.get("name", "") if preset == "unknown" else _OLD_PRESETS.get(preset, preset)
        )
        for bind in group.get("binds", ()):
            yield name, bind.get("mesh"), bind.get("index"), bind.get("weight", 100) / 100


def compression(path: Path) -> str:
    """The name of the compression that a glTF file's meshes have, if any."""
    used = str(gltf_document(path)[0].get("extensionsUsed"))
    return next((name for extension, name in _COMPRESSIONS.items() if extension in used), "")


def compressed(path: Path, name: str) -> SignLangError:
    return SignLangError(
        f"{path}: this Blender cannot read its {name} compression. Export it again "
        "without compression, or decompress it with a tool such as glTF Transform."
    )


def _renamed(role: str) -> str:
    return next(
        (role.replace(old, new) for old, new in _OLD_THUMB.items() if role.endswith(old)), role
    )
