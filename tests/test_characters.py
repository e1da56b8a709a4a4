"""A character is measured as Blender evaluates it, whatever its bones and meshes are like."""

import ctypes
import random

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.language import notation
from signlang.signlang_addon.signing.compose import compose
from support import characters
from support.playing import degrees_between, distance, play_armature

ASL = "demo-asl"
INHERITING = ("FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY")


def rig_of(armature):
    from signlang.signlang_addon.blender.rig.armature import Rig

    return Rig.of(armature)


def gap_at_contact(armature, gloss):
    """How far the hand is from the evaluated skin when the sign ends; negative inside."""
    from signlang.signlang_addon.blender.rig.posing import show_pose
    from support.meshes import Meshes

    rig, lexicon, meshes = rig_of(armature), signlang.open_lexicon(ASL), Meshes()
    timeline = compose(notation.parse(gloss, lexicon), lexicon, rig.body, signlang.Settings())
    show_pose(rig, timeline.clip()[[timeline.segments[1].end - 2]])
    meshes.at_frame(1)
    return meshes.gap(meshes.hand(".R"), meshes.body)


def as_rig(bpy, tmp_path, text="HELLO"):
    """Save the scene, sign with it as `--rig`, and open the result."""
    timeline = signlang.make(
        text, tmp_path / "s.blend", ASL, characters.save(tmp_path / "rig.blend")
    )
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "s.blend"))
    armatures = (thing for thing in bpy.context.scene.objects if thing.type == "ARMATURE")
    return next(thing for thing in armatures if thing.name.startswith("Signer")), timeline


@pytest.mark.parametrize("seed", range(3))
def test_joints_and_contacts_hold_on_any_inheritance_proportions_and_shape(seed, bpy, armature):
    chance = random.Random(seed)
    for bone in armature.pose.bones:
        bone.bone.use_inherit_rotation = chance.random() < 0.7
        bone.bone.use_local_location = chance.random() < 0.5
        bone.bone.inherit_scale = chance.choice(INHERITING)
        bone.rotation_mode = chance.choice(["QUATERNION", "XYZ", "ZXY"])
    for name in ("root", "chest", "head", "upper_arm.R", "forearm.L", "hand.R"):
        armature.pose.bones[name].scale = [chance.uniform(0.92, 1.1)] * 3
    for longer in (armature.pose.bones[name] for name in ("upper_arm.L", "forearm.R")):
        longer.scale.y *= chance.uniform(0.9, 1.15)
        for child in longer.children_recursive:
            child.bone.inherit_scale = chance.choice(["ALIGNED", "AVERAGE", "NONE"])
    armature.rotation_euler.z, armature.scale = (
        chance.uniform(-3, 3),
        [chance.uniform(0.9, 1.1)] * 3,
    )
    for name, bones in (("Head", characters.HEAD), ("Trunk", characters.TRUNK)):
        factors = [chance.uniform(0.9, 1.3) for _ in range(3)]
        characters.set_all(
            characters.add_morph(armature, name, bones, factors), chance.uniform(0.5, 1)
        )
    armature.id_data.update_tag()
    bpy.context.view_layer.update()

    for gloss in ("FATHER", "MY"):
        assert abs(gap_at_contact(armature, gloss)) < 0.01
    timeline = signlang.build_sentence(armature, "[neg: HELP@left] fs-AZ IX:left", ASL)
    assert characters.worst_miss(armature, timeline) < 0.005


