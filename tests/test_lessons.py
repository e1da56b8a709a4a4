"""Writing a lesson site, and writing it again."""

import os
import shutil

import pytest

from signlang import Settings, SignLangError
from signlang.signlang_addon.lessons import lessons
from signlang.signlang_addon.lessons.syllabus import Syllabus
from signlang.signlang_addon.library.opening import open_lexicon
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.signing.compose import compose
from signlang.signlang_addon.support import resources
from support.lessons import catalogue, contents, data, serving, three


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
    assert written["id"] != again["id"]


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
        ('<meta name="generator" content="SignLang lessons, format 2">', "newer SignLang"),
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
