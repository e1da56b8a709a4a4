"""Batches that are stopped, crash, run out of room or meet another: here, and on a Dask cluster."""

import json
import os
import shutil
import signal
import sys
from contextlib import ExitStack

import pytest

import signlang
from signlang.signlang_addon.batch.running import batch
from support.batches import (
    litter,
    read_report,
    stamps,
    started,
    started_batch,
    wait_for,
    workers,
    write_list,
)
from support.processes import ROOT

psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

ROWS = {f"row{n}": f"NAHA(hold={n / 10}) RAIN" for n in range(12)}
# Python runs this as each process starts. It makes workers fail on cue, and so needs no timing.
TRAPS = """
import os, sys, time
def trap(event, details):
    if event == "open" and str(details[0]).endswith("YES.sign"):
        os.kill(os.getpid(), 9)
    if event == "os.rename" and str(details[1]).endswith(".sealed"):
        row = int(os.path.basename(details[1]).split(".")[0])
        while os.path.exists(os.path.join(os.path.dirname(__file__), f"hold-{row - 2}")):
            time.sleep(0.01)
if "--worker" in sys.argv:
    sys.addaudithook(trap)
"""


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def arguments(signs, out, tmp_path):
    jobs = write_list(tmp_path / "jobs.csv", ROWS)
    return jobs, "-o", out, "--format", "bvh", "--lexicon", signs, "--jobs", 2


@pytest.fixture
def traps(tmp_path):
    """The environment in which a worker crashes on the sign YES, and obeys `advance`."""
    (tmp_path / "sitecustomize.py").write_text(TRAPS)
    (tmp_path / "signlang").symlink_to(ROOT)  # as if installed, for a cluster's workers
    (tmp_path / "temp").mkdir()
    return {"PYTHONPATH": str(tmp_path), "TMPDIR": str(tmp_path / "temp")}


@pytest.fixture
def advance(out, tmp_path):
    """Let so many rows finish in all, and leave the workers held in the middle of the next."""
    for number in range(len(ROWS)):
        (tmp_path / f"hold-{number}").touch()

    def until(count):
        for number in range(count):
            (tmp_path / f"hold-{number}").unlink(missing_ok=True)
        wait_for(lambda: len(stamps(out)) == count)

    return until


def assert_complete(run, out, finished):
    printed = run.communicate(timeout=200)[0]
    assert run.returncode == 0, printed
    assert stamps(out).keys() == ROWS.keys() and finished.items() <= stamps(out).items()
    for path in out.glob("*.bvh"):
        count, _, *frames = path.read_text().partition("Frames:")[2].splitlines()
        assert len(frames) == int(count) and len({len(frame.split()) for frame in frames}) == 1
    wait_for(lambda: not workers(out))
    assert not litter(out)


def test_a_stopped_run_resumes_and_leaves_no_worker_behind(arguments, out, traps, advance):
    finished = {}
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        with started_batch(*arguments, env=traps) as run:
            advance(len(finished) + 3)
            for pid in workers(out) if sys.platform == "linux" else ():
                assert not any("/bpy/" in part.path for part in psutil.Process(pid).memory_maps())
            run.send_signal(stop)
            printed = run.communicate(timeout=60)[0]
        assert finished.items() <= stamps(out).items()
        finished = stamps(out)
        if stop != signal.SIGKILL:
            assert run.returncode == 128 + stop and "Traceback" not in printed
            assert not workers(out) and not litter(out)
            assert read_report(out)[-1]["status"] == "unfinished"
    wait_for(lambda: not workers(out))
    assert litter(out) and not os.listdir(traps["TMPDIR"])
    with started_batch(*arguments, env=traps) as run:  # and all at once, as in a power cut
        advance(10)
        run.send_signal(signal.SIGSTOP)
        for pid in (*workers(out), run.pid):
            os.kill(pid, signal.SIGKILL)
    assert os.listdir(traps["TMPDIR"]) and finished.items() <= stamps(out).items()
    with started_batch(*arguments, env={"TMPDIR": traps["TMPDIR"]}) as run:
        assert_complete(run, out, stamps(out))
    assert not os.listdir(traps["TMPDIR"])


