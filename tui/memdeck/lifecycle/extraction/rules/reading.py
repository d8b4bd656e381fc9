"""Find what may be worth keeping in one message, and judge how sure its wording makes it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdeck.lifecycle.extraction.rules.phrases import anywhere, filler, fold, opening
from memdeck.lifecycle.extraction.rules.prose import Sentence, sentences
from memdeck.lifecycle.findings import Kind, Sighting, Strength
from memdeck.text.display import excerpt
from memdeck.text.terms import rarity, terms

_LONGEST_SENTENCE = 300
_SHORT_SENTENCE = 60
_LONG_MESSAGE_BYTES = 500
"""A message with more typed text than this, about 90 words in any script, sets out a task."""

_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|「[^」]*」|`[^`]*`')
_QUESTION = re.compile(r"(?<!ok)(?<!okay)(?<!好吗)(?<!行吗)[?？]+$|(?<![好行])[吗呢]\W*$")
# "always fails" and "never got" report something, where "always use" and "never push" order it.
_REPORT = re.compile(
    r"(?:always|never)(?! [a-z])"
    r"|(?:always|never) (?:\w+(?:[^su]s|[^e]ed|ing)|got|had|saw|been|was|the|an?)\b"
)
# "Remember to close it" and "remember the tests" are reminders about the task at hand.
_REMINDER = re.compile(r" (?:to|when|what|how|where|me)\b|我$|(?<=remember) \S+ \S+$")
_CLAUSE_END = re.compile(r"[,;，；：—]|: | - ")
# The particle or conjunction that joins "I told you" to what was told.
_LINK = re.compile(r"[了过的]*\s*(?:(?:to|that)\b)?")
_PUNCTUATION = " \t*,.!;:，。！；：、?？—"
_COLONS = (":", "：")


class _Candidate(NamedTuple):
    """A statement that may be worth keeping, before it is reworded."""

    kind: Kind
    strength: Strength
    text: str
    quote: str
    position: int
    """The index of the sentence whose wording decided the strength."""


def read_message(message: str, session: str) -> list[Sighting]:
    """Return a sighting for each different statement that may be worth keeping."""
    said = sentences(message)
    is_long = sum(len(s.text.encode(errors="replace")) for s in said) > _LONG_MESSAGE_BYTES
    sightings: dict[str, Sighting] = {}
    for candidate in _candidates(said):
        strength = candidate.strength
        if is_long and strength is Strength.IF_REPEATED:
            continue
        # A person who wants something remembered says so before or after the task, not within it.
        if is_long and 0 < candidate.position < len(said) - 1:
            strength = Strength.UNSURE
        text = _reworded(candidate.text)
        if _says_something(text):
            quote = excerpt(candidate.quote, _LONGEST_SENTENCE)
            sightings[text] = Sighting(
                candidate.kind, text, quote, session, strength=strength, in_long_message=is_long
            )
    return list(sightings.values())


# Judging sentences


def _candidates(said: Sequence[Sentence]) -> Iterator[_Candidate]:
    taken: set[str] = set()
    for position, (text, in_list) in enumerate(said):
        if text in taken or not _is_statement(text):
            continue
        folded = _folded_without_quotations(text)
        start = _end_of_request_to_remember(folded)
        if start is None:
            if judged := _by_wording(folded, is_alone=len(said) == 1, in_list=in_list):
                kind, strength = judged
                yield _Candidate(kind, strength, text, text, position)
        elif _stands_alone(folded[start:]):
            yield _Candidate(Kind.PATTERN, Strength.SURE, text[start:], text, position)
        else:
            for rule, quote in _pointed_at(said, position):
                taken.add(rule)
                yield _Candidate(Kind.PATTERN, Strength.SURE, rule, quote, position)


def _folded_without_quotations(text: str) -> str:
    """Fold a text, and blank out what it quotes, so that no phrase matches there."""
    return _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), fold(text))


def _is_statement(text: str) -> bool:
    return len(text) <= _LONGEST_SENTENCE and not _QUESTION.search(_folded_without_quotations(text))


def _says_something(text: str) -> bool:
    return len(terms(text)) > 1


def _stands_alone(folded: str) -> bool:
    """Return whether a text makes sense without the sentences around it."""
    if folded.endswith(_COLONS):
        return False
    return _says_something(anywhere("pointing").removed_from(folded))


def _end_of_request_to_remember(folded: str) -> int | None:
    """Return where the thing to keep starts, after words such as "remember" or "from now on"."""
    if request := opening("remember").search(folded):
        if _REMINDER.match(folded, request.end()):
            return None
        # In "remember to always sign", the last word of the request belongs to the rule.
        return len(folded[: request.end()].removesuffix("always").removesuffix("never"))
    request = opening("standing").search(folded)
    if not request or anywhere("one_off").search(folded, request.end()):
        return None
    # "From now on" always gives an order, but "in the future" may be a forecast.
    if anywhere("standing").match(folded, request.start("cue")):
        return request.end()
    next_clause = re.split("[,，]", folded[request.end() :].lstrip(_PUNCTUATION))[0]
    return request.end() if anywhere("order").search(next_clause) else None


def _pointed_at(said: Sequence[Sentence], position: int) -> Iterator[tuple[str, str]]:
    """Yield each rule that a bare "Remember this" refers to, with the words to quote for it."""
    request, following = said[position].text, said[position + 1 :]
    if following and following[0].in_list:
        for item in following:
            if not item.in_list:
                break
            if _is_statement(item.text):
                yield item.text, item.text
    elif position > 0 and not request.endswith(_COLONS):
        previous = said[position - 1].text
        yield previous, f"{previous} {request}"
    elif following:
        yield following[0].text, following[0].text


def _by_wording(folded: str, *, is_alone: bool, in_list: bool) -> tuple[Kind, Strength] | None:
    """Judge a sentence that does not open with a request to remember."""
    if anywhere("one_off").search(folded):
        return None
    is_told_before = anywhere("told_before").search(folded) is not None
    if anywhere("hearsay").search(folded) and not is_told_before:
        return None
    strength = Strength.UNSURE
    if is_told_before:
        strength = Strength.SURE
        folded = _without_complaint(folded)  # The rule may open only after the complaint.
    if _opens_with_rule(folded):
        return Kind.PREFERENCE, strength
    if in_list:  # A list in a request sets out that task, however often it is reused.
        return None
    if anywhere("standing").search(folded):
        # In a longer sentence, "going forward" may belong to a reason and not to an order.
        return Kind.PREFERENCE, Strength.SURE if len(folded) <= _SHORT_SENTENCE else strength
    if anywhere("rule").search(folded):
        return Kind.PREFERENCE, strength
    if _is_correction(folded):
        return Kind.CORRECTION, strength
    if is_told_before or opening("project").search(folded):
        return Kind.PATTERN, Strength.UNSURE
    # An order that is the whole message is the task. One beside the task may be a way of working.
    if not is_alone and (opening("request").search(folded) or anywhere("polite").search(folded)):
        return Kind.PREFERENCE, Strength.IF_REPEATED
    return None


def _opens_with_rule(folded: str) -> bool:
    rule = opening("rule").search(folded)
    return rule is not None and not _REPORT.match(folded, rule.start("cue"))


def _is_correction(folded: str) -> bool:
    return bool(anywhere("correction").search(folded) or opening("prohibition").search(folded))


# Rewording a sentence as a rule


def _reworded(text: str) -> str:
    """Return the rule alone, without a complaint, filler or punctuation around it."""
    text = _without_complaint(" ".join(text.split()))
    # A leading full stop may start a file's name, and 的 and 都 are left over from a request.
    text = text.lstrip(_PUNCTUATION.replace(".", "") + "的都").rstrip(_PUNCTUATION)
    leading = filler().match(fold(text))
    # "No" and 你 may be part of the statement, so filler goes only where a pause follows it.
    if leading and re.search(r"(?:[,:，：]|please|btw|请)\s*$", leading[0]):
        text = text[leading.end() :]
    first_word = re.match(r"[a-z']+(?= )", text)
    if first_word and not _has_name(first_word[0]):
        return text[0].upper() + text[1:]
    return text


def _without_complaint(text: str) -> str:
    """Return the rule that follows words such as "I told you", or else what precedes them."""
    folded = _folded_without_quotations(text)
    complaint = anywhere("told_before").search(folded)
    if not complaint or _gives_order(folded[: complaint.start()]):
        return text
    link = _LINK.match(folded, complaint.end())
    start = link.end() if link else complaint.end()
    # In "how many times must I say it, use pnpm", the complaint runs to the end of its clause.
    if clause_end := _CLAUSE_END.search(folded, start):
        clause, rest = folded[start : clause_end.start()], folded[clause_end.end() :]
        is_part_of_rule = anywhere("order").search(clause) or _has_name(clause)
        if _gives_order(rest) and not (is_part_of_rule or _gives_order(clause)):
            start = clause_end.end()
    rule = re.sub(r"^not to\b", "do not", text[start:].lstrip())
    return rule if _says_something(rule) else text[: complaint.start()]


def _gives_order(folded: str) -> bool:
    return _is_correction(folded) or _opens_with_rule(folded)


def _has_name(text: str) -> bool:
    """Return whether a text holds a word that is no everyday one, such as `pnpm`."""
    return any(rarity(term) == 1 for term in terms(text))
