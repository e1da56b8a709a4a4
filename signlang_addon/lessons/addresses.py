"""The addresses of lessons and topics, which outlive corrections to the tables.

A word's address is its gloss, and a sentence's is its text in plain letters. Each lesson also has
`former` addresses, which pass from one catalogue to the next. They are kept as checksums, so that
text which the teacher has taken out is no longer published.
"""

import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import count
from typing import Any

About = dict[str, Any]  # a lesson's entry in the catalogue

_LONGEST = 48  # characters of a sentence's address
_CORRECTED = 0.8  # how alike two texts are if one is a correction of the other
_CUT_OFF = ".*_-"  # what messengers take off the end of a link


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def give_addresses(
    words: Sequence[About], sentences: Sequence[About], earlier: Mapping[str, Any]
) -> dict[str, object]:
    """Set each sentence's `id` and each lesson's `former` addresses.

    Return the catalogue's `topics` with theirs, and the addresses of lessons that are `absent`.
    """
    old_words, old_sentences = earlier.get("words", ()), earlier.get("sentences", ())
    word_pairs = _paired(words, old_words, [_fields("name"), _fields("clip")])
    keys = [_fields("name", "meaning"), _fields("name"), _fields("meaning", "signs")]
    pairs = _paired(sentences, old_sentences, keys, similar=True)
    _name_sentences(sentences, pairs)
    for new, old in (*word_pairs, *pairs):
        handed_out = [old["id"], old["id"].rstrip(_CUT_OFF)] * (old["id"] != new["id"])
        new["former"] = [*old.get("former", ()), *map(checksum, handed_out)]
    # A lesson that a fault kept out of one run has its addresses again when it comes back.
    absent, paired = dict(earlier.get("absent", {})), {id(old) for _, old in (*word_pairs, *pairs)}
    for old in (*old_words, *old_sentences):
        if id(old) not in paired and old.get("former"):
            absent[str(checksum(old["name"]))] = old["former"]
    for lesson in (lesson for lesson in (*words, *sentences) if "former" not in lesson):
        lesson["former"] = absent.pop(str(checksum(lesson["name"])), [])
    # Format 1 went by the whole text, with a number on a second line for a repeated one.
    inherited, seen = {own for new, _ in pairs for own in new["former"]}, Counter[str]()
    for sentence in sentences:
        seen[name := sentence["name"]] += 1
        whole = name if seen[name] == 1 else f"{name}\n{seen[name]}"
        own = [checksum(whole), checksum(whole.rstrip(_CUT_OFF))]
        sentence["former"] = [*sentence["former"], *(set(own) - inherited)]
    for lesson in (*words, *sentences):
        if former := sorted(set(lesson.pop("former"))):
            lesson["former"] = former
    topics = _topics([*words, *sentences], [*word_pairs, *pairs], earlier.get("topics", ()))
    return {"topics": topics, "absent": absent}


def _plain(text: str) -> str:
    """Letters and digits joined by hyphens, which no messenger cuts short."""
    text = unicodedata.normalize("NFC", text.lower().replace("'", "").replace("’", ""))
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return "-".join(kept.split())[:_LONGEST].rstrip("-") or "sentence"


def _name_sentences(sentences: Sequence[About], pairs: Sequence[tuple[About, About]]) -> None:
    """Of sentences that read the same, each keeps the number that it had."""
    for new, old in pairs:
        plain = _plain(new["name"])
        if plain == _plain(old["name"]) and plain in (old["id"], old["id"].rpartition("-")[0]):
            new["id"] = old["id"]
    # An address that leads, or once led, to one sentence is not given to another.
    owners = {checksum(one["name"].rstrip(_CUT_OFF)): one for one in sentences[::-1]}
    for new, old in pairs:
        owners |= dict.fromkeys([*old.get("former", ()), checksum(old["id"])], new)
    for sentence in (one for one in sentences if "id" not in one):
        plain = _plain(sentence["name"])
        names = (f"{plain}-{number}" if number > 1 else plain for number in count(1))
        sentence["id"] = next(
            name for name in names if owners.setdefault(checksum(name), sentence) is sentence
        )


def _fields(*names: str) -> Callable[[About], Hashable]:
    return lambda about: repr([about.get(name) for name in names])


def _paired(
    new: Sequence[About],
    old: Sequence[About],
    keys: Sequence[Callable[[About], Hashable]],
    similar: bool = False,
) -> list[tuple[About, About]]:
    """Each lesson with its earlier self: by each key in turn, and then by a `similar` text."""
    pairs: list[tuple[About, About]] = []

    def left(lessons: Sequence[About], side: int) -> list[About]:
        taken = {id(pair[side]) for pair in pairs}
        return [about for about in lessons if id(about) not in taken]

    for key in keys:
        groups: dict[Hashable, tuple[list[About], list[About]]] = defaultdict(lambda: ([], []))
        for side, lessons in enumerate((new, old)):
            for about in left(lessons, side):
                groups[key(about)][side].append(about)
        for now, before in groups.values():
            if len(now) == len(before) == 1 or len({one["name"] for one in now + before}) == 1:
                pairs += zip(now, before, strict=False)
    unpaired = {about["name"]: about for about in left(new, 0)}
    for about in left(old, 1) if similar else ():
        for name in get_close_matches(about["name"], unpaired, 1, _CORRECTED):
            pairs.append((unpaired.pop(name), about))
    return pairs


def _topics(
    lessons: Sequence[About], pairs: Sequence[tuple[About, About]], earlier: Sequence[About]
) -> list[About]:
    """A topic that is gone leads to the one that has most of its lessons now."""
    topics = {about["topic"]: set[int]() for about in lessons if "topic" in about}

    def heirs(topic: str) -> Iterator[str]:
        return (new["topic"] for new, old in pairs if old.get("topic") == topic and "topic" in new)

    for topic in earlier:
        name = topic["id"]
        if name in topics:
            topics[name].update(topic["former"])
        else:
            for heir, _ in Counter(heirs(name)).most_common(1):
                topics[heir].update([*topic["former"], checksum(name)])
    return [{"id": name, "former": sorted(former)} for name, former in topics.items()]