def test_a_killed_worker_costs_nothing_and_a_second_run_waits(arguments, out, traps, advance):
    with started_batch(*arguments, env=traps) as first:
        advance(3)
        os.kill(workers(out)[0], signal.SIGKILL)
        with started_batch(*arguments) as second:
            assert "Waiting for another batch" in second.stdout.readline()
            advance(len(ROWS))
            assert "12 made" in first.communicate(timeout=200)[0]
            assert_complete(second, out, stamps(out))
    assert {row["status"] for row in read_report(out)} == {"unchanged"}


def test_a_row_that_crashes_or_hangs_its_worker_fails_alone(out, traps, tmp_path):
    jobs = write_list(tmp_path / "jobs.csv", {"crash": "YES", "good": "MY"})
    arguments = (jobs, "-o", out, "--format", "bvh", "--jobs", 1)
    with started_batch(*arguments, env=traps) as run:
        printed = run.communicate(timeout=200)[0]
    assert "crash: its worker crashed" in printed and "1 made" in printed and run.returncode == 2
    write_list(jobs, {"hang": "NO", "good": "MY"})
    (tmp_path / "hold-0").touch()
    with started_batch(*arguments, "--timeout", 0.2, env=traps) as run:
        assert "hang: it took longer than the limit of 0.2 s" in run.communicate(timeout=200)[0]
    assert not litter(out) and not workers(out)


def test_workers_that_cannot_start_stop_the_run(out, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    with pytest.raises(signlang.SignLangError, match="A worker could not start"):
        batch(write_list(tmp_path / "jobs.csv", ROWS), out, "bvh")
    assert {row["status"] for row in read_report(out)} == {"unfinished"}


def test_a_video_that_finds_no_room_leaves_the_earlier_one(out, tmp_path):
    import resource

    jobs = write_list(tmp_path / "jobs.csv", {"a": "MY"})
    arguments = (jobs, "-o", out, "--size", "16x16", "--fps", 10, "--jobs", 1, "--format", "mov")
    with started_batch(*arguments) as run:
        run.communicate(timeout=200)
    before, limit = stamps(out, ".mov"), (out / "a.mov").stat().st_size * 2
    write_list(jobs, {"a": "MY(hold=6)", "b": "MY"})
    with started_batch(
        *arguments,
        env={"MESA_SHADER_CACHE_DISABLE": "true", "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    ) as run:
        printed = run.communicate(timeout=200)[0]
    assert (
        f"{out / 'a.mov'}: cannot be written: it was cut short" in printed and "1 made" in printed
    ), printed
    assert stamps(out, ".mov")["a"] == before["a"] and not litter(out, ".mov")


@pytest.fixture
def cluster(traps, tmp_path):
    """Starts a Dask scheduler and workers on loopback. Gives its address, and the processes."""
    pytest.importorskip("distributed")
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    options = {"env": traps | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}, "cwd": tmp_path}

    def dask(name, *more):
        command = (sys.executable, "-m", "dask", name, *loopback, *more)
        return stack.enter_context(started(*command, stdout=log, **options))

    def start(count):
        file = tmp_path / f"scheduler{count}.json"
        scheduler = dask("scheduler", "--port", 0, "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("\n}"))
        address = json.loads(file.read_text())["address"]
        nodes = [dask("worker", address, "--no-nanny", "--nthreads", 1) for _ in range(count)]
        return address, scheduler, nodes

    with (tmp_path / "dask.log").open("w") as log, ExitStack() as stack:
        yield start


def test_a_cluster_loses_nothing_with_a_worker_the_run_or_the_scheduler(
    arguments, out, cluster, advance
):
    address, scheduler, nodes = cluster(2)
    # One row at a time, since Dask may queue a free row behind one that is held.
    singly = (*arguments, "--jobs", 1, "--scheduler", address)
    with started_batch(*singly):
        advance(2)
        wait_for(lambda: list(out.glob(".*/work/*/*/row2.bvh.json")))
        busy = {psutil.Process(pid).ppid() for pid in workers(out)}
        next(node for node in nodes if node.pid in busy).kill()
        advance(4)
    finished = stamps(out)  # and the run has been killed
    with started_batch(*singly) as run:
        advance(6)
        scheduler.terminate()
        printed = run.communicate(timeout=200)[0]
        assert run.returncode == 2 and "the scheduler was lost" in printed, printed
    assert finished.items() <= stamps(out).items()
    finished = stamps(out)
    with started_batch(*arguments[:-2], "--scheduler", cluster(1)[0]) as run:
        advance(len(ROWS))
        assert_complete(run, out, finished)
    assert [row["status"] for row in read_report(out)] == ["unchanged"] * 6 + ["made"] * 6
