"""Compiling written signs, and opening a lexicon of them."""

import random
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import SHARED, Result, cold, median_seconds

import signlang

SAMPLE = 1000


def _median_take(folder: Path | str) -> float:
    """From the file to the clip, by processor time, with nothing in memory at first."""
    cold()
    lexicon, seconds = signlang.open_lexicon(folder), []
    entries = list(lexicon)
    for entry in random.Random(1).sample(entries, min(SAMPLE, len(entries))):
        start = time.process_time()
        try:
            lexicon.take(entry.gloss)
        except signlang.SignLangError:  # a few are damaged
            continue
        seconds.append(time.process_time() - start)
    return float(np.median(seconds))


def compiling(folder: Path) -> Iterator[Result]:
    yield Result("Compile a demo .sign: median", _median_take("demo-asl"), limit=0.008)
    if not (SHARED / "sigml").is_dir():
        return
    dutch, british = folder / "dutch", folder / "british"
    with zipfile.ZipFile(SHARED / "sigml/ngt.zip") as archive:
        archive.extractall(dutch)
    british.mkdir()
    (british / "bsl.sigml").write_bytes((SHARED / "sigml/bsl.sigml").read_bytes())
    yield Result("Compile a Dutch sign: median", _median_take(dutch), limit=0.008)
    yield Result("Compile a British sign: median", _median_take(british), limit=0.008)
    yield Result("Open the Dutch lexicon", median_seconds(lambda: signlang.open_lexicon(dutch)))
