"""Which of a file's entries the filter lets through."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from memdeck.store.document import Document, Entry, Role
from memdeck.ui.board import Board

if TYPE_CHECKING:
    from memdeck.project.usage.facts import Tally

_DAY = 86_400
_lower_case: WeakKeyDictionary[Document, list[str]] = WeakKeyDictionary()


def matches(board: Board, document: Document) -> Sequence[Entry]:
    query, source, entries = board.query, document.source, document.entries
    if not query.narrows:
        return entries
    if not any(query.admits_agent(r.agent) for r in board.view.snapshot.readers(source)):
        return ()
    if not all(part in source.name.casefold() for part in query.files):
        return ()
    # The name of a topic or a skill stands for all that it holds.
    is_named = source.role is Role.TOPIC or source.is_listed
    topic = source.own_name.removesuffix(".md").casefold() if is_named else ""
    positions: Sequence[int] = range(len(entries))
    for word in query.words:
        if word not in topic:
            texts = _texts_in_lower_case(document)
            positions = [position for position in positions if word in texts[position]]
    found = [entries[position] for position in positions]
    if query.states:
        found = [entry for entry in found if _is_in_a_wanted_state(board, entry)]
    if query.older_days:
        latest = time.time() - query.older_days * _DAY
        found = [entry for entry in found if board.written(entry) <= latest]
    return found


def _texts_in_lower_case(document: Document) -> list[str]:
    if document not in _lower_case:
        texts = []
        for entry in document.entries:
            lower = entry.text.casefold()
            # Most Chinese text has no case, and needs no second copy.
            texts.append(entry.text if lower == entry.text else lower)
        _lower_case[document] = texts
    return _lower_case[document]


def _is_in_a_wanted_state(board: Board, entry: Entry) -> bool:
    query, states = board.query, board.query.states
    readers = board.view.readers(entry).items()
    fates = {verdict.fate for agent, verdict in readers if query.admits_agent(agent)}
    return (
        not states.isdisjoint(fates or [board.view.verdict(entry).fate])
        or ("instructions" in states and entry.source.is_instructions)
        or ("pinned" in states and entry.marks.pinned)
        or ("new" in states and board.is_new(entry))
        or ("problem" in states and entry.id in board.flagged)
        or ("used" in states and _is_used(board.tally_of(entry)))
        or ("unused" in states and _is_unused(board.tally_of(entry)))
    )


def _is_used(tally: Tally | None) -> bool:
    return tally is not None and tally.used > 0


def _is_unused(tally: Tally | None) -> bool:
    return tally is not None and tally.is_unused
