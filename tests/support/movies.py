"""Videos, as FFmpeg's own programs read them."""

import json
import shutil
import subprocess

import numpy as np
import pytest


def _output(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    command = [program, "-v", "error", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, timeout=120, check=True).stdout


def stream(path):
    found = _output("ffprobe", "-count_frames", "-show_streams", "-of", "json", path)
    return json.loads(found)["streams"][0]


def frames(path):
    """As (frames, height, width, RGBA). A PNG's name stands for its numbered frames."""
    if path.suffix == ".png":
        path = path.with_suffix(".%04d.png")
    decoder = ["-c:v", "libvpx-vp9"] * (path.suffix == ".webm")  # FFmpeg's own drops alpha
    raw = ["-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    facts, data = stream(path), _output("ffmpeg", *decoder, "-i", path, *raw)
    return np.frombuffer(data, np.uint8).reshape(-1, facts["height"], facts["width"], 4).astype(int)


def skin(pictures):
    return pictures[..., 0] > pictures[..., 2] + 25
