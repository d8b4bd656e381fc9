"""Files with a line limit. A full `NAME.md` continues in `NAME-part2.md`, and so on."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, takewhile
from typing import TYPE_CHECKING

from memdeck.agents.load import Meter, Unit
from memdeck.store.document import Document, Source

if TYPE_CHECKING:
    from memdeck.store.plan import Intent

REPO_LINES, SESSION_LINES = 500, 150
_PART = re.compile(r"-part\d+$")


def family(source: Source) -> str:
    """Return a file's name without `.md` and without its part number."""
    return _PART.sub("", source.path.stem)


def first_part(source: Source) -> Source:
    return _sibling(source, family(source))


def continuations(source: Source) -> Iterator[Source]:
    """Yield a file, and then without end the parts that could follow it."""
    yield source
    for number in count(2):
        yield _sibling(source, f"{family(source)}-part{number}")


def existing_parts(documents: Iterable[Document], source: Source) -> list[Document]:
    """Return the parts of one file that are among some documents, in order."""
    first = first_part(source).path
    parts = [d for d in documents if d.exists and first_part(d.source).path == first]
    return sorted(parts, key=lambda part: (len(part.source.path.name), part.source.path.name))


def line_meters(sources: Iterable[Source], read: Callable[[Source], Document]) -> list[Meter]:
    """Return a meter for each existing file that has a line limit."""
    return [
        Meter(
            source.agent,
            source.name,
            used=read(source).line_count,
            limit=source.line_limit,
            unit=Unit.LINES,
            text=read(source).text,
            covers=[read(source)],
            on_demand=True,
        )
        for source in sources
        if source.line_limit and read(source).exists
    ]


def into_parts_with_room(
    agent: str, current: Callable[[Source], Document], intents: Sequence[Intent]
) -> list[Intent]:
    """Send what is added to a full file of one agent's to the part that continues it."""
    # A prompt hook loads this module, and never writes.
    from memdeck.store.plan import Add, Move, MoveSection

    chooser = _PartChooser(agent, current)

    def placed(intent: Intent) -> Intent:
        match intent:
            case Add(target=target, text=text):
                return intent._replace(target=chooser.for_entry(target, text, None))
            case Move(entry=entry, target=target) if target != entry.source:
                return intent._replace(target=chooser.for_entry(target, entry.text, entry.source))
            case MoveSection(section=section, target=target) if target != section.source:
                return intent._replace(target=chooser.with_room(target, section.text))
        return intent

    return list(map(placed, intents))


class _PartChooser:
    """Chooses the part of a file that each addition of one plan goes to."""

    def __init__(self, agent: str, current: Callable[[Source], Document]) -> None:
        self._agent, self._current = agent, current
        self._added_lines: Counter[Source] = Counter()
        self._existing: dict[Source, list[Document]] = {}
        self._last_chosen: dict[Source, Source] = {}

    def for_entry(self, target: Source, text: str, origin: Source | None) -> Source:
        """Return the part that has the entry already, other than `origin`, or one with room."""
        if not self._has_parts(target):
            return target
        if target not in self._existing:
            documents = map(self._current, continuations(target))
            self._existing[target] = list(takewhile(lambda part: part.raw is not None, documents))
        text = target.format.clean(text)
        for part in self._existing[target]:
            if part.source != origin and part.find(text):
                return part.source
        return self.with_room(target, text)

    def with_room(self, target: Source, text: str) -> Source:
        """Return a part that has room for a text, and count that room as taken."""
        if not self._has_parts(target):
            return target
        lines = text.count("\n") + 1
        # An addition mostly fits the same part as the one before, which saves the search.
        part = self._last_chosen.get(target)
        if not part or not self._fits(part, lines):
            part = next(p for p in continuations(target) if self._fits(p, lines))
        self._last_chosen[target] = part
        self._added_lines[part] += lines
        return part

    def _has_parts(self, target: Source) -> bool:
        return target.agent == self._agent and target.line_limit > 0

    def _fits(self, part: Source, lines: int) -> bool:
        used = self._current(part).line_count + self._added_lines[part]
        return not used or used + lines <= part.line_limit


def _sibling(source: Source, stem: str) -> Source:
    """Return the source for another file in the same folder."""
    old, new = source.path.name, stem + source.path.suffix
    return source._replace(
        path=source.path.with_name(new),
        name=source.name.removesuffix(old) + new,
        address=source.address.removesuffix(old) + new,
    )
