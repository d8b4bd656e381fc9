"""What a purge erases, and how it is recognised in memdeck's copies.

`lifecycle/erasing.py` carries a purge out.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memdeck.text.terms import narrow

_DISTINCTIVE_CHARS = 40
_BULLET_AND_LABEL = r"^(?:[-*+] )?(?:[^:]{1,60}: )?"
_METADATA = r"(?: \(.{1,12}\))?(?: <!--.*-->)?$"


class Purge(NamedTuple):
    """The texts to erase. They match in any case, character width and spacing."""

    texts: tuple[str, ...] = ()
    """Entries. A copy holds one as whole words, so purging "two" spares "network"."""
    fragments: tuple[str, ...] = ()
    """Keywords and secrets, which count wherever they stand."""
    paths: tuple[str, ...] = ()
    """Files whose whole history goes."""
    whole: bool = False
    """A short entry counts only alone, so that purging "Use pnpm" spares "Never use pnpm"."""

    def is_in(self, *texts: str) -> bool:
        """Tell whether any of these texts holds something to erase."""
        pattern = _pattern(self.texts, self.fragments, self.whole)
        return any(pattern.search(folded(text)) for text in texts)

    def with_texts(self, texts: Iterable[str]) -> "Purge":
        return self._replace(texts=tuple(dict.fromkeys((*self.texts, *texts))))


def folded(text: str) -> str:
    return " ".join(narrow(text).casefold().split())


@lru_cache(maxsize=4)
def _pattern(texts: tuple[str, ...], fragments: tuple[str, ...], whole: bool) -> re.Pattern[str]:
    def as_words(text: str) -> str:
        if whole and len(text) < _DISTINCTIVE_CHARS:
            return _BULLET_AND_LABEL + re.escape(text) + _METADATA
        return _word_boundary(text[0]) + re.escape(text) + _word_boundary(text[-1])

    choices = [
        *map(as_words, filter(None, map(folded, texts))),
        *map(re.escape, filter(None, map(folded, fragments))),
    ]
    return re.compile("|".join(choices) or "(?!)", re.ASCII)


def _word_boundary(char: str) -> str:
    return r"\b" if re.match(r"\w", char, re.ASCII) else ""
