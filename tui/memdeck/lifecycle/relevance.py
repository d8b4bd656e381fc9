"""Which repo files bear on some keywords, or on a person's message."""

import math
import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memdeck.agents.memories.agent import family
from memdeck.store.document import Document
from memdeck.text.commonness import rarity
from memdeck.text.display import visible
from memdeck.text.secrets import mask
from memdeck.text.terms import terms

FILES = 5
_HEADING_WEIGHT = 3
_K1, _B = 1.2, 0.75
_GENERIC_NAMES = frozenset(terms("notes general memory repo 笔记"))
_HEADING = re.compile(r"#|(?:name|description|title):")

_FILES_FOR_A_MESSAGE = 3
_SECTION_CHARS = 1000
# Fitted to real folders of notes; `bench/prefetch.py` measures them.
_IN_NAME, _IN_HEADING, _ELSEWHERE, _FOR_REPEATS = 2.0, 1.3, 0.25, 0.25
_NEEDED, _FOR_LENGTH, _FOR_FOLDER = 0.37, 0.7, 0.1
_EVERYDAY, _TELLING = 0.2, 0.7
_SHARE_OF_BEST = 0.7
_SMALL_FOLDER_FILES, _LARGE_FOLDER_CHARS = 20, 200_000


class Hit(NamedTuple):
    document: Document
    reason: str
    sections: Sequence[range] = ()
    """The lines that matched, counted from 0, best first. Empty for the file as a whole."""


def by_keywords(documents: Sequence[Document], words: Sequence[str]) -> list[Hit]:
    """Someone chose these, so any one counts. Name matches first, then BM25."""
    query = {word: set(found) for word in words if (found := terms(word))}
    wanted = {term for found in query.values() for term in found}
    documents = [document for document in documents if document.text.strip()] if wanted else []
    counts = [_weighed(_occurrences(document, wanted)) for document in documents]
    spread = Counter(term for count in counts for term in count)
    mean_size = sum(len(document.text) for document in documents) / max(1, len(documents))

    ranked: list[tuple[int, float, int, Hit]] = []
    for document, count in zip(documents, counts, strict=True):
        damping = _K1 * (1 - _B + _B * len(document.text) / mean_size)
        score = sum(
            math.log(1 + (len(documents) - spread[term] + 0.5) / (spread[term] + 0.5))
            * (times * (_K1 + 1) / (times + damping))
            for term, times in count.items()
        )
        name = _name_of(document)
        named = [_label(word, found & name) for word, found in query.items() if found & name]
        # A keyword of several terms, such as a Chinese phrase, needs half of them and two at least.
        matched = [
            w for w, t in query.items() if len(t & count.keys()) >= max(min(2, len(t)), len(t) / 2)
        ]
        if named or matched:
            ranked.append(
                (-len(set(named)), -score, len(ranked), Hit(document, _reason(named, matched)))
            )
    return [hit for *_order, hit in sorted(ranked)[:FILES]]


