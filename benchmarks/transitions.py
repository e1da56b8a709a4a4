"""How near transitions come to what signers did, and how clear of the body they stay.

python benchmarks/transitions.py
"""

import time
from collections.abc import Iterator
from itertools import product

import numpy as np
from measuring import REAL_SIGNS

import signlang
from signlang.signlang_addon.lexicon.perform import perform
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.avoidance import Arms
from signlang.signlang_addon.motion.body import Body, signer_body
from signlang.signlang_addon.motion.roles import SIDES
from signlang.signlang_addon.motion.skeleton import Clip, joined
from signlang.signlang_addon.motion.vector import Array, length
from signlang.signlang_addon.signing.transitions import transition

GAP, SHORTEST_SIGN = 0.25, 0.25  # seconds


def wrists(body: Body, clip: Clip) -> Array:
    return body.positions(clip, [f"{side}Hand" for side in SIDES])


def gaps(fps: int, jitter: float) -> Iterator[tuple[float, float]]:
    """For each gap in which the right wrist travels 10 cm, the natural and the linear mean error."""
    chance, reader = np.random.default_rng(1), signlang.open_lexicon().reader
    for path in sorted(
        [*REAL_SIGNS.glob("*.bvh"), *REAL_SIGNS.with_name("asl-other-rigs").glob("*.bvh")]
    ):
        take = reader.take(path)
        clip = take.clip[take.performed.start :]
        clip = clip.sampled(np.arange(int(clip.duration * fps)) / fps, fps)
        shakes = quat.from_vector(chance.normal(size=clip.translations.shape) * np.radians(jitter))
        clip = Clip(clip.skeleton, quat.mul(clip.rotations, shakes), clip.translations, fps)
        truth, frames, context = (
            wrists(take.body, clip)[:, 0],
            round(GAP * fps),
            round(SHORTEST_SIGN * fps),
        )
        for cut in range(context, len(clip) - frames - context, fps // 8):
            if length(truth[cut + frames] - truth[cut]) >= 0.1:
                before, after = (
                    clip[cut - context : cut + 1],
                    clip[cut + frames : cut + frames + context + 1],
                )
                filled = (
                    transition(take.body, before, after, style, frames / fps)
                    for style in ("natural", "linear")
                )
                natural, linear = (
                    length(wrists(take.body, own)[:, 0] - truth[cut : cut + frames + 1]).mean()
                    for own in filled
                )
                yield natural, linear


def depth(arms: Arms) -> Array:
    return np.max(
        [
            arms.in_each_other.max(axis=(1, 2)),
            *(arms.in_body(side)[0].max(axis=1) for side in SIDES),
        ],
        axis=0,
    )


def all_pairs() -> None:
    body, names, signs = signer_body(), [], []
    for lexicon in map(signlang.open_lexicon, ("demo-asl", REAL_SIGNS)):
        names += [entry.gloss for entry in lexicon]
        signs += [
            perform(entry, lexicon.take(entry.gloss, body), body, 30).clip for entry in lexicon
        ]
    inside = [length(np.diff(wrists(body, sign), 2, axis=0)).max() * 30 for sign in signs]
    seconds, depths, steps, allowed, pairs = (
        0.0,
        [],
        [],
        [],
        list(product(range(len(signs)), repeat=2)),
    )
    for a, b in pairs:
        start = time.perf_counter()
        between = transition(body, signs[a], signs[b], "natural", None)
        seconds += time.perf_counter() - start
        depths.append(depth(Arms(body, between))[1:-1].max())
        path = wrists(body, joined([signs[a][-2:-1], between, signs[b][1:2]]))
        steps.append(length(np.diff(path, 2, axis=0))[[0, -1]].max() * 30)
        allowed.append(max(inside[a], inside[b]))
    deep, over = np.array(depths) > 0.005, np.array(steps) - allowed
    print(f"{len(pairs)} ordered pairs, {seconds / len(pairs) * 1e3:.1f} ms a transition")
    worst = ", ".join(
        f"{names[pairs[i][0]]} to {names[pairs[i][1]]}" for i in np.argsort(depths)[-3:]
    )
    print(f"Deeper than 5 mm: {deep.sum()}; at most {max(depths) * 1e3:.1f} mm ({worst})")
    print(f"Velocity step at a seam: median {np.median(steps):.2f} m/s, at most {max(steps):.2f}")
    print(
        f"Larger than inside the signs: {np.mean(over > 0):.0%}; by over 0.2 m/s: {np.mean(over > 0.2):.1%}"
    )


def main() -> None:
    print(
        "| Rate | Jitter of every joint | Gaps | Natural | Linear | Ratio |\n|---|---|---|---|---|---|"
    )
    for fps, jitter in ((60, 0), (30, 0), (24, 0), (24, 0.03), (24, 0.06), (24, 0.12)):
        errors = np.array(list(gaps(fps, jitter)))
        natural, linear = errors.mean(axis=0) * 100
        print(
            f"| {fps} fps | {jitter}° | {len(errors)} | {natural:.2f} cm | {linear:.2f} cm | "
            f"{natural / linear:.2f} |",
            flush=True,
        )
    all_pairs()


if __name__ == "__main__":
    main()
