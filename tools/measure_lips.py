"""Measure how MediaPipe sees the bundled signer's visemes, and write data/lips.json.

python tools/measure_lips.py
"""

import json
import tempfile
from pathlib import Path

import bpy
import numpy as np

from signlang.signlang_addon.blender.nla.actions import play_clip
from signlang.signlang_addon.blender.render import filming
from signlang.signlang_addon.blender.render.video import Video
from signlang.signlang_addon.capture import lips
from signlang.signlang_addon.formats import pose
from signlang.signlang_addon.jobs.job import Job
from signlang.signlang_addon.library import footage
from signlang.signlang_addon.library.opening import clip_reader
from signlang.signlang_addon.motion.rest import standing

SHAPES = ("sil", "aa", "E", "I", "O", "U", "PP")
HELD = 4  # frames of each, in which the tracker settles


def film(path: Path, pixels: int = 1080) -> None:
    """Film the signer standing still, with each of the visemes in turn."""
    video = Video(size=(pixels, pixels), view="front", quality="draft")
    with Job([path], None, clip_reader(), video).performer(30) as performer:
        clip = standing(performer.body, 30).repeated(HELD * len(SHAPES))
        play_clip(performer.rig, clip, "Standing")
        for keys in bpy.data.shape_keys:
            for block in keys.key_blocks:
                for frame, shape in enumerate(np.repeat(SHAPES, HELD), start=1):
                    block.value = block.name == f"viseme_{shape}"
                    block.keyframe_insert("value", frame=frame)
        scene = bpy.context.scene
        scene.frame_start, scene.frame_end = 1, len(clip)
        filming.dress(performer.rig, clip, video)
        filming.film(performer.rig, video, [path], ())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        video, landmarks = Path(folder, "visemes.mp4"), Path(folder, "visemes.pose")
        film(video)
        list(footage.find_landmarks(video, landmarks))
        features = lips.features(pose.read(landmarks).face.points)
    held = features.reshape(len(SHAPES), HELD, -1)[:, HELD // 2 :].mean(axis=1)
    rows = [
        f'"{shape}": {json.dumps(np.round(own, 4).tolist())}'
        for shape, own in zip(SHAPES, held, strict=True)
    ]
    lips.TEMPLATES.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
