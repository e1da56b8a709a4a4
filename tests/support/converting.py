"""Convert a clip onto a rig, and play the result."""

import signlang
from support.playing import play_bvh

STILL = {0: {}, 0.1: {}}


def converted(clip, folder, rig=None, **options):
    warnings = signlang.convert(clip, folder / "out.bvh", rig or signlang_signer(), **options)
    return play_bvh(folder / "out.bvh"), warnings


def signlang_signer():
    from signlang.signlang_addon.support.resources import DATA

    return DATA / "signer.blend"
