"""Batches: what each row gives, what is made again, and what may name a file."""

import json
import os
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.batch import names, sources
from signlang.signlang_addon.batch.folder import Folder, Parcel, Receipt
from signlang.signlang_addon.batch.order import Order
from signlang.signlang_addon.batch.running import FORMATS, batch
from signlang.signlang_addon.formats import job_list
from signlang.signlang_addon.formats.endings import is_whole
from signlang.signlang_addon.formats.job_list import Row
from signlang.signlang_addon.lexicon.entries import Lexicon
from signlang.signlang_addon.support.resources import DATA
from support.batches import litter, read_report, stamps, write_list
from support.processes import ROOT, run, run_script


def statuses(report):
    return {row.id: row.status for row in report.rows}


def order_for(folder, lexicon="demo-asl", suffix=".bvh"):
    settings, video = signlang.Settings(), signlang.Video()
    return Order(folder, suffix, str(lexicon), None, None, None, None, settings, video)


@pytest.fixture
def lexicon(tmp_path):
    return shutil.copytree(DATA / "lexicons/demo-asl", tmp_path / "lexicon")


def test_each_row_gives_what_make_gives_and_a_bad_one_costs_only_itself(command, tmp_path):
    jobs, out = tmp_path / "jobs.csv", tmp_path / "out"
    jobs.write_text(
        "id,sentence,text\n"
        "first,HELLO IX:you\n"
        "unknown,HELO\n"
        "comma,YES, NO, YES\n"
        "empty,\n"
        "=1+1,@SUM(A1)\n"
        "\x1b[2J,YES\n"
        "挨拶 1,,the name is Bo\n"
        "corrected,HELLO IX:you,hello you\n",
        encoding="utf-8",
    )
    status, printed = command("batch", jobs, "-o", out, "--format", "bvh", "--hand", "left")
    assert status == 2 and "3 made, 0 unchanged, 5 failed" in printed and "8/8" in printed
    assert "row 3, unknown: Word 1, 'HELO'" in printed and "\x1b" not in printed
    assert "comma: there are more cells" in printed and "empty: the row has no sentence" in printed
    for name, sentence in (
        ("first", "HELLO IX:you"),
        ("corrected", "HELLO IX:you"),
        ("挨拶 1", "NAME fs-BO"),
    ):
        signlang.make(sentence, tmp_path / "one.bvh", settings=signlang.Settings(hand="left"))
        assert (out / f"{name}.bvh").read_bytes() == (tmp_path / "one.bvh").read_bytes()
    report = read_report(out)
    assert [row["status"] for row in report] == ["made", *["failed"] * 5, "made", "made"]
    assert report[4]["id"] == "'=1+1" and report[6]["glosses"] == "NAME fs-BO"
    assert "the: left out" in report[6]["account"] and "Bo: spelled" in report[6]["account"]
    assert len(stamps(out)) == 3 and not litter(out)


def test_a_row_is_made_again_only_when_it_changed_or_its_file_is_gone(lexicon, tmp_path):
    rows = {"same": "YES", "reworded": "NO", "clip": "GO", "gone": "MY", "spoilt": "WHO"}
    jobs, out = write_list(tmp_path / "jobs.csv", rows), tmp_path / "out"
    first = batch(jobs, out, "bvh", lexicon, jobs=1)
    before = stamps(out)
    write_list(jobs, reversed((rows | {"reworded": "NO NO", "spoilt": "WHOM"}).items()))
    shutil.copy(lexicon / "ME.sign", lexicon / "GO.sign")
    (out / "gone.bvh").unlink()
    second = batch(jobs, out, "bvh", lexicon, jobs=1)
    assert statuses(second) == statuses(first) | {"same": "unchanged", "spoilt": "failed"}
    assert "spoilt.bvh is from an earlier run" in second.failed[0].cause
    assert {name for name, stamp in stamps(out).items() if stamp == before[name]} == {
        "same",
        "spoilt",
    }
    assert second.rows[-1] == replace(first.rows[0], row=6, status="unchanged")

    # A copy of the whole project is up to date, even where someone has worked on a file.
    copies = [shutil.copytree(old, f"{old}2", copy_function=shutil.copy) for old in (out, lexicon)]
    (tmp_path / "out2/same.bvh").write_text("edited")
    third = batch(write_list(jobs, {"same": " yes ", "clip": "GO"}), copies[0], "bvh", copies[1])
    assert set(statuses(third).values()) == {"unchanged"}
    assert set(statuses(batch(jobs, out, "bvh", lexicon, jobs=1, redo=True)).values()) == {"made"}


