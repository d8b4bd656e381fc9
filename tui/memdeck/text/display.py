"""The one gate between users' text and a terminal."""

import unicodedata
from collections.abc import Sequence

_JOINERS = "\u200d"
_HIDDEN = ("Cc", "Cf", "Cs", "Zl", "Zp")


def visible(text: str) -> str:
    """One line in which control, direction and undecodable characters can be seen."""
    if text.isprintable():
        return text
    return "".join(_show(text, index) for index in range(len(text)))


def hides(text: str, index: int) -> bool:
    """Whether this character has no glyph of its own, and is no part of an emoji or a word."""
    char = text[index]
    if char in _JOINERS and index and unicodedata.category(text[index - 1]) in ("So", "Sk", "Mn"):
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
    """The start of a text, on one line, for quoting in a message."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def excerpt_at(text: str, parts: Sequence[str], length: int) -> str:
    """An excerpt that reaches the first of some parts."""
    at = min((place for part in parts if (place := text.find(part)) >= 0), default=0)
    start = min(at - length // 4, len(text) - length)
    return excerpt(text, length) if start <= 0 else "…" + excerpt(text[start:], length - 1)
