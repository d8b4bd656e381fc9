"""How much a value looks like a secret, whatever stands around it."""

import re
from enum import IntEnum
from functools import cache


class SecretShape(IntEnum):
    HARMLESS = 0
    """A variable, a placeholder, a path or a version, such as `${VAR}`."""
    WORD = 1
    """Such as `postgres`."""
    WEAK = 2
    """It has a digit or a symbol, as `hunter2` does, but so has a port."""
    MIXED = 3
    """Eight or more characters with both letters and digits, such as `b4ckup7x`."""
    STRONG = 4
    """Such as `Otter#2041`."""
    RANDOM = 5
    """Sixteen or more characters of noise."""


_JUDGED_CHARS = 512
_NOT_A_VALUE = (
    r"\$[{(a-z_]|[<{%\[/\\@-]|~/|\.\.?/|\.[a-z]|[a-z_][\w.]*[(\[]|.*://|(.)\1*\Z"
    r"|.*(?:your|example|placeholder|redacted|change_?-?me|replace|dummy|xxx|\*\*\*|\.\.\.)"
    r"|(?:none|null|nil|true|false|yes|off|todo|tbd|empty|str(?:ing)?|required|optional|undefined"
    r"|(?:new|old|my|db|user)?_?(?:password|passwd|pass|pwd|secret|token)|1password|n/a|write)\Z"
    r"|(?:(?:[a-z]++[_-])*(?:token|key|secret|value)[_-]?\d(?:,|\Z))+\Z"
    r"|(?:root|admin|guest|test|dev)\Z|(?-i:[A-Z]+(?:_[A-Z]+)+=(?=.))"
    r"|(?:sha|md|aes|rsa|[rhe]s|base|utf|argon|pbkdf|bcrypt|scrypt|oauth|ed|tls|wpa|sm|fido|rfc"
    r"|iso|nist|pkcs|varchar|http|ipv|u?int)(?:-?\d[\da-z.-]{0,7})?\Z|[ksvx]-?\d[\d.]*s?\Z"
    r"|\d+(?:[-./:]\d+)+\Z|\d{1,4}[-+]?[a-z]{1,7}\Z|\d{1,3}\+?\Z"
    r"|[a-z_][\w-]*(?:\.[a-z_][a-z_-]*)+\Z|[\w.+-]+@[\w-]+(?:\.[\w-]+)+\Z|[a-z.-]+/[a-z][\w./-]*\Z"
    r"|(?-i:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\Z|[A-Z]{2,}-\d+\Z|[a-z][a-z\d]*(?:[_-][a-z]+\d?)+\Z)"
    r"|(?:pr|issue|bug|mr|repo)?#\d+\Z|\*\*\d+-[a-z]+\Z|[\w.]+[_-][\d.]*\*\Z"
)
_UUID = r"(?:\w-)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
# A word with a number tacked on, or letters and digits around a symbol that names never hold.
_STRONG = (
    r"(?=.{8})(?:[a-z]{3,}[_.]?\d{3,}[a-z]{0,3}\Z"
    r"|(?=.*\d)(?=.*[a-z]{2})(?!.*(?:/|@v?\d+\.\d|@\d\d?\Z)).*[!@#$%^&*])"
)


def shape_of(value: str) -> SecretShape:
    value = value[:_JUDGED_CHARS]
    if regex(_UUID).fullmatch(value):
        return SecretShape.MIXED
    if is_random(value):
        return SecretShape.RANDOM
    if len(value) < 3 or not value.isascii() or regex(_NOT_A_VALUE).match(value):
        return SecretShape.HARMLESS
    if not regex(r"\d|\w[!@#$%^&*]").search(value):
        return SecretShape.WORD
    if regex(_STRONG).match(value):
        return SecretShape.STRONG
    return SecretShape.MIXED if regex(r"(?=.{8})(?=.*\d).*[a-z]").match(value) else SecretShape.WEAK


def is_random(value: str) -> bool:
    """Return whether letter case and digits alternate more often than they do in any name."""
    if len(value) < 16 or not regex(r"[\w+/~.-]{16,}=*").fullmatch(value):
        return False
    if regex(r"[\da-f]{24,}").fullmatch(value):
        return len(set(value)) > 4
    if regex(r"\.[a-z]{1,5}\Z|" + _UUID).search(value):
        return False
    runs = regex(r"(?-i:[A-Z]?[a-z]+|[A-Z]+|\d+)").findall(value)
    chars_in_words = sum(len(run) for run in runs if len(run) > 3 and run[-1].islower())
    separators = len(value.rstrip("=")) - sum(map(len, runs))
    has_short_runs = len(runs) * 4 > len(value)
    has_few_separators = separators * 6 < len(value)
    has_few_words = chars_in_words * 5 < len(value) * 3
    return has_short_runs and has_few_separators and has_few_words


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compile a pattern on first use, so that a text with no cue in it pays for none."""
    return re.compile(pattern, re.ASCII | re.IGNORECASE)
