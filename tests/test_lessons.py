"""Writing a lesson site, and writing it again."""

import json
import os
import pickle
import random
import re
import shutil
from subprocess import DEVNULL, PIPE

import numpy as np
import pytest

import signlang
from signlang import Settings, SignLangError
from signlang.signlang_addon.language.expressions import span_names
from signlang.signlang_addon.language.notation import parse
from signlang.signlang_addon.lessons import lessons, stocking
from signlang.signlang_addon.lessons.addresses import checksum, give_addresses
from signlang.signlang_addon.lessons.describing import in_words
from signlang.signlang_addon.lessons.labels import labels_in, languages
from signlang.signlang_addon.lessons.syllabus import Syllabus
from signlang.signlang_addon.lexicon.locations import ARM_PARTS, HAND_PARTS
from signlang.signlang_addon.library.opening import open_lexicon
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.signing.compose import compose
from signlang.signlang_addon.support import children, lexicon_names, resources
from support.folders import contents
from support.lessons import catalogue, data, serving, three


@pytest.fixture
def small(own_signs):
    """Two signs, and a skeleton as the rig, which is quick to export."""
    for path in own_signs.iterdir():
        if path.stem not in ("RAIN", "NAHA"):
            path.unlink()
    return {"lexicon": own_signs, "rig": shutil.copy(own_signs / "RAIN.bvh", own_signs.parent)}


def names(site, kind="words"):
    return [lesson["name"] for lesson in catalogue(site)[kind]]


def syllabus(lexicon, table=None):
    found = Syllabus(open_lexicon(lexicon), Settings())
    found.add_sentences(table)
    return found


@pytest.mark.parametrize("demo", resources.DEMOS)
def test_a_demo_s_sentences_can_be_signed_and_claim_no_review(demo):
    found = syllabus(demo)
    assert found.lessons and not found.failures
    for lesson in found.lessons:
        assert not compose(lesson.sentence, found.lexicon, signer_body(), Settings()).warnings
        assert lesson.about["reviewed"] is False


def test_a_word_of_one_letter_is_not_taken_into_the_alphabet(tmp_path):
    for gloss in "ABI":
        shutil.copy(lexicon_names.lexicon_folder("demo-asl") / f"{gloss}.sign", tmp_path)
    for topic, wanted in (("alphabet", "AB"), ("", "ABI")):
        table = f"gloss,words,topic\nA,a,{topic}\nB,,{topic}\nI,me,\n"
        (tmp_path / "lexicon.csv").write_text(table)
        found = syllabus(tmp_path)
        assert "".join(found.alphabet(list(found.lexicon)).about["letters"]) == wanted
        assert any("fs-I" in warning for warning in found.warnings) == bool(topic)


def test_a_table_gives_notation_or_text_and_keeps_other_columns_private(tmp_path):
    table = tmp_path / "week 1.csv"
    table.write_text(
        "Week 1;;\n\nText;Sentence;Topic;Reviewed;Pupil\n"
        "Are you deaf?;;People;pending;secret\n"
        ";hello fs-Bo;people;Yes\n;hello fs-Bo;;no\n"
    )
    drafted, written, again = (lesson.about for lesson in syllabus("demo-asl", table).lessons)
    assert (drafted["meaning"], drafted["drafted"]) == ("YOU DEAF", True)
    assert "reviewed" not in drafted and "secret" not in repr(drafted)
    assert (written["signs"], written["topic"]) == (["HELLO", "B", "O"], "People")
    assert (written["reviewed"], again["reviewed"]) == (True, False)


def test_bad_signs_and_sentences_are_named_and_the_rest_is_written(bpy, small, command, tmp_path):
    signs, site = small["lexicon"], tmp_path / "site"
    (signs / "TORN.bvh").write_text("HIERARCHY\nROOT hips\n{")
    (signs / "lexicon.csv").write_text("gloss\nABSENT\n")
    (signs / "Sentences.csv").write_text("sentence,topic\nRAIN NAHA\nRAIN SNOW\nTORN\n,weather\n")
    status, said = command("lessons", "--lexicon", signs, "--rig", small["rig"], "-o", site)
    assert status == 2
    for part in ("TORN: ", "ABSENT: ", "row 3, 'RAIN SNOW'", "'SNOW'", "row 4, 'TORN'", "row 5: "):
        assert part in said
    assert (names(site), names(site, "sentences")) == (["NAHA", "RAIN"], ["RAIN NAHA"])
    assert not any(tmp_path.name.encode() in (own or b"") for own in contents(site).values())


