"""What makes a character's face: the properties to animate for each expression."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import bpy

from ...language.expressions import FaceMap, Weights, all_names
from ...motion.vector import Array
from ...signing.face import RECORDED
from ...support.caches import remembered
from ...support.errors import SignLangError, near_matches

_FACE_MAP = "signlang_face"


class Target(NamedTuple):
    """A property that can be keyed, as an F-curve on its holder names it."""

    holder: bpy.types.ID
    data_path: str
    index: int


def store_face_map(armature: bpy.types.Object, corrections: Mapping[str, Weights]) -> None:
    """Keep other shape keys for some expressions on the armature."""
    face = Face(armature)
    for expression, weights in corrections.items():
        if expression not in all_names():
            raise SignLangError(
                f"The face map has no expression '{expression}'.{near_matches(expression, all_names())}"
            )
        for key, weight in weights.items():
            if not 0 <= weight <= 1:
                raise SignLangError(f"The weight of '{key}' in '{expression}' must be from 0 to 1.")
            if not face.map.named(key):
                raise SignLangError(
                    f"'{armature.name}' has no shape key '{key}'.{near_matches(key, face.names)}"
                )
    armature[_FACE_MAP] = json.dumps(corrections)


class Face:
    """The shape keys on all of a character's meshes."""

    def __init__(self, armature: bpy.types.Object) -> None:
        meshes = (
            t
            for t in bpy.context.scene.objects
            if t.type == "MESH" and armature in (t.parent, t.find_armature())
        )
        self.armature = armature
        self._keys = {
            key: key.key_blocks.keys()[1:]
            for key in (mesh.data.shape_keys for mesh in meshes)
            if key and not key.library
        }
        self.names = [name for names in self._keys.values() for name in names]
        self.corrections: dict[str, Weights] = json.loads(armature.get(_FACE_MAP, "{}"))
        self.map = _face_map(tuple(self.names), armature.get(_FACE_MAP, "{}"))

    @property
    def holders(self) -> list[bpy.types.ID]:
        """Everything that may hold a target of this face."""
        return list(self._keys)

    def curves(
        self, layers: Mapping[str, Mapping[str, Array]]
    ) -> tuple[dict[str, dict[Target, Array]], list[str]]:
        """For each layer that shows, the amount to add to each target in each frame; and warnings."""
        curves: dict[str, dict[Target, Array]] = {}
        missing = []
        for layer, expressions in layers.items():
            own: dict[Target, Array] = {}
            for expression, weights in expressions.items():
                find = self.map.recorded if layer == RECORDED else self.map.keys_for
                found = find(expression)
                if not found and layer != "eyes":
                    mute = layer == "mouth" and not self.map.keys_for("aa")
                    missing.append("mouthing" if mute else expression)
                for name, share in found.items():
                    for key in (key for key, names in self._keys.items() if name in names):
                        target = Target(key, _path(name), 0)
                        own[target] = own.get(target, 0) + share * weights
            if own:
                curves[layer] = own
        if not missing:
            return curves, []
        names = ", ".join(list(dict.fromkeys(missing))[:12])
        return curves, [
            f"'{self.armature.name}' has no shape keys for: {names}. It signs without them."
        ]


def _path(key: str) -> str:
    return f'key_blocks["{bpy.utils.escape_identifier(key)}"].value'


@remembered(16)
def _face_map(names: tuple[str, ...], corrections: str) -> FaceMap:
    return FaceMap(names, json.loads(corrections))
