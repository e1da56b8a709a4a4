"""Read and write the notation of sentences, such as `NAHA(hold=0.2) IX:NAHA RAIN.`"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from itertools import chain, combinations, islice, zip_longest
from typing import Any

from ..language.loci import PLACE_NAMES
from ..lexicon.entries import POINTING_GLOSS, Lexicon, gloss_key
from ..support.caches import remembered
from ..support.errors import SignLangError, near_matches
from .expressions import marker
from .sentence import HELD_ARM, INFLECTIONS, MAX_ITEMS, Item, Pause, Point, Sentence, Sign, Spelled
from .spelling import PREFIX, letters

MAX_CHARACTERS = 500_000
MAX_TOKEN = 500
MAX_SPANS = 50  # inside one another
_MOST_MARKS = 8  # of pauses, that are tried as part of one word

_TOKEN = re.compile(r"(?:\([^()]*\)|\S)+")  # brackets may hold spaces
_OPTIONS = re.compile(r"(.+)\(([^()]*)\)((?:@[\w-]+)?\+*)", re.DOTALL)
_OPENING = re.compile(r"\[([^\[\]:]*):")
_SPAN_MARK = re.compile(r"(\[[^\[\]:]*:|\])")
_PAUSES = {",": False, "、": False, "，": False, ".": True, "。": True}
_PAUSE_MARK = re.compile(rf"\([^()]*\)|([{''.join(_PAUSES)}])")
_FIELDS = {"in": "clip_in", "out": "clip_out"}
_WRITTEN = {field: name for name, field in _FIELDS.items()}
_NOT_OPTIONS = ("gloss", "targets", "word", "place", "origin", "repeat", "face", "inflections")


def parse(
    text: str, lexicon: Lexicon, earlier: Iterable[Item] = (), places: Iterable[str] = ()
) -> Sentence:
    """Read a sentence. Glosses come out as the lexicon spells them.

    `places` are the names of any beyond the usual ones. `earlier` items only save time.
    """
    if len(text) > MAX_CHARACTERS:
        raise SignLangError(
            f"The sentence is longer than the limit of {MAX_CHARACTERS:,} characters."
        )
    reader = Reader(lexicon, (*PLACE_NAMES, *places))
    items: list[Item] = []
    faults: list[str] = []
    known: dict[str, list[Item]] = {write_item(item): [item] for item in earlier if not item.face}
    faces: list[str] = []
    for place, token in enumerate(_TOKEN.findall(text), start=1):
        try:
            if len(token) > MAX_TOKEN:
                raise SignLangError(f"it is longer than the limit of {MAX_TOKEN} characters.")
            for piece in _pieces(token, lexicon):
                if opening := _OPENING.fullmatch(piece):
                    faces.append("")  # so that its bracket is no second fault
                    faces[-1] = marker(opening[1]).written
                    if len(faces) > MAX_SPANS:
                        raise SignLangError(f"the limit is {MAX_SPANS} spans inside one another.")
                elif piece == "]":
                    if not faces:
                        raise SignLangError("a span is closed that was not opened.")
                    faces.pop()
                else:
                    if piece not in known:
                        known[piece] = list(reader.items(piece))
                    items += (
                        [replace(item, face=tuple(dict.fromkeys(faces))) for item in known[piece]]
                        if faces
                        else known[piece]
                    )
        except SignLangError as error:
            faults.append(f"Word {place}, '{token[:60]}': {error}")
        if len(faults) == 10 or len(items) > MAX_ITEMS:
            break
    sentence = Sentence(tuple(items))
    if faces and not faults:
        faults.append(f"The span '[{faces[-1]}:' is not closed.")
    if faults:
        raise SignLangError("\n".join(faults))
    return sentence


def _pieces(token: str, lexicon: Lexicon) -> list[str]:
    """A token, split at the marks that open and close spans."""
    if ("[" not in token and "]" not in token) or token in lexicon:
        return [token]
    if token.startswith("[") and not _OPENING.match(token):
        raise SignLangError("a span is written as in [q: YOU DEAF].")
    return [piece for piece in _SPAN_MARK.split(token) if piece]


@dataclass(frozen=True)
class Reader:
    """Reads single words. An exact gloss always comes first, whatever marks it contains."""

    lexicon: Lexicon
    places: tuple[str, ...]
    hints: bool = True  # whether a refusal names near matches, which take long to find

    def items(self, token: str) -> Iterator[Item]:
        """The items of one token, which pause marks may be stuck to."""
        while token:
            # Glosses can contain marks too, so the longest beginning that reads as an item wins.
            marks = (found.start(1) for found in _PAUSE_MARK.finditer(token) if found[1])
            shortest, *longer = islice(chain(marks, [len(token)]), _MOST_MARKS + 1)
            for end in reversed(longer):
                with suppress(SignLangError):
                    item = replace(self, hints=False)._item(token[:end])
                    break
            else:
                end = shortest
                item = self._item(token[:end]) if end else Pause(_PAUSES[token[0]])
            yield item
            token = token[end or 1 :]

    def _item(self, token: str) -> Item:
        lexicon = self.lexicon
        match = None if token in lexicon else _OPTIONS.fullmatch(token)
        name, options = (match[1] + match[3], match[2]) if match else (token, "")
        head, colon, targets = name.partition(":")
        if gloss_key(head) == gloss_key(POINTING_GLOSS) and not (colon and name in lexicon):
            return Point(self.targets(targets) if colon else (), **_options(options, Point))
        if name not in lexicon:
            if name.count("(") != name.count(")"):
                raise SignLangError("a bracket is not closed.")
            if name.casefold().startswith(PREFIX) or name.isdecimal():
                word = name if name.isdecimal() else name[len(PREFIX) :]
                letters(word, lexicon)
                return Spelled(word, **_options(options, Spelled))
        given = _options(options, Sign)
        arms = {arm: self.arm(given[arm]) for arm in ("domarm", "ndomarm") if arm in given}
        return Sign(**self._sign(name), **given | arms)

    def arm(self, gloss: str) -> str:
        return HELD_ARM if gloss.casefold() == HELD_ARM else self._gloss(gloss)

    def _gloss(self, name: str) -> str:
        if not self.hints and name not in self.lexicon:
            raise SignLangError(f"there is no sign '{name}'.")
        return self.lexicon[name].gloss

    def _sign(self, name: str) -> dict[str, Any]:
        if name in self.lexicon:
            return {"gloss": self.lexicon[name].gloss}
        if name.endswith("+"):
            sign = self._sign(name[:-1])
            return sign | {"repeat": sign.get("repeat", 0) + 1}
        gloss, at, place = name.rpartition("@")
        if at and gloss:
            return self._sign(gloss) | {"place": self.place(place)}
        hyphens = [found.start() for found in re.finditer("-", name)][:12]
        for first, second in combinations(hyphens, 2):
            origin, verb, goal = name[:first], name[first + 1 : second], name[second + 1 :]
            ends = [end.casefold() in self.places for end in (origin, goal)]
            if (
                verb in self.lexicon
                and any(ends)
                and all(
                    known or end in self.lexicon
                    for known, end in zip(ends, (origin, goal), strict=True)
                )
            ):
                return {
                    "gloss": self.lexicon[verb].gloss,
                    "origin": self._target(origin),
                    "place": self._target(goal),
                }
        return {"gloss": self._gloss(name)}

    def place(self, name: str) -> str:
        if name.casefold() not in self.places and name not in self.lexicon:
            hint = near_matches(name, self.places) or f" The places are {', '.join(self.places)}."
            raise SignLangError(f"there is no place '{name}'.{hint}")
        return self._target(name)

    def targets(self, text: str) -> tuple[str, ...]:
        names = [text] if text in self.lexicon else text.split("&")
        if not all(names):
            raise SignLangError("the sign to point at is missing.")
        return tuple(map(self._target, names))

    def _target(self, name: str) -> str:
        """A place, a sign or a spelled word. Only in lower case does a place win over a gloss."""
        if name in self.places or (name.casefold() in self.places and name not in self.lexicon):
            return name.casefold()
        if name not in self.lexicon and name.casefold().startswith(PREFIX):
            letters(name[len(PREFIX) :], self.lexicon)
            return PREFIX + name[len(PREFIX) :]
        gloss = self._gloss(name)
        return gloss.upper() if gloss in self.places else gloss


def _options(text: str, kind: type[Sign | Spelled | Point]) -> dict[str, Any]:
    defaults = {f.name: f.default for f in fields(kind) if f.name not in _NOT_OPTIONS}
    allowed = [_WRITTEN.get(field, field) for field in defaults]
    inflections = INFLECTIONS if kind is Sign else {}
    options: dict[str, Any] = {}
    for option in filter(str.strip, text.split(",")):
        name, equals, value = (part.strip().lower() for part in option.partition("="))
        if name not in (*allowed, *inflections):
            hint = near_matches(name, (*allowed, *inflections))
            hint = hint or f" The options are {', '.join(allowed)}."
            raise SignLangError(f"there is no option '{name}' here.{hint}")
        field = _FIELDS.get(name, name)
        if field in options:
            raise SignLangError(f"{name} is given twice.")
        if name in inflections:
            if value.count("/") != 2:
                raise SignLangError(f"{name} needs three numbers, such as {name}=0/0.5/0.")
            options[name] = tuple(_number(name, part.strip()) for part in value.split("/"))
        elif isinstance(defaults[field], bool):
            if equals:
                raise SignLangError(f"{name} takes no value.")
            options[field] = True
        else:
            options[field] = value if isinstance(defaults[field], str) else _number(name, value)
    if inflected := sorted(options.keys() & inflections.keys()):
        options["inflections"] = tuple((name, options.pop(name)) for name in inflected)
    return options


def _number(name: str, value: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e-?\d)?", value):
        raise SignLangError(f"{name} needs a number, such as {name}=0.5, not '{value}'.")
    return float(value)


@remembered(16384)
def write_item(item: Item) -> str:
    if isinstance(item, Pause):
        return "." if item.long else ","
    name = label(item)
    if isinstance(item, Sign):
        name = (
            f"{item.origin}-{item.gloss}-{item.place}"
            if item.origin
            else item.gloss + f"@{item.place}" * bool(item.place)
        )
        name += "+" * item.repeat
    options = []
    for field in sorted(fields(item), key=lambda field: bool(field.kw_only)):
        value = getattr(item, field.name)
        if field.name not in _NOT_OPTIONS and value != field.default:
            written = value if isinstance(value, str) else f"{round(value, 4):g}"
            options.append(
                _WRITTEN.get(field.name, field.name) + ("" if value is True else f"={written}")
            )
    for inflection, values in item.inflections if isinstance(item, Sign) else ():
        options.append(f"{inflection}=" + "/".join(f"{round(value, 4):g}" for value in values))
    return "-".join(name.split()) + (f"({','.join(options)})" if options else "")


def label(item: Item) -> str:
    """What a caption says of an item: no places or options, and nothing for a pause."""
    if isinstance(item, Point):
        return POINTING_GLOSS + ":" * bool(item.targets) + "&".join(item.targets)
    if isinstance(item, Spelled):
        return PREFIX + item.word
    return item.gloss if isinstance(item, Sign) else ""


def write(sentence: Sentence) -> str:
    words: list[str] = []
    faces: tuple[str, ...] = ()
    for item in (*sentence.items, Pause()):
        if item.face != faces:
            kept = next(
                (i for i, pair in enumerate(zip_longest(faces, item.face)) if pair[0] != pair[1]), 0
            )
            words[-1:] = [word + "]" * (len(faces) - kept) for word in words[-1:]]
            words += [f"[{face}:" for face in item.face[kept:]]
            faces = item.face
        words.append(write_item(item))
    return " ".join(words[:-1])
