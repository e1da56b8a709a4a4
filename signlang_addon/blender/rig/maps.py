"""The corrections to its bone map and its face map that an armature keeps, each as JSON."""

import json
from typing import Any

import bpy


def stored_map(armature: bpy.types.Object, name: str) -> str:
    overridden = json.loads(getattr(armature, "signlang_maps", "") or "{}")
    return overridden.get(name) or armature.get(name, "{}")


def store_map(armature: Any, name: str, corrections: object) -> None:
    """Store a map. A library override uses a registered property, since it loses custom ones."""
    if armature.override_library and hasattr(armature, "signlang_maps"):
        maps = json.loads(armature.signlang_maps or "{}") | {name: json.dumps(corrections)}
        armature.signlang_maps = json.dumps(maps)
    else:
        armature[name] = json.dumps(corrections)