@pytest.mark.parametrize("seed", range(4))
def test_any_pose_of_the_bones_is_read_as_blender_shows_it(seed, bpy, armature):
    chance, bones = np.random.default_rng(seed), armature.pose.bones
    for bone in bones:
        bone.bone.use_inherit_rotation, bone.bone.use_local_location = (
            chance.random(2) < 0.6
        ).tolist()
        bone.bone.inherit_scale = chance.choice(INHERITING)
        bone.scale = [chance.uniform(0.8, 1.2) if seed % 2 else 1] * 3
    rig = rig_of(armature)
    joints = list(range(len(bones)))
    turns, shifts = (
        chance.normal(size=(1, len(bones), 4)),
        chance.normal(0, 0.05, (1, len(bones), 3)),
    )
    turns /= distance(turns)[..., None]
    shifts *= np.array(rig.skeleton.movable)[:, None]
    for name, turn, shift in zip(rig.skeleton.names, turns[0], shifts[0], strict=True):
        bones[name].rotation_quaternion, bones[name].location = turn, shift
    clip, shown = rig.clip_from_bones(turns, shifts), play_armature(armature, [1]).at
    assert (
        distance([shown[n][0] for n in rig.skeleton.names], clip.world().positions[0]).max() < 1e-4
    )
    assert np.allclose(rig.bone_rotations(clip, joints), turns, atol=1e-4)
    assert np.allclose(rig.bone_locations(clip, joints), shifts, atol=1e-4)


def test_a_sentence_follows_changes_to_its_character(bpy, armature):
    signlang.build_sentence(armature, "FATHER", ASL)
    armature.data.bones["hand.R"].use_inherit_rotation = False
    by_slider(bpy, armature)
    timeline = signlang.workbench(armature).refresh()
    assert characters.worst_miss(armature, timeline) < 0.001
    assert timeline.body == rig_of(armature).body and timeline.body.measured
    assert armature.id_properties_ui("Size").as_dict()["default"] == 0


def test_bones_that_were_left_posed_do_not_lead_the_hands_astray(armature):
    bones = armature.pose.bones
    bones["root"].location, bones["root"].rotation_quaternion = (1, 2, 0), (0.8, 0, 0, 0.6)
    bones["clavicle.R"].location.y, bones["neck"].rotation_quaternion = 0.04, (0.96, 0.28, 0, 0)
    timeline = signlang.build_sentence(armature, "FATHER", ASL)
    assert characters.worst_miss(armature, timeline) < 0.001
    assert timeline.body.home[:2] == pytest.approx((1, 2), abs=1e-4)


def test_a_limb_that_would_stretch_is_refused_in_a_scene_and_mended_in_a_rig(
    bpy, armature, tmp_path
):
    armature.pose.bones["upper_arm.R"].scale.y = 1.2
    reach = distance(*(play_armature(armature, [1]).at[n][0] for n in ("upper_arm.R", "forearm.R")))
    with pytest.raises(signlang.SignLangError, match=r"'forearm\.R'.*Inherit Scale"):
        signlang.build_sentence(armature, "HELLO", ASL)
    assert not bpy.data.actions and not signlang.workbench(armature).stored.document.lines
    armature.scale.x = 1.1
    signer, timeline = as_rig(bpy, tmp_path)
    assert characters.worst_miss(signer, timeline) < 0.005
    assert reach < timeline.body.bone_length("rightUpperArm") < 1.1 * reach


def constrain(armature):
    """Inverse kinematics on both arms, one behind a slider, and a limit on a finger."""
    for side in "LR":
        reach = armature.pose.bones[f"forearm.{side}"].constraints.new("IK")
        reach.target, reach.subtarget, reach.chain_count = armature, "root", 2
    armature["FK"] = 0.0
    characters.drive(reach, "influence", armature, '["FK"]', "1 - x")
    limit = armature.pose.bones["index_02.R"].constraints.new("LIMIT_ROTATION")
    limit.use_limit_x = limit.use_limit_z = True


def test_constraints_and_drivers_of_a_rig_give_way_to_the_signs(bpy, armature, tmp_path):
    constrain(armature)
    assert characters.worst_miss(armature, signlang.build_sentence(armature, "fs-AB", ASL)) < 0.001
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    constrain(armature := signlang.add_signer())
    characters.drive(
        armature.pose.bones["middle_01.R"], "rotation_quaternion", armature, '["FK"]', index=1
    )
    signer, timeline = as_rig(bpy, tmp_path, "fs-AB")
    assert characters.worst_miss(signer, timeline) < 0.001


