"""What single phrases of HamNoSys say: a handshape, a direction, a site or a simple movement."""

from dataclasses import replace

from ...lexicon.written import description as said
from ...lexicon.written.description import Motion, Site, Sites
from ...lexicon.written.directions import direction
from ...lexicon.written.keys import Vector
from ...motion.handforms import Blend, Form
from .symbols import Phrase, Symbol

_BASES = {"flathand": "flat", "ceeopen": "cee12open"}
_THUMBS = {"thumboutmod": "out", "thumbacrossmod": "across", "thumbopenmod": "opposed"}
_BENDS = {
    "fingerstraightmod": "bent",
    "fingerbendmod": "round",
    "fingerhookmod": "hooked",
    "doublebent": "dblbent",
    "doublehooked": "dblhooked",
}
_DIGITS = ("thumb", "indexfinger", "middlefinger", "ringfinger", "pinky")
_SIZES = {"smallmod": "small", "largemod": "big"}
# After the eyes, the lips or the teeth, two of the marks for bends mean the upper and the lower.
_HALVES = {
    (level, mark): half + name
    for level, name in (("eyes", "eyelid"), ("lips", "lip"), ("teeth", "teeth"))
    for mark, half in (("doublebent", "upper"), ("doublehooked", "lower"))
}
GROWTHS = {"increasing": 1, "decreasing": -1}


def handshape(phrase: Phrase) -> Blend:
    starts = [at for at, symbol in enumerate(phrase.symbols) if symbol.kind == "SHAPE"]
    ends = [at - 1 for at in starts[1:]] + [len(phrase.symbols)]
    forms = [_form(phrase.symbols[first:last]) for first, last in zip(starts, ends, strict=True)]
    # Details after the last of several shapes are those of all that have such fingers.
    last = forms[-1]
    details = {"bends": last.bends, "crossings": last.crossings, "chosen": last.chosen}
    for at, form in enumerate(forms[:-1]):
        own = {name: value for name, value in details.items() if not getattr(form, name)}
        if form.base != last.base:
            own.pop("chosen", None)
        forms[at] = replace(form, **own)  # type: ignore[arg-type]
    return tuple((form, 1 / len(forms)) for form in forms)


def _form(symbols: tuple[Symbol, ...]) -> Form:
    form, rest = Form(_BASES.get(symbols[0].name, symbols[0].name)), list(symbols[1:])
    while rest:
        kinds, names = [s.kind for s in rest[:3]], [s.name for s in rest[:3]]
        digits = [_DIGITS.index(name) for name in names if name in _DIGITS]
        used = 1
        match kinds:
            case ["THUMB", *_]:
                form = replace(form, thumb=_THUMBS[names[0]])
            case ["BEND", *_]:
                form = replace(form, bend=_BENDS[names[0]])
            case ["DIGIT", "BEND", *_]:
                form, used = replace(form, bends=(*form.bends, (digits[0], _BENDS[names[1]]))), 2
            case ["DIGIT", "FINGERPART", "DIGIT"] if digits[0] != digits[1]:
                crossing = (digits[0], digits[1], names[1].removeprefix("finger"))
                form, used = replace(form, crossings=(*form.crossings, crossing)), 3
            case ["DIGIT", "BETWEEN", "DIGIT"] if all(digits):
                form, used = replace(form, thumb_between=tuple(digits)), 3
            case ["DIGIT", *after] if digits[0]:
                opposed = digits[0] if after[:1] == ["SIZE"] else form.opposed
                form = replace(
                    form, chosen=tuple(sorted({*form.chosen, digits[0]})), opposed=opposed
                )
            case ["FINGERPART", *_]:
                form = replace(form, thumb_on=names[0].removeprefix("finger"))
            case ["BETWEEN"]:
                form = replace(form, thumb_inside=True)
            case ["BETWEEN", *_]:
                raise rest[0].refusal("must stand between two handshapes or two fingers")
        rest = rest[used:]
    return form


def heading(phrase: Phrase, kind: str, prefix: str) -> Vector | None:
    """The direction that the symbols of this kind give together."""
    names = phrase.names(kind)
    return direction(*(name.removeprefix(prefix) for name in names)) if names else None


