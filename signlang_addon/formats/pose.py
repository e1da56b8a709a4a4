"""`.pose` files of MediaPipe's landmarks, versions 0.1 and 0.2.

The pose-format package is not used, since it brings a video decoder that the zip cannot carry.
"""

import struct
from pathlib import Path
from typing import Any

import numpy as np

from ..capture.landmarks import BODY_POINTS, FACE_POINTS, HAND_POINTS, Landmarks, PointGroup
from ..motion.roles import SIDES
from ..motion.vector import Array
from ..support.errors import SignLangError
from ..support.files import read_bytes
from .bvh.reader import FPS_RANGE

MAX_MEGABYTES = 1000
# MediaPipe's names of the points, in its order. A file may hold only some of them.
_BODY = (
    "NOSE LEFT_EYE_INNER LEFT_EYE LEFT_EYE_OUTER RIGHT_EYE_INNER RIGHT_EYE RIGHT_EYE_OUTER LEFT_EAR "
    "RIGHT_EAR MOUTH_LEFT MOUTH_RIGHT "
    + " ".join(
        f"LEFT_{part} RIGHT_{part}"
        for part in "SHOULDER ELBOW WRIST PINKY INDEX THUMB HIP KNEE ANKLE HEEL FOOT_INDEX".split()  # noqa: SIM905
    )
).split()
_HAND = [
    "WRIST",
    *(f"THUMB_{joint}" for joint in ("CMC", "MCP", "IP", "TIP")),
    *(
        f"{finger}_{joint}"
        for finger in ("INDEX_FINGER", "MIDDLE_FINGER", "RING_FINGER", "PINKY")
        for joint in ("MCP", "PIP", "DIP", "TIP")
    ),
]
_COMPONENTS = {
    "POSE_LANDMARKS": _BODY,
    "FACE_LANDMARKS": [str(point) for point in range(FACE_POINTS)],
    "LEFT_HAND_LANDMARKS": _HAND,
    "RIGHT_HAND_LANDMARKS": _HAND,
    "POSE_WORLD_LANDMARKS": _BODY,
}
POINTS = 2 * BODY_POINTS + 2 * HAND_POINTS + FACE_POINTS


class _Cursor:
    def __init__(self, path: Path) -> None:
        self.path, self.data, self.at = path, read_bytes(path, MAX_MEGABYTES), 0

    def take(self, size: int) -> memoryview:
        if self.at + size > len(self.data):
            raise SignLangError(
                f"{self.path}, byte {self.at}: the file is cut off, or it is no .pose file."
            )
        self.at += size
        return memoryview(self.data)[self.at - size : self.at]

    def numbers(self, kinds: str) -> tuple[Any, ...]:
        return struct.unpack("<" + kinds, self.take(struct.calcsize("<" + kinds)))

    def text(self) -> str:
        return bytes(self.take(*self.numbers("H"))).decode(errors="replace")

    def floats(self, *shape: int) -> Array:
        return np.frombuffer(self.take(4 * int(np.prod(shape, dtype=object))), "<f4").reshape(shape)


def read(path: Path, fps: float | None = None) -> Landmarks:
    """The first person's landmarks. `fps` overrides the file's rate."""
    cursor = _Cursor(path)
    version = round(cursor.numbers("f")[0], 3)
    if version not in (0.1, 0.2):
        raise SignLangError(f"{path}: this is no .pose file of version 0.1 or 0.2.")
    width, _, _, count = cursor.numbers("4H")
    indices: dict[tuple[str, str], int] = {}
    total = dimensions = 0
    for _ in range(count):
        component, layout = cursor.text(), cursor.text()
        points, limbs, colours = cursor.numbers("3H")
        indices |= {(component, cursor.text()): total + point for point in range(points)}
        cursor.take(4 * limbs + 6 * colours)
        total, dimensions = total + points, max(dimensions, len(layout) - 1)
    if dimensions < 3 or ("POSE_LANDMARKS", "LEFT_SHOULDER") not in indices:
        raise SignLangError(
            f"{path}: it has no POSE_LANDMARKS with depth. Make it with MediaPipe's holistic model."
        )
    own_fps, frames, people = cursor.numbers("3H" if version == 0.1 else "fIH")
    # Version 0.1 counts frames in 16 bits, which overflow, so the file's size is used.
    if version == 0.1 and people:
        frames = (len(cursor.data) - cursor.at) // (4 * people * total * (dimensions + 1))
    if not frames or not people:
        raise SignLangError(f"{path}: the file has no frames with a person in them.")
    if not FPS_RANGE[0] <= (fps := fps or own_fps) <= FPS_RANGE[1]:
        raise SignLangError(
            f"{path}: its rate of {fps:g} frames a second cannot be right. Give the rate."
        )
    data = cursor.floats(frames, people, total, dimensions)[:, 0, :, :3]
    confidence = cursor.floats(frames, people, total)[:, 0]

    # x and y are in pixels. z is in picture widths, but older versions of pose-format wrote it in
    # pixels too.
    sure = data[confidence > 0]
    with np.errstate(invalid="ignore", over="ignore"):
        deep = len(sure) and np.ptp(sure[:, 2]) > 0.1 * np.ptp(sure[:, 0])

    def part(component: str) -> PointGroup:
        columns = np.array([indices.get((component, name), -1) for name in _COMPONENTS[component]])
        with np.errstate(invalid="ignore"):
            trust = np.where(columns < 0, 0, confidence[:, columns])
            return PointGroup.from_image(data[:, columns], trust, 1 if deep else width or 1)

    return Landmarks(
        str(path),
        float(fps),
        part("POSE_LANDMARKS"),
        {side: part(f"{side.upper()}_HAND_LANDMARKS") for side in SIDES},
        part("FACE_LANDMARKS"),
    )


def write(path: Path, found: Array, fps: float, size: tuple[int, int]) -> None:
    """Write MediaPipe's x, y, z and confidence, as (frames, POINTS, 4) in the order of the components."""

    def text(value: str) -> bytes:
        return struct.pack("<H", len(value)) + value.encode()

    with path.open("wb") as file:
        file.write(struct.pack("<f4H", 0.2, *size, 0, len(_COMPONENTS)))
        for component, names in _COMPONENTS.items():
            file.write(text(component) + text("XYZC") + struct.pack("<3H", len(names), 0, 1))
            file.write(b"".join(map(text, names)) + struct.pack("<3H", 255, 0, 0))
        file.write(struct.pack("<fIH", fps, len(found), 1))
        file.write((found[..., :3] * (*size, 1)).astype("<f4").tobytes())
        file.write(found[..., 3].astype("<f4").tobytes())
