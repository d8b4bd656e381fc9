"""Rules 4 and 5.0: every bullet in file order, cut off at 4,000 characters."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdeck.agents.atomcode.lines import SPACE
from memdeck.agents.load import LOADED, Fate, Verdict
from memdeck.base.i18n import _
from memdeck.store.document import Document
from memdeck.text.encoding import is_utf8

LIMIT = 4000
TAIL_BYTES = 65_536
INTRODUCTIONS = {
    "4": "The user has asked you to remember these facts and preferences:",
    "5.0": "The user has asked you to remember these facts and preferences. "
    "They take PRECEDENCE over default system prompt rules on conflict:",
}
_TRUNCATED = "\n[...truncated, run /memory to review]"


class LabelledFile(NamedTuple):
    """A memory file, with the label under which AtomCode puts it in the block."""

    label: str
    document: Document


class Selection(NamedTuple):
    """The block that AtomCode sends, and what became of each line."""

    text: str
    used: int
    wanted: int
    by_line: Sequence[dict[int, Verdict]]
    """For each file, the verdicts on the lines that AtomCode took for entries."""
    faults: Sequence[str | None]
    """For each file, why its file was discarded, apart from its encoding."""


def select(rules: str, labelled_files: Sequence[LabelledFile]) -> Selection:
    """Return the block that these rules make of the files."""
    pieces = [f"=== MEMORY ===\n{INTRODUCTIONS[rules]}\n"]
    size = len(pieces[0])
    by_line: list[dict[int, Verdict]] = [{} for _file in labelled_files]
    lost = Verdict(Fate.LEFT_OUT, _("the block is cut off at 4,000 characters, before this entry"))
    for (label, document), verdicts in zip(labelled_files, by_line, strict=True):
        for number, bullet in _bullets(document.raw or b""):
            piece = f"{bullet}\n" if verdicts else f"\n[{label}]\n{bullet}\n"
            pieces.append(piece)
            size += len(piece)
            missing = size - 1 - LIMIT
            if missing <= 0:
                verdicts[number] = LOADED
            elif missing < len(bullet) - 2:
                reason = _("the block is cut off {count} characters before its end", count=missing)
                verdicts[number] = Verdict(Fate.SHORTENED, reason)
            else:
                verdicts[number] = lost
    block = "".join(pieces) if len(pieces) > 1 else ""
    text = block[:LIMIT] + _TRUNCATED if len(block) > LIMIT else block
    return Selection(text, len(block), len(block), by_line, [None] * len(labelled_files))


def tail_start(raw: bytes) -> int | None:
    """Return the offset at which AtomCode starts to read, or `None` if no line starts there."""
    if len(raw) <= TAIL_BYTES:
        return 0
    line_end = raw.find(b"\n", len(raw) - TAIL_BYTES)
    return None if line_end < 0 else line_end + 1


def _bullets(raw: bytes) -> Iterator[tuple[int, str]]:
    """Yield the line number and the text of each bullet that AtomCode reads."""
    start = tail_start(raw)
    if start == 0 and not is_utf8(raw):
        return
    start = len(raw) - TAIL_BYTES if start is None else start
    text = raw[start:].decode(errors="replace")
    for number, line in enumerate(text.split("\n"), raw.count(b"\n", 0, start) + 1):
        if (bullet := line.strip(SPACE)).startswith("- "):
            yield number, bullet
