"""Each feature through the operator, the command and Python, at its usual size and ten times that.

The clips and rigs are others than those of the targets. A command's time includes its start.
"""

import random
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import bpy
from measuring import SHARED, Result, cold, command, median_seconds, with_signer

import signlang
from signlang.signlang_addon.support.caches import forget_all

operators = bpy.ops.signlang
Job = Callable[[], object]
_PASSAGE = "HELLO MY NAME fs-ANNA. HOUSE@left SCHOOL@right left-GO-right [q: IX:HOUSE GOOD] "
_TEXT = "My mother and father are deaf. Where is your school? I want to learn to sign. "


def _through(feature: str, prepare: Job = with_signer, **ways: Job) -> Iterator[Result]:
    for way, job in ways.items():
        seconds = median_seconds(job, list if way == "command" else prepare, runs=1)
        yield Result(f"{feature}: {way}", seconds)


def _recordings(folder: Path, count: int) -> Path:
    """A lexicon of that many clips from several studios, or of demo signs as BVH files."""
    clips = [*SHARED.glob("clips/asl-other-rigs/*.bvh"), *SHARED.glob("clips/thanks/*.bvh")]
    if not clips:
        signlang.make("HELLO", folder / "HELLO.bvh")
    clips, lexicon = sorted(clips) or [folder / "HELLO.bvh"], folder / f"signs{count}"
    lexicon.mkdir()
    for number in range(count):
        shutil.copy(clips[number % len(clips)], lexicon / f"S{number}.bvh")
    return lexicon


def _passage(times: int) -> str:
    """Ten signs that many times, at speeds that differ so that little work is shared."""
    chance = random.Random(times)
    return " ".join(
        f"{word}(speed={chance.uniform(0.8, 1.25):.3f})" if word.isalpha() else word
        for word in (_PASSAGE * times).split()
    )


def _built(sentence: str) -> None:
    with_signer()
    operators.build_sentence(sentence=sentence)
    forget_all()


def _building(name: str, sentence: str, lexicon: Path | str, folder: Path) -> Iterator[Result]:
    def by_operator() -> None:
        operators.import_signs(directory=str(lexicon))
        operators.build_sentence(sentence=sentence)

    yield from _through(
        f"Build {name}",
        operator=by_operator,
        command=partial(command, "make", sentence, "--lexicon", lexicon, "-o", folder / "a.blend"),
        Python=lambda: signlang.build_sentence(bpy.context.object, sentence, lexicon),
    )


def building(folder: Path) -> Iterator[Result]:
    command("make", "HELLO", "-o", folder / "a.blend")  # which leaves its bytecode
    for times in (1, 10):
        count = 10 * times
        recorded = " ".join(f"S{number}" for number in range(count))
        yield from _building(f"{count} recordings", recorded, _recordings(folder, count), folder)
        name = f"{count} demo signs with places, points and spelling"
        yield from _building(name, _passage(times), "demo-asl", folder)


def other_rigs(folder: Path) -> Iterator[Result]:
    for rig in sorted([*SHARED.glob("rigs/*.glb"), *SHARED.glob("rigs/*.fbx")]):
        for times in (1, 10):
            sentence, output = _passage(times), folder / "a.glb"
            yield from _through(
                f"{10 * times} signs on {rig.name}, to .glb",
                cold,
                command=partial(command, "make", sentence, "--rig", rig, "-o", output),
                Python=partial(signlang.make, sentence, output, rig=rig),
            )


def converting(folder: Path) -> Iterator[Result]:
    clips = [*SHARED.glob("bvh-zoo/cmu_cgspeed*.bvh"), *SHARED.glob("bvh-zoo/rokoko*.bvh")]
    rig, output = folder / "rig.bvh", folder / "a.bvh"
    signlang.make("HELLO", rig)
    signlang.make(_passage(10), folder / "long.bvh", rig=clips[0] if clips else None)
    for clip in (*clips, folder / "long.bvh"):
        frames = len(signlang.open_lexicon(clip.parent).take(clip.stem).clip)
        yield from _through(
            f"Put {frames:,} frames of {clip.name} on the signer",
            operator=partial(operators.import_clip, filepath=str(clip), onto_active=True),
            command=partial(command, "convert", clip, "--rig", rig, "-o", output),
            Python=partial(signlang.convert, clip, output, rig),
        )


def translating(_folder: Path) -> Iterator[Result]:
    for times in (1, 10):
        text = _TEXT * times
        yield from _through(
            f"Draft glosses from {len(text.split())} words",
            operator=partial(operators.draft, text=text),
            command=partial(command, "gloss", text),
            Python=partial(signlang.gloss, text),
        )


def _all_points(lexicon: Path) -> list[tuple[float, float]]:
    signs = signlang.open_lexicon(lexicon)
    return [signlang.in_out_points(signs, entry.gloss) for entry in signs]


def trimming(folder: Path) -> Iterator[Result]:
    for count in (20, 200):
        lexicon = _recordings(folder, count)
        yield from _through(
            f"Find the in and out points of {count} recordings",
            command=partial(command, "lexicon", lexicon),
            Python=partial(_all_points, lexicon),
        )


def _exchanging(sentence: str, signs: int, folder: Path) -> Iterator[Result]:
    for suffix in (".bvh", ".glb", ".fbx", ".eaf"):
        path = folder / f"a{suffix}"
        yield from _through(
            f"Write {signs} signs as {suffix}",
            partial(_built, sentence),
            operator=partial(operators.export, filepath=str(path)),
            command=partial(command, "make", sentence, "-o", path),
            Python=partial(signlang.make, sentence, path),
        )
    yield from _through(
        f"Read {signs} signs from .eaf",
        operator=partial(operators.import_sentence, filepath=str(path)),
        command=partial(command, "read", path),
        Python=partial(signlang.read_sentence, path),
    )


def exchanging(folder: Path) -> Iterator[Result]:
    for times in (1, 10):
        yield from _exchanging(_passage(times), 10 * times, folder)


def finishing(_folder: Path) -> Iterator[Result]:
    """These have no command."""
    for times in (1, 10):
        for verb in ("refresh", "bake", "set_stage"):
            yield from _through(
                f"{verb} with {10 * times} signs",
                partial(_built, _passage(times)),
                operator=getattr(operators, verb),
                Python=lambda verb=verb: getattr(signlang.workbench(bpy.context.object), verb)(),
            )


def filming(folder: Path) -> Iterator[Result]:
    def prepare(sentence: str) -> None:
        _built(sentence)
        bpy.context.scene.render.resolution_x, bpy.context.scene.render.resolution_y = 1280, 720

    path = folder / "a.mp4"
    for sentence in ("MY HOUSE GOOD", _passage(3)):
        frames = signlang.make(sentence, folder / "a.json").frames
        yield from _through(
            f"Draft video of {frames / 30:.0f} s",
            partial(prepare, sentence),
            operator=partial(operators.render_video, filepath=str(path)),
            command=partial(command, "make", sentence, "-o", path),
            Python=partial(signlang.make, sentence, path),
        )


BENCHMARKS = (
    building,
    other_rigs,
    converting,
    translating,
    trimming,
    exchanging,
    finishing,
    filming,
)