def test_a_finger_that_a_driver_turns_is_named(armature):
    characters.drive(
        armature.pose.bones["ring_01.R"], "rotation_quaternion", armature, "scale.x", index=1
    )
    with pytest.raises(signlang.SignLangError, match=r"driver turns the bone 'ring_01\.R'"):
        signlang.build_sentence(armature, "HELLO", ASL)


def by_morph(bpy, armature):
    characters.set_all(characters.add_morph(armature, "Head", characters.HEAD, 1.3), 1)


def by_slider(bpy, armature):
    armature["Size"] = 0.0
    for block in characters.add_morph(armature, "Head", characters.HEAD, 1.3):
        characters.drive(block, "value", armature, '["Size"]')
    assert rig_of(armature).body
    armature["Size"] = 1.0
    armature.update_tag()


def by_modifier(bpy, armature):
    swelling = bpy.data.objects["Body"].modifiers.new("Swell", "DISPLACE")
    swelling.vertex_group, swelling.mid_level, swelling.strength = "head", 0, 0
    assert rig_of(armature).body
    swelling.strength = 0.025


def by_nodes(bpy, armature):
    tree = bpy.data.node_groups.new("Forward", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Mesh", in_out=way, socket_type="NodeSocketGeometry")
    name = tree.interface.new_socket("Shift", socket_type="NodeSocketVector").identifier
    kinds = ("NodeGroupInput", "GeometryNodeSetPosition", "NodeGroupOutput")
    first, move, last = map(tree.nodes.new, kinds)
    tree.links.new(first.outputs[0], move.inputs[0])
    tree.links.new(first.outputs[1], move.inputs["Offset"])
    tree.links.new(move.outputs[0], last.inputs[0])
    head = tree.nodes.new("GeometryNodeInputNamedAttribute")
    head.inputs["Name"].default_value = "head"
    tree.links.new(head.outputs["Attribute"], move.inputs["Selection"])
    nodes = bpy.data.objects["Body"].modifiers.new("Forward", "NODES")
    nodes.node_group = tree
    assert rig_of(armature).body
    (getattr(nodes.properties.inputs, name).value if hasattr(nodes, "properties") else nodes[name])[
        1
    ] = -0.03
    nodes.id_data.update_tag()


def by_lattice(bpy, armature):
    cage = bpy.data.objects.new("Cage", bpy.data.lattices.new("Cage"))
    bpy.context.collection.objects.link(cage)
    body = bpy.data.objects["Body"]
    bend = body.modifiers.new("Cage", "LATTICE")
    bend.object, bend.vertex_group = cage, "head"
    body.modifiers.move(1, 0)
    assert rig_of(armature).body
    for point in cage.data.points:
        point.co_deform.y -= 0.03


def by_sculpting(bpy, armature):
    for block in characters.add_morph(armature, "Head", characters.HEAD, 1.3):
        mesh, points = block.id_data.user, characters.points_of(block.data)
        bpy.data.objects[mesh.name].shape_key_clear()
        mesh.vertices.foreach_set("co", points.ravel())
        mesh.update()


def by_scale(bpy, armature):
    armature.pose.bones["head"].scale = (1.2, 1.35, 1.3)
    armature.pose.bones["head"].keyframe_insert("scale")


@pytest.mark.parametrize(
    "grow", [by_morph, by_slider, by_modifier, by_nodes, by_lattice, by_sculpting, by_scale]
)
def test_the_thumb_touches_a_head_that_has_grown_since_the_last_build(grow, bpy, armature):
    before = rig_of(armature).body.surface.head.spot(np.array([0, -0.8, 0.3]))[0]
    grow(bpy, armature)
    kept = len(bpy.data.user_map())
    assert (
        rig_of(armature).body.surface.head.spot(np.array([0, -0.8, 0.3]))[0][1] < before[1] - 0.015
    )
    assert len(bpy.data.user_map()) == kept
    assert abs(gap_at_contact(armature, "FATHER")) < 0.008


def test_a_helmet_on_a_bone_is_part_of_the_head_unless_no_render_shows_it(bpy, armature):
    from signlang.signlang_addon.motion.vector import Y

    bare = rig_of(armature).body
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.17, location=(0, -0.07, 0))
    helmet = bpy.context.object
    helmet.parent, helmet.parent_type, helmet.parent_bone = armature, "BONE", "head"
    bpy.context.view_layer.update()
    body = rig_of(armature).body
    front = body.from_own(body.surface.head.spot(-Y)[0])
    assert distance(front, helmet.matrix_world.translation) == pytest.approx(0.17, abs=0.005)
    spares = bpy.data.collections.new("Spares")
    bpy.context.scene.collection.children.link(spares)
    bpy.context.collection.objects.unlink(helmet)
    spares.objects.link(helmet)
    spares.hide_render = True
    assert rig_of(armature).body == bare


