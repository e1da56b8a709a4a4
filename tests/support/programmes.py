"""Subtitle files for tests, and what is signed when."""

import csv
import json

import numpy as np

from support.playing import distance


def clock(seconds):
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{thousandths:03}"


def subrip(path, *cues):
    blocks = (f"{n}\n{clock(a)} --> {clock(b)}\n{text}\n" for n, (a, b, text) in enumerate(cues, 1))
    path.write_text("\n".join(blocks), encoding="utf-8")
    return path


def signs_in(path):
    segments = json.loads(path.read_text(encoding="utf-8"))["segments"]
    return [own for own in segments if own["kind"] in ("sign", "letter", "point")]


def signed_frames(bench):
    """For each sentence, the frames at which its first sign starts and its last ends."""
    signs = ([e for e in line.extents if e.leads] for line in bench.stored.document.lines)
    return [(own[0].start, own[-1].end) if own else None for own in signs]


def fastest(played, bone="hand.R"):
    """In metres a second."""
    return distance(np.diff(played.at[bone], axis=0)).max() * played.fps


def translated(path, change):
    """Change a script's rows, each a dictionary, as a translator does in a spreadsheet."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        separator = ";" if ";" in file.readline() else ","
        file.seek(0)
        rows = list(csv.DictReader(file, delimiter=separator))
    columns = list(rows[0])
    change(rows)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, columns, delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
