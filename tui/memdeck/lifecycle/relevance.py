"""Which repo files bear on some keywords, or on a person's message."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from memdeck.agents.memories.agent import family
from memdeck.lifecycle.mentions import Mentions, mentions, sections
from memdeck.store.document import Document, Source
from memdeck.text.display import visible
from memdeck.text.secrets import mask
from memdeck.text.terms import rarity, terms

FILES = 5
_HEADING_WEIGHT = 3
_K1, _B = 1.2, 0.75
_GENERIC_NAMES = frozenset([*terms("notes general memory repo"), "笔记"])

_FILES_FOR_A_MESSAGE = 3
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
    counts = [_weighed(mentions(document.text, wanted)) for document in documents]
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
        name = _name_of(document.source)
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


def by_message(
    message: str,
    look_up: Callable[[Collection[str]], Mapping[Source, Mentions]],
    read: Callable[[Source], Document],
) -> list[Hit]:
    """Most of a message's words are incidental, and a long one shares some with any file.

    So a term counts by how rare it is in the language and in this folder, terms count most where
    they stand together, and a longer message or a larger folder needs more of them.
    """
    rarities = {term: weight for term in terms(message) if (weight := rarity(term))}
    if max(rarities.values(), default=0) < _EVERYDAY:
        return []
    found = {source: each for source, each in look_up(rarities).items() if each.size}
    spread = Counter(term for each in found.values() for term in each.places)
    # In a small folder, a term that most files hold may be just what the project is about.
    scale = math.log(max(len(found), _SMALL_FOLDER_FILES) * 2) / 0.6
    weights = {t: r * (1 - math.log(max(1, spread[t])) / scale) for t, r in rarities.items()}

    size = sum(each.size for each in found.values())
    needed = _NEEDED + _FOR_FOLDER * math.log2(1 + size / _LARGE_FOLDER_CHARS)
    needed *= (1 + sum(rarities.values())) ** _FOR_LENGTH

    ranked = []
    for source, each in found.items():
        named = _name_of(source) & weights.keys()
        parts = _parts(each, weights) | {term: _IN_NAME * weights[term] for term in sorted(named)}
        uncommon = (rarities[t] * (1 + (t in named)) for t in parts if rarities[t] > _EVERYDAY)
        if (score := sum(parts.values())) >= needed and sum(uncommon) >= _TELLING:
            ranked.append((score, source, parts, named))
    ranked.sort(key=lambda row: -row[0])

    hits = []
    for score, source, parts, named in ranked[:_FILES_FOR_A_MESSAGE]:
        if score >= _SHARE_OF_BEST * ranked[0][0] and (document := read(source)).text.strip():
            telling = sorted(parts, key=lambda term: (-parts[term], term))
            words = [_as_typed(term, message) for term in telling[:3]]
            reason = _reason(words[:1] if telling[0] in named else [], words)
            hits.append(Hit(document, reason, _best_lines(document, found[source], weights)))
    return hits


def _weighed(found: Mentions) -> dict[str, int]:
    return {
        term: sum(_HEADING_WEIGHT if place % 2 else 1 for place in places)
        for term, places in found.places.items()
    }


def _parts(found: Mentions, weights: Mapping[str, float]) -> dict[str, float]:
    """What each term adds to a file's score: most if it is in the best section."""
    best = next(iter(_shares(found, weights).values()), {})
    return {
        term: best.get(term, _ELSEWHERE * weights[term])
        * (1 + _FOR_REPEATS * math.log(min(8, len(places))))
        for term, places in found.places.items()
    }


def _shares(found: Mentions, weights: Mapping[str, float]) -> dict[int, dict[str, float]]:
    """The sections that hold a term, best first, with what every term adds there."""
    shares: dict[int, dict[str, float]] = {}
    for term, places in found.places.items():
        for place in sorted(set(places)):
            weight = weights[term] * (_IN_HEADING if place % 2 else 1)
            shares.setdefault(place // 2, {})[term] = weight
    return dict(sorted(shares.items(), key=lambda pair: (-math.fsum(pair[1].values()), pair[0])))


def _best_lines(document: Document, found: Mentions, weights: Mapping[str, float]) -> list[range]:
    totals = {number: sum(share.values()) for number, share in _shares(found, weights).items()}
    best, lines = max(totals.values(), default=0), sections(document.text.split("\n"))
    return [lines[n] for n, total in totals.items() if 2 * total >= best and n < len(lines)]


def _name_of(source: Source) -> set[str]:
    return set(terms(family(source))) - _GENERIC_NAMES


def _reason(named: Sequence[str], matched: Sequence[str]) -> str:
    quoted = ", ".join(f'"{word}"' for word in list(dict.fromkeys(named or matched))[:3])
    return f"{'name' if named else 'text'} matches {visible(mask(quoted))}"


def _as_typed(term: str, message: str) -> str:
    return next((_label(word, {term}) for word in message.split() if term in terms(word)), term)


def _label(word: str, shared: set[str]) -> str:
    """Chinese has no spaces, so a "word" may be a whole sentence."""
    return word.strip(".,:;!?") if len(word) <= (30 if word.isascii() else 6) else min(shared)
