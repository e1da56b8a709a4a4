"""How much the body takes part in varied sentences of keyed, written and recorded signs.

python benchmarks/liveliness.py [--sentences N] [--seed N]
"""

import argparse
import random
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import REAL_SIGNS, SHARED

import signlang
from signlang.signlang_addon.language.notation import parse
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.signing.compose import compose
from signlang.signlang_addon.signing.timeline import Timeline
from support.liveliness import faults_of, measure, varied_sentence

RECORDINGS = (REAL_SIGNS, REAL_SIGNS.with_name("asl-other-rigs"), SHARED / "clips/thanks")


def _recordings(folder: Path) -> Path:
    """One lexicon of all the recorded signs, since the real letters alone are all one-handed."""
    for path in (path for source in RECORDINGS for path in source.glob("*.bvh")):
        (folder / path.name).symlink_to(path.resolve())
    return folder


def _spread(values: list[float], digits: int = 1) -> str:
    low, middle, high = np.percentile(values, [0, 50, 100])
    return f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def _row(name: str, source: Path | str, plain: bool, options: argparse.Namespace) -> str:
    lexicon, chance = signlang.open_lexicon(source), random.Random(options.seed)

    def signed(text: str) -> Timeline:
        return compose(parse(text, lexicon), lexicon, signer_body(), signlang.Settings())

    glosses = sorted(entry.gloss for entry in lexicon)
    letters = [gloss for gloss in glosses if len(gloss) == 1 and gloss.isalpha()]
    words = [gloss for gloss in glosses if len(gloss) > 1 and re.fullmatch(r"[\w-]+", gloss, re.A)]
    words += letters * (len(words) < 20)
    # What is wrong in a recording as it stands was not generated.
    recorded = glosses if name == "Recorded" else []
    inherent = {(own, fault.kind) for own in recorded for fault in faults_of(signed(own))}
    found, faults = [], 0
    for _ in range(options.sentences):
        text = varied_sentence(chance, words, letters if len(letters) > 20 else [], plain)
        found.append(measure(timeline := signed(text)))
        for fault in faults_of(timeline):
            if (fault.message.partition(":")[0], fault.kind) not in inherent:
                faults += 1
                print(f"{text}\n  frame {fault.frame}: {fault.message}", file=sys.stderr)
    still = sum(each.still for each in found) / sum(each.frames for each in found)
    cells = (
        _spread([each.shoulders for each in found]),
        _spread([each.head for each in found]),
        f"{still:.1%}",
        _spread([seconds for each in found for seconds in each.rises], 2),
        _spread([seconds for each in found for seconds in each.falls], 2),
        faults,
    )
    return f"| {name}{', plain' * plain} | {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=["Keyed", "Written", "Recorded"])
    parser.add_argument("--sentences", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Signs | Shoulders | Head | Still | Rise | Fall | Faults |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        sources = {
            "Keyed": "demo-asl",
            "Written": SHARED / "sigml/ngt.zip",
            "Recorded": _recordings(Path(folder)),
        }
        for name in options.kinds:
            for plain in (False, True)[: 1 + (name != "Recorded")]:
                print(_row(name, sources[name], plain, options), flush=True)


if __name__ == "__main__":
    main()