def test_only_what_changed_is_signed_again(bpy, small, tmp_path):
    signs, site = small["lexicon"], tmp_path / "site"
    (signs / "sentences.csv").write_text("sentence\nRAIN RAIN\nNAHA IX\n")
    objects = len(bpy.data.objects), len(bpy.data.actions)
    assert lessons(site, **small).signed == 4
    assert (len(bpy.data.objects), len(bpy.data.actions)) == objects
    (signs / "lexicon.csv").write_text("gloss,topic,reviewed\nRAIN,weather,yes\n")
    assert lessons(site, **small, title="Weather").signed == 0
    assert catalogue(site)["words"][1]["topic"] == "weather"

    shutil.copy(signs / "NAHA.bvh", signs / "RAIN.bvh")
    assert lessons(site, **small).signed == 2
    (signs / "lexicon.csv").write_text("gloss,in,out\nNAHA,0.2,0.9\n")
    assert lessons(site, **small).signed == 2
    cut_short = site / "lesson-files" / catalogue(site)["words"][0]["file"]
    os.truncate(cut_short, 2000)
    assert lessons(site, **small).signed == 1
    lessons(tmp_path / "fresh", **small)
    assert contents(site).keys() == contents(tmp_path / "fresh").keys()

    assert lessons(site, **small, settings=Settings(fps=25, hand="left", duration=4)).signed == 4
    word, sentence = (data(site, catalogue(site)[k][0]["file"]) for k in ("words", "sentences"))
    assert (sentence["fps"], sentence["last"]) == (25, 100)
    assert word["last"] < 100


def test_a_user_s_files_stay_and_a_stopped_run_leaves_the_old_site_whole(bpy, small, tmp_path):
    site = tmp_path / "site"
    lessons(site, **small)
    for name in ("homework.txt", "lesson-files/notes.js", f"lesson-files/word-{'a' * 20}.js"):
        (site / name).write_text("the teacher's")
    before, slow = contents(site), Settings(speed=0.5)

    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lessons(site, **small, settings=slow, progress=stop)
    assert before.items() < contents(site).items()
    assert lessons(site, **small, settings=slow).signed == 1
    assert len(contents(site)) == len(before)
    assert list(contents(site).values()).count(b"the teacher's") == 3


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("<h1>Our school</h1>", "did not write this page"),
        ("", "did not write this page"),
        ('<meta name="generator" content="SignLang lessons, format 3">', "newer SignLang"),
    ],
)
def test_another_page_is_not_replaced(tmp_path, page, cause):
    (tmp_path / "index.html").write_text(page)
    with pytest.raises(SignLangError, match=cause):
        lessons(tmp_path)
    assert list(contents(tmp_path).values()) == [page.encode()]


def test_a_refusal_writes_nothing(bpy, small, tmp_path):
    site, signs = tmp_path / "site", small["lexicon"]
    for wrong, cause in (
        ({"sentences": tmp_path / "none.csv"}, "no such file"),
        ({"rig": tmp_path / "none.glb"}, "no such file"),
        ({"offline": tmp_path}, "folder of the package"),
    ):
        with pytest.raises(SignLangError, match=cause):
            lessons(site, **small | wrong)
    with pytest.raises(SignLangError, match="is a file"):
        lessons(small["rig"], **small)
    for clip in signs.iterdir():
        clip.write_text("no clip")
    with pytest.raises(SignLangError, match=r"No sign can be used.\nNAHA: "):
        lessons(site, **small)
    assert not site.exists()


def test_the_library_is_downloaded_checked_and_then_kept(bpy, small, tmp_path, monkeypatch):
    site, other = tmp_path / "site", tmp_path / "other"
    shutil.copytree(three() / "build", other / "build")
    shutil.copy(three() / "LICENSE", other)
    (other / "build/three.core.js").write_text("export const REVISION = '1';")
    with serving(other) as address:
        with pytest.raises(SignLangError, match=r"three\.core\.js is not that of three\.js"):
            lessons(site, **small, offline=address)
        with pytest.raises(SignLangError, match="cannot be downloaded: File not found"):
            lessons(site, **small, offline=address + "elsewhere")
    with serving(three()) as address:
        monkeypatch.setitem(resources.table("lessons/library"), "address", address)
        assert lessons(site, **small, offline=True).offline
    assert lessons(site, **small).offline
    bundle = catalogue(site)["library"]["bundle"]
    assert "MIT License" in data(site, bundle)["LICENSE"]
    os.truncate(site / "lesson-files" / bundle, 2000)
    with pytest.raises(SignLangError, match="--offline again"):
        lessons(site, **small)


