"""Drafts, locks, stamps, caches and downloads."""

import os
import stat
import sys
import threading
from types import SimpleNamespace

import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.lessons import library
from signlang.signlang_addon.support import caches, children, stamps
from signlang.signlang_addon.support.errors import blenders_cause
from signlang.signlang_addon.support.files import staged
from signlang.signlang_addon.support.locking import held
from support.lessons import catalogue, data, serving
from support.processes import run

DRAFTING = """
from pathlib import Path
from signlang.signlang_addon.support.files import staged
with staged([Path(arguments[0])]) as (draft,):
    draft.write_text("half")
    print("drafting", flush=True)
    sys.stdin.read()
"""


def test_the_next_run_clears_a_killed_run_s_draft_but_not_a_living_one_s(tmp_path):
    def write():
        caches.forget_all()  # as in a new process
        with staged([tmp_path / "b.txt"]) as (draft,):
            draft.write_text("whole")
        return len(os.listdir(tmp_path))

    with children.start(
        DRAFTING, str(tmp_path / "a.txt"), plain=True, stdin=-1, stdout=-1
    ) as child:
        assert child.stdout.readline().strip() == b"drafting"
        assert write() == 2
        children.kill(child)
    assert write() == 1


@pytest.mark.skipif(sys.platform == "win32", reason="reads POSIX modes")
def test_a_file_is_drafted_under_the_rights_of_an_ordinary_folder(tmp_path):
    """A folder that is made for its owner alone gets, on Windows, a list that its files keep."""
    mask = os.umask(0o022)
    try:
        with staged([tmp_path / "a.txt"]) as (draft,):
            draft.touch()
            between = draft.parents[: draft.parents.index(tmp_path)]
            assert {stat.S_IMODE(folder.stat().st_mode) for folder in between} == {0o755}
    finally:
        os.umask(mask)


def test_a_second_run_of_lessons_waits_for_the_first(bpy, own_signs, tmp_path):
    site, said, has_it, may_go = tmp_path / "site", [], threading.Event(), threading.Event()
    for name in ("NAHA", "NAGOYA", "DREAM", "STILL"):
        (own_signs / f"{name}.bvh").unlink()

    def first_run():
        with held(site / "lesson-files"):
            has_it.set()
            may_go.wait(60)
            said.append(sorted(path.name for path in site.rglob("*.*") if path.name[0] != "."))

    (first := threading.Thread(target=first_run)).start()
    has_it.wait(60)
    rig = own_signs / "RAIN.bvh"
    signlang.lessons(
        site, own_signs, rig=rig, notify=lambda text: (said.append(text), may_go.set())
    )
    first.join()
    assert said == [f"Waiting for another run to finish in {site}.", []]
    assert data(site, catalogue(site)["words"][0]["file"])["tracks"]
    assert not list(site.rglob(".*"))


def test_two_changes_within_a_tick_of_a_coarse_clock_have_different_stamps(tmp_path, monkeypatch):
    status = SimpleNamespace(st_mtime_ns=10**12, st_ctime_ns=10**12, st_size=1, st_ino=1)
    times = iter(10**12 + int(seconds * 1e9) for seconds in (1.2, 1.3, 2.1, 9))
    monkeypatch.setattr(stamps, "os", SimpleNamespace(stat=lambda _: status))
    monkeypatch.setattr(stamps, "time", SimpleNamespace(time_ns=lambda: next(times)))
    first, second, third, fourth = (stamps.stamp_of(tmp_path) for _ in range(4))
    assert first != second != third == fourth


def test_a_cache_lasts_as_long_as_its_floor_s_data(bpy):
    def cache_on(floor):
        def step():
            return object()

        step.__module__ = f"bl_ext.blender.signlang.signlang_addon.{floor}.steps"
        return caches.remembered(1)(step)

    steps = [cache_on(floor) for floor in ("blender.rig", "signing", "library")]
    results = [step() for step in steps]

    def kept():
        return [step() is result for step, result in zip(steps, results, strict=True)]

    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    assert kept() == [False, True, True]
    caches.forget(caches.Scope.SENTENCE)
    assert kept() == [False, False, True]


def test_nothing_is_downloaded_while_blender_is_offline(tmp_path, monkeypatch):
    app = SimpleNamespace(binary_path="blender", online_access=False)
    monkeypatch.setitem(sys.modules, "bpy", SimpleNamespace(app=app))
    with serving(tmp_path) as address:
        with pytest.raises(SignLangError, match="Blender is offline"):
            library.sources(address)
        app.online_access = True
        with pytest.raises(SignLangError, match="File not found"):
            library.sources(address)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("Traceback:\n  File x\nError: no scene\nLocation: ops.py:1\n", "no scene"),
        ("Location: ops.py:1\n", "Blender gives no cause"),
        ("", "Blender gives no cause"),
    ],
)
def test_a_failure_in_blender_has_a_cause_even_without_a_message(message, cause):
    assert blenders_cause(RuntimeError(message)) == cause


def test_control_characters_from_a_file_do_not_reach_the_terminal(command, tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nA\x07B\x9b2J\n")
    for sentence in (tmp_path / "a.srt", "A\x07B\x9b2J"):
        status, printed = command("make", sentence, "-o", tmp_path / "a.json")
        assert status == 2 and "signlang:" in printed
        assert not set(printed) & {"\x07", "\x9b"}


def test_a_script_ends_although_its_type_hints_hold_our_classes(bpy, tmp_path):
    if not bpy.app.module:
        pytest.skip("concerns the bpy module only")
    (tmp_path / "pipeline.py").write_text(
        "import typing, signlang\n"
        "Wanted = typing.Optional[signlang.Video]\n"
        "signlang.workbench(signlang.add_signer())\n"
    )
    assert run(sys.executable, tmp_path / "pipeline.py", timeout=60).returncode == 0
