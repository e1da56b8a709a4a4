"""The columns that a lexicon's table can have, and the words for yes and no in them."""

import unicodedata

# Each column, with the other headings that mean the same. Case, punctuation and plurals are
# ignored. List every new column here, so that headings close to it are read or reported.
COLUMNS: dict[str, tuple[str, ...]] = {
    "gloss": ("id gloss",),
    "file": ("file name", "clip file"),
    "in": ("in point", "clip in", "in time", "time in"),
    "out": ("out point", "clip out", "out time", "time out"),
    "take": ("take name",),
    "dominant": ("dominant hand",),
    "attempt": (),
    "mend": (),
    "planted": (),
    "hamnosys": (),
    "words": (),
    "reading": (),
    "mouthing": (),
    "language": (),
    "topic": (),
    "anchored": ("anchor",),
    "licence": ("license",),
    "reviewed": (),
    "note": (),
    "origin": (),
    "source": (),
    "credit": (),
}
# Headings that may mean one of our columns, or something else. They are reported, not read.
LIKE = {
    "file": ("path", "clip", "motion", "animation"),
    "in": ("start", "begin", "from", "start time", "begin time", "start frame", "onset"),
    "out": ("end", "stop", "to", "end time", "end frame", "offset"),
    "dominant": ("hand", "handedness"),
    "words": ("meaning", "synonym", "keyword", "translation"),
    "topic": ("category", "theme"),
}
SECONDS = ("in", "out")

# With the words that spreadsheets write for TRUE and FALSE in their own languages.
_YES = """yes y true 1 + ✓ ✔ ☑ ja j oui si sí sì sim tak так да ano áno igen kyllä evet wahr vrai
verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz doğru истина істина
はい ○ 〇 是 예 네"""
_NO = """no n false 0 - – — ☐ nein non não nao nee neen nej nei nie ne ні нет nem ei hayır falsch
faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis yanlış ложь хибність
いいえ × 否 아니요 아니오"""
_ANSWERS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.casefold().split(), False)


def yes_or_no(cell: str) -> bool | None:
    """Nothing for an empty cell, or for one such as "pending", which is no plain answer."""
    return _ANSWERS.get(unicodedata.normalize("NFKC", cell).strip().casefold())