def test_a_plain_character_is_reckoned_as_blender_plays_it_and_any_other_is_played(bpy):
    from signlang.signlang_addon.blender.io.reckoning import Reckoner
    from signlang.signlang_addon.blender.io.rehearsal import Rehearsal
    from signlang.signlang_addon.blender.rig.armature import Rig

    armature, lexicon = signlang.add_signer(), open_lexicon("demo-asl")
    armature.location, armature.rotation_euler, armature.scale = (2, 1, 0), (0, 0, 2), [0.7] * 3
    bpy.context.scene.render.fps = 30
    bpy.context.view_layer.update()
    rehearsal = Rehearsal(rig := Rig.of(armature))
    sentence = parse("[happy: [q: BOOK]] [as=left: fs-J]", lexicon)
    timeline = compose(sentence, lexicon, rig.body, Settings())
    for owner, name, value in (
        (armature.pose.bones["forearm_twist_01.L"].constraints[0], "influence", 0.5),
        (armature.pose.bones["hand.L"], "scale", (2, 2, 2)),
    ):
        usual = np.array(getattr(owner, name)).tolist()
        setattr(owner, name, value)
        assert Reckoner.of(rig, rehearsal.face) is None
        setattr(owner, name, usual)
    reckoned, played = rehearsal.reckoner.record(timeline)[0], rehearsal.played(timeline)[0]
    order = [played.bones.index(name) for name in reckoned.bones]
    assert np.abs(reckoned.moves - played.moves[:, order]).max() < 5e-4
    for mesh, keys in played.face.items():
        for name, weights in keys.items():
            assert reckoned.face[mesh][name] == pytest.approx(weights, abs=2e-3)


def test_the_teacher_is_told_on_every_run_what_a_draft_spelled_or_left_out(
    bpy, small, command, tmp_path
):
    signs = small["lexicon"]
    for letter in "BO":
        shutil.copy(lexicon_names.lexicon_folder("demo-asl") / f"{letter}.sign", signs)
    (signs / "rules.toml").write_text('[leave_out]\n"an article" = ["the"]\n')
    (signs / "sentences.csv").write_text("text\nRain\nThe rain Bob\n")
    for _ in range(2):
        status, said = command(
            "lessons", "--lexicon", signs, "--rig", small["rig"], "-o", tmp_path / "s"
        )
        (line,) = (line for line in said.splitlines() if "drafted" in line)
        assert status == 0 and "row 3, 'The rain Bob': The: left out" in line
        assert "Bob: spelled (fs-BOB)" in line
    assert catalogue(tmp_path / "s")["alphabet"]["letters"] == {"B": "B", "O": "O"}


def leads_to(sentences, address):
    """As the page looks an address up, before it allows for slips."""
    found = [one for one in sentences if one["id"] == address]
    return (found or [one for one in sentences if checksum(address) in one["former"]])[0]


def test_every_address_that_was_handed_out_follows_its_sentence_through_corrections():
    chance = random.Random(1)
    texts = [
        "You are deaf.",
        "You are deaf?",
        "You are deaf.",
        "雨です。",
        "?!",
        "you-are-deaf",
        "x" * 99,
    ]
    rows = [
        {"name": text, "signs": [str(row)], "meaning": str(row)} for row, text in enumerate(texts)
    ]
    handed_out, earlier = {}, {}
    for _ in range(60):
        sentences = [dict(row) for row in rows]
        give_addresses([], sentences, earlier)
        for sentence in sentences:
            assert sentence["id"][-1].isalnum() and re.fullmatch(r"[\w-]{1,52}", sentence["id"])
            assert handed_out.setdefault(sentence["id"], sentence["signs"]) == sentence["signs"]
        for address, signs in handed_out.items():
            assert leads_to(sentences, address)["signs"] == signs
        earlier = json.loads(json.dumps({"sentences": sentences}))
        chance.choice(rows)["name"] = chance.choice([*texts, f"Text {chance.random()}"])
        chance.shuffle(rows)


def test_a_site_of_format_1_keeps_its_addresses_and_removed_text_is_not_published(
    bpy, small, tmp_path
):
    site, signs = tmp_path / "site", small["lexicon"]
    (site / "lesson-files").mkdir(parents=True)
    (site / "index.html").write_text(
        '<meta name="generator" content="SignLang lessons, format 1">'
        '<script data-catalogue="catalogue-0.js"></script>'
    )
    old = [
        {"id": "Rain, Secret.", "name": "Rain, Secret.", "signs": ["RAIN"], "meaning": "RAIN"},
        {"id": "Rain, Secret.\n2", "name": "Rain, Secret.", "signs": ["NAHA"], "meaning": "NAHA"},
    ]
    (site / "lesson-files/catalogue-0.js").write_text(f"deliver({json.dumps({'sentences': old})});")
    (signs / "sentences.csv").write_text("text,sentence\nIn Naha,NAHA\nIt pours,RAIN\n")
    lessons(site, **small)
    (signs / "RAIN.bvh").rename(signs / "POUR.bvh")
    (signs / "sentences.csv").write_text("text,sentence\nIn Naha,NAHA\nIt pours!,POUR\n")
    lessons(site, **small)
    (signs / "sentences.csv").write_text("text,sentence\nIn Naha,NAHA\nIt pours!,PUOR\n")
    assert lessons(site, **small).failures and "pours" not in repr(catalogue(site))
    (signs / "sentences.csv").write_text("text,sentence\nIn Naha,NAHA\nIt pours!,POUR\n")
    lessons(site, **small)
    written = catalogue(site)
    assert leads_to(written["sentences"], "Rain, Secret")["name"] == "It pours!"
    assert leads_to(written["sentences"], "Rain, Secret.\n2")["name"] == "In Naha"
    assert "secret" not in repr(written).lower()
    assert [word.get("former") for word in written["words"]] == [None, [checksum("RAIN")]]


