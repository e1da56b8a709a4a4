"""Read a BVH file into a clip."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...motion import quat
from ...motion.bone_map import BoneMap
from ...motion.skeleton import Clip
from ...motion.space import guess_space
from ...motion.vector import Array, length
from ...support.caches import remembered
from ...support.errors import SignLangError
from ...support.files import read_text
from .hierarchy import MAX_VALUE, Fault, Hierarchy, number, parse_hierarchy, quoted
from .layout import POSITIONS, ROTATIONS, Bvh, Layout, rotation_order
from .numbers import read_rows

MAX_MEGABYTES = 500
MAX_JOINT_FRAMES = 30_000_000
MAX_LINES = 5_000_000
FPS_RANGE = (1.0, 10_000.0)

_BEGINNING = re.compile(r"\s*(hierarchy|root)\b", re.IGNORECASE)
_MOTION = re.compile(r"\n[ \t]*motion[ \t]*$", re.IGNORECASE | re.MULTILINE)
_FRAMES = re.compile(r"\s*frames\s*:?\s*(\d{1,12})\s*", re.IGNORECASE)
_FRAME_TIME = re.compile(r"\s*frame\s*time\s*:?(.*)", re.IGNORECASE)
_GIVE_RATE = "Give the frame rate (--clip-fps, or Clip Rate in the sidebar)."


def read(
    path: Path, fps: float | None = None, encoding: str | None = None, bones: BoneMap = ()
) -> Bvh:
    """Read a clip in metres and Z up. `fps` and `encoding` override the file's own."""
    text = read_text(path, MAX_MEGABYTES, encoding, guess=True)
    try:
        clip, hierarchy, warnings = _parse(text.content, fps)
    except Fault as fault:
        raise SignLangError(f"{path}, {fault}") from None
    space = guess_space(clip, bones, str(path))
    notes = (*text.warnings, *(f"{path}: {warning}" for warning in warnings))
    return Bvh(space.to_world(clip), Layout(space, hierarchy.channels), notes)


def _parse(text: str, fps: float | None) -> tuple[Clip, Hierarchy, list[str]]:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not _BEGINNING.match(text):
        raise Fault(1, _what_it_is(text[:500].strip()))
    if len(text) > MAX_LINES and text.count("\n") > MAX_LINES:
        raise Fault(MAX_LINES, f"the limit is {MAX_LINES:,} lines.")
    motion = _MOTION.search(text)
    head = text[: motion.start() + 1] if motion else text.rstrip()
    hierarchy = parse_hierarchy(head, motion is not None)
    first_line = head.count("\n") + 1
    lines = enumerate(text[len(head) :].rstrip("\0\x1a").split("\n"), start=first_line)
    rows = [(line, row) for line, row in lines if row and not row.isspace()][1:]

    count_line, row = rows.pop(0) if rows else (first_line + 1, "")
    count = _FRAMES.fullmatch(row)
    if not count:
        raise Fault(count_line, f"'Frames:' and a count are expected, but found {quoted(row)}.")
    announced = int(count[1])
    frame_time = _FRAME_TIME.match(rows[0][1]) if rows else None
    time_line = rows.pop(0)[0] if frame_time else count_line + 1
    if not rows:
        raise Fault(count_line, "the file has no frames.")
    if max(announced, len(rows)) * len(hierarchy.skeleton) > MAX_JOINT_FRAMES:
        raise Fault(count_line, f"the limit is {MAX_JOINT_FRAMES:,} frames times joints.")
    fps = fps or _rate(frame_time[1] if frame_time else None, time_line)

    values = _values(rows, hierarchy, announced)
    warnings = list(hierarchy.warnings)
    counts = f"{announced} frames are announced and {len(values)} found"
    if len(values) < announced:
        raise Fault(rows[-1][0], f"{counts}; the file is probably cut short.")
    if len(values) > announced:
        warnings.append(f"{counts}; all were read.")
    return _clip(values, hierarchy, fps), hierarchy, warnings


def _what_it_is(beginning: str) -> str:
    if not beginning:
        return "the file is empty."
    if beginning.startswith("version https://git-lfs"):
        return "this is a Git LFS pointer, not the data; fetch the real file with 'git lfs pull'."
    if beginning.startswith("<"):
        return "this is not a BVH file; it looks like a web page."
    return f"this is not a BVH file; it begins with {quoted(beginning)} in place of HIERARCHY."


