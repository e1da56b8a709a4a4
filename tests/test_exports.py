"""glTF and FBX, and exporting from the open file."""

import json

import numpy as np
import pytest

import signlang
from support.playing import distance, play_armature, play_bvh, worst_gap
from support.viewers import farthest, gltf_faults, imported, skin_at

SENTENCE = "[whq: NAHA IX RAIN(mouth=rain)]"


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_blender_reads_back_the_bones_the_twisted_skin_and_the_face(suffix, bpy, signer, tmp_path):
    bpy.ops.signlang.build_sentence(sentence=SENTENCE)
    path, end = (
        tmp_path / f"s{suffix}",
        int(signer.animation_data.nla_tracks[0].strips[-1].frame_end),
    )
    assert bpy.ops.signlang.export(filepath=str(path)) == {"FINISHED"}
    expected, skin = play_armature(signer, range(1, end + 1)), skin_at(bpy, end - 25)
    assert bpy.data.objects["Brows"].data.shape_keys.key_blocks["browDownLeft"].value > 0.9

    played = imported(bpy, path)
    assert (len(played), played.at.keys()) == (len(expected), expected.at.keys())
    assert worst_gap(played, expected) < 1e-4
    assert farthest(skin, skin_at(bpy, end - 26)) < 1e-4
    assert sum(bool(image.size[0]) for image in bpy.data.images) == 4


def test_the_khronos_validator_finds_no_fault(bpy, signs, tmp_path):
    signlang.make(SENTENCE, tmp_path / "s.glb", signs)
    assert not bpy.data.objects
    assert gltf_faults(tmp_path / "s.glb") == []


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_converted_clip_keeps_its_skeleton_and_rate(suffix, bpy, signs, tmp_path):
    signlang.convert(signs / "RAIN.bvh", tmp_path / f"s{suffix}")
    expected = play_bvh(signs / "RAIN.bvh")
    played = imported(bpy, tmp_path / f"s{suffix}", round(expected.fps))
    assert len(played) == len(expected)
    assert worst_gap(played, expected) < 1e-4


# Blender's glTF importer misplaces what hangs on a bone of a scaled armature.
@pytest.mark.parametrize(("suffix", "scale"), [(".glb", 1), (".fbx", 0.7)])
def test_a_scaled_turned_and_moving_armature_with_a_prop(suffix, scale, bpy, signs, tmp_path):
    from mathutils import Matrix

    armature, _ = signlang.import_clip(signs / "RAIN.bvh")
    armature.matrix_world = Matrix.Rotation(1, 4, "Z") @ Matrix.Scale(scale, 4)
    for frame, armature.location in ((1, (1, 0, 0)), (20, (0, 2, 0))):
        armature.keyframe_insert("location", frame=frame)
    bpy.ops.mesh.primitive_cube_add(size=0.1)
    prop = bpy.context.object
    prop.parent, prop.parent_type, prop.parent_bone = armature, "BONE", "RightHand"
    prop.modifiers.new("Twice", "ARRAY")
    bpy.ops.mesh.primitive_plane_add()  # no part of the character
    bpy.context.scene.frame_end = 20
    bpy.context.scene.frame_set(7)
    signlang.export(armature, tmp_path / f"s{suffix}")
    bpy.data.objects.remove(bpy.context.object)
    expected, skin = play_armature(armature), skin_at(bpy, 15)

    assert worst_gap(imported(bpy, tmp_path / f"s{suffix}"), expected) < 1e-4
    found = skin_at(bpy, 14)
    assert max(farthest(skin, found), farthest(found, skin)) < 1e-4


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".x3d"])
def test_props_that_constraints_hold_on_bones_are_exported(suffix, bpy, signs, tmp_path):
    from signlang.signlang_addon.formats import hanim

    armature, _ = signlang.import_clip(signs / "RAIN.bvh")
    props = []
    for kind, bone in (("CHILD_OF", "Head"), ("COPY_TRANSFORMS", "LeftHand"), ("ARMATURE", "Hips")):
        bpy.ops.mesh.primitive_cube_add(size=0.1, location=(0.1, 0.2, 1), rotation=(1, 0, 0))
        props.append(holder := bpy.context.object)
        if kind == "COPY_TRANSFORMS":
            holder = props[-1].parent = bpy.data.objects.new("Grip", None)
            bpy.context.scene.collection.objects.link(holder)
        constraint = holder.constraints.new(kind)
        aim = constraint.targets.new() if kind == "ARMATURE" else constraint
        aim.target, aim.subtarget = armature, bone
    bpy.context.scene.frame_end = 60
    bpy.context.scene.frame_set(50)
    skin, parents = skin_at(bpy, 40), [prop.parent for prop in props]
    signlang.export(armature, path := tmp_path / f"s{suffix}")
    assert [prop.parent for prop in props] == parents
    assert farthest(skin, skin_at(bpy, 40)) < 1e-6

    if suffix == ".x3d":
        assert len(hanim.read(path).skin.points) == len(skin)
    else:
        imported(bpy, path, round(bpy.context.scene.render.fps))
        found = skin_at(bpy, 39)
        assert max(farthest(skin, found), farthest(found, skin)) < 1e-4


