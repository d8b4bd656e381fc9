"""Session notes: `- kind: text (×repeats) <!-- topic: name -->`, all but the text optional."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memdeck.agents.memories.agent import DEVIATIONS
from memdeck.agents.parts import family
from memdeck.agents.registry import TREE
from memdeck.lifecycle.findings import Kind
from memdeck.store.document import Document, Entry, Scope
from memdeck.text.digest import digest

_SPELLINGS = {kind.value: kind for kind in Kind} | {
    "done": Kind.PROGRESS,
    "decided": Kind.DECISION,
    "settled": Kind.DECISION,
    "resolved": Kind.DECISION,
    "todo": Kind.NEXT,
    "坑": Kind.PITFALL,
    "能力": Kind.CAPABILITY,
    "偏好": Kind.PREFERENCE,
    "调试": Kind.DEBUGGING,
    "进度": Kind.PROGRESS,
    "完成": Kind.PROGRESS,
    "已完成": Kind.PROGRESS,
    "决定": Kind.DECISION,
    "决策": Kind.DECISION,
    "已解决": Kind.DECISION,
    "纠正": Kind.CORRECTION,
    "模式": Kind.PATTERN,
    "偏差": Kind.DEVIATION,
    "未决": Kind.OPEN,
    "待办": Kind.NEXT,
    "下一步": Kind.NEXT,
}
_KIND = re.compile(r"\**(\w{1,12})\**\s?[:：]\**\s*(?=\S)")
_TRAILER = re.compile(r"(?: \(×(\d{1,6})\))?(?: <!-- topic: (\S{1,120}) -->)?\Z")


class Note(NamedTuple):
    """An entry of a session file."""

    kind: Kind | None
    text: str
    repeats: int = 1
    topic: str | None = None

    @classmethod
    def parse(cls, written: str) -> "Note":
        named = _KIND.match(written)
        kind = kind_named(named[1]) if named else None
        body = written[named.end() :] if named and kind else written
        trailer = _TRAILER.search(body, max(0, len(body) - 160))
        if trailer is None or not trailer.start():
            return cls(kind, body)
        return cls(kind, body[: trailer.start()], max(1, int(trailer[1] or 1)), trailer[2])

    def __str__(self) -> str:
        kind = f"{self.kind}: " if self.kind else ""
        repeats = f" (×{self.repeats})" if self.repeats > 1 else ""
        topic = f" <!-- topic: {self.topic} -->" if self.topic else ""
        return f"{kind}{self.text}{repeats}{topic}"

    @property
    def key(self) -> str:
        """A digest that stays the same when the note is repeated."""
        return digest(self.kind, self.text)


def kind_named(word: str) -> Kind | None:
    return _SPELLINGS.get(word.strip().lower())


def session_of(document: Document) -> str | None:
    """Return the session that a file belongs to, if its name or folder tells."""
    if document.source.agent != TREE:
        return document.source.path.parent.name
    prefix, _dash, rest = family(document.source).partition("-")
    return rest if prefix in ("notes", "held") and rest else None


def notes_in(documents: Iterable[Document]) -> Iterator[tuple[Entry, Note]]:
    for document in documents:
        default_kind = Kind.DEVIATION if family(document.source) == DEVIATIONS else None
        for entry in document.entries:
            note = Note.parse(entry.text)
            yield entry, note._replace(kind=note.kind or default_kind)


def note_files(documents: Iterable[Document]) -> list[Document]:
    """Return the session files that hold notes, without CHECKPOINT's files and outside links."""
    return [
        document
        for document in documents
        if document.source.scope is Scope.SESSION
        and not document.outside
        and not document.source.path.name.startswith(("summary-", "skill-metrics-"))
    ]
