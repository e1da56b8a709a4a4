"""The lesson site, as a learner uses it in Chromium."""

import csv
import io
import json
import shutil

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.lessons import lessons
from signlang.signlang_addon.support.resources import lexicon_folder
from support.lessons import Visit, chromium, serving, three

MARKUP = '<b>&"'
ATTIC = "</script><img src=x> $title 50% #1"
QUESTION = "[whq: NAME fs-AB] HOUSE@left IX:HOUSE"
SETTINGS = signlang.Settings(fps=25, hand="left")
WORDS = [
    ("gloss", "file", "words", "reading", "topic", "reviewed", "origin", "licence", "credit"),
    ("A", "", "", "", "alphabet", "no", "model-made", "CC0-1.0"),
    ("B", "", "", "", "alphabet"),
    ("NAME", "", "name; house name", "ナマエ", "people", "yes"),
    ("HOUSE", "", "café", "", "places", "not yet", "", "CC-BY-4.0", "An archive"),
    (MARKUP, "A.sign", ATTIC, "", MARKUP, "", "", ATTIC),
]
SENTENCES = [
    ("text", "sentence", "topic", "note"),
    ("Whose?", QUESTION, "places", ""),
    (ATTIC, MARKUP, "", MARKUP),
]


@pytest.fixture(scope="module")
def browser():
    three()
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicon")
    for gloss in ("A", "B", "NAME", "HOUSE"):
        shutil.copy(lexicon_folder("demo-asl") / f"{gloss}.sign", folder)
    for name, rows in (("lexicon.csv", WORDS), ("sentences.csv", SENTENCES)):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder


@pytest.fixture(scope="module")
def stick(browser, lexicon, tmp_path_factory):
    """The site, opened from a disk with no internet."""
    folder = tmp_path_factory.mktemp("stick") / "Class 1 #é"
    site = lessons(folder, lexicon, settings=SETTINGS, title=ATTIC, credit=MARKUP, offline=three())
    assert not site.failures
    return Visit(browser, site.page.as_uri()).shown("Whose?")


@pytest.fixture
def visit(stick):
    yield stick
    assert not stick.errors


@pytest.fixture(autouse=True)
def _close_other_tabs(browser, stick):
    yield
    for context in browser.contexts:
        if context is not stick.page.context:
            context.close()


def blender_skin(bpy, frame):
    from mathutils.kdtree import KDTree

    bpy.context.scene.frame_set(bpy.context.scene.frame_start + frame)
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [t.evaluated_get(graph) for t in bpy.context.scene.objects if t.type == "MESH"]
    points = [mesh.matrix_world @ vertex.co for mesh in meshes for vertex in mesh.data.vertices]
    tree = KDTree(len(points))
    for index, point in enumerate(points):
        tree.insert(point, index)
    tree.balance()
    return tree


def worst_gap(bpy, visit, frame):
    tree = blender_skin(bpy, frame)
    return max(tree.find(point)[2] for point in visit.skin(frame))


def test_the_skin_and_the_face_are_within_a_millimetre_of_blender_s(bpy, visit, lexicon):
    bpy.context.scene.render.fps = 25
    armature = signlang.add_signer()
    # The word comes second, so that whatever the sentence left behind would show.
    for kind, name, written in (("sentence", "Whose?", QUESTION), ("word", "B", "B")):
        timeline = signlang.build_sentence(armature, written, lexicon, SETTINGS)
        visit.open(kind, name)
        for segment in timeline.segments[1::4][::-1]:
            assert worst_gap(bpy, visit, (segment.start + segment.end) // 2) < 0.001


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

    site = lessons(tmp_path / "site", lexicon, rig=tmp_path / "rig.blend", offline=three())
    visit = Visit(browser, site.page.as_uri() + "#word=B").shown("B")
    bpy.context.scene.render.fps = 30
    signlang.build_sentence(load_character(tmp_path / "rig.blend").object, "B", lexicon)
    assert worst_gap(bpy, visit, 20) < 0.001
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
        ["HOUSE"],
        ["IX:HOUSEpoint"],
    ]
    assert seen[::2] == [[], [], [spelled], [], [], []]


def test_markup_shows_as_text(visit):
    visit.open("word", MARKUP)
    assert visit.texts("#glosses button") == visit.texts("#list [aria-current] b") == [MARKUP]
    assert visit.texts("h1") == visit.texts("#meaning") == [ATTIC]
    assert MARKUP in visit.texts("#topic option") and ATTIC in visit.texts("#details dd")
    assert visit.page.title() == f"{MARKUP} – {ATTIC}"
    visit.page.click("#details a")
    assert visit.shown(ATTIC).texts("#note") == [MARKUP]
    assert visit.page.locator("img, main b, footer b, #list b b").count() == 0