def everything(bpy, armature):
    scene = bpy.context.scene
    data = [
        sorted(getattr(bpy.data, kind).keys())
        for kind in ("objects", "actions", "scenes", "collections", "images", "meshes")
    ]
    return (
        data,
        (scene.frame_start, scene.frame_end, scene.frame_current, armature.mode),
        (armature.signlang_active, armature.data.pose_position, bpy.context.selected_objects),
        np.round([bone.matrix for bone in armature.pose.bones], 4).tolist(),
        [key.value for keys in bpy.data.shape_keys for key in keys.key_blocks],
        [
            (track.name, track.is_solo, len(track.strips))
            for track in armature.animation_data.nla_tracks
        ],
    )


def test_an_export_has_every_sentence_and_control_point_and_changes_nothing(bpy, signer, tmp_path):
    scene, bench = bpy.context.scene, signlang.workbench(signer)
    bench.build("NAHA IX RAIN DREAM NAHA")
    plain = play_armature(signer, [30])
    bench.move_hand("right", (0, 0, 0.08))
    bench.new_sentence()
    bench.move_sentence(300)
    end = 299 + bench.build("[q: RAIN]").frames
    expected = play_armature(signer, range(1, end + 1))
    assert distance(expected.at["hand.R"][29], plain.at["hand.R"][0]) > 0.07

    bench.preview("DREAM", bench.lexicon)
    scene.frame_set(12)
    bpy.ops.object.mode_set(mode="POSE")
    signer.pose.bones["head"].rotation_quaternion = (0.9, 0.3, 0, 0)  # not keyed yet
    bpy.context.view_layer.update()
    before = everything(bpy, signer)
    suffixes = (".glb", ".fbx", ".x3d", ".bvh", ".json", ".vtt")
    signlang.export(signer, [tmp_path / f"s{suffix}" for suffix in suffixes])
    bpy.context.view_layer.update()
    assert everything(bpy, signer) == before

    segments = json.loads((tmp_path / "s.json").read_text())["segments"]
    assert [s["start"] for s in segments[1:]] == [s["end"] for s in segments[:-1]]
    last = [s for s in segments if s["kind"] == "sign"][-1]
    assert (last["gloss"], last["face"]) == ("RAIN", ["q"])
    assert last["start"] * 30 == pytest.approx(bench.extent_of(0).start - 1)
    assert worst_gap(play_bvh(tmp_path / "s.bvh"), expected) < 1e-4
    assert worst_gap(imported(bpy, tmp_path / "s.glb"), expected) < 1e-4


def test_times_that_are_out_of_date_are_refused_and_nothing_is_written(bpy, signer, tmp_path):
    bpy.ops.signlang.build_sentence(sentence="NAHA RAIN")
    bpy.context.scene.render.fps = 25
    with pytest.raises(signlang.SignLangError, match="Refresh"):
        signlang.export(signer, [tmp_path / "s.bvh", tmp_path / "s.srt"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".x3d"])