def test_a_fingerprint_follows_all_that_its_row_uses_and_nothing_else(lexicon, tmp_path):
    rows = {
        "sign": Row(2, "", "HELLO"),
        "point": Row(3, "", "HOUSE IX"),
        "letters": Row(4, "", "fs-BO"),
        "text": Row(5, "", "the book", text=True),
    }
    order, last = order_for(tmp_path, lexicon), {}

    def changed(**fields):
        nonlocal order, last
        order, before = replace(order, **fields), last
        last = {k: sources.plan(order, row, order.signs()).fingerprint for k, row in rows.items()}
        return {name for name in rows if last[name] != before.get(name)}

    changed()
    os.utime(lexicon / "HELLO.sign")
    (lexicon / "YES.sign").write_text("")
    assert not changed(video=signlang.Video(size=(64, 64)))
    signlang.set_details(lexicon, "HELLO", mouthing="hi")
    assert changed() == {"sign"}
    (lexicon / "HOUSE.sign.corrections.json").write_text("{}")
    assert changed() == {"point"}
    shutil.copy(lexicon / "ME.sign", lexicon / "IX.sign")
    assert changed() == {"point"}
    shutil.copy(lexicon / "C.sign", lexicon / "fs-O.sign")
    assert changed() == {"letters"}
    (lexicon / "rules.toml").unlink()
    assert changed() == {"text"}
    (lexicon / "bones.json").write_text("{}")
    assert changed() == set(rows)
    rig = tmp_path / "rig.gltf"
    rig.write_text(json.dumps({"buffers": [{"uri": "a%20b.bin"}]}))
    assert changed(rig=rig) == set(rows)
    for name in ("a b.bin", "rig.gltf.bones.json", "rig.gltf.face.json"):
        (tmp_path / name).write_text("{}")
        assert changed() == set(rows)
    assert changed(settings=signlang.Settings(speed=2)) == changed(clip_fps=50) == set(rows)
    assert changed(suffix=".mp4") == changed(video=signlang.Video()) == set(rows)


def test_a_fingerprint_follows_each_clip_that_signing_reads(lexicon, tmp_path, monkeypatch):
    shutil.copy(lexicon / "ME.sign", lexicon / "IX.sign")
    order, read = order_for(tmp_path, lexicon), set()
    row = Row(2, "", "[q: HOUSE@left GO(ndomarm=BOOK) NO(domarm=YES)] me-GIVE-left fs-AB IX:HOUSE")
    take = Lexicon.take
    monkeypatch.setattr(Lexicon, "take", lambda *given: read.add(given[1]) or take(*given))
    signlang.make(row.sentence, tmp_path / "a.json", lexicon)
    seen = {sources.plan(order, row, order.signs()).fingerprint}
    for gloss in read:
        with (lexicon / f"{gloss}.sign").open("a") as file:
            file.write("\n")
        seen.add(sources.plan(order, row, order.signs()).fingerprint)
    assert len(seen) == len(read) + 1 == 10


