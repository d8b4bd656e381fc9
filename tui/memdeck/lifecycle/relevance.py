"""Ranking repo files for some keywords, or for a person's message. Both are forms of BM25."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from memdeck.agents.parts import family
from memdeck.base import limits
from memdeck.lifecycle.mentions import Mentions, mentions
from memdeck.store.document import Document, Source
from memdeck.text.display import visible
from memdeck.text.glossary import translations
from memdeck.text.secrets import mask
from memdeck.text.terms import rarity, terms

_MOST_FILES = 5
_MOST_STRONG_FOR_A_MESSAGE = 3
_GENERIC_NAMES = frozenset([*terms("notes general memory repo"), "笔记"])
# BM25's usual constants: how soon repeats stop counting, and how much a file's length matters.
_K1, _B = 1.2, 0.75

# These were chosen on real folders of notes, which `bench/prefetch.py` measures.
_WEAK_SCORE, _STRONG_SCORE = 0.08, 0.24
_LENGTH_EXPONENT = 0.65
_SHARE_OF_BEST_FOR_TEXT = 0.7
_K1_FOR_A_MESSAGE = 6
_MENTIONS_PER_NAME = 12
_BONUS_FOR_ONE_LINE = 0.25
_USUAL_FILE_CHARS = 4000
_SMALL_FOLDER_FILES = 20
_EVERYDAY_RARITY, _RARITY_NEEDED = 0.2, 0.7


class Hit(NamedTuple):
    document: Document
    reason: str
    is_strong: bool = True
    """A strong match brings the file's text, and a weak one only its name and one line."""
    line_scores: Mapping[int, float] | None = None
    """For a message, how well each matching line does. Lines are counted from 0."""


# Keywords


def by_keywords(documents: Sequence[Document], keywords: Sequence[str]) -> list[Hit]:
    """Rank files for keywords that someone chose. Any one counts, and most in a file's name."""
    wanted = {term for word in keywords for form in _forms(word) for term in terms(form)}
    documents = [document for document in documents if document.text.strip()]
    if not (wanted and documents):
        return []
    found = {document: mentions(document.text, wanted) for document in documents}
    holders = Counter(term for each in found.values() for term in each.lines)
    mean_size = sum(each.size for each in found.values()) / len(found)

    ranks: dict[Hit, tuple[int, float]] = {}
    for document, each in found.items():
        name = _name_terms(document.source)
        in_name = {label for word in keywords if (label := _match_in_name(word, name))}
        in_text = [word for word in keywords if _is_in_text(word, each)]
        score = 0.0
        for term, lines in each.lines.items():
            idf = math.log(1 + (len(found) - holders[term] + 0.5) / (holders[term] + 0.5))
            score += idf * _saturated(_frequency(lines, each.size / mean_size), _K1)
        if in_name:
            ranks[Hit(document, _reason("name", sorted(in_name)))] = (len(in_name), score)
        elif in_text:
            ranks[Hit(document, _reason("text", in_text))] = (0, score)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)[:_MOST_FILES]


def _forms(keyword: str) -> list[str]:
    return [keyword, *translations(keyword)]


def _match_in_name(keyword: str, name: frozenset[str]) -> str | None:
    """Return the part of a keyword that a file's name holds, in either language."""
    if shared := name.intersection(terms(keyword)):
        return _label(keyword, min(shared))
    for translation, word in translations(keyword).items():
        if name.issuperset(terms(translation)):
            return word
    return None


def _is_in_text(keyword: str, found: Mentions) -> bool:
    """Tell whether a file holds a keyword. Of a Chinese phrase, half of the terms are enough."""
    for form in _forms(keyword):
        wanted = set(terms(form))
        held = wanted & found.lines.keys()
        if held and (held == wanted or len(held) >= max(2, len(wanted) / 2)):
            return True
    return False


# A message


