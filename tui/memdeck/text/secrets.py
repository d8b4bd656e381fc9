"""Find and mask credentials in text.

Known key formats are recognised on sight. Any other value is judged by its shape and its context:
the weaker the context, the more it has to look like a secret.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from memdeck.text import secret_patterns as patterns
from memdeck.text.secret_shapes import SecretShape, is_random, regex, shape_of

MASK = "••••••"

_REACH = 64
"""How many characters may lie between a word and the value that it announces."""
_BLOCK = 512


class Secret(NamedTuple):
    """Where a secret value lies. `kind` is "key", "url" or "password"."""

    start: int
    end: int
    kind: str

    @property
    def certain(self) -> bool:
        """Whether the format alone proves it, so that nobody may override the finding."""
        return self.kind == "key"


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets in a text, in order and not overlapping."""
    cued = list(_candidates(text))
    return _merged([*cued, *_siblings(text, cued)])


def mask(text: str) -> str:
    """Replace each secret value by dots, which say nothing of its length."""
    # Masking one value can uncover another that was written up against it.
    while secrets := find_secrets(text):
        text = _without(text, secrets)
    return text


def mask_together(texts: Sequence[str]) -> list[str]:
    """Mask each of several texts that follow one another, since a secret can span them."""
    secrets = deque(find_secrets("\n".join(texts)))
    masked = []
    start = 0
    for text in texts:
        end = start + len(text)
        while secrets and secrets[0].end <= start:
            secrets.popleft()
        within = []
        for secret in secrets:
            if secret.start >= end:
                break
            within.append(Secret(max(0, secret.start - start), secret.end - start, secret.kind))
        masked.append(mask(_without(text, within)))
        start = end + 1
    return masked


def mask_commands(text: str) -> str:
    """Mask as `mask` does, and also whatever stands where a command or code has a password.

    That hides some harmless words too, so it suits text that is sent away, and not a check.
    """
    found = [
        *_cookies(text, SecretShape.WORD),
        *_values(patterns.ANY_OPTION, text, SecretShape.MIXED),
    ]
    lowered = text.lower()
    options = (p for cues, p in patterns.OPTIONS if any(cue in lowered for cue in cues.split()))
    has_cue = any(cue in lowered for cue in patterns.ASSIGNED_CUES.split())
    for pattern in (*options, *(patterns.ASSIGNED if has_cue else ())):
        for match in regex(pattern).finditer(text):
            if not regex(r"\$[{(a-z_]|-").match(match["value"]):  # A variable, or an option.
                found.append(Secret(*match.span("value"), "password"))
    return mask(_without(text, _merged([*find_secrets(text), *found])))


