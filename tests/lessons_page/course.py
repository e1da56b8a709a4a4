"""The words and sentences of the site that these tests visit."""

import signlang

MARKUP = '<b>&"'
ATTIC = "</script><img src=x> $title 50% #1"
QUESTION = "[whq: NAME fs-AB] HOUSE@left IX:HOUSE"
SETTINGS = signlang.Settings(fps=25, hand="left")
WORDS = [
    ("gloss", "file", "words", "reading", "topic", "reviewed", "origin", "licence", "credit"),
    ("A", "", "", "", "alphabet", "no", "model-made", "CC0-1.0"),
    ("B", "", "", "", "alphabet"),
    ("NAME", "", "name; house name", "ナマエ", "people", "yes"),
    ("HOUSE", "", "café", "", "places", "not yet", "", "CC-BY-4.0", "An archive"),
    ("MOTHER", "", "mother; mum", "", "people"),
    ("FATHER", "", "father", "", "people"),
    ("PARENT", "MOTHER.sign", "parent", "", "people"),
    ("GIVE", "", "give"),
    ("J", "", "", "", "alphabet"),
    (MARKUP, "A.sign", ATTIC, "", MARKUP, "", "", ATTIC),
]
SENTENCES = [
    ("text", "sentence", "topic", "note"),
    ("Whose?", QUESTION, "places", ""),
    (ATTIC, MARKUP, "", MARKUP),
    ("I give my mother a house.", "MOTHER HOUSE me-GIVE-you", "people", ""),
    ("You give me a house.", "MOTHER HOUSE you-GIVE-me", "", ""),
]
