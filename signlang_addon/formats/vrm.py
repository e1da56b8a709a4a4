"""What a VRM file says of its own bones and expressions, beyond what a glTF importer reads."""

from pathlib import Path

from ..motion.bone_map import BoneMap
from ..motion.roles import SLOT
from .references import gltf_document

_OLD_THUMB = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}  # of VRM 0


def humanoid(path: Path) -> tuple[BoneMap, dict[str, str]]:
    """The bone of each role, and the node that carries each expression; nothing for other files."""
    data = gltf_document(path)[0]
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


def _renamed(role: str) -> str:
    return next(
        (role.replace(old, new) for old, new in _OLD_THUMB.items() if role.endswith(old)), role
    )