def test_no_id_leaves_the_folder_or_takes_another_s_file(tmp_path):
    def problems(ids, suffix=".bvh", kept=()):
        rows = [Row(number, name, "YES") for number, name in enumerate(ids, 2)]
        return [r.problem for r in names.checked(rows, order_for(tmp_path, suffix=suffix), kept)]

    bad = ["", "..", "../a", "/a", "a/b", "..\\a", "C:a", "a\0", "a\nb", ".a", "NUL", "com1.x"]
    assert all(problems([*bad, "é" * 101]))
    assert not any(problems(["1.5", "-o", "a b", "{x}#", "console", "می‌روم", "report"]))
    assert [bool(p) for p in problems(["É", "é", "e\u0301", "e"])] == [False, True, True, False]
    assert [bool(p) for p in problems(["a", "a.0001"], ".png")] == [False, True]
    endings = tuple(f".{kind}" for kind in FORMATS)
    for ending in endings:
        assert not names.of_report(Path("a.csv"), order_for(tmp_path, suffix=ending)).endswith(
            endings
        )
    assert "overwrite" in problems(["RIG"], kept=[tmp_path / "rig.BVH"])[0]
    assert not any(problems(["rig"], kept=[tmp_path.parent / "rig.bvh"]))
    chance = random.Random(1)
    ids = ["".join(chance.choices("aA./\\: é\u0301e", k=chance.randint(1, 4))) for _ in range(3000)]
    allowed = [name for name, problem in zip(ids, problems(ids), strict=True) if not problem]
    for name in allowed:
        (tmp_path / f"{name}.bvh").touch(exist_ok=False)
    assert len(list(tmp_path.iterdir())) == len(allowed) > 100


def test_inputs_and_files_elsewhere_are_never_overwritten(own_signs, tmp_path):
    out, outside = tmp_path / "out", tmp_path / "outside.txt"
    (out / "folder.bvh").mkdir(parents=True)
    rig = Path(shutil.copy(own_signs / "RAIN.bvh", out / "rig.bvh"))
    outside.write_text("mine")
    (out / "link.bvh").symlink_to(outside)
    jobs = write_list(tmp_path / "jobs.csv", dict.fromkeys(("rig", "link", "folder"), "NAHA"))
    report = batch(jobs, out, "bvh", own_signs, rig, jobs=1, redo=True)
    assert statuses(report) == {"rig": "failed", "link": "made", "folder": "failed"}
    assert outside.read_text() == "mine" and not litter(out)
    assert rig.read_bytes() == (own_signs / "RAIN.bvh").read_bytes()
    with pytest.raises(signlang.SignLangError, match="this is the lexicon"):
        batch(jobs, own_signs, "bvh", own_signs)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("name,sentence\na,YES", (), "a column 'id'"),
        ("id,gloss\na,YES", (), "row 1: no column is 'sentence' or 'text'"),
        ("id,sentence\n,\n", (), "no rows"),
        ('id,sentence\na,"YES\nb,NO\n', (), "quotation mark"),
        ("id,sentence\na,YES", ("--format", "../x"), "format must be mp4 or"),
        ("id,sentence\na,YES", ("--rig", "none.glb"), "no such file"),
        ("id,sentence\na,YES", ("--timeout", "nan"), "time limit"),
    ],
)
def test_what_would_fail_every_row_is_refused_at_once(command, tmp_path, content, options, cause):
    (tmp_path / "jobs.csv").write_text(content)
    status, printed = command("batch", tmp_path / "jobs.csv", "-o", tmp_path / "out", *options)
    assert status == 2 and cause in printed and not (tmp_path / "out").exists()


def test_a_list_is_read_as_spreadsheets_save_it_and_any_bytes_give_rows_or_a_refusal(tmp_path):
    path = tmp_path / "jobs.csv"
    saved = "Week 1;;\r\n;;\r\nNote; Sentence ;ID\r\nx;YES, NO;007\r\n;;\r\n;MY;b\r\n"
    path.write_text(saved, encoding="utf-16", newline="")
    assert job_list.read(path).rows == [Row(4, "007", "YES, NO"), Row(6, "b", "MY")]
    assert all(row.text for row in job_list.read(path, text=True).rows)
    chance, read = random.Random(2), 0
    for _ in range(200):
        data = bytearray(saved.encode())
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.choice(b"\";,\n\0\xff'")
        path.write_bytes(data)
        try:
            read += bool(job_list.read(path).rows)
        except signlang.SignLangError as error:
            assert str(path) in str(error)
    assert 20 < read < 200


