"""Hermes's instruction files: `SOUL.md`, and the first kind of project file that it finds."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.base import Agent
from memdeck.agents.hermes.threats import first_threat
from memdeck.agents.load import Fate, Meter, Unit, count_left_out, encoding_fault, within
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import Table, positive, split_frontmatter, value_at
from memdeck.base.i18n import _
from memdeck.store.document import Scope, Source
from memdeck.store.shelf import Location, Shelf
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask

_LEAST_CHARS, _MOST_CHARS = 20_000, 500_000


class _Piece(NamedTuple):
    """One file within a group that shares a limit."""

    source: Source
    text: str
    start: int
    end: int
    """`text[start:end]` is what Hermes takes: no white space around it."""
    offset: int
    """Where that begins in the group's text."""


class Context:
    """Chooses the instruction files, and holds them to their limit."""

    def __init__(self, agent: Agent, home: Path, config: Table) -> None:
        self._agent, project = agent, agent.site.project
        chosen = positive(config.get("context_file_max_chars"), 0)
        window = positive(value_at(config, "model", "context_length"), 0)
        self._limit = chosen or min(max(window * 24 // 100, _LEAST_CHARS), _MOST_CHARS)
        self._is_limit_assumed = not (chosen or window)

        shared = partial(agent.instructions, borrowed=True)
        folders = agent.site.down_from(agent.root)
        self._soul = agent.instructions(home / "SOUL.md", Scope.GLOBAL)
        self._own = [
            agent.instructions(folder / name)
            for folder in reversed(folders)
            for name in (".hermes.md", "HERMES.md")
        ]
        self._by_folder = [
            [shared(folder / name) for name in ("AGENTS.override.md", "AGENTS.md", "agents.md")]
            for folder in folders
        ]
        self._claudes = [shared(project / name) for name in ("CLAUDE.md", "claude.md")]
        self._cursorrules = shared(project / ".cursorrules")
        self._mdc_rules = Shelf(project / ".cursor/rules", shared, suffix=".mdc")

    def locations(self) -> Iterator[Location]:
        yield from (self._soul, *self._own)
        for choices in self._by_folder:
            yield from choices
        yield from (*self._claudes, self._cursorrules)
        yield self._mdc_rules

    def choose(self, prompt: Prompt) -> list[list[Source]]:
        """Return the files that Hermes reads, in groups that share a limit, and hide the others."""

        def first_of(*choices: Sequence[Source]) -> list[list[Source]]:
            firsts = (prompt.first_of(sources, blank_counts=False) for sources in choices)
            return [[source] for source in firsts if source]

        soul = first_of([self._soul])
        kinds = [first_of(self._own), first_of(*self._by_folder), first_of(self._claudes)]
        rules = (self._cursorrules, *prompt.on(self._mdc_rules))
        if written := [source for source in rules if prompt.read(source).text.strip()]:
            kinds.append([written])
        chosen, *others = [kind for kind in kinds if kind] or [[]]
        for source in (source for kind in others for group in kind for source in group):
            prompt.hide(source, chosen[0][0])
        return soul + chosen

    def send(self, prompt: Prompt) -> list[Meter]:
        """Add the files to the prompt, and return a meter for each group."""
        meters = []
        first_with: dict[str, Source] = {}
        for group in self.choose(prompt):
            first = first_with.setdefault(prompt.read(group[0]).text.strip(), group[0])
            if first not in (group[0], self._soul):
                reason = _("it has the same text as {file}", file=first.name)
                prompt.pass_over(group[0], Fate.INACTIVE, reason)
            elif accepted := [source for source in group if self._accepts(prompt, source)]:
                meters.append(self._send_group(prompt, accepted))
        return meters

    def _accepts(self, prompt: Prompt, source: Source) -> bool:
        """Tell whether Hermes takes a file, and record the cause if it does not."""
        if fault := encoding_fault(document := prompt.read(source)):
            prompt.refuse(source, fault)
            return False
        _source, text, start, end, _offset = self._piece(prompt, source, 0)
        if threat := first_threat(text[start:end]):
            line = text.count("\n", 0, start) + threat.line
            fault = _(
                "Hermes takes “{words}” on line {line} for an attack, and blocks the whole file",
                words=excerpt(mask(threat.words), 60),
                line=line,
            )
            prompt.refuse(source, fault)
            prompt.warn(document, line, fault)
        return not threat

    def _piece(self, prompt: Prompt, source: Source, offset: int) -> _Piece:
        text = prompt.read(source).text.replace("\r\n", "\n")
        body = text
        if source in self._own:
            body = split_frontmatter(text)[1].lstrip() or text
        return _Piece(source, text, len(text) - len(body.lstrip()), len(text.rstrip()), offset)

    def _send_group(self, prompt: Prompt, group: Sequence[Source]) -> Meter:
        """Add some files to the prompt. If together they are too long, only the two ends stay."""
        pieces, size = [], 0
        is_cursors = group[0] == self._cursorrules or self._mdc_rules.claim(group[0].path)
        for source in group:
            # The heading that Hermes puts above a file counts towards the limit.
            if source != self._soul:
                size += len(f"## {os.path.relpath(source.path, self._agent.site.project)}\n\n")
            pieces.append(piece := self._piece(prompt, source, size))
            size += piece.end - piece.start + (len("\n\n") if is_cursors else 0)
        kept = [(0, size)]
        if size > self._limit:
            kept = [(0, self._limit * 7 // 10), (size - self._limit * 2 // 10, size)]
        texts = [self._send_piece(prompt, piece, kept) for piece in pieces]
        documents = [prompt.read(source) for source in group]
        return Meter(
            self._agent.name,
            group[0].name if len(group) == 1 else self._agent.site.short(self._mdc_rules.folder),
            used=size,
            limit=self._limit,
            unit=Unit.CHARS,
            text="\n\n".join(filter(None, texts)),
            covers=documents,
            left_out=count_left_out(*(prompt.verdicts[document] for document in documents)),
            on_demand=True,
            note=_("assumed") if self._is_limit_assumed else "",
        )

    def _send_piece(self, prompt: Prompt, piece: _Piece, kept: Sequence[tuple[int, int]]) -> str:
        """Send and return the part of a file that lies in the spans `kept` of its group."""
        shift = piece.start - piece.offset
        spans = [
            (max(low + shift, piece.start), min(high + shift, piece.end)) for low, high in kept
        ]
        spans = [(low, high) for low, high in spans if low < high]
        text = "\n\n".join(piece.text[low:high] for low, high in spans)
        reason = _(
            "past {limit} characters, Hermes drops the middle of a file", limit=f"{self._limit:,}"
        )
        prompt.send(
            piece.source, text, within(prompt.read(piece.source), piece.text, spans, reason)
        )
        return text
