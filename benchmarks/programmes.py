"""A subtitle file to NLA strips."""

import random
import time
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from measuring import Result, with_signer
from sentences import signs_at_hand

import signlang
from signlang.signlang_addon.blender.nla.actions import curves_of

_MOST = 12  # times what a tenth of the cues takes


def write_subtitles(path: Path, count: int) -> Path:
    """Four seconds a cue, with three to six signs. Some must be fitted, and some gaps are long."""
    glosses = sorted(entry.gloss for entry in signlang.open_lexicon(signs_at_hand()))
    chance, cues = random.Random(1), []
    for index in range(count):
        start = 4 * index + 0.6
        times = (
            f"00:{at // 60:02.0f}:{at % 60:06.3f}" for at in (start, start + 2.4 + index % 3 * 0.7)
        )
        signs = chance.sample(glosses, 3 + index % 4)
        cues.append(f"{index + 1}\n{' --> '.join(times)}\n{' '.join(signs)}\n")
    path.write_text("\n".join(cues), encoding="utf-8")
    return path


def _import(path: Path) -> None:
    report = signlang.workbench(bpy.context.object).import_subtitles(path, signs_at_hand())
    assert not report.failures, report.failures


def _processor_seconds(job: Callable[[], object], runs: int) -> float:
    return float(np.median(timeit.repeat(job, "gc.enable()", time.process_time, runs, 1)))


def programme(folder: Path) -> Iterator[Result]:
    """The two sizes take turns, and count the processor's time, so that other work bears on both."""
    files = {count: write_subtitles(folder / f"{count}.srt", count) for count in (15, 150)}
    runs, memory = {count: [] for count in files}, {}
    for count in (*files,) * 3:
        with_signer()
        runs[count].append(_processor_seconds(partial(_import, files[count]), 1))
    for count, path in files.items():
        with_signer()
        tracemalloc.start()
        _import(path)
        curves = (curve for action in bpy.data.actions for curve in curves_of(action))
        keys = sum(len(curve.keyframe_points) for curve in curves)
        memory[count] = tracemalloc.get_traced_memory()[1] + 72 * keys  # bytes of a Blender key
        tracemalloc.stop()
    few, many, growth = np.median(runs[15]), np.median(runs[150]), memory[150] / memory[15]
    yield Result("15 cues to strips", few)
    job = (
        f"150 cues to strips, in {many / few:.1f} times the time and {growth:.1f} times the memory"
    )
    yield Result(job, many, limit=_MOST * few * (growth <= _MOST))
    bench, speeds = signlang.workbench(bpy.context.object), iter(np.linspace(1.1, 1.4, 7))
    bench.stored.active = 75
    edit = _processor_seconds(lambda: bench.change(0, speed=float(next(speeds))), 7)
    yield Result("Rebuild 150 cues after a sign's speed is set", edit)
    frames = iter(range(17_000, 17_100))
    seconds = _processor_seconds(lambda: bpy.context.scene.frame_set(next(frames)), 15)
    yield Result("Play a frame of 150 cues", seconds)
