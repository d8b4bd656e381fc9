"""Finding when single lines were written, so that only later chats are counted for them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from memdeck.base.errors import MemdeckError
from memdeck.store import git
from memdeck.store.document import Document
from memdeck.store.history import History
from memdeck.store.state import Records, State, expect
from memdeck.text.digest import digest

_PATIENCE_SECONDS = 0.2


def _read_times(body: Any) -> dict[str, int]:
    return {name: expect(at, int) for name, at in expect(body, dict).items()}


_STORED_TIMES = Records("line times", 2000, _read_times)
"""For each file, the time that was found for each line's digest. 0 stands for an unknown time."""


def line_times(
    state: State, wanted: Mapping[Document, Collection[int]], *, remember: bool
) -> dict[tuple[Document, int], float | None]:
    """Return the time of each of these lines, from git or else from memdeck's history.

    A file's own time is no evidence, since one new line changes it for all the others.
    """
    records = state.all(_STORED_TIMES)
    lines = {document: document.text.split("\n") for document in wanted}
    names = {
        document: {number: digest(lines[document][number - 1].strip()) for number in numbers}
        for document, numbers in wanted.items()
    }
    stored = {document: records.get(str(document.source.path), {}) for document in wanted}
    undated = [d for d in wanted if not stored[d].keys() >= set(names[d].values())]
    if undated:
        blamed = git.line_times(document.source.path for document in undated)
        recorded = _times_in_history(state)
        for document in undated:
            committed = blamed.by_path.get(document.source.path, [])
            times = {}
            for number, name in names[document].items():
                known = committed[number - 1 : number] or [recorded.get(name, 0)]
                times[name] = stored[document].get(name, int(known[0]))
            stored[document] = times
        if remember and not blamed.failures:
            with suppress(MemdeckError), state.exclusive(_PATIENCE_SECONDS):
                state.put(_STORED_TIMES, {str(d.source.path): stored[d] for d in undated})
    return {
        (document, number): stored[document][name] or None
        for document in wanted
        for number, name in names[document].items()
    }


def _times_in_history(state: State) -> dict[str, float]:
    """Return when each line was first added by a change that memdeck made or saw."""
    times: dict[str, float] = {}
    for change in History(state).recent():
        for patch in change.patches:
            old, new = (set("\n".join(side.entries).split("\n")) for side in (patch.old, patch.new))
            times |= {digest(line.strip()): change.at for line in new - old}
    return times
