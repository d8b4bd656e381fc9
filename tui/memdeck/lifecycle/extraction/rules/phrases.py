"""The lists in `phrases.toml` as patterns, and the questions that those lists alone answer."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_CLAUSE_START = r"(?:^|(?<=[,;:，；：、—(（])|(?<=[^\x00-\x7f] )|(?<=- ))[\s*]*"
_MATCHES_NOTHING = "(?!)"
_NO_BREAK_SPACES = str.maketrans("\u00a0\u2007\u202f", "   ")

_LONGEST_SIGN_OFF = 80
_SEARCHED_CHARS = 1000
# A path, a file, an identifier, a colour, a port or a version.
_NAMES_SOMETHING = r"\w/\w+[/.]|\w\.[a-z]{1,4}\b|[a-z]_[a-z]|#[\da-f]{3}|\d{3}|\d\.\d"
_USE = r"(?:use|用) ?[a-z]+"
_BAN = r"(?:not|never|don't|instead of|rather than|不要?|别|而不是)"
_ONE_NAME_FOR_ANOTHER = (
    rf"(?:{_USE}\W*{_BAN} ?(?:use|用)? ?[a-z]+|{_BAN} ?{_USE}\W+(?:always )?{_USE})\W*$"
)


def is_sign_off(message: str) -> bool:
    """Return whether a message is a farewell, with nothing besides but courtesies."""
    if len(message) > _LONGEST_SIGN_OFF:
        return False
    folded = fold(message)
    if not whole("farewell").search(folded):
        return False
    rest = whole("courtesy").removed_from(whole("farewell").removed_from(folded))
    return re.fullmatch(r"[\s,.!;~，。！；、～…—-]*", rest) is not None


def is_local(text: str) -> bool:
    """Return whether a statement speaks of this project, or names something in it."""
    folded = fold(text[:_SEARCHED_CHARS])
    return bool(anywhere("local").search(folded) or re.search(_NAMES_SOMETHING, folded))


def is_personal(text: str) -> bool:
    """Return whether a statement clearly holds for the person in every project.

    In doubt it does not, because a rule misleads in the wrong project.
    """
    return not is_local(text) and bool(anywhere("personal").search(fold(text[:_SEARCHED_CHARS])))


def is_choice_of_tools(text: str) -> bool:
    """Return whether a statement only prefers one name to another, as "use pnpm, not npm" does."""
    return not is_local(text) and bool(
        re.search(_ONE_NAME_FOR_ANOTHER, fold(text[:_SEARCHED_CHARS]))
    )


def with_plain_spaces(text: str) -> str:
    """Replace each no-break space with an ordinary one."""
    return text.translate(_NO_BREAK_SPACES)


def fold(text: str) -> str:
    """Return a text in lower case and Simplified characters, each character in its place."""
    return text.translate(_folding())


class Phrases:
    """One list of phrases, which is matched against folded text.

    Compiling every list would double a hook's time, so a list waits for a text that may match.
    """

    def __init__(self, table: str, name: str, *, opens_clause: bool = False) -> None:
        listed = re.split(r", |\n", _tables()[table][name].strip())
        self._phrases = sorted(listed, key=len, reverse=True)
        self._opens_clause = opens_clause
        self._compiled: re.Pattern[str] | None = None

    def search(self, folded: str, start: int = 0) -> re.Match[str] | None:
        return self._pattern_for(folded).search(folded, start)

    def match(self, folded: str, start: int = 0) -> re.Match[str] | None:
        return self._pattern_for(folded).match(folded, start)

    def removed_from(self, folded: str) -> str:
        """Return the text with a space in the place of each phrase."""
        return self._pattern_for(folded).sub(" ", folded)

    @property
    def expression(self) -> str:
        """A regular expression for any of the phrases. An English one matches whole words only."""
        english = "|".join(_expression(p) for p in self._phrases if p[0].isascii())
        chinese = "|".join(_expression(p) for p in self._phrases if not p[0].isascii())
        whole_words = rf"(?<![a-z'_-])(?:{english or _MATCHES_NOTHING})(?![a-z'_-])"
        return f"(?:{whole_words}|{chinese or _MATCHES_NOTHING})"

    def _may_match(self, folded: str) -> bool:
        bare = folded.replace("'", "")
        return any(_has_words_of(phrase, bare) for phrase in self._phrases)

    def _pattern_for(self, folded: str) -> re.Pattern[str]:
        if self._compiled is None and self._may_match(folded):
            expression = self.expression
            if self._opens_clause:
                expression = f"{_CLAUSE_START}{filler().pattern}(?P<cue>{expression})"
            self._compiled = re.compile(expression)
        return self._compiled or re.compile(_MATCHES_NOTHING)


@cache
def anywhere(name: str) -> Phrases:
    """Return a list that matches anywhere in a sentence."""
    return Phrases("anywhere", name)


@cache
def opening(name: str) -> Phrases:
    """Return a list that matches at a clause's start, after filler. Group `cue` is the phrase."""
    return Phrases("opening", name, opens_clause=True)


@cache
def whole(name: str) -> Phrases:
    """Return a list of phrases that can make up a whole message."""
    return Phrases("whole", name)


@cache
def filler() -> re.Pattern[str]:
    """Return a pattern for up to three words such as "ok" and "please", or for none."""
    return re.compile(rf"(?:{Phrases('opening', 'filler').expression}[\s,:，：]*){{0,3}}")


def _has_words_of(phrase: str, folded: str) -> bool:
    words = phrase.replace("…", " ").split()
    return all(any(choice in folded for choice in word.split("/")) for word in words)


def _expression(phrase: str) -> str:
    """Translate the notation of `phrases.toml` into a regular expression."""
    words = (f"(?:{word.replace('/', '|')})" if "/" in word else word for word in phrase.split())
    # The lists write "dont" and "im", which match with or without an apostrophe.
    spelled = re.sub(r"\b(don|shouldn|i|we|that|let)(t|m|re|s)\b", r"\1'?\2", " ".join(words))
    return spelled.replace("…", r"\b.{1,30}?\b" if phrase[0].isascii() else ".{0,20}?")


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _folding() -> dict[int, int]:
    table = {code: ord(chr(code).lower()) for code in range(ord("A"), ord("Z") + 1)}
    for traditional, simplified in _tables()["traditional"].split():
        table[ord(traditional)] = ord(simplified)
    return table | _NO_BREAK_SPACES | str.maketrans("’", "'")