def _merged(secrets: list[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda found: found.start):
        if merged and secret.start < merged[-1].end:
            last = merged.pop()
            kind = min(last.kind, secret.kind, key=("key", "url", "password").index)
            merged.append(Secret(last.start, max(last.end, secret.end), kind))
        else:
            merged.append(secret)
    return merged


def _without(text: str, secrets: list[Secret]) -> str:
    starts = [0, *(secret.end for secret in secrets)]
    ends = [*(secret.start for secret in secrets), len(text)]
    return MASK.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _candidates(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" in text:
        yield from (Secret(*match.span(), "key") for match in regex(patterns.PEM).finditer(text))
    if "\n" in text:
        yield from _below_labels(text)
    # A few lines at a time, so that one cue does not send every pattern over a whole file.
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        for found in _in_lines(text[start:end]):
            yield Secret(start + found.start, start + found.end, found.kind)
        start = end


def _below_labels(text: str) -> Iterator[Secret]:
    for found in _values(patterns.LONE_VALUE, text, SecretShape.MIXED):
        line_start = text.rfind("\n", 0, found.start)
        if regex(patterns.LABEL_ABOVE).search(text, max(0, line_start - _REACH), line_start):
            yield found


def _cookies(text: str, least: SecretShape) -> Iterator[Secret]:
    lowered = text.lower()
    if "cookie" in lowered or "curl" in lowered:
        for listed in regex(patterns.COOKIES).finditer(text):
            start = listed.start(1)
            for found in _values(patterns.COOKIE, listed[1], least):
                yield Secret(start + found.start, start + found.end, found.kind)


def _siblings(text: str, found: list[Secret]) -> Iterator[Secret]:
    """Search the paragraph of each password, masked or not, since one cue may announce a list."""
    masks = (match.span() for match in regex(MASK).finditer(text)) if MASK in text else ()
    searched_to = 0
    for start, end in sorted([*((s.start, s.end) for s in found if not s.certain), *masks]):
        if start < searched_to:
            continue
        first = max(searched_to, text.rfind("\n", searched_to, start) + 1)
        stop = regex(r"\n[ \t\r]*\n|\n#|\n§|<!--").search(text, end)
        searched_to = stop.start() if stop else len(text)
        is_paired = _lead(text, start) == "/"
        for token in regex(f"{patterns.CHAR}{{6,}}").finditer(text, first, searched_to):
            if token[0].isalpha() and not is_random(token[0]):
                continue  # A plain word, as most are, is not worth judging.
            whole = _trim(token[0])
            value = whole.rpartition("/")[2].rpartition("=")[2]
            if len(value) < 6 or (shape := shape_of(value)) < SecretShape.WEAK:
                continue
            at = token.start() + len(whole) - len(value)
            lead = _lead(text, at)
            if regex(patterns.NAMES_SOMETHING_ELSE).search(text[max(0, at - 20) : at]):
                continue
            is_set_off = lead in ("/", ":", "|", "=", "：") or regex(patterns.ODD).search(value)
            is_alike = is_paired and lead == "/" and whole.count("/") <= 1 and "." not in value
            if (shape == SecretShape.STRONG and is_set_off) or is_alike:
                yield Secret(at, at + len(value), "password")


def _lead(text: str, at: int) -> str:
    """Return the mark that introduces the value at this place."""
    return text[max(0, at - 8) : at].rstrip("`'\"* ")[-1:]


def _in_lines(text: str) -> Iterator[Secret]:
    # Most rules can be skipped, because no value in this text has the shape that they need.
    best = SecretShape.WORD
    if regex(r"[\d!@#$%^&*]").search(text):
        best = (
            SecretShape.RANDOM
            if regex(patterns.DIGITS_AMONG_LETTERS).search(text)
            else SecretShape.MIXED
        )
    groups = _cues(best)
    cued = {cues for cue in filter(text.lower().__contains__, groups) for cues in groups[cue]}
    for cues, pattern in patterns.KEYS.items():
        if cues in cued:
            for match in regex(rf"(?-i:(?<![\w-])(?:{pattern}))").finditer(text):
                if len(set(match[0][-16:])) > 4 and not match[0].endswith("EXAMPLE"):
                    yield Secret(*match.span(), "key")
    yield from _cookies(text, SecretShape.MIXED)
    if "@" in text and "://" in text:
        others = regex(patterns.STOCK_LOGIN).sub(lambda login: " " * len(login[0]), text)
        yield from _values(patterns.URL, others, SecretShape.WORD, "url")
    if best == SecretShape.RANDOM and "/" in text:
        yield from _values(patterns.JOTTED, text, SecretShape.STRONG)
    for rules, search in ((patterns.CONTEXTS, _values), (patterns.TOPICS, _values_near)):
        for cues, pattern, least in rules:
            if cues in cued and least <= best:
                yield from search(pattern, text, least)


def _values(
    pattern: str, text: str, least: SecretShape, kind: str = "password"
) -> Iterator[Secret]:
    for match in regex(pattern).finditer(text):
        value = _trim(match["value"])
        if shape_of(value) >= least and not _is_left_unfinished(value, text, match.start("value")):
            yield Secret(match.start("value"), match.start("value") + len(value), kind)


def _values_near(topic: str, text: str, least: SecretShape) -> Iterator[Secret]:
    """Yield the values that follow the topic closely, in the same sentence."""
    searched_to = 0
    for word in regex(topic).finditer(text):
        stop = regex(r"[\n。•]|\. |<!--").search(text, word.end(), word.end() + _REACH)
        reach = stop.start() if stop else word.end() + _REACH
        for token in regex(f"{patterns.CHAR}+").finditer(
            text, max(searched_to, word.end()), reach + _BLOCK
        ):
            if token.start() >= reach:
                break
            searched_to = token.end()
            whole = _trim(token[0])
            value = whole if is_random(whole) else whole.rpartition("/")[2].rpartition("=")[2]
            if len(value) < 8 or (shape := shape_of(value)) < least:
                continue
            before = text[max(0, token.start() - 20) : token.start()]
            if regex(patterns.NAMES_SOMETHING_ELSE).search(before):
                continue
            if _is_left_unfinished(whole, text, token.start()):
                continue
            # Talk of users and accounts is full of ids, so ask for more there.
            paired = value != whole or before.rstrip().endswith(("/", ":", "|"))
            is_address = regex(patterns.SHORTENED_ADDRESS).fullmatch(value)
            is_odd = regex(patterns.ODD).search(value) and not is_address
            if topic is patterns.LOGIN and (shape == SecretShape.RANDOM or not (paired or is_odd)):
                continue
            end = token.start() + len(whole)
            yield Secret(end - len(value), end, "password")


def _is_left_unfinished(value: str, text: str, start: int) -> bool:
    """Tell whether only a prefix such as `sk-` is given, and dots stand for the rest."""
    return value.endswith(("-", "_")) and text.startswith(("...", "…"), start + len(value))


def _trim(value: str) -> str:
    """Remove the sentence's full stop, closing emphasis or the rest of a query string."""
    return regex(r"&\w{1,32}=").split(value, maxsplit=1)[0].rstrip(".?").removesuffix("**")


@cache
def _cues(best: SecretShape) -> dict[str, list[str]]:
    """Return each cue with the lists that hold it, for the rules that this shape can meet."""
    groups = {
        *patterns.KEYS,
        *(cues for cues, _, least in patterns.CONTEXTS + patterns.TOPICS if least <= best),
    }
    index: dict[str, list[str]] = {}
    for group in groups:
        for cue in group.split():
            index.setdefault(cue, []).append(group)
    return index
