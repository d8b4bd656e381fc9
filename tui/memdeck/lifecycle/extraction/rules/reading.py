"""One message's sentences, each judged by how outright it asks to be kept."""

import re
from collections.abc import Iterator, Sequence

from memdeck.lifecycle.extraction.rules.phrases import anywhere, filler, fold, opening
from memdeck.lifecycle.extraction.rules.prose import Sentence, sentences
from memdeck.lifecycle.findings import Kind, Sighting, Strength
from memdeck.text.display import excerpt
from memdeck.text.terms import rarity, terms

_LONGEST = 300
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|「[^」]*」|`[^`]*`')
_QUESTION = re.compile(r"(?<!ok)(?<!okay)(?<!好吗)(?<!行吗)[?？]+$|(?<![好行])[吗呢]\W*$")
# "always fails" and "never got" report something, where "always use" and "never push" order it.
_REPORTS = re.compile(
    r"(?:always|never)(?! [a-z])"
    r"|(?:always|never) (?:\w+(?:[^su]s|[^e]ed|ing)|got|had|saw|been|was|the|an?)\b"
)
_ENDS = " \t*,.!;:，。！；：、?？"


def read_message(message: str, session: str) -> list[Sighting]:
    found = (
        Sighting(kind, _worded(text), excerpt(quote, _LONGEST), session, strength=strength)
        for kind, strength, text, quote in _judged(sentences(message))
    )
    return [sighting for sighting in found if len(terms(sighting.text)) > 1]


def _judged(said: Sequence[Sentence]) -> Iterator[tuple[Kind, Strength, str, str]]:
    is_list_of_rules = False
    for at, (text, in_list) in enumerate(said):
        key = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), fold(text))
        is_list_of_rules &= in_list
        if len(text) > _LONGEST or _QUESTION.search(key):
            continue
        if is_list_of_rules:
            yield Kind.PATTERN, Strength.SURE, text, text
        elif (start := _after_request_to_keep(key)) is None:
            if verdict := _by_wording(key, is_alone=len(said) == 1, in_list=in_list):
                yield *verdict, text, text
        elif (
            len(terms("".join(anywhere("pointing").split(key[start:])))) > 1
            and key[-1] not in ":："
        ):
            yield Kind.PATTERN, Strength.SURE, text[start:], text
        elif at + 1 < len(said) and said[at + 1].in_list:
            is_list_of_rules = True
        elif key[-1] in ":：" or not at:
            following = [sentence.text for sentence in said[at + 1 : at + 2]]
            yield from ((Kind.PATTERN, Strength.SURE, rule, rule) for rule in following)
        else:
            yield Kind.PATTERN, Strength.SURE, said[at - 1].text, f"{said[at - 1].text} {text}"


def _after_request_to_keep(key: str) -> int | None:
    """Where the thing to keep starts, if the sentence asks for that in so many words."""
    if cue := opening("remember").search(key):
        # "Remember to close it" and "remember when…" are about the task at hand.
        is_reminder = re.match(r" (?:to|when|what|how|where|me)\b|我$", key[cue.end() :])
        return None if is_reminder else len(re.sub("(?:always|never)$", "", key[: cue.end()]))
    cue = opening("standing").search(key)
    if not cue or anywhere("one_off").search(key, cue.end()):
        return None
    clause = re.split("[,，]", key[cue.end() :].lstrip(_ENDS))[0]
    is_order = anywhere("standing").match(key, cue.start("cue")) or anywhere("order").search(clause)
    return cue.end() if is_order else None


def _by_wording(key: str, *, is_alone: bool, in_list: bool) -> tuple[Kind, Strength] | None:
    if anywhere("one_off").search(key):
        return None
    is_told_before = anywhere("told_before").search(key)
    if not is_told_before and anywhere("hearsay").search(key):
        return None
    rule = opening("rule").search(key)
    if rule and not _REPORTS.match(key, rule.start("cue")):
        return Kind.PREFERENCE, Strength.SURE
    if in_list:  # A list in a request sets out that task, however often it is reused.
        return None
    if anywhere("standing").search(key):
        return Kind.PREFERENCE, Strength.SURE
    if anywhere("correction").search(key) or opening("prohibition").search(key):
        return Kind.CORRECTION, Strength.SURE if is_told_before else Strength.UNSURE
    if is_told_before or opening("project").search(key):
        return Kind.PATTERN, Strength.UNSURE
    # An order that is the whole message is the task. One beside the task may be a way of working.
    if not is_alone and (opening("request").search(key) or anywhere("polite").search(key)):
        return Kind.PREFERENCE, Strength.IF_REPEATED
    return None


def _worded(text: str) -> str:
    text = " ".join(text.split()).lstrip(_ENDS.replace(".", "") + "的都").rstrip(_ENDS)
    skipped = filler().match(fold(text))
    # "No" and 你 may be part of the statement, so filler goes only where a pause follows it.
    if skipped and re.search(r"(?:[,:，：]|please|btw|请)\s*$", skipped[0]):
        text = text[skipped.end() :]
    first = re.match(r"[a-z']+(?= )", text)
    is_ordinary = first and all(rarity(term) < 1 for term in terms(first[0]))  # Unlike `pnpm`.
    return text[:1].upper() + text[1:] if is_ordinary else text
