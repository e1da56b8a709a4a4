"""HamNoSys and SiGML as people type, paste and save them."""

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from support.transcribing import FLAT, gestural, h_sigml, write_sigml

UP = h_sigml(f"{FLAT} moveu", "UP")


def rotations(folder, gloss):
    return signlang.open_lexicon(folder).take(gloss).clip.rotations


@pytest.mark.parametrize("typed", [UP.upper(), UP.replace("<hammoveu/>", " hammoveu ")])
def test_capitals_and_names_between_elements_give_the_same_sign(typed, tmp_path):
    write_sigml(tmp_path / "CLEAN.sigml", UP)
    write_sigml(tmp_path / "many.sigml", typed, h_sigml(FLAT).upper())
    assert np.array_equal(rotations(tmp_path, "UP"), rotations(tmp_path, "CLEAN"))


def test_a_misspelt_attribute_is_named(tmp_path):
    hand = '<handconfig handshape="fist" approx_shape="true"/><location_bodyarm locaton="chin"/>'
    write_sigml(tmp_path / "TEST.sigml", gestural(hand))
    (warning,) = signlang.open_lexicon(tmp_path).take("TEST").warnings
    assert warning.endswith('without locaton="chin", since SiGML has no such attribute.')


@pytest.mark.parametrize(
    ("right", "wrong"), [("hns_sign", "hns_sing"), ("hamnosys_nonmanual", "hamnosys_non_manual")]
)
def test_a_misspelt_element_is_refused_and_spoils_only_its_sign(right, wrong, tmp_path):
    write_sigml(tmp_path / "many.sigml", h_sigml(FLAT), UP.replace(right, wrong))
    assert len(rotations(tmp_path, "TEST"))
    with pytest.raises(SignLangError, match=f"<{wrong}>"):
        rotations(tmp_path, "UP")


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        ((UP + UP).encode(), "put everything inside one"),
        (UP.replace("UP", "CAFÉ").encode("cp1252"), "not saved as UTF-8"),
        (f'<?xml version="1.0" encoding="UTF-8"?>{UP}'.encode("utf-16"), "its first line names"),
    ],
)
def test_a_file_that_is_not_xml_says_what_to_do(data, advice, tmp_path):
    (tmp_path / "UP.sigml").write_bytes(data)
    with pytest.raises(SignLangError, match=advice):
        rotations(tmp_path, "UP")


def test_pasted_marks_and_line_ends_are_passed_over_and_lost_symbols_are_named(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    rows = {
        "gloss": "hamnosys",
        "CLEAN": FLAT,
        "PASTED": "\u202a" + FLAT.replace(" ", "_x000D_\n") + "\u200e",
        "LOST": "?????",
    }
    for row in rows.items():
        book.active.append(row)
    book.save(tmp_path / "lexicon.xlsx")
    assert np.array_equal(rotations(tmp_path, "PASTED"), rotations(tmp_path, "CLEAN"))
    with pytest.raises(SignLangError, match="save as CSV UTF-8"):
        rotations(tmp_path, "LOST")
