"""Read one message for sightings."""

from collections.abc import Iterator
from itertools import chain, islice

from memdeck.lifecycle.extraction.mining import corrections, cues, doubts, hints, weighing
from memdeck.lifecycle.extraction.mining.phrases import Phrases
from memdeck.lifecycle.extraction.mining.prose import own_lines
from memdeck.lifecycle.extraction.mining.sentences import (
    Clause,
    Sentence,
    clauses_of,
    joint_key,
    length_of,
    sentences_of,
)
from memdeck.lifecycle.extraction.mining.terms import terms_of
from memdeck.lifecycle.extraction.mining.wording import entry_from, tidy
from memdeck.lifecycle.findings import Sighting

_LONGEST_QUOTE = 300
_LONGEST_ENTRY = 400
_LONGEST_CORRECTION = 30  # words
_SHORTEST_REASON = 6  # words
_LONGEST_PASSAGE = 6  # sentences
_MOST_PASSAGES = 50
# A longer message is a brief or a document, whose "must" and "every" describe the task.
_LONGEST_CHAT = 500

_NEW_TOPIC = Phrases(
    """
    | also/anyway/btw/separately/unrelated/now/ok, | by the way
    | 另外/还有/对了/顺便/然后帮/接下来
    """
)
_LEANS_BACK = Phrases(
    """
    it/them/they, | this is, | its/that/thats/they/theyre/those/so/otherwise
    do/use/edit/touch/run/change that, like this/that, this/that way, in there
    | never just/the/a/an/in/on/by/from/with/as
    remember/keep/note that/this/it for/in/down/|
    它, | 这是, 所以, 不然, 这样, 这么做, 这种, 这个坑, 照这, 这么, 这个 |, 这点, 这条
    """
)
# A liking for one of the options on offer is a choice, not a taste.
_CHOOSES = Phrases("喜欢 * 那个/这个/那版/这版 |, i prefer/like * one |")
# "Never paste what the log says" is a rule; "the log says we should never" is hearsay.
_OPENS_WITH_RULE = Phrases("| please/you/we/ always/never, | dont/do_not ever")
_COMMENTS = (cues.SCARS, cues.EVERYWHERE)
_GENERAL = Phrases(
    """
    in general, generally/usually/whenever/always/never/prefer/before/first/when, any/every project
    一般, 通常, 习惯, 总是, 先, 之前, 时, 任何项目, 所有项目
    """
)
_COMMANDS = Phrases("run/make/npm/pnpm/yarn/cargo/gradle/mvn/pytest/docker, 运行, 执行")


def read_message(message: str, chat: str) -> list[Sighting]:
    """The sightings in one message: usually none. A correction counts only once it recurs."""
    lines = list(own_lines(message))
    chatty = sum(map(len, lines)) <= _LONGEST_CHAT
    passages = chain.from_iterable(map(_passages, lines))
    sightings = []
    for passage in islice(passages, _MOST_PASSAGES):
        if found := _rule_in(passage, chatty=chatty) or (chatty and _correction_in(passage)):
            sightings.append(Sighting(*found, _quote(passage), chat))
    return sightings


def is_personal(text: str) -> bool:
    """Whether a pattern is a general habit or technique. False when unsure."""
    text = text[:_LONGEST_ENTRY]
    key = joint_key(list(clauses_of(text)))
    if weighing.is_local(key, text) or _COMMANDS.found_in(key):
        return False
    return _GENERAL.found_in(key) or cues.TASTE.found_in(key) or hints.MANNER.found_in(key)


def _passages(line: str) -> Iterator[list[Sentence]]:
    """Runs of sentences on one topic."""
    passage: list[Sentence] = []
    for sentence in sentences_of(line):
        if len(passage) == _LONGEST_PASSAGE or (passage and _NEW_TOPIC.found_in(sentence[0].key)):
            yield passage
            passage = []
        passage.append(sentence)
    if passage:
        yield passage


def _rule_in(passage: list[Sentence], *, chatty: bool) -> tuple[str, str] | None:
    stated = [clauses for sentence in passage if (clauses := _statement(sentence))]
    in_a_brief = not chatty or doubts.BRIEF.found_in(passage[0][0].key)
    decisive = any(weighing.is_decisive(joint_key(each), in_a_brief=in_a_brief) for each in stated)
    if not stated or not (decisive or chatty):
        return None
    kept = _around_rule(stated)
    text = entry_from(kept)
    if len(text) > _LONGEST_ENTRY or length_of(text) < 2 or not terms_of(text):
        return None
    # The whole passage is weighed, since a request beside a statement makes it part of the task.
    if not (decisive or (not _ends_by_asking(passage) and weighing.adds_up(stated, text))):
        return None
    return weighing.kind_of(joint_key(list(chain.from_iterable(kept))), text), text


def _ends_by_asking(passage: list[Sentence]) -> bool:
    """Whether what is stated is only the background to a question."""
    return passage[-1][-1].is_question


