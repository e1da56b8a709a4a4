"""The face and the body, as both kinds of SiGML and HamNoSys itself give them."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...lexicon.written import description as said
from ...lexicon.written.bearing import gesture, mouthed
from ...lexicon.written.description import Gesture, Motion, Site, Tier
from ...lexicon.written.directions import direction
from .attributes import number

# The table in data/nonmanuals.toml for each element.
_TABLES = {
    "shoulder_movement": "shoulder",
    "hnm_shoulder": "shoulder",
    "body_movement": "body",
    "hnm_body": "body",
    "head_movement": "head",
    "hnm_head": "head",
    "eye_gaze": "gaze",
    "hnm_eyegaze": "gaze",
    "eye_brows": "brows",
    "hnm_eyebrows": "brows",
    "eye_lids": "lids",
    "hnm_eyelids": "lids",
    "nose": "nose",
    "hnm_nose": "nose",
    "mouth_gesture": "mouth",
    "hnm_mouthgesture": "mouth",
    "mouth_picture": "mouth",
    "hnm_mouthpicture": "mouth",
}
# What an arrow or a movement of the wrist means for a part of the body.
_MOVED = {
    "head": (
        "head",
        {
            "nodding": "NO",
            "swinging": "SH",
            "twisting": "SH",
            "l": "TL",
            "r": "TR",
            "d": "NF",
            "u": "NB",
            "o": "PF",
            "i": "PB",
        },
    ),
    "shoulders": ("shoulder", {"u": "UB", "o": "HB"}),
    "shouldertop": ("shoulder", {"u": "UB", "o": "HB"}),
    "chest": ("body", {"l": "TL", "r": "TR", "o": "TF", "i": "TB", "u": "HE"}),
    "eyebrows": ("brows", {"u": "RB", "d": "FU"}),
    "eyes": ("gaze", {"u": "UP", "d": "DN", "l": "LE", "r": "RI"}),
}


def tiers(element: Element | None, notes: list[str]) -> tuple[Tier, ...]:
    """Gestures of one part of the body follow one another, unless they are grouped."""
    rows: dict[str, list[tuple[Gesture, ...]]] = {}
    for group in _groups(element) if element is not None else ():
        found: dict[str, list[Gesture]] = {}
        for item in group:
            if own := _gesture(item, notes):
                found.setdefault(_TABLES[item.tag], []).append(own)
            elif item.tag == "neutral" and rows:
                rows[next(reversed(rows))].append(())
        for table, gestures in found.items():
            rows.setdefault(table, []).append(tuple(gestures))
    return tuple(map(tuple, rows.values()))


def _groups(element: Element) -> Iterator[list[Element]]:
    for child in element:
        if child.tag.endswith("_tier"):
            if {"presynchronization", "postsynchronization"} & {*child.attrib}:
                yield [Element("timing", {"tag": "before or after the hands"})]
            yield from _groups(child)
        else:
            yield list(child) if child.tag.endswith("_par") else [child]


def _gesture(item: Element, notes: list[str]) -> Gesture | None:
    if item.tag.endswith("picture"):
        found, unknown = mouthed(item.get("picture", ""))
        notes += [f"the mouthing of '{unknown}', which is not SAMPA"] * bool(unknown)
        return found if found.poses else None
    code = next(
        (item.get(name, "") for name in ("movement", "direction", "tag") if item.get(name)), ""
    )
    table = _TABLES.get(item.tag, item.tag.removeprefix("hnm_").replace("_", " "))
    if own := gesture(table, code.partition("_")[0].upper()):
        return own._replace(amount=min(number(item, "amount") or 1, 1.5))
    notes += [f"{table} {code[:40]}".strip()] * (item.tag != "neutral")
    return None


def moved(site: Site, motion: Motion, notes: list[str]) -> list[Tier]:
    """The gestures for a movement of the head or the body that is written as if a hand made it."""
    table, codes = _MOVED.get(site.name, ("", {}))
    for word, code in codes.items():
        wrist = isinstance(motion, said.Wrist) and motion.kind == word
        if wrist or (isinstance(motion, said.Straight) and motion.direction == direction(word)):
            if table == "shoulder" and site.side:
                code = code[0] + site.side[0].upper()
            return [((own,),) for own in [gesture(table, code)] if own]
    notes.append(f"a movement of the {site.name}")
    return []
