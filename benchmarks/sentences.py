"""Building sentences as NLA strips."""

import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import bpy
from measuring import (
    REAL_SIGNS,
    Result,
    cold,
    empty_scene,
    median_seconds,
    peak_bytes,
    processor_seconds,
    with_signer,
)

import signlang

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
        build = partial(_build, long_sentence(count))
        seconds[count] = median_seconds(build, with_signer, runs=3)
        memory[count] = peak_bytes(build)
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
        yield from _edits(count)


def rebuilding_thousands(_folder: Path) -> Iterator[Result]:
    """In 30 sentences of 100 signs. This takes minutes, and 3 GB of memory."""
    with_signer()
    bench = signlang.workbench(bpy.context.object)
    for index in range(30):
        if index:
            bench.new_sentence()
        _build(long_sentence(100))
    bench.stored.active = 0
    yield from _edits(3000)


def _blender_alone(count: int) -> Iterator[Result]:
    """What Blender itself needs after any change of a strip, which no rebuild can be quicker than."""
    armature, layer = bpy.context.object, bpy.context.view_layer
    strips = armature.animation_data.nla_tracks[-1].strips

    def add() -> None:
        strips.new("Added", int(strips[-1].frame_end) + 1, strips[0].action)

    for name, change in (
        ("is changed", lambda: armature.update_tag(refresh={"TIME"})),
        ("is added", add),
    ):
        seconds = median_seconds(layer.update, change, clock=time.process_time)
        yield Result(f"Blender's own update of {count} signs after a strip {name}", seconds)


def _edits(count: int) -> Iterator[Result]:
    editor, speeds = (
        bpy.context.scene.signlang_editor,
        iter([0.5, 1.4, 0.6, 1.5, 0.7, 1.6, 0.8] * 2),
    )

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
        seconds = processor_seconds(edit)
        yield Result(f"Rebuild {count} signs after {name}", seconds, limit=limit)
    yield from _blender_alone(count)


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
