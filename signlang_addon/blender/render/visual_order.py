"""A label as Blender's text drawing needs it: that goes left to right, a character at a time."""

import re
import unicodedata
from functools import cache
from itertools import groupby

# Scripts whose letters change places or merge, which only a font's own shaping rules can do.
_UNSHAPED = re.compile(
    "[\u0700-\u074f\u07c0-\u07ff\u0900-\u0dff\u0f00-\u109f\u1780-\u18af\ua980-\ua9df]"
)
_MIRRORED = str.maketrans("()[]<>", ")(][><")
_FORMS = ("<isolated>", "<initial>", "<final>", "<medial>")


def needs_shaping(text: str) -> bool:
    """Whether `visual` leaves it looking wrong."""
    return bool(_UNSHAPED.search(text)) or any(
        unicodedata.name(letter, "").startswith("ARABIC LETTER")
        and (letter, "<isolated>") not in _arabic_forms()
        for letter in text
    )


@cache
def _arabic_forms() -> dict[tuple[str, str], str]:
    """By letter and position in the word. Lam with alef, which must merge, counts as a letter."""
    forms = {}
    for code in (*range(0xFB50, 0xFC00), *range(0xFE80, 0xFEFD)):
        form, *letters = unicodedata.decomposition(chr(code)).split() or [""]
        forms["".join(chr(int(letter, 16)) for letter in letters), form] = chr(code)
    return forms


def _joined(clusters: list[tuple[str, str]]) -> list[str]:
    forms = _arabic_forms()
    letters = [letter for letter, _ in clusters]
    links = [
        (first, "<initial>") in forms and (second, "<final>") in forms
        for first, second in zip(["", *letters], [*letters, ""], strict=True)
    ]
    return [
        forms.get((letter, _FORMS[2 * links[place] + links[place + 1]]), letter) + marks
        for place, (letter, marks) in enumerate(clusters)
    ]


def visual(text: str) -> str:
    """Arabic letters joined, and right-to-left text reversed."""
    clusters: list[tuple[str, str]] = []  # a letter and its marks
    for character in unicodedata.normalize("NFC", text):
        letter, marks = clusters[-1] if clusters else ("", "")
        if letter and unicodedata.combining(character):
            clusters[-1] = letter, marks + character
        elif letter == "\u0644" and character in "\u0622\u0623\u0625\u0627":
            clusters[-1] = letter + character, marks
        else:
            clusters.append((character, ""))
    shown = _joined(clusters)
    classes = [unicodedata.bidirectional(cluster[0]) for cluster in shown]
    backward = [place for place, kind in enumerate(classes) if kind in ("R", "AL")]
    if not backward:
        return "".join(shown)
    # From its first right-to-left letter on, a label reads that way, but for words and numbers.
    start = backward[0]
    runs = groupby(range(start, len(shown)), lambda place: classes[place] in ("L", "EN", "AN"))
    pieces = [
        "".join(shown[place] for place in places)
        if forward
        else "".join(shown[place] for place in reversed(list(places))).translate(_MIRRORED)
        for forward, places in runs
    ]
    return "".join([*shown[:start], *reversed(pieces)]).replace("\u200c", "")
