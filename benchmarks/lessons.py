"""Writing a lesson site, and writing it again after one change.

Run this file itself for a lexicon of another size, as in `python benchmarks/lessons.py 5596`, or
with no number for the site of the Dutch signs in `../shared/sigml`, which needs Chromium.
"""

import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import SHARED, Result, command, median_seconds

from signlang.signlang_addon.lessons import lessons
from signlang.signlang_addon.library.opening import open_lexicon
from support.lessons import Visit, catalogue, chromium, serving, three

_FIRST_SIGN_BYTES = 5e6
_TYPING = """(text) => {
    $("search").value = text;
    $("search").dispatchEvent(new Event("input"));
    return new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
}"""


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


def dutch_site(folder: Path) -> Iterator[Result]:
    """The command as a teacher gives it, and then the site as a learner opens and searches it."""
    if not (SHARED / "sigml").is_dir():
        print(f"Skipped the Dutch site: {SHARED / 'sigml'} is absent.", file=sys.stderr)
        return
    site, os.environ["SIGNLANG_DATA"] = folder / "site", str(folder / "data")
    command("get", "ngt", "--from", SHARED / "sigml/ngt.zip")
    arguments = "lessons", "--lexicon", "ngt", "--language", "nl", "--offline", three(), "-o", site
    for job in ("Write the site of {:,} Dutch signs", "Write it again"):
        before = os.times()
        command(*arguments)
        user, system, elapsed = (
            now - then for now, then in zip(os.times()[2:], before[2:], strict=True)
        )
        job = job.format(len(catalogue(site)["words"]))
        yield Result(f"{job} ({user + system:.0f} s of processor time in all)", elapsed, limit=120)
    yield from _visited(site)


def _visited(site: Path) -> Iterator[Result]:
    with chromium() as browser, serving(site) as address:
        visit = Visit(browser, address + "#word=HOND").shown("HOND")
        seconds, size = visit("""[performance.now() / 1000, performance.getEntries()
            .reduce((sum, entry) => sum + (entry.decodedBodySize ?? 0), 0)]""")
        assert 1e6 < size < _FIRST_SIGN_BYTES, size
        yield Result(f"Show its first sign, after {size / 1e6:.1f} MB", seconds)
        meter = visit.page.context.new_cdp_session(visit.page)
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent(text: str) -> float:
            visit(_TYPING, text)
            metrics = meter.send("Performance.getMetrics")["metrics"]
            return next(own["value"] for own in metrics if own["name"] == "TaskDuration")

        words = "verjaardag", "een uur", "school", "a"
        typed = [word[:count] for word in words for count in range(len(word) + 1)]
        keys = np.diff(list(map(spent, [*typed, *reversed(typed)])))
        yield Result(
            f"Search it: processor time of the slowest of {len(keys)} keys", keys.max(), limit=0.05
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        own = Path(scratch)
        for result in teaching(own, int(sys.argv[1])) if sys.argv[1:] else dutch_site(own):
            print(f"{result.job}: {result.seconds:.3f} s", flush=True)
        size = sum(path.stat().st_size for path in (own / "site").rglob("*.*"))
        print(f"{size / 1e6:.0f} MB; {time.process_time():.0f} s of CPU in this process")
