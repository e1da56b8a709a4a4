"""A bone map as JSON: body roles, and the name of each one's bone."""

import json
import os
from pathlib import Path
from typing import Any

from ..motion.bone_map import BoneMap
from ..support.files import read_json, staged

FORMAT = 1
FOR_A_FOLDER = "bones.json"


def beside(path: Path, whole_folder: bool = False) -> Path | None:
    """The map that lies beside a clip or a rig: its own, or else that of a lexicon's folder."""
    # Every rebuild asks for every sign, and strings are several times as quick as paths.
    paths = [
        f"{path}.{FOR_A_FOLDER}",
        *[os.path.join(os.path.dirname(path), FOR_A_FOLDER)] * whole_folder,
    ]
    return next(map(Path, filter(os.path.isfile, paths)), None)


def read(path: Path) -> BoneMap:
    def bones(data: Any) -> BoneMap:
        for role, bone in data["bones"].items():
            if not isinstance(bone, str | None):
                raise TypeError(f"{role} needs a name in quotes")
        return tuple((role, bone or "") for role, bone in data["bones"].items())

    form = 'a bone map is written as {"format": 1, "bones": {"rightHand": "hand.R"}}'
    return read_json(path, 1, FORMAT, form, bones)


def write(path: Path, bones: BoneMap) -> None:
    with staged([path]) as (draft,):
        text = json.dumps({"format": FORMAT, "bones": dict(bones)}, ensure_ascii=False, indent=1)
        draft.write_text(text + "\n", encoding="utf-8")
