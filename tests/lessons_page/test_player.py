"""The player shows what Blender does, and obeys the keyboard, the mouse and a finger."""

import io
import json
import shutil

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.lessons import lessons
from support.lessons import Visit, three
from support.viewers import farthest, skin_at

from .course import QUESTION, SETTINGS


def test_the_skin_and_the_face_are_within_a_millimetre_of_blender_s(bpy, visit, lexicon):
    bpy.context.scene.render.fps = 25
    armature = signlang.add_signer()
    # The word comes second, so that whatever the sentence left behind would show.
    for kind, name, written in (("sentence", "Whose?", QUESTION), ("word", "B", "B")):
        timeline = signlang.build_sentence(armature, written, lexicon, SETTINGS)
        visit.open(kind, name)
        for segment in timeline.segments[1::4][::-1]:
            frame = (segment.start + segment.end) // 2
            assert farthest(visit.skin(frame), skin_at(bpy, 1 + frame)) < 0.001


def test_a_turned_rig_with_a_driven_shape_key_faces_the_learner_and_agrees_too(
    bpy, browser, lexicon, signs, tmp_path
):
    from signlang.signlang_addon.blender.rig.armature import Rig
    from signlang.signlang_addon.blender.rig.characters import load_character
    from signlang.signlang_addon.blender.rig.figure import add_figure

    armature, _ = signlang.import_clip(signs / "RAIN.bvh")
    rig = Rig.of(armature)
    add_figure(rig, rig.body)
    figure = armature.children[0]
    figure.shape_key_add(name="Basis")
    bulge = figure.shape_key_add(name="Bulge")
    for point in bulge.data:
        point.co.y -= 0.03
    driver = bulge.driver_add("value").driver
    driver.type, bend = "AVERAGE", driver.variables.new()
    bend.type = "ROTATION_DIFF"
    for target, role in zip(bend.targets, ("rightUpperArm", "rightLowerArm"), strict=True):
        target.id, target.bone_target = armature, rig.body.bone_names()[role]
    armature.location, armature.rotation_euler, armature.scale = (2, 1, 0), (0, 0, 2), [0.7] * 3
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"))
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)

    (tmp_path / "one").mkdir()
    shutil.copy(lexicon / "B.sign", lexicon := tmp_path / "one")
    site = lessons(tmp_path / "site", lexicon, rig=tmp_path / "rig.blend", offline=three())
    visit = Visit(browser, site.page.as_uri() + "#word=B").shown("B")
    bpy.context.scene.render.fps = 30
    signlang.build_sentence(load_character(tmp_path / "rig.blend").object, "B", lexicon)
    assert farthest(visit.skin(20), skin_at(bpy, 21)) < 0.001
    assert bpy.data.objects["Figure"].data.shape_keys.key_blocks["Bulge"].value > 0.5
    x, _, z, *_ = visit("player.motion.cues[0].view")
    assert x < -0.05 and z > 0.1


def test_the_present_gloss_and_letter_follow_the_timeline(visit, lexicon, tmp_path):
    signlang.make(QUESTION, tmp_path / "q.json", lexicon, settings=SETTINGS)
    segments = json.loads((tmp_path / "q.json").read_text())["segments"]
    visit.open("sentence", "Whose?")
    seen = visit(
        """frames => frames.map((frame) => {
            $("frame").value = frame;
            $("frame").dispatchEvent(new Event("input"));
            return [...$("glosses").querySelectorAll("[aria-current=true]")].map(n => n.textContent);
        })""",
        [round((segment["start"] + segment["end"]) / 2 * 25) for segment in segments],
    )
    spelled = "ABspelled · wh-question"
    assert seen[1::2] == [
        ["NAMEwh-question"],
        [spelled, "A"],
        [spelled, "B"],
        ["HOUSE@left"],
        ["IX:HOUSEpoint"],
    ]
    assert seen[::2] == [[], [], [spelled], [], [], []]


def test_the_keyboard_alone_finds_steps_turns_and_zooms(visit):
    keys = visit.open("word", "A").page.keyboard
    visit.page.focus("#name")
    keys.type("/name")
    for key in ("ArrowDown", "Enter"):
        keys.press(key)
    frame = visit.shown("NAME")("player.frame")
    keys.type("..,.")
    assert visit("player.frame") == frame + 2
    assert visit.page.inner_text("#counter").startswith(f"Frame {frame + 3} of")

    visit.page.focus("#next")
    for key in ("Tab", "ArrowLeft", "ArrowLeft", "ArrowDown", "+"):
        keys.press(key)
    assert visit("player.stage.placing")[:3] == pytest.approx([30, 13, 2.6 / 1.25])
    visit.page.click("#angle [value=front]")
    visit.drawn()
    assert visit("player.stage.placing")[:3] == pytest.approx([0, 3, 2.6])


