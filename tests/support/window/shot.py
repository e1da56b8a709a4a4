"""A shot with one character and a sentence: setting it up, selecting in it, and measuring it."""

from pathlib import Path

import bpy
import numpy as np

import signlang
from support.editing import keyed_curves, local_turn, poses, strips
from support.playing import distance, worst_gap

from . import buttons, screen
from .screen import DOPE, GRAPH, NLA, VIEW

SENTENCE = "HELLO HOUSE SCHOOL IX:HOUSE fs-ANNA"
MILLIMETRE = 1e-3


def bench():
    return signlang.workbench(bpy.context.scene.objects["Actor"])


def bone(role):
    return bench().armature.pose.bones[bench().bone_map()[role]]


def middle(index):
    return (bench().extent_of(index).start + bench().extent_of(index).end) // 2


def go_to(frame):
    bpy.context.scene.frame_set(frame)


def played(index=None):
    """The body's joints in an item or in the whole sentence. The playhead stays where it is."""
    frame, found = bpy.context.scene.frame_current, poses(bench(), index)
    go_to(frame)
    found.at = {role: found.at[name] for role, name in bench().bone_map().items()}
    return found


def plays_as(before, index=None):
    gap = worst_gap(played(index), before)
    assert gap < MILLIMETRE, f"It plays {gap * 1000:.1f} mm off."


def checks_agree():
    timeline = bench().last_timeline()[0]
    seen, shown = timeline.clip().world().positions, played().at
    for role in ("rightHand", "rightIndexDistal", "leftHand"):
        gap = distance(seen[:, timeline.body.roles[role]], shown[role]).max()
        assert gap < MILLIMETRE, f"The checks see {role} {gap * 1000:.1f} mm off."


def turn_at(frame, role="rightLowerArm"):
    return local_turn(bpy, bench().armature, frame, bone(role).name)


def degrees(first, second):
    angle = np.degrees(first.rotation_difference(second).angle)
    return min(angle, 360 - angle)


def turn_curves():
    return [curve for curve in keyed_curves(bench()) if "rotation" in curve.data_path]


def key_frames():
    return sorted({key.co.x for curve in turn_curves() for key in curve.keyframe_points})


def select_bone(chosen):
    for own in bench().armature.pose.bones:
        own.select = own == chosen
    bench().armature.data.bones.active = chosen.bone
    for collection in chosen.bone.collections:
        collection.is_visible = True


def select_keys(chosen=lambda frame: True):
    for key in (key for curve in keyed_curves(bench()) for key in curve.keyframe_points):
        key.select_control_point = key.select_left_handle = key.select_right_handle = chosen(
            key.co.x
        )


def strip_of(index, part="main"):
    owner = f"{bench().uid(index)}/{part}"
    return next(s for s in strips(bench().armature) if s.action.get("signlang_owner") == owner)


def select_strip(chosen):
    for animation in (thing.animation_data for thing in (*bpy.data.objects, *bpy.data.shape_keys)):
        for track in animation.nla_tracks if animation else ():
            for own in track.strips:
                own.select = own == chosen
                if own.select:
                    animation.nla_tracks.active = track


def tweak(chosen):
    select_strip(chosen)
    yield from screen.keys_in(NLA, "TAB")
    assert chosen.id_data.animation_data.use_tweak_mode


def correct(frame, role="rightLowerArm", strokes="R X X 20 RET I"):
    """Turn a bone about its own X axis and key it."""
    go_to(frame)
    select_bone(bone(role))
    yield from screen.keys_in(VIEW, strokes)


def choose(index):
    bpy.context.scene.signlang_editor.row = index


def retype(old, new):
    text = bench().text.replace(old, new, 1)
    yield from buttons.fill("text", text)
    assert bench().text == text, bench().stored.refusal or bench().text


def load(name):
    bpy.ops.wm.open_mainfile(filepath=str(Path(name).resolve()))
    yield
    yield from buttons.show_tab("Sign")
    yield from screen.settled()


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).resolve()))


def reopen():
    save("saved.blend")
    yield from load("saved.blend")