def test_every_language_has_every_label_that_the_page_can_ask_for():
    english, slots = labels_in("en"), re.compile(r"\{\d\}")
    for code in languages():
        own = labels_in(code)
        assert own["code"] == code and bool(own["translation"]) == (code != "en")
        assert {k: {*slots.findall(text)} for k, text in own.items()} == {
            k: {*slots.findall(text)} for k, text in english.items()
        }
    assert {"en", "ja", "zh", "nl", "el", "ar"} <= set(languages())
    scripts = "".join(path.read_text("utf-8") for path in resources.DATA.glob("lessons/*.js"))
    wanted = re.findall(r'label\("(\w+)"', scripts)
    wanted += [f"span_{name.replace('-', '_')}" for name in span_names()]
    table = resources.table("lessons/places")
    wanted += [f"{kind[:-1]}_{name}" for kind in table for name in table[kind]]
    assert set(wanted) <= set(english)
    places = {name for part in resources.table("places").values() for name in part}
    parts = {name.split()[0] for name in (*HAND_PARTS, *ARM_PARTS)} - {"centre"}
    for kind, names in (("places", places), ("parts", parts)):
        assert names == {name for members in table[kind].values() for name in members}


def test_a_teacher_s_labels_replace_those_of_their_language_and_faults_are_named(tmp_path):
    path = tmp_path / "labels.toml"
    path.write_text('code = "nl_BE"\r\nlearn = "Één"\r\n', encoding="utf-8-sig")
    own = labels_in(path)
    assert (own["code"], own["learn"], own["search"]) == ("nl-BE", "Één", "Zoeken")
    for text, cause in (
        ('lern = "x"', "no label 'lern'.*learn"),
        ("learn = 1", "quotation marks"),
        ('known = "{0}"', r"must have \{0\} and \{1\}"),
        ('code = "Dutch language"', "language's code"),
        ('direction = "left"', "ltr or rtl"),
        ("learn: x", "not TOML"),
    ):
        path.write_text(text)
        with pytest.raises(SignLangError, match=f"labels.toml: .*{cause}"):
            lessons(tmp_path / "site", language=path)
    with pytest.raises(SignLangError, match="There are: ar, el, en"):
        lessons(tmp_path / "site", language="../library")
    assert not (tmp_path / "site").exists()


def test_signs_are_described_by_their_keys_or_their_transcription(tmp_path):
    def described(lexicon, gloss):
        lexicon = open_lexicon(lexicon)
        timeline = compose(parse(gloss, lexicon), lexicon, signer_body(), Settings())
        return in_words(lexicon[gloss], lexicon, timeline.segments[1].performance)

    house = described("demo-asl", "HOUSE")
    roof = ["and", "way_right", "way_down"]
    assert house["movement"] == [["hand_right_mirrored", ["then", roof, "way_down"]]]
    assert house["place"][0][1][-1] == ["touching", "other_hand"]
    assert described("demo-asl", "PLEASE")["movement"] == [["repeated", "circle", 2]]
    shapes = {repr(described("demo-asl", letter)["handshape"]) for letter in "ABCDEFIKLMNORSTUVWXY"}
    assert len(shapes) == 20

    (tmp_path / "lexicon.csv").write_text(
        "gloss,hamnosys\nTHINK,hamfinger2 hamextfingeru hampalml hamforehead hamtouch hammoveo\n"
    )
    think = described(tmp_path, "THINK")
    assert ["fingers_straight", "part_index"] in think["handshape"][0][1]
    assert (think["place"], think["movement"]) == ([["touching", "place_forehead"]], ["way_out"])


def test_a_child_process_signs_words_as_its_parent_would(bpy, small, tmp_path, monkeypatch):
    def by_a_child(names, work, program, argument):
        if names:
            child = children.start(program, argument, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
            *answers, unknown = pickle.loads(child.communicate(pickle.dumps([*names, "other"]))[0])
            assert [answer[0] for answer in answers] == [work(name).script for name in names]
            assert unknown is None
            yield from zip(names, answers, strict=True)

    monkeypatch.setattr(stocking, "shared_out", by_a_child)
    settings = Settings(hand="left", speed=2, places={"school": (-0.2, -0.35, -0.1)})
    assert lessons(tmp_path / "site", **small, settings=settings).signed == 2
