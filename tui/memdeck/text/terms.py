"""Search terms for English and Chinese text."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

# Scripts written without spaces: kana and the Chinese ideographs. A character-class body.
HAN = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U000323af"


def word_set(words: str) -> frozenset[str]:
    """The words of a space-separated list."""
    return frozenset(words.split())


STOP_WORDS = word_set("""
    a about also am an and any are as at be been being but by can could did do does for from had
    has have he her here his how i if in into is it its just may me might must my no nor not of on
    onto or our please shall she should so some such than that the their them then there these they
    this those to too us very was we were what when where which while who why will with would you
    your
""")

# Only what is almost never part of a longer word: 在, 是 or 要 would cut 在线 and 摘要 apart.
_FUNCTION_WORDS = (
    "我们|你们|他们|这个|那个|这些|那些|一个|一下|什么|怎么|如何|可以|应该|以及|或者|但是|因为|所以"
    "|如果|(?<!目)的|了(?!解)|[吗呢吧啊呀嘛我你他她它这那]"
)
_LONE_PARTICLES = frozenset("是在和与或及也都就把被对从到为要用不有请")
_FOLD_SLICE = 1024
_LONGEST_WORD = 64


def terms(text: str) -> list[str]:
    """The terms of `text` for ranking, in order and with repeats."""
    found: list[str] = []
    for at, piece in enumerate([text] if text.isascii() else _han_runs().split(narrow(text))):
        if at % 2:
            found += _bigrams(piece)
        else:
            for word in _words().findall(piece):
                found += _word_terms(word[:_LONGEST_WORD])
    return found


def narrow(text: str) -> str:
    """NFKC, in slices because it is quadratic in a run of combining marks."""
    if text.isascii():
        return text
    return "".join(
        unicodedata.normalize("NFKC", text[start : start + _FOLD_SLICE])
        for start in range(0, len(text), _FOLD_SLICE)
    )


def stem(word: str) -> str:
    """A lower-case English word without its inflection: `caches`, `cached` and `caching` agree."""
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return word
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    if word.endswith(("ing", "ed")) and not word.endswith("eed"):
        root = word[: -3 if word.endswith("g") else -2]
        if len(root) > 1 and not set(root).isdisjoint("aeiouy"):
            if len(root) > 3 and root[-1] == root[-2] and root[-1] not in "flsz":
                return root[:-1]
            return root + "e" if _keeps_e(root) else root
    return word[:-1] if word.endswith("e") and not _keeps_e(word[:-1]) else word


def _keeps_e(root: str) -> bool:
    """Whether a final e tells two short words apart, as in `note` and `not`, `pipe` and `pip`."""
    if len(root) != 3:
        return len(root) < 3
    return root[0] not in "aeiou" and root[1] in "aeiou" and root[2] not in "aeiouwxy"


@lru_cache(maxsize=16384)
def _word_terms(word: str) -> tuple[str, ...]:
    whole = word.casefold().strip("_")
    if whole.endswith(("n't", "n’t")):
        return ()
    if "'" in word or "’" in word:
        return _word_terms(re.split("['’]", word)[0])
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


# Compiled on first use: wide character ranges take milliseconds.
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
