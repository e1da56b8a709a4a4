"""Practice, spelling a typed name, and the spelling drill."""

import re
from dataclasses import replace

import pytest

import signlang
from support.viewers import farthest, skin_at

from .course import SETTINGS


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


def test_a_learner_who_types_answers_still_does_on_another_day(visit):
    visit.follow("#practice").page.click("#answering [value=type]")
    visit("practice.progress = new Progress(), showChoice('answering', 'choose')")
    assert visit.follow("#practice").page.is_visible("#typed")
    assert visit.texts("#answering [aria-pressed=true]") == ["Type"]
    visit.page.click("#answering [value=choose]")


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


def test_letters_with_a_stroke_or_a_ligature_are_spelled_and_typed_plainly(visit):
    assert visit("['Søren', 'Łukasz', 'Straße', 'cœur', 'Işık'].map(bare)") == (
        ["soren", "lukasz", "strasse", "coeur", "isik"]
    )
    assert visit.follow("#spell=Bjæ").texts("#status") == ["These lessons have no letter for: e"]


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
    expected = skin_at(bpy, 1 + (doubled.start + doubled.end) // 2)
    skin = visit.skin((letter["start"] + letter["end"]) / 2)
    assert farthest(skin, expected) < 0.003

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
