"""A new user's first hour: a sentence, a correction, a video and a captured sign."""

from pathlib import Path

import bpy
import numpy as np

import signlang

from . import screen
from .buttons import SIDEBAR, choose_file, open_only, show_tab, turn_to
from .screen import VIEW, picture

folder, window, viewport = Path.cwd(), screen.window(), screen.area(VIEW)
operators = bpy.ops.signlang


def press(operator, **options):
    with screen.inside(*SIDEBAR):
        return operator("INVOKE_DEFAULT", True, **options)


def wrist():
    return bpy.context.object.pose.bones["hand.R"].head.copy()


def walk():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    yield from show_tab("Sign")
    yield from picture("start")

    press(operators.demo)
    assert window.screen.is_animation_playing
    with bpy.context.temp_override(window=window):
        bpy.ops.screen.animation_cancel()
    editor = bpy.context.scene.signlang_editor
    editor.text = "HELLO MY HOUSE IX SCHOOL IX"
    editor.row = 3
    yield from screen.settled()
    yield from picture("sentence")

    before = editor.text
    assert press(
        operators.build_sentence,
        sentence=" ".join(f"RAIN(speed={1 + n / 999})" for n in range(999)),
    ) == {"RUNNING_MODAL"}
    yield from screen.keys("ESC")
    yield
    assert editor.text == before

    editor.row = 0
    start = wrist()
    press(operators.move_hand, side="right")
    yield from screen.move_to(window.width // 2, 500)
    yield from screen.keys("ESC")
    assert (wrist() - start).length < 1e-4
    yield from screen.move_to(500, 500)
    press(operators.move_hand, side="right")
    yield from screen.move_to(460, 470)
    yield from screen.keys("LEFTMOUSE")
    assert wrist().x < start.x - 0.02
    moved = wrist()
    with bpy.context.temp_override(window=window, area=viewport):
        bpy.ops.ed.undo()
        yield 0.25
    assert (wrist() - moved).length > 0.02
    with bpy.context.temp_override(window=window, area=viewport):
        bpy.ops.ed.redo()
        bpy.ops.object.mode_set(mode="POSE")
        operators.apply_handshape(shape="open-B")
    press(operators.add_control_point)
    press(operators.view, part="right")
    assert (wrist() - moved).length < 1e-3
    yield from turn_to("correct")
    yield from picture("correct")

    editor.row = 2  # the I key on a bone that has no control point yet
    bone = bpy.context.object.pose.bones["head"]
    bone.rotation_quaternion = (0.99, 0.1, 0, 0)
    bone.keyframe_insert("rotation_quaternion")
    yield from [0.25] * 5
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
    yield from screen.keys("ESC")
    yield
    assert not window.modal_operators
    assert not [*folder.glob("stopped*"), *folder.glob(".signlang-*")]
    press(operators.render_video, glosses=True)
    yield from choose_file("draft.webm")
    assert (folder / "draft.webm").stat().st_size > 5000
    signlang.make("A", folder / "script.mp4", video=signlang.Video(size=(320, 180)))

    with bpy.context.temp_override(window=window, area=viewport):
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.scene.signlang_editor.source = "Hello, my name is Anna. What is your name?"
    press(operators.build_sentence)
    bpy.context.scene.signlang_editor.row = 6
    press(operators.view, part="body")
    for page in ("time", "space", "face", "style"):
        yield from turn_to(page)
    yield from open_only("signer", "bones", "shape_keys", "words", "output")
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
        yield from [0.25] * 2
        assert wrist().z > 1.2
        press(operators.stop_recording)
        while window.modal_operators:
            yield 0.25
    yield from open_only("capture", "lexicon")
    yield from picture("capture")
    press(operators.end_following)
    press(operators.choose_recording)
    yield from choose_file("glove.txt")
    assert (folder / "own" / "WAVE-3.bvh").exists()
