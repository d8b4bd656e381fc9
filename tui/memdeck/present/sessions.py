"""The Session pane's files, grouped by slice of work and by chat."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memdeck.base.i18n import _, later
from memdeck.lifecycle.sessions import APPENDS, FINDINGS
from memdeck.store.document import Document

if TYPE_CHECKING:
    from memdeck.lifecycle.overview import SessionStatus

_STAGES = {
    "INITIALIZE": later("started"),
    "PREFETCH": later("given notes"),
    "SYNC": later("taking notes"),
    "CHECKPOINT": later("summed up"),
    "EXTRACT": later("read for proposals"),
}


class Group(NamedTuple):
    documents: Sequence[Document]
    title: str = ""
    state: str = ""
    facts: Sequence[str] = ()
    is_open: bool = False


def groups(documents: Sequence[Document], chats: Sequence[SessionStatus]) -> list[Group]:
    """Put each file in one group. Those that belong to no slice or chat come first."""
    # The chats come from the background, and may be a moment older than the files.
    rest = {document.source: document for document in documents}
    found = []
    for chat in chats:
        if chat.id:
            own = [rest.pop(d.source) for d in chat.documents if d.source in rest]
            found.append(_of_chat(chat, own))
    return [Group(list(rest.values())), *found]


def _of_chat(chat: SessionStatus, documents: Sequence[Document]) -> Group:
    session, counts = chat.session, []
    if chat.findings is not None:
        counts.append(_("findings {count}/{needed}", count=chat.findings, needed=FINDINGS))
    if session is None:
        return Group(documents, chat.id, facts=counts)
    appends = max(session.appends.values(), default=0)
    counts.append(_("appends {count}/{most}", count=appends, most=APPENDS))
    facts = [" · ".join(counts)]
    if session.prefetched:
        facts.append(_("prefetched {files}", files=", ".join(session.prefetched)))
    state = _(_STAGES.get(session.stage, _STAGES["SYNC"])) if session.open else _("ended")
    return Group(documents, chat.id, state, facts, session.open)
