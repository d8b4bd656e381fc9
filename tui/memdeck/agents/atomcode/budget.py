"""Rules 5.2: whole entries, pinned and newest first, within 3,333 characters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from memdeck.agents.atomcode import lines
from memdeck.agents.atomcode.cut import TAIL_BYTES, LabelledFile, Selection, tail_start
from memdeck.agents.atomcode.index import index_block
from memdeck.agents.atomcode.lines import Line
from memdeck.agents.load import LOADED, Fate, Verdict
from memdeck.base.i18n import _
from memdeck.store.document import Document
from memdeck.text.encoding import is_utf8

LIMIT = 3333
ENTRY_CHARS = 500
_HEADER = (
    "=== MEMORY ===\nHistorical facts and preferences; verify changeable claims against current "
    "sources. Follow current user instructions when memory conflicts.\n"
)
_WARNING = (
    "Memory warning: {} entries omitted to fit the budget; {} entries shortened; {} read errors; "
    "partial source/index: {}. Run /memory to review.\n"
)


@dataclass
class _File:
    """What AtomCode has read from one file, and what it has chosen so far."""

    entries: list[tuple[int, Line]] = field(default_factory=list)
    partial: bool = False
    failed: bool = False
    fault: str | None = None
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    chosen: dict[int, str] = field(default_factory=dict)


def select(
    labelled_files: Sequence[LabelledFile], index: Document, now: datetime
) -> tuple[Selection, str]:
    """Return the selection, and the index block that is part of it."""
    files = [_read(document, now) for _label, document in labelled_files]
    remaining, missed = _choose(files, LIMIT, now, pinned=True)
    knowledge = index_block(index, remaining)
    remaining, more_missed = _choose(files, remaining - len(knowledge.text), now, pinned=False)

    fates = [verdict.fate for file in files for verdict in file.verdicts.values()]
    errors = [*(file.failed for file in files), knowledge.failed].count(True)
    partial = knowledge.partial or any(file.partial for file in files)
    counts = (fates.count(Fate.LEFT_OUT), fates.count(Fate.SHORTENED), errors)
    body = _WARNING.format(*counts, str(partial).lower()) if partial or any(counts) else ""
    for (label, _document), file in zip(labelled_files, files, strict=True):
        if file.chosen:
            body += f"\n[{label}]\n"
            body += "".join(f"- {file.chosen[number]}\n" for number in sorted(file.chosen))
    body += knowledge.text

    used = LIMIT - remaining
    selection = Selection(
        _HEADER + body if body else "",
        used,
        used + missed + more_missed,
        [file.verdicts for file in files],
        [file.fault for file in files],
    )
    return selection, knowledge.text


def _choose(files: list[_File], remaining: int, now: datetime, *, pinned: bool) -> tuple[int, int]:
    """Choose the pinned or the other entries that fit, newest first.

    Return what remains of the budget, and the cost of what did not fit.
    """
    missed = 0
    for file in reversed(files):
        for number, line in reversed(file.entries):
            marks = line.marks
            if marks.pinned != pinned:
                continue
            if not marks.is_active(now):
                reason = _("it is retired") if marks.retired else _("it has expired")
                file.verdicts[number] = Verdict(Fate.INACTIVE, reason)
                continue
            is_long = len(line.text) > ENTRY_CHARS
            text = line.text[:ENTRY_CHARS] + " …" if is_long else line.text
            cost = len(text) + 3
            if cost > remaining:
                missed += cost
                reason = _(
                    "{cost} chars do not fit the {left} that remain", cost=cost, left=remaining
                )
                file.verdicts[number] = Verdict(Fate.LEFT_OUT, reason)
                continue
            remaining -= cost
            file.chosen[number] = text
            file.verdicts[number] = (
                Verdict(Fate.SHORTENED, _("only its first 500 characters load"))
                if is_long
                else LOADED
            )
    return remaining, missed


def _read(document: Document, now: datetime) -> _File:
    """Return the entries in a file's last 64 KiB, and the pinned ones before that."""
    raw = document.raw or b""
    is_partial = len(raw) > TAIL_BYTES
    start = tail_start(raw)
    if start is None:
        start = len(raw)
    if document.error or not is_utf8(raw):
        # AtomCode gives up on a bad tail before it notes that the file is partial.
        return _File(partial=is_partial and is_utf8(raw[start:]), failed=True)
    entries = _parse(raw[start:], raw.count(b"\n", 0, start) + 1)
    earlier = _parse(raw[:start], 1) if lines.MARKER.encode() in raw[:start] else []
    faults = chain(lines.faults(entries), lines.faults(earlier, ids=False), _long_lines(raw))
    if fault := next(faults, None):
        cause = _("line {line}: {cause}", line=fault[0], cause=fault[1])
        return _File(partial=is_partial, failed=True, fault=cause)
    return _File(_pinned(earlier, entries, raw, now) + entries, is_partial)


def _parse(raw: bytes, first: int) -> list[tuple[int, Line]]:
    parsed = map(lines.parse, raw.decode().split("\n"))
    return [(number, line) for number, line in enumerate(parsed, first) if line]


def _long_lines(raw: bytes) -> Iterator[tuple[int, str]]:
    """Yield each line that is too long for AtomCode, with the cause."""
    if len(raw) > TAIL_BYTES:
        *ended, last = map(len, raw.split(b"\n"))
        for number, size in enumerate([*(size + 1 for size in ended), last], 1):
            if size > TAIL_BYTES:
                yield number, _("longer than 64 KiB")


def _pinned(
    earlier: list[tuple[int, Line]], tail: list[tuple[int, Line]], raw: bytes, now: datetime
) -> list[tuple[int, Line]]:
    """Return the pinned entries before the tail that fit the 64 KiB for all pinned lines."""
    if not earlier:
        return []
    sizes = [len(line) + 1 for line in raw.split(b"\n")]
    in_tail = {line.id for _number, line in tail}
    allowance = TAIL_BYTES
    kept = []
    for number, line in reversed(earlier + tail):
        if line.marks.pinned and line.marks.is_active(now):
            allowance -= sizes[number - 1]
            if allowance >= 0 and line.id not in in_tail:
                kept.append((number, line))
    return kept[::-1]
