"""A sign is several files: it is found, copied, renamed and renewed whole, and never overwritten."""

import json
import os
import shutil

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.formats import corrections_json, elan, face_track_json
from signlang.signlang_addon.formats.elan import Annotation
from signlang.signlang_addon.library.sign_files import add_corrections
from signlang.signlang_addon.motion.body import signer_body
from support import sensors
from support.folders import contents
from support.playing import distance, sign

BONES = json.dumps({"format": 1, "bones": {"rightLittleDistal": ""}})


def correct(clip, gloss, *times):
    turn = (("rightHand", tuple((time, (0.8, 0.6, 0.0, 0.0)) for time in times)),)
    add_corrections(corrections_json.path_for(clip, gloss), turn, gloss)


def finger(gloss, lexicon, tmp_path):
    return sign(gloss, lexicon, tmp_path)["rightMiddleDistal:end"]


def made_of(folder, gloss):
    """What each of a sign's files has given it."""
    take = signlang.open_lexicon(folder).take(gloss)
    return take.clip.digest, take.body.bone_names(), list(take.face), take.saved_edits


@pytest.fixture
def furnished(own_signs):
    """A lexicon whose RAIN lies in a subfolder, with a face, corrections and the folder's bone map."""
    (own_signs / "weather").mkdir()
    clip = (own_signs / "RAIN.bvh").rename(own_signs / "weather/RAIN.bvh")
    frames = len(signlang.open_lexicon(own_signs).take("RAIN").clip)
    extras = face_track_json.Extras({"jawOpen": np.ones(frames)})
    face_track_json.write(face_track_json.path_for(clip), extras)
    correct(clip, "RAIN", 1.3)
    (own_signs / "bones.json").write_text(BONES)
    return own_signs


def test_a_clip_in_a_subfolder_is_a_sign_with_the_lexicon_s_bone_map(furnished):
    _, bones, face, edits = made_of(furnished, "RAIN")
    assert "rightLittleDistal" not in bones and (face, edits) == (["jawOpen"], {"RAIN"})
    (furnished / "lexicon.csv").write_text("gloss,file\nWET,rain.bvh\nA,Weather\\RAIN\n")
    assert {signlang.open_lexicon(furnished)[g].path.parent.name for g in ("WET", "A")} == {
        "weather"
    }


def test_the_nearest_clip_wins_and_rivals_are_named(own_signs, signs):
    before = len(signlang.open_lexicon(own_signs))
    for name in ("old/NAHA", "a/B", "b/B", "a/deep/C", "_drafts/D", "other/E", "made/F"):
        (own_signs / name).parent.mkdir(exist_ok=True)
        shutil.copy(signs / "RAIN.bvh", own_signs / f"{name}.bvh")
    (own_signs / "other/lexicon.csv").touch()
    (own_signs / "made/.signlang-batch/receipts").mkdir(parents=True)
    (own_signs / "made/.signlang-batch/receipts/F.bvh.json").touch()
    (own_signs / "a/circle").symlink_to(own_signs)
    lexicon = signlang.open_lexicon(own_signs)
    assert (len(lexicon) - before, lexicon["NAHA"].path.parent) == (2, own_signs)
    assert "a/B.bvh and b/B.bvh both give B" in lexicon["B"].problem
    (own_signs / "a/deep/C.bvh").rename(own_signs / "a/deep/G.bvh")
    assert "G" in signlang.open_lexicon(own_signs)


def test_a_sign_is_copied_whole_by_every_verb(furnished, signs, tmp_path):
    whole, clip = made_of(furnished, "RAIN"), furnished / "weather/RAIN.bvh"
    signlang.copy_lexicon(furnished, tmp_path / "copy")
    assert made_of(tmp_path / "copy", "RAIN") == whole

    signlang.set_in_out(furnished, "RAIN", 1.1, 1.5)
    (tmp_path / "added").mkdir()
    shutil.copy(signs / "NAHA.bvh", tmp_path / "added")
    signlang.add_clips(tmp_path / "added", [clip])
    assert made_of(tmp_path / "added", "RAIN") == whole
    assert signlang.in_out_points(tmp_path / "added", "RAIN") == (1.1, 1.5)
    assert made_of(tmp_path / "added", "NAHA") == made_of(signs, "NAHA")

    elan.write(tmp_path / "t.eaf", {"Gloss": [Annotation(1, 1.6, "WET")]}, {})
    signlang.split(clip, tmp_path / "t.eaf", tmp_path / "split")
    assert made_of(tmp_path / "split", "WET") == whole


