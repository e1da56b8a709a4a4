"""The lesson site, as a learner uses it in Chromium."""

import csv
import io
import json
import os
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.lessons import lessons
from signlang.signlang_addon.support.lexicon_names import lexicon_folder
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
    ("MOTHER", "", "mother; mum", "", "people"),
    ("FATHER", "", "father", "", "people"),
    ("PARENT", "MOTHER.sign", "parent", "", "people"),
    ("GIVE", "", "give"),
    ("J", "", "", "", "alphabet"),
    (MARKUP, "A.sign", ATTIC, "", MARKUP, "", "", ATTIC),
]
SENTENCES = [
    ("text", "sentence", "topic", "note"),
    ("Whose?", QUESTION, "places", ""),
    (ATTIC, MARKUP, "", MARKUP),
    ("I give my mother a house.", "MOTHER HOUSE me-GIVE-you", "people", ""),
    ("You give me a house.", "MOTHER HOUSE you-GIVE-me", "", ""),
]


@pytest.fixture(scope="module")
def browser():
    three()
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicon")
    for gloss in ("A", "B", "J", "NAME", "HOUSE", "MOTHER", "FATHER", "GIVE"):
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
    return Visit(browser, site.page.as_uri(), has_touch=True).shown("Whose?")


@pytest.fixture
def visit(stick):
    yield stick
    stick.page.set_viewport_size({"width": 820, "height": 560})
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

    (tmp_path / "one").mkdir()
    shutil.copy(lexicon / "B.sign", lexicon := tmp_path / "one")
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
        ["HOUSE@left"],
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
    assert visit.texts("#list b") == ["A", "B", "J"]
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

    visit.swipe((200, 300), (150, 300), (100, 300))
    assert visit("player.stage.placing")[0] > 30
    touch = visit.page.context.new_cdp_session(visit.page)
    for kind, apart in (("Start", 20), ("Move", 40), ("Move", 80), ("End", 0)):
        fingers = [{"x": 180, "y": 330 + way * apart, "id": way + 1} for way in (-1, 1) if apart]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    assert visit("player.stage.placing")[2] < 1.5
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


# Addresses


def test_a_copied_link_survives_a_message_and_links_of_format_1_still_open(visit):
    page, gift = visit.page, "I give my mother a house."
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def copied(button):
        visit("$('toast').replaceChildren()")
        page.click(button)
        page.wait_for_selector("#toast:has-text('copied')")
        return visit("navigator.clipboard.readText()")

    visit.open("sentence", gift)
    assert copied("#copy") == page.url.partition("#")[0] + "#sentence=i-give-my-mother-a-house"
    page.select_option("#topic", "people")
    topic = copied("#copy-topic")
    page.select_option("#topic", "")
    assert visit.follow(topic).texts("#list b") == ["FATHER", "MOTHER", "NAME", "PARENT"]
    assert visit.texts("#name") == ["FATHER"]
    page.select_option("#topic", "")
    for address, name in (
        ("#sentence=i-give-my-mother-a-house).", gift),
        ("#sentence=I+give+my+mother+a+house.", gift),
        ("#sentence=I+give+my+mother+a+house", gift),
        ("#sentence=I+give+my+mohter+a+house", gift),
        ("#sentence=Whose%3F", "Whose?"),
        ("#sentence=I+sold+a+house", ""),
        ("#word=mother", "MOTHER"),
        ("#word=MOTHER.", "MOTHER"),
        ("#word=Mum&from=mail", "MOTHER"),
        ("#word=BROTHER", ""),
        ("#topic=Places", "HOUSE"),
        ("#word=%E0%A4%", ""),
    ):
        assert visit.follow(address).texts("#name") == [name], address
    page.select_option("#topic", "")
    assert visit("addressOf('word', 'A.B_C*-')") == "#word=A%2EB%5FC%2A%2D"