def by_message(documents: Sequence[Document], message: str) -> list[Hit]:
    """Most of a message's words are incidental, and a long one shares some with any file.

    So a term counts by how rare it is in the language and in this folder, terms count most where
    they stand together, and a longer message or a larger folder needs more of them.
    """
    rarities = {term: weight for term in terms(message) if (weight := rarity(term))}
    if max(rarities.values(), default=0) < _EVERYDAY:
        return []
    found = {d: list(_occurrences(d, rarities)) for d in documents if d.text.strip()}
    spread = Counter(term for places in found.values() for term in {p.term for p in places})
    # In a small folder, a term that most files hold may be just what the project is about.
    scale = math.log(max(len(found), _SMALL_FOLDER_FILES) * 2) / 0.6
    weights = {t: r * (1 - math.log(max(1, spread[t])) / scale) for t, r in rarities.items()}

    size = sum(len(document.text) for document in found)
    needed = _NEEDED + _FOR_FOLDER * math.log2(1 + size / _LARGE_FOLDER_CHARS)
    needed *= (1 + sum(rarities.values())) ** _FOR_LENGTH

    ranked = []
    for document, places in found.items():
        named = _name_of(document) & weights.keys()
        sections = sorted(_sections(document, places, weights), key=lambda s: -sum(s[1].values()))
        parts = {place.term: _ELSEWHERE * weights[place.term] for place in places}
        parts |= sections[0][1] if sections else {}
        times = Counter(place.term for place in places)
        parts = {t: w * (1 + _FOR_REPEATS * math.log(min(8, times[t]))) for t, w in parts.items()}
        parts |= {term: _IN_NAME * weights[term] for term in named}
        uncommon = (rarities[t] * (1 + (t in named)) for t in parts if rarities[t] > _EVERYDAY)
        if (score := sum(parts.values())) >= needed and sum(uncommon) >= _TELLING:
            telling = sorted(parts, key=lambda term: -parts[term])
            words = [_as_typed(term, message) for term in telling[:3]]
            reason = _reason(words[:1] if telling[0] in named else [], words)
            best = sum(sections[0][1].values()) if sections else 0
            good = [lines for lines, shares in sections if 2 * sum(shares.values()) >= best]
            ranked.append((score, Hit(document, reason, good)))
    ranked.sort(key=lambda pair: -pair[0])
    return [h for s, h in ranked[:_FILES_FOR_A_MESSAGE] if s >= _SHARE_OF_BEST * ranked[0][0]]


class _Place(NamedTuple):
    term: str
    line: int
    in_heading: bool


def _occurrences(document: Document, wanted: Collection[str]) -> Iterator[_Place]:
    """Only lines that could hold a wanted term are worth splitting into terms."""
    folded = unicodedata.normalize("NFKC", document.text).casefold()
    # Stemming may have changed a term's last letter.
    stems = [stem for term in wanted if (stem := term[:-1] if len(term) > 3 else term) in folded]
    lines = zip(document.text.split("\n"), folded.split("\n"), strict=True) if stems else ()
    for number, (line, plain) in enumerate(lines):
        if any(stem in plain for stem in stems):
            is_heading = bool(_HEADING.match(line))
            yield from (
                _Place(t, number, is_heading) for t in dict.fromkeys(terms(line)) if t in wanted
            )


def _weighed(places: Iterator[_Place]) -> Counter[str]:
    count: Counter[str] = Counter()
    for place in places:
        count[place.term] += _HEADING_WEIGHT if place.in_heading else 1
    return count


def _sections(
    document: Document, places: Sequence[_Place], weights: dict[str, float]
) -> Iterator[tuple[range, dict[str, float]]]:
    """Each that holds a term, with what every term adds. A long one counts as several."""
    lines = document.text.split("\n") if places else []
    starts, size = [0], 0
    for number, line in enumerate(lines):
        is_headed = size > 0 and line.startswith("#") and not lines[starts[-1]].startswith("---")
        if is_headed or (size > 0 and size + len(line) > _SECTION_CHARS):
            starts.append(number)
            size = 0
        size += 0 if line.startswith("#") else len(line)
    shares: dict[int, dict[str, float]] = {}
    for term, number, in_heading in places:
        share = shares.setdefault(bisect(starts, number) - 1, {})
        share[term] = max(share.get(term, 0), weights[term] * (_IN_HEADING if in_heading else 1))
    ends = [*starts[1:], len(lines)]
    return ((range(starts[at], ends[at]), share) for at, share in shares.items())


def _name_of(document: Document) -> set[str]:
    return set(terms(family(document.source))) - _GENERIC_NAMES


def _reason(named: Sequence[str], matched: Sequence[str]) -> str:
    quoted = ", ".join(f'"{word}"' for word in list(dict.fromkeys(named or matched))[:3])
    return f"{'name' if named else 'text'} matches {visible(mask(quoted))}"


def _as_typed(term: str, message: str) -> str:
    return next((_label(word, {term}) for word in message.split() if term in terms(word)), term)


def _label(word: str, shared: set[str]) -> str:
    """Chinese has no spaces, so a "word" may be a whole sentence."""
    return word.strip(".,:;!?") if len(word) <= (30 if word.isascii() else 6) else min(shared)
