"""Opening, searching and listing a lexicon the size of Wang and Gao's, and looking a take up in it."""

import os
import random
import shutil
import string
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import bpy
from measuring import HEADLESS, REAL_SIGNS, ROOT, Result, median_seconds, run

import signlang

SIGNS = 5596
CLIPS = 5000
RELEASE = "67343a4"  # the commit of version 0.2.0


def browsing(folder: Path) -> Iterator[Result]:
    chance, rows = random.Random(1), ["gloss,words,reading,topic,in,out"]
    for number in range(SIGNS):
        word = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9)))
        (folder / f"{word.upper()}{number}.bvh").touch()  # no clip may be read
        rows.append(
            f"{word.upper()}{number},{word}; {word[::-1]},{chr(0x4E00 + number)},topic {number % 40},0.2,1"
        )
    (folder / "lexicon.csv").write_text("\n".join(rows), encoding="utf-8")
    seconds = median_seconds(lambda: bpy.ops.signlang.import_signs(directory=str(folder)))
    yield Result(f"Open a lexicon of {SIGNS:,} signs", seconds, limit=0.3)

    time.sleep(2.1)  # a folder that has only just changed is listed anew each time
    browser, slowest = bpy.context.window_manager.signlang, 0.0
    for before, text in pairwise(["", "e", "er", "ere", "er", "e", ""]):
        seconds = median_seconds(
            partial(setattr, browser, "search", text), partial(setattr, browser, "search", before)
        )
        slowest = max(slowest, seconds)
    yield Result("Search it: the slowest keystroke", slowest, limit=0.02)


def _last_release(folder: Path) -> Path | None:
    """Its command, if this checkout has the history."""
    archive = folder / "release.zip"
    try:
        subprocess.run(["git", "-C", ROOT, "archive", "-o", archive, RELEASE], check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    shutil.unpack_archive(archive, folder / "release/signlang")
    return folder / "release/signlang" / HEADLESS.name


def surveying(folder: Path) -> Iterator[Result]:
    """As commands, beside those of version 0.2.0. Each clip is read, though many are alike."""
    signs, cache, release = folder / "signs", folder / "cache", _last_release(folder)
    if REAL_SIGNS.is_dir():
        shutil.copytree(REAL_SIGNS, folder / "clips", copy_function=shutil.copyfile)
        (folder / "clips").chmod(0o700)
    else:
        signlang.make("HELLO", folder / "clips/HELLO.bvh")
    clips = sorted((folder / "clips").glob("*.bvh"))
    signs.mkdir()
    for number in range(CLIPS):
        os.link(clips[number % len(clips)], signs / f"{number}.bvh")

    def seconds(program: Path, arguments: tuple[object, ...], first: bool) -> float:
        forget = partial(shutil.rmtree, cache, ignore_errors=True) if first else list
        job = partial(run, sys.executable, program, *arguments)
        return median_seconds(job, forget, runs=1 if first else 5)

    with patch.dict(os.environ, SIGNLANG_CACHE=str(cache)):
        for job, arguments in (
            (f"List {CLIPS:,} clips", ("lexicon", signs)),
            ("Look a take up among them", ("lookup", clips[0], "--lexicon", signs)),
        ):
            before = seconds(release, arguments, True) if release else None
            yield Result(f"{job}, the first time", seconds(HEADLESS, arguments, True), before, 5)
            yield Result(f"{job}, later", seconds(HEADLESS, arguments, False), limit=1.0)