def test_a_run_that_dies_at_any_step_of_a_delivery_is_completed_by_the_next(tmp_path, monkeypatch):
    class Killed(BaseException):
        pass

    def seal(folder, version, files):
        folder.workspace.mkdir(parents=True, exist_ok=True)
        with Parcel(folder.workspace, 2) as parcel:
            for name in files:
                (parcel.files / name).write_text(version)
            parcel.seal("a.png", Receipt(version, files, {}, "", "", 1, 0, []))
        return parcel.sealed

    def dying(step):
        def counted(*arguments, **options):
            if next(left, None) is None:
                raise Killed
            return step(*arguments, **options)

        return counted

    frames = ["a.png", "a.0001.png", "a.0002.png"]
    for steps in range(6):
        folder, left = Folder(tmp_path / str(steps)), iter(range(steps))
        with folder.held(print):
            folder.deliver(seal(folder, "old", frames))
        parcel = seal(folder, "new", frames[:2])
        with monkeypatch.context() as patch, pytest.raises(Killed):
            for name in ("replace", "unlink", "rmdir"):
                patch.setattr(os, name, dying(getattr(os, name)))
            folder.deliver(parcel)
        with Folder(folder.path).held(print):
            assert folder.receipt("a.png").fingerprint == "new"
        assert [path.read_text() for path in folder.path.glob("*.png")] == ["new", "new"]
        assert not litter(folder.path, ".png")


def test_formats_with_one_file_and_with_many_share_a_folder(tmp_path):
    jobs = write_list(tmp_path / "jobs.csv", {"a": "A(speed=4)"})
    options = {"video": signlang.Video(size=(32, 32)), "settings": signlang.Settings(fps=5)}
    for suffix in (".json", ".png"):
        for status in ("made", "unchanged"):
            assert statuses(batch(jobs, tmp_path, suffix, **options)) == {"a": status}
    frames = json.loads((tmp_path / "a.json").read_text())["segments"][-1]["end"] * 5 + 1
    assert len(list(tmp_path.glob("a.????.png"))) == round(frames)


def test_a_video_that_was_cut_short_is_told_from_a_whole_one(tmp_path):
    paths = [tmp_path / f"a.{kind}" for kind in ("mp4", "mov", "webm", "png")]
    options = {"video": signlang.Video(size=(32, 32)), "settings": signlang.Settings(fps=5)}
    signlang.make("A(speed=4)", paths, **options)
    for path in paths:
        assert is_whole(path)
        for size in reversed(range(0, path.stat().st_size, 7)):
            os.truncate(path, size)
            assert not is_whole(path)


def test_a_blend_renders_with_no_add_on_rig_or_lexicon(bpy, lexicon, tmp_path):
    Image = pytest.importorskip("PIL.Image")

    studio, out = tmp_path / "studio", tmp_path / "out"
    studio.mkdir()
    Image.new("RGB", (4, 4), "lime").save(studio / "paint.png")
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "signer.blend"))
    for material in bpy.data.materials:
        for node in material.node_tree.nodes:
            if node.type == "TEX_IMAGE":
                node.image = bpy.data.images.load(str(studio / "paint.png"), check_existing=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(studio / "rig.blend"))
    jobs = write_list(tmp_path / "jobs.csv", {"a": "HELLO"})
    for colour in ("lime", "red"):  # a texture that changes has the row made again
        Image.new("RGB", (4, 4), colour).save(studio / "paint.png")
        (row,) = batch(jobs, out, "blend", lexicon, studio / "rig.blend").rows
        assert row.status == "made" and not row.warnings
    assert statuses(batch(jobs, out, "blend", lexicon, studio / "rig.blend")) == {"a": "unchanged"}
    bpy.ops.wm.open_mainfile(filepath=str(out / "a.blend"))
    assert bpy.context.scene.signlang.relative == "../lexicon"
    assert bpy.context.scene.render.filepath == "//a"
    shutil.rmtree(studio)
    shutil.rmtree(lexicon)
    script = tmp_path / "farm.py"
    script.write_text(
        f"""
import bpy
bpy.ops.wm.open_mainfile(filepath={str(out / "a.blend")!r}, use_scripts=False)
scene = bpy.context.scene
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 2, False
scene.render.resolution_percentage = 5
if hasattr(scene.render.image_settings, "media_type"):
    scene.render.image_settings.media_type = "IMAGE"
scene.render.image_settings.file_format = "PNG"
for frame in (1, 25):
    scene.frame_set(frame)
    scene.render.filepath = f"//{{frame}}"
    bpy.ops.render.render(write_still=True)
"""
    )
    result = run_script(script)
    assert result.returncode == 0, result.stdout + result.stderr
    pictures = [np.array(Image.open(out / f"{n}.png").convert("RGB"), float) for n in (1, 25)]
    resting, signing = (p[..., 0] > 2 * p[..., 1:].max(axis=-1) + 30 for p in pictures)
    assert resting.sum() > 20 and (resting != signing).sum() > 10


