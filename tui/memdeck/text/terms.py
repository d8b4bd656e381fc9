"""Search terms for English and Chinese text, and how rare each is."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from memdeck.text.secret_shapes import is_random

# Kana and the Chinese characters, which are written without spaces. It goes inside `[...]`.
HAN = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U000323af"


def word_set(words: str) -> frozenset[str]:
    """Return the words of a space-separated list."""
    return frozenset(words.split())


STOP_WORDS = word_set("""
    a about also am an and any are as at be been being but by can could did do does for from had
    has have he her here his how i if in into is it its just may me might must my no nor not of on
    onto or our please shall she should so some such than that the their them then there these they
    this those to too us very was we were what when where which while who why will with would you
    your
""")

# These are almost never part of a longer word. 在 and 要 are not listed, because of 在线 and 摘要.
_FUNCTION_WORDS = (
    "我们|你们|他们|这个|那个|这些|那些|一个|一下|什么|怎么|如何|可以|应该|以及|或者|但是|因为|所以"
    "|如果|(?<!目)的|了(?!解)|[吗呢吧啊呀嘛我你他她它这那]"
)
_LONE_PARTICLES = frozenset("是在和与或及也都就把被对从到为要用不有请")
_FOLD_SLICE = 1024
_LONGEST_WORD = 64

COMMON_WORDS = Path(__file__).with_name("common_words.txt")
"""Three lines of terms, the commonest first. `scripts/common_words.py` writes it."""
_RARITY_OF_EACH_LINE = (0.15, 0.4, 0.7)
# Most pairs of Chinese characters are no word, and neighbouring pairs say the same thing twice.
_RARITY_OF_AN_UNLISTED_PAIR = 0.6


def terms(text: str) -> list[str]:
    """Return a text's English stems and pairs of Chinese characters, in order and with repeats."""
    found: list[str] = []
    # Splitting leaves the runs of Chinese at the odd positions.
    pieces = [text] if text.isascii() else _han_runs().split(narrow(text))
    for position, piece in enumerate(pieces):
        if position % 2:
            found += _bigrams(piece)
        else:
            for word in _words().findall(piece):
                found += _word_terms(word[:_LONGEST_WORD])
    return found


def rarity(term: str) -> float:
    """Return how much a term tells: near 0 for an everyday word, and 1 for a name."""
    if len(term) < (3 if term.isdigit() else 2):
        return 0
    return _rarities().get(term, 1 if term.isascii() else _RARITY_OF_AN_UNLISTED_PAIR)


def narrow(text: str) -> str:
    """Turn full-width forms into plain ones, by NFKC.

    It works in slices, because NFKC takes quadratic time on a long run of combining marks.
    """
    if text.isascii():
        return text
    return "".join(
        unicodedata.normalize("NFKC", text[start : start + _FOLD_SLICE])
        for start in range(0, len(text), _FOLD_SLICE)
    )


def stem(word: str) -> str:
    """Remove a lower-case word's inflection, so that `caches`, `cached` and `caching` agree."""
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return word
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    if word.endswith(("ing", "ed")) and not word.endswith("eed"):
        root = word[:-3] if word.endswith("ing") else word[:-2]
        if len(root) > 1 and not set(root).isdisjoint("aeiouy"):
            if len(root) > 3 and root[-1] == root[-2] and root[-1] not in "flsz":
                return root[:-1]  # As in "running".
            return root + "e" if _keeps_e(root) else root
    return word[:-1] if word.endswith("e") and not _keeps_e(word[:-1]) else word


def _keeps_e(root: str) -> bool:
    """Tell whether a final e separates two short words, such as `note` and `not`."""
    if len(root) != 3:
        return len(root) < 3
    return root[0] not in "aeiou" and root[1] in "aeiou" and root[2] not in "aeiouwxy"


@lru_cache(maxsize=4096)
def _word_terms(word: str) -> tuple[str, ...]:
    """Return a word's stem. An identifier such as `getUser` gives itself and its parts."""
    whole = word.casefold().strip("_")
    if whole.endswith(("n't", "n’t")):
        return ()
    if "'" in word or "’" in word:
        return _word_terms(re.split("['’]", word)[0])
    if is_random(word):  # The pieces of a hash or a key are no words.
        return (whole,)
    parts = [part.casefold() for part in _boundaries().split(word) if part]
    stems = [stem(part) for part in parts if part not in STOP_WORDS]
    return (whole, *stems) if len(parts) > 1 else tuple(stems)


def _bigrams(run: str) -> list[str]:
    found: list[str] = []
    for piece in _function_words().split(run):
        if len(piece) > 1:
            found += map("".join, pairwise(piece))
        elif piece and piece not in _LONE_PARTICLES:
            found.append(piece)
    return found


@cache
def _rarities() -> dict[str, float]:
    lines = COMMON_WORDS.read_text(encoding="utf-8").splitlines()
    rarities: dict[str, float] = {}
    for value, line in zip(_RARITY_OF_EACH_LINE, lines, strict=True):
        rarities.update(dict.fromkeys(line.split(), value))
    return rarities


# The patterns are compiled on first use, since wide ranges take milliseconds.
@cache
def _han_runs() -> re.Pattern[str]:
    return re.compile(f"([{HAN}]+)")


@cache
def _words() -> re.Pattern[str]:
    return re.compile(r"\w+(?:[-.'’]\w+)*(?:\+\+|#(?!\d))?")


@cache
def _boundaries() -> re.Pattern[str]:
    return re.compile(
        r"[-_]|(?<!\d)\.|\.(?!\d)|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})",
    )


@cache
def _function_words() -> re.Pattern[str]:
    return re.compile(_FUNCTION_WORDS)
