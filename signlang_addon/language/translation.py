"""Draft notation from ordinary text, and account for every word of it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..lexicon.entries import Lexicon
from ..support.errors import SignLangError
from .rules import SPAN_END, Placeholder, Rules, is_span_mark, notation_of
from .segmentation import QUESTION_PARTICLE, Word, continues, segment
from .templates import FilledTemplate, fill, fit_at
from .text import sentences
from .vocabulary import How, Meaning, vocabulary_of

MAX_CHARACTERS = 10_000
_MAX_FAULTS = 10
_REMEDY = "Reword the text, or add to the lexicon's words or to rules.toml."


@dataclass(frozen=True)
class Accounted:
    text: str  # the word or phrase, as it was written
    how: How
    result: str  # its notation, or the reason for leaving it out


@dataclass(frozen=True)
class Draft:
    notation: str
    account: tuple[Accounted, ...]  # in the order of the text

    @property
    def losses(self) -> str:
        """The words that were spelled or left out, in one line."""
        lost = (word for word in self.account if word.how in ("spelled", "left out"))
        return "; ".join(f"{word.text}: {word.how} ({word.result})" for word in lost)


class _WordGroup(NamedTuple):
    """A word, or all the words of a template. No span begins or ends inside one."""

    words: Sequence[Word]
    tokens: Sequence[str]


def translate(text: str, lexicon: Lexicon, rules: Rules) -> Draft:
    """A draft for a person to edit. A word that nothing accounts for is an error."""
    if len(text) > MAX_CHARACTERS:
        raise SignLangError(f"The text is longer than the limit of {MAX_CHARACTERS:,} characters.")
    drafter = _Drafter(text, lexicon, rules)
    tokens: list[str] = []
    pause = ""
    for sentence in sentences(text, rules.abbreviations):
        clauses = [segment(clause.atoms, drafter.vocabulary) for clause in sentence]
        phrased = [list(drafter.phrases(words)) for words in clauses]
        questions = _questions(phrased, sentence[-1].ending, rules)
        for phrases, question in zip(phrased, questions, strict=True):
            if signs := _span(question, _negated(phrases, rules)):
                tokens += [pause, *signs] if tokens else signs
                pause = ","
        pause = "."
    if drafter.faults:
        faults = "\n".join(list(drafter.faults.values())[:_MAX_FAULTS])
        raise SignLangError(f"{faults} {_REMEDY}")
    if not tokens:
        cause = "every word of it is left out" if drafter.account else "it has no words"
        raise SignLangError(f"The text gives no signs: {cause}.")
    return Draft(notation_of(tokens), tuple(drafter.account))


class _Drafter:
    """Turns words into notation, and keeps the account and the faults."""

    def __init__(self, text: str, lexicon: Lexicon, rules: Rules) -> None:
        self.text, self.rules, self.vocabulary = text, rules, vocabulary_of(lexicon, rules)
        self.account: list[Accounted] = []
        self.faults: dict[int, str] = {}

    def phrases(self, words: Sequence[Word]) -> Iterator[_WordGroup]:
        index = 0
        while index < len(words):
            if fit := fit_at(words, index, self.text, self.rules):
                yield _WordGroup(words[index : fit.end], self._template(fit, words, index))
                index = fit.end
                continue
            word, index = words[index], index + 1
            while (
                index < len(words)
                and continues(word, words[index])
                and not fit_at(words, index, self.text, self.rules)
            ):
                word, index = Word(word.atoms + words[index].atoms, None), index + 1
            meaning = word.meaning or self._spelled(word)
            if not meaning.tokens and index > 1 and self._is_a_letter(word):
                meaning = self._spelled(word, always=True)
            self._record(word, meaning)
            yield _WordGroup([word], meaning.tokens)

    def _is_a_letter(self, word: Word) -> bool:
        """A lone capital within a clause, as in "vitamin A", is no article."""
        written = word.written(self.text)
        return len(written) == 1 and written.isupper() and not self.text.isupper()

    def _record(self, word: Word, meaning: Meaning) -> None:
        result = notation_of(meaning.tokens) or meaning.reason
        self.account.append(Accounted(word.written(self.text), meaning.how, result))

    def _spelled(self, word: Word, always: bool = False) -> Meaning:
        written, start = word.written(self.text), word.atoms[0].start
        try:
            return self.vocabulary.spelled(written, always)
        except SignLangError as error:
            self.faults[start] = (
                f"'{written[:60]}', at character {start + 1}, has no sign or rule and cannot be "
                f"spelled: {error}"
            )
            return Meaning("spelled")

    def _template(self, fit: FilledTemplate, words: Sequence[Word], start: int) -> list[str]:
        own = {index: words[index].meaning for index in range(start, fit.end)}

        def signs(index: int, spell: bool) -> tuple[str, ...]:
            meaning = own[index]
            if spell or not (meaning and meaning.tokens):
                meaning = own[index] = self._spelled(words[index], spell)
            return meaning.tokens

        filled = fill(fit, signs)
        where = f"template '{fit.template.text}'"
        tokens = self.vocabulary.checked(tuple(token for token, _ in filled), where)
        parts = zip(fit.template.parts, fit.indices, strict=True)
        fixed = {taken[0]: taken for part, taken in parts if not isinstance(part, Placeholder)}
        index = start
        while index < fit.end:
            taken = fixed.get(index, (index,))
            given = tuple(
                token for token, owner in filled if owner == index and not is_span_mark(token)
            )
            # Fixed words that give their own sign anyway, as "name is" does, count as signed.
            giving = [m for at in taken if (m := own[at]) and (m.tokens or len(taken) == 1)]
            meaning = giving[0] if len(giving) == 1 and all(own[at] for at in taken) else None
            if not meaning or meaning.tokens != given:
                meaning = Meaning("replaced" if given else "left out", given, f"by the {where}")
            self._record(Word(sum((words[at].atoms for at in taken), ()), None), meaning)
            index += len(taken)
        return list(tokens)


def _has(words: Sequence[Word], listed: Collection[str]) -> bool:
    """Whether any word is listed. "not yet" matches "not", but 不错 does not match 不."""
    return any(
        key in listed or any(len(atom) > 1 and atom in listed for atom in key.split())
        for word in words
        for key in word.keys
    )


def _questions(phrased: Sequence[Sequence[_WordGroup]], ending: str, rules: Rules) -> list[str]:
    """For each clause of a sentence, its kind of question, or nothing."""
    kinds = []
    for phrases in phrased:
        words = [word for phrase in phrases for word in phrase.words]
        last = words[-1].meaning
        particle = bool(last and last.reason == QUESTION_PARTICLE)
        # People often type no final mark. A full stop, though, says that nothing is asked.
        if ending in ("?", "") and words[0].keys[0] in rules.question_openers:
            command = not ending and _has(words[:2], rules.negations)  # "Do not go"
            kinds.append("" if command else "q")
        elif particle or ending == "?":
            kinds.append("whq" if _has(words, rules.wh_words) else "q" if particle else "")
        else:
            unmarked = not ending and _has([words[0], words[-1]], rules.wh_words)
            kinds.append("whq" if unmarked else "")
    signed = [at for at, phrases in enumerate(phrased) if any(p.tokens for p in phrases)]
    # A clause with no signs, such as the tag of "Deaf, are you?", cannot carry the face.
    if signed and (ending == "?" or any(kinds)) and not any(kinds[at] for at in signed):
        kinds[signed[-1]] = "q"
    return kinds


def _negated(phrases: Sequence[_WordGroup], rules: Rules) -> list[str]:
    """A clause's notation, with a span over what it denies."""
    signed = [at for at, phrase in enumerate(phrases) if phrase.tokens]
    denied: set[int] = set()
    for at, phrase in enumerate(phrases):
        if _has(phrase.words, rules.negations):
            before, after = [n for n in signed if n <= at], [n for n in signed if n >= at]
            scopes = {"after": after or before[-1:], "word": before[-1:] or after[:1]}
            denied.update(scopes.get(rules.negation_scope, signed))
    tokens: list[str] = []
    span: list[str] = []
    for at in signed:
        if at in denied:
            span += phrases[at].tokens
        else:
            tokens += [*_span("neg", span), *phrases[at].tokens]
            span = []
    return tokens + _span("neg", span)


def _span(kind: str, tokens: list[str]) -> list[str]:
    return [f"[{kind}:", *tokens, SPAN_END] if kind and tokens else tokens