@pytest.mark.parametrize("worn", ["cap", "top hat", "cap on a constraint", "cap on an empty"])
def test_a_hat_does_not_move_the_places_of_the_face(worn, bpy, armature):
    from signlang.signlang_addon.motion.vector import Y, Z

    def places():
        head = rig_of(armature).body.surface.head
        return np.array([head.spot(way)[0] for way in (-0.8 * Y - 0.89 * Z, -Y - 0.41 * Z)])

    bare, eye = places(), armature.data.bones["eye.L"].head_local
    skull = rig_of(armature).body.surface.head
    parts = [(0.09, 0.008, eye.y - 0.045, 0.06)] + [(0.1, 0.2, -0.02, 0.16)] * (worn == "top hat")
    for radius, depth, y, up in parts:
        bpy.ops.mesh.primitive_cylinder_add(radius=radius, depth=depth, location=(0, y, eye.z + up))
        hat = holder = bpy.context.object
        if worn == "cap on an empty":
            holder = hat.parent = bpy.data.objects.new("Holder", None)
            bpy.context.scene.collection.objects.link(holder)
        if " on " in worn:
            constraint = holder.constraints.new("CHILD_OF")
            constraint.target, constraint.subtarget = armature, "head"
        else:
            hat.vertex_groups.new(name="head").add(range(len(hat.data.vertices)), 1, "REPLACE")
            hat.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.context.view_layer.update()
    # The hat is measured where it is at rest, however the head is posed.
    armature.pose.bones["head"].rotation_quaternion = (0.9, 0.44, 0, 0)
    bpy.context.view_layer.update()
    assert distance(places(), bare).max() < 0.004
    assert rig_of(armature).body.surface.head is not skull


@pytest.mark.parametrize("eyes", [True, False])
@pytest.mark.parametrize(("tall", "brim"), [(0.1, 0), (0.3, 0.1)])
def test_a_hat_of_one_piece_with_the_head_does_not_move_them(tall, brim, eyes, bpy, armature):
    from signlang.signlang_addon.blender.rig.armature import store_bone_map
    from signlang.signlang_addon.lexicon.locations import body_place

    def places():
        bpy.context.view_layer.update()
        body = rig_of(armature).body
        return np.array([body_place(body, name, "right")[0] for name in ("chin", "nose", "eye")])

    bare, brow = places(), armature.data.bones["eye.L"].head_local.z + 0.05
    for mesh in (thing.data for thing in armature.children):
        for points in [
            mesh.vertices,
            *(k.data for k in getattr(mesh.shape_keys, "key_blocks", ())),
        ]:
            flat = np.empty(3 * len(points), np.float32)
            points.foreach_get("co", flat)
            co = flat.reshape(-1, 3)
            above = co[:, 2] - brow
            co[:, :2] *= 1 + 10 * brim * ((above > 0) & (above < 0.012))[:, None]
            co[:, 2] += tall * np.clip((above - 0.012) / 0.03, 0, 1)
            points.foreach_set("co", flat)
        mesh.update()
    if not eyes:
        store_bone_map(armature, {"leftEye": "", "rightEye": ""})
    assert distance(places(), bare).max() < (0.004 if eyes else 0.012)


