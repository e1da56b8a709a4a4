"""A video of a signer, as a `.pose` file. MediaPipe runs in a process of its own."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from ..formats import pose
from ..support.errors import SignLangError
from ..support.progress import Steps
from ..support.resources import ROOT

SUFFIXES = (".mp4", ".mov", ".webm", ".mkv", ".avi", ".m4v")
_SCRIPT = ROOT / "signlang_addon" / "capture" / "holistic.py"
_MISSING = (
    "reading a video needs MediaPipe 0.10.21, which {python} does not have. Install it in a Python "
    "from 3.9 to 3.12 with 'pip install mediapipe==0.10.21', and name that Python in "
    "SIGNLANG_VIDEO_PYTHON or in SignLang's preferences"
)


def find_landmarks(video: Path, output: Path, python: str | None = None) -> Steps[None]:
    """Write `output`, and yield the frames that are done and the frames in all."""
    if not video.is_file():
        raise SignLangError(f"{video}: there is no such file.")
    python = python or os.environ.get("SIGNLANG_VIDEO_PYTHON") or sys.executable
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        found = Path(folder, "found.npz")
        # -I keeps Blender's own Python settings out of that Python.
        command = [
            python,
            *["-I"] * (python != sys.executable),
            "-c",
            _SCRIPT.read_text(encoding="utf-8"),
        ]
        try:
            child = subprocess.Popen(
                [*command, str(video.resolve()), str(found)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=folder,
            )
        except OSError as error:
            raise SignLangError(
                f"{python}: this Python cannot be run: {error.strerror}."
            ) from error
        with child:
            try:
                for line in child.stdout or ():
                    word, _, rest = line.strip().partition(" ")
                    if word == "refused":
                        cause = _MISSING.format(python=python) if rest == "missing" else rest
                        raise SignLangError(f"{video}: {cause}.")
                    if word == "frame":
                        done, total = map(int, rest.split())
                        yield done, total
                child.wait()
            finally:
                child.kill()
        if child.returncode or not found.exists():
            log.seek(0)
            last = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise SignLangError(f"{video}: MediaPipe stopped: {last}")
        with np.load(found) as data:
            points, times, fps = data["points"], data["times"], float(data["fps"])
            size = tuple(data["size"].tolist())
    # Phones film at a changing rate. Each frame of an even rate takes the nearest picture.
    if (
        len(times) > 1
        and (np.diff(times) > 0).all()
        and 1 <= fps <= 1000
        and np.ptp(times) * fps < 4 * len(times)
    ):
        wanted = np.arange(times[0], times[-1] + 0.5 / fps, 1 / fps)
        points = points[np.round(np.interp(wanted, times, np.arange(len(times)))).astype(int)]
    pose.write(output, points, fps, size)
