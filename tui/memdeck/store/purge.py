"""What a purge erases, and how it is recognised: in memdeck's copies, and later in old chats.

`lifecycle/erasing.py` carries a purge out.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from memdeck.store.state import Records, State
from memdeck.text.terms import narrow

_DISTINCTIVE_CHARS = 40
_BULLET_AND_LABEL = r"^(?:[-*+] )?(?:[^:]{1,60}: )?"
_METADATA = r"(?: \(.{1,12}\))?(?: <!--.*-->)?$"
_PURGED = Records("purged", 5000, float)
"""When a text was purged, by its length and checksum.

A checksum of 32 bits can confirm a guess, but cannot give a text back.
"""
_END_PUNCTUATION = " .。!;"
# Every character but a letter or digit that continues an ASCII word.
_START = re.compile(r"(?<![a-z0-9])\S|[^\sa-z0-9]")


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


def note_purged(state: State, texts: Iterable[str]) -> None:
    """Record that some texts were purged, without keeping them."""
    plain = {folded(text).rstrip(_END_PUNCTUATION) for text in texts} - {""}
    state.shared.put(_PURGED, {f"{len(text)} {_checksum(text)}": time.time() for text in plain})


class Purged:
    """The purges so far, in any project."""

    def __init__(self, state: State) -> None:
        self._times: dict[int, dict[int, float]] = defaultdict(dict)
        for key, at in state.shared.all(_PURGED).items():
            if found := re.fullmatch(r"(\d+) (\d+)", key):
                self._times[int(found[1])][int(found[2])] = at

    def covers(self, text: str, said_at: float) -> bool:
        """Return whether a text holds something that was purged after it was said."""
        if not self._times:
            return False
        text = folded(text)
        starts = [found.start() for found in _START.finditer(text)]
        for length, times in self._times.items():
            for start in starts:
                if start + length > len(text):
                    break
                if times.get(_checksum(text[start : start + length]), -1) >= said_at:
                    return True
        return False


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="surrogatepass"))