def _add(path):
    """Bring in a character's file or, without one, link the bundled signer and override it."""
    bpy.data.batch_remove(bpy.data.objects)
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path)
    elif path.endswith(".blend"):
        with bpy.data.libraries.load(path) as (_, wanted):
            wanted.objects = ["rig"]
        bpy.context.scene.collection.objects.link(wanted.objects[0])
        bpy.data.batch_remove(bpy.data.texts)  # Blender would ask whether to run Rigify's panels.
    else:
        signlang.add_signer().name = "Actor"
    armature = next(thing for thing in bpy.context.scene.objects if thing.type == "ARMATURE")
    armature.name = "Actor"
    if not any(child.type == "MESH" for child in armature.children):
        bpy.ops.mesh.primitive_cube_add(size=0.1)
        bpy.context.object.parent = armature
    meshes = [child for child in armature.children if child.type == "MESH"]
    for mesh in meshes:  # Drawing and deforming them is slow without a graphics card.
        mesh.display_type = "BOUNDS"
        for modifier in mesh.modifiers:
            modifier.show_viewport = False
    body = max(meshes, key=lambda mesh: len(mesh.data.vertices))
    body.name = "Skin"
    for name in ("Basis", "browInnerUp", "browOuterUpLeft", "browOuterUpRight", "cheekPuff"):
        if not body.data.shape_keys or name not in body.data.shape_keys.key_blocks:
            body.shape_key_add(name=name).value = 0
    head = bone("head")
    head["squash"] = 0.25
    head.property_overridable_library_set('["squash"]', True)
    if path == "linked":
        link_instead([armature, *meshes], "library.blend")


def link_instead(things, name):
    """Move a character to a file of its own, link it from there, and override it."""
    group, library = bpy.data.collections.new(Path(name).stem), str(Path(name).resolve())
    for thing in things:
        group.objects.link(thing)
    bpy.data.libraries.write(library, {group})
    bpy.data.batch_remove([group, *things])
    bpy.data.orphans_purge(do_recursive=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = [Path(name).stem]
    wanted.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)


def _arrange_editors():
    """The viewport on the left, and beside it the NLA editor, the Dope Sheet and the Graph Editor."""
    for kind in ("OUTLINER", "PROPERTIES", DOPE):
        with screen.inside(kind):
            bpy.ops.screen.area_close()
        yield 0.1
    for split, new, direction, share in (
        (VIEW, NLA, "VERTICAL", 0.51),
        (NLA, DOPE, "HORIZONTAL", 0.6),
        (NLA, GRAPH, "HORIZONTAL", 0.4),
    ):
        with screen.inside(split):
            bpy.ops.screen.area_split(direction=direction, factor=share)
        yield 0.1
        screen.window().screen.areas[-1].type = new
        yield 0.1
    space = screen.area(VIEW).spaces[0]
    space.shading.type, space.overlay.show_floor, space.show_gizmo = "WIREFRAME", False, False
    for kind in (NLA, DOPE, GRAPH):
        with screen.inside(kind):
            screen.area(kind).spaces[0].show_region_ui = False


def set_up(character):
    """Type the sentence for a character, and save the shot that each habit starts from."""
    preferences = bpy.context.preferences
    preferences.view.ui_scale, preferences.view.smooth_view = 0.75, 0
    preferences.system.viewport_aa, preferences.filepaths.save_version = "OFF", 0
    yield from _arrange_editors()
    with screen.inside(VIEW):
        _add(character)
        bpy.context.view_layer.objects.active = bench().armature
        bench().armature.select_set(True)
        bpy.ops.signlang.import_signs(directory=str(Path("lexicon").resolve()))
        bpy.ops.signlang.view(part="body")
    yield from buttons.show_tab("Sign")
    yield from buttons.fill("text", SENTENCE)
    assert bench().text == SENTENCE, bench().stored.refusal
    with screen.inside(VIEW):  # The habits compare a sign with itself beside other neighbours.
        bench().configure(liveliness=0, overlap=False)
    yield from screen.keys_in(VIEW, "ctrl+TAB")
    assert bench().armature.mode == "POSE"
    yield from screen.keys_in(NLA, "HOME")
    save("shot.blend")
