"""Sensor records, as trackers and gloves would have read them on someone performing a clip."""

import numpy as np

from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.hand import shape_of
from signlang.signlang_addon.motion.roles import SIDES
from signlang.signlang_addon.motion.vector import X, Y, Z, unit

DIGITS = ("thumb", "index", "middle", "ring", "little")
HANGING = {"right": (50, -20, 0, 0, 90, -90), "left": (50, 20, 0, 0, 90, 90)}
_TO_DEVICE = quat.about(Z, np.pi / 2)


def _reading(body, world, rotation):
    """Centimetres and degrees, where wrists that hang 40 cm apart are at (50, 0, 0)."""
    span = body.bone_length("leftUpperArm") + body.bone_length("leftLowerArm")
    drop = np.sqrt(span**2 - (0.2 - body.half_shoulders) ** 2)
    place = 100 * quat.rotate(_TO_DEVICE, body.to_own(world) + drop * Z) + 50 * X
    turn = quat.mul(_TO_DEVICE, quat.relative(body.facing, rotation))
    return np.hstack([place, np.degrees(quat.to_euler(turn, "ZYX"))[:, ::-1]])


def worn(body, clip, noise=0.0, seed=0):
    """Each tracker's six numbers, and each glove's bends as (frames, 5, 3) degrees.

    A `noise` of 1 is 2 mm and 1 degree.
    """
    random, read = np.random.default_rng(seed), {}
    for side in SIDES:
        elbow, wrist = body.positions(clip, [f"{side}LowerArm", f"{side}Hand"]).swapaxes(0, 1)
        lower, hand = body.bones(clip, [f"{side}LowerArm", f"{side}Hand"]).swapaxes(0, 1)
        along = quat.about(Z, np.pi * (side == "right"))
        read[side] = _reading(body, wrist, quat.mul(hand, along))
        read[f"{side}_forearm"] = _reading(
            body, wrist + 0.2 * unit(elbow - wrist), quat.mul(lower, along)
        )
        shape = shape_of(body, clip, side)
        bends = quat.twist(quat.relative(shape[:, :, :-1], shape[:, :, 1:]), Y)
        read[f"{side}_glove"] = np.degrees(bends) + noise * random.normal(size=bends.shape)
    collar = body.positions(clip, [f"{side}UpperArm" for side in SIDES]).mean(axis=1)
    chest = body.bones(clip, [body.top])[:, 0]
    read["body"] = _reading(body, collar + quat.rotate(chest, 0.1 * Y), chest)
    for name in (name for name in read if "glove" not in name):
        read[name] += noise * random.normal(size=read[name].shape) * np.repeat([0.2, 1.0], 3)
    return read


def mirrored(read):
    def opposite(name):
        return name.replace("left", "right") if "left" in name else name.replace("right", "left")

    return {
        opposite(name): own if "glove" in name else own * (1, -1, 1, -1, 1, -1)
        for name, own in read.items()
    }


def slhuman(read, forearms=True):
    lines = []
    for frame in range(len(read["right"])):
        for number, name in enumerate(("right", "left", "right_forearm", "left_forearm"), start=1):
            values = read[name][frame] * (forearms or number < 3)
            lines.append(f"{number:02}" + "".join(f"{value:7.2f}" for value in values) + "   ")
        for side in SIDES:
            bends = read[f"{side}_glove"][frame]
            tenths = np.clip(10 * np.append(bends[0, 1:], bends[1:, :2]), 0, 999)
            lines.append("T" + "".join(f"{value:03.0f}" for value in tenths))
    return "\n".join(lines) + "\n"


def table(read, fps, trackers=("right", "left", "right_forearm", "left_forearm", "body")):
    """Our CSV, as a header and rows of text."""
    parts = ("x", "y", "z", "roll", "pitch", "yaw")
    header = ["time", *(f"{name}_{part}" for name in trackers for part in parts)]
    header += [f"{s}_{digit}_{n}" for s in SIDES for digit in DIGITS for n in (1, 2, 3)]
    frames = len(read["right"])
    values = np.hstack(
        [
            np.arange(frames)[:, None] / fps,
            *(read[name] for name in trackers),
            *(read[f"{side}_glove"].reshape(frames, -1) for side in SIDES),
        ]
    )
    kept = [i for i, name in enumerate(header) if not name.endswith("thumb_1")]
    return [[header[i] for i in kept], *([f"{row[i]:.4f}" for i in kept] for row in values)]


def csv_text(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def stance(body, frames=1):
    """What they read with the arms hanging."""
    read = worn(body, body.stance.repeated(frames))
    for side in SIDES:
        read[side][:] = HANGING[side]
        read[f"{side}_forearm"][:] = np.add(HANGING[side], (0, 0, 20, 0, 0, 0))
        read[f"{side}_glove"][:] = 0
    return read


def after(first, second):
    return {name: np.concatenate([first[name], second[name]]) for name in first}
