"""Convert a clip onto a rig, and play the result."""

import signlang
from signlang.signlang_addon.support.resources import DATA
from support.playing import play_bvh

STILL = {0: {}, 0.1: {}}


def converted(clip, folder, rig=None):
    warnings = signlang.convert(clip, folder / "out.bvh", rig or DATA / "signer.blend")
    return play_bvh(folder / "out.bvh"), warnings
