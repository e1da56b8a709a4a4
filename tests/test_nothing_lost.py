"""A full disk, a read-only lexicon, a damaged cache and a second process lose nothing."""

import os
import random
import shutil
import sys
import tempfile
import traceback
from pathlib import Path

import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.formats import corrections_json
from signlang.signlang_addon.library import changes as lexicon_edits
from signlang.signlang_addon.library.sign_files import add_corrections
from signlang.signlang_addon.library.splitting import Mark, add_stretches
from support.folders import contents
from support.fuzzing import SIGNS

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs fork and Linux's limits"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
TURN = (("rightHand", ((1.2, (0.8, 0.6, 0.0, 0.0)),)),)


@pytest.fixture
def folder():
    """A lexicon that other users can reach, as they cannot pytest's folders."""
    with tempfile.TemporaryDirectory() as home:
        Path(home).chmod(0o755)
        shutil.copy(SIGNS / "wave.bvh", Path(home, "NEW.bvh"))
        yield shutil.copytree(SIGNS, Path(home, "signs"))


def in_children(*jobs):
    def start(job):
        if child := os.fork():
            return child
        try:
            job()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    assert [os.waitpid(child, 0)[1] for child in list(map(start, jobs))] == [0] * len(jobs)


def assert_no_change_is_made(folder, hinder, cause):
    take, new = signlang.open_lexicon(folder).take("YAWN"), folder.with_name("NEW.bvh")
    outputs = [folder / f"s{suffix}" for suffix in (".json", ".eaf", ".mms.csv", ".srt")]
    signlang.make("HELLO WAVE YOU", outputs, folder)
    before = contents(folder)
    outputs.append(folder / "new.bvh")

    def change():
        hinder()
        for attempt in (
            lambda: signlang.set_in_out(folder, "WAVE", 1.1, 1.5),
            lambda: signlang.add_clips(folder, [new]),
            lambda: signlang.save_bone_map({}, folder / "wave.bvh.bones.json"),
            lambda: add_corrections(folder / "wave.bvh.corrections.json", TURN, "a"),
            lambda: lexicon_edits.add_take(folder, "NEW", take, (0, 0.5), None),
            lambda: add_stretches(folder, new, [Mark("a.eaf", "gloss", 1, 2, "NEW")], None),
            *(lambda path=path: signlang.make("YOU WAVE HELLO", path, folder) for path in outputs),
        ):
            with pytest.raises(SignLangError, match=f"cannot be written: {cause}"):
                attempt()
        assert signlang.open_lexicon(folder).take("HOUSE").clip.duration > 0.5

    in_children(change)
    assert contents(folder) == before


def test_a_full_disk_leaves_every_file_as_it_was(folder):
    import resource

    assert_no_change_is_made(
        folder, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40)), "File too large"
    )


def test_a_read_only_lexicon_is_read_and_left_as_it_was(folder):
    def as_another_user():
        folder.chmod(0o555)
        if os.getuid() == 0:
            os.setuid(65534)

    assert_no_change_is_made(folder, as_another_user, "Permission denied")


def test_two_processes_on_one_lexicon_keep_all_that_each_saved(folder):
    path = folder / "wave.bvh.corrections.json"
    earlier, digests = corrections_json.read(path)

    def save(who):
        for n in range(15):
            add_corrections(path, TURN, f"{who}{n}")
            signlang.set_details(folder, "WAVE", **{f"{who}{n}": "x"})

    in_children(lambda: save("a"), lambda: save("b"))
    saved = {f"{who}{n}" for who in "ab" for n in range(15)}
    assert corrections_json.read(path) == (earlier + TURN * 30, digests | saved)
    assert saved < set(signlang.open_lexicon(folder)["WAVE"].details)


def test_a_damaged_cache_only_costs_time(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNLANG_CACHE", str(tmp_path / "cache"))
    chance = random.Random(1)

    def read():
        matches = signlang.lookup(SIGNS / "wave.bvh", SIGNS)[0]
        return [(match.entry.gloss, match.distance) for match in matches]

    found = read()
    (kept,) = (tmp_path / "cache").iterdir()
    whole = kept.read_bytes()
    for at in chance.sample(range(len(whole)), 20):
        kept.write_bytes(whole[:at] + chance.choice((b"", b"\xa5" * 8 + whole[at + 8 :])))
        assert read() == found
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    assert read() == found
