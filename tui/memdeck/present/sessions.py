"""The Session pane's files, grouped by slice of work and by chat."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memdeck.base.i18n import _, later, ngettext
from memdeck.lifecycle.sessions import APPENDS, FINDINGS
from memdeck.store.document import Document
from memdeck.text.display import excerpt

if TYPE_CHECKING:
    from memdeck.agents.memories.slices import Slice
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


def groups(
    documents: Sequence[Document], slices: Sequence[Slice], chats: Sequence[SessionStatus]
) -> list[Group]:
    """Put each file in one group: the open slices, the chats, the closed slices, and the rest.

    The slices and chats may be a moment older or newer than the files.
    """
    rest = {document.source: document for document in documents}

    def take(wanted: Sequence[Document]) -> list[Document]:
        return [rest.pop(document.source) for document in wanted if document.source in rest]

    of_slices = [_of_slice(each, take(each.files[::-1])) for each in slices if each.is_named]
    of_chats = [_of_chat(chat, take(chat.documents)) for chat in chats if chat.id]
    return [
        *(group for group in of_slices if group.is_open),
        Group(list(rest.values())),
        *of_chats,
        *(group for group in of_slices if not group.is_open),
    ]


def _of_slice(work: Slice, documents: Sequence[Document]) -> Group:
    if not work.is_open:
        return Group(documents, work.name, _("closed"))
    facts = []
    if steps := work.next_steps:
        facts.append(_("Next: {step}", step=excerpt(steps[0].text, 200)))
    if count := len(work.open_items):
        facts.append(ngettext("{n} open item", "{n} open items", count))
    return Group(documents, work.name, _("in {phase}", phase=work.phase), facts, is_open=True)


def _of_chat(chat: SessionStatus, documents: Sequence[Document]) -> Group:
    session, counts = chat.session, []
    title = _("Chat {id}", id=chat.id)
    if chat.findings is not None:
        counts.append(_("findings {count}/{needed}", count=chat.findings, needed=FINDINGS))
    if session is None:
        return Group(documents, title, facts=counts)
    appends = max(session.appends.values(), default=0)
    counts.append(_("appends {count}/{most}", count=appends, most=APPENDS))
    facts = [" · ".join(counts)]
    if session.prefetched:
        facts.append(_("prefetched {files}", files=", ".join(session.prefetched)))
    state = _(_STAGES.get(session.stage, _STAGES["SYNC"])) if session.open else _("ended")
    return Group(documents, title, state, facts, session.open)
