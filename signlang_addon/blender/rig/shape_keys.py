"""A character's shape keys, and which of them make each expression."""

import json
from collections import Counter
from collections.abc import Mapping

import bpy

from ...language.expressions import FaceMap, Weights, all_names
from ...support.caches import remembered
from ...support.errors import SignLangError, near_matches
from .maps import store_map, stored_map
from .parts import all_meshes

_FACE_MAP = "signlang_face"
_BINDS = "signlang_expressions"


def store_face_map(armature: bpy.types.Object, corrections: Mapping[str, Weights]) -> None:
    """Keep other shape keys for some expressions on the armature."""
    face = ShapeKeys(armature)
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
    store_map(armature, _FACE_MAP, corrections)


def store_binds(mesh: bpy.types.Object, binds: Mapping[str, Weights]) -> None:
    """Keep on a mesh which of its shape keys its file binds to each VRM expression."""
    mesh[_BINDS] = json.dumps(binds)


class _Lookup:
    """Finds shape keys by name, each as the index of its Key and its name there."""

    def __init__(self, meshes: tuple[tuple[tuple[str, ...], str], ...], corrections: str) -> None:
        self.names = [name for names, _ in meshes for name in names]
        self.blocks: dict[str, list[tuple[int, str]]] = {}
        binds: dict[str, dict[str, float]] = {}
        counts = Counter(self.names)
        for index, (names, bound) in enumerate(meshes):
            for name in names:
                self.blocks.setdefault(name, []).append((index, name))
            for expression, weights in json.loads(bound).items():
                for name in (name for name in weights if name in names):
                    # A bind names the key of one mesh, even if other meshes have keys of that name.
                    label = name if counts[name] == 1 else f"{name} (mesh {index + 1})"
                    self.blocks[label] = [(index, name)]
                    binds.setdefault(expression, {})[label] = weights[name]
        self.map = FaceMap(self.names, json.loads(corrections), binds)
        self.expressive: list[set[str]] = [set() for _ in meshes]
        for label in {label for each in all_names() for label in self.map.keys_for(each)}:
            for index, name in self.blocks[label]:
                self.expressive[index].add(name)


_lookup = remembered(16)(_Lookup)


class ShapeKeys:
    """The shape keys of all of a character's meshes."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self.armature = armature
        self.all_meshes = all_meshes(armature)
        self.meshes = [thing for thing in self.all_meshes if thing.data.shape_keys]
        self.keys = {thing.data.shape_keys: thing for thing in self.meshes}
        corrections = stored_map(armature, _FACE_MAP)
        self.corrections: dict[str, Weights] = json.loads(corrections)
        self.lookup = _lookup(
            tuple(
                (tuple(key.key_blocks.keys()[1:]), thing.get(_BINDS, "{}"))
                for key, thing in self.keys.items()
            ),
            corrections,
        )
        self.names, self.map = self.lookup.names, self.lookup.map

    @property
    def expressive(self) -> dict[bpy.types.Key, set[str]]:
        """The names of those that make expressions, which are no part of the character's build."""
        return dict(zip(self.keys, self.lookup.expressive, strict=True))
