"""The symbols of HamNoSys, and the grammar that groups them into phrases."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from ...support import resources
from ...support.caches import remembered
from ...support.errors import SignLangError, near_matches

if TYPE_CHECKING:
    from lark import Lark

MAX_SYMBOLS, MAX_DEPTH = 1000, 20
_PUNCTUATION = ("space", "exclaim", "comma", "fullstop", "query", "version40")

# Real transcriptions order and bracket their phrases more freely than the standard allows. So the
# grammar finds the phrases and the brackets, and what each phrase is for follows from its place.
_GRAMMAR = """
start: _phrase+
_phrase: symmetry | handshape | fingers | palm | sites | contact | straight | circle | in_place
       | change | manner | repeat | alternating | plus | nondominant | brushing | mark
       | together | in_turn | fused

symmetry: SYMMETRY (BEND | SIZE)*
handshape: SHAPE (THUMB | BEND | DIGIT | FINGERPART | SIZE | BETWEEN | BETWEEN SHAPE)*
fingers: FINGERS (BETWEEN FINGERS)*
palm: PALM (BETWEEN PALM)*
sites: site (BETWEEN site)*
site: SIDE* LEVEL (SIDE | BEHIND | BEND)* | SIDE* _of_hand+ (SIDE | BEHIND)*
_of_hand: HANDPART | DIGIT | FINGERPART
contact: CONTACT SIZE*
straight: ARROW (SIZE | ARC | ZIGZAG | ELLIPSE | GROWTH | BETWEEN ARROW | BETWEEN ARC)*
circle: CIRCLE (SIZE | CLOCK | ZIGZAG | ELLIPSE | GROWTH | BETWEEN CIRCLE)*
in_place: IN_PLACE SIZE*
change: REPLACE (SIZE | GROWTH)*
manner: MANNER SIZE*
repeat: REPEAT (REPEAT | GROWTH | SIZE | ELLIPSE)*
alternating: ALTERNATING
plus: PLUS
nondominant: NONDOMINANT
brushing: BRUSHING
mark: MARK | TAG | BEHIND
together: PAR_BEGIN _phrase* PAR_END SIZE*
in_turn: SEQ_BEGIN _phrase* SEQ_END SIZE*
fused: FUSION_BEGIN _phrase* FUSION_END SIZE*
"""


class Symbol(NamedTuple):
    kind: str
    name: str  # less "ham"
    position: int  # from 1

    def refusal(self, cause: str) -> SignLangError:
        return SignLangError(f"symbol {self.position}, ham{self.name}, {cause}.")


class Phrase(NamedTuple):
    kind: str
    symbols: tuple[Symbol, ...]
    phrases: tuple["Phrase", ...]

    @property
    def first(self) -> Symbol:
        return self.symbols[0] if self.symbols else self.phrases[0].first

    def names(self, kind: str) -> list[str]:
        return [symbol.name for symbol in self.symbols if symbol.kind == kind]


@remembered(1)
def _known() -> dict[str, tuple[str, str]]:
    """The kind and the name of each symbol, by its character and by its names."""
    table, known = resources.table("hamnosys"), {}
    for kind, first, names in table["symbols"]:
        for code, name in enumerate(names.split(), start=first):
            known[chr(code)] = known[f"ham{name}"] = kind, name
    return known | {f"ham{alias}": known[f"ham{name}"] for alias, name in table["aliases"].items()}


# Marks of direction and of joining, which come along when text is copied from a page.
_INVISIBLE = "\xad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"


def words_of(text: str) -> list[str]:
    """Text as its symbols, each a character or a name. Spaces and commas only part them."""
    return re.findall(
        rf"[A-Za-z][A-Za-z0-9]*|[^\s,;.!?\\<>/{_INVISIBLE}]", text[: 100 * MAX_SYMBOLS]
    )


def name_of(word: str) -> str:
    """The name of the symbol that a word is, or else the word."""
    return _known().get(word, ("", word))[1]


def _symbols(words: Iterable[str]) -> Iterator[Symbol]:
    known, depth = _known(), 0
    for position, word in enumerate(words, start=1):
        name = (
            word.lower()
            if word.lower().startswith("ham") or len(word) == 1
            else f"ham{word.lower()}"
        )
        if position > MAX_SYMBOLS:
            raise SignLangError(f"a sign has more than the limit of {MAX_SYMBOLS:,} symbols.")
        if name[3:] in _PUNCTUATION or known.get(name, ("", ""))[1] in _PUNCTUATION:
            continue
        if name not in known:
            shown = (
                f"U+{ord(word):04X}" if len(word) == 1 and not word.isascii() else f"'{word[:40]}'"
            )
            hint = (
                near_matches(name[:40], (own for own in known if len(own) > 1))
                if name[3:] and name != "hamnone"
                else ""
            )
            raise SignLangError(f"symbol {position}, {shown}, is not HamNoSys.{hint}")
        symbol = Symbol(*known[name], position)
        depth += symbol.kind.endswith("_BEGIN") - symbol.kind.endswith("_END")
        if depth > MAX_DEPTH:
            raise symbol.refusal(f"is past the limit of {MAX_DEPTH} brackets inside one another")
        yield symbol


@remembered(1)
def _parser() -> "Lark":
    from lark import Lark, Token
    from lark.lexer import Lexer

    class Symbols(Lexer):
        def __init__(self, _settings: object) -> None:
            """There is nothing to set up, since the symbols come ready."""

        def lex(self, symbols: Any) -> Iterator[Token]:  # type: ignore[override]
            return (Token(symbol.kind, symbol) for symbol in symbols)

    kinds = " ".join({row[0]: None for row in resources.table("hamnosys")["symbols"]})
    return Lark(f"{_GRAMMAR}\n%declare {kinds}", parser="lalr", lexer=Symbols)


def _phrase(tree: Any) -> Phrase:
    symbols = (child.value for child in tree.children if hasattr(child, "value"))
    phrases = (_phrase(child) for child in tree.children if not isinstance(child, str))
    return Phrase(str(tree.data), tuple(symbols), tuple(phrases))


def parse(words: Iterable[str]) -> tuple[Phrase, ...]:
    """The phrases of one sign, from the characters or the names of its symbols."""
    from lark import UnexpectedToken

    symbols = list(_symbols(words))
    if not symbols:
        return ()
    try:
        return _phrase(_parser().parse(symbols)).phrases
    except UnexpectedToken as error:
        if error.token.type != "$END":
            symbol = error.token.value
            before = symbols[symbols.index(symbol) - 1]
            if symbol.kind.endswith("_END") and before.kind not in ("BETWEEN", "SIDE"):
                raise symbol.refusal("closes no bracket of its kind") from None
            where = "begin a sign" if symbol is symbols[0] else f"follow ham{before.name}"
            raise symbol.refusal(f"cannot {where}") from None
    opened: list[Symbol] = []
    for symbol in symbols:
        opened = opened[:-1] if symbol.kind.endswith("_END") else opened
        opened += [symbol] * symbol.kind.endswith("_BEGIN")
    raise (
        opened[-1].refusal("is never closed")
        if opened
        else symbols[-1].refusal("cannot end a sign")
    )
