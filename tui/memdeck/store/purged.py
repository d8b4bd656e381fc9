"""Recognising a purged text in an old chat, without keeping the text."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable
from zlib import crc32

from memdeck.store.purge import folded
from memdeck.store.state import Records, State

_PURGED = Records("purged", 5000, float)
"""When a text was purged, by its length and checksum.

A checksum of 32 bits can confirm a guess, but cannot give a text back.
"""
_END_PUNCTUATION = " .。!;"
# Every character but a letter or digit that continues an ASCII word.
_START = re.compile(r"(?<![a-z0-9])\S|[^\sa-z0-9]")


def note_purged(state: State, texts: Iterable[str]) -> None:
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