def test_a_copy_has_the_signs_that_lay_outside_and_the_index_that_lay_above(furnished, tmp_path):
    (own := tmp_path / "own/signs").mkdir(parents=True)
    (own / "lexicon.csv").write_text("gloss,file\nRAIN,../../signs/weather/RAIN.bvh\n")
    whole = made_of(own, "RAIN")
    signlang.copy_lexicon(own, tmp_path / "copy")
    shutil.rmtree(furnished)
    assert made_of(tmp_path / "copy", "RAIN") == whole

    (tmp_path / "own/index.csv").write_text("path,glosses\nase/1.pose,ONE\ngsg/1.pose,EINS\n")
    (tmp_path / "own/ase").mkdir()
    (tmp_path / "own/ase/1.pose").touch()
    signlang.copy_lexicon(tmp_path / "own/ase", tmp_path / "ase")
    (entry,) = signlang.open_lexicon(tmp_path / "ase")
    assert (entry.gloss, entry.path) == ("ONE", tmp_path / "ase/1.pose")


def replace_unseen(path, data):
    """With its old size and time, as a tool that restores times leaves it."""
    status = path.stat()
    assert len(data) == status.st_size
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_gltf_is_copied_with_its_buffer_and_read_again_when_that_changes(
    bpy, own_signs, tmp_path
):
    signlang.import_clip(own_signs / "DREAM.bvh")
    bpy.context.scene.frame_end = 40
    bpy.ops.export_scene.gltf(
        filepath=str(tmp_path / "HI.gltf"), export_format="GLTF_SEPARATE", export_frame_range=True
    )
    signlang.add_clips(own_signs, [tmp_path / "HI.gltf"])
    before = signlang.open_lexicon(own_signs).take("HI").clip
    document, data = json.loads((own_signs / "HI.gltf").read_text()), own_signs / "HI.bin"
    numbers = np.frombuffer(data.read_bytes(), np.float32).copy()
    for times in {sampler["input"] for sampler in document["animations"][0]["samplers"]}:
        view = document["bufferViews"][document["accessors"][times]["bufferView"]]
        numbers[view["byteOffset"] // 4 :][: view["byteLength"] // 4] *= 2
    replace_unseen(data, numbers.tobytes())
    after = signlang.open_lexicon(own_signs).take("HI").clip
    assert after.duration == pytest.approx(2 * before.duration, abs=0.1)


def test_a_clip_that_is_replaced_during_a_batch_with_its_size_and_time_is_read_again(
    own_signs, tmp_path
):
    clip, jobs = own_signs / "NAHA.bvh", tmp_path / "jobs.csv"
    old, new = clip.read_bytes(), (own_signs / "DREAM.bvh").read_bytes()
    size = max(len(old), len(new))
    clip.write_bytes(old.ljust(size))
    jobs.write_text("id,sentence\n" + "".join(f"{name},NAHA\n" for name in "abcd"))

    def swap(row):
        if row.id == "a":
            replace_unseen(clip, new.ljust(size))

    signlang.batch(jobs, tmp_path / "out", "bvh", own_signs, jobs=1, on_row=swap)
    signlang.make("DREAM", tmp_path / "new.bvh", own_signs)
    first, last = ((tmp_path / f"out/{name}.bvh").read_bytes() for name in "ad")
    assert first != last == (tmp_path / "new.bvh").read_bytes()


def test_corrections_follow_a_sign_to_its_new_gloss(own_signs, tmp_path):
    plain = finger("NAHA", own_signs, tmp_path)
    correct(own_signs / "NAHA.bvh", "NAHA", 1.3)
    corrected = finger("NAHA", own_signs, tmp_path)
    assert distance(corrected, plain).max() > 0.02
    (own_signs / "lexicon.csv").write_text("gloss,file\nCITY,NAHA.bvh\n")
    assert np.array_equal(finger("CITY", own_signs, tmp_path), corrected)
    assert not signlang.open_lexicon(own_signs).warnings


def test_in_a_long_take_they_follow_the_stretch_that_they_were_made_for(own_signs):
    correct(own_signs / "STILL.bvh", "ONE", 1.2)
    correct(own_signs / "STILL.bvh", "TWO", 2.2, 2.4)
    rows = "gloss,file,in,out\nB,STILL,2,2.5\nC,STILL,2.6,3\n"
    (own_signs / "lexicon.csv").write_text(rows + "A,STILL,1,1.5\n")
    assert [made_of(own_signs, gloss)[3] for gloss in "ABC"] == [{"ONE"}, {"TWO"}, set()]
    (own_signs / "lexicon.csv").write_text(rows)
    assert made_of(own_signs, "C")[3] == set()
    (warning,) = signlang.open_lexicon(own_signs).warnings
    assert "STILL.bvh.one.corrections.json: these corrections belong to no sign" in warning


def test_no_command_writes_over_a_sign(furnished, command, tmp_path):
    take, clip = tmp_path / "take.txt", furnished / "NAHA.bvh"
    timeline = signlang.make("A", tmp_path / "a.json", settings=signlang.Settings(fps=5))
    take.write_text(sensors.slhuman(sensors.worn(signer_body(), timeline.clip())))
    (tmp_path / "link.bvh").symlink_to(clip)
    shutil.copytree(furnished, other := tmp_path / "other")
    (other / "lexicon.csv").touch()
    before, own = contents(tmp_path), ("--lexicon", furnished, "-o")
    for arguments in (
        ("bones", clip, "-o", clip),
        ("bones", clip, "-o", furnished / "weather/RAIN.bvh.weights.json"),
        ("bones", clip, "-o", take),
        ("capture", take, *own, clip),
        ("capture", take, "-o", other / "NAHA.bvh"),
        ("convert", clip, "-o", other / "weather/RAIN.bvh"),
        ("make", "DREAM", *own, tmp_path / "link.bvh"),
        ("make", "DREAM", *own, furnished / "weather/RAIN.bvh"),
        ("make", "DREAM", *own, furnished / "RAIN.bvh"),
        ("make", "DREAM", *own, furnished / "bones.json"),
        ("make", "DREAM", *own, furnished / "weather/RAIN.bvh.corrections.json"),
    ):
        status, printed = command(*arguments)
        assert status == 2 and "this output would" in printed, arguments
    assert contents(tmp_path) == before


def test_the_sidebar_does_not_write_over_a_sign(bpy, own_signs):
    signlang.import_clip(own_signs / "DREAM.bvh")
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    before = contents(own_signs)
    with pytest.raises(SignLangError, match="would overwrite a clip"):
        signlang.export(bpy.context.object, own_signs / "NAHA.bvh")
    with pytest.raises(RuntimeError, match="would overwrite a clip"):
        bpy.ops.signlang.save_bones(filepath=str(own_signs / "NAHA.bvh"))
    assert contents(own_signs) == before


@pytest.fixture
def split(signs, tmp_path):
    """Split a take by these tiers' annotations, and return each sign's points."""

    def run(tier="R", **tiers):
        marks = {name: [Annotation(*mark) for mark in own] for name, own in tiers.items()}
        elan.write(tmp_path / "t.eaf", marks, {})
        signlang.split(signs / "STILL.bvh", tmp_path / "t.eaf", tmp_path / "new", tier)
        return {e.gloss: (e.clip_in, e.clip_out) for e in signlang.open_lexicon(tmp_path / "new")}

    return run


def test_a_corrected_elan_file_updates_its_rows_and_keeps_what_was_done_to_them(split, tmp_path):
    marks = [(0.5, 1, "HOSE"), (1, 1.5, "TREE"), (1.5, 2, "OOPS"), (2, 2.5, "GO"), (3, 3.5, "OLD")]
    split(R=marks)
    correct(tmp_path / "new/STILL.bvh", "HOSE", 0.7)
    signlang.set_in_out(tmp_path / "new", "GO", 2.1, 2.5)
    signlang.set_details(tmp_path / "new", "OLD", words="aged")
    found = split(R=[(0.5, 1, "TREE"), (1.1, 1.5, "HOSE"), (2, 2.6, "GO"), (2.7, 2.9, "GO")])
    assert found == {
        "TREE": (0.5, 1),
        "HOSE": (1.1, 1.5),
        "GO": (2.1, 2.6),
        "GO-2": (2.7, 2.9),
        "OLD": (3, 3.5),
    }
    assert [made_of(tmp_path / "new", g)[3] for g in ("TREE", "HOSE")] == [{"HOSE"}, set()]


def test_the_other_hand_s_tier_adds_its_own_signs_at_the_same_times(split):
    tiers = {"R": [(1, 1.5, "CAR"), (2, 2.5, "RAIN")], "L": [(1, 1.5, "TREE"), (2, 2.4, "RAIN")]}
    split(**tiers)
    assert split("L", **tiers) == {"CAR": (1, 1.5), "TREE": (1, 1.5), "RAIN": (2, 2.5)}
    assert split("R", **tiers) == split("L", **tiers)


def test_rows_that_note_no_annotation_are_updated_too(split, signs, tmp_path):
    (tmp_path / "new").mkdir()
    shutil.copy(signs / "STILL.bvh", tmp_path / "new")
    table = "gloss,file,in,out\nA,STILL.bvh,1,1.5\nA-2,STILL.bvh,2,2.5\n"
    (tmp_path / "new/lexicon.csv").write_text(table)
    assert split(R=[(1, 1.5, "A"), (2, 2.7, "A")]) == {"A": (1, 1.5), "A-2": (2, 2.7)}


@pytest.mark.parametrize("present", ["HI.sign", "more/hi.bvh"])
def test_an_added_clip_never_takes_the_place_of_another(own_signs, tmp_path, present):
    (own_signs / present).parent.mkdir(exist_ok=True)
    (own_signs / present).write_text("")
    shutil.copy(own_signs / "DREAM.bvh", tmp_path / "HI.bvh")
    with pytest.raises(SignLangError, match=f"{present} already gives that gloss"):
        signlang.add_clips(own_signs, [tmp_path / "HI.bvh"])
    assert not (own_signs / "HI.bvh").exists()