def test_a_link_opens_the_corrected_sentence_of_the_new_site_and_not_the_cached_one(
    browser, own_signs, tmp_path
):
    site, table = tmp_path / "site", tmp_path / "week.csv"
    for name in ("NAGOYA", "DREAM", "STILL"):
        (own_signs / f"{name}.bvh").unlink()

    def write(text, topic, **more):
        table.write_text(f"text,sentence,topic\nNaha,NAHA\n{text},RAIN,{topic}\n")
        lessons(site, own_signs, table, own_signs / "RAIN.bvh", offline=three(), **more)

    write("It rians.", "wether")
    os.utime(site / "index.html", (0, 0))  # a browser keeps an old file for long
    with serving(site) as address:
        visit = Visit(browser, address + "#sentence=it-rians", routed=False).shown("It rians.")
        visit.page.goto("about:blank")
        write("Rain is falling.", "weather", language="ar")
        visit.page.goto(address + "#sentence=it-rians")
        visit.page.wait_for_selector("html[lang=ar]")
        visit.shown("Rain is falling.")
        assert visit.follow("#topic=wether").texts("#list b") == ["Rain is falling."]

        # The new site is in Arabic, and so it runs from right to left.
        assert visit.box("catalogue")["left"] > visit.box("signer")["right"]
        assert visit("document.documentElement.scrollWidth <= innerWidth")
        assert "نموذج ذكاء اصطناعي" in visit.texts("footer > p")[-1]
        for address in ("#sentence=naha", "#practice"):
            shown = visit.follow(address).page.inner_text("main") + visit.page.inner_text("header")
            assert not re.search("[a-z]{2}", shown.replace("Naha", ""))


# The player


def test_repeat_loops_the_gloss_that_was_clicked_and_ends_with_the_lesson(visit):
    page = visit.open("sentence", "Whose?").page
    page.click("#play")
    page.click("#glosses li:nth-child(1) button")
    page.wait_for_selector("#glosses li:nth-child(2) [aria-current=true]")
    page.select_option("#repeat", "sign")
    assert visit("player.frame <= player.motion.cues[0].end")
    assert visit.texts("#glosses .chosen bdi") == ["NAME"]
    assert visit.open("word", "A").page.input_value("#repeat") == "all"


def test_verbs_that_go_other_ways_have_other_glosses(visit):
    assert visit.open("sentence", "You give me a house.").texts("#glosses bdi")[-1] == "you-GIVE-me"
    assert visit.texts("#list small")[-2:] == [
        "MOTHER HOUSE me-GIVE-you",
        "MOTHER HOUSE you-GIVE-me",
    ]


def test_a_search_finds_the_word_first_and_then_k_plays(visit):
    keys = visit.follow("#").page.keyboard
    assert visit.texts("#kind [aria-pressed=true]") == ["Sentences"]
    visit.page.focus("#name")
    keys.type("/mother")
    assert visit.texts("#list b") == ["MOTHER"]
    keys.press("Enter")
    visit.shown("MOTHER")
    keys.press("k")
    assert visit("player.playing") and visit.page.input_value("#search") == "mother"
    keys.press("k")
    visit.page.fill("#search", "")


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


def test_a_download_that_hangs_and_a_missing_folder_are_named(browser, served, tmp_path):
    visit = Visit(browser, "about:blank")
    visit.page.clock.install()
    visit.page.add_init_script("window.fetch = () => (window.asked = new Promise(() => {}))")
    visit.page.goto(served)
    visit.page.wait_for_function("window.asked !== undefined")
    visit.page.clock.fast_forward(11_000)
    assert "comes from the internet, and has not arrived" in visit.page.inner_text("#status")
    assert visit.texts("#status button") == ["Try again"]

    (tmp_path / "index.html").write_bytes(visit.page.request.get(served).body())
    visit.page.goto((tmp_path / "index.html").as_uri())
    assert "“lesson-files” is missing" in visit.page.inner_text("body")
    assert "Loading" not in visit.page.inner_text("body")


def test_a_keyed_sign_is_described_for_the_signer_s_own_hand(visit):
    visit.follow("#word=MOTHER")
    tap = "back, ending up touching the chin"
    assert dict(zip(visit.texts("#aspects dt"), visit.texts("#aspects dd"), strict=True)) == {
        "Handshape": "left hand: all fingers straight, spread, thumb out",
        "Direction": "hand pointing up, palm facing right",
        "Place": "in front, level with the chin",
        "Movement": f"{tap}; then forwards; then {tap}",
    }
    assert visit.follow("#sentence=whose").page.is_hidden("#form")


