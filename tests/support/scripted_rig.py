"""A rig whose Python leaves marker files, used with auto-run on or off: `-- FOLDER on|off`."""

import importlib.util
import os
import sys
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parents[2]
spec = importlib.util.spec_from_file_location("signlang", ROOT / "__init__.py")
signlang = sys.modules["signlang"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(signlang)
folder, allowed = Path(sys.argv[-2]), sys.argv[-1] == "on"
marks = folder / "marks"
os.chdir(folder)  # an expression is too short for a whole path


def marking(name):
    return f"open('marks/{name}', 'w').close() or 0"


def drive(owner, path, name):
    curve = owner.driver_add(path)
    (curve[0] if isinstance(curve, list) else curve).driver.expression = marking(name)


def start(scripts=False):
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    bpy.context.preferences.filepaths.use_scripts_auto_execute = scripts


def report(step):
    print("ran", step, *sorted(os.listdir(marks)), flush=True)
    for mark in marks.iterdir():
        mark.unlink()


def make_rig():
    start()
    drive(bpy.data.objects.new("Linked", None), "location", "linked")
    bpy.data.libraries.write(str(folder / "parts.blend"), set(bpy.data.objects))
    start()
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests/fixtures/format-1/scene.blend"))
    armature, face, scene = bpy.data.objects["Signer"], bpy.data.objects["Face"], bpy.context.scene
    with bpy.data.libraries.load(str(folder / "parts.blend"), link=True) as (_, wanted):
        wanted.objects = ["Linked"]
    face.constraints.new("COPY_SCALE").target = wanted.objects[0]
    scene.collection.objects.link(wanted.objects[0])
    drive(armature.pose.bones[0], "bbone_easein", "bone")
    drive(face.data.shape_keys, "eval_time", "key")
    face.data.materials.append(bpy.data.materials.new("Skin"))
    scene.world = bpy.data.worlds.new("Sky")
    for name, block in (("material", face.data.materials[0]), ("world", scene.world)):
        block.use_nodes = True
        shader = next(node for node in block.node_tree.nodes if node.outputs)
        drive(shader.inputs[0], "default_value", name)
    drive(scene, "gravity", "scene")
    armature["ui"] = text = bpy.data.texts.new("ui.py")
    text.write(marking("text"))
    text.use_module = True
    face.driver_add("pass_index").driver.expression = "3 ** 2 % 7"
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "rig.blend"))


make_rig()
marks.mkdir()
signlang.register()
from signlang.signlang_addon.blender.rig import scripts  # noqa: E402

for fresh in (False, True):
    start(allowed)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "empty.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "empty.blend"), use_scripts=allowed)
    outputs = [folder / f"{fresh}.blend", folder / "s.json"]
    signlang.make("A", outputs, rig=folder / "rig.blend", fresh_file=fresh)
    report("as a rig:")
    bpy.ops.wm.open_mainfile(filepath=str(outputs[0]), use_scripts=True)
    bpy.context.scene.frame_set(2)
    report("in our output:")
    face = bpy.data.objects["Face"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    print("kept", face.pass_index, face.constraints[0].target.name)
print(*scripts.switched_off(Path("rig.blend")))

# The preference is on, but this file is not trusted, and nothing has yet tried to run.
start(True)
bpy.ops.wm.open_mainfile(filepath=str(folder / "True.blend"), use_scripts=False)
hidden = bpy.data.objects.new("Hidden", None)
drive(hidden, "location", "hidden")
print("distrusted", not scripts.are_running())

start(allowed)
bpy.ops.wm.open_mainfile(filepath=str(folder / "rig.blend"), use_scripts=allowed)
bpy.context.scene.frame_set(2)
print("trusted", scripts.are_running())
report("when opened by Blender:")
os._exit(0)
