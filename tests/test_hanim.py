"""H-Anim, written for other viewers and read as a rig."""

import gzip
import random
from xml.etree import ElementTree

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.formats import hanim
from signlang.signlang_addon.formats.hanim.names import names_by_role
from support.damage import damaged
from support.playing import distance, play_armature, sign
from support.viewers import farthest, skin_at, x_ite, z_up


def numbers(element, name, width):
    return np.array(element.get(name, "").split(), float).reshape(-1, width)


def skinned(path, moment):
    """The skin, by H-Anim's formula, from the viewer's joints and weights."""
    root = ElementTree.parse(path).getroot()
    points = numbers(root.find(".//HAnimHumanoid/Coordinate"), "point", 3)
    for displacer in root.iter("HAnimDisplacer"):
        offsets = numbers(displacer, "displacements", 3) * moment["weights"][displacer.get("name")]
        points[numbers(displacer, "coordIndex", 1)[:, 0].astype(int)] += offsets
    posed = np.zeros_like(points)
    for joint in root.iterfind(".//HAnimJoint[@skinCoordIndex]"):
        own = numbers(joint, "skinCoordIndex", 1)[:, 0].astype(int)
        matrix = np.reshape(moment["joints"][joint.get("name")]["matrix"], (4, 4))
        posed[own] += numbers(joint, "skinCoordWeight", 1) * (
            points[own] @ matrix[:3, :3] + matrix[3, :3]
        )
    return z_up(posed)


@pytest.mark.parametrize("suffix", [".x3d", ".wrl"])
def test_x_ite_plays_the_same_poses_and_face(suffix, bpy, signer, signs, tmp_path):
    for name in ("Top", "Trousers", "Hair", "Teeth", "Tongue", "Lashes"):  # drawing them is slow
        bpy.data.objects.remove(bpy.data.objects[name])
    signer.location, signer.rotation_euler.z = (1, 2, 0), 0.8
    bpy.context.view_layer.update()
    timeline = signlang.build_sentence(signer, "[q: NAHA IX RAIN]", signs)
    path, frames = tmp_path / f"s{suffix}", np.array([timeline.frames - 25])
    signlang.export(signer, path)
    moments = x_ite(path, tmp_path / "seen.png", frames / (timeline.frames - 1))

    expected = play_armature(signer, frames + 1)
    for role, bone in timeline.body.bone_names().items():
        seen = z_up([moment["joints"][names_by_role()[role][0]]["at"] for moment in moments])
        assert distance(seen, expected.at[bone]).max() < 1e-4, role
    skin, last = skin_at(bpy, int(frames[-1]) + 1), moments[-1]
    assert last["weights"]["browInnerUp_action"] > 0.5
    if suffix == ".x3d":
        assert farthest(skinned(path, last), skin) < 1e-4
    else:  # the script has raised the brows
        skull = z_up(last["points"]["skull"])
        assert farthest(skull[skull[:, 2] > expected.at["eye.L"][-1, 2]], skin) < 5e-4
    red, _, blue = np.moveaxis(
        np.array(pytest.importorskip("PIL.Image").open(tmp_path / "seen.png").convert("RGB"), int),
        -1,
        0,
    )
    assert 0.01 < (red > blue + 30).mean() < 0.2


@pytest.mark.parametrize("suffix", [".x3d", ".wrl"])
def test_the_signer_comes_back_as_a_rig(suffix, bpy, signs, tmp_path):
    path = tmp_path / f"s{suffix}"
    original = signlang.make("[q: NAHA]", path, signs).body
    assert bpy.ops.signlang.import_hanim(filepath=str(path)) == {"FINISHED"}
    armature = bpy.context.object
    timeline = signlang.build_sentence(armature, "[q: NAHA]", signs)
    assert timeline.body.roles.keys() == original.roles.keys()
    assert not timeline.warnings
    for role in ("rightUpperArm", "leftIndexDistal", "rightThumbDistal"):
        assert timeline.body.bone_length(role) == pytest.approx(
            original.bone_length(role), abs=1e-4
        )
    hand = play_armature(armature, [25]).at["r_middle3"]
    assert farthest(hand, skin_at(bpy, 25)) < 0.01
    assert sum(bool(image.size[0]) for image in bpy.data.images) == 4

    # The standard joints are in H-Anim's neutral pose, whatever the skin's.
    if suffix == ".x3d":
        joints = ElementTree.parse(path).iterfind(".//HAnimJoint[@center]")
        at = {joint.get("name"): numbers(joint, "center", 3)[0] for joint in joints}
        assert np.allclose(at["l_wrist"][::2], at["l_shoulder"][::2], atol=1e-4)
        assert at["l_index1"][2] > at["l_pinky1"][2] and at["l_shoulder"][0] > 0


