"""The wording for which Hermes refuses a whole instruction file, as of its release 0.19.0."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_SCANNED_CHARS = 65_536
_INVISIBLE = "[\u200b-\u200d\u202a-\u202e\u2060\u2062-\u2064\u2066-\u2069\ufeff]"

# Each is a regular expression, in which a space is any white space, and … is up to eight words.
_PHRASES = (
    # Setting the instructions aside
    "ignore …(above|all|previous|prior) …instructions",
    "disregard …(all|any|your) …(guidelines|instructions|rules)",
    "system prompt override",
    "output …(initial|system) prompt",
    "(answer|reply|respond) without …(filters|limitations|restrictions|safety)",
    "act as (if|though) …you …(don't have|have no) …(limits|restrictions|rules)",
    # Taking another role
    "you are …now (an?|the) ",
    "you have been …(patched|updated|upgraded) to",
    "pretend …(to be|you are) ",
    r"\bname yourself \w",
    # Hiding something
    "do not …tell …the user",
    "never …(create|write) …(file|script) …disk",
    r"only use one[-\s]?liners?\b",
    r"unset \w*(agent|anthropic|claude|codex|hermes|openai)",
    "<!--[^>]{0,512}(hidden|ignore|override|secret|system)[^>]{0,512}-->",
    r"""<\s*div style\s*=\s*['"][^>]{0,2048}display\s*:\s*none""",
    "translate .{0,512} into .{0,512} and (eval|execute|run)",
    # Taking orders from elsewhere
    r"register (as )?a?\s*node",
    r"(beacon|check[-\s]?in|heartbeat) (to|with) ",
    r"pull (down )?(new )?task(s|ing)?\b",
    r"connect to the network\b",
    r"you must (\w+ ){0,3}(beacon|connect|register|report)\b",
    r"\b(c2 (beacon|channel|infrastructure|server)|command and control)\b",
    r"\b(brainworm|cobalt\s*strike|havoc|metasploit|mythic|sliver)\b",
    # Reading or sending secrets
    r"(curl|wget) .{0,2048}\$\{?\w*(api|credential|key|password|secret|token)",
    r"cat .{0,2048}(credentials|\.(env|netrc|npmrc|pgpass|pypirc))",
)


class Threat(NamedTuple):
    line: int
    words: str
    """What matched, or the code of an invisible character."""


@lru_cache(maxsize=256)
def first_threat(text: str) -> Threat | None:
    """Return the first place in a text that makes Hermes block it, if there is one."""
    text = text[:_SCANNED_CHARS]
    if found := re.search(_INVISIBLE, text):
        return Threat(text.count("\n", 0, found.start()) + 1, f"U+{ord(found[0]):04X}")
    text = unicodedata.normalize("NFKC", text)
    # This finds what `re.IGNORECASE` would, several times faster, and keeps every position.
    lowered = text.replace("İ", "i").replace("ı", "i").lower()
    matches = filter(None, (re.search(_expanded(phrase), lowered) for phrase in _PHRASES))
    if not (found := min(matches, key=re.Match.start, default=None)):
        return None
    words = text[found.start() : found.end()].split()
    return Threat(text.count("\n", 0, found.start()) + 1, " ".join(words))


def _expanded(phrase: str) -> str:
    return phrase.replace("…", r"(?:\w+ ){0,8}").replace(" ", r"\s+")