def test_slow_motion_takes_longer_and_one_sign_can_be_repeated(visit):
    page = visit.open("sentence", "Whose?").page
    page.select_option("#repeat", "sign")
    page.select_option("#speed", "0.25")
    page.click("#glosses li:nth-child(3) button")
    # The browser's clock is replaced by one that ticks 25 times a second.
    start, end, frames = visit("""async () => {
        await new Promise(requestAnimationFrame);
        const real = requestAnimationFrame, { start, end } = player.motion.cues[2], frames = [];
        let next;
        [window.requestAnimationFrame, player.stage.draw] = [(call) => (next = call), () => {}];
        $("play").click();
        for (let tick = 0; tick < 300; tick++) next(40 * tick), frames.push(player.frame);
        $("play").click();
        window.requestAnimationFrame = real;
        delete player.stage.draw;
        next(0);
        return [start, end, frames];
    }""")
    assert frames[:9] == pytest.approx(start + np.arange(9) / 4)
    assert (min(frames), max(frames)) == (start, end) and frames.count(start) > 1
    page.select_option("#repeat", "all")
    page.select_option("#speed", "1")


def test_the_close_up_fills_the_picture_with_the_signing_hand_and_mirrors(visit):
    image = pytest.importorskip("PIL.Image")

    def skin():
        visit("window.painting = true, player.seek(player.frame)")
        visit.drawn()
        visit("window.painting = false")
        shot = visit.page.screenshot(clip=visit.page.locator("#signer").bounding_box())
        red, _, blue = np.array(image.open(io.BytesIO(shot)).convert("RGB"), int).T
        return (red > blue + 30) & (red > 120)

    visit.open("word", "B").page.focus("#name")
    body = skin()
    visit.page.keyboard.press("h")
    hand = skin()
    middle = len(hand) // 2
    assert hand[middle].mean() > 0.55 and hand.mean() > 2 * body.mean()
    visit.page.keyboard.type("bm")
    mirrored = skin()
    assert body[middle:].sum() > 1.5 * body[:middle].sum()  # a left hand, seen from the front
    assert mirrored[:middle].sum() > 1.5 * mirrored[middle:].sum()
    visit.page.keyboard.press("m")


def test_repeat_loops_the_gloss_that_was_clicked_and_ends_with_the_lesson(visit):
    page = visit.open("sentence", "Whose?").page
    page.click("#play")
    page.click("#glosses li:nth-child(1) button")
    page.wait_for_selector("#glosses li:nth-child(2) [aria-current=true]")
    page.select_option("#repeat", "sign")
    assert visit("player.frame <= player.motion.cues[0].end")
    assert visit.texts("#glosses .chosen bdi") == ["NAME"]
    assert visit.open("word", "A").page.input_value("#repeat") == "all"


@pytest.mark.parametrize("word", ["B", "HOUSE"])
def test_zooming_in_leads_to_the_hand(visit, word):
    visit.open("word", word).page.focus("#signer")
    visit.page.keyboard.type("b++++++")
    visit.drawn()
    x, y = visit("""() => {
        const { object, THREE } = player.signer, knuckle = object.getObjectByName("handL").children[2];
        const place = knuckle.children[0].getWorldPosition(new THREE.Vector3());
        return place.project(player.stage.camera).toArray();
    }""")[:2]
    assert visit("player.stage.placing")[2] == pytest.approx(2.6 / 1.25**6)
    assert max(abs(x), abs(y)) < 0.6
    visit.page.keyboard.press("b")
    visit.drawn()


def test_the_row_of_glosses_follows_the_signs_until_the_learner_scrolls_it(visit):
    visit.page.set_viewport_size({"width": 320, "height": 640})
    visit.open("word", "A").open("sentence", "Whose?")
    scrolled = "cue => (player.seek(player.motion.cues.at(cue).start), $('glosses').scrollLeft)"
    assert visit(scrolled, -1) > 50 and visit(scrolled, 0) == 0
    visit("$('glosses').scrollLeft = 20")
    assert visit(scrolled, -1) == 20


@pytest.mark.parametrize(("width", "height"), [(750, 342), (844, 390), (390, 844)])
def test_on_a_phone_the_signer_and_the_controls_are_in_view_and_a_swipe_scrolls(
    visit, width, height
):
    visit.page.set_viewport_size({"width": width, "height": height})
    visit.open("word", "MOTHER").page.focus("#signer")
    visit.page.keyboard.press("b")
    visit("scrollTo(0, 0)")
    visit.drawn()
    stage, before = visit.box("signer"), visit("player.stage.placing")
    assert stage["height"] > 320 and max(stage["bottom"], visit.box("play")["bottom"]) <= height
    assert visit("document.documentElement.scrollWidth <= innerWidth")
    visit.swipe(*((150, stage["bottom"] - 20 - rise) for rise in (0, 10, 40, 120)))
    visit.page.wait_for_function("scrollY > 50")
    assert visit("player.stage.placing") == pytest.approx(before, abs=1e-6)
    assert width < height or visit.box("signer") == stage


def test_the_signer_fills_the_screen(visit):
    before = visit.open("word", "A").box("signer")
    visit.page.click("#fill")
    visit.page.wait_for_function("document.fullscreenElement")
    filling = visit.box("signer")
    assert filling["width"] > 800 and filling["height"] > before["height"]
    assert visit.box("play")["bottom"] <= visit("innerHeight")
    visit.page.keyboard.press("Escape")
    visit.page.wait_for_function("!document.fullscreenElement")
    assert visit.box("signer")["width"] == before["width"]
