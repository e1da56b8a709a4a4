"""Take one character through each habit, from the same saved shot every time."""

import inspect
import shutil
import time
import traceback

import signlang

from . import dragging, following, keying, listing, panel, screen, shot, tweaking


def habits():
    return {
        name: habit
        for module in (keying, tweaking, panel, listing, following, dragging)
        for name, habit in vars(module).items()
        if inspect.isgeneratorfunction(habit) and not name.startswith("_")
        if habit.__module__ == module.__name__
    }


def _new_lexicon():
    shutil.rmtree("lexicon", ignore_errors=True)
    shutil.copytree(signlang.open_lexicon("demo-asl").folder, "lexicon")


def walk(character, *chosen):
    _new_lexicon()
    yield from shot.set_up(character)
    failed = []
    for name in chosen or habits():
        began = time.monotonic()
        _new_lexicon()
        yield from shot.load("shot.blend")
        try:
            yield from habits()[name]()
        except Exception:
            failed.append(name)
            print(traceback.format_exc())
            yield from screen.picture(f"failed-{name}")
            yield from screen.keys("ESC ESC")
        print(
            "FAILED" if name in failed else "passed",
            name,
            f"{time.monotonic() - began:.0f} s",
            flush=True,
        )
    assert not failed, failed
