"""Draft video at 1280x720, encoded, beside Workbench at its default 8 samples."""

from collections.abc import Iterator
from pathlib import Path

import bpy
from measuring import REAL_SIGNS, Result, empty_scene, median_seconds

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
    ours = a_frame()
    yield Result("Draft video, a frame", ours, stock / _WORKBENCH_FRAMES, ratio=20)
    yield Result("The same, against real time", ours, limit=1 / 30)
    if REAL_SIGNS.is_dir():
        glosses = [entry.gloss for entry in signlang.open_lexicon(REAL_SIGNS)][-8:]
        yield Result(
            "A frame of recorded signs", a_frame(" ".join(glosses), REAL_SIGNS), limit=1 / 30
        )
    yield Result("A frame of a close-up", a_frame(view="hands"))
