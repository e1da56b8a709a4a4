"""How well capture gives back what was signed.

python benchmarks/accuracy.py [ALPHABETS], with the folder fingerspelling_lexicon of spoken-to-signed

With the video tools fetched and SIGNLANG_VIDEO_PYTHON set, the film is read with both.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import REAL_SIGNS

import signlang
from signlang.signlang_addon.capture.landmarks import Landmarks
from signlang.signlang_addon.formats import bvh, pose
from signlang.signlang_addon.library import video_tools
from signlang.signlang_addon.library.opening import clip_reader
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.motion.retarget import retarget
from signlang.signlang_addon.motion.vector import length
from signlang.signlang_addon.signing.timeline import Timeline
from support import sensors

ARMS = ["rightHand", "leftHand", "rightLowerArm", "leftLowerArm"]


def trackers(folder: Path) -> None:
    body, lexicon = signer_body(), signlang.open_lexicon(REAL_SIGNS)
    for forearms in (True, False):
        errors = []
        for entry in lexicon:
            real = lexicon.take(entry.gloss)
            clip = retarget(
                real, real.clip[real.performed.start : real.performed.stop : 4], body
            ).clip
            (folder / "take.txt").write_text(sensors.slhuman(sensors.worn(body, clip, 1), forearms))
            signlang.capture(folder / "take.txt", folder / "take.bvh")
            take = clip_reader().take(folder / "take.bvh")
            errors.append(
                100 * length(take.body.positions(take.clip, ARMS) - body.positions(clip, ARMS))
            )
        wrist, _, elbow, _ = np.concatenate(errors).T
        print(
            f"Forearm trackers {forearms}: signing wrist {wrist.mean():.1f} cm, at most {wrist.max():.1f}; "
            f"its elbow {elbow.mean():.1f} cm, at most {elbow.max():.1f}"
        )


def ranks(name: str, clips: dict[str, Path], lexicon: Path | str) -> None:
    found = {
        gloss: [match.entry.gloss for match in signlang.lookup(path, lexicon)[0]].index(gloss)
        for gloss, path in clips.items()
    }
    missed = " ".join(f"{gloss} ({rank + 1})" for gloss, rank in found.items() if rank)
    first, three = (sum(rank < most for rank in found.values()) for most in (1, 3))
    print(f"{name}: {first} of {len(found)} first, {three} in the first three. Missed: {missed}")


def video(folder: Path) -> None:
    """Each of the demo's words is filmed, and found among all of the demo's signs."""
    words = [entry.gloss for entry in signlang.open_lexicon() if len(entry.gloss) > 1]
    timeline = signlang.make(" ".join(words), folder / "words.mp4")
    # The video tools are used unless a Python with MediaPipe is named.
    python, found = os.environ.pop("SIGNLANG_VIDEO_PYTHON", None), []
    for own in [None, python] if python and video_tools.is_here() else [python]:
        outputs, start = [folder / "words.bvh", folder / "words.pose"], os.times()
        signlang.capture(folder / "words.mp4", outputs, setup=signlang.Setup(python=own))
        each = 1000 * (sum(os.times()[2:4]) - sum(start[2:4])) / timeline.frames
        print(f"Read with {own or 'this Python'}: {each:.0f} ms of processor time a frame")
        captured_words(folder, timeline)
        found.append(pose.read(outputs[1]))
    if len(found) == 2:
        agreement(*found)


def agreement(ours: Landmarks, theirs: Landmarks) -> None:
    pairs = {"upper body": (ours.body, theirs.body), "face": (ours.face, theirs.face)}
    pairs |= {f"{side} hand": (own, theirs.hands[side]) for side, own in ours.hands.items()}
    for name, (a, b) in pairs.items():
        points = slice(17 if name == "upper body" else None)
        apart = length((a.points - b.points)[a.seen & b.seen, points, ::2])
        print(
            f"The {name} is seen in {a.seen.sum()} and {b.seen.sum()} frames, a median of "
            f"{np.median(apart):.2f} px apart, and {np.quantile(apart, 0.95):.1f} px at the 95th percentile"
        )


def captured_words(folder: Path, timeline: Timeline) -> None:
    take, true = clip_reader().take(folder / "words.bvh"), timeline.clip()
    signs = [segment for segment in timeline.segments if segment.kind == "sign"]
    frames = np.concatenate([np.arange(sign.start, sign.end + 1) for sign in signs])
    palms = (
        body.positions(clip[frames], ["rightHand:middle"])
        for body, clip in ((take.body, take.clip), (timeline.body, true))
    )
    across, depth, up = 100 * np.abs(np.subtract(*palms)).mean(axis=(0, 1))
    print(f"Video: the palm is off by {across:.1f} cm across, {up:.1f} up and {depth:.1f} in depth")
    for sign in signs:
        bvh.write(folder / f"{sign.gloss}.bvh", take.clip[sign.start : sign.end + 1])
    ranks("Filmed words", {sign.gloss: folder / f"{sign.gloss}.bvh" for sign in signs}, "demo-asl")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        trackers(Path(folder))
        real = {path.stem: path for path in sorted(REAL_SIGNS.glob("?.bvh"))}
        ranks("Recorded letters among the demo's signs", real, "demo-asl")
        for alphabets in sys.argv[1:]:
            letters = {
                entry.gloss: entry.path for entry in signlang.open_lexicon(Path(alphabets, "ase"))
            }
            ranks("Letters from landmarks among the recorded signs", letters, REAL_SIGNS)
        video(Path(folder))


if __name__ == "__main__":
    main()