def test_a_mesh_keeps_both_its_modifiers_and_its_face(suffix, bpy, signer, tmp_path):
    from signlang.signlang_addon.formats import hanim

    brows = bpy.data.objects["Brows"]
    bpy.data.batch_remove([thing for thing in signer.children if thing != brows])
    mesh, path = brows.data, tmp_path / f"s{suffix}"
    for kind in ("SUBSURF", "MIRROR"):
        brows.modifiers.move(brows.modifiers.find(brows.modifiers.new(kind, kind).name), 0)
    brows.modifiers["SUBSURF"].render_levels = brows.modifiers["SUBSURF"].levels = 1
    bpy.ops.signlang.build_sentence(sentence="[q: RAIN]")
    expected = skin_at(bpy, 25)
    assert mesh.shape_keys.key_blocks["browInnerUp"].value > 0.8
    assert not signlang.export(signer, path)
    assert brows.data == mesh and all(modifier.show_viewport for modifier in brows.modifiers)
    if suffix == ".x3d":
        skin = hanim.read(path).skin
        assert len(skin.points) == len(expected) and "browInnerUp" in {m.name for m in skin.morphs}
    else:
        imported(bpy, path)
        assert farthest(expected, skin_at(bpy, 24)) < 1e-4


def sleeved(bpy, signs):
    """A clip's skeleton with a tube round a bendy forearm, whose shape key swells it by frame 20."""
    from mathutils import Vector

    armature, _ = signlang.import_clip(signs / "RAIN.bvh")
    bone, scene = armature.data.bones["RightForeArm"], bpy.context.scene
    bone.bbone_segments, scene.frame_end = 8, 20
    armature.pose.bones[bone.name].bbone_rollout = 0.5
    bpy.ops.mesh.primitive_cylinder_add(vertices=6, radius=0.04, depth=bone.length)
    sleeve = bpy.context.object
    for vertex in sleeve.data.vertices:
        x, y, z = vertex.co
        vertex.co = armature.matrix_world @ bone.matrix_local @ Vector((x, z + bone.length / 2, -y))
    sleeve.vertex_groups.new(name=bone.name).add(range(12), 1, "REPLACE")
    sleeve.shape_key_add(name="Basis")
    key = sleeve.shape_key_add(name="Swell")
    key.data[0].co.z += 0.05
    for frame, key.value in ((1, 0), (20, 1)):
        key.keyframe_insert("value", frame=frame)
    sleeve.modifiers.new("Smoother", "SUBSURF").levels = 2
    sleeve.modifiers.new("Bones", "ARMATURE").object = armature
    return armature, sleeve


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".x3d"])
def test_bendy_bones_bend_the_exported_skin(suffix, bpy, signs, tmp_path):
    armature, sleeve = sleeved(bpy, signs)
    if suffix == ".fbx":
        sleeve.shape_key_clear()
    own, path = (armature.data, sleeve.data), tmp_path / f"s{suffix}"
    skins, before = [skin_at(bpy, frame) for frame in (1, 20)], everything(bpy, armature)
    assert signlang.export(armature, [path, tmp_path / "s.wrl"]) == []
    assert everything(bpy, armature) == before and (armature.data, sleeve.data) == own
    assert (len(bpy.data.armatures), len(sleeve.vertex_groups)) == (1, 1)
    assert farthest(skins[1], skin_at(bpy, 20)) == 0
    if suffix == ".x3d":
        assert "bend4" in path.read_text()
        return
    imported(bpy, path)
    for frame, skin in zip((0, 19), skins, strict=True):
        assert farthest(skin, skin_at(bpy, frame)) < 0.001


def test_only_a_sentence_has_subtitles(command, signs, tmp_path):
    status, printed = command("convert", signs / "RAIN.bvh", "-o", tmp_path / "s.srt")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "only a sentence" in printed
