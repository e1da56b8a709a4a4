"""Read rules.toml, the rules for drafting glosses from text, which lies beside lexicon.csv."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from ..language.rules import (
    SLOT,
    SPAN_END,
    SPAN_START,
    NegationScope,
    Numbers,
    Placeholder,
    Rules,
    Template,
    WordEnding,
    tokens_of,
)
from ..language.text import ending_key, key_of
from ..support.caches import remembered
from ..support.errors import SignLangError, near_matches
from ..support.files import Text, read_text

FILE = "rules.toml"
FORMAT = 1
MAX_MEGABYTES = 2

_SLOT = re.compile(r"\{(\w+)(?::([^{}+]+))?(\+?)\}")
_USE = re.compile(rf"(?:IX:)?(?:fs-)?{SLOT.pattern}[^{{}}]*|[^{{}}]+")
# tomllib takes minutes over a name of very many dotted parts.
_DEEP_NAME = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){50}""")
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "a list in square brackets",
    dict: "a table",
}
_NO_RULES = Rules()


def read_rules(folder: Path) -> Rules:
    """A lexicon's rules. With no file, words are looked up as they stand, or else spelled."""
    path = next(folder.glob("".join(f"[{c}{c.upper()}]" for c in FILE)), None)  # in any case
    return _parsed(path, read_text(path, MAX_MEGABYTES)) if path else _NO_RULES


class _Section:
    """A table of the file. It checks each value as it hands it out, and names the place."""

    def __init__(self, values: dict[str, Any], where: str, *known: str) -> None:
        self.values, self.where = values, where
        for name in values:
            if known and name not in known:
                hint = near_matches(name, known) or f" There are {', '.join(known)}."
                raise self.fault(name, f"there is no such setting here.{hint}")

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    def fault(self, name: str, cause: str) -> SignLangError:
        return SignLangError(f"{self.where}, {name}: {cause}")

    def get(self, name: str, default: Any) -> Any:
        value = self.values.get(name, default)
        if type(value) is not type(default):
            raise self.fault(name, f"must be {_KINDS[type(default)]}, not {value!r:.60}.")
        return value

    def choice(self, name: str, choices: tuple[str, ...]) -> Any:
        if (value := self.get(name, choices[0]).lower()) not in choices:
            raise self.fault(name, f"must be {' or '.join(map(repr, choices))}, not '{value}'.")
        return value

    def table(self, name: str, *known: str) -> "_Section":
        return _Section(self.get(name, {}), f"{self.where}, {name}", *known)

    def texts(self, name: str) -> list[str]:
        value = self.values.get(name, [])
        texts = value if isinstance(value, list) else [value]
        if not all(isinstance(text, str) for text in texts):
            raise self.fault(name, f"must be a list of words in quotes, not {value!r:.60}.")
        return texts

    def key(self, name: str, phrase: str) -> str:
        if not (key := key_of(phrase)):
            raise self.fault(name, f"'{phrase}' holds no word.")
        return key

    def keys(self, name: str) -> frozenset[str]:
        return frozenset(self.key(name, phrase) for phrase in self.texts(name))

    def notation(self, name: str) -> tuple[str, ...]:
        tokens = tokens_of(self.get(name, ""))
        depth, previous = 0, ""
        for token in tokens:
            depth += bool(SPAN_START.fullmatch(token)) - (token == SPAN_END)
            if token == SPAN_END and (depth < 0 or SPAN_START.fullmatch(previous)):
                raise self.fault(name, "a span is written as [topic: HOUSE].")
            previous = token
        if depth:
            raise self.fault(name, "a span is not closed.")
        if not tokens:
            raise self.fault(name, "gives no signs. Words that are not signed go in leave_out.")
        return tokens