def test_the_command_runs_in_the_blender_program_too(archive, tmp_path):
    blender = os.environ.get("SIGNLANG_BLENDER")
    if not blender:
        pytest.skip("needs SIGNLANG_BLENDER, the path of a Blender program")
    jobs = write_list(tmp_path / "jobs.csv", {"a": "YES", "b": "NOPE"})
    own = {"BLENDER_USER_RESOURCES": str(tmp_path)}
    run(
        blender,
        "--command",
        "extension",
        "install-file",
        "-r",
        "user_default",
        "-e",
        archive,
        env=own,
    )
    ways = {
        "bvh": ("--background", "--python", ROOT / "headless.py", "--"),
        "blend": ("--command", "signlang"),
    }
    for kind, way in ways.items():
        result = run(blender, *way, "batch", jobs, "-o", tmp_path, "--format", kind, env=own)
        assert result.returncode == 2 and "1 made, 0 unchanged, 1 failed" in result.stderr
        assert (tmp_path / f"a.{kind}").exists()


def test_a_file_of_the_user_s_is_kept_until_they_ask_to_redo_it(command, tmp_path):
    out, rows = tmp_path / "out", {"intro": "YES", "edited": "NO", "old": "GO", "older": "MY"}
    out.mkdir()
    (out / "intro.srt").write_text("mine")
    batch(write_list(tmp_path / "jobs.csv", rows), out, "srt", jobs=1)
    for name in ("old", "older"):  # receipts of format 1 have no digests
        path = out / f".signlang-batch/receipts/{name}.srt.json"
        receipt = json.loads(path.read_text()) | {"format": 1}
        del receipt["digests"]
        path.write_text(json.dumps(receipt))
    for name in ("edited", "older"):
        (out / f"{name}.srt").write_text("mine")
        os.utime(out / f"{name}.srt", (2e9, 4e9))
    jobs = write_list(tmp_path / "jobs.csv", dict.fromkeys(rows, "HELLO"))
    status, printed = command("batch", jobs, "-o", out, "--format", "srt", "--jobs", 1)
    assert status == 2 and "1 made, 0 unchanged, 3 failed" in printed
    assert "intro.srt was not made by this batch, so it is kept" in printed
    assert "edited.srt was edited after it was made, so it is kept" in printed
    assert [(out / f"{name}.srt").read_text() == "mine" for name in rows] == [1, 1, 0, 1]
    batch(jobs, out, "srt", jobs=1, redo=True)
    assert all("HELLO" in (out / f"{name}.srt").read_text() for name in rows)


def test_a_file_that_appears_while_its_row_is_being_made_is_kept(tmp_path):
    folder = Folder(tmp_path)
    with folder.held(print):
        with Parcel(folder.workspace, 2) as parcel:
            (parcel.files / "a.srt").write_text("new")
            parcel.seal("a.srt", Receipt("new", ["a.srt"], {}, "", "", 1, 0, []))
        (tmp_path / "a.srt").write_text("mine")
        with pytest.raises(signlang.SignLangError, match="so it is kept"):
            folder.deliver(parcel.sealed)
    assert (tmp_path / "a.srt").read_text() == "mine"
