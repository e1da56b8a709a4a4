"""Small MMS and ELAN files."""

from signlang.signlang_addon.formats import elan

HEADER = "maingloss,framestart,frameend,duration,transition"


def timed_glosses(timeline):
    return [
        (s.gloss, s.start / timeline.fps, s.end / timeline.fps)
        for s in timeline.segments
        if s.leads
    ]


def table(folder, *rows, header=HEADER):
    (folder / "t.mms.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return folder / "t.mms.csv"


def annotated(folder, **tiers):
    elan.write(folder / "t.eaf", tiers, {})
    return folder / "t.eaf"