# Practice and spelling


def asked(visit):
    visit.page.wait_for_function("player.motion")
    return visit("practice.asked.name")


def test_practice_hides_the_answer_and_offers_signs_that_look_alike(visit):
    page = visit.follow("#practice=places").page
    assert asked(visit) == "HOUSE"
    told = page.locator("main").aria_snapshot() + page.title() + page.inner_text("footer")
    assert (
        "HOUSE" not in told and page.is_hidden("#form") and not visit.texts("#list [aria-current]")
    )
    offered = visit("""Array.from({ length: 20 }, () =>
        practice.choicesFor(catalogue.byGloss.get("MOTHER")).map((word) => word.name))""")
    for names in offered:  # PARENT is the same sign as MOTHER
        assert len(set(names)) == 4 and {"MOTHER", "FATHER"} <= set(names) and "PARENT" not in names
    assert len({names.index("MOTHER") for names in offered}) > 1

    choices = visit.texts("#choices bdi")
    wrong = next(index for index, text in enumerate(choices) if text != "café")
    page.focus("#name")
    page.keyboard.press(str(wrong + 1))
    assert visit.texts("#verdict") == ["The answer is: café"] and visit.texts("#name") == ["HOUSE"]
    assert visit.texts("#choices .wrong bdi") == [choices[wrong]]
    page.tap("#choices .wrong")
    visit.shown(visit(f"practice.offered[{wrong}].name"))
    page.keyboard.press("n")
    asked(visit)
    page.tap("#choices button:has-text('café')")
    assert visit.texts("#verdict") == ["Right."]


def test_a_topic_s_wrong_choices_come_from_that_topic(visit):
    asked(visit.follow("#practice=alphabet"))
    for names in visit("""Array.from({ length: 20 }, () =>
        practice.choicesFor(catalogue.byGloss.get("B")).map((word) => word.name))"""):
        assert len(names) == 4 and {"A", "B", "J"} < set(names)
    assert sorted(visit("catalogue.byGloss.get('B').akin.map((word) => word.name)")) == ["A", "J"]


def test_letters_with_a_stroke_or_a_ligature_are_spelled_and_typed_plainly(visit):
    assert visit("['Søren', 'Łukasz', 'Straße', 'cœur', 'Işık'].map(bare)") == (
        ["soren", "lukasz", "strasse", "coeur", "isik"]
    )
    assert visit.follow("#spell=Bjæ").texts("#status") == ["These lessons have no letter for: e"]


def test_a_learner_who_types_answers_still_does_on_another_day(visit):
    visit.follow("#practice").page.click("#answering [value=type]")
    visit("practice.progress = new Progress(), showChoice('answering', 'choose')")
    assert visit.follow("#practice").page.is_visible("#typed")
    assert visit.texts("#answering [aria-pressed=true]") == ["Type"]
    visit.page.click("#answering [value=choose]")


def test_a_topic_is_found_by_its_name_in_the_page_s_language(visit):
    page = visit.open("word", "A").page
    visit("LABELS.topic_alphabet = 'Alfabet'")
    page.fill("#search", "alfabet")
    assert visit.texts("#list b") == ["A", "B", "J"]
    visit("LABELS.topic_alphabet = 'alphabet'")
    page.fill("#search", "")


def test_the_lips_form_the_word_only_after_the_answer(visit):
    moving = """() => {
        const shapes = new Set();
        for (let frame = 0; frame <= player.motion.last; frame++) {
            player.signer.pose(frame, frame, 0);
            player.signer.object.traverse((mesh) => {
                for (const [name, index] of Object.entries(mesh.morphTargetDictionary ?? {})) {
                    if (mesh.morphTargetInfluences[index] > 0.01) shapes.add(name);
                }
            });
        }
        return [...shapes];
    }"""
    taught = set(visit.open("word", "HOUSE")(moving))
    assert asked(visit.follow("#practice=places")) == "HOUSE"
    hidden = set(visit(moving))
    assert hidden < taught and not [name for name in hidden if re.search("(?i)viseme|jaw", name)]
    visit.page.click("#onward")
    assert set(visit(moving)) == taught


