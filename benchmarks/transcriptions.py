"""How many real transcriptions are signed, and how truly, on evaluated bones and on the mesh.

python benchmarks/transcriptions.py [--bones N] [--mesh N] [--seed N], with samples of N signs
"""

import argparse
import random
import re
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import bpy
import numpy as np
from measuring import REAL_SIGNS, SHARED, empty_scene

import signlang
from signlang.signlang_addon.blender.nla.actions import play_clip
from signlang.signlang_addon.formats import sigml
from signlang.signlang_addon.jobs.job import Job, Performer
from signlang.signlang_addon.lexicon.keyed import compile_sign
from signlang.signlang_addon.lexicon.written import description as said
from signlang.signlang_addon.lexicon.written.keys import KeyedSign
from signlang.signlang_addon.lexicon.written.unfolding import posture_of
from signlang.signlang_addon.library.opening import clip_reader
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.arm import MAX_ELBOW_BEND, WRIST_LIMITS, wrist_angles
from signlang.signlang_addon.motion.roles import SIDES, SLOT, sided
from signlang.signlang_addon.motion.vector import Z, angle_between, unit
from support.meshes import Meshes
from support.playing import play_armature
from support.transcribing import h_sigml, write_sigml

SOURCES = {
    "Dutch": "ngt.zip",
    "British": "bsl.sigml",
    "Greek": "greek.sigml",
    "Indian": "indian.zip",
    "Algerian": "algerian.zip",
}
# Model-made transcriptions of the letters that asl-alphabet.sigml does not describe.
MENDED = {
    "E": "flathand fingerhookmod thumbacrossmod extfingeru palmd",
    "G": "finger2 extfingerl palml",
    "J": "fist thumbacrossmod pinky extfingeru palmd "
    "parbegin moved smallmod arcd replace extfingerul palml parend",
    "M": "fist thumbacrossmod ringfinger between pinky extfingeru palmd",
    "N": "fist thumbacrossmod middlefinger between ringfinger extfingeru palmd",
    "Z": "finger2 thumbacrossmod extfingeruo palmd mover movedl mover",
}
SKIN = 0.005  # metres that count as touching, and by which flesh may give


def transcriptions(file: str) -> list[sigml.Transcription]:
    path = SHARED / "sigml" / file
    if path.suffix == ".sigml":
        return sigml.read(path)
    with zipfile.ZipFile(path) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".sigml"))
        return [sign for name in names for sign in sigml.read_signs(archive.read(name), Path(name))]


def signed(performer: Performer, every: bool) -> list[sigml.Transcription]:
    usable = []
    for language, file in SOURCES.items():
        signs, causes, noted = transcriptions(file), Counter[str](), 0
        for sign in signs:
            try:
                noted += bool(sign.sign.notes)
                if every:
                    assert np.isfinite(compile_sign(sign.sign, performer.body).clip.rotations).all()
                usable.append(sign)
            except signlang.SignLangError as error:
                causes[re.sub(r"^symbol \d+, ", "", str(error).removeprefix(f"{sign.name}: "))] += 1
        count = len(signs) - causes.total()
        print(
            f"{language}: {count} of {len(signs)} ({count / len(signs):.1%}), {noted} with a note."
        )
        print(*(f"  {times} x {cause}\n" for cause, times in causes.items()), sep="", end="")
    return usable


def shown(performer: Performer, sign: KeyedSign) -> int:
    """Play a sign on the armature from frame 1, and return its length."""
    assert performer.rig
    clip = compile_sign(sign, performer.body).clip
    for action in list(bpy.data.actions):
        bpy.data.actions.remove(action)
    for bone in performer.rig.object.pose.bones:  # only those that move are keyed
        bone.matrix_basis.identity()
    play_clip(performer.rig, clip, "Sign")
    return len(clip)


