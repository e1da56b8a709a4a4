"""Find the landmarks in a video with MediaPipe: python holistic.py VIDEO OUT.npz

This runs as a program of its own, in whichever Python has MediaPipe, and imports nothing of ours.
When the tools from `signlang get video` are used instead, `main` is called with their tracker.
It prints "frame DONE TOTAL" as it goes, and "refused CAUSE" if it cannot go on.
"""

from __future__ import annotations  # that Python may be 3.9

import sys
from collections.abc import Callable
from typing import Any

MAX_FRAMES = 100_000


def _points(found: Any, count: int, graded: bool = False) -> list[tuple[float, ...]]:
    if found is None:
        return [(0.0, 0.0, 0.0, 0.0)] * count
    return [(p.x, p.y, p.z, p.visibility if graded else 1.0) for p in found.landmark[:count]]


def _mediapipe() -> Callable[[Any], Any]:
    from mediapipe.python.solutions.holistic import Holistic

    model = Holistic(refine_face_landmarks=True, smooth_landmarks=False)

    def track(picture: Any) -> list[tuple[float, ...]]:
        seen = model.process(picture)
        return [
            *_points(seen.pose_landmarks, 33, graded=True),
            *_points(seen.face_landmarks, 468),
            *_points(seen.left_hand_landmarks, 21),
            *_points(seen.right_hand_landmarks, 21),
            *_points(seen.pose_world_landmarks, 33, graded=True),
        ]

    return track


def _read(video: str, output: str, track: Callable[[Any], Any]) -> str | None:
    """Return why the video is refused, if it is."""
    import cv2
    import numpy as np

    source = cv2.VideoCapture(video)
    # A phone stores a portrait video on its side, with a tag that says how to turn it.
    source.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    total, size = int(source.get(cv2.CAP_PROP_FRAME_COUNT)), (0, 0)
    frames: list[Any] = []
    times: list[float] = []
    while (picture := source.read()[1]) is not None:
        if max(total, len(frames)) > MAX_FRAMES:
            return f"it is longer than the limit of {MAX_FRAMES:,} frames"
        size = picture.shape[1::-1]
        frames.append(np.array(track(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)), np.float32))
        times.append(source.get(cv2.CAP_PROP_POS_MSEC) / 1000)
        print("frame", len(frames), max(total, len(frames)), flush=True)
    if not frames:
        return "no picture can be read from it"
    np.savez(output, points=frames, times=times, fps=source.get(cv2.CAP_PROP_FPS), size=size)
    return None


def main(video: str, output: str, track: Callable[[Any], Any] | None = None) -> None:
    """Write a video's landmarks. `track`, if given, finds each picture's points instead of
    MediaPipe.
    """
    try:
        refusal = _read(video, output, track or _mediapipe())
    except ImportError:
        refusal = "missing"
    if refusal:
        print("refused", refusal)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
