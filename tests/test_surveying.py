"""Listings and look-ups read a clip once, notice every change, and share the reading among cores."""

import os
import shutil

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.library import sign_files, surveying
from signlang.signlang_addon.support import caches, children, sharing
from signlang.signlang_addon.support.progress import finished
from signlang.signlang_addon.support.stamps import stamp_of
from support.fuzzing import SIGNS


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNLANG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("signlang.signlang_addon.support.stamps.time.time_ns", lambda: 0)
    return shutil.copytree(SIGNS, tmp_path / "signs")


@pytest.fixture
def read(monkeypatch):
    """The glosses whose clips this process has read for a survey."""
    glosses, in_out = [], surveying.in_out
    monkeypatch.setattr(
        surveying, "in_out", lambda entry, take: glosses.append(entry.gloss) or in_out(entry, take)
    )
    return glosses


def test_a_later_listing_reads_only_what_has_changed(folder, read, command):
    first = command("lexicon", folder)
    assert len(read) == len(signlang.open_lexicon(folder))
    caches.forget_all()
    read.clear()
    assert (command("lexicon", folder), read) == (first, [])
    shutil.copyfile(folder / "YAWN.bvh", folder / "NEW.bvh")
    signlang.set_in_out(folder, "YAWN", 0.1, 0.3)
    assert " 0.100   0.300" in command("lexicon", folder)[1]
    assert read == ["NEW", "YAWN"]
    (folder / "NEW.bvh.bones.json").write_text('{"bones": {"rightHand": "none"}}')
    assert "no such bone" in command("lexicon", folder)[1]


def test_the_stamps_of_many_signs_are_those_of_each_sign_s_files(folder):
    (folder / "inner").mkdir()
    for name in ("inner/B2.bvh", "inner/C2.bvh", "inner/c2.bvh.face.json", "bones.json"):
        (folder / name).write_text("{}")
    with (folder / "lexicon.csv").open("w") as table:
        table.write("gloss,file\nOTHER,inner/B2.bvh\nwave,wave.bvh\n")
    (folder / "inner/B2.bvh.other.corrections.json").write_text("{}")
    entries = list(signlang.open_lexicon(folder))
    for entry, stamps in zip(entries, sign_files.stamps_of(entries), strict=True):
        files = [file for file in sign_files.of_sign(entry) if file and file.exists()]
        assert stamps == [(str(file), stamp_of(file)) for file in files]


def test_a_listing_that_is_stopped_keeps_what_it_has_read(folder, read):
    steps = surveying.surveying(lexicon := signlang.open_lexicon(folder))
    assert (next(steps), next(steps)) == ((1, len(lexicon)), (2, len(lexicon)))
    steps.close()
    finished(surveying.surveying(lexicon))
    assert len(read) == len(lexicon)


def test_a_child_finds_what_this_process_does(folder, read, monkeypatch):
    for number in range(40):
        os.link(folder / "YAWN.bvh", folder / f"N{number}.bvh")
    (folder / "Z.bvh").write_text("damaged")
    lexicon = signlang.open_lexicon(folder)
    alone = finished(surveying.surveying(lexicon, signatures=True))
    shutil.rmtree(folder.parent / "cache")
    read.clear()
    taken = sharing._taken
    monkeypatch.setattr(children, "cores", lambda: 2)
    monkeypatch.setattr(sharing, "_TASKS_A_CHILD", 1)
    monkeypatch.setattr(sharing, "_taken", lambda tasks, n: taken(tasks, n) if n > 1 else [])
    caches.forget_all()
    shared = finished(surveying.surveying(lexicon, signatures=True))
    assert not read and "not a BVH file" in shared[-1][1]
    for (_, ours), (_, theirs) in zip(alone[:-1], shared[:-1], strict=True):
        assert ours[:-1] == theirs[:-1] and np.allclose(ours.signature, theirs.signature)


def test_what_a_child_leaves_undone_is_done_here(monkeypatch):
    program = "from signlang.signlang_addon.support.sharing import answer_parent\n"
    program += "answer_parent(lambda task: os._exit(1))"
    taken, turns = sharing._taken, []

    def after_the_child(waiting, count):
        turns.append(count)
        return taken(waiting, count) if max(turns) > 1 else []

    monkeypatch.setattr(children, "cores", lambda: 2)
    monkeypatch.setattr(sharing, "_taken", after_the_child)
    tasks = [f"task {number}" for number in range(300)]
    answers = sorted(sharing.shared_out(tasks, str.upper, program))
    assert answers == [(task, task.upper()) for task in sorted(tasks)]


def test_every_sign_is_read_again_if_the_signer_turns_out_left_handed(folder, read, monkeypatch):
    finished(surveying.surveying(signlang.open_lexicon(folder)))
    read.clear()
    monkeypatch.setattr(surveying, "lexicon_hand", lambda _: "left")
    shutil.copyfile(folder / "YAWN.bvh", folder / "NEW.bvh")
    finished(surveying.surveying(lexicon := signlang.open_lexicon(folder)))
    assert len(read) == len(lexicon)
