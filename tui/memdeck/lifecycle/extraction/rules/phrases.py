"""The lists in `phrases.toml`, as patterns."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_CLAUSE_START = r"(?:^|(?<=[,;:，；：、—(（])|(?<=[^\x00-\x7f] )|(?<=- ))[\s*]*"
_NOTHING = re.compile("(?!)")


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _folding() -> dict[int, int]:
    pairs = (*_data()["traditional"].split(), "’'")
    capitals = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
    return capitals | {ord(pair[0]): ord(pair[1]) for pair in pairs}


def fold(text: str) -> str:
    """In lower case and Simplified characters. Each character keeps its place."""
    return text.translate(_folding())


class Phrases:
    """Compiling every list would double a hook's time, so one waits for a text that may match."""

    def __init__(self, table: str, name: str, *, opens_clause: bool = False) -> None:
        listed = re.split(r", |\n", _data()[table][name].strip())
        self._phrases, self._opens_clause = sorted(listed, key=len, reverse=True), opens_clause
        self._compiled: re.Pattern[str] | None = None

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._for(text).search(text, start)

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._for(text).match(text, start)

    def split(self, text: str, most: int = 0) -> list[str]:
        return self._for(text).split(text, most)

    @property
    def any_of(self) -> str:
        english = "|".join(_pattern(p) for p in self._phrases if p[0].isascii())
        chinese = "|".join(_pattern(p) for p in self._phrases if not p[0].isascii())
        return rf"(?:(?<![a-z'_-])(?:{english or '(?!)'})(?![a-z'_-])|{chinese or '(?!)'})"

    def _for(self, text: str) -> re.Pattern[str]:
        if self._compiled is None and any(_has_words_of(p, text) for p in self._phrases):
            whole = self.any_of
            if self._opens_clause:
                whole = f"{_CLAUSE_START}{filler().pattern}(?P<cue>{whole})"
            self._compiled = re.compile(whole)
        return self._compiled or _NOTHING


def _has_words_of(phrase: str, text: str) -> bool:
    text = text.replace("'", "")
    words = phrase.replace("…", " ").split()
    return all(any(choice in text for choice in word.split("/")) for word in words)


def _pattern(phrase: str) -> str:
    words = (f"(?:{word.replace('/', '|')})" if "/" in word else word for word in phrase.split())
    spelled = re.sub(r"\b(don|shouldn|i|we|that|let)(t|m|re|s)\b", r"\1'?\2", " ".join(words))
    return spelled.replace("…", r"\b.{1,30}?\b" if phrase[0].isascii() else ".{0,20}?")


@cache
def anywhere(name: str) -> Phrases:
    return Phrases("anywhere", name)


@cache
def opening(name: str) -> Phrases:
    """Matches at the start of a clause, after any filler. The group `cue` is the phrase itself."""
    return Phrases("opening", name, opens_clause=True)


@cache
def filler() -> re.Pattern[str]:
    return re.compile(rf"(?:{Phrases('opening', 'filler').any_of}[\s,:，：]*){{0,3}}")


@cache
def whole(name: str) -> Phrases:
    return Phrases("whole", name)
