"""What `window.py` does inside the real Blender. Each yield lets it redraw."""

import importlib.util
import json
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import bpy

order, times = Path(sys.argv[-1]), {}
window = bpy.context.window_manager.windows[0]
viewport = next(area for area in window.screen.areas if area.type == "VIEW_3D")
sidebar = next(region for region in viewport.regions if region.type == "UI")
spent = [0.0]  # seconds in SignLang's drawing


def timed(draw: Callable[..., object], *arguments: object) -> object:
    start = time.thread_time()
    result = draw(*arguments)
    spent[0] += time.thread_time() - start
    return result


def enable() -> None:
    """With every panel open, and all drawing timed."""
    spec = importlib.util.spec_from_file_location(
        "signlang", Path(__file__).resolve().parents[1] / "__init__.py"
    )
    sys.modules["signlang"] = signlang = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(signlang)
    overlay = importlib.import_module("signlang.panels.overlay")
    overlay._draw = lambda draw=overlay._draw: timed(draw)
    ribbon = importlib.import_module("signlang.panels.ribbon")
    ribbon._draw = lambda draw=ribbon._draw: timed(draw)
    for panel in bpy.types.Panel.__subclasses__():
        if panel.__name__.startswith("SIGNLANG_"):
            open_and_time(panel)
    signlang.register()


def open_and_time(panel: type) -> None:
    draw, poll = panel.draw, getattr(panel, "poll", lambda context: True)
    panel.bl_options = getattr(panel, "bl_options", set()) - {"DEFAULT_CLOSED"}
    panel.draw = lambda self, context: timed(draw, self, context)
    if header := getattr(panel, "draw_header_preset", None):
        panel.draw_header_preset = lambda self, context: timed(header, self, context)
    panel.poll = classmethod(lambda cls, context: timed(poll, context))


def redraw() -> float:
    spent[0] = 0.0
    with bpy.context.temp_override(window=window, area=viewport):
        viewport.tag_redraw()
        bpy.ops.wm.redraw_timer(type="DRAW_WIN_SWAP", iterations=1)
    assert spent[0], "nothing of SignLang was drawn"
    return spent[0]


def programme(words: list[str], count: int = 150) -> Iterator[None]:
    stamps = (f"00:{4 * n // 60:02}:{4 * n % 60:02}" for n in range(count))
    cues = (
        f"{n}\n{at},000 --> {at},900\n{words[n % len(words)]}\n\n" for n, at in enumerate(stamps)
    )
    order.with_name("cues.srt").write_text("".join(cues))
    bpy.ops.signlang.remove_sentence()
    bpy.ops.signlang.import_subtitles(filepath=str(order.with_name("cues.srt")), text=False)
    yield
    drawing = f"Draw all panels and overlays of {count} sentences"
    times[f"{drawing}, first"] = redraw()
    times[f"{drawing}, again"] = median(redraw() for _ in range(5))


def steps() -> Iterator[None]:
    lexicon, passages = json.loads(order.read_text())
    viewport.spaces[0].show_region_ui = True
    yield from range(3)
    sidebar.active_panel_category = "Sign"
    bpy.ops.signlang.add_signer()
    bpy.ops.signlang.import_signs(directory=lexicon)
    editor = bpy.context.scene.signlang_editor
    for count, text in passages.items():
        bpy.ops.signlang.build_sentence(sentence=text)
        drawing = f"Draw all panels and overlays of {count} signs"
        times[f"{drawing}, first"] = redraw()
        editor.row = 2
        times[f"{drawing}, again"] = median(redraw() for _ in range(5))
        after_edits = []
        for speed in (0.6, 1.4, 0.7):
            editor.speed = speed
            after_edits.append(redraw())
        times[f"{drawing}, after an edit"] = median(after_edits)
    yield from programme(next(iter(passages.values())).split()[:4])
    order.with_name("times.json").write_text(json.dumps(times))


def tick(remaining: Iterator[None] = steps()) -> float:  # noqa: B008 - one generator, every tick
    try:
        next(remaining)
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    return 0.25


enable()
bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(tick, first_interval=1)
