"""Exporting a sentence and a long passage, beside Blender's own baking, and reading sentences."""

import random
from collections.abc import Iterator
from pathlib import Path

import bpy
from measuring import Result, cold, median_seconds

from signlang.signlang_addon import api
from signlang.signlang_addon.api import making


def _passage(signs: int) -> str:
    glosses = [entry.gloss for entry in api.open_lexicon() if len(entry.gloss) > 1]
    return " ".join(random.Random(signs).choices(glosses, k=signs))


def _stock(path: Path) -> None:
    if path.suffix == ".fbx":
        bpy.ops.export_scene.fbx(
            filepath=str(path), bake_anim_use_nla_strips=False, bake_anim_use_all_actions=False
        )
    else:
        bpy.ops.export_scene.gltf(
            filepath=str(path), export_animation_mode="SCENE", export_anim_scene_split_object=False
        )


def exporting(folder: Path) -> Iterator[Result]:
    for signs in (10, 300):
        cold()
        armature = api.add_signer()
        bpy.context.scene.frame_end = api.build_sentence(armature, _passage(signs)).frames
        for suffix in (".glb", ".fbx", ".x3d", ".wrl", ".eaf"):
            path = folder / f"export{suffix}"
            ours = median_seconds(lambda a=armature, p=path: api.export(a, p), list, runs=1)
            compared = signs == 10 and suffix in (".glb", ".fbx")  # 300 take Blender minutes
            stock = median_seconds(lambda p=path: _stock(p), list, runs=1) if compared else None
            yield Result(f"Export {signs} signs as {suffix}", ours, stock)


def reading(folder: Path) -> Iterator[Result]:
    for suffix in (".eaf", ".mms.csv"):
        path = folder / f"passage{suffix}"
        api.make(_passage(300), path, settings=api.Settings(pace="fluent"))
        seconds = median_seconds(lambda path=path: making.read_sentence(path), runs=3)
        yield Result(f"Read 300 signs from {suffix}, and fit them to its times", seconds)
