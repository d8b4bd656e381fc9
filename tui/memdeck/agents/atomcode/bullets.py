"""The `memory.md` format: one bullet, one line. Near misses are shown as entries too."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from hashlib import sha256
from typing import Any

from memdeck.agents.atomcode import lines
from memdeck.agents.atomcode.lines import MARKER, SPACE
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.blocks import Block, Shape
from memdeck.store.document import Document, Entry, Format, Marks

_NEAR_BULLET = re.compile(r"(?:\ufeff+-\s+|[*+•]\s+|\d{1,3}[.)]\s+|-\s+|-(?![->]))(?=\S)")
_WRITTEN_AT = re.compile(r'"(?:created|updated)_at": ?"([^"]+)"')
_NOT_TEXT = ("#", "```", "~~~", "<!--", "---", "***", "* * *")


class Bullets(Format):
    multiline = False

    def scan(self, text: str) -> Iterator[Block]:
        start, continues = 0, False
        for number, raw in enumerate(text.split("\n"), 1):
            end = start + len(raw.removesuffix("\r"))
            if found := _classify(raw, continues):
                body, shape = found
                yield Block(body, start, end, number, shape)
            elif raw.startswith("#"):
                title = raw.lstrip("#")
                level = min(len(raw) - len(title), 6)
                yield Block(title.strip(), start, end, number, Shape.HEADING, level)
            start, continues = start + len(raw) + 1, bool(found)

    def clean(self, text: str) -> str:
        text = super().clean(text)
        if MARKER in text:
            raise MemdeckError(_("AtomCode reserves “{marker}” for itself.", marker=MARKER))
        return text

    def compose(self, document: Document, text: str, like: Entry | None) -> str:
        if like is None or like.source.format is not self:
            return self._plain(document, text, None)
        in_place = like if like.source == document.source else None
        indent = like.raw[: len(like.raw) - len(like.raw.lstrip(SPACE))] if in_place else ""
        if in_place and like.shape is Shape.CONTINUATION:
            return indent + text
        line = lines.parse(like.raw)
        if not line or not line.metadata:
            return indent + self._plain(document, text, in_place)
        if _is_taken(document, line.id, in_place):
            return indent + lines.render(text, {**line.metadata, "id": _new_id(document, text)})
        bullet = "> - " if like.raw.lstrip(SPACE).startswith(">") else "- "
        return f"{indent}{bullet}{text} {like.raw[like.raw.rindex(MARKER) :]}"

    def counts(self, document: Document, entry: Entry) -> bool:
        is_hidden = entry.line == 1 and document.codec.bom
        return entry.shape is Shape.ITEM and not is_hidden and entry.marks.is_active()

    def marks(self, raw: str) -> Marks:
        line = lines.parse(raw) if MARKER in raw else None
        return line.marks if line else Marks()

    def written(self, raw: str) -> float | None:
        if MARKER not in raw:
            return None
        times = map(lines.parse_time, _WRITTEN_AT.findall(raw))
        return max((time.timestamp() for time in times if time), default=None)

    def mark(self, document: Document, entry: Entry, marks: Marks, at: datetime) -> str:
        line = lines.parse(entry.raw)
        old: Mapping[str, Any] = line.metadata if line and line.metadata else {}
        was, text = entry.marks, self.clean(entry.text)
        identity = old.get("id") or lines.legacy_id(text)
        metadata = {
            **old,
            "id": _new_id(document, text) if _is_taken(document, identity, entry) else identity,
            "updated_at": lines.format_time(at),
            "pinned": marks.pinned,
        }
        if marks.retired != was.retired:
            metadata["status"] = "outdated" if marks.retired else "active"
        if marks.expires != was.expires:
            metadata["expires_at"] = lines.format_time(marks.expires) if marks.expires else None
        return lines.render(text, metadata)

    def broken(self, document: Document) -> tuple[Entry, ...]:
        entries = document.entries if MARKER in document.text else ()
        parsed = [(entry.position, line) for entry in entries if (line := lines.parse(entry.raw))]
        return tuple(entries[position] for position, _cause in lines.faults(parsed))

    def _plain(self, document: Document, text: str, replaces: Entry | None) -> str:
        """Return a bullet without metadata, unless it needs an id of its own."""
        # An entry that was pinned and then reworded still owns its first text's id.
        identity = lines.legacy_id(text)
        if identity in document.text and _is_taken(document, identity, replaces):
            return lines.render(text, {"id": _new_id(document, text)})
        return f"- {text}"


BULLETS = Bullets()


def _classify(raw: str, continues: bool) -> tuple[str, Shape] | None:
    """Return a line's text and shape if it is an entry. `continues` says that one precedes it."""
    if line := lines.parse(raw):
        return line.text, Shape.BROKEN if line.fault else Shape.ITEM
    text = raw.strip(SPACE)
    if not text or text.startswith(_NOT_TEXT):
        return None
    if bullet := _NEAR_BULLET.match(text):
        return text[bullet.end() :], Shape.NEAR_BULLET
    if continues and raw[0] in SPACE and text != "-":
        return text, Shape.CONTINUATION
    return None


def _is_taken(document: Document, identity: str, apart_from: Entry | None) -> bool:
    """Tell whether another entry of the file has this id."""
    others = (lines.parse(entry.raw) for entry in document.entries if entry != apart_from)
    return any(line and not line.fault and line.id == identity for line in others)


def _new_id(document: Document, text: str) -> str:
    """Return an id derived from the file and the text, so that the preview is what is written."""
    from uuid import UUID

    seed = sha256((document.raw or b"") + text.encode()).digest()
    return f"m-{UUID(bytes=seed[:16], version=4)}"
