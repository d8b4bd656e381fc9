"""Putting together what an agent sends, file by file. The same steps name its sources."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from memdeck.agents.load import (
    LOADED,
    Fate,
    Load,
    Meter,
    Part,
    Snag,
    Verdict,
    Verdicts,
    all_of,
    encoding_fault,
)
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
    def __init__(self, files: Files, may_read: Callable[[Source], bool] | None = None) -> None:
        self._files, self._may_read = files, may_read
        self.sources: dict[Path, Source] = {}
        """Every file that was looked at."""
        self.parts: list[Part] = []
        self.verdicts: Verdicts = {}
        self.faults: dict[Document, str] = {}
        self.snags: list[Snag] = []
        self._imported: set[Path] = set()

    def look(self, source: Source) -> Document:
        self.sources.setdefault(source.path, source)
        return (
            self._files[source]
            if not self._may_read or self._may_read(source)
            else Document(source)
        )

    def on(self, shelf: Shelf) -> Sequence[Source]:
        return self._files.on(shelf)

    def may_import(self, document: Document, line: int, path: Path) -> bool:
        if path not in self._imported and len(self._imported) >= limits.IMPORTED_FILES:
            limit = limits.IMPORTED_FILES
            self.snag(document, line, _("memdeck follows only {limit} imports", limit=limit))
            return False
        self._imported.add(path)
        return True

    def send(
        self,
        source: Source,
        text: str,
        verdicts: Sequence[Verdict] | None = None,
        glue: str = "\n\n",
    ) -> None:
        """Without verdicts, all of the file loads."""
        document = self.look(source)
        verdicts = all_of(document, *LOADED) if verdicts is None else verdicts
        self.judge(document, _unless_garbled(document, verdicts))
        if text:
            self.parts.append(Part(source.path, text, glue))

    def pass_over(self, source: Source, fate: Fate, reason: str) -> None:
        document = self.look(source)
        self.judge(document, all_of(document, fate, reason))

    def defer(self, source: Source, reason: str) -> None:
        """It loads on a trigger, so a project's file belongs in the Repo pane."""
        self.pass_over(source, Fate.ON_DEMAND, reason)
        if source.scope is Scope.PROJECT and self.sources[source.path] == source:
            self.sources[source.path] = source._replace(scope=Scope.REPO)

    def refuse(self, source: Source, fault: str) -> None:
        """The agent cannot read this file at all."""
        self.faults[self.look(source)] = fault
        self.pass_over(source, Fate.IGNORED, fault)

    def judge(self, document: Document, verdicts: Sequence[Verdict]) -> None:
        """A file that is reached twice keeps the better fate."""
        if earlier := self.verdicts.get(document):
            pairs = zip(earlier, verdicts, strict=True)
            verdicts = [min(pair, key=lambda v: _BEST_FIRST.index(v.fate)) for pair in pairs]
        self.verdicts[document] = verdicts

    def snag(self, document: Document, line: int, message: str) -> None:
        if (snag := Snag(document, line, message)) not in self.snags:
            self.snags.append(snag)

    def first_of(self, sources: Iterable[Source], *, blank_counts: bool) -> Source | None:
        """The first that exists, which hides the others."""
        first = None
        for source in sources:
            document = self.look(source)
            if first:
                self.hide(source, first)
            elif document.exists and (blank_counts or document.text.strip()):
                first = source
        return first

    def load(self, title: str, text: str, meters: Sequence[Meter], **traits: Any) -> Load:
        facts = (title, text, meters, self.verdicts, self.faults)
        return Load(*facts, parts=self.parts, snags=self.snags, **traits)

    def hide(self, source: Source, by: Source) -> None:
        self.pass_over(source, Fate.IGNORED, _("{file} is read instead", file=by.name))


def _unless_garbled(document: Document, verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """A reader of UTF-8 still gets the ASCII entries of a GBK file, but none in UTF-16."""
    if document.codec.name == "utf-8":
        return verdicts
    garbled = Verdict(Fate.IGNORED, encoding_fault(document) or "")
    keeps_ascii = not document.codec.name.startswith("utf-")
    pairs = zip(document.entries, verdicts, strict=True)
    return [verdict if keeps_ascii and entry.raw.isascii() else garbled for entry, verdict in pairs]