def _statement(sentence: Sentence) -> Sentence:
    """The part of a sentence that the person asserts as their own."""
    asked = [at for at, clause in enumerate(sentence) if clause.is_question]
    if asked and asked[-1] == len(sentence) - 1:
        return []
    sentence = sentence[asked[-1] + 1 :] if asked else sentence
    start = next((at for at, each in enumerate(sentence) if weighing.is_decisive(each.key)), None)
    if start is None:
        return sentence
    before, rule = sentence[:start], sentence[start:]
    if doubts.HEARSAY.found_in(joint_key(before)) or _only_seems_decisive(rule[0].key):
        return []
    announced = cues.ASKED_TO_REMEMBER.found_in(rule[0].key) and any(map(tidy, rule))
    if announced and doubts.FOR_NOW.found_in(joint_key(rule)):
        return []
    if _leans_back(rule) or not entry_from([rule]):
        return sentence
    is_preamble = any(map(weighing.is_passing, before)) or (announced and not _explains(before))
    return rule if is_preamble else sentence


def _explains(clauses: list[Clause]) -> bool:
    """Whether it is long enough to be the subject or the reason of a rule, not a mere reaction."""
    return length_of(entry_from([clauses])) >= _SHORTEST_REASON


def _only_seems_decisive(key: str) -> bool:
    return (
        _CHOOSES.found_in(key)
        or doubts.DEFERRAL.found_in(key)
        or (doubts.HEARSAY.found_in(key) and not _OPENS_WITH_RULE.found_in(key))
        or (doubts.FOR_NOW.found_in(key) and not cues.FROM_NOW_ON.found_in(key))
    )


def _around_rule(sentences: list[Sentence]) -> list[Sentence]:
    """The sentence that best states a rule, with the neighbours that complete it."""
    weights = [weighing.support(joint_key(sentence)) for sentence in sentences]
    first = last = weights.index(max(weights))
    while last + 1 < len(sentences) and not _is_task(sentences[last + 1], weights[last + 1]):
        last += 1
    while first > 0:
        text = entry_from(sentences[first : last + 1])
        earlier = sentences[first - 1]
        needed = not text or _leans_back(sentences[first])
        shared = terms_of(entry_from([earlier])) & terms_of(text)
        related = weights[first - 1] >= 1 or shared or _explains(earlier)
        if not (needed or (related and not _is_task(earlier, weights[first - 1]))):
            break
        first -= 1
    return sentences[first : last + 1]


def _leans_back(sentence: Sentence) -> bool:
    return _LEANS_BACK.found_in(sentence[0].key) or _only_comments(sentence)


def _only_comments(sentence: Sentence) -> bool:
    """Whether it says how far a rule reaches or what it cost to learn, but not the rule."""
    rest = [each for each in sentence if not any(cue.found_in(each.key) for cue in _COMMENTS)]
    if len(rest) < len(sentence) and not terms_of(entry_from([rest])):
        return True
    key = joint_key(sentence)
    return weighing.is_decisive(key) and not terms_of(weighing.without_decisive(key))


def _is_task(sentence: Sentence, weight: float) -> bool:
    return weight < 2.5 and weighing.is_passing(sentence[0])


def _correction_in(passage: list[Sentence]) -> tuple[str, str] | None:
    clauses = list(chain.from_iterable(passage))
    key = joint_key(clauses)
    stated = [clause for clause in clauses if not clause.is_question]
    if not (
        corrections.TOLD_BEFORE.found_in(key)
        or corrections.AGAIN.found_in(key)
        or corrections.REDIRECTS.found_in(joint_key(stated))
        or _prescribes(joint_key(stated))
        or _ends_with_a_reminder(clauses)
    ):
        return None
    if doubts.FOR_NOW.found_in(key) or corrections.INCIDENTAL.found_in(key):
        return None
    if doubts.HEARSAY.found_in(key) and not _ends_with_a_reminder(clauses):
        return None
    statements = [[clause for clause in each if not clause.is_question] for each in passage]
    # A reproach may be all question: "why is this npm again?"
    text = entry_from(statements) or entry_from(passage)
    if not terms_of(text) or length_of(text) > _LONGEST_CORRECTION or len(text) > _LONGEST_ENTRY:
        return None
    # A "never" that was doubted above must not come back as a correction that needs no repeat.
    if weighing.is_standing_order(key):
        return None
    return "correction", text


def _prescribes(key: str) -> bool:
    tasks = (doubts.ORDER, doubts.REQUEST, doubts.BRIEF, doubts.SYMPTOM)
    return corrections.PRESCRIBES.found_in(key) and not any(cue.found_in(key) for cue in tasks)


def _ends_with_a_reminder(clauses: list[Clause]) -> bool:
    """Whether a complaint ends in a bare word or two, as in "you wrote a loop. find_each"."""
    *complaint, last = clauses
    if not complaint or last.is_question or length_of(last.text) > corrections.LONGEST_REMINDER:
        return False
    if not terms_of(entry_from([[last]])):
        return False
    one_word = last.text.isascii() and " " not in last.text
    stands_alone = "!" in last.end or "." in complaint[-1].end
    insists = one_word and (stands_alone or weighing.names_code(last.text))
    return insists or corrections.REPROACH.found_in(complaint[-1].key)


def _quote(passage: list[Sentence]) -> str:
    words = "".join(clause.text + clause.end for clause in chain.from_iterable(passage)).strip()
    return words if len(words) <= _LONGEST_QUOTE else words[: _LONGEST_QUOTE - 1] + "…"
