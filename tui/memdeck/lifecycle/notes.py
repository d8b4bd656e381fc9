"""Session notes: `- kind: text (×repeats) <!-- topic: name -->`, all but the text optional."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from memdeck.agents.memories.agent import DEVIATIONS, family
from memdeck.base.errors import MemdeckError
from memdeck.store.document import Document, Entry, Scope
from memdeck.text.digest import digest
from memdeck.text.refusals import not_one_of

Kind = Literal[
    "pitfall",
    "capability",
    "preference",
    "debugging",
    "progress",
    "decision",
    "correction",
    "pattern",
    "deviation",
]
KINDS: tuple[str, ...] = get_args(Kind)
_SPELLINGS = {kind: kind for kind in (*KINDS, "open", "next")} | {
    "done": "progress",
    "decided": "decision",
    "todo": "next",
    "坑": "pitfall",
    "能力": "capability",
    "偏好": "preference",
    "调试": "debugging",
    "进度": "progress",
    "完成": "progress",
    "已完成": "progress",
    "决定": "decision",
    "决策": "decision",
    "纠正": "correction",
    "模式": "pattern",
    "偏差": "deviation",
    "未决": "open",
    "待办": "next",
    "下一步": "next",
}
_KIND = re.compile(r"\**(\w{1,12})\**\s?[:：]\**\s*(?=\S)")
_TRAILER = re.compile(r"(?: \(×(\d{1,6})\))?(?: <!-- topic: (\S{1,120}) -->)?\Z")


class Note(NamedTuple):
    kind: str | None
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
        return digest(self.kind, self.text)


def require_kind(kind: str | None) -> None:
    if kind not in KINDS:
        raise MemdeckError(not_one_of(kind, KINDS))


def kind_named(word: str) -> str | None:
    return _SPELLINGS.get(word.strip().lower())


def session_of(document: Document) -> str | None:
    """The chat that a session file belongs to, where its name or folder tells."""
    if document.source.agent != "memories":
        return document.source.path.parent.name
    prefix, _dash, rest = family(document.source).partition("-")
    return rest if prefix in ("notes", "held") and rest else None


def notes_in(documents: Iterable[Document]) -> Iterator[tuple[Entry, Note]]:
    for document in documents:
        unnamed = "deviation" if family(document.source) == DEVIATIONS else None
        for entry in document.entries:
            note = Note.parse(entry.text)
            yield entry, note._replace(kind=note.kind or unnamed)


def note_files(documents: Iterable[Document]) -> list[Document]:
    """Every agent's session files, less links out of the project and what CHECKPOINT derives."""
    return [
        document
        for document in documents
        if document.source.scope is Scope.SESSION
        and not document.outside
        and not document.source.path.name.startswith(("summary-", "skill-metrics-"))
    ]
