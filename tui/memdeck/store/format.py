"""How a kind of file holds its entries. Markdown is one format, and agents add their own."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.document import Block, Document, Entry, Marks, start_of_next_line


class Format(ABC):
    """Reads and writes the entries of one kind of file. By default, each line is an entry."""

    multiline = True
    is_free_markdown = False
    """The agent reads the whole file, so headings and lead-ins bear on what its entries mean."""

    @abstractmethod
    def scan(self, text: str) -> Iterable[Block]:
        """Find the entries, the headings and any other blocks, in order."""

    @abstractmethod
    def compose(self, document: Document, text: str, like: Entry | None) -> str:
        """Return an entry as it is written. `like` is the one being edited or moved, if any."""

    def clean(self, text: str) -> str:
        """Return typed text as the one entry that it will become, or refuse it."""
        lines = [line.rstrip() for line in re.split(r"\r\n|[\n\r\x85\u2028\u2029]", text.strip())]
        if self.multiline:
            text = "\n".join(lines)
        else:
            text = " ".join(line.strip() for line in lines if line)
        if not text.strip("\ufeff\u200b"):
            raise MemdeckError(_("An entry cannot be empty."))
        if len(text) > limits.ENTRY_CHARS:
            raise MemdeckError(
                _(
                    "An entry holds at most {limit} characters. Link to a file instead.",
                    limit=f"{limits.ENTRY_CHARS:,}",
                )
            )
        if re.search("[\0\ud800-\udfff]", text):
            raise MemdeckError(_("That text holds bytes that are not characters."))
        return text

    def counts(self, document: Document, entry: Entry) -> bool:
        """Say whether the agent takes this for a live entry, so that adding it is a repeat."""
        return True

    def marks(self, raw: str) -> Marks:
        """Read an entry's pin, expiry and retirement."""
        return Marks()

    def written(self, raw: str) -> float | None:
        """Return when the entry was last changed, if it records that."""
        return None

    def mark(self, document: Document, entry: Entry, marks: Marks, at: datetime) -> str:
        """Return an entry as it is written with other marks."""
        raise MemdeckError(_("{file} has no pins, expiry or retirement.", file=entry.source.name))

    def broken(self, document: Document) -> tuple[Entry, ...]:
        """List the entries for which the agent would discard this whole file."""
        return ()

    def run_together(self, text: str) -> tuple[str, str] | None:
        """Return the cause and the repaired text, if bad separators make entries run into one."""
        if "\r" not in text or "\n" in text.rstrip():
            return None
        mended = re.sub("\r\n?", "\n", text)
        if "\n" not in mended.rstrip():
            return None
        return _("lines end in CR alone, so they are read as one"), mended

    def rewrite(
        self, document: Document, changed: Mapping[int, str | None], added: Sequence[str]
    ) -> str:
        """Return the text with entries replaced or removed (`None`), and new ones at the end."""
        text, pieces, done = document.text, [], 0
        for position in sorted(changed):
            entry, raw = document.entries[position], changed[position]
            pieces += [text[done : entry.start], raw or ""]
            done = entry.end if raw else start_of_next_line(text, entry.end)
        kept = "".join(pieces) + text[done:]
        if added and kept and not kept.endswith("\n"):
            kept += document.newline
        return kept + "".join(raw + document.newline for raw in added)