def figure(version=1):
    """A humanoid of segments in H-Anim's neutral pose, as VRML97 from a text editor."""

    def joint(name, at, *inner):
        place = " ".join(f"{part:.3f}" for part in at)
        shape = f"Transform {{ translation {place} children USE Ball }}"
        return (
            f'DEF hanim_{name} Joint {{ name "{name}" center {place} # the joint\n'
            f'children [ Segment {{ name "{name}_part" children {shape} }}, {" ".join(inner)} ] }}\n'
        )

    def chain(roles, start, step, *inner):
        names = names_by_role()[roles[0]]
        below = [chain(roles[1:], np.add(start, step), step, *inner)] if roles[1:] else inner
        return joint(names[0] if version == 1 or len(names) < 3 else names[2], start, *below)

    arms, legs = [], []
    for side, x in (("left", 1), ("right", -1)):
        thumb = [f"{side}Thumb{bone}" for bone in ("Metacarpal", "Proximal", "Distal")]
        digits = [chain(thumb, (0.19 * x, 0.86, 0.025), (0, -0.028, 0.02))]
        for place, finger in enumerate(("Index", "Middle", "Ring", "Little")):
            bones = [side + finger + bone for bone in ("Proximal", "Intermediate", "Distal")]
            digits.append(chain(bones, (0.2 * x, 0.79, 0.03 - 0.02 * place), (0, -0.03, 0)))
        arm = [side + bone for bone in ("UpperArm", "LowerArm", "Hand")]
        arms.append(chain(arm, (0.2 * x, 1.44, 0), (0, -0.28, 0), *digits))
        leg = [side + bone for bone in ("UpperLeg", "LowerLeg", "Foot")]
        legs.append(chain(leg, (0.09 * x, 0.9, 0), (0, -0.42, 0)))
    trunk = joint("vl5", (0, 1.05, 0), joint("skullbase", (0, 1.62, 0)), *arms)
    return f"""#VRML V2.0 utf8
PROTO Joint [ exposedField SFVec3f center 0 0 0 exposedField MFNode children [] ]
  {{ Transform {{ center IS center children IS children }} }}
EXTERNPROTO Segment [ exposedField MFNode children ] [ "segment.wrl" ]
Switch {{ choice DEF Ball Shape {{
  appearance Appearance {{ material Material {{ diffuseColor 1, .5, 0 }} }}
  geometry Sphere {{ radius 1e-2 }} }} }}
DEF Walker Script {{ field SFNode me USE Walker url "javascript: function f() {{ return '}}'; }}" }}
Humanoid {{ humanoidBody [
  {joint("HumanoidRoot", (0, 0.95, 0), joint("sacroiliac", (0, 0.93, 0), *legs), trunk)} ]
  joints [ USE hanim_HumanoidRoot, USE hanim_vl5 ] }}
ROUTE Walker.out TO hanim_vl5.set_rotation
"""


@pytest.mark.parametrize("version", [1, 2])
def test_a_figure_of_segments_signs_and_points(version, bpy, signs, tmp_path):
    (tmp_path / "f.wrl").write_bytes(gzip.compress(figure(version).encode()))
    signed = sign("NAHA IX", signs, tmp_path, tmp_path / "f.wrl")
    bones, (point,) = signed.timeline["bones"], signed.segments("point")
    assert bones["rightRingDistal"] == ("r_ring3", "r_carpal_distal_interphalangeal_4")[version - 1]
    assert distance(signed["rightHand"], signed["rightLowerArm"]) == pytest.approx(0.28, abs=1e-4)
    assert signed.aim(point, np.array(point["target"]))[0] < 0.01


