"""PREFETCH: the few repo files that bear on a piece of work. Its text is for a model."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from memdeck.agents.hooks import Cap
from memdeck.agents.memories.agent import family
from memdeck.agents.memories.opening import lines_within
from memdeck.agents.registry import TREE
from memdeck.base.errors import MemdeckError
from memdeck.lifecycle.sessions import Caller, find_session, in_session
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Role
from memdeck.text.display import visible
from memdeck.text.secrets import mask
from memdeck.text.terms import terms

FILES = 5
_QUERY_CHARS = 2000
_HEADING_WEIGHT = 3
_SHORT_TERMS = 2
_K1, _B = 1.2, 0.75
_GENERIC_NAMES = frozenset(terms("notes general memory repo 笔记"))


class Hit(NamedTuple):
    document: Document
    reason: str


class Prefetched(NamedTuple):
    files: list[Hit]
    text: str


def prefetch(
    workspace: Workspace, caller: Caller, words: Sequence[str], name: str | None, *, save: bool
) -> Prefetched:
    """For keywords that someone chose: any one of them makes a file relevant."""
    keywords = [word for phrase in words for word in phrase.split()]
    hits = rank(workspace.tree().of(TREE, Role.TOPIC), keywords, loose=False)
    if save and (name or find_session(workspace.state, None, caller).at):
        _record(workspace, caller, name, hits)
    return Prefetched(hits, _render(hits, None))


def prefetch_for_prompt(
    workspace: Workspace, caller: Caller, prompt: str, name: str, *, cap: Cap
) -> Prefetched:
    """For a person's message, most of whose words are incidental. Each file comes once."""
    hits = rank(workspace.tree().of(TREE, Role.TOPIC), prompt[:_QUERY_CHARS].split(), loose=True)
    seen = find_session(workspace.state, name, caller).prefetched if hits else []
    hits = [hit for hit in hits if hit.document.source.path.name not in seen]
    with suppress(MemdeckError):  # Without the state file, a file may just come twice.
        hits = _record(workspace, caller, name, hits) if hits else []
    return Prefetched(hits, _render(hits, cap))


def rank(documents: Sequence[Document], words: Sequence[str], *, loose: bool) -> list[Hit]:
    """Name matches first, then BM25 over headings and text."""
    query = {word: set(found) for word in words if (found := terms(word))}
    wanted = {term for found in query.values() for term in found}
    documents = [document for document in documents if document.text.strip()] if wanted else []
    counts = [_count(document, wanted) for document in documents]
    spread = Counter(term for count in counts for term in count)
    mean_size = sum(len(document.text) for document in documents) / max(1, len(documents))
    # In a sentence, a word that most files hold says nothing about which of them is meant.
    telling = {term for term in spread if spread[term] <= max(2, len(documents) // 2)}

    ranked: list[tuple[int, float, int, Hit]] = []
    for document, count in zip(documents, counts, strict=True):
        damping = _K1 * (1 - _B + _B * len(document.text) / mean_size)
        score = sum(
            math.log(1 + (len(documents) - spread[term] + 0.5) / (spread[term] + 0.5))
            * (times * (_K1 + 1) / (times + damping))
            for term, times in count.items()
        )
        name = set(terms(family(document.source))) - _GENERIC_NAMES
        named = [_label(word, found & name) for word, found in query.items() if found & name]
        matched = _by_sentence(query, count, telling) if loose else _by_keyword(query, count)
        if named or matched:
            quoted = ", ".join(f'"{word}"' for word in list(dict.fromkeys(named or matched))[:3])
            reason = f"{'name' if named else 'text'} matches {visible(mask(quoted))}"
            ranked.append((-len(set(named)), -score, len(ranked), Hit(document, reason)))
    return [hit for *_order, hit in sorted(ranked)[:FILES]]


def _by_keyword(query: dict[str, set[str]], count: Counter[str]) -> list[str]:
    """A keyword of several terms, such as a Chinese phrase, needs half of them and two at least."""
    return [
        word
        for word, found in query.items()
        if len(found & count.keys()) >= max(min(2, len(found)), len(found) / 2)
    ]


def _by_sentence(query: dict[str, set[str]], count: Counter[str], telling: set[str]) -> list[str]:
    """One shared word is chance, unless the message is short or the file dwells on it."""
    shared = count.keys() & telling
    is_short = sum(map(len, query.values())) <= _SHORT_TERMS
    if len(shared) < 2 and not is_short and all(count[t] < _HEADING_WEIGHT for t in shared):
        return []
    return [_label(word, found & shared) for word, found in query.items() if found & shared]


def _count(document: Document, wanted: set[str]) -> Counter[str]:
    """Only lines that could hold a wanted term are worth splitting into terms."""
    folded = unicodedata.normalize("NFKC", document.text).casefold()
    # Stemming may have changed a term's last letter.
    stems = [stem for term in wanted if (stem := term[:-1] if len(term) > 3 else term) in folded]
    count: Counter[str] = Counter()
    for line, plain in (
        zip(document.text.split("\n"), folded.split("\n"), strict=True) if stems else ()
    ):
        if any(stem in plain for stem in stems):
            for term in wanted.intersection(terms(line)):
                count[term] += _HEADING_WEIGHT if line.startswith("#") else 1
    return count


def _label(word: str, shared: set[str]) -> str:
    """Chinese has no spaces, so a "word" may be a whole sentence."""
    return word.strip(".,:;!?") if len(word) <= (30 if word.isascii() else 6) else min(shared)


def _record(workspace: Workspace, caller: Caller, name: str | None, hits: list[Hit]) -> list[Hit]:
    """Returns the hits that are new to the session."""
    with in_session(workspace.state, name, caller, "PREFETCH") as session:
        new = [hit for hit in hits if hit.document.source.path.name not in session.prefetched]
        session.prefetched += [hit.document.source.path.name for hit in new]
    return new


def _render(hits: list[Hit], cap: Cap | None) -> str:
    names = [visible(mask(hit.document.source.path.name)) for hit in hits]
    declared = (
        f"  - /memories/repo/{name} ({hit.reason})\n" for name, hit in zip(names, hits, strict=True)
    )
    text = f"Prefetched Memory:\n{''.join(declared)}" if hits else ""
    for left, name, (document, _reason) in zip(range(len(hits), 0, -1), names, hits, strict=True):
        title = f"\n## /memories/repo/{name}\n"
        lines = mask(document.text.replace("\r\n", "\n")).strip().split("\n")
        rest = f"(The rest is in {visible(mask(document.source.name))}.)"
        if cap:
            share = (cap.room - cap.measure(text)) // left - cap.measure(title + rest) - 1
            fitting = lines_within(lines, share, cap.measure)
            lines = lines if fitting == len(lines) else [*lines[:fitting], rest]
        text += title + "\n".join(lines) + "\n"
    return text
