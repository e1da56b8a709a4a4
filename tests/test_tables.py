"""Tables as people keep them: encodings, headings, values, bad rows and workbooks."""

import random
import re
import zipfile

import pytest

import signlang
from signlang import Settings, SignLangError
from signlang.signlang_addon.formats import job_list
from signlang.signlang_addon.formats.job_list import Row
from signlang.signlang_addon.lessons.syllabus import Syllabus
from support.public import zipped


@pytest.fixture
def openpyxl():
    return pytest.importorskip("openpyxl")


def opened(folder, text, encoding="utf-8", given=None):
    (folder / "lexicon.csv").write_bytes(text.encode(encoding))
    return signlang.open_lexicon(folder, encoding=given)


def book_of(openpyxl, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("marked", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_given_encoding_leaves_a_marked_table_alone(marked, own_signs):
    text = "gloss,file,words\nRAIN,NAHA.bvh,niño\nBYE,RAIN.bvh,雨\n"
    lexicon = opened(own_signs, text, marked, "cp1252")
    assert (lexicon["RAIN"].path.name, lexicon["RAIN"].details["words"]) == ("NAHA.bvh", "niño")
    signlang.set_details(lexicon, "BYE", words="雪")
    saved = (own_signs / "lexicon.csv").read_bytes().decode(marked)
    assert saved.split() == text.replace("雨", "雪").split()


@pytest.mark.parametrize("given", ["cp1252", "utf-16"])
def test_a_given_encoding_leaves_the_demos_alone(given):
    lexicon = signlang.open_lexicon("demo-csl", encoding=given)
    assert signlang.in_out_points(lexicon, "好") == signlang.in_out_points("demo-csl", "好")


@pytest.mark.parametrize(
    ("word", "page"), [("niño", "cp1252"), ("żółty", "cp1250"), ("дом", "cp1251"), ("雨", "cp932")]
)
def test_a_code_page_is_asked_for_and_then_kept(word, page, own_signs):
    text = f"gloss,file\n{word},RAIN.bvh\n"
    with pytest.raises(SignLangError, match=f"lexicon.csv: this is not UTF-8.*{page}"):
        opened(own_signs, text, page)
    signlang.set_in_out(opened(own_signs, text, page, page), word, 1, 1.5)
    assert f"{word},RAIN.bvh,1,1.5" in (own_signs / "lexicon.csv").read_text(page)


@pytest.mark.parametrize(
    "header",
    [
        "Gloss*,File name,In (s),Out [sec],License",
        "GLOSSES,filename,in_seconds,Out point,Licence:",
        "ID-gloss,ＦＩＬＥ,In（秒）,time out,licences",
    ],
)
def test_a_heading_that_is_ours_in_another_spelling_is_read_and_saved_to(header, own_signs):
    lexicon = opened(own_signs, f"{header}\nWET,RAIN.bvh,1,1.5,CC0\n")
    assert (signlang.in_out_points(lexicon, "WET"), lexicon.warnings) == ((1, 1.5), ())
    assert lexicon["WET"].details["licence"] == "CC0"
    signlang.set_in_out(lexicon, "WET", 1.1, 1.5)
    saved = (own_signs / "lexicon.csv").read_text("utf-8-sig")
    assert saved == f"{header}\nWET,RAIN.bvh,1.1,1.5,CC0\n"


@pytest.mark.parametrize(
    ("heading", "meant"),
    [("Start", "in"), ("End time", "out"), ("anchord", "anchored"), ("Handedness", "dominant")],
)
def test_a_heading_that_may_be_ours_is_named(heading, meant, own_signs):
    (warning,) = opened(own_signs, f"gloss,{heading},shelf,signer\nRAIN,1\n").warnings
    assert f"row 1: the column '{heading}' is not read. If it means '{meant}'" in warning
    assert not opened(own_signs, f"gloss,{heading},{meant}\nRAIN,1\n").warnings


@pytest.mark.parametrize("heading", ["In (ms)", "in frames"])
def test_times_in_another_unit_are_not_taken_for_seconds(heading, own_signs):
    lexicon = opened(own_signs, f"gloss,{heading}\nRAIN,1\nNAHA,\n")
    assert f"row 2: the column '{heading}' must hold seconds" in lexicon["RAIN"].problem
    with pytest.raises(SignLangError, match="must hold seconds"):
        signlang.set_in_out(lexicon, "NAHA", 1, 1.5)


def test_no_in_any_language_is_no_and_an_unclear_word_is_named(own_signs):
    cells = {"NAHA": "FALSO", "RAIN": "nee", "DREAM": "ЛОЖЬ", "STILL": "WAAR", "NAGOYA": "maybe"}
    lexicon = opened(own_signs, "gloss,anchored\n" + "\n".join(map(",".join, cells.items())))
    assert [lexicon[g].flag("anchored") for g in cells] == [False, False, False, True, None]
    assert "row 6: 'anchored' is yes or no, so 'maybe'" in lexicon.warnings[0]


def test_a_row_with_a_stray_comma_spoils_only_itself_even_after_saving(own_signs):
    lexicon = opened(own_signs, "gloss,words\nNAHA,city, 2\nRAIN,wet\n")
    signlang.set_in_out(lexicon, "RAIN", 1, 1.5)
    assert signlang.in_out_points(own_signs, "RAIN") == (1, 1.5)
    with pytest.raises(SignLangError, match="row 2: there are more cells than columns"):
        signlang.in_out_points(own_signs, "NAHA")


def test_a_bad_sentence_spoils_only_itself(tmp_path):
    (tmp_path / "s.csv").write_text("Sentences,Notes\nYES, NO, YES\nHELLO,hi\n")
    syllabus = Syllabus(signlang.open_lexicon(), Settings())
    syllabus.add_sentences(tmp_path / "s.csv")
    assert [(own.about["name"], own.about["note"]) for own in syllabus.lessons] == [("HELLO", "hi")]
    assert "row 2, 'YES': there are more cells" in syllabus.failures[0]


@pytest.mark.parametrize("name", ["lexicon.ods", "Lexicon (1).csv", "lexicon.csv.txt"])
def test_a_table_that_is_not_read_is_named(name, own_signs):
    (own_signs / name).write_text("gloss,in\nRAIN,1")
    assert f"{name} is not read" in signlang.open_lexicon(own_signs).warnings[0]


def test_workbooks_give_what_their_sheets_show(openpyxl, own_signs):
    rows = ["Our signs"], [], ["Gloss", "File", "In (s)", "Out", "Anchored", None]
    book = book_of(openpyxl, *rows, [7, "RAIN.bvh", 1, 1.5, False, "aside"], ["NAHA", None, "=1+1"])
    book.active.merge_cells("E4:E5")
    book.create_sheet("Read me", 0).append(["Ask before you change this"])
    book.save(own_signs / "Lexicon.xlsx")
    book_of(openpyxl, ["text", "sentence"], ["Rain", "7"]).save(own_signs / "sentences.xlsx")
    lexicon = signlang.open_lexicon(own_signs)
    assert (signlang.in_out_points(lexicon, "7"), lexicon["7"].flag("anchored")) == (
        (1, 1.5),
        False,
    )
    assert lexicon["NAHA"].flag("anchored") is False
    assert "row 5: the formula in 'in' has no result" in lexicon["NAHA"].problem
    syllabus = Syllabus(lexicon, Settings())
    syllabus.add_sentences(None)
    assert [lesson.about["signs"] for lesson in syllabus.lessons] == [["7"]]

    book = book_of(openpyxl, ["ID", "Sentence"], [7, "YES, NO"], [], [1.5, "#N/A"])
    book.active["A2"].number_format = "000"
    book.save(own_signs / "jobs.xlsx")
    first, second = job_list.read(own_signs / "jobs.xlsx").rows
    assert first == Row(2, "007", "YES, NO")
    assert (second.id, second.problem) == ("1.5", "the formula in 'sentence' gives #N/A.")


def test_saving_to_a_workbook_changes_only_its_cells(openpyxl, own_signs):
    from openpyxl.chart import BarChart, Reference

    path = own_signs / "lexicon.xlsx"
    book = book_of(openpyxl, ["gloss", "in", "words"], ["RAIN", 0.2, "=A2"], ["NAHA", "=1/1"])
    sheet, chart = book.active, BarChart()
    sheet["B2"].number_format, sheet["E3"] = "0.000", "aside"
    sheet["A40"].number_format = "@"  # a row that is only ruled
    chart.add_data(Reference(sheet, 2, 2, 2, 3))
    sheet.add_chart(chart)
    book.save(path)
    before, part = parts(path), "xl/worksheets/sheet1.xml"
    for formula, result in ((b"A2", b"5"), (b"1/1", b"1")):  # as a spreadsheet saves them
        empty = rb"(<f>%s</f>)<v ?(/>|></v>)" % formula
        before[part] = re.sub(empty, rb"\1<v>%s</v>" % result, before[part])
    path.write_bytes(zipped(before))

    signlang.set_in_out(own_signs, "RAIN", 1, 1.5)
    signlang.set_details(own_signs, "DREAM", words="=<dream> & 夢")
    with pytest.raises(SignLangError, match="the cell B3 holds a formula"):
        signlang.set_in_out(own_signs, "NAHA", 1.2, None)
    after, lexicon = parts(path), signlang.open_lexicon(own_signs)
    assert [name for name in before if before[name] != after[name]] == [part]
    assert (lexicon["RAIN"].details["words"], lexicon["NAHA"].clip_in) == ("5", 1)
    assert lexicon["DREAM"].details["words"] == "=<dream> & 夢"
    sheet = openpyxl.load_workbook(path).active
    assert list(sheet.values)[:4] == [
        ("gloss", "in", "words", None, None, "out"),
        ("RAIN", 1, "=A2", None, None, 1.5),
        ("NAHA", "=1/1", None, None, "aside", None),
        ("DREAM", None, "=<dream> & 夢", None, None, None),
    ]
    assert (sheet["B2"].number_format, sheet["C4"].data_type) == ("0.000", "s")
    assert not (own_signs / "lexicon.csv").exists()


def test_a_damaged_workbook_gives_rows_or_a_refusal(openpyxl, tmp_path):
    path, chance, refused = tmp_path / "jobs.xlsx", random.Random(1), 0
    book_of(openpyxl, ["id", "sentence"], ["a", "YES"], ["b", "=1"]).save(path)
    whole = parts(path)
    for _ in range(40):
        name = chance.choice(["xl/workbook.xml", "xl/styles.xml", "xl/worksheets/sheet1.xml"])
        data = bytearray(whole[name])
        data[chance.randrange(len(data))] = chance.choice(b'<"9Z')
        path.write_bytes(zipped(whole | {name: bytes(data)}))
        try:
            assert job_list.read(path).rows
        except SignLangError as error:
            assert str(error).startswith(str(path))
            refused += 1
    assert refused > 10


def test_a_table_under_another_name_is_named(own_signs):
    (own_signs / "Year 3 signs.csv").write_text("Gloss,Dominant hand\nDREAM,left\n")
    (own_signs / "jobs.csv").write_text("id,sentence\na,DREAM\n")
    (own_signs / "report-jobs-mp4.csv").write_text("row,id,status,file\n2,a,made,a.mp4\n")
    (warning,) = signlang.open_lexicon(own_signs).warnings
    assert "Year 3 signs.csv is not read" in warning and "lexicon.csv" in warning


def test_points_are_set_with_a_decimal_comma_as_in_the_table(command, own_signs):
    command("lexicon", own_signs, "--set", "DREAM", "0,5", "1,5")
    assert signlang.in_out_points(own_signs, "DREAM") == pytest.approx((0.5, 1.5))
