"""Putting together what an agent sends, file by file."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from memdeck.agents.load import (
    LOADED,
    Fate,
    LineWarning,
    Load,
    Meter,
    Part,
    Verdict,
    Verdicts,
    all_of,
    encoding_fault,
)
from memdeck.agents.settings import FRONTMATTER_CHARS, has_overlong_frontmatter
from memdeck.base import limits
from memdeck.base.i18n import _
from memdeck.store.document import Document, Scope, Source
from memdeck.store.shelf import Shelf
from memdeck.store.snapshot import Files

_BEST_FIRST = (
    Fate.LOADED,
    Fate.SHORTENED,
    Fate.LEFT_OUT,
    Fate.ON_DEMAND,
    Fate.INACTIVE,
    Fate.IGNORED,
)


class Prompt:
    """Collects the parts that an agent sends, and a verdict on each entry.

    An agent goes through its instruction files twice: to find its sources, and to load them.
    """

    def __init__(self, files: Files, may_read: Callable[[Source], bool] | None = None) -> None:
        self._files, self._may_read = files, may_read
        self.sources: dict[Path, Source] = {}
        """Every file that was read."""
        self.parts: list[Part] = []
        self.verdicts: Verdicts = {}
        self.faults: dict[Document, str] = {}
        self.line_warnings: list[LineWarning] = []
        self._imported: set[Path] = set()

    def read(self, source: Source) -> Document:
        """Return a file, and note it as a source. A file that may not be read comes empty."""
        self.sources.setdefault(source.path, source)
        if self._may_read and not self._may_read(source):
            return Document(source)
        return self._files[source]

    def on(self, *shelves: Shelf) -> Sequence[Source]:
        """Return the files on some shelves."""
        return [source for shelf in shelves for source in self._files.on(shelf)]

    def may_import(self, document: Document, line: int, path: Path) -> bool:
        """Count an imported file, and tell whether it is within the limit."""
        limit = limits.IMPORTED_FILES
        if path not in self._imported and len(self._imported) >= limit:
            self.warn(document, line, _("memdeck follows only {limit} imports", limit=limit))
            return False
        self._imported.add(path)
        return True

    def send(
        self,
        source: Source,
        text: str,
        verdicts: Sequence[Verdict] | None = None,
        separator: str = "\n\n",
    ) -> None:
        """Add a file's text to the prompt. Without verdicts, all of its entries load."""
        document = self.read(source)
        verdicts = all_of(document, *LOADED) if verdicts is None else verdicts
        self.judge(document, unless_garbled(document, verdicts))
        if source.is_instructions and (message := frontmatter_warning(document)):
            self.warn(document, 1, message)
        if text:
            self.parts.append(Part(source.path, text, separator))

    def pass_over(self, source: Source, fate: Fate, reason: str) -> None:
        """Give one fate to every entry of a file that is not sent."""
        document = self.read(source)
        self.judge(document, all_of(document, fate, reason))

    def defer(self, source: Source, reason: str) -> None:
        """Record that a file loads on demand. A project's file then shows in the Repo pane."""
        self.pass_over(source, Fate.ON_DEMAND, reason)
        if source.scope is Scope.PROJECT and self.sources[source.path] == source:
            self.sources[source.path] = source._replace(scope=Scope.REPO)

    def refuse(self, source: Source, fault: str) -> None:
        """Record that the agent cannot read a file at all."""
        self.faults[self.read(source)] = fault
        self.pass_over(source, Fate.IGNORED, fault)

    def judge(self, document: Document, verdicts: Sequence[Verdict]) -> None:
        """Record the verdicts on a file. An entry that is reached twice keeps its better fate."""
        if earlier := self.verdicts.get(document):
            pairs = zip(earlier, verdicts, strict=True)
            verdicts = [min(pair, key=lambda v: _BEST_FIRST.index(v.fate)) for pair in pairs]
        self.verdicts[document] = verdicts

    def warn(self, document: Document, line: int, message: str) -> None:
        """Report a line that does not work as its author expects."""
        if (warning := LineWarning(document, line, message)) not in self.line_warnings:
            self.line_warnings.append(warning)

    def first_of(self, sources: Iterable[Source], *, blank_counts: bool) -> Source | None:
        """Return the first file that exists, and record that it hides the others."""
        first = None
        for source in sources:
            document = self.read(source)
            if first:
                self.hide(source, first)
            elif document.exists and (blank_counts or document.text.strip()):
                first = source
        return first

    def load(self, title: str, text: str, meters: Sequence[Meter], **traits: Any) -> Load:
        """Return the finished `Load`. `traits` are its further fields."""
        return Load(
            title,
            text,
            meters,
            self.verdicts,
            self.faults,
            parts=self.parts,
            line_warnings=self.line_warnings,
            **traits,
        )

    def hide(self, source: Source, by: Source) -> None:
        """Record that the agent reads another file instead of this one."""
        self.pass_over(source, Fate.IGNORED, _("{file} is read instead", file=by.name))


def frontmatter_warning(document: Document) -> str:
    """Return a warning if a file's frontmatter is too long to be read as such."""
    if not has_overlong_frontmatter(document.text):
        return ""
    return _(
        "memdeck reads frontmatter of up to {limit} characters, so it counts this as text",
        limit=f"{FRONTMATTER_CHARS:,}",
    )


def unless_garbled(document: Document, verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """Mark the entries that a reader of UTF-8 garbles: non-ASCII ones, or all in UTF-16."""
    if document.codec.name == "utf-8":
        return verdicts
    garbled = Verdict(Fate.IGNORED, encoding_fault(document) or "")
    keeps_ascii = not document.codec.name.startswith("utf-")
    pairs = zip(document.entries, verdicts, strict=True)
    return [verdict if keeps_ascii and entry.raw.isascii() else garbled for entry, verdict in pairs]