def sites(phrase: Phrase, notes: list[str]) -> Sites:
    return tuple(site for own in phrase.phrases for site in _site(own, notes))


def _site(phrase: Phrase, notes: list[str]) -> Sites:
    """A mark before a site is on the left, and one after it on the right."""
    side = ""
    for at, symbol in enumerate(phrase.symbols):
        if symbol.kind == "SIDE":
            before = all(own.kind == "SIDE" for own in phrase.symbols[:at])
            side = f"{'left' if before else 'right'}_{symbol.name.removeprefix('lr')}"
    behind = bool(phrase.names("BEHIND"))
    if levels := phrase.names("LEVEL"):
        notes += ["a place behind the body"] * behind
        if (mark := "".join(phrase.names("BEND"))) and (levels[0], mark) not in _HALVES:
            raise phrase.symbols[-1].refusal(f"cannot follow ham{levels[0]}")
        levels[0] = _HALVES.get((levels[0], mark), levels[0])
        return () if levels == ["neutralspace"] else (Site(levels[0], side),)
    side = "dorsal" if behind else side
    digits = tuple(_DIGITS.index(name) for name in phrase.names("DIGIT"))
    parts = [name.removeprefix("finger") for name in phrase.names("FINGERPART")]
    of_hand = phrase.names("HANDPART")
    # After another part, the palm and the back of the hand say which surface of it is meant.
    if of_hand and of_hand[-1] in ("palm", "handback") and (digits or parts or of_hand[1:]):
        side = "palmar" if of_hand.pop() == "palm" else "dorsal"
    elif of_hand and of_hand[-1] in ("thumbside", "pinkyside") and (digits or parts or of_hand[1:]):
        side = "radial" if of_hand.pop() == "thumbside" else "ulnar"
    parts = parts or ["finger"] * bool(digits)
    return (*(Site(name, side) for name in of_hand), *(Site(name, side, digits) for name in parts))


def _sizes(phrase: Phrase) -> dict[str, str]:
    """Each size, by the kind of the symbol that it follows."""
    sizes, kind = dict[str, str](), ""
    for symbol in phrase.symbols:
        if symbol.kind == "SIZE":
            sizes.setdefault(kind, _SIZES[symbol.name])
        elif symbol.kind != "CLOCK":
            kind = symbol.kind
    return sizes


def _first(phrase: Phrase, kind: str, prefix: str = "") -> str:
    return next(iter(phrase.names(kind)), "").removeprefix(prefix)


def growth(phrase: Phrase) -> int:
    return GROWTHS.get(_first(phrase, "GROWTH"), 0)


def movement(phrase: Phrase) -> Motion:
    sizes, plane = _sizes(phrase), _first(phrase, "ELLIPSE", "ellipse")
    zigzag = None
    if style := _first(phrase, "ZIGZAG"):
        zigzag = said.Zigzag(style == "zigzag", sizes.get("ZIGZAG", ""), plane, growth(phrase))
    if way := heading(phrase, "ARROW", "move"):
        curve = heading(phrase, "ARC", "arc")
        return said.Straight(way, sizes.get("ARROW", ""), curve, sizes.get("ARC", ""), zigzag)
    if axis := heading(phrase, "CIRCLE", "circle"):
        clocks = [name.removeprefix("clock") for name in phrase.names("CLOCK")]
        start, end, *_ = [*(direction(name) for name in clocks if name != "full"), None, None]
        return said.Circle(
            axis,
            sizes.get("CIRCLE", ""),
            start,
            end,
            clocks.count("full"),
            plane,
            sizes.get("ELLIPSE", ""),
            growth(phrase),
            zigzag,
        )
    name, size = phrase.first.name, sizes.get("IN_PLACE", "")
    if name in ("movecross", "movex"):
        return said.crossing(name == "movex", size)
    if name in ("nomotion", "fingerplay"):
        return said.Still() if name == "nomotion" else said.Fingerplay()
    return said.Wrist(name, size)
