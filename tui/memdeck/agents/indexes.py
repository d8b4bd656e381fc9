"""A `MEMORY.md` that loads up to a limit, and the topic files beside it."""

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
        """`numbered` is what the agent keeps of each line, by its number in the file."""
        lines = trimmed(numbered)
        ends = list(accumulate(utf16_length(line) + 1 for line in lines.values()))
        kept = list(lines)[: min(LINES, sum(end - 1 <= UNITS for end in ends))]
        text = "\n".join(lines[number] for number in kept)
        verdicts = up_to_line(index, max(kept, default=0), reason)
        if lines and not kept:
            first, line = next(iter(lines.items()))
            text = line.encode("utf-16-le", "replace")[: 2 * UNITS].decode("utf-16-le", "replace")
            verdicts = [
                Verdict(Fate.SHORTENED, reason) if entry.line == first else verdict
                for entry, verdict in zip(index.entries, verdicts, strict=True)
            ]
        by_size = len(kept) < min(LINES, len(lines))
        return cls(text, verdicts, len(lines), ends[-1] - 1 if ends else 0, by_size)

    def meters(self, agent: str, names: tuple[str, str], text: str, index: Document) -> list[Meter]:
        lost = count_left_out(self.verdicts)
        by_lines, by_size = (0, lost) if self.is_cut_by_size else (lost, 0)
        return [
            Meter(agent, names[0], self.lines, LINES, Unit.LINES, text, [index], by_lines),
            Meter(agent, names[1], self.units, UNITS, Unit.CHARS, text, [index], by_size),
        ]


def trimmed(numbered: Mapping[int, str]) -> dict[int, str]:
    filled = [number for number, line in numbered.items() if line.strip()]
    lines = {n: line for n, line in numbered.items() if filled and filled[0] <= n <= filled[-1]}
    if filled:
        lines[filled[0]] = lines[filled[0]].lstrip()
        lines[filled[-1]] = lines[filled[-1]].rstrip()
    return lines


def deleting_emptied(
    intents: Sequence[Intent],
    current: Callable[[Source], Document],
    is_topic: Callable[[Source], bool],
) -> list[Intent]:
    """A topic file that loses every entry goes too, with its frontmatter."""
    removed: dict[Source, set[str]] = {}
    for intent in intents:
        if isinstance(intent, Remove) and is_topic(intent.entry.source):
            removed.setdefault(intent.entry.source, set()).add(intent.entry.id)
    emptied = [s for s, ids in removed.items() if ids == {e.id for e in current(s).entries}]
    kept = [i for i in intents if not (isinstance(i, Remove) and i.entry.source in emptied)]
    return [*kept, *(Rewrite(current(source), None) for source in emptied)]
