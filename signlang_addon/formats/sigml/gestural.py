"""Describe a sign from gestural SiGML."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from ...lexicon.written import description as said
from ...lexicon.written.description import (
    Constellation,
    Description,
    Location,
    Motion,
    Part,
    Posture,
    Setting,
    Site,
    Sites,
    Tier,
)
from ...lexicon.written.keys import Vector
from ...lexicon.written.sites import is_site
from ...motion.handforms import Bend, Blend, Form
from ...support import resources
from . import nonmanual
from .attributes import Damaged, choice, digits, flag, heading, number, strangers, stretch
from .phrases import GROWTHS

_SIZES = ("small", "big")
_PLANES = ("h", "v", "ur", "ul")
_BENDS = ("straight", "halfbent", "bent", "round", "hooked", "dblbent", "dblhooked")
_FINGER_PARTS = ("tip", "nail", "pad", "midjoint", "base", "side")
_SIDES = (*said.OTHER_SIDE, "front", "back", "dorsal", "palmar", "radial", "ulnar")
_CONTACTS = ("touch", "close", "armextended", "interlock", "cross")
_MANNERS = ("fast", "slow", "tense", "rest", "halt", "bouncing")
_REPEATS = ("fromstart", "fromstart_several", "tofroto", "manyrandom", "continue")
_REPEATS += ("continue_several", "reverse", "swap")  # type: ignore[assignment]
_LOCATIONS = ("location_bodyarm", "location_hand", "use_locname")
_POSTURES = ("handconfig", "split_handconfig", "split_location", "handconstellation", *_LOCATIONS)
# Attributes that are read and not signed.
_NOTED = {
    "rel_extfidir": "an orientation that follows the path",
    "rel_palmor": "an orientation that follows the path",
    "successivefingers": "the fingers' moving one after another",
    **dict.fromkeys(("abs_extfidir", "abs_palmor"), "a side that is kept for a left-handed signer"),
    "behind": "a place behind the body",
    "holdover": "the other hand's hold from the sign before",
    "realspace": "its place in real space",
    "bodypart": "a posture of another part of the body",
}


def read_sign(sign: Element) -> Description:
    reader = _GesturalReader()
    parts: list[Part] = []
    for child in sign:
        if child.tag == "sign_manual":
            parts += reader.parts(child)
            reader.notes += strangers(child)
        elif child.tag == "sign_nonmanual":
            reader.tiers += nonmanual.tiers(child, reader.notes)
        else:
            raise Damaged(child, "is no part of a sign")
    if not parts and not reader.tiers:
        raise Damaged(sign, "has nothing to sign")
    return Description(tuple(parts), tuple(reader.tiers), notes=tuple(reader.notes))


class _GesturalReader:
    def __init__(self) -> None:
        self.notes: list[str] = []
        self.tiers: list[Tier] = []
        self.shaped = False  # whether a part so far had a handshape

    def parts(self, manual: Element) -> Iterator[Part]:
        if len(manual) and all(child.tag == "sign_manual" for child in manual):
            for child in manual:
                yield from self.parts(child)
        elif len(manual):
            yield self._part(manual)

    def _part(self, manual: Element) -> Part:
        count = next(
            (
                at
                for at, child in enumerate(manual)
                if child.tag not in (*_POSTURES, "nonmanualconfig")
            ),
            len(manual),
        )
        start = self._setting(manual[:count])
        self.shaped |= any(posture.shape for posture in (start.both, start.right, start.left))
        if not self.shaped:
            raise Damaged(manual, "has no handshape")
        self._note(manual)
        alternating = any(flag(own, "alternating") for own in manual.iter())
        x, y, z = (-1 if flag(manual, f"{axis}_symm") else 1 for axis in ("lr", "oi", "ud"))
        return Part(
            start,
            tuple(map(self._motion, manual[count:])),
            both_move=flag(manual, "both_hands"),
            mirror=(x, y, z),
            out_of_phase=flag(manual, "outofphase") or alternating,
            left_alone=flag(manual, "nondominant"),
        )

    def _note(self, element: Element) -> None:
        self.notes += (
            _NOTED[name] for name, value in element.items() if name in _NOTED and value != "false"
        )

    def _setting(self, elements: list[Element]) -> Setting:
        setting = Setting()
        for element in elements:
            if element.tag == "handconstellation":
                own = Setting(constellation=self._constellation(element))
            elif element.tag == "nonmanualconfig":
                self._motion(element)
                continue
            elif element.tag.startswith("split_"):
                if len(element) > 2:
                    raise Damaged(element, "has more than one part for each hand")
                own = Setting(Posture(), *map(self._posture, element))  # type: ignore[arg-type]
            else:
                own = Setting(self._posture(element))
            setting = setting.updated(own)
        return setting

    def _posture(self, element: Element) -> Posture:
        if element.tag in _LOCATIONS:
            return Posture(location=self._location(element))
        if element.tag != "handconfig":
            raise Damaged(element, "is no posture of a hand")
        self._note(element)
        palm = heading(element, "palmor", flat=True)
        if element.get("palmor") and not palm:
            self.notes.append(
                f'palmor="{element.get("palmor")}", which is no way for a palm to face'
            )
        return Posture(_shape(element), heading(element, "extfidir"), palm)

    def _location(self, element: Element) -> Location | None:
        if element.tag == "use_locname":
            self.notes.append("a named location")
            return None
        if element.tag not in _LOCATIONS:
            raise Damaged(element, "is no location")
        self._note(element)
        part = next((_sites(child) for child in element), ())
        return Location(_sites(element), choice(element, "contact", _CONTACTS), part)

    def _constellation(self, element: Element) -> Constellation:
        hands = [_sites(child) for child in element if child.tag == "location_hand"]
        others = [self._location(child) for child in element if child.tag != "location_hand"]
        on_left, on_right, *_ = (*hands, (), ())
        contact = choice(element, "contact", _CONTACTS) or "close"
        return Constellation(contact, on_left, on_right, others[0] if others else None)

    def _motion(self, element: Element) -> Motion:
        motion = self._bare_motion(element)
        manner = choice(element, "manner", _MANNERS)
        manners = tuple(name for name in _MANNERS if flag(element, name) or name == manner)
        if manners or stretch(element) != 1 or number(element, "duration"):
            return said.Paced(motion, manners, stretch(element), number(element, "duration"))
        return motion

    def _bare_motion(self, element: Element) -> Motion:
        match element.tag:
            case "directedmotion" | "circularmotion":
                brushes = next((self._location(child) for child in element), None)
                path = _straight(element) if element.tag == "directedmotion" else _circle(element)
                return replace(path, brushes=brushes)
            case "wristmotion":
                kind = choice(
                    element, "motion", ("nodding", "swinging", "twisting", "stircw", "stirccw")
                )
                if not kind:
                    raise Damaged(element, "has no motion")
                return said.Wrist(kind, choice(element, "size", _SIZES))
            case "crossmotion":
                return said.crossing(choice(element, "cross", ("plus", "x")) == "x", "")
            case "fingerplay":
                return said.Fingerplay(digits(element, "digits"))
            case "changeposture" | "nomotion" | "no_motion":
                return said.Still()
            case "par_motion":
                return said.Together(tuple(map(self._motion, element)))
            case "seq_motion":
                return said.InTurn(tuple(map(self._motion, element)), flag(element, "fused"))
            case "split_motion":
                if len(element) != 2:
                    raise Damaged(element, "needs one movement for each hand")
                return said.Split(*map(self._motion, element))
            case "tgt_motion":
                moving = tuple(self._motion(own) for own in element if own.tag not in _POSTURES)
                target = self._setting([own for own in element if own.tag in _POSTURES])
                return said.Targeted(said.Together(moving), target)
            case "rpt_motion":
                return self._repeated(element)
            case "nonman_motion" | "nonmanualconfig":
                if len(element) != 2:
                    raise Damaged(element, "needs a part of the body and a movement")
                site = Site(
                    element[0].get("bodypart", "body")[:40], choice(element[0], "side", _SIDES)
                )
                self.tiers += nonmanual.moved(site, self._bare_motion(element[1]), self.notes)
                return said.Still()
        if element.tag in _POSTURES:  # a change whose movement was left out
            return said.Targeted(said.Still(), self._setting([element]))
        raise Damaged(element, "is no movement")

    def _repeated(self, element: Element) -> Motion:
        named = (choice(element, name, _REPEATS) for name in ("repetition", "second_repetition"))
        kinds = tuple(filter(None, named))
        return said.Repeated(
            said.InTurn(tuple(map(self._motion, element))),
            ("manyrandom",) if flag(element, "approx_repetition") else kinds,
            _growth(element, "repetition_incrdecr"),
            heading(element, "repetition_baseshift"),
            choice(element, "baseshift_size", _SIZES),
        )


def _growth(element: Element, name: str) -> int:
    return GROWTHS.get(choice(element, name, GROWTHS), 0)


def _needed_heading(element: Element, name: str) -> Vector:
    if found := heading(element, name):
        return found
    raise Damaged(element, f"has no {name}")


def _zigzag(element: Element) -> said.Zigzag | None:
    if style := choice(element, "zigzag_style", ("zigzag", "wavy")):
        size, plane = (
            choice(element, "zigzag_size", _SIZES),
            choice(element, "ellipse_direction", _PLANES),
        )
        return said.Zigzag(style == "zigzag", size, plane, _growth(element, "zigzag_incrdecr"))
    return None


def _straight(element: Element) -> said.Straight:
    return said.Straight(
        _needed_heading(element, "direction"),
        choice(element, "size", _SIZES),
        heading(element, "curve", flat=True),
        choice(element, "curve_size", _SIZES),
        _zigzag(element),
    )


def _circle(element: Element) -> said.Circle:
    return said.Circle(
        _needed_heading(element, "axis"),
        choice(element, "size", _SIZES),
        heading(element, "start", flat=True),
        heading(element, "end", flat=True),
        flag(element, "clockplus") + flag(element, "second_clockplus"),
        choice(element, "ellipse_direction", _PLANES),
        choice(element, "ellipse_size", _SIZES),
        _growth(element, "incrdecr"),
        _zigzag(element),
    )


def _sites(element: Element) -> Sites:
    sites = []
    for prefix in ("", "second_"):
        name = element.get(f"{prefix}location", "").strip().lower()
        side, own = choice(element, f"{prefix}side", _SIDES), digits(element, f"{prefix}digits")
        if name and name != "neutralspace" and not is_site(name):
            raise Damaged(element, f'has {prefix}location="{name[:40]}", which is no location')
        if is_site(name) or own:
            sites.append(Site(name if is_site(name) else "finger", side, own))
        elif side and element.tag == "location_bodyarm":
            sites.append(Site(sites[0].name if sites else "chest", side))
    return tuple(sites)


def _bend(element: Element, name: str) -> Bend:
    """A name, or three numbers from 0 to 4."""
    numbers = re.fullmatch(r"([0-4](?:\.\d)?) ?" * 3, element.get(name, "").strip())
    if numbers:
        first, second, third = (float(own) / 4 for own in numbers.groups())
        return first, second, third
    return choice(element, name, _BENDS)


def _thumb(element: Element, prefix: str) -> str:
    if opening := choice(element, f"{prefix}ceeopening", ("tight", "slack")):
        return "across" if opening == "tight" else "opposed"
    if angles := re.fullmatch(r"([0-4]) ?([0-4])", element.get(f"{prefix}thumbpos", "").strip()):
        opened, turned = int(angles[1]), int(angles[2])
        return (
            ("opposed" if opened > 2 else "across")
            if turned > 2
            else ("", "halfout", "out")[(opened + 1) // 2]
        )
    return choice(element, f"{prefix}thumbpos", ("out", "halfout", "across", "opposed"))


def _shape(element: Element) -> Blend | None:
    if "handshape" not in element.attrib:
        return None
    bases = resources.table("handforms")["bases"]
    first, second = (
        choice(element, f"{own}handshape", (*bases, "nondominant")) for own in ("", "second_")
    )
    if first in ("", "nondominant"):
        return (("relaxed", 1.0),) if first else None
    crossings = []
    for prefix in ("", "second_"):
        if len(pair := digits(element, f"{prefix}contactpair")) == 2:
            crossings.append(
                (*pair, choice(element, f"{prefix}contactkind", _FINGER_PARTS) or "tip")
            )
    named = ((digit, _bend(element, f"bend{digit + 1}")) for digit in range(5))
    splay = choice(element, "splay", ("0", "1", "2"))
    form = Form(
        first,
        _bend(element, "mainbend"),
        _thumb(element, ""),
        tuple(sorted({*digits(element, "specialfingers")} - {0})),
        tuple((digit, bend) for digit, bend in named if bend),
        tuple(crossings),  # type: ignore[arg-type]
        tuple(filter(None, digits(element, "thumbbetween"))),
        flag(element, "thumbenclosed"),
        choice(element, "thumbcontact", _FINGER_PARTS),
        next(iter(digits(element, "opposedfinger")), 0),
        int(splay) / 2 if splay else None,
    )
    if exempt := [digit for digit in digits(element, "exempteddigits") if digit]:
        spared = tuple(digit for digit in form.fingers if digit in exempt)
        if spared == form.fingers:
            form = replace(form, bend="")
        else:
            form = replace(form, bends=(*((digit, "straight") for digit in spared), *form.bends))
    if second not in bases:
        return ((form, 1.0),)
    other = replace(
        form, base=second, bend=_bend(element, "second_mainbend"), thumb=_thumb(element, "second_")
    )
    return ((form, 0.5), (other, 0.5))
