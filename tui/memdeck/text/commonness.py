"""How much a search term says. `scripts/common_words.py` writes the list."""

from functools import cache
from pathlib import Path

_BANDS = (0.15, 0.4, 0.7)
# Most pairs of Chinese characters are no word, and neighbouring pairs say the same thing twice.
_UNLISTED_PAIR = 0.6


@cache
def _weights() -> dict[str, float]:
    lines = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8").splitlines()
    return {
        term: weight for weight, line in zip(_BANDS, lines, strict=True) for term in line.split()
    }


def rarity(term: str) -> float:
    """From near 0 for an everyday word, to 1 for a name."""
    if len(term) < (3 if term.isdigit() else 2):
        return 0
    return _weights().get(term, 1 if term.isascii() else _UNLISTED_PAIR)