def _rate(written: str | None, line: int) -> float:
    seconds = number(written or "")
    if seconds is None:
        raise Fault(line, f"'Frame Time:' and a number are expected. {_GIVE_RATE}")
    if seconds < 1 / FPS_RANGE[1]:
        raise Fault(line, f"Frame Time must be above 0 (at least {1 / FPS_RANGE[1]}). {_GIVE_RATE}")
    if seconds > 1 / FPS_RANGE[0]:
        raise Fault(
            line, f"Frame Time is {seconds:g} s a frame; is {seconds:g} fps meant? {_GIVE_RATE}"
        )
    # Files round the time: 0.016667 means 60 fps, and 0.033367 means 30000/1001.
    for exact in (round(1 / seconds), round(1.001 / seconds) / 1.001):
        if abs(exact * seconds - 1) < 4e-4:
            return float(exact)
    return 1 / seconds


def _values(rows: list[tuple[int, str]], hierarchy: Hierarchy, announced: int) -> Array:
    """The motion as (frames, channels)."""
    width = sum(map(len, hierarchy.channels))
    if not width:
        raise Fault(rows[0][0], "there are values, but no joint has channels.")
    try:
        values = read_rows([row for _, row in rows])
        if values.shape[1] == width and np.abs(values).max() <= MAX_VALUE:
            return values
    except ValueError:
        pass
    return _values_word_by_word(rows, hierarchy, announced)


def _values_word_by_word(
    rows: list[tuple[int, str]], hierarchy: Hierarchy, announced: int
) -> Array:
    """Read frames that are wrapped over several lines, or find what is wrong with them."""
    labels = [
        f"{joint} {channel}"
        for joint, channels in zip(hierarchy.skeleton.names, hierarchy.channels, strict=True)
        for channel in channels
    ]
    counts = [len(row.split()) for _, row in rows]
    # With wrapped frames, every frame still ends at the end of a line.
    ends = np.cumsum(counts)
    wrapped = len(rows) > announced and ends[-1] == announced * len(labels)
    wrapped = wrapped and np.count_nonzero(ends % len(labels) == 0) == announced
    values = np.empty(ends[-1])
    for (line, row), count, end in zip(rows, counts, ends, strict=True):
        if count != len(labels) and not wrapped:
            raise Fault(line, f"{count} values where {len(labels)} are needed.")
        for index, word in enumerate(row.split(), start=end - count):
            value = number(word)
            if value is None:
                raise Fault(line, f"{labels[index % len(labels)]} is not a number: {quoted(word)}.")
            values[index] = value
    return values.reshape(-1, len(labels))


@remembered(16)
def _columns(channels: tuple[tuple[str, ...], ...]) -> tuple[dict[str, tuple[Array, Array]], Array]:
    """For each order of rotation, its joints and their columns, which are -1 for a missing channel.

    Also the joint, the axis and the column of each position channel.
    """
    by_order: dict[str, dict[int, list[int]]] = {}
    slides: list[tuple[int, int, int]] = []
    column = 0
    for joint, own in enumerate(channels):
        columns = {name: column + i for i, name in enumerate(own)}
        column += len(own)
        order = rotation_order(own)
        by_order.setdefault(order, {})[joint] = [columns.get(a + "rotation", -1) for a in order]
        slides += [(joint, POSITIONS.index(n), c) for n, c in columns.items() if n not in ROTATIONS]
    turns = {
        order: (np.array(list(joints)), np.array(list(joints.values())))
        for order, joints in by_order.items()
    }
    return turns, np.array(slides, int).reshape(-1, 3).T


def _clip(values: Array, hierarchy: Hierarchy, fps: float) -> Clip:
    skeleton, (turns, (sliding, axes, sources)) = hierarchy.skeleton, _columns(hierarchy.channels)
    rotations = np.empty((len(values), len(skeleton), 4))
    for order, (joints, columns) in turns.items():
        radians = values.take(columns.T, axis=1) * np.where(columns.T < 0, 0, np.pi / 180)
        turned = quat.from_euler(radians.swapaxes(1, 2), order)
        if len(turns) == 1:
            rotations = turned
        else:
            rotations[:, joints] = turned
    translations = np.repeat(skeleton.offsets[None], len(values), axis=0)
    # Position channels replace OFFSET; they are not added to it.
    translations[:, sliding, axes] = values[:, sources]

    inner = np.array(skeleton.parents) >= 0
    sized = inner & np.array(skeleton.movable) & skeleton.offsets.any(axis=1)
    shrunk = length(translations[0, sized]) < 0.1 * length(skeleton.offsets[sized])
    if len(shrunk) > 2 and shrunk.mean() > 0.5:  # MakeHuman writes shifts from OFFSET instead
        translations[:, sized] += skeleton.offsets[sized]
    if not skeleton.offsets[inner].any():  # the bones' lengths stand only in position channels
        offsets = np.where(inner[:, None], translations[0], skeleton.offsets)
        skeleton = replace(skeleton, offsets=offsets)
    return Clip(skeleton, rotations, translations, fps)
