"""A subtitle file to NLA strips."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from measuring import Result, peak_bytes, processor_seconds, with_signer
from sentences import signs_at_hand

import signlang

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


def programme(folder: Path) -> Iterator[Result]:
    """The two sizes take turns, and count the processor's time, so that other work bears on both."""
    files = {count: write_subtitles(folder / f"{count}.srt", count) for count in (15, 150)}
    runs = {count: [] for count in files}
    for count in (*files,) * 3:
        with_signer()
        runs[count].append(processor_seconds(partial(_import, files[count]), 1))
    memory = {count: peak_bytes(partial(_import, path)) for count, path in files.items()}
    few, many, growth = np.median(runs[15]), np.median(runs[150]), memory[150] / memory[15]
    yield Result("15 cues to strips", few)
    job = (
        f"150 cues to strips, in {many / few:.1f} times the time and {growth:.1f} times the memory"
    )
    yield Result(job, many, limit=_MOST * few * (growth <= _MOST))
    bench, speeds = signlang.workbench(bpy.context.object), iter(np.linspace(1.1, 1.4, 7))
    bench.stored.active = 75
    edit = processor_seconds(lambda: bench.change(0, speed=float(next(speeds))), 7)
    yield Result("Rebuild 150 cues after a sign's speed is set", edit)
    frames = iter(range(17_000, 17_100))
    seconds = processor_seconds(lambda: bpy.context.scene.frame_set(next(frames)), 15)
    yield Result("Play a frame of 150 cues", seconds)
