"""Making users' text safe to show on a terminal."""

import unicodedata
from collections.abc import Sequence

from memdeck.text.secrets import mask

_JOINER = "\u200d"
_LONGEST_SECRET = 2000
_HIDDEN = ("Cc", "Cf", "Cs", "Zl", "Zp")


def visible(text: str) -> str:
    """Return the text as one line, in which control and undecodable characters can be seen."""
    if text.isprintable():
        return text
    return "".join(_show(text, index) for index in range(len(text)))


def hides(text: str, index: int) -> bool:
    """Tell whether this character has no glyph, and is no part of an emoji or a word."""
    char = text[index]
    if char == _JOINER and index and unicodedata.category(text[index - 1]) in ("So", "Sk", "Mn"):
        return False
    # Persian and the scripts of India spell with these.
    if char in "\u200c\u200d" and index and "\u0600" <= text[index - 1] <= "\u0dff":
        return False
    return unicodedata.category(char) in _HIDDEN


def _show(text: str, index: int) -> str:
    char = text[index]
    if char.isprintable() or not hides(text, index):
        return char
    if char == "\n":
        return "↵"
    if char == "\t":
        return "  "
    code = ord(char)
    if code < 0x20:
        return chr(0x2400 + code)
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02x}"
    return f"<U+{code:04X}>"


def excerpt(text: str, length: int = 60) -> str:
    """Return the start of a text, on one line and with its secrets masked, to quote it."""
    # Masking comes first, because a key that is cut short is no longer recognised.
    start = mask(text[: 4 * length + _LONGEST_SECRET])
    line = " ".join(start[: 4 * length].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def excerpt_at(text: str, parts: Sequence[str], length: int) -> str:
    """Return an excerpt that starts late enough to show the first of `parts`."""
    text = mask(text)
    first = min((text.find(part) for part in parts if part in text), default=0)
    start = min(first - length // 4, len(text) - length)
    if start <= 0:
        return excerpt(text, length)
    return "…" + excerpt(text[start:], length - 1)
