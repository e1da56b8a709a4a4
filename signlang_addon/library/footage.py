"""A video of a signer, as a `.pose` file. MediaPipe's networks run in a process of its own."""

import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..formats import pose
from ..support import children
from ..support.errors import SignLangError
from ..support.progress import Steps
from ..support.resources import ROOT
from . import video_tools

SUFFIXES = (".mp4", ".mov", ".webm", ".mkv", ".avi", ".m4v")
_SCRIPT = ROOT / "signlang_addon" / "capture" / "holistic.py"
_MISSING = (
    "reading a video needs MediaPipe 0.10.21, which {python} does not have. Install it there with "
    "'pip install mediapipe==0.10.21', or name no Python in SIGNLANG_VIDEO_PYTHON and in "
    "SignLang's preferences, and run 'signlang get video'"
)
_NO_TOOLS = (
    "reading a video needs the video tools. Run 'signlang get video' once, or click Get Video "
    "Tools in the sidebar"
)
_WITH_TOOLS = """
from pathlib import Path
tools, video, output = arguments
sys.path.insert(0, str(Path(tools, "packages")))
from signlang.signlang_addon.capture import holistic, tracking
holistic.main(video, output, tracking.Tracker(Path(tools, "models")))
"""


def _named(python: str | None) -> str | None:
    return python or os.environ.get("SIGNLANG_VIDEO_PYTHON")


def can_read_video(python: str | None = None) -> bool:
    """Whether there is something to try: a named Python, the video tools, or the `video` extra."""
    return bool(_named(python) or find_spec("mediapipe") or video_tools.is_here())


def _start(python: str | None, *arguments: str, **pipes: Any) -> "subprocess.Popen[str]":
    if not python and video_tools.is_here():
        tools = str(video_tools.folder())
        return children.start(_WITH_TOOLS, tools, *arguments, plain=True, **pipes)
    python = python or sys.executable
    # -I keeps Blender's own Python settings out of that Python.
    options = ["-I"] * (python != sys.executable)
    command = [python, *options, "-c", _SCRIPT.read_text(encoding="utf-8"), *arguments]
    try:
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, **pipes)
    except OSError as error:
        raise SignLangError(f"{python}: this Python cannot be run: {error.strerror}.") from error


def find_landmarks(video: Path, output: Path, python: str | None = None) -> Steps[None]:
    """Write `output`, and yield the frames that are done and the frames in all."""
    if not video.is_file():
        raise SignLangError(f"{video}: there is no such file.")
    if not can_read_video(python):
        raise SignLangError(f"{video}: {_NO_TOOLS}.")
    python = _named(python)
    missing = _MISSING.format(python=python) if python else _NO_TOOLS
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        found = Path(folder, "found.npz")
        pipes = {"stdout": subprocess.PIPE, "stderr": log, "text": True, "cwd": folder}
        child = _start(python, str(video.resolve()), str(found), **pipes)
        with child:
            try:
                for line in child.stdout or ():
                    word, _, rest = line.strip().partition(" ")
                    if word == "refused":
                        cause = missing if rest == "missing" else rest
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
