"""Writing a lesson site, and writing it again after one change.

Run this file itself for a lexicon of another size: `python benchmarks/lessons.py 5596`.
"""

import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import Result, median_seconds

from signlang.signlang_addon.lessons import lessons
from signlang.signlang_addon.library.opening import open_lexicon


def _stretched(sign: str, factor: float) -> str:
    """A keyed sign with other times, so that the engine's caches take it for a new one."""
    times = re.compile(r"(?:^|(?<=like ))[\d.]+", re.MULTILINE)
    return times.sub(lambda seconds: f"{float(seconds[0]) * factor:.5f}", sign)


def teaching(folder: Path, signs: int = 200) -> Iterator[Result]:
    lexicon, site, demos = folder / "lexicon", folder / "site", list(open_lexicon("demo-asl"))
    lexicon.mkdir()
    rows = ["gloss,words,topic"]
    for number in range(signs):
        lap, place = divmod(number, len(demos))
        demo = demos[place]
        text = _stretched(demo.path.read_text("utf-8"), 1 + lap / 1000)
        (lexicon / f"{demo.gloss}-{lap}.sign").write_text(text, "utf-8")
        rows.append(f"{demo.gloss}-{lap},{demo.details.get('words', '')},topic {number % 40}")
    (lexicon / "lexicon.csv").write_text("\n".join(rows), "utf-8")

    def write() -> None:
        assert not lessons(site, lexicon).failures

    yield Result(f"Write the lessons of {signs:,} signs", median_seconds(write, runs=1))
    (lexicon / "sentences.csv").write_text("sentence\nHELLO-0 MY-0 NAME-0")
    yield Result("Write them again with one new sentence", median_seconds(write, runs=1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for result in teaching(Path(scratch), int(sys.argv[1])):
            print(f"{result.job}: {result.seconds:.1f} s", flush=True)
        size = sum(path.stat().st_size for path in Path(scratch, "site").rglob("*.*"))
        print(f"{size / 1e6:.0f} MB; {time.process_time():.0f} s of CPU")