def test_typed_meanings_are_judged_and_a_missed_sign_comes_back_sooner_on_another_day(visit):
    visit("localStorage.clear(), practice.progress = new Progress()")
    page = visit.follow("#practice").page
    page.click("#answering [value=type]")
    typed = {"MOTHER": " Mum! ", "PARENT": "mother", "HOUSE": "CAFE", "NAME": "なまえ"}
    order = []
    for turn in range(5):
        order.append(name := asked(visit))
        page.keyboard.insert_text(typed.get(name, name) if turn else "zebra")
        page.keyboard.press("Enter")
        assert (visit.texts("#verdict") == ["Right."]) == bool(turn), name
        visit("practice.progress = new Progress()")  # it has only what the browser has stored
        page.keyboard.press("Enter")
    assert order[3] == order[0] and len(set(order)) == 4
    visit(
        "practice.progress.note(practice.asked, true), practice.progress.note(practice.asked, true)"
    )
    assert visit.follow("#practice").texts("#progress") == ["Known: 1 of 10"]
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#forget")
    assert visit.texts("#progress") == ["Known: 0 of 10"]
    visit('localStorage.setItem(PROGRESS_KEY, \'{"format": 1, "cards": [[1, null]]}\')')
    assert asked(visit.follow("#practice"))
    page.click("#answering [value=choose]")


def test_a_typed_name_is_spelled_as_blender_spells_it_and_without_a_jump(bpy, visit, lexicon):
    page = visit.follow("#spell").page
    page.fill("#typed", "Ább-ja")
    page.keyboard.press("Enter")
    assert visit.shown("Ább-ja").texts("#glosses span") == list("ABBJA")
    bpy.context.scene.render.fps = 25
    still = replace(SETTINGS, mouthing=False, blinks=False, liveliness=0)
    timeline = signlang.build_sentence(signlang.add_signer(), "fs-ABBJA", lexicon, still)
    doubled = [segment for segment in timeline.segments if segment.kind == "letter"][2]
    letter = visit("player.motion.cues[0].letters[2]")
    tree = blender_skin(bpy, (doubled.start + doubled.end) // 2)
    skin = visit.skin((letter["start"] + letter["end"]) / 2)
    assert max(tree.find(point)[2] for point in skin) < 0.003

    turns = """() => Array.from({ length: 4 * player.motion.last }, (_, step) => {
        player.signer.pose(...player.motion.at(step / 4));
        return player.signer.nodes.flatMap((node) => node.quaternion.toArray());
    }).map((pose, step, all) => Math.max(...pose.map((v, i) => Math.abs(v - (all[step - 1] ?? pose)[i]))))"""
    assert 0.01 < max(visit(turns)) < 0.15
    assert visit.follow(page.url).texts("#glosses span") == list("ABBJA")
    assert visit.follow("#spell=Jaz").texts("#status") == ["These lessons have no letter for: z"]


def test_the_drill_spells_a_hidden_word_at_the_chosen_speed(visit):
    page = visit.follow("#drill").page
    letters = [letter["gloss"] for letter in visit("player.motion.cues[0].letters")]
    assert len(letters) > 2 and not visit.texts("#glosses span")
    lengths = []
    for rate in ("1", "4"):
        page.select_option("#rate", rate)
        page.wait_for_function("player.motion")
        first, *_, last = visit("player.motion.cues[0].letters")
        lengths.append((last["start"] - first["start"]) / 25 / (len(letters) - 1))
    assert 0.9 < lengths[0] < 1.9 and lengths[0] / lengths[1] == pytest.approx(4, rel=0.1)
    page.fill("#typed", "".join(letters).lower())
    page.keyboard.press("Enter")
    assert visit.texts("#verdict") == ["Right."] and visit.texts("#glosses span") == letters
    page.keyboard.press("Enter")
    page.wait_for_function("player.motion")
    page.click("#onward")
    assert visit.texts("#score") == ["Right: 1 of 2"]
