"""Folders as lexicons, and what their lexicon.csv may say."""

import shutil

import pytest

import signlang
from signlang import SignLangError
from support.playing import sign
from support.takes import table


def test_a_damaged_clip_spoils_only_its_own_sign(own_signs, command, tmp_path):
    (own_signs / "BAD.bvh").write_text("nonsense")
    assert sign("RAIN", own_signs, tmp_path).segments("sign")[0]["gloss"] == "RAIN"
    status, printed = command("lexicon", own_signs)
    assert status == 2
    assert "BAD.bvh, line 1" in printed
    assert "NAGOYA" in printed


def test_a_changed_clip_is_read_again(own_signs):
    before = signlang.in_out_points(own_signs, "RAIN")
    shutil.copy(own_signs / "STILL.bvh", own_signs / "RAIN.bvh")
    assert (
        signlang.in_out_points(own_signs, "RAIN")
        == signlang.in_out_points(own_signs, "STILL")
        != before
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("gloss,file,in,out\n雨,RAIN.bvh,0.5,1.25\n", "utf-8"),
        ("Gloss;File;In;Out\r\n雨;rain.BVH;0,5;1,25\r\n", "utf-8-sig"),
        (
            "My signs, 2nd take\n\n GLOSS \tFILE\tIN\tOUT\t\n\t\t\t\t\n雨\t.\\RAIN.bvh\t 0.5\t1.25\t\n",
            "utf-16",
        ),
        ('sep=,\nout,in,file,gloss\n"1,25",0.5,RAIN,雨', "utf-8"),
    ],
)
def test_a_table_as_spreadsheets_save_it_gives_the_same_sign(text, encoding, own_signs):
    (own_signs / "Lexicon.CSV").write_bytes(text.encode(encoding))
    assert signlang.in_out_points(own_signs, "雨") == (0.5, 1.25)
    assert [entry.gloss for entry in signlang.open_lexicon(own_signs)] == [
        "DREAM",
        "NAGOYA",
        "NAHA",
        "STILL",
        "雨",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gloss,in\nNAHA,1\nRAIN,soon\n", "row 3: 'in' must be seconds"),
        ("gloss,in\nRAIN,1\nrain,2\n", "row 3: rain already stands in row 2"),
        ("gloss,file\nRAIN,gone.bvh\n", "row 2: the file of RAIN, gone.bvh, does not exist"),
        ("gloss,in,out\nRAIN,0,5,1,2\n", "row 2: there are more cells than columns"),
        ("gloss,in,in\n", "row 1: the column 'in' stands twice"),
        ('gloss,words\nRAIN,"wet\nNAHA,city\n', "row 2: a quotation mark is not closed"),
        ("name,start\nRAIN,1\n", "no row is a header"),
        ("gloss,in,out\nRAIN,2,1\n", "is after its out point"),
        ("gloss,out\nRAIN,90\n", "past the end of its clip"),
    ],
)
def test_a_bad_table_is_refused_by_row_and_cause(text, message, own_signs):
    (own_signs / "lexicon.csv").write_text(text)
    with pytest.raises(SignLangError, match=message):
        signlang.in_out_points(own_signs, "RAIN")


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("attempt", "4", "has only 1"),
        ("attempt", "0", "a number from 1"),
        ("dominant", "both", "left or right"),
        ("mend", "maybe", "yes or no"),
    ],
)
def test_a_bad_choice_spoils_its_own_sign(column, cell, cause, own_signs):
    table(own_signs, f"gloss,{column}", f"DREAM,{cell}")
    with pytest.raises(SignLangError, match=f"DREAM.*{cause}"):
        signlang.in_out_points(own_signs, "DREAM")
    assert signlang.in_out_points(own_signs, "NAHA")


@pytest.mark.parametrize("cells", [{"dominant": "lefty"}, {"attempt": "2nd"}, {"in": "soon"}])
def test_a_detail_that_would_spoil_its_sign_is_not_saved(cells, own_signs):
    with pytest.raises(SignLangError, match=f"'{next(iter(cells))}'"):
        signlang.set_details(own_signs, "DREAM", **cells)
    assert not (own_signs / "lexicon.csv").exists()


def test_saving_points_keeps_the_rest_of_the_table(own_signs, command, tmp_path):
    table = own_signs / "lexicon.csv"
    table.write_text('Our signs\nGloss;Signer\nRAIN;"Aoi; Ren"\n', encoding="utf-8")
    assert command("lexicon", own_signs, "--set", "rain", "0.5", "1.5")[0] == 0
    assert (
        table.read_text(encoding="utf-8-sig")
        == 'Our signs\nGloss;Signer;in;out\nRAIN;"Aoi; Ren";0,5;1,5\n'
    )
    (segment,) = sign("RAIN", own_signs, tmp_path).segments("sign")
    assert (segment["clip_in"], segment["clip_out"]) == (0.5, 1.5)


def test_a_gloss_is_not_saved_as_a_spreadsheet_formula(own_signs):
    (own_signs / "RAIN.bvh").rename(own_signs / "=1+1.bvh")
    signlang.set_in_out(own_signs, "=1+1", 0.5, 1)
    assert "\n'=1+1,0.5,1" in (own_signs / "lexicon.csv").read_text(encoding="utf-8")
    assert signlang.in_out_points(own_signs, "=1+1") == (0.5, 1)


def test_valid_utf8_is_never_taken_for_another_encoding(own_signs):
    (own_signs / "lexicon.csv").write_text(
        "gloss,file,words\nCAFÉ,RAIN.bvh,咖啡é§¤\n", encoding="utf-8"
    )
    lexicon = signlang.open_lexicon(own_signs)
    assert ("CAFÉ" in lexicon, lexicon.warnings) == (True, ())


def test_only_a_plain_yes_is_a_review_and_an_unclear_word_anchors_nothing(own_signs):
    cells = {"NAHA": "ＹＥＳ", "RAIN": "pending", "DREAM": "x", "STILL": "No", "NAGOYA": ""}
    rows = "".join(f"{gloss},{cell},{cell}\n" for gloss, cell in cells.items())
    (own_signs / "lexicon.csv").write_text("gloss,reviewed,anchored\n" + rows, encoding="utf-8")
    entries = [signlang.open_lexicon(own_signs)[gloss] for gloss in cells]
    assert [entry.flag("reviewed") for entry in entries] == [True, False, False, False, None]
    assert [entry.flag("anchored") for entry in entries] == [True, None, True, False, None]


def test_spellings_of_one_topic_are_one_topic(own_signs):
    table = "gloss,topic\nNAHA,Café\nRAIN,CAFE\u0301\nDREAM,ｃａｆé\n"
    (own_signs / "lexicon.csv").write_text(table, encoding="utf-8")
    lexicon = signlang.open_lexicon(own_signs)
    assert (lexicon.topics, len(lexicon.search("", "Café"))) == (["Café"], 3)


@pytest.mark.parametrize("end", ['"1,250"', "1.250"])
def test_milliseconds_with_a_thousands_mark_are_not_guessed_at(end, own_signs):
    (own_signs / "index.csv").write_text(f"path,start,end\nRAIN.bvh,0,{end}\n")
    with pytest.raises(signlang.SignLangError, match="row 2: write 'end' with no thousands mark"):
        signlang.in_out_points(own_signs, "RAIN")
    assert signlang.in_out_points(own_signs, "NAHA")[0] > 0.5


def test_rules_are_found_in_any_letter_case(own_signs):
    (own_signs / "Rules.TOML").write_text('[replace]\ndrizzle = "RAIN"')
    assert signlang.gloss("drizzle", own_signs)[0].notation == "RAIN"
