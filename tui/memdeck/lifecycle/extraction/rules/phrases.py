"""The lists in `phrases.toml`, as patterns. A hook compiles only those that it reaches."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_CLAUSE_START = r"(?:^|(?<=[,;:，；：、—(（])|(?<=[^\x00-\x7f] )|(?<=- ))[\s*]*"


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


def _any_of(table: str, name: str) -> str:
    phrases = sorted(re.split(r", |\n", _data()[table][name].strip()), key=len, reverse=True)
    english = "|".join(_pattern(phrase) for phrase in phrases if phrase[0].isascii())
    chinese = "|".join(_pattern(phrase) for phrase in phrases if not phrase[0].isascii())
    return rf"(?:(?<![a-z'_-])(?:{english or '(?!)'})(?![a-z'_-])|{chinese or '(?!)'})"


def _pattern(phrase: str) -> str:
    words = (f"(?:{word.replace('/', '|')})" if "/" in word else word for word in phrase.split())
    spelled = re.sub(r"\b(don|shouldn|i|we|that|let)(t|m|re|s)\b", r"\1'?\2", " ".join(words))
    return spelled.replace("…", r"\b.{1,30}?\b" if phrase[0].isascii() else ".{0,20}?")


@cache
def anywhere(name: str) -> re.Pattern[str]:
    return re.compile(_any_of("anywhere", name))


@cache
def opening(name: str) -> re.Pattern[str]:
    """Matches at the start of a clause, after any filler. The group `cue` is the phrase itself."""
    return re.compile(f"{_CLAUSE_START}{filler().pattern}(?P<cue>{_any_of('opening', name)})")


@cache
def filler() -> re.Pattern[str]:
    return re.compile(rf"(?:{_any_of('opening', 'filler')}[\s,:，：]*){{0,3}}")


@cache
def whole(name: str) -> re.Pattern[str]:
    return re.compile(_any_of("whole", name))
