"""Users' text, made harmless for a terminal or a plot."""

import unicodedata

_DIRECTION_MARKS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_UNPRINTABLE = ("Cc", "Cs", "Zl", "Zp")  # Cs: the bytes of a file name that is not UTF-8


def visible(text: object) -> str:
    """Text on one line, with control characters spelt out so that no terminal acts on them."""
    return "".join(
        ascii(character)[1:-1]
        if character in _DIRECTION_MARKS or unicodedata.category(character) in _UNPRINTABLE
        else character
        for character in str(text)
    )
