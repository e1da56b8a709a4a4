"""Change a lexicon's takes and its table, and see what is signed from them."""

import numpy as np

import signlang
from support import mishaps
from support.playing import distance, sign


def table(folder, *rows):
    (folder / "lexicon.csv").write_text("\n".join(rows))


def change(folder, gloss, how, to=None):
    """Rewrite a clip as `how(body, clip)` makes it."""
    take = signlang.open_lexicon(folder).take(gloss)
    mishaps.write(
        folder / f"{to or gloss}.bvh", how(take.body, take.clip[np.arange(len(take.clip))])
    )


def signed(sentence, folder, tmp_path, **settings):
    """The first sign's wrists and fingertips, as (frames, 4, 3)."""
    (tmp_path / ".out").mkdir(exist_ok=True)
    played = sign(sentence, folder, tmp_path / ".out", **settings)
    frames = played.frames(played.segments("sign")[0])
    roles = ("rightHand", "leftHand", "rightIndexDistal", "leftIndexDistal")
    return np.stack([played[role][frames] for role in roles], axis=1)


def gap(first, second):
    assert first.shape == second.shape
    return distance(first, second).max()


def notes(folder, gloss):
    return " ".join(signlang.open_lexicon(folder).take(gloss).notes)


def performance(timeline):
    """What the first sign was made of."""
    return next(segment.performance for segment in timeline.segments if segment.kind == "sign")
