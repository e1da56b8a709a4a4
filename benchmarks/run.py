"""Measure the speed targets, or the benchmarks that are named, or `all`, and print a table.

Exit 1 if a target is missed.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import batches
import bpy
import capture
import clips
import exports
import features
import lessons
import lexicons
import programmes
import sentences
import starting
import video
import window
import written
from measuring import Result

import signlang

TARGETS = (
    clips.importing,
    clips.writing,
    clips.first_use,
    sentences.ten_signs,
    sentences.rebuilding,
    sentences.long_passages,
    programmes.programme,
    video.drafting,
    video.one_word,
    lexicons.browsing,
    lexicons.surveying,
    written.compiling,
    capture.sensor_records,
)
OTHERS = (
    starting.starting,
    *features.BENCHMARKS,
    sentences.playback,
    sentences.rebuilding_thousands,
    window.in_the_window,
    exports.exporting,
    exports.reading,
    capture.camera,
    lessons.teaching,
    lessons.dutch_site,
    batches.thousand_sentences,
)


def _row(result: Result) -> str:
    stock = ratio = target = ""
    if result.baseline:
        stock, ratio = f"{result.baseline * 1e3:.0f} ms", f"{result.baseline / result.seconds:.3g}x"
    if result.ratio:
        target = f"{result.ratio}x"
    elif result.limit:
        target = f"{result.limit * 1e3:.0f} ms"
    target += "" if result.met else ", missed"
    return f"| {result.job} | {result.seconds * 1e3:.1f} ms | {stock} | {ratio} | {target} |"


def main() -> int:
    known = {benchmark.__name__: [benchmark] for benchmark in (*TARGETS, *OTHERS)}
    known |= {"features": features.BENCHMARKS, "all": (*TARGETS, *OTHERS)}
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Names: {', '.join(known)}.")
    parser.add_argument("names", nargs="*", metavar="NAME")
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark {unknown[0]}. {parser.epilog}")

    signlang.register()
    bpy.ops.preferences.addon_enable(module="io_anim_bvh")
    print("| Job | SignLang | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as bytecode:
        # Commands start from bytecode, as installed ones do, even where writing it is switched off.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = bytecode
        for benchmark in [each for name in names for each in known[name]] or TARGETS:
            with tempfile.TemporaryDirectory() as folder:
                for result in benchmark(Path(folder)):
                    print(_row(result), flush=True)
                    missed |= not result.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
