"""What a purge erases, and how a copy of it is recognised."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memdeck.text.terms import narrow

_DISTINCTIVE_CHARS = 40
_BULLET_AND_LABEL = r"^(?:[-*+] )?(?:[^:]{1,60}: )?"
_METADATA = r"(?: \(.{1,12}\))?(?: <!--.*-->)?$"


class Purge(NamedTuple):
    """Case, width and spacing do not count."""

    texts: tuple[str, ...] = ()
    """Entries. A copy holds one as whole words, so purging "two" spares "network"."""
    fragments: tuple[str, ...] = ()
    """Keywords and secrets, which count wherever they stand."""
    paths: tuple[str, ...] = ()
    """Files whose whole history goes."""
    whole: bool = False
    """A short entry counts only alone, so that purging "Use pnpm" spares "Never use pnpm"."""

    def is_in(self, *texts: str) -> bool:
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
        start, end = (bool(re.match(r"\w", char, re.ASCII)) for char in (text[0], text[-1]))
        return r"\b" * start + re.escape(text) + r"\b" * end

    choices = [
        *map(as_words, filter(None, map(folded, texts))),
        *map(re.escape, filter(None, map(folded, fragments))),
    ]
    return re.compile("|".join(choices) or "(?!)", re.ASCII)
