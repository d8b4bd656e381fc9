"""Whether a statement holds for the person everywhere, or only in this project."""

import re

from memdeck.lifecycle.extraction.rules.phrases import anywhere, fold

_LONGEST = 1000
# A path, a file, an identifier, a colour, a port or a version.
_NAMES_SOMETHING = re.compile(r"\w/\w+[/.]|\w\.[a-z]{1,4}\b|[a-z]_[a-z]|#[\da-f]{3}|\d{3}|\d\.\d")
_USE, _BAN = r"(?:use|用) ?[a-z]+", r"(?:not|never|don't|instead of|rather than|不要?|别|而不是)"
_ONE_NAME_FOR_ANOTHER = re.compile(
    rf"(?:{_USE}\W*{_BAN} ?(?:use|用)? ?[a-z]+|{_BAN} ?{_USE}\W+(?:always )?{_USE})\W*$"
)


def is_local(text: str) -> bool:
    key = fold(text[:_LONGEST])
    return bool(anywhere("local").search(key) or _NAMES_SOMETHING.search(key))


def is_personal(text: str) -> bool:
    """False when unsure: a rule misleads in the wrong project, and still helps in just one."""
    return not is_local(text) and bool(anywhere("personal").search(fold(text[:_LONGEST])))


def is_choice_of_tools(text: str) -> bool:
    """Tell whether it only prefers one name to another, as "use pnpm, not npm" does."""
    return bool(_ONE_NAME_FOR_ANOTHER.search(fold(text[:_LONGEST]))) and not is_local(text)
