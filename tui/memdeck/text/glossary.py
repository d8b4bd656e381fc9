"""Common words of software work in English and Chinese, so that a search crosses the two."""

from functools import cache
from pathlib import Path

from memdeck.text.terms import narrow, terms

_GLOSSARY = Path(__file__).with_name("glossary.txt")


def translations(text: str) -> dict[str, str]:
    """Map each translation of a word in the text to that word."""
    stems = set(terms(text))
    folded = narrow(text).casefold()
    found: dict[str, str] = {}
    for english, chinese in _rows():
        for word in chinese:
            if word in text:
                found |= dict.fromkeys(english, word)
        for word in english:
            # Stemming leaves a word's first two letters, and most words fail on those.
            if word[:2] in folded and stems.issuperset(terms(word)):
                found |= dict.fromkeys(chinese, word)
    return found


@cache
def _rows() -> list[tuple[list[str], list[str]]]:
    """Return the English and the Chinese words of each line."""
    rows = []
    for line in _GLOSSARY.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            english = [word for word in line.split() if word.isascii()]
            chinese = [word for word in line.split() if not word.isascii()]
            rows.append((english, chinese))
    return rows
