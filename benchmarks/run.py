"""Run the benchmarks, or those that are named, and print a table. Exit 1 if a target is missed."""

import sys
import tempfile
from pathlib import Path

import batches
import bpy
import capture
import clips
import exports
import lessons
import lexicons
import sentences
import video

import signlang

BENCHMARKS = (
    clips.importing,
    clips.writing,
    sentences.ten_signs,
    sentences.rebuilding,
    sentences.long_passages,
    lexicons.browsing,
    capture.sensor_records,
    capture.camera,
    capture.looking_up,
    video.drafting,
    batches.thousand_sentences,
    exports.exporting,
    exports.reading,
    lessons.teaching,
)


def main(names: list[str]) -> int:
    signlang.register()
    bpy.ops.preferences.addon_enable(module="io_anim_bvh")
    print("| Job | SignLang | Blender | Ratio | Target |\n|---|---|---|---|---|")
    missed = False
    for benchmark in BENCHMARKS:
        if names and benchmark.__name__ not in names:
            continue
        with tempfile.TemporaryDirectory() as folder:
            for result in benchmark(Path(folder)):
                stock = (
                    f"{result.baseline * 1e3:.0f} ms | {result.baseline / result.seconds:.1f}x"
                    if result.baseline
                    else "|"
                )
                target = (
                    f"{result.ratio}x"
                    if result.ratio
                    else f"{result.limit * 1e3:.0f} ms"
                    if result.limit
                    else ""
                )
                verdict = "" if result.met else ", missed"
                print(
                    f"| {result.job} | {result.seconds * 1e3:.1f} ms | {stock} | {target}{verdict} |",
                    flush=True,
                )
                missed |= not result.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
