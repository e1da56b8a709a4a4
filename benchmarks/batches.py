"""A thousand sentences to BVH through the command: two workers beside one, memory, and a rerun."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import HEADLESS, REAL_SIGNS, Result

import signlang

# A process inherits its parent's peak, so a small one stands between this Blender and the command.
_MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _write_list(path: Path, lexicon: str, rows: int) -> Path:
    chance, glosses = random.Random(1), [entry.gloss for entry in signlang.open_lexicon(lexicon)]
    sentences = (
        " ".join([*chance.choices(glosses, k=chance.randint(3, 7)), ending])
        for ending in chance.choices(("", "IX", "fs-ANNA"), k=rows)
    )
    lines = (f"s{number},{sentence}\n" for number, sentence in enumerate(sentences))
    path.write_text("id,sentence\n" + "".join(lines), encoding="utf-8")
    return path


def _run(jobs: Path, output: Path, lexicon: str, workers: int) -> tuple[float, str]:
    """The seconds, and the processor time and the largest process's peak memory in words."""
    command = [sys.executable, HEADLESS, "batch", jobs, "-o", output, "--format", "bvh"]
    command += ["--lexicon", lexicon, "--jobs", str(workers)]
    start, before = time.perf_counter(), sum(os.times()[2:4])
    peak = int(subprocess.check_output([sys.executable, "-c", _MEASURED, *command]))
    seconds, used = time.perf_counter() - start, sum(os.times()[2:4]) - before
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return seconds, f"{used:.1f} s of processor time, peak {megabytes:.0f} MB"


def thousand_sentences(folder: Path) -> Iterator[Result]:
    """The baseline of two workers is one worker."""
    lexicons = {"demo": "demo-asl"} | ({"real": str(REAL_SIGNS)} if REAL_SIGNS.is_dir() else {})
    for name, lexicon in lexicons.items():
        for rows in (100, 1000):
            jobs = _write_list(folder / "jobs.csv", lexicon, rows)
            one, cost = _run(jobs, folder / f"{name}-{rows}", lexicon, 1)
            yield Result(f"{rows:,} sentences of {name} signs to BVH, one worker ({cost})", one)
        two, cost = _run(jobs, folder / name, lexicon, 2)
        yield Result(f"The same with two workers, beside one ({cost})", two, one, ratio=1.7)
        again, cost = _run(jobs, folder / name, lexicon, 2)
        yield Result(f"The same again, with nothing changed ({cost})", again)
