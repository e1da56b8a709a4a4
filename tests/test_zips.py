"""A zip as a lexicon."""

import random
import shutil
import stat
import zipfile

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.support import archives
from signlang.signlang_addon.support.caches import forget_all
from support.batches import read_report, write_list
from support.public import sigml, zipped

SIGN = sigml("A")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNLANG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def download(signs, tmp_path):
    """With a folder on top, and what macOS adds."""
    files = {
        f"signs-main/{path.name}": path.read_bytes() for path in signs.iterdir() if path.is_file()
    }
    (tmp_path / "project").mkdir()
    return saved(
        tmp_path / "project/Signs (1).ZIP", files | {"__MACOSX/signs-main/._RAIN.bvh": "x"}
    )


def saved(path, files):
    path.write_bytes(zipped(files))
    return path


def glosses(path, **options):
    return [entry.gloss for entry in signlang.open_lexicon(path, **options)]


def test_it_signs_as_its_folder_does(download, signs, tmp_path, command):
    ours, theirs = (
        signlang.make("NAHA RAIN", tmp_path / "a.json", own) for own in (download, signs)
    )
    assert np.allclose(ours.clip().rotations, theirs.clip().rotations, atol=1e-9)
    assert command("lexicon", download) == command("lexicon", signs)
    assert command("lookup", signs / "RAIN.bvh", "--lexicon", download)[1].startswith("RAIN")
    assert (
        download.name in command("make", "SNOW", "--lexicon", download, "-o", tmp_path / "a.bvh")[1]
    )


@pytest.mark.parametrize("name", ["sentences.csv", "sentences.xlsx", "Sentences.CSV"])
def test_its_sentences_may_lie_above_its_clips(name, tmp_path):
    path = saved(tmp_path / "course.zip", {"course/clips/A.sigml": SIGN, f"course/{name}": "x"})
    assert glosses(path) == ["A"] and (signlang.open_lexicon(path).folder / name).is_file()


def test_a_batch_takes_it(download, tmp_path):
    jobs = write_list(tmp_path / "jobs.csv", {"one": "RAIN"})
    assert not signlang.batch(jobs, tmp_path / "out", "bvh", download, jobs=1).failed
    assert (tmp_path / "out/one.bvh").stat().st_size > 5000 and len(
        read_report(tmp_path / "out")
    ) == 1


def test_a_saved_file_finds_it_after_a_move_and_with_no_cache(
    download, signer, bpy, cache, tmp_path
):
    bpy.ops.signlang.import_zip(filepath=str(download))
    assert not bpy.ops.signlang.edit_sign.poll()
    bpy.ops.signlang.build_sentence(sentence="RAIN")
    bpy.ops.wm.save_as_mainfile(filepath=str(download.with_name("scene.blend")))
    moved = download.parent.rename(tmp_path / "moved")
    shutil.rmtree(cache)
    bpy.ops.wm.open_mainfile(filepath=str(moved / "scene.blend"))
    bench = signlang.workbench(bpy.context.object)
    bench.insert(1, "DREAM")
    assert [item.gloss for item in bench.items] == ["RAIN", "DREAM"]
    assert bpy.context.scene.signlang.arguments()[0] == str(moved / download.name)


def test_no_change_is_made_where_it_would_be_lost(download, tmp_path):
    before, lexicon = download.read_bytes(), signlang.open_lexicon(download)
    for change in (
        lambda: signlang.set_in_out(download, "RAIN", 1, 2),
        lambda: signlang.add_clips(lexicon, [lexicon["RAIN"].path]),
        lambda: signlang.capture(tmp_path / "take.txt", lexicon=download, gloss="NEW"),
        lambda: signlang.copy_lexicon("demo-asl", download),
    ):
        with pytest.raises(SignLangError, match="a zip cannot be changed"):
            change()
    signlang.copy_lexicon(download, tmp_path / "mine")
    signlang.set_in_out(tmp_path / "mine", "RAIN", 1, 2)
    assert glosses(tmp_path / "mine") == glosses(download) and download.read_bytes() == before


def test_it_is_unpacked_anew_when_it_changes_or_the_cache_loses_a_file(tmp_path, cache):
    path = saved(tmp_path / "s.zip", {"A.sigml": SIGN})
    assert glosses(path) == ["A"]
    assert glosses(saved(path, {"B.sigml": SIGN, "C.sigml": SIGN})) == ["B", "C"]
    assert len(list(cache.glob("zips/*"))) == 1
    signlang.open_lexicon(path)["B"].path.unlink()
    forget_all()
    assert glosses(path) == ["B", "C"]


