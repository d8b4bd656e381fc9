"""Hermes's file format: entries joined by a line holding only §."""

import re
from collections.abc import Iterator, Mapping, Sequence

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.blocks import Block
from memdeck.store.document import Document, Entry, Format

_DELIMITER = re.compile(r"(?:\r\n|\n|\r)§(?:\r\n|\n|\r)")
_PADDED_DELIMITER = re.compile(r"(?<=\n)[ \t]*+§[ \t]*+(?=\r?\n)")


class Delimited(Format):
    def scan(self, text: str) -> Iterator[Block]:
        bounds = [0, *(at for found in _DELIMITER.finditer(text) for at in found.span()), len(text)]
        line, counted = 1, 0
        for start, end in zip(bounds[::2], bounds[1::2], strict=True):
            piece = text[start:end]
            if body := piece.strip():
                start += len(piece) - len(piece.lstrip())
                line, counted = line + text.count("\n", counted, start), start
                yield Block(re.sub(r"\r\n?", "\n", body), start, start + len(body), line)

    def clean(self, text: str) -> str:
        text = super().clean(text)
        if "§" in map(str.strip, text.split("\n")):
            raise MemdeckError(
                _("Hermes splits entries at a line holding only §. Remove that line.")
            )
        return text

    def compose(self, document: Document, text: str, like: Entry | None) -> str:
        return text.replace("\n", document.newline)

    def run_together(self, text: str) -> tuple[str, str] | None:
        mended = _PADDED_DELIMITER.sub("§", text)
        if mended == text:
            return None
        return _("a § line has spaces, so it parts no entries"), mended

    def rewrite(
        self, document: Document, changed: Mapping[int, str | None], added: Sequence[str]
    ) -> str:
        text, entries = document.text, document.entries
        pieces: list[str] = []  # Each entry, after the delimiter that stood before it.
        for entry in entries:
            if raw := changed.get(entry.position, entry.raw):
                pieces += [text[entries[entry.position - 1].end : entry.start], raw]
        for raw in added:
            pieces += [f"{document.newline}§{document.newline}", raw]
        if not pieces:
            return ""
        body = "".join(pieces[1:])  # The first entry has no delimiter.
        if not entries:
            return body
        return text[: entries[0].start] + body + text[entries[-1].end :]


DELIMITED = Delimited()
