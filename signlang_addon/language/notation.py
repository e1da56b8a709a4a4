"""Read and write the notation of sentences, such as `NAHA(hold=0.2) IX:NAHA RAIN.`"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import chain, islice, product
from typing import Any

from ..lexicon.entries import POINTING_GLOSS, Lexicon, gloss_key
from ..support.caches import remembered
from ..support.errors import SignLangError, near_matches
from .expressions import AS, marker
from .loci import PLACE_NAMES
from .sentence import (
    ARMS,
    HELD_ARM,
    INFLECTIONS,
    MAX_ITEMS,
    Item,
    Pause,
    Point,
    Sentence,
    Sign,
    Spelled,
)
from .spans import Span
from .spelling import PREFIX, letters

MAX_CHARACTERS = 500_000
MAX_TOKEN = 500
MAX_SPANS = 50  # inside one another
_MOST_MARKS = 8  # At most this many marks of one kind are tried as part of a gloss.

_PAUSES = {",": False, "、": False, "，": False, ".": True, "。": True}
_ENDINGS = "".join(_PAUSES) + "[]"  # the marks that can follow a word with no space between
_BRACKETS = r"\((?:[^()]|\([^()]*\))*\)"  # of options, which may hold spaces and a gloss's brackets
_TOKEN = re.compile(rf"(?:{_BRACKETS}|\S)+")
_ENDING = re.compile(rf"{_BRACKETS}|([{re.escape(_ENDINGS)}])")
_OPTIONS_START = re.compile(r"(?<=.)\((?=[\s,]*(?:[a-z]+\s*[=,)]|\)))", re.IGNORECASE)
_OPTIONS_END = re.compile(r"\)(?=@|\+*$)")
_OPENING = re.compile(r"\[([^\[\]:]*):")
_CLOSING = "]"
_FIELDS = {"in": "clip_in", "out": "clip_out"}
_WRITTEN = {field: name for name, field in _FIELDS.items()}
_NOT_OPTIONS = ("gloss", "targets", "word", "place", "origin", "repeat", "inflections")


def parse(
    text: str, lexicon: Lexicon, earlier: Iterable[Item] = (), places: Iterable[str] = ()
) -> Sentence:
    """Read a sentence. Glosses come out as the lexicon spells them.

    `places` names any loci beyond the usual ones. `earlier` may give the items of a previous
    reading, so that unchanged words are not read again.
    """
    if len(text) > MAX_CHARACTERS:
        raise SignLangError(
            f"The sentence is longer than the limit of {MAX_CHARACTERS:,} characters."
        )
    reader = WordReader(lexicon, (*PLACE_NAMES, *places))
    items: list[Item] = []
    faults: list[str] = []
    known: dict[str, list[Item | str]] = {write_item(item): [item] for item in earlier}
    spans: list[Span] = []
    opened: list[int] = []  # the indices of those that are not closed yet
    for number, token in enumerate(_tokens(text, reader), start=1):
        try:
            if len(token) > MAX_TOKEN:
                raise SignLangError(f"it is longer than the limit of {MAX_TOKEN} characters.")
            pieces: list[Item | str] = []
            for piece in known.get(token) or reader.pieces(token):
                pieces.append(piece)
                if not isinstance(piece, str):
                    items.append(piece)
                elif piece == _CLOSING:
                    if not opened:
                        raise SignLangError("a span is closed that was not opened.")
                    index = opened.pop()
                    spans[index] = spans[index]._replace(stop=len(items))
                else:
                    opened.append(len(spans))
                    # A placeholder comes first, so that if the name is refused its `]` is not a fault too.
                    spans.append(Span("", 0, 0))
                    spans[-1] = Span(reader.span(piece[1:-1]), len(items), len(items))
                    if len(opened) > MAX_SPANS:
                        raise SignLangError(f"the limit is {MAX_SPANS} spans inside one another.")
            known[token] = pieces
        except SignLangError as error:
            faults.append(f"Word {number}, '{token[:60]}': {error}")
        if len(faults) == 10 or len(items) > MAX_ITEMS:
            break
    sentence = Sentence(tuple(items), tuple(spans))
    if opened and not faults:
        faults.append(f"The span '[{spans[opened[-1]].name}:' is not closed.")
    if faults:
        raise SignLangError("\n".join(faults))
    return sentence


def _tokens(text: str, reader: "WordReader") -> Iterator[str]:
    """Split the text at spaces, except inside brackets that are not part of a gloss."""
    end = 0
    while found := _TOKEN.search(text, end):
        token, first = found[0], found[0].split(maxsplit=1)[0]
        if first != token and len(first) <= MAX_TOKEN and token not in reader.lexicon:
            with suppress(SignLangError):
                list(reader.quick.pieces(first))
                token = first
        end = found.start() + len(token)
        yield token


def _cuts(text: str, mark: str) -> Iterator[tuple[str, str]]:
    """The text before and after each occurrence of the mark."""
    for found in re.finditer(re.escape(mark), text):
        yield text[: found.start()], text[found.end() :]


def _repeats(name: str) -> Iterator[tuple[str, int]]:
    """Yield the name with 0, 1, 2 and more of its final pluses removed, each with that count."""
    for count in range(len(name) - len(name.rstrip("+")) + 1):
        yield name[: len(name) - count], count


@dataclass(frozen=True)
class WordReader:
    """Reads single words.

    A gloss can contain any of the notation's marks. So each way to divide a word is tried, with the
    longest gloss first, and the lexicon decides.
    """

    lexicon: Lexicon
    loci: tuple[str, ...]
    hints: bool = True  # whether a refusal names near matches, which take long to find

    @cached_property
    def quick(self) -> "WordReader":
        return replace(self, hints=False)

    def pieces(self, token: str) -> Iterator[Item | str]:
        """The items of one token, and the marks in it that open and close spans."""
        after_item = False
        while token:
            piece, end = (
                (_CLOSING, 1) if after_item and token[0] == _CLOSING else self._first(token)
            )
            yield piece
            token, after_item = token[end:], after_item or not isinstance(piece, str)

    def span(self, text: str) -> str:
        """A span's name, with a gloss in it as the lexicon spells that."""
        found = marker(text)
        if who := found.who:
            who = self._target(who) if who.casefold().startswith(PREFIX) else self.place(who)
        return found._replace(who="-".join(who.split())).written

    def _first(self, token: str) -> tuple[Item | str, int]:
        """The token's first piece, and its length."""
        if token in self.lexicon:
            return self._plain(token), len(token)
        marks = (found.start(1) for found in _ENDING.finditer(token) if found[1])
        early = [*islice(marks, _MOST_MARKS), len(token)]
        last = range(len(token.rstrip(_ENDINGS)), len(token))[:_MOST_MARKS]
        for end in sorted({*early, *last} - {0}, reverse=True):
            with suppress(SignLangError):
                return self.quick._item(token[:end]), end
        if opening := _OPENING.match(token):
            head, _, rest = token.partition("=")
            for who, _ in reversed([*islice(_cuts(rest, ":"), _MOST_MARKS)]):
                if head[1:].casefold() == AS and who in self.lexicon:
                    return f"{head}={who}:", len(head + who) + 2
            return opening[0], opening.end()
        if token[0] == "[":
            raise SignLangError("a span is written as in [q: YOU DEAF].")
        if token[0] in _ENDINGS:
            return _CLOSING if token[0] == _CLOSING else Pause(_PAUSES[token[0]]), 1
        return self._item(token[: early[0]]), early[0]

    def _item(self, token: str) -> Item:
        starts = [found.start() for found in _OPTIONS_START.finditer(token)][-_MOST_MARKS:]
        ends = [found.end() for found in _OPTIONS_END.finditer(token)][-_MOST_MARKS:]
        ways = [(token, "")] + [
            (token[:start] + token[end:], token[start + 1 : end - 1])
            for start, end in product(reversed(starts), reversed(ends))
            if start < end
        ]
        for name, options in ways:
            try:
                item = self.quick._plain(name)
            except SignLangError:
                continue
            return replace(item, **self._options(options, type(item))) if options else item
        # No way works, so read the likeliest again for its error.
        return self._plain(ways[:2][-1][0])

    def _plain(self, name: str) -> Sign | Spelled | Point:
        """A word that has no options."""
        head, colon, targets = name.partition(":")
        points = gloss_key(head) == gloss_key(POINTING_GLOSS)
        if points and not colon:
            return Point()
        if sign := self._sign(name):
            return sign
        if points:
            return Point(self.targets(targets))
        if name.count("(") != name.count(")"):
            raise SignLangError("a bracket is not closed.")
        gloss, at, locus = name.rstrip("+").rpartition("@")
        # An alphabet may have a letter for the mark itself, with which to spell an address.
        has_letter = "@" in self.lexicon or f"{PREFIX}@" in self.lexicon
        is_placed = bool(gloss and locus) and (self._is_locus(locus) or not has_letter)
        word = gloss if is_placed else name
        if word.casefold().startswith(PREFIX) or word.isdecimal():
            word = word if word.isdecimal() else word[len(PREFIX) :]
            letters(word, self.lexicon)
            return Spelled(word, place=self.place(name[len(gloss) + 1 :]) if is_placed else "")
        if at and gloss:
            return Sign(self._gloss(gloss.rstrip("+")), place=self.place(locus))
        return Sign(self._gloss(name.rstrip("+") or name))

    def _gloss(self, name: str) -> str:
        if not self.hints and name not in self.lexicon:
            raise SignLangError(f"there is no sign '{name}'.")
        return self.lexicon[name].gloss

    def _sign(self, name: str) -> Sign | None:
        """A gloss with its repeats and its loci, if the name is that."""
        lexicon = self.lexicon
        for stem, repeat in _repeats(name):
            if stem in lexicon:
                return Sign(lexicon[stem].gloss, repeat=repeat)
            for before, locus in reversed(list(_cuts(stem, "@"))):
                for gloss, more in _repeats(before) if self._is_locus(locus) else ():
                    if gloss in lexicon:
                        own = lexicon[gloss].gloss
                        return Sign(own, place=self._target(locus), repeat=repeat + more)
            for origin, rest in _cuts(stem, "-"):
                for verb, goal in _cuts(rest, "-") if self._is_locus(origin) else ():
                    named = origin.casefold() in self.loci or goal.casefold() in self.loci
                    if named and verb in lexicon and self._is_locus(goal):
                        origin, goal = self._target(origin), self._target(goal)
                        return Sign(lexicon[verb].gloss, origin=origin, place=goal, repeat=repeat)
        return None

    def _is_locus(self, name: str) -> bool:
        """Whether it names one, or a sign, which stands for the locus where it was made."""
        return name.casefold() in self.loci or name in self.lexicon

    def place(self, name: str) -> str:
        """The value of a sign's `place` or `origin`."""
        if not self._is_locus(name):
            hint = near_matches(name, self.loci) if self.hints else ""
            hint = hint or f" The places are {', '.join(self.loci)}."
            raise SignLangError(f"there is no place '{name}'.{hint}")
        return self._target(name)

    def targets(self, text: str) -> tuple[str, ...]:
        for names in chain([(text,)], islice(_cuts(text, "&"), _MOST_MARKS)):
            with suppress(SignLangError):
                return tuple(map(self.quick._target, names))
        if not all(text.split("&")):
            raise SignLangError("the sign to point at is missing.")
        return tuple(map(self._target, text.split("&")))

    def _target(self, name: str) -> str:
        """A locus, a sign or a spelled word. A name that is both locus and gloss is the locus only
        if it is written in lower case.
        """
        if name in self.loci or (name.casefold() in self.loci and name not in self.lexicon):
            return name.casefold()
        if name not in self.lexicon and name.casefold().startswith(PREFIX):
            letters(name[len(PREFIX) :], self.lexicon)
            return PREFIX + name[len(PREFIX) :]
        try:
            gloss = self._gloss(name)
        except SignLangError as error:
            spelled = f" To point at a name that was spelled, write {PREFIX}{name}."
            raise SignLangError(f"{error}{spelled * name.isalpha()}") from None
        return gloss.upper() if gloss in self.loci else gloss

    def _arm(self, parts: list[str]) -> tuple[str, int]:
        """The value of an arm's option, and how many of the comma-separated `parts` it takes up.

        That can be more than one, since a gloss may contain a comma.
        """
        for count in range(min(len(parts), _MOST_MARKS), 0, -1):
            if (name := ",".join(parts[:count])) in self.lexicon:
                return self.lexicon[name].gloss, count
        special = {gloss_key(name): name for name in (HELD_ARM, POINTING_GLOSS)}
        return special.get(gloss_key(name)) or self._gloss(name.strip()), 1

    def _options(self, text: str, kind: type[Sign | Spelled | Point]) -> dict[str, Any]:
        defaults = {f.name: f.default for f in fields(kind) if f.name not in _NOT_OPTIONS}
        allowed = [_WRITTEN.get(field, field) for field in defaults]
        inflections = {} if kind is Spelled else INFLECTIONS
        options: dict[str, Any] = {}
        parts = text.split(",")
        while parts:
            name, equals, written = parts.pop(0).partition("=")
            name, value = name.strip().lower(), written.strip().lower()
            if not (name or equals):
                continue
            if name not in (*allowed, *inflections):
                hint = near_matches(name, (*allowed, *inflections)) if self.hints else ""
                hint = hint or f" The options are {', '.join(allowed)}."
                raise SignLangError(f"there is no option '{name}' here.{hint}")
            field = _FIELDS.get(name, name)
            if field in options:
                raise SignLangError(f"{name} is given twice.")
            if name in ARMS:
                options[name], count = self._arm([written, *parts])
                del parts[: count - 1]
            elif name in inflections:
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
    elif isinstance(item, Spelled) and item.place:
        name += f"@{item.place}"
    options = []
    for field in sorted(fields(item), key=lambda field: bool(field.kw_only)):
        value = getattr(item, field.name)
        if field.name not in _NOT_OPTIONS and value != field.default:
            written = value if isinstance(value, str) else f"{round(value, 4):g}"
            written = "-".join(written.split()) if field.name in ARMS else written
            options.append(
                _WRITTEN.get(field.name, field.name) + ("" if value is True else f"={written}")
            )
    for inflection, values in () if isinstance(item, Spelled) else item.inflections:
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
    words = list(map(write_item, sentence.items))
    for name, start, stop in reversed(sentence.spans):
        words[start] = f"[{name}: {words[start]}"
        words[stop - 1] += _CLOSING
    return " ".join(words)
