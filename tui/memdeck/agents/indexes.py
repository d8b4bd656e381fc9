"""A `MEMORY.md` that loads up to a limit, and the topic files beside it."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from memdeck.agents.load import Fate, Meter, Unit, Verdict, count_left_out, up_to_line
from memdeck.store.document import Document, Source
from memdeck.store.plan import Intent, Remove, Rewrite
from memdeck.text.encoding import utf16_length

LINES = 200
UNITS = 25_000


class Head(NamedTuple):
    """The start of an index that loads: 200 lines or 25,000 UTF-16 units, cut at a line's end."""

    text: str
    verdicts: Sequence[Verdict]
    lines: int
    units: int
    is_cut_by_size: bool

    @classmethod
    def of(cls, index: Document, numbered: Mapping[int, str], reason: str) -> "Head":
        """Cut an index. `numbered` is what the agent keeps of each line, by its line number."""
        lines = _trimmed(numbered)
        if not lines:
            return cls("", up_to_line(index, 0, reason), 0, 0, False)
        # The size of the text up to each line, without that line's end.
        sizes = [end - 1 for end in accumulate(utf16_length(line) + 1 for line in lines.values())]
        kept = list(lines)[: min(LINES, bisect_right(sizes, UNITS))]
        text = "\n".join(lines[number] for number in kept)
        verdicts = up_to_line(index, max(kept, default=0), reason)
        if not kept:  # The first line alone is too long, so it is cut in the middle.
            first, line = next(iter(lines.items()))
            text = line.encode("utf-16-le", "replace")[: 2 * UNITS].decode("utf-16-le", "replace")
            verdicts = [
                Verdict(Fate.SHORTENED, reason) if entry.line == first else verdict
                for entry, verdict in zip(index.entries, verdicts, strict=True)
            ]
        is_cut_by_size = len(kept) < min(LINES, len(lines))
        return cls(text, verdicts, len(lines), sizes[-1], is_cut_by_size)

    def meters(self, agent: str, names: tuple[str, str], text: str, index: Document) -> list[Meter]:
        """Return the meters of lines and of size. The limit that cut the index counts the loss."""
        lost = count_left_out(self.verdicts)
        by_lines, by_size = (0, lost) if self.is_cut_by_size else (lost, 0)
        return [
            Meter(agent, names[0], self.lines, LINES, Unit.LINES, text, [index], by_lines),
            Meter(agent, names[1], self.units, UNITS, Unit.CHARS, text, [index], by_size),
        ]


def _trimmed(numbered: Mapping[int, str]) -> dict[int, str]:
    """Strip white space from both ends of a text that is given as numbered lines."""
    filled = [number for number, line in numbered.items() if line.strip()]
    if not filled:
        return {}
    first, last = filled[0], filled[-1]
    lines = {number: line for number, line in numbered.items() if first <= number <= last}
    lines[first] = lines[first].lstrip()
    lines[last] = lines[last].rstrip()
    return lines


def deleting_emptied(
    intents: Sequence[Intent],
    current: Callable[[Source], Document],
    is_topic: Callable[[Source], bool],
) -> list[Intent]:
    """Return the intents, changed so that a topic file that loses every entry is deleted."""
    removed: dict[Source, set[str]] = {}
    for intent in intents:
        if isinstance(intent, Remove) and is_topic(intent.entry.source):
            removed.setdefault(intent.entry.source, set()).add(intent.entry.id)
    emptied = [s for s, ids in removed.items() if ids == {e.id for e in current(s).entries}]
    kept = [i for i in intents if not (isinstance(i, Remove) and i.entry.source in emptied)]
    return [*kept, *(Rewrite(current(source), None) for source in emptied)]
