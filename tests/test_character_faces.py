"""The face plays on people's own characters: through drivers, a VRM's binds and library links."""

import numpy as np
import pytest

import signlang
from support import characters

ASL, SENTENCE = "demo-asl", "[q: FATHER] [sad: MOTHER]"


def shown(bpy, end=70, mesh="Body"):
    """Each shape key's evaluated value in every other frame."""
    rows = []
    for frame in range(1, end, 2):
        bpy.context.scene.frame_set(frame)
        key = bpy.context.scene.objects[mesh].data.shape_keys
        blocks = key.evaluated_get(bpy.context.evaluated_depsgraph_get()).key_blocks
        rows.append([block.value for block in blocks])
    return dict(zip(blocks.keys(), np.array(rows).T, strict=True))


@pytest.fixture
def plain(bpy):
    """The face of the bundled signer as it comes."""
    signlang.build_sentence(signlang.add_signer(), SENTENCE, ASL)
    values = shown(bpy)
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    bpy.context.scene.render.fps = 30
    assert values["browInnerUp"].max() > 0.8
    return values


def worst_difference(first, second):
    return max(np.abs(first[name] - second[name]).max() for name in first)


def all_blocks(bpy):
    return [block for key in bpy.data.shape_keys for block in key.key_blocks[1:]]


def by_sliders(bpy, armature):
    for block in all_blocks(bpy):
        armature[block.name] = 0.0
        armature.id_properties_ui(block.name).update(default=1.0)  # as Blender's New button has it
        characters.drive(block, "value", armature, f'["{block.name}"]')


def by_a_chain(bpy, armature):
    """Percentages on a bone drive the armature's data, that the body's keys, and those the others."""
    head, body = armature.pose.bones["head"], bpy.data.objects["Body"].data.shape_keys
    for block in all_blocks(bpy):
        name, path = block.name, f'["{block.name}"]'
        if block.id_data == body:
            head[name] = armature.data[name] = 0.0
            characters.drive(armature.data, path, armature, head.path_from_id() + path, "x / 100")
            characters.drive(block, "value", armature.data, path)
        elif name in body.key_blocks:
            characters.drive(block, "value", body, f"key_blocks{path}.value")


def by_bones(bpy, armature):
    """One bone slides two ways for two keys, and another turns."""
    for name in ("brows", "lips"):
        characters.add_bone(armature, name)
    for block in all_blocks(bpy):
        ways = {
            "browInnerUp": ("brows", "LOC_Y", "x / 0.02"),
            "mouthShrugLower": ("brows", "LOC_X", "-x * 40"),
            "viseme_FF": ("brows", "LOC_X", "x * 40"),
            "viseme_aa": ("lips", "ROT_X", "x * x * 4 * (x > 0)"),
        }
        if block.name in ways:
            bone, kind, expression = ways[block.name]
            characters.drive(
                block, "value", armature, "", expression, bone_target=bone, transform_type=kind
            )


def by_another_key(bpy, armature):
    body = bpy.data.objects["Body"].data.shape_keys
    for block in all_blocks(bpy):
        if block.id_data != body and block.name in body.key_blocks:
            characters.drive(block, "value", body, f'key_blocks["{block.name}"].value')


@pytest.mark.parametrize("rig", [by_sliders, by_a_chain, by_bones, by_another_key])
def test_driven_shape_keys_play_through_their_controls(rig, plain, bpy, armature):
    rig(bpy, armature)
    for text in ("HELLO", SENTENCE):
        assert not signlang.build_sentence(armature, text, ASL).warnings
    assert worst_difference(plain, shown(bpy)) < 0.03
    brows = shown(bpy, mesh="Brows")
    assert np.allclose(brows["browInnerUp"], plain["browInnerUp"], atol=0.03)


def test_keys_that_follow_the_body_are_named_and_the_body_is_left_alone(bpy, armature):
    for block in (block for block in all_blocks(bpy) if block.name.startswith("viseme")):
        characters.drive(block, "value", armature, bone_target="neck", transform_type="ROT_X")
    timeline = signlang.build_sentence(armature, "FATHER", ASL)
    assert "driven by nothing that can be keyed, for: mouthing." in timeline.warnings[0]
    assert characters.worst_miss(armature, timeline) < 0.001


