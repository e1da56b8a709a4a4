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


def work_in(bpy, path, name):
    """Open a scene, add an object and save, as an animator does. Return what was saved."""
    bpy.ops.wm.open_mainfile(filepath=str(path))
    bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, None))
    bpy.ops.wm.save_mainfile()
    return path.read_bytes()


def scenes_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.blend*")}


@pytest.mark.parametrize("fresh", [True, False], ids=["command", "script"])
def test_reruns_keep_each_scene_that_somebody_saved_and_no_other(fresh, bpy, signs, tmp_path):
    path, saved = tmp_path / "s.blend", {}

    def rerun():
        return signlang.make("RAIN", path, signs, signs / "RAIN.bvh", fresh_file=fresh).warnings

    assert (rerun(), rerun(), list(scenes_in(tmp_path))) == ((), (), ["s.blend"])
    for name in ("s.saved-1.blend", "s.saved-2.blend"):
        work_in(bpy, path, "Morning")
        saved[name] = work_in(bpy, path, "Afternoon")
        saved["s.blend1"] = (tmp_path / "s.blend1").read_bytes()  # Blender's copy of the morning
        (warning,) = rerun()
        assert str(tmp_path / name) in warning
        assert (rerun(), rerun()) == ((), ())
        assert scenes_in(tmp_path) == saved | {"s.blend": path.read_bytes()}


@pytest.mark.parametrize("data", [b"", b"a day's work"])
def test_a_command_says_where_a_scene_that_it_did_not_write_went(data, bpy, command, tmp_path):
    (tmp_path / "s.blend").write_bytes(data)
    status, printed = command("make", "A", "-o", tmp_path / "s.blend")
    assert (status, "s.saved-1.blend" in printed) == (0, True)
    assert (tmp_path / "s.saved-1.blend").read_bytes() == data


def test_a_batch_keeps_a_saved_scene_even_when_it_redoes_every_row(bpy, signs, tmp_path):
    jobs, out = tmp_path / "jobs.csv", tmp_path / "out"

    def rerun(gloss, **options):
        jobs.write_text(f"id,sentence\ns,{gloss}\n")
        rig = signs / "RAIN.bvh"
        return signlang.batch(jobs, out, "blend", signs, rig, jobs=1, **options).rows[0]

    rerun("RAIN")
    saved = work_in(bpy, out / "s.blend", "Work")
    assert (rerun("NAHA").status, (out / "s.blend").read_bytes()) == ("failed", saved)
    assert "s.saved-1.blend" in rerun("NAHA", redo=True).warnings[-1]
    assert not rerun("NAHA", redo=True).warnings
    assert sorted(scenes_in(out)) == ["s.blend", "s.blend1", "s.saved-1.blend"]
    assert scenes_in(out)["s.saved-1.blend"] == saved


def test_an_export_from_the_open_scene_never_writes_a_scene(bpy, tmp_path):
    (path := tmp_path / "s.blend").write_bytes(b"a day's work")
    signlang.build_sentence(armature := signlang.add_signer(), "A")
    for write in (signlang.export, lambda *_: signlang.workbench(armature).render_video(path)):
        with pytest.raises(signlang.SignLangError, match="must end in"):
            write(armature, path)
    assert scenes_in(tmp_path) == {"s.blend": b"a day's work"}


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
