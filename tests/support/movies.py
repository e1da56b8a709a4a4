"""Videos, as FFmpeg's own programs read them."""

import json
import shutil
import subprocess

import numpy as np
import pytest

RED, GREEN = (200, 50, 40), (40, 180, 60)
_BEEP = "'between(t,0.8,1)*0.5*sin(2*PI*1000*t)'"


def _output(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    command = [program, "-v", "error", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, timeout=120, check=True).stdout


def ffmpeg(*arguments):
    return _output("ffmpeg", *arguments)


def programme(path, rate, size="96x54", pixels="null", sound="anull", waves=_BEEP, tagged=True):
    """1.2 seconds of red with a green corner, and a flash and a beep from 0.8 seconds on."""
    picture = (
        f"color=s=64x64:r={rate}:d=1.2,scale={size},setsar=1,format=rgb24,"
        f"lutrgb=r={RED[0]}:g={RED[1]}:b={RED[2]},drawbox=0:0:iw/4:ih/4:0x{bytes(GREEN).hex()}:fill,"
        "drawbox=c=white:t=fill:enable='between(t,0.799,0.95)',"
        "scale=out_color_matrix=bt709,format=yuv420p"
    )
    sources = "-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", f"aevalsrc={waves}:s=48000:d=1.2"
    tags = ["-colorspace", "1", "-color_primaries", "1", "-color_trc", "1"] * tagged
    filters = "-vf", pixels, "-af", sound, "-fps_mode", "passthrough"
    ffmpeg(*sources, *filters, "-crf", 10, *tags, path)
    return path


BARS = np.array([(n & 1, n >> 1 & 1, n >> 2) for n in range(8)]) * 255


def bars(path, size, matrix, *options):
    """Three frames of colour bars, coded by a matrix that only the options can state."""
    picture = path.with_suffix(".ppm")
    picture.write_bytes(b"P6 8 1 255\n" + BARS.astype(np.uint8).tobytes())
    scaled = f"scale={size}:flags=neighbor,format=rgb24,setsar=1,scale=out_color_matrix={matrix}"
    source = (
        "-loop",
        1,
        "-r",
        5,
        "-i",
        picture,
        "-frames",
        3,
        "-vf",
        f"{scaled},setparams=colorspace=2",
    )
    ffmpeg(*source, "-pix_fmt", "yuv420p", "-g", 2, *options, path)
    return path


def bars_error(path):
    """How far the worst bar of any frame is from its colour, in levels of 255."""
    row = frames(path)[:, 8, :, :3]
    return np.abs(row[:, row.shape[1] // 16 :: row.shape[1] // 8] - BARS).max()


def streams(path):
    found = _output("ffprobe", "-count_frames", "-show_streams", "-of", "json", path)
    return json.loads(found)["streams"]


def stream(path):
    return streams(path)[0]


def flash(pictures):
    return np.argmax(pictures[:, 30, 10, :3].min(axis=-1) > 200)


def samples(path):
    data = ffmpeg("-i", path, "-af", "aresample=48000:first_pts=0", "-f", "f32le", "-")
    return np.frombuffer(data, np.float32).reshape(-1, streams(path)[1]["channels"])


def beep(path):
    """When it is first loud, in seconds."""
    return np.argmax(np.abs(samples(path)).max(axis=1) > 0.1) / 48000


def tones(path):
    """The pitch of each channel."""
    return np.abs(np.fft.rfft(samples(path)[:48000], axis=0)).argmax(axis=0).tolist()


def frames(path):
    """As (frames, height, width, RGBA). A PNG's name stands for its numbered frames."""
    if path.suffix == ".png":
        path = path.with_suffix(".%04d.png")
    decoder = ["-c:v", "libvpx-vp9"] * (path.suffix == ".webm")  # FFmpeg's own drops alpha
    raw = ["-an", "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    facts, data = stream(path), _output("ffmpeg", *decoder, "-i", path, *raw)
    return np.frombuffer(data, np.uint8).reshape(-1, facts["height"], facts["width"], 4).astype(int)


def skin(pictures):
    return pictures[..., 0] > pictures[..., 2] + 25