def by_message(
    message: str,
    look_up: Callable[[Collection[str]], Mapping[Source, Mentions]],
    read: Callable[[Source], Document],
) -> list[Hit]:
    """Rank files for a whole message, most of whose words are incidental.

    A term weighs by how rare it is in the language and in these files. A long message shares
    some words with any file, so it needs more of them.
    """
    typed = _typed_words(message)
    rarities = {term: rarity(term) for term in typed if rarity(term)}
    telling = {term for term, value in rarities.items() if value > _EVERYDAY_RARITY}
    if not telling:
        return []
    found = {source: each for source, each in look_up(rarities).items() if each.size}
    matched = {
        source: each.lines.keys() | (_name_terms(source) & rarities.keys())
        for source, each in found.items()
    }
    holders = Counter(term for held in matched.values() for term in held)
    # In a small folder, a term that most files hold may be just what the project is about.
    files = max(len(found), _SMALL_FOLDER_FILES)
    weights = {
        term: rarities[term] * math.log(1 + files / count) / math.log(1 + files)
        for term, count in holders.items()
    }
    length = (1 + math.fsum(map(rarity, set(terms(message))))) ** _LENGTH_EXPONENT
    scores = {
        source: _score(source, each, weights) / length
        for source, each in found.items()
        if _is_telling(matched[source] & telling, source)
    }

    ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_FILES]
    hits: list[Hit] = []
    for source in ranked:
        if scores[source] < _WEAK_SCORE or not (document := read(source)).text.strip():
            continue
        needed = max(_STRONG_SCORE, _SHARE_OF_BEST_FOR_TEXT * scores[ranked[0]])
        is_strong = scores[source] >= needed or _holds_whole_name(rarities, source)
        if len(hits) >= _MOST_STRONG_FOR_A_MESSAGE:
            is_strong = False
        shares = _term_scores(source, found[source], weights)
        best = max(sorted(matched[source] & telling), key=shares.__getitem__)
        reason = _reason("name" if best in _name_terms(source) else "text", [typed[best]])
        lines = {n: math.fsum(held) for n, held in _weights_by_line(found[source], weights).items()}
        hits.append(Hit(document, reason, is_strong, lines))
    return hits


def _typed_words(message: str) -> dict[str, str]:
    """Map the message's terms, and their translations, to the words that the person typed."""
    typed: dict[str, str] = {}
    for word in message.split():
        for term in terms(word):
            typed.setdefault(term, _label(word, term))
    for translation, word in translations(message).items():
        for term in terms(translation):
            typed.setdefault(term, word)
    return typed


def _is_telling(matched: set[str], source: Source) -> bool:
    """Tell whether some terms are rare enough to make a match. One in the name counts twice."""
    in_name = matched & _name_terms(source)
    return math.fsum(map(rarity, [*matched, *in_name])) >= _RARITY_NEEDED


def _holds_whole_name(rarities: Mapping[str, float], source: Source) -> bool:
    name = set(filter(rarity, _name_terms(source)))
    return bool(name) and name <= rarities.keys()


def _score(source: Source, found: Mentions, weights: Mapping[str, float]) -> float:
    """Add up the terms' scores, and a bonus for terms that stand together in one line.

    The bonus finds the one note that matters in a long file of unrelated notes.
    """
    best_line = max(sorted(_weights_by_line(found, weights).values()), key=math.fsum, default=[])
    bonus = _BONUS_FOR_ONE_LINE * math.fsum(best_line[1:])
    return math.fsum(_term_scores(source, found, weights).values()) + bonus


def _term_scores(source: Source, found: Mentions, weights: Mapping[str, float]) -> dict[str, float]:
    name = _name_terms(source) & weights.keys()
    # Size counts only within limits, since a file of notes is often a few lines or a long list.
    relative_size = min(max(found.size / _USUAL_FILE_CHARS, 0.5), 2)
    scores = {}
    for term in name | found.lines.keys():
        frequency = _frequency(found.lines.get(term, ()), relative_size)
        if term in name:
            frequency += _MENTIONS_PER_NAME
        scores[term] = weights[term] * _saturated(frequency, _K1_FOR_A_MESSAGE)
    return scores


def _weights_by_line(found: Mentions, weights: Mapping[str, float]) -> dict[int, list[float]]:
    """Return the weights of the terms in each line, heaviest first."""
    by_line: dict[int, list[float]] = defaultdict(list)
    for term in sorted(found.lines, key=weights.__getitem__, reverse=True):
        for number in set(found.lines[term]):
            by_line[number].append(weights[term])
    return by_line


# Both


def _frequency(lines: Sequence[int], relative_size: float) -> float:
    """Return how often a term is mentioned, allowing for the file's size."""
    return len(lines) / (1 - _B + _B * relative_size)


def _saturated(frequency: float, k1: float) -> float:
    """Map a frequency to the range from 0 to 1. `k1` is the frequency that gives one half."""
    return frequency / (frequency + k1)


@lru_cache(maxsize=limits.FILES_PER_FOLDER)
def _name_terms(source: Source) -> frozenset[str]:
    return frozenset(terms(family(source).replace("-", " ").replace("_", " "))) - _GENERIC_NAMES


def _reason(where: str, words: Sequence[str]) -> str:
    quoted = ", ".join(f'"{word}"' for word in list(dict.fromkeys(words))[:3])
    return f"{where} matches {visible(mask(quoted))}"


def _label(word: str, term: str) -> str:
    """Return the word or, if it is long, its term. A Chinese "word" may be a whole sentence."""
    longest = 30 if word.isascii() else 6
    return word.strip(".,:;!?") if len(word) <= longest else term
