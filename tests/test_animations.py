"""FBX and glTF clips give the motion that Blender's importers give, and that the formats define."""

import base64
import json
import random
import struct

import numpy as np
import pytest

from signlang import SignLangError
from signlang.signlang_addon.formats import animations
from signlang.signlang_addon.library.opening import clip_reader
from signlang.signlang_addon.motion import quat
from support.fuzzing import SIGNS, mangled


def read(path):
    return animations.read(path, None)[0]


def with_armature(bpy):
    bpy.ops.preferences.addon_enable(module="io_anim_bvh")
    bpy.ops.import_anim.bvh(filepath=str(SIGNS / "wave.bvh"), global_scale=0.01)
    armature = bpy.context.object
    bpy.context.scene.frame_end = 20
    for frame, armature.location.x in ((1, 0), (20, 0.5)):
        armature.keyframe_insert("location", frame=frame)
    return armature


def assert_as_imported(bpy, path, importer):
    (clip, _), *_ = read(path).values()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = round(clip.fps)
    importer(filepath=str(path))
    scene, positions = bpy.context.scene, clip.world().positions
    armature = next(thing for thing in scene.objects if thing.type == "ARMATURE")
    assert set(armature.pose.bones.keys()) == set(clip.skeleton.names)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in armature.data.edit_bones:  # a connected bone would ignore the file's translation
        bone.use_connect = False
    bpy.ops.object.mode_set(mode="OBJECT")
    start = armature.animation_data.action.frame_range[0]
    for frame in (0, 7, 19):
        scene.frame_set(round(start) + frame)
        bones = [armature.pose.bones[name] for name in clip.skeleton.names]
        heads = [armature.matrix_world @ bone.head for bone in bones]
        assert np.abs(positions[frame] - heads).max() < 1e-4


def test_an_fbx_with_pivots_and_every_rotation_order(bpy, tmp_path, monkeypatch):
    from io_scene_fbx import encode_bin
    from io_scene_fbx.fbx_utils import elem_props_set

    write, chance = encode_bin.write, np.random.default_rng(1)

    def as_maya_writes(path, root, version):
        objects = next(each for each in root.elems if each.id == b"Objects")
        bones = [each for each in objects.elems if b"LimbNode" in each.props[2]]
        for index, bone in enumerate(each for each in bones if each.id == b"Model"):
            own = next(each for each in bone.elems if each.id == b"Properties70")
            own.elems[:] = [each for each in own.elems if b"RotationActive" not in each.props[0]]
            elem_props_set(own, "p_bool", b"RotationActive", index % 7 > 0)
            elem_props_set(own, "p_enum", b"RotationOrder", index % 6)
            for name in (b"PreRotation", b"PostRotation"):
                elem_props_set(own, "p_vector_3d", name, chance.uniform(-40, 40, 3).tolist())
            for name in (b"RotationOffset", b"RotationPivot", b"ScalingOffset", b"ScalingPivot"):
                elem_props_set(own, "p_vector_3d", name, chance.uniform(-0.1, 0.1, 3).tolist())
        write(path, root, version)

    bone = with_armature(bpy).pose.bones["Spine"]
    for frame, bone.scale in ((1, (1, 1, 1)), (20, (1.2, 1.1, 1.3))):
        bone.keyframe_insert("scale", frame=frame)
    bpy.context.scene.frame_set(1)
    monkeypatch.setattr(encode_bin, "write", as_maya_writes)
    bpy.ops.export_scene.fbx(
        filepath=str(tmp_path / "a.fbx"),
        axis_up="X",
        axis_forward="-Z",
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
    )
    assert_as_imported(bpy, tmp_path / "a.fbx", bpy.ops.import_scene.fbx)


def test_a_gltf_whose_nodes_are_saved_in_a_pose_rests_as_it_was_bound(bpy, tmp_path):
    armature, path = with_armature(bpy), tmp_path / "a.gltf"
    rest = {bone.name: bone.head_local.copy() for bone in armature.data.bones}
    bpy.context.scene.frame_set(1)
    bpy.ops.export_scene.gltf(
        filepath=str(path), export_format="GLTF_SEPARATE", export_rest_position_armature=False
    )
    skeleton = next(iter(read(path).values())).clip.skeleton
    heads = skeleton.rest().world().positions[0]
    expected = np.array([rest[name] for name in skeleton.names])
    assert np.abs((heads - heads[0]) - (expected - expected[0])).max() < 1e-4
    assert_as_imported(bpy, path, bpy.ops.import_scene.gltf)


