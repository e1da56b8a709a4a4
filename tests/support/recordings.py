"""Generated recordings, in the manner of motion capture: a T-pose, rest, the sign, and rest."""

import numpy as np

FPS = 60
_HIPS = (0, 95, 0)  # where they are, unless a pose has an "at"
FINGERS = {"Index": 2.6, "Middle": 0.4, "Ring": -1.7, "Pinky": -3.6}


def skeleton(shoulders=1.0, upper=1.0, lower=1.0):
    """(name, parent, offset) in centimetres, Y up, in a T-pose. "End" is an End Site."""
    joints = [
        ("Hips", None, (0, 0, 0)),
        ("Spine", "Hips", (0, 10, 0)),
        ("Spine1", "Spine", (0, 13, 0)),
        ("Spine2", "Spine1", (0, 13, 0)),
        ("Neck", "Spine2", (0, 16, 0)),
        ("Head", "Neck", (0, 10, 1)),
        ("End", "Head", (0, 18, 0)),
    ]
    for side, x in (("Left", 1), ("Right", -1)):
        hand = f"{side}Hand"
        joints += [
            (f"{side}Shoulder", "Spine2", (3 * x, 10, 0)),
            (f"{side}Arm", f"{side}Shoulder", ((17 * shoulders - 3) * x, 0, 0)),
            (f"{side}ForeArm", f"{side}Arm", (27 * upper * x, 0, 0)),
            (hand, f"{side}ForeArm", (25 * lower * x, 0, 0)),
        ]
        digits = {"Thumb": [(2.6 * x, -0.6, 2), *[(2.3 * x, -1.2, 2.2)] * 3]}
        digits |= {
            f: [(9 * x, 0, z), (4 * x, 0, 0), (2.5 * x, 0, 0), (2.3 * x, 0, 0)]
            for f, z in FINGERS.items()
        }
        for finger, offsets in digits.items():
            names = [hand, *(f"{hand}{finger}{n}" for n in (1, 2, 3)), "End"]
            joints += [(names[i + 1], names[i], offsets[i]) for i in range(4)]
        joints += [
            (f"{side}UpLeg", "Hips", (9 * x, -5, 0)),
            (f"{side}Leg", f"{side}UpLeg", (0, -43, 0)),
            (f"{side}Foot", f"{side}Leg", (0, -41, 0)),
            ("End", f"{side}Foot", (0, -6, 14)),
        ]
    return joints


def arm(side, lift=-75, swing=0, roll=0, elbow=10, turn=0, wrist=0, curl=(15, 15, 15, 15)):
    """Z, Y and X angles by joint. The arm lifts from level and swings forward, in degrees."""
    x = 1 if side == "Left" else -1
    pose = {
        f"{side}Arm": (lift * x, -swing * x, roll),
        f"{side}ForeArm": (0, -elbow * x, turn),
        f"{side}Hand": (-wrist * x, 0, 0),
    }
    for finger, degrees in zip(FINGERS, curl, strict=True):
        pose |= {f"{side}Hand{finger}{n}": (-degrees * x, 0, 0) for n in (1, 2, 3)}
    return pose


REST = arm("Left") | arm("Right")
FLAT, FIST, INDEX = (0, 0, 0, 0), (80, 80, 80, 80), (0, 80, 80, 80)
HIGH, OUT = arm("Right", swing=45, elbow=110), arm("Right", swing=60, elbow=60)
BASE = arm("Left", swing=35, elbow=80, curl=FLAT)


def write_clip(path, keys, joints=None, calibration=True, fps=FPS, ease=True):
    """Write the poses of `keys`, {seconds: pose}, with a smooth movement from each to the next."""
    joints = joints or skeleton()
    lines, order = ["HIERARCHY"], []

    def describe(name, offset, keyword):
        lines.extend(
            [
                "End Site" if name == "End" else f"{keyword} {name}",
                "{",
                "OFFSET {:.4f} {:.4f} {:.4f}".format(*offset),
            ]
        )
        if name != "End":
            order.append(name)
            position = "6 Xposition Yposition Zposition" if keyword == "ROOT" else "3"
            lines.append(f"CHANNELS {position} Zrotation Yrotation Xrotation")
            for child, parent, child_offset in joints:
                if parent == name:
                    describe(child, child_offset, "JOINT")
        lines.append("}")

    describe(joints[0][0], joints[0][2], "ROOT")
    poses = [REST | pose for pose in keys.values()]
    table = np.array(
        [
            [*pose.get("at", _HIPS), *(a for name in order for a in pose.get(name, (0, 0, 0)))]
            for pose in poses
        ],
        float,
    )
    place = np.interp(np.arange(round(max(keys) * fps) + 1) / fps, list(keys), range(len(keys)))
    first, share = place.astype(int), (place % 1)[:, None]
    share = share * share * (3 - 2 * share) if ease else share
    values = table[first] * (1 - share) + table[np.minimum(first + 1, len(keys) - 1)] * share
    if calibration:
        values[0, 3:] = 0
    lines += ["MOTION", f"Frames: {len(values)}", f"Frame Time: {1 / fps:.6f}"]
    np.savetxt(path, values, "%.5f", header="\n".join(lines), comments="", encoding="utf-8")
    return path


def recording(start, end=None, hold=0.3):
    """Keys for a sign that moves from 1.0 s to 1.6 s, between a rise from rest and the return."""
    end = end or start
    return {
        0: {},
        0.3: {},
        0.9: start,
        1.0: start,
        1.6: end,
        1.6 + hold: end,
        2.2 + hold: {},
        2.5 + hold: {},
    }


def _both(**angles):
    return arm("Right", **angles) | arm("Left", **angles)


LEXICON = {
    # Place names: one far to the right, and one before the chest.
    "NAHA": recording(
        arm("Right", -65, 20, -35, 95, curl=FLAT), arm("Right", -60, 30, -45, 80, curl=FLAT)
    ),
    "NAGOYA": recording(
        arm("Right", -75, 45, 25, 70, curl=FIST), arm("Right", -75, 50, 30, 85, curl=INDEX)
    ),
    "RAIN": recording(
        _both(swing=45, elbow=100, turn=60, curl=FLAT),
        _both(swing=30, elbow=65, turn=60, wrist=30),
    ),
    "DREAM": recording(arm("Right", -65, 55, 0, 115, curl=FLAT), arm("Right", -60, 75, -15, 70)),
    "STILL": recording(arm("Right", -72, 30, 0, 110, 70, curl=INDEX), hold=1.5),
}


def write_lexicon(folder):
    for gloss, keys in LEXICON.items():
        write_clip(folder / f"{gloss}.bvh", keys)
    return folder
