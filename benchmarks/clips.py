"""Importing a clip, and writing one, beside Blender's own add-ons."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import bpy
from measuring import SHARED, Result, cold, median_seconds, write_large_clip

import signlang
from signlang.signlang_addon.blender.render.render import quiet
from signlang.signlang_addon.formats import bvh


def importing(folder: Path) -> Iterator[Result]:
    for name, sliding in (("", False), (", all of them sliding", True)):
        path = str(write_large_clip(folder / "large.bvh", sliding=sliding))
        stock = median_seconds(lambda path=path: bpy.ops.import_anim.bvh(filepath=path), runs=3)
        ours = median_seconds(lambda path=path: bpy.ops.signlang.import_clip(filepath=path))
        yield Result(f"Import 321 frames of 112 joints{name}", ours, stock, None if sliding else 7)


def writing(folder: Path) -> Iterator[Result]:
    path, copy = write_large_clip(folder / "large.bvh"), folder / "copy.bvh"

    def imported() -> None:
        cold()
        bpy.ops.import_anim.bvh(filepath=str(path))

    def export() -> None:
        bpy.ops.export_anim.bvh(filepath=str(copy), frame_start=1, frame_end=321)

    stock = median_seconds(export, imported, runs=3)
    read = bvh.read(path)
    ours = median_seconds(lambda: bvh.write(copy, read.clip, read.layout))
    yield Result("Write that clip as BVH", ours, stock, ratio=10)


def _exported(folder: Path) -> list[Path]:
    """A sign on the bundled signer, with its meshes and its face."""
    paths = [folder / "HELLO.fbx", folder / "HELLO.glb"]
    with quiet():
        signlang.make("HELLO", paths)
    return paths


def first_use(folder: Path) -> Iterator[Result]:
    """Reading a clip and finding its sign, beside Blender's importer alone."""
    real = [SHARED / "clips/asl-fbx" / name for name in ("A.fbx", "ADHD.fbx", "ANTIGRAVITY.vrma")]
    for index, path in enumerate([*filter(Path.exists, real), *_exported(folder)]):
        (signs := folder / str(index)).mkdir()
        shutil.copy(path, signs)
        importer = bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf
        stock = median_seconds(partial(importer, filepath=str(path)), runs=5)
        ours = median_seconds(partial(signlang.in_out_points, signs, path.stem))
        yield Result(f"Read and trim {path.name}, the first time", ours, stock, ratio=2)
