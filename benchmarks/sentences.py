"""Building sentences as NLA strips."""

import sys
import tracemalloc
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import bpy
from measuring import REAL_SIGNS, Result, cold, empty_scene, median_seconds, with_signer

import signlang
from signlang.signlang_addon.blender.nla.actions import curves_of
from signlang.signlang_addon.blender.render.render import quiet

TEN = ["HELLO", *"ABCDEFGHI"]


def _stock_sentence() -> None:
    """What an animator's script would do: import each clip, line up strips, add transitions."""
    actions = []
    for gloss in TEN:
        bpy.ops.import_anim.bvh(filepath=str(REAL_SIGNS / f"{gloss}.bvh"))
        actions.append(bpy.context.object.animation_data.action)
    animation = bpy.context.object.animation_data
    animation.action = None
    track, start = animation.nla_tracks.new(), 1
    for action in actions:
        strip = track.strips.new(action.name, start, action)
        start, strip.select = int(strip.frame_end) + 10, True
    window = bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.type = "NLA_EDITOR"
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.nla.transition_add()
    assert all(a.frame_end == b.frame_start for a, b in pairwise(track.strips))


def signs_at_hand() -> Path | str:
    return REAL_SIGNS if REAL_SIGNS.is_dir() else "demo-asl"


def _build(text: str) -> None:
    bpy.ops.signlang.import_signs(directory=str(signs_at_hand()))
    bpy.ops.signlang.build_sentence(sentence=text)


def ten_signs(_folder: Path) -> Iterator[Result]:
    if not REAL_SIGNS.is_dir():
        print(f"Skipped the ten signs: {REAL_SIGNS} is absent.", file=sys.stderr)
        return
    stock = median_seconds(_stock_sentence, runs=3)
    for name, reset, ratio in (("from disk", cold, 8), ("used before", empty_scene, 10)):

        def prepare(reset: object = reset) -> None:
            reset()
            bpy.ops.signlang.add_signer()

        ours = median_seconds(lambda: _build(" ".join(TEN)), prepare)
        yield Result(f"Ten real signs to strips, {name}", ours, stock, ratio)


def long_sentence(count: int) -> str:
    """Each use has a speed of its own, so that no two share their work."""
    glosses = sorted(entry.gloss for entry in signlang.open_lexicon(signs_at_hand()))
    return " ".join(f"{glosses[n % len(glosses)]}(speed={1 + n / 1000})" for n in range(count))


def long_passages(_folder: Path) -> Iterator[Result]:
    seconds, memory = {}, {}
    for count in (30, 300):
        text = long_sentence(count)
        seconds[count] = median_seconds(lambda text=text: _build(text), with_signer, runs=3)
        with_signer()
        tracemalloc.start()
        with quiet():
            _build(text)
        keys = sum(
            len(curve.keyframe_points) for action in bpy.data.actions for curve in curves_of(action)
        )
        memory[count] = tracemalloc.get_traced_memory()[1] + 72 * keys  # bytes of a Blender key
        tracemalloc.stop()
    yield Result("Build 30 signs", seconds[30])
    yield Result(
        f"Build 300 signs, in {memory[300] / memory[30]:.1f} times the memory",
        seconds[300],
        limit=14 * seconds[30],
    )


def rebuilding(_folder: Path) -> Iterator[Result]:
    for count in (10, 300):
        with_signer()
        _build(long_sentence(count))
        editor, speeds = (
            bpy.context.scene.signlang_editor,
            iter([0.5, 1.4, 0.6, 1.5, 0.7, 1.6, 0.8] * 2),
        )
        editor.row = 2
        yield from _edits(editor, count, speeds)


def _edits(editor: Any, count: int, speeds: Iterator[float]) -> Iterator[Result]:
    def retype() -> None:
        words = editor.text.split()
        words[2] = f"{words[2].partition('(')[0]}(speed={next(speeds) + 0.01})"
        bpy.ops.signlang.build_sentence(sentence=" ".join(words))

    edits = {
        "a sign's speed is set": (lambda: setattr(editor, "speed", next(speeds)), 0.05),
        "a word is retyped": (retype, 0.05),
        "a hand is moved": (lambda: bpy.ops.signlang.move_hand(offset=(0, 0, 0.01)), 0.05),
        "a sign is inserted": (lambda: bpy.ops.signlang.insert_sign(gloss="L"), 0.2),
    }
    for name, (edit, limit) in edits.items():
        editor.row = 2
        yield Result(
            f"Rebuild {count} signs after {name}", median_seconds(edit, lambda: None), limit=limit
        )


def playback(_folder: Path) -> Iterator[Result]:
    """Blender's own work for a frame: the strips, the bones and the meshes, without drawing."""
    for count in (10, 300):
        with_signer()
        _build(long_sentence(count))
        frames = iter(range(100, 200))
        seconds = median_seconds(
            lambda frames=frames: bpy.context.scene.frame_set(next(frames)), list, runs=100
        )
        yield Result(f"Play a frame of {count} signs", seconds, limit=1 / 30)
