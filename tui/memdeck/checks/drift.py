"""Copies of a shared entry that are no longer alike."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from memdeck.base.i18n import _
from memdeck.checks.problem import Fix, Problem, ProblemKind, archiving
from memdeck.project.sharing import Links
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Entry
from memdeck.store.plan import Add, Edit

_COMPARED = 2000


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for link, copies in Links(workspace).copies():
        now = {
            d: entry or _reworded(d, link.wordings[-1])
            for d, entry in copies.items()
            if entry or str(d.source.path) not in link.left
        }
        entries = list(filter(None, now.values()))
        lacking = [document.source for document, entry in now.items() if not entry]
        entries.sort(key=lambda entry: _recency(entry.text, link.wordings), reverse=True)
        wordings = {" ".join(entry.text.split()): entry for entry in reversed(entries)}
        if not entries or (len(wordings) == 1 and not lacking):
            continue
        fixes = [
            Fix(
                _("Give every copy the words of #{number}", number=number),
                (
                    *(Edit(e, kept.text) for e in entries),
                    *(Add(source, kept.text) for source in lacking),
                ),
            )
            for number, kept in enumerate(entries, 1)
            if kept in wordings.values()
        ]
        message = _("The copies of a shared entry differ.")
        if lacking:
            message = _("A shared entry has gone from {file}.", file=lacking[0].name)
            fixes.append(archiving(workspace, *entries))
        yield Problem(ProblemKind.DRIFT, message, tuple(entries), tuple(fixes))


def _recency(text: str, wordings: Sequence[str]) -> int:
    """Return a text's place among the known wordings. One that came from outside is the newest."""
    return wordings.index(text) if text in wordings else len(wordings)


def _reworded(document: Document, text: str) -> Entry | None:
    """Return the entry that is most like a text which the file no longer holds."""
    texts = [entry.text for entry in document.entries[-_COMPARED:]]
    closest = get_close_matches(text, texts, n=1, cutoff=0.5)
    return document.find(closest[0]) if closest else None
