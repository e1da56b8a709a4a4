"""Files as accidents leave them."""

import re

_ODD = (
    b"",
    b"-1",
    b"0",
    b"1e99",
    b"nan",
    b"9" * 30,
    b"\xff",
    b"\0",
    b'"',
    b"}",
    b"[",
    b"%",
    b"<HOLD>",
)


def damaged(data, chance):
    """The data with a few words replaced by odd ones or by others of it, or cut short."""
    words = re.findall(rb"[\w.]+|[^\w.]", data)
    for _ in range(chance.randint(1, 3)):
        words[chance.randrange(len(words))] = chance.choice(chance.choice((_ODD, words)))
    return b"".join(words[: chance.randrange(len(words)) if chance.random() < 0.1 else None])