def test_the_page_says_what_no_signer_has_reviewed_and_gives_credit(visit):
    def review(kind, name):
        return visit.open(kind, name).page.inner_text("#review")

    assert (
        review("word", "A")
        == "No fluent signer has reviewed this sign. It may be wrong. An AI model made it."
    )
    assert review("word", "NAME") == "A fluent signer has reviewed this sign."
    assert review("word", "HOUSE").startswith("No review of this sign")
    assert review("sentence", "Whose?").endswith("Signs with no review: A, B, HOUSE.")
    assert visit.texts("#details dd")[-2:] == ["An archive", "CC0-1.0; CC-BY-4.0"]


def test_search_and_topics_find_words_and_sentences(visit):
    page = visit.open("word", "A").page
    for wanted, found in (
        ("House", ["HOUSE", "NAME"]),
        ("CAFE", ["HOUSE"]),
        ("なまえ", ["NAME"]),
        ("zebra", []),
        ("whose", ["Whose?"]),
    ):
        page.fill("#search", wanted)
        assert visit.texts("#list b") == found
    page.select_option("#topic", "alphabet")
    assert visit.texts("#list b") == ["A", "B"]
    page.select_option("#topic", "")
    visit("location.hash = 'word=ZEBRA'")
    page.wait_for_selector("#status:has-text('not in these lessons')")
    assert visit("$('signer').style.opacity") == "0"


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
        visit.drawn()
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


def test_from_a_disk_the_character_loads_once_and_nothing_comes_from_outside(visit):
    visit.open("word", "A").open("word", "B")
    assert all(address.startswith(("file:", "blob:", "data:")) for address in visit.requests)
    assert sum("/character-" in address for address in visit.requests) == 1


@pytest.fixture(scope="module")
def served(lexicon, signs, tmp_path_factory):
    """A site on a web server, with a bare skeleton as its rig and the library at its address."""
    folder = tmp_path_factory.mktemp("served")
    lessons(folder, lexicon, rig=signs / "RAIN.bvh")
    with serving(folder) as address:
        yield address


def from_three(path):
    return (three() / path).read_bytes()


def test_on_a_phone_a_finger_turns_the_signer_and_signs_load_on_demand(browser, served):
    phone = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
    visit = Visit(browser, served + "#word=NAME", from_three, **phone).shown("NAME")
    assert sum("/word-" in address or "/sentence-" in address for address in visit.requests) == 1
    assert visit("document.documentElement.scrollWidth") == 360
    boxes = visit("""[...document.querySelectorAll("button, select, #list a")]
        .map((node) => node.getBoundingClientRect().toJSON()).filter((box) => box.width)""")
    assert all(min(box["width"], box["height"]) >= 44 and box["right"] <= 360 for box in boxes)
    assert visit("$('focus').getBoundingClientRect().bottom") < 740

    touch = visit.page.context.new_cdp_session(visit.page)
    for kind, xs in (("Start", [200]), ("Move", [150]), ("Move", [100]), ("End", [])):
        points = [{"x": x, "y": 300} for x in xs]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    assert visit("player.stage.placing")[0] > 30
    visit.page.tap("#list a:has-text('café')")
    assert visit.shown("HOUSE")("$('signer').getBoundingClientRect().top") > 0
    assert not visit.errors


def test_a_lesson_plays_by_itself_and_a_missing_file_shows_no_other_sign(browser, served):
    visit = Visit(browser, served + "#word=A", from_three, reduced_motion="no-preference")
    visit.shown("A").page.wait_for_selector("#glosses [aria-current=true]")
    visit.page.route("**/word-*", lambda route: route.fulfill(status=404))
    visit.page.click("#next")
    visit.page.wait_for_selector("#status:has-text('could not be loaded')")
    assert (visit.texts("#name"), visit("$('signer').style.opacity")) == (["B"], "0")


@pytest.mark.parametrize("library", [None, lambda path: b"window.changed = true;"])
def test_a_library_that_is_missing_or_changed_is_not_run_and_the_page_says_so(
    browser, served, library
):
    visit = Visit(browser, served, library)
    visit.page.wait_for_selector("#status:has-text('--offline')")
    assert visit("window.changed") is None
