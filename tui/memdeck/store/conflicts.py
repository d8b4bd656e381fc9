"""The markers that git leaves in a file when a merge stops."""

import re
from typing import Literal

MARKER = re.compile(r"(?:<{7}|\|{7}|>{7})(?: .*)?\r?$|={7}\r?$", re.MULTILINE)
_START = re.compile(r"^<{7}(?: .*)?\r?\n", re.MULTILINE)
_BASE = re.compile(r"^\|{7}(?: .*)?\r?\n", re.MULTILINE)
_MIDDLE = re.compile(r"^={7}\r?\n", re.MULTILINE)
_END = re.compile(r"^>{7}(?: .*)?\r?(?:\n|\Z)", re.MULTILINE)


def markers(text: str) -> list[int]:
    """List where the marker lines start. `=======` alone only underlines a heading."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return []
    return sorted(
        found.start() for p in (_START, _BASE, _MIDDLE, _END) for found in p.finditer(text)
    )


def resolved(text: str, keep: Literal["both", "ours", "theirs"]) -> str:
    """Return the text with each whole conflict replaced by one side or both."""
    pieces, done = [], 0
    while (
        (start := _START.search(text, done))
        and (end := _END.search(text, start.end()))
        and (middle := _MIDDLE.search(text, start.end(), end.start()))
    ):
        base = _BASE.search(text, start.end(), middle.start()) or middle
        ours, theirs = text[start.end() : base.start()], text[middle.end() : end.start()]
        kept = {"both": ours + theirs, "ours": ours, "theirs": theirs}[keep]
        pieces += [text[done : start.start()], kept]
        done = end.end()
    return "".join(pieces) + text[done:]