def test_the_body_is_the_same_wherever_the_playhead_is(bpy, armature):
    characters.set_all(characters.add_morph(armature, "Head", characters.HEAD, 1.2), 1)
    breath, hand = (
        characters.add_morph(armature, "Breath", characters.TRUNK, 1.1)[0],
        armature.pose.bones["hand.L"],
    )
    body = rig_of(armature).body
    for frame, value in ((1, 0), (20, 1)):
        breath.value, hand.scale = value, [1 + value] * 3
        breath.keyframe_insert("value", frame=frame)
        hand.keyframe_insert("scale", frame=frame)
    signlang.build_sentence(armature, "[surprised: FATHER MOTHER]", ASL)
    for frame in (1, 12, 20, 33):
        bpy.context.scene.frame_set(frame)
        assert rig_of(armature).body is body


def test_only_the_character_is_judged_among_its_props(bpy, armature, tmp_path):
    from signlang.signlang_addon.blender.rig.armature import create_armature

    bpy.ops.object.armature_add()
    bpy.context.object.name, bpy.context.object.scale = "Bag", (-1, 2, 1)
    create_armature(rig_of(armature).skeleton, "A spare skeleton")
    signer, timeline = as_rig(bpy, tmp_path)
    assert characters.worst_miss(signer, timeline) < 0.001


def bends(played, frame, finger):
    """Degrees between the hand and a finger's middle bone."""
    along = (played.at[f"{n}:end"] - played.at[n] for n in ("hand.R", f"{finger}_02.R"))
    return degrees_between(*along)[frame]


@pytest.mark.parametrize("recorded", [False, True])
def test_the_ring_finger_stands_in_for_a_missing_little_finger(recorded, armature, tmp_path):
    for letter in "ISB" * recorded:
        signlang.make(letter, tmp_path / f"{letter}.bvh", ASL)
    characters.remove_bones(armature, "pinky")
    timeline = signlang.build_sentence(armature, "I S B", tmp_path if recorded else ASL)
    played = play_armature(armature, range(1, 1 + timeline.frames))
    i, s, b = (
        (each.start + each.end) // 2 for each in timeline.segments if each.gloss in ("I", "S", "B")
    )
    assert bends(played, i, "ring") < 35 and bends(played, b, "ring") < 35
    assert bends(played, i, "middle") > 110 and bends(played, s, "ring") > 110
    assert [warning for warning in timeline.warnings if "finger" in warning] == [
        "I may be misread: the rig's right hand has no little finger, so its ring finger stands in."
    ]


def test_a_rig_with_no_fingers_is_blamed_and_not_the_sign(armature):
    characters.remove_bones(armature, "thumb", "index", "middle", "ring", "pinky", "palm")
    warnings = [
        w for w in signlang.build_sentence(armature, "HELLO", ASL).warnings if "finger" in w
    ]
    assert warnings == ["The rig's right hand has no fingers, so it shows no handshapes."]


@pytest.mark.parametrize(
    ("extension", "name"),
    [("KHR_draco_mesh_compression", "Draco"), ("EXT_meshopt_compression", "meshopt")],
)
def test_compression_that_blender_cannot_undo_is_named(extension, name, bpy, monkeypatch, tmp_path):
    def compress(document):
        document["extensionsUsed"] = document["extensionsRequired"] = [extension]
        view = document["bufferViews"][0]
        if name == "Draco":
            packed = {"bufferView": 0, "attributes": {"POSITION": 0}}
            document["meshes"][0]["primitives"][0]["extensions"] = {extension: packed}
            del document["accessors"][0]["bufferView"]
        else:
            view["extensions"] = {
                extension: view | {"byteStride": 12, "count": 24, "mode": "ATTRIBUTES"}
            }

    bpy.ops.mesh.primitive_cube_add()
    path = characters.export_gltf(tmp_path / "packed.glb", compress)
    load = ctypes.cdll.LoadLibrary  # The decoder is missing here, even from a Blender that has one.
    monkeypatch.setattr(ctypes.cdll, "LoadLibrary", lambda library: load(f"{library}.missing"))
    with pytest.raises(signlang.SignLangError, match=f"packed.glb.*{name}.*decompress"):
        signlang.make("HELLO", tmp_path / "s.bvh", ASL, path)