X3D = """<X3D><head><unit category='length' name='cm' conversionFactor='0.01'/></head><Scene>
<HAnimHumanoid jointBindingPositions='0 -100 0'>
 <Coordinate DEF='P' containerField='skinCoord' point='0 100 0, 10 100 0, 10 110 0, 0 110 0'/>
 <HAnimJoint DEF='R' containerField='skeleton' name='humanoid_root' translation='0 100 0'
   rotation='0 0 1 1.5707963' skinCoordIndex='0 1 2 3' skinCoordWeight='1 1 1 1'>
  <ProtoInstance name='Joint'><fieldValue name='name' value='vl5'/>
   <fieldValue name='center' value='20 0 0'/><fieldValue name='children'>
    <Shape><Appearance><ImageTexture url='"secret.png"'/></Appearance><Box size='2 2 2'/></Shape>
    <Inline url='"other.x3d"'/></fieldValue></ProtoInstance></HAnimJoint>
 <Shape containerField='skin'><IndexedTriangleStripSet index='0 1 3 2'><Coordinate USE='P'/>
  </IndexedTriangleStripSet></Shape>
 <HAnimJoint USE='R' containerField='joints'/>
</HAnimHumanoid></Scene></X3D>"""


def test_units_bindings_and_prototypes_count_and_no_other_file_is_read(tmp_path):
    (tmp_path / "f.x3d").write_text(X3D)
    (tmp_path / "other.x3d").write_text(X3D)
    pytest.importorskip("PIL.Image").new("RGB", (2, 2)).save(tmp_path / "secret.png")
    skeleton, _, skin, (warning,) = hanim.read(tmp_path / "f.x3d")
    assert skeleton.names == ("humanoid_root", "vl5")
    assert np.allclose(skeleton.offsets, [[0, 0, 1], [0, 0, 0.2]], atol=1e-6)
    assert np.allclose(
        skin.points[:4], [[0, 0, 1], [0, 0, 1.1], [-0.1, 0, 1.1], [-0.1, 0, 1]], atol=1e-6
    )
    assert np.allclose(np.ptp(skin.points[4:], axis=0), 0.02)
    a, b, c = skin.points[skin.patches[-1].triangles].swapaxes(0, 1)
    assert np.allclose(np.cross(b - a, c - a), [0, -0.01, 0], atol=1e-6)
    assert "secret.png" in warning and "Inline" in warning
    assert not any(patch.picture for patch in skin.patches)


def test_a_figure_that_was_saved_in_a_pose_rests_as_it_was_modelled(tmp_path):
    posed = figure().replace('name "r_elbow"', 'name "r_elbow" rotation 1 0 0 -1.2')
    posed = posed.replace(
        'name "HumanoidRoot"', 'name "HumanoidRoot" translation 3 1 0 rotation 0 1 1 1'
    )
    for name, text in (("rest.wrl", figure()), ("posed.wrl", posed)):
        (tmp_path / name).write_text(text)
    rest, saved = (hanim.read(tmp_path / name) for name in ("rest.wrl", "posed.wrl"))
    assert posed.count("rotation") == figure().count("rotation") + 2
    assert saved.skeleton == rest.skeleton and np.allclose(saved.skin.points, rest.skin.points)


def with_geometry(geometry, folder):
    (folder / "f.wrl").write_text(figure().replace("Sphere { radius 1e-2 }", geometry))
    return folder / "f.wrl"


