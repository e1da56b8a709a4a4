"""The manual's pages and their examples, and the files that the examples take for granted."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

import signlang
from signlang.signlang_addon.formats import elan
from signlang.signlang_addon.library.opening import clip_reader
from signlang.signlang_addon.support.lexicon_names import lexicon_folder

from . import landmarks, sensors
from .processes import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
_FENCE = re.compile(r"^ *```(\w*) ?(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_KEYED = ("ME", "NAME", "WHAT", "YOUR", "YOU", "DEAF", "RAIN", "TOMORROW", "A", "H", "N")


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    file: str  # the name that the page's commands know it by
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return [
        Block(page, text.count("\n", 0, found.start()) + 1, *found.groups())
        for found in _FENCE.finditer(text)
    ]


def prose(page):
    return _FENCE.sub("", page.read_text(encoding="utf-8"))


def spans(text):
    """What is set as code within the lines."""
    return re.findall(r"`([^`]+)`", text)


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def write_examples(folder):
    """A small lexicon, a character, and HELLO as a recording of each kind but video."""
    own, demo = folder / "my-signs", lexicon_folder("demo-asl")
    own.mkdir()
    for gloss in _KEYED:
        shutil.copy(demo / f"{gloss}.sign", own)
    header, *rows = (demo / "lexicon.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    kept = [row for row in rows if row.partition(",")[0] in ("HELLO", *_KEYED)]
    table = "".join([header, *kept]).replace("HELLO.sign", "HELLO.bvh")
    (own / "lexicon.csv").write_text(table, encoding="utf-8")
    shutil.copy(demo / "rules.toml", own)
    (folder / "jobs.csv").write_text("id,sentence\ngreeting,HELLO\n")

    signlang.make("HELLO", [own / "HELLO.bvh", folder / "take.bvh"])
    signlang.make("YOUR NAME", [folder / "anna.glb", folder / "story.mms.csv"])
    shutil.make_archive(own, "zip", folder, own.name)
    take = clip_reader().take(folder / "take.bvh")
    landmarks.saved(landmarks.filmed(take.body, take.clip), folder / "take.pose")
    (folder / "take.txt").write_text(sensors.slhuman(sensors.worn(take.body, take.clip[::2])))
    hello, name = elan.Annotation(0.6, 1.2, "HELLO"), elan.Annotation(1.5, 2.1, "NAME")
    elan.write(folder / "take.eaf", {"Gloss": [hello]}, {})
    elan.write(folder / "story.eaf", {"RH-IDgloss": [hello, name], "LH-IDgloss": [name]}, {})