def write_gltf(path, part, times, values, interpolation="LINEAR", **accessor):
    """A root that moves, and a tip one metre along its X."""
    times = np.array(times, "<f4")
    data = times.tobytes() + values.tobytes()
    output = {"bufferView": 1, "componentType": 5126, "count": len(values)}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [
            {"name": "tip", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1]},
            {"name": "root", "children": [0]},
        ],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0}, {"buffer": 0, "byteOffset": times.nbytes}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(times), "type": "SCALAR"},
            output | {"type": f"VEC{values.shape[1]}"} | accessor,
        ],
        "animations": [
            {
                "channels": [{"sampler": 0, "target": {"node": 1, "path": part}}],
                "samplers": [{"input": 0, "output": 1, "interpolation": interpolation}],
            }
        ],
    }
    path.write_text(json.dumps(document))
    return path


@pytest.mark.parametrize(
    ("interpolation", "rows", "at_a_quarter"),
    [
        ("LINEAR", [0, 1], 0.25),
        ("STEP", [0, 1], 0),
        ("CUBICSPLINE", [0, 0, 0, 0, 1, 0], 0.15625),
        ("CUBICSPLINE", [9, 0, 0.5, 0.5, 1, 9], 0.25),
    ],
)
def test_gltf_keys_are_joined_as_their_sampler_says(interpolation, rows, at_a_quarter, tmp_path):
    values = (np.array(rows)[:, None] * [0, 1, 0]).astype("<f4")
    path = write_gltf(tmp_path / "a.gltf", "translation", [1, 3], values, interpolation)
    clip = read(path)["Anim_0"].clip
    assert (clip.skeleton.names, len(clip), clip.fps) == (("root", "tip"), 121, 60)
    tips = clip.world().positions[[30, 120], 1]
    assert tips == pytest.approx(np.array([[1, 0, at_a_quarter], [1, 0, 1]]))


def test_gltf_rotations_in_whole_numbers_turn_the_short_way(tmp_path):
    values = np.array([[0, 0, 0, 32767], [0, -23170, 0, -23170]], "<i2")
    path = write_gltf(
        tmp_path / "a.gltf", "rotation", [0, 1], values, componentType=5122, normalized=True
    )
    clip = read(path)["Anim_0"].clip
    assert clip.world().positions[20, 1] == pytest.approx([3**0.5 / 2, 0.5, 0], abs=1e-4)
    assert np.degrees(quat.angle(clip.rotations[-1, 0])) == pytest.approx(90, abs=0.01)


def test_what_cannot_be_read_is_named(bpy, tmp_path):
    values = np.zeros((2, 3), "<f4")
    long = write_gltf(tmp_path / "long.gltf", "translation", [0, 4000], values).read_bytes()
    short = write_gltf(tmp_path / "a.gltf", "translation", [0, 1], values).read_bytes()
    packed = b'{"buffer": 0, "extensions": {"EXT_meshopt_compression": {"buffer": 0, '
    packed += (
        b'"byteLength": 8, "byteStride": 4, "count": 2, "mode": "ATTRIBUTES"}}, "byteLength": 8}'
    )
    for name, data, cause in (
        ("a.fbx", b"; FBX 7.4.0 project file\n", "only binary FBX"),
        ("a.fbx", b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 6100), "older than"),
        ("a.fbx", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.glb", b"<html>", "not a glTF file"),
        ("a.gltf", b'{"asset": {"version": "2.0"}}', "no animation"),
        ("a.gltf", long, "limit of 200,000 frames"),
        ("a.gltf", short.replace(b'"count": 2', b'"count": 9000000000'), "limit is"),
        ("a.gltf", short.replace(b'"count": 2', b'"count": 90'), "cut short"),
        ("a.gltf", short.replace(b'{"buffer": 0}', packed), "meshopt compression"),
    ):
        (tmp_path / name).write_bytes(data)
        with pytest.raises(SignLangError, match=f"{name}: .*{cause}"):
            clip_reader().take(tmp_path / name)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_damaged_files_give_a_clip_or_our_own_error(bpy, tmp_path):
    with_armature(bpy)
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "b.gltf"), export_format="GLTF_SEPARATE")
    for name in ("a.fbx", "a.glb", "b.gltf", "b.bin"):
        chance, whole, refused = random.Random(name), (tmp_path / name).read_bytes(), 0
        for _ in range(25):
            (tmp_path / name).write_bytes(mangled(whole, chance, binary=name != "b.gltf"))
            try:
                clip = clip_reader().take(tmp_path / name.replace(".bin", ".gltf")).clip
                assert np.isfinite(clip.rotations).all() and np.isfinite(clip.translations).all()
            except SignLangError as error:
                assert str(tmp_path) in str(error)
                refused += 1
        (tmp_path / name).write_bytes(whole)
        assert 0 < refused < 25
