"""Draft video at 1280x720, encoded, beside Workbench at its default 8 samples; and one word."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import bpy
from measuring import REAL_SIGNS, Result, command, empty_scene, median_seconds, run

import signlang

SENTENCE = "HELLO MY NAME fs-ANNA. [whq: YOUR NAME WHAT] NICE MEET YOU"
_WORKBENCH_FRAMES = 16


def drafting(folder: Path) -> Iterator[Result]:
    """Our times are those of the whole job, from the sentence to the file, over its frames."""

    def a_frame(
        sentence: str = SENTENCE, lexicon: str | Path = "demo-asl", **options: str
    ) -> float:
        frames = signlang.make(sentence, folder / "video.json", lexicon).frames
        video = signlang.Video(**options)
        job = (sentence, folder / "video.mp4", lexicon)
        return median_seconds(lambda: signlang.make(*job, video=video), empty_scene, 3) / frames

    def staged() -> None:
        bpy.ops.wm.open_mainfile(filepath=str(folder / "video.blend"))
        scene = bpy.context.scene
        scene.display.render_aa, scene.frame_step = "8", scene.frame_end // _WORKBENCH_FRAMES
        scene.frame_end = scene.frame_step * _WORKBENCH_FRAMES

    signlang.make(SENTENCE, folder / "video.blend")
    stock = median_seconds(lambda: bpy.ops.render.render(animation=True), staged, 1)
    stock /= _WORKBENCH_FRAMES
    ours = a_frame()
    yield Result("Draft video, a frame", ours, stock, ratio=40)
    if REAL_SIGNS.is_dir():
        glosses = [entry.gloss for entry in signlang.open_lexicon(REAL_SIGNS)][-8:]
        recorded = a_frame(" ".join(glosses), REAL_SIGNS)
        yield Result("A frame of recorded signs", recorded, stock, ratio=40)
    yield Result("A frame of a close-up", a_frame(view="hands"))
    programme = folder / "programme.mp4"
    signlang.make(SENTENCE, programme)
    yield Result("A frame over a programme", a_frame(over=str(programme)))


def one_word(folder: Path) -> Iterator[Result]:
    """The whole command, from its start to the closed file, beside loading Blender."""
    loading = partial(run, sys.executable, "-c", "import bpy")
    making = partial(command, "make", "HELLO", "-o", folder / "word.mp4")
    for job in (loading, making):
        job()  # which leaves its bytecode, and the driver's compiled shaders
    stock, ours = (median_seconds(job, list, runs=5) for job in (loading, making))
    yield Result("One word to video, as a command", ours, stock, ratio=1 / 4)
