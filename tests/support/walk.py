"""A new user's first hour, in Blender's real window. `test_window.py` starts it.

Each yield lets Blender handle events and redraw.
"""

import os
import shutil
import sys
import traceback
from pathlib import Path

import bpy
import numpy as np

archive, folder = map(Path, sys.argv[-2:])
window = bpy.context.window_manager.windows[0]
viewport = next(area for area in window.screen.areas if area.type == "VIEW_3D")
operators = bpy.ops.signlang


def region(kind):
    return next(found for found in viewport.regions if found.type == kind)


def press(operator, **options):
    with bpy.context.temp_override(window=window, area=viewport, region=region("UI")):
        return operator("INVOKE_DEFAULT", True, **options)


def event(kind, value="NOTHING", at=(500, 500)):
    window.event_simulate(kind, value, x=at[0], y=at[1])
    yield from range(2)


def picture(name):
    viewport.tag_redraw()
    yield from range(4)
    shutil.copy(folder / "Xvfb_screen0", folder / f"{name}.xwd")


def scroll(notches):
    sidebar = region("UI")
    spot = (sidebar.x + 12, sidebar.y + sidebar.height // 2)
    yield from event("MOUSEMOVE", at=spot)
    for _ in range(abs(notches)):
        window.event_simulate(
            "WHEELDOWNMOUSE" if notches > 0 else "WHEELUPMOUSE", "PRESS", x=spot[0], y=spot[1]
        )
    yield


def open_only(*names, copies=[]):  # noqa: B006 - the panels that are shown now
    """Blender has no call that opens a panel, so open copies are registered in a tab of their own."""
    while copies:
        bpy.utils.unregister_class(copies.pop())
    for name in names:
        panel = getattr(bpy.types, f"SIGNLANG_PT_{name}")
        own = {key: value for key, value in vars(panel).items() if "draw" in key}
        own |= {"bl_label": panel.bl_label, "bl_category": "Open"}
        copies.append(type(f"OPEN_PT_{name}", panel.__bases__, own))
        bpy.utils.register_class(copies[-1])
    viewport.tag_redraw()
    yield from range(3)
    region("UI").active_panel_category = "Open"
    yield from scroll(-60)
    yield from range(3)


def wrist():
    return bpy.context.object.pose.bones["hand.R"].head.copy()


def walk():
    bpy.ops.extensions.package_install_files(
        filepath=str(archive), repo="user_default", enable_on_install=True
    )
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    viewport.spaces[0].show_region_ui = True
    yield from range(3)
    region("UI").active_panel_category = "Sign"
    yield from picture("start")

    press(operators.demo)
    assert window.screen.is_animation_playing
    with bpy.context.temp_override(window=window):
        bpy.ops.screen.animation_cancel()
    editor = bpy.context.scene.signlang_editor
    editor.text = "HELLO MY HOUSE IX SCHOOL IX"
    editor.row = 3
    bpy.context.window_manager.signlang.search = "ho"
    yield from picture("sentence")

    before = editor.text
    assert press(
        operators.build_sentence,
        sentence=" ".join(f"RAIN(speed={1 + n / 999})" for n in range(999)),
    ) == {"RUNNING_MODAL"}
    yield from event("ESC", "PRESS")
    yield
    assert editor.text == before

    editor.row = 0
    start = wrist()
    press(operators.move_hand, side="right")
    yield from event("MOUSEMOVE", at=(window.width // 2, 500))
    yield from event("ESC", "PRESS")
    assert (wrist() - start).length < 1e-4
    yield from event("MOUSEMOVE", at=(500, 500))
    press(operators.move_hand, side="right")
    yield from event("MOUSEMOVE", at=(460, 470))
    yield from event("LEFTMOUSE", "PRESS", at=(460, 470))
    yield from event("LEFTMOUSE", "RELEASE", at=(460, 470))
    assert wrist().x < start.x - 0.02
    moved = wrist()
    with bpy.context.temp_override(window=window, area=viewport):
        bpy.ops.ed.undo()
        yield
    assert (wrist() - moved).length > 0.02
    with bpy.context.temp_override(window=window, area=viewport):
        bpy.ops.ed.redo()
        bpy.ops.object.mode_set(mode="POSE")
        operators.apply_handshape(shape="open-B")
    press(operators.add_control_point)
    press(operators.view, part="right")
    assert (wrist() - moved).length < 1e-3
    yield from scroll(40)
    yield from picture("correct")

    editor.row = 2  # the I key on a bone that has no control point yet
    bone = bpy.context.object.pose.bones["head"]
    bone.rotation_quaternion = (0.99, 0.1, 0, 0)
    bone.keyframe_insert("rotation_quaternion")
    yield from range(5)
    bpy.context.scene.frame_set(2)
    assert bone.rotation_quaternion.angle < 1e-3

    press(operators.view, part="body")
    press(operators.set_stage)
    scene = bpy.context.scene
    scene.render.resolution_percentage, scene.frame_step = 20, 12
    scene.render.filepath = str(folder / "sentence.mp4")
    bpy.ops.render.render(animation=True)

    scene.frame_step = 1
    assert press(operators.render_video, filepath=str(folder / "stopped.mp4")) == {"RUNNING_MODAL"}
    yield from event("ESC", "PRESS")
    yield
    assert not window.modal_operators
    assert not [*folder.glob("stopped*"), *folder.glob(".signlang-*")]
    press(operators.render_video, glosses=True)
    yield from chosen("draft.webm", "render")
    assert (folder / "draft.webm").stat().st_size > 5000
    signlang = sys.modules["bl_ext.user_default.signlang"]
    signlang.make("A", folder / "script.mp4", video=signlang.Video(size=(320, 180)))

    with bpy.context.temp_override(window=window, area=viewport):
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.scene.signlang_editor.source = "Hello, my name is Anna. What is your name?"
    press(operators.build_sentence)
    bpy.context.scene.signlang_editor.row = 6
    press(operators.view, part="body")
    yield from open_only("text", "sentence", "face", "space", "style")
    yield from open_only("signer", "bones", "sentence", "sentences", "output")
    yield from capturing()


def capturing():
    settings, path = bpy.context.window_manager.signlang_capture, folder / "glove.txt"
    settings.gloss, settings.folder = "WAVE", str(folder / "own")
    fist = "T700300000000000000900900900900"

    def record(share):
        hanging, raised = np.array([[50, -20, 0, 0, 90, -90], [74, -19, 46, 0, -85, 0]])
        hand = "".join(f"{value:7.2f}" for value in hanging + (raised - hanging) * share)
        with path.open("a") as file:
            print(
                f"01{hand}",
                "02 50 20 0 0 90 90",
                "03" + " 0" * 6,
                "04" + " 0" * 6,
                fist,
                "T" + "0" * 30,
                sep="\n",
                file=file,
            )

    bpy.context.window_manager.signlang.overlays = viewport.spaces[0].overlay.show_extras = False
    bpy.context.scene.frame_set(1)
    record(0)
    press(operators.follow, filepath=str(path))
    for _ in range(2):
        press(operators.record)
        for share in (0, 0, 0.2, 0.5, 0.8, *[1] * 8):
            record(share)
        yield from range(2)
        assert wrist().z > 1.2
        press(operators.stop_recording)
        while window.modal_operators:
            yield
    yield from open_only("capture", "lexicon")
    yield from picture("capture")
    press(operators.end_following)
    press(operators.choose_recording)
    yield from chosen("glove.txt")
    assert (folder / "own" / "WAVE-3.bvh").exists()


def chosen(name, pictured=""):
    """Answer the file browser, and wait until the work is done."""
    yield from range(4)
    dialog = bpy.context.window_manager.windows[-1]
    browser = dialog.screen.areas[0]
    browser.spaces[0].params.directory = bytes(folder)
    browser.spaces[0].params.filename = name
    yield from picture(pictured) if pictured else range(4)
    with bpy.context.temp_override(window=dialog, area=browser):
        bpy.ops.file.execute()
    yield from range(2)
    while window.modal_operators:
        yield


def tick(steps=walk()):  # noqa: B008 - the one generator is stepped on every tick
    try:
        next(steps)
        return 0.25
    except StopIteration:
        status = 0
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)


bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(tick, first_interval=1, persistent=True)
