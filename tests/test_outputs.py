"""Saved scenes, and what holds for every output."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import signlang
from support.movies import frames
from support.playing import play_armature, play_bvh, worst_gap
from support.processes import ROOT, run_script


@pytest.mark.parametrize("rig", [None, "NAHA.bvh"], ids=["signer", "own skeleton"])
def test_a_saved_scene_plays_without_the_add_on_and_agrees_with_the_bvh(rig, bpy, signs, tmp_path):
    outputs = [tmp_path / "s.blend", tmp_path / "s.bvh"]
    signlang.make("NAHA IX RAIN", outputs, signs, rig and signs / rig, signlang.Settings(fps=25))
    assert not bpy.data.objects
    signlang.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(outputs[0]))
    scene, expected = bpy.context.scene, play_bvh(outputs[1])
    (armature,) = (thing for thing in scene.objects if thing.type == "ARMATURE")
    played = play_armature(armature)
    assert (len(played), played.fps) == (len(expected), 25)
    assert worst_gap(played, expected) < 1e-4

    from bpy_extras.object_utils import world_to_camera_view
    from mathutils import Vector

    hand = played.at["RightHandMiddle3" if rig else "middle_03.R"][14:-14]
    seen = np.array(
        [world_to_camera_view(scene, scene.camera, Vector(point))[:2] for point in hand]
    )
    assert 0.02 < seen.min() < seen.max() < 0.98


def test_a_refusal_under_headless_exits_2(signs, tmp_path):
    result = run_script(
        ROOT / "headless.py", "make", "SNOW", "--lexicon", signs, "-o", tmp_path / "s.bvh"
    )
    assert result.returncode == 2
    assert "SNOW" in result.stderr


def contents(path):
    data = path.read_bytes()
    if path.suffix != ".blend":
        return data
    unpacker = pytest.importorskip("zstandard").ZstdDecompressor()
    return unpacker.stream_reader(data, read_across_frames=True).read()


@pytest.fixture
def studio(bpy, signs, tmp_path):
    """A lexicon, and a rig whose picture is a file and whose material is in a library."""
    folder = tmp_path / "a-rather-long-name-for-a-folder" / "private"
    shutil.copytree(signs, folder / "signs")
    picture = bpy.data.images.new("Paint", 4, 4)
    picture.generated_color, picture.filepath_raw = (0, 1, 0, 1), str(folder / "paint.png")
    picture.save()
    material = bpy.data.materials.new("Paint")
    material.use_nodes = True
    tree = material.node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = picture
    tree.links.new(node.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    bpy.data.libraries.write(str(folder / "paints.blend"), {material})
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    armature, _ = signlang.import_clip(signs / "RAIN.bvh")
    with bpy.data.libraries.load(str(folder / "paints.blend"), link=True) as (_, wanted):
        wanted.materials = ["Paint"]
    bpy.ops.mesh.primitive_cube_add(size=0.1)
    bpy.context.object.parent = armature
    bpy.context.object.data.materials.append(wanted.materials[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "rig.blend"))
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    return folder


@pytest.mark.parametrize("fresh", [True, False], ids=["command", "script"])
def test_outputs_name_no_folder_and_a_blend_needs_no_other_file(fresh, bpy, studio, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(studio / "open.blend"))
    suffixes = ("fbx", "glb", "x3d", "json", "eaf", "bvh", "blend", "mp4", "png")
    outputs = [studio / f"out/story.{suffix}" for suffix in suffixes]
    (studio / "s.mms.csv").write_text("maingloss,eyegazex\nRAIN,1\n")
    small = signlang.Settings(fps=2), signlang.Video(size=(32, 32))
    given = studio / "s.mms.csv", outputs, studio / "signs", studio / "rig.blend"
    warnings = signlang.make(*given, *small, fresh_file=fresh).warnings
    assert (
        len(warnings) == 1
        and str(studio) in warnings[0]
        and b'"s.mms.csv, row 2' in contents(outputs[3])
    )
    for path in (studio / "out").iterdir():
        for folder in ("private", tmp_path.name, str(ROOT), f"{Path.home()}\0", ".signlang-"):
            assert folder.encode() not in contents(path), (path.name, folder)
    assert b"story\0\1AnimStack" in contents(outputs[0])

    moved = studio.rename(tmp_path / "moved")
    for name in ("paint.png", "paints.blend", "rig.blend"):
        (moved / name).unlink()
    bpy.ops.wm.open_mainfile(filepath=str(moved / "out/story.blend"))
    (material,) = bpy.data.objects["Cube"].data.materials
    assert material.node_tree.nodes["Image Texture"].image.pixels[:4] == (0, 1, 0, 1)
    (armature,) = (thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    assert signlang.workbench(armature).lexicon.folder == moved / "signs"


def test_what_cannot_be_packed_is_named_and_keeps_a_relative_path(bpy, studio):
    (studio / "paint.png").unlink()
    path = studio / "out/s.blend"
    *_, warning = signlang.make("YES", path, rig=studio / "rig.blend").warnings
    assert "paint.png could not be packed" in warning
    assert b"//../paint.png" in contents(path) and b"private" not in contents(path)


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".blend"])
def test_a_disk_that_fills_up_gives_the_message_alone(suffix, bpy, signs, tmp_path, capfd):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        with pytest.raises(
            signlang.SignLangError, match=f"s{suffix}: cannot be written: .{{,50}}$"
        ):
            signlang.convert(signs / "RAIN.bvh", tmp_path / f"s{suffix}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (capfd.readouterr().err, list(tmp_path.iterdir())) == ("", [])


@pytest.mark.parametrize("suffix", [".mp4", ".mov"])
def test_the_first_part_of_a_video_plays_without_the_rest(suffix, bpy, signs, tmp_path):
    path, part = tmp_path / f"s{suffix}", tmp_path / f"part{suffix}"
    settings, video = signlang.Settings(fps=8), signlang.Video(size=(96, 96))
    signlang.make("RAIN NAHA", path, signs, signs / "RAIN.bvh", settings, video)
    data = path.read_bytes()
    part.write_bytes(data[: len(data) * 3 // 4])
    assert data.index(b"moov") < data.index(b"mdat")
    assert (frames(part)[:2] == frames(path)[:2]).all()