@pytest.mark.parametrize("rig", [None, by_sliders])
def test_the_face_of_a_library_override_plays_and_is_saved(rig, plain, bpy, armature, tmp_path):
    if rig:
        rig(bpy, armature)
        for block in all_blocks(bpy):
            armature.id_properties_ui(block.name).update(default=0.0)
            armature.property_overridable_library_set(f'["{block.name}"]', True)
    group = bpy.data.collections.new("Character")
    bpy.context.scene.collection.children.link(group)
    for thing in bpy.context.scene.objects[:]:
        group.objects.link(thing)
    characters.save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Character"]
    wanted.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    linked = bpy.context.scene.objects["Signer"]
    linked.override_library.is_system_override = False

    if not rig:  # As a rig, it shares its library with the open file, which must come to no harm.
        signlang.make(SENTENCE, tmp_path / "s.blend", ASL, characters.save(tmp_path / "rig.blend"))
    bpy.context.scene.render.fps = 30
    assert not signlang.build_sentence(linked, SENTENCE, ASL).warnings
    bpy.ops.wm.open_mainfile(filepath=str(characters.save(tmp_path / "shot.blend")))
    assert worst_difference(plain, shown(bpy)) < 0.01
    if not rig:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "s.blend"))
        (body,) = (t for t in bpy.context.scene.objects if t.name.startswith("Body"))
        assert worst_difference(plain, shown(bpy, mesh=body.name)) < 0.01


def vrm_0(document, body, morphs):
    mesh = document["nodes"][body]["mesh"]
    groups = [
        {
            "presetName": preset,
            "binds": [{"mesh": mesh, "index": morphs[key], "weight": 100 * weight}],
        }
        for preset, key, weight in (("a", "1", 0.8), ("sorrow", "2", 1), ("joy", "none", 1))
    ]
    document["extensions"] = {"VRM": {"blendShapeMaster": {"blendShapeGroups": groups}}}


def vrm_1(document, body, morphs):
    presets = {
        preset: {"morphTargetBinds": [{"node": body, "index": morphs[key], "weight": weight}]}
        for preset, key, weight in (("aa", "1", 0.8), ("sad", "2", 1), ("happy", "none", 1))
    }
    document["extensions"] = {"VRMC_vrm": {"expressions": {"preset": presets}}}


def only_keys(bpy, names):
    """Give the body and the teeth shape keys of these names, and no mesh any others."""
    for thing in (thing for thing in bpy.data.objects if thing.type == "MESH"):
        thing.shape_key_clear()
        for name in ("Basis", *names) if thing.name in ("Body", "Teeth") else ():
            block = thing.shape_key_add(name=name)
            block.value, block.data[0].co.x = 0, block.data[0].co.x + 0.001 * (name != "Basis")


@pytest.mark.parametrize("version", [vrm_0, vrm_1])
def test_a_vrms_binds_come_before_the_names_of_its_keys(version, plain, bpy, armature, tmp_path):
    def bind(document):
        body = next(i for i, node in enumerate(document["nodes"]) if node["name"] == "Body")
        version(document, body, {"1": 1, "2": 2, "none": 9})

    only_keys(bpy, ["viseme_aa", "1", "2"])
    signlang.make(
        SENTENCE, tmp_path / "s.blend", ASL, characters.export_gltf(tmp_path / "a.vrm", bind)
    )
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "s.blend"))
    names = {thing.name.partition(".")[0]: thing.name for thing in bpy.context.scene.objects}
    body, teeth = (shown(bpy, mesh=names[mesh]) for mesh in ("Body", "Teeth"))
    assert np.allclose(body["1"], 0.8 * plain["viseme_aa"], atol=0.01) and body["1"].max() > 0.4
    assert body["2"].max() == pytest.approx(1)
    assert not body["viseme_aa"].any() and not teeth["1"].any()


@pytest.mark.parametrize("prefix", ["vrc.", "model:blendShape1.vrc_"])
def test_vrchat_visemes_and_blinks_are_found(prefix, bpy, armature):
    visemes = ("pp", "ff", "th", "dd", "kk", "ch", "ss", "nn", "rr", "aa", "ee", "ih", "oh", "ou")
    only_keys(
        bpy, [f"{prefix}v_{v}" for v in visemes] + [f"{prefix}blink_{s}" for s in ("left", "right")]
    )
    assert not signlang.build_sentence(armature, "FATHER HELLO .", ASL).warnings
    values = shown(bpy, 90)
    assert min(values[prefix + name].max() for name in ("v_aa", "v_ff", "v_ee", "blink_left")) > 0.4