def on_bones(performer: Performer, sign: sigml.Transcription) -> Iterator[tuple[str, bool]]:
    """Plain cases are a hand's written start, and a first movement that is only a straight line."""
    assert performer.rig
    keyed, parts = sign.sign, sign.description.parts
    played, body = (
        play_armature(performer.rig.object, range(1, 1 + shown(performer, keyed))),
        performer.body,
    )
    allowed = True
    for side in (side for side in SIDES if keyed.keys(side)):
        names = [
            f"{name}.{side[0].upper()}" for name in ("upper_arm", "forearm", "hand", "middle_01")
        ]
        shoulder, elbow, wrist, middle = (played.at[name] for name in names)
        # The back of the hand at rest, turned as Blender turns its bone from there.
        rest = np.array(performer.rig.object.data.bones[names[2]].matrix_local)[:3, :3]
        at_rest = quat.rotate(body.anatomy.frames[SLOT[f"{side}Hand"]], Z)
        fingers, back = unit(middle - wrist), played.turns[names[2]] @ rest.T @ at_rest
        hand = quat.from_axes(sided(side, fingers), sided(side, back))
        angles = wrist_angles(sided(side, elbow - shoulder), sided(side, wrist - shoulder), hand)
        allowed &= bool((np.abs(angles - np.clip(angles, *WRIST_LIMITS)) < np.radians(1)).all())
        allowed &= bool(
            angle_between(elbow - shoulder, wrist - elbow).max() < MAX_ELBOW_BEND + 0.02
        )
        part = parts[0]
        moves = part.both_move or part.left_alone == (side == "left")
        if not (moves or any(part.start.left[:3])) or (part.out_of_phase and side == "left"):
            continue
        written = posture_of(part.start, side, side == "left" and not part.left_alone)
        if written.fingers and written.palm:
            ahead = np.array(written.fingers)
            left = np.cross([0, 0, 1], ahead) if abs(ahead[2]) < 0.9999 else np.array([1.0, 0, 0])
            palm = written.palm[0] * unit(left) + written.palm[2] * np.cross(ahead, unit(left))
            yield "Fingers within 30 degrees", angle_between(fingers[0], ahead) < np.pi / 6
            yield "Palm within 30 degrees", angle_between(-back[0], palm) < np.pi / 6
        motion = part.motions[0] if part.motions else None
        while isinstance(motion, said.Paced | said.Repeated):
            motion = motion.motion
        if isinstance(motion, said.InTurn) and len(motion.motions) == 1:
            motion = motion.motions[0]
        if moves and isinstance(motion, said.Straight) and not motion.brushes:
            way = np.array(motion.direction) * (
                part.mirror if side == "left" and part.both_move else 1
            )
            palms = (wrist + middle) / 2
            gone = palms[round(keyed.keys(side)[2].seconds * keyed.fps)] - palms[0]
            yield "Straight movement within 30 degrees", angle_between(gone, way) < np.pi / 6
    yield "Signs with every joint in its range", allowed


def on_mesh(performer: Performer, meshes: Meshes, sign: KeyedSign) -> Iterator[tuple[str, bool]]:
    """Touches are measured at their keys, and penetration there and in every third frame."""
    sides = {side: f".{side[0].upper()}" for side in SIDES if sign.keys(side)}
    limbs = {
        side: np.concatenate([meshes.hand(end), meshes.forearm(end)]) for side, end in sides.items()
    }
    touches, seen = defaultdict(list), set()
    for side in sides:
        for key in sign.keys(side):
            if key.pose not in seen:
                seen.add(key.pose)
                touches[round(key.seconds * sign.fps)] += [side] * key.pose.touches_body
                touches[round(key.seconds * sign.fps)] += ["hands"] * key.pose.touches_hand
    deepest = 0.0
    for frame in sorted({*touches, *range(0, shown(performer, sign), 3)}):
        meshes.at_frame(1 + frame)
        gaps = {side: meshes.gap(limb, meshes.body) for side, limb in limbs.items()}
        if len(sides) == 2:
            arm = np.concatenate([limbs["left"], meshes.part("forearm", "upper_arm", side=".L")])
            gaps["hands"] = meshes.gap(limbs["right"], arm)
        if sign.right and sign.right[0].pose.join and "left" in gaps:  # either of a pair may touch
            gaps["right"] = min(gaps["right"], gaps["left"])
        deepest = min(deepest, *gaps.values())
        for what in touches.get(frame, ()):
            yield "Touches within 5 mm", abs(gaps[what]) <= SKIN
    yield "Signs with nothing over 5 mm deep", deepest >= -SKIN
    yield "Signs with nothing over 10 mm deep", deepest >= -2 * SKIN


def letters() -> None:
    """Look the transcribed letters up among the real ones, and then those that were mended."""
    written = {
        sign.gloss: ElementTree.tostring(sign.element, "unicode")
        for sign in transcriptions("asl-alphabet.sigml")
    }
    mended = {letter: h_sigml(symbols) for letter, symbols in MENDED.items()}
    for name, signs in (("Letters", written), ("Mended letters", mended)):
        missed = []
        with tempfile.TemporaryDirectory() as folder:
            for letter, element in signs.items():
                path = write_sigml(Path(folder, f"{letter}.sigml"), element)
                first = signlang.lookup(path, REAL_SIGNS)[0][0].entry.gloss
                missed += [f"{letter} as {first}"] * (first != letter)
        print(
            f"{name}: {len(signs) - len(missed)} of {len(signs)} first. Missed: {', '.join(missed)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bones", type=int, default=5000)
    parser.add_argument("--mesh", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    empty_scene()
    letters()
    with Job([Path("unwritten.mp4")], None, clip_reader(), signlang.Video(), None).performer(
        30
    ) as performer:
        signs, tally = signed(performer, every=options.bones >= 5000), defaultdict(list)
        random.Random(options.seed).shuffle(signs)
        signs, meshes = [sign for sign in signs if sign.description.parts], Meshes()
        for sign in signs[: options.mesh]:
            for name, holds in on_mesh(performer, meshes, sign.sign):
                tally[name].append(holds)
        for thing in [thing for thing in bpy.data.objects if thing.type == "MESH"]:
            bpy.data.objects.remove(thing)  # bones alone are evaluated far more quickly
        for sign in signs[: options.bones]:
            for name, holds in on_bones(performer, sign):
                tally[name].append(holds)
    for name, results in tally.items():
        print(f"{name}: {np.mean(results):.1%} of {len(results)}")


if __name__ == "__main__":
    main()