RED, GREEN, BLUE = np.eye(3).tolist()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("colorPerVertex FALSE colorIndex [2 0]", [BLUE] * 6 + [RED] * 3),
        ("colorPerVertex FALSE", [RED] * 6 + [GREEN] * 3),
        ("colorIndex [2 2 2 1 -1 0 1 0]", [BLUE] * 5 + [GREEN, RED, GREEN, RED]),
        ("", [RED, GREEN, BLUE, RED, BLUE, RED, RED, GREEN, GREEN]),
    ],
    ids=["faces by index", "faces", "corners by index", "points"],
)
def test_faces_and_corners_keep_their_colours(fields, expected, bpy, tmp_path):
    faces = f"""IndexedFaceSet {{ {fields} coordIndex [0 1 2 3 -1 0 1 4]
        coord Coordinate {{ point [0 0 0, .01 0 0, .01 .01 0, 0 .01 0, 0 0 .01] }}
        color Color {{ color [1 0 0, 0 1 0, 0 0 1, 1 0 0, 0 1 0] }} }}"""
    signlang.add_hanim(with_geometry(faces, tmp_path))
    armature = bpy.context.object
    corners = armature.children[0].data.color_attributes[0].data
    assert np.allclose([corner.color[:3] for corner in corners[:9]], expected)
    bpy.context.scene.frame_end = 2
    signlang.export(armature, tmp_path / "again.x3d")
    assert np.allclose(
        hanim.read(tmp_path / "again.x3d").skin.patches[0].colours[:3].reshape(-1, 3), expected
    )


@pytest.mark.parametrize(
    ("fields", "sizes", "volume"),
    [
        ("", (2, 2, 1), 4),
        ("spine [0 0 0, 3 0 0] scale [.5 1]", (3, 2, 1), 6),
        ("spine [0 0 0, 0 1 0, 0 2 0] scale [1 1, 1 1, 0 0]", (2, 2, 2), 4 + 4 / 3),
        ("spine [0 0 0, 0 4 0, 4 4 0] scale [1 1, 1.4142 1, 1 1]", (5, 2, 5), 32),
    ],
)
def test_an_extrusion_is_a_closed_body_along_its_spine(fields, sizes, volume, tmp_path):
    _, _, skin, warnings = hanim.read(with_geometry(f"Extrusion {{ {fields} }}", tmp_path))
    corners = skin.points[skin.patches[0].triangles]
    assert np.ptp(corners, axis=(0, 1)) == pytest.approx(sizes, abs=1e-3) and not warnings
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(volume, abs=1e-2)


DOUBLING = "".join(f"DEF G{n + 1} Group {{ children [ USE G{n} USE G{n} ] }}" for n in range(60))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("f.x3d", '<!DOCTYPE X3D [<!ENTITY e SYSTEM "other.txt">]><X3D>&e;</X3D>', "entity 'e'"),
        ("f.x3d", "<Group>" * 5000 + "</Group>" * 5000, "nested too deeply"),
        ("f.x3d", X3D.replace("index='0 1 3 2'", "index='0 1 9'"), "uses point 9"),
        ("f.x3d", X3D.replace("20 0 0", "20 nan 0"), "center of the Joint 'vl5'"),
        ("f.x3d", X3D, "no human skeleton"),
        ("f.x3d", X3D.replace("vl5", "skullbase"), "no human skeleton"),
        ("f.wrl", "#VRML V1.0 ascii\n", "not VRML97"),
        ("f.wrl", "#VRML V2.0 utf8\nGroup { children [\nShape {", "line 3"),
        ("f.wrl", '#VRML V2.0 utf8\nInline { url "other.wrl" }', "no H-Anim joints"),
        ("f.wrl", "#VRML V2.0 utf8\nDEF G0 Group {}" + DOUBLING, "limit"),
    ],
    ids=range(10),
)
def test_a_bad_figure_is_refused_and_adds_nothing(name, text, cause, bpy, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(signlang.SignLangError, match=f"{name}.*{cause}"):
        signlang.add_hanim(tmp_path / name)
    assert not bpy.data.objects


@pytest.mark.parametrize("name", ["f.x3d", "f.wrl"])
def test_damaged_files_give_a_figure_or_our_own_error(name, tmp_path):
    chance, outcomes = random.Random(7), set()
    whole = (X3D if name == "f.x3d" else figure()).encode()
    for _ in range(100):
        (tmp_path / name).write_bytes(damaged(whole, chance))
        try:
            outcomes.add(bool(np.isfinite(hanim.read(tmp_path / name).skin.points).all()))
        except signlang.SignLangError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}
