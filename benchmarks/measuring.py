"""What the benchmarks share: timing, a clean Blender, and generated inputs."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from signlang.signlang_addon.blender.nla.actions import curves_of
from signlang.signlang_addon.blender.render.render import quiet
from signlang.signlang_addon.support.caches import forget_all

ROOT = Path(__file__).resolve().parents[1]
HEADLESS, SHARED = ROOT / "headless.py", ROOT.parent / "shared"
REAL_SIGNS = SHARED / "clips/asl"
_KEY_BYTES = 72  # of one of Blender's keys

sys.path.append(str(ROOT / "tests"))  # for its package `support`


@dataclass(frozen=True)
class Result:
    job: str
    seconds: float
    baseline: float | None = None  # seconds of stock Blender, in the same run
    ratio: float | None = None  # the target, against the baseline
    limit: float | None = None  # the target in seconds, where there is no baseline

    @property
    def met(self) -> bool:
        if self.baseline and self.ratio:
            return self.baseline / self.seconds >= self.ratio
        return self.limit is None or self.seconds <= self.limit


def empty_scene() -> None:
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    bpy.context.scene.render.fps = 30


def cold() -> None:
    """An empty scene, and a SignLang that has read nothing yet."""
    empty_scene()
    forget_all()


def with_signer() -> None:
    cold()
    bpy.ops.signlang.add_signer()


def run(*arguments: object) -> str:
    """What a program prints. It must succeed."""
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, check=False)
    assert not done.returncode, done.stdout + done.stderr
    return done.stdout


def command(*arguments: object) -> str:
    return run(sys.executable, HEADLESS, *arguments)


def median_seconds(
    job: Callable[[], object],
    prepare: Callable[[], object] = cold,
    runs: int = 7,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    seconds = []
    for _ in range(runs):
        with quiet():
            prepare()
            start = clock()
            job()
            seconds.append(clock() - start)
    return float(np.median(seconds))


def processor_seconds(job: Callable[[], object], runs: int = 7) -> float:
    """The median, with nothing reset between the runs."""
    return median_seconds(job, list, runs, time.process_time)


def peak_bytes(build: Callable[[], object]) -> int:
    """The most memory that Python takes to build on a new signer, and that of the keys written."""
    with_signer()
    tracemalloc.start()
    with quiet():
        build()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    curves = (curve for action in bpy.data.actions for curve in curves_of(action))
    return peak + _KEY_BYTES * sum(len(curve.keyframe_points) for curve in curves)


def write_large_clip(
    path: Path, joints: int = 112, frames: int = 321, sliding: bool = False
) -> Path:
    """The size of the pointing patent's clips: six channels on every joint, and all joints turning.

    As in recordings, only the root's position changes, unless every joint is to be `sliding`.
    """
    random = np.random.default_rng(1)
    offsets = random.uniform(-8, 8, (joints, 3))
    lines, depth = ["HIERARCHY"], 0
    for joint in range(joints):
        if joint % 6 == 4 and depth > 4:  # end this chain, and begin another
            lines += ["End Site", "{", "OFFSET 0 2 0", "}", *"}" * (depth - 4)]
            depth = 4
        lines += [
            f"{'JOINT' if joint else 'ROOT'} joint{joint}",
            "{",
            "OFFSET {:.6f} {:.6f} {:.6f}".format(*offsets[joint]),
            "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation",
        ]
        depth += 1
    lines += ["End Site", "{", "OFFSET 0 2 0", "}", *"}" * depth]
    lines += ["MOTION", f"Frames: {frames}", "Frame Time: 0.0166667"]
    phases = np.arange(frames)[:, None, None] * random.uniform(0.01, 0.1, (joints, 6))
    values = np.sin(phases) * (1, 1, 1, 60, 60, 60)
    values[:, 1:, :3] *= sliding
    values[..., :3] += offsets
    np.savetxt(path, values.reshape(frames, -1), "%.6f", header="\n".join(lines), comments="")
    return path
