"""How long a new process takes to do very little, beside what it cannot do without."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measuring import Result, command, median_seconds, run

_REGISTER = """
import time, bpy, numpy, signlang
start = time.perf_counter()
signlang.register()
print(time.perf_counter() - start)
"""


def starting(folder: Path) -> Iterator[Result]:
    python = partial(run, sys.executable, "-c")
    jobs = {
        "Start Python": partial(python, "pass"),
        "Start Python and import numpy": partial(python, "import numpy"),
        "Start Python and import bpy": partial(python, "import bpy"),
        "Start Python and import signlang": partial(python, "import signlang"),
        "signlang --help": partial(command, "--help"),
        "signlang make, one word to BVH": partial(command, "make", "HELLO", "-o", folder / "a.bvh"),
        "signlang make, one word to .blend": partial(
            command, "make", "HELLO", "-o", folder / "a.blend"
        ),
    }
    for name, job in jobs.items():
        job()  # which leaves its bytecode
        yield Result(name, median_seconds(job, list, runs=5))
    seconds = sorted(float(python(_REGISTER).split()[-1]) for _ in range(3))
    yield Result("Enable the add-on", seconds[1])
