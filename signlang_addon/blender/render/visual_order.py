"""A label as Blender's text drawing needs it: that goes left to right, a character at a time."""

import re
import unicodedata

from ...support.errors import SignLangError

# Scripts whose letters change order or merge, which only a font's own shaping rules can do.
_UNSHAPED = re.compile(
    "[\u0700-\u074f\u07c0-\u07ff\u0900-\u0dff\u0f00-\u109f\u1780-\u18af\ua980-\ua9df]"
)
# The bidirectional classes that the library refuses: isolates, which are invisible, and none.
_REFUSED = ("LRI", "RLI", "FSI", "PDI", "")


def needs_shaping(text: str) -> bool:
    """Whether `visual` leaves it looking wrong. An Arabic letter that is shaped has a form's name."""
    names = (unicodedata.name(letter, "") for letter in visual(text))
    return bool(_UNSHAPED.search(text)) or any(
        name.startswith("ARABIC LETTER") and not name.endswith("FORM") for name in names
    )


def visual(text: str) -> str:
    """Arabic letters joined, and right-to-left text reversed."""
    if not any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text):
        return text
    try:
        from arabic_reshaper import ArabicReshaper
        from bidi.algorithm import get_display  # in pure Python, so the extension can carry it
    except ImportError as error:
        raise SignLangError(
            f"To burn in the gloss {text}, run: pip install arabic-reshaper python-bidi"
        ) from error
    text = "".join(own for own in text if unicodedata.bidirectional(own) not in _REFUSED)
    reshaper = ArabicReshaper({"delete_harakat": False})
    return get_display(reshaper.reshape(unicodedata.normalize("NFC", text)))
