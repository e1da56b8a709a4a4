"""Write what was signed in another program's format. Part of the API's layer."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import SignLangError
from .formats import bvh, fbx, gltf, timeline_json
from .motion.body import Body
from .motion.skeleton import Clip
from .signing.timeline import Timeline

if TYPE_CHECKING:
    from .scene.armature import Rig

RIGS = (".blend", ".glb", ".gltf", ".fbx", ".vrm", ".bvh")
NEED_BLENDER = (".glb", ".fbx")
SUFFIXES = (".bvh", ".json", *NEED_BLENDER)


@dataclass(frozen=True)
class Signed:
    clip: Clip
    timeline: Timeline | None  # a converted clip has none
    find_body: Callable[[], Body]
    rig: "Rig | None"  # playing the clip in its scene, if the format needs Blender
    layout: bvh.Layout | None


def write(signed: Signed, draft: Path, path: Path) -> list[str]:
    """Write `draft`, which is to become `path`, and return any warnings."""
    if draft.suffix == ".bvh":
        bvh.write(draft, signed.clip, signed.layout)
    elif signed.rig and draft.suffix in NEED_BLENDER:
        from .scene import exporting

        start = signed.rig.scene.frame_start
        frames = range(start, start + len(signed.clip))
        exporting.write_character(signed.rig, draft)
        recording, character = exporting.record(signed.rig, frames), draft.read_bytes()
        draft.write_bytes(
            fbx.animated(character, recording)
            if draft.suffix == ".fbx"
            else gltf.animated(character, recording, path.stem)
        )
    elif signed.timeline is None:
        raise SignLangError(f"{path}: only a sentence has a timeline to write as JSON.")
    else:
        timeline_json.write(draft, signed.timeline)
    return []