@remembered(8)
def _parsed(path: Path, text: Text) -> Rules:
    if _DEEP_NAME.search(text.content):
        raise SignLangError(f"{path}: a name has more than the limit of 50 dotted parts.")
    try:
        values = tomllib.loads(text.content.removeprefix("\ufeff") + "\n")  # for a line number
    except (ValueError, RecursionError) as error:
        raise SignLangError(f"{path}: is not valid TOML: {error}.") from None
    # Before anything else, since a newer format may have settings that we would call mistakes.
    if (version := _Section(values, str(path)).get("format", FORMAT)) > FORMAT:
        raise SignLangError(f"{path}: format {version} needs a newer SignLang.")
    settings = "format stemmer exact spell abbreviations joiners"
    tables = "forms endings replace leave_out numbers questions negation template"
    top = _Section(values, str(path), *settings.split(), *tables.split())
    forms, replace, leave_out = map(top.table, ("forms", "replace", "leave_out"))
    questions = top.table("questions", "wh", "openers", "particles")
    negation = top.table("negation", "words", "scope")
    reasons = {key: reason for reason in leave_out for key in leave_out.keys(reason)}
    for phrase in replace:
        if key_of(phrase) in reasons:
            raise replace.fault(phrase, "stands in leave_out as well.")
    return Rules(
        source=str(path),
        stemmer=top.get("stemmer", "").lower(),
        exact=top.keys("exact"),
        spell=top.get("spell", True),
        abbreviations=top.keys("abbreviations"),
        joiners=top.keys("joiners"),
        forms={forms.key(form, form): forms.key(form, forms.get(form, "")) for form in forms},
        endings=tuple(_endings(top.table("endings"))),
        replace={replace.key(phrase, phrase): replace.notation(phrase) for phrase in replace},
        leave_out=reasons,
        numbers=_numbers(top),
        templates=tuple(_templates(top)),
        wh_words=questions.keys("wh"),
        question_openers=questions.keys("openers"),
        question_particles=questions.keys("particles"),
        negations=negation.keys("words"),
        negation_scope=negation.choice("scope", get_args(NegationScope)),
        warnings=text.warnings,
    )


def _endings(table: _Section) -> Iterator[WordEnding]:
    for ending in table:
        table.key(ending, ending)
        for written in table.texts(ending):
            base, _, rest = written.partition(" ")
            yield WordEnding(ending_key(ending), ending_key(base), key_of(rest))


def _numbers(top: _Section) -> Numbers:
    table = top.table("numbers", "values", "multipliers", "links", "decimal_mark", "decimal_sign")

    def words(name: str, least: int) -> dict[str, int]:
        listed = table.table(name)
        for word in listed:
            if not least <= listed.get(word, 0) <= 10**18:
                raise listed.fault(word, f"must be between {least} and 10^18.")
            if " " in listed.key(word, word):
                raise listed.fault(word, "must be one word, or one character without spaces.")
        return {key_of(word): listed.get(word, 0) for word in listed}

    return Numbers(
        words("values", 0),
        words("multipliers", 10),
        table.keys("links"),
        table.choice("decimal_mark", (".", ",")),
        table.notation("decimal_sign") if "decimal_sign" in table else (),
    )


def _templates(top: _Section) -> Iterator[Template]:
    for number, values in enumerate(top.get("template", []), start=1):
        if not isinstance(values, dict):
            raise top.fault("template", "each begins with a line [[template]].")
        table = _Section(values, f"{top.where}, template {number}", "text", "signs")
        text, tokens = table.get("text", ""), table.notation("signs")
        parts = tuple(_parts(text, table))
        names = [part.name for part in parts if isinstance(part, Placeholder)]
        used = {name for token in tokens for name in SLOT.findall(token)}
        if not parts:
            raise table.fault("text", "holds no word and no slot.")
        if len(set(names)) < len(names):
            raise table.fault("text", "two slots have the same name.")
        if not all(map(_USE.fullmatch, tokens)):
            raise table.fault("signs", "a slot is used as {name}, IX:{name} or fs-{name}.")
        if unknown := used.difference(names):
            raise table.fault("signs", f"the text has no slot {{{min(unknown)}}}.")
        if unused := set(names) - used:
            raise table.fault("signs", f"{{{min(unused)}}} is not used, so its word would be lost.")
        yield Template(text, parts, tokens)


def _parts(text: str, table: _Section) -> Iterator[Placeholder | str]:
    for piece in re.split(r"(\{[^{}]*\})", text):
        if slot := _SLOT.fullmatch(piece):
            kinds = slot[2].casefold().split("|") if slot[2] else []
            yield Placeholder(slot[1], frozenset(map(str.strip, kinds)), bool(slot[3]))
        elif "{" in piece or "}" in piece:
            raise table.fault("text", "a slot is written as {name}, {name:topic} or {name:topic+}.")
        elif re.search(r"[,;?!、。，；？！]", piece):
            raise table.fault(
                "text", "a template lies within one clause, so it has no punctuation."
            )
        elif key := key_of(piece):
            yield key