@pytest.mark.parametrize(
    ("files", "found"),
    [
        (["a\\b\\A.sigml", "./a/b/more/B.sigml", "a/README.md"], ["A", "B"]),
        (["top/own/lexicon.csv", "top/own/A.sigml", "top/examples/B.sigml"], ["A"]),
        (["A.sigml", "a.sigml", ".git/lexicon.csv"], ["A", "a-2"]),
        (["雨.sigml", "AUX.sigml"], ["AUX", "雨"]),
    ],
)
def test_the_lexicon_is_found_in_it(tmp_path, files, found):
    files = {name: "gloss\n" if name.endswith(".csv") else SIGN for name in files}
    assert glosses(saved(tmp_path / "s.zip", files)) == found


def test_names_with_no_mark_are_utf_8_or_of_the_encoding_that_is_given(tmp_path):
    path = tmp_path / "s.zip"
    path.write_bytes(zipped({"XYZ.sigml": SIGN}).replace(b"XYZ", "雨".encode()))
    assert glosses(path) == ["雨"]
    path.write_bytes(zipped({"XY.sigml": SIGN}).replace(b"XY.", "雨.".encode("cp932")))
    with pytest.raises(SignLangError, match="give their encoding"):
        glosses(path)
    assert glosses(path, encoding="cp932") == ["雨"]


@pytest.mark.parametrize(
    "name", ["../../../B.sigml", "a/../../../../B.sigml", "..\\..\\B.sigml", "C:\\B.sigml", None]
)
def test_nothing_is_written_outside_its_folder(tmp_path, name):
    path = saved(tmp_path / "s.zip", {"A.sigml": SIGN, name or str(tmp_path / "B.sigml"): SIGN})
    with pytest.raises(SignLangError, match="would lie outside its folder"):
        glosses(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_is_not_made(tmp_path, cache):
    link = zipfile.ZipInfo("out")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    files = {link: str(tmp_path), "out/B.sigml": SIGN, "A.sigml": SIGN}
    assert glosses(saved(tmp_path / "s.zip", files)) == ["A", "B"]
    assert not (tmp_path / "B.sigml").exists() and not any(p.is_symlink() for p in cache.rglob("*"))


def test_what_is_past_a_limit_or_cannot_be_read_is_refused(tmp_path, cache, monkeypatch):
    def with_entry(at, value):
        data = bytearray(zipped({"A.sigml": SIGN}))
        at += data.rindex(b"PK\1\2")
        data[at : at + len(value)] = value
        return data

    monkeypatch.setattr(archives, "MAX_FILES", 5)
    for cause, data in {
        "limit of 200 MB": with_entry(24, (201 * 10**6).to_bytes(4, "little")),
        "it is damaged": with_entry(24, (10).to_bytes(4, "little")),  # it holds more than it says
        "has a password": with_entry(8, b"\1"),
        "unusual way": zipped({"A.sigml": SIGN}, zipfile.ZIP_BZIP2),
        "limit of 5 files": zipped({f"{n}.sigml": SIGN for n in range(6)}),
        "limit of 32 folders": zipped({"a/" * 40 + "A.sigml": SIGN}),
        "has no clips": zipped({"README.md": ""}),
        "several lexicons: a, b": zipped({"a/lexicon.csv": "", "b/lexicon.csv": ""}),
        "not downloaded to its end": zipped({"A.sigml": SIGN})[:-20],
    }.items():
        (tmp_path / "s.zip").write_bytes(data)
        with pytest.raises(SignLangError, match=rf"s\.zip: .*{cause}"):
            glosses(tmp_path / "s.zip")
    assert not list(cache.glob("zips/*"))


def test_a_damaged_zip_is_refused_or_gives_whole_files_inside_its_folder(tmp_path, cache):
    chance, path, opened = random.Random(16), tmp_path / "s.zip", 0
    whole = zipped({"top/A.sigml": SIGN, "top/a/b/B.sigml": SIGN, "top/C.sigml": SIGN})
    for _ in range(600):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(chance.choice((0, len(data) - 220)), len(data))
            odd = chance.choice((b"../", b"/", b"\\", b"\0", b"\xff" * 4, chance.randbytes(1)))
            data[at : at + len(odd)] = odd
        path.write_bytes(data)
        try:
            lexicon = signlang.open_lexicon(path)
        except SignLangError as error:
            assert "s.zip" in str(error)
        else:
            opened += 1
            assert all(entry.path.read_bytes() == SIGN for entry in lexicon)
    assert opened > 30 and sorted(own.name for own in tmp_path.iterdir()) == ["cache", "s.zip"]
    assert [own.name for own in cache.iterdir()] == ["zips"] and len(
        list(cache.glob("zips/*"))
    ) <= 1
