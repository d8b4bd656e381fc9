"""The knowledge index that rules 5.2 append to the block."""

import codecs
import re
from typing import NamedTuple

from memdeck.agents.atomcode.cut import TAIL_BYTES
from memdeck.agents.atomcode.lines import SPACE
from memdeck.store.document import Document

_CHARS = 1000
_INTRODUCTION_CHARS = 500
_HEADINGS = ["主题", "适用范围", "关联理由", "文件"]
_PLAIN = (
    "Routing index only. Read relevant linked files with file/search tools when needed; "
    "do not load the whole library.\n"
)
_PLAIN_CUT = (
    "\n[Partial index: read the complete index above before following an incomplete route.]"
)
_ROUTES = (
    "L1 routes: match the task to each route's applicability. Read the linked L2 summary, "
    "then its L3 evidence when needed using file/search tools.\n"
)
_ROUTES_CUT = "\n[Partial index: read the complete index above for omitted routes or notes.]"


class IndexBlock(NamedTuple):
    text: str = ""
    partial: bool = False
    failed: bool = False


class _Table(NamedTuple):
    introduction: list[str]
    head: list[str]
    rows: list[str]

    def within(self, room: int) -> tuple[str, bool]:
        """Return as much as fits, preferring rows, and whether anything was dropped."""
        room = min(room, _CHARS) - len("\n".join(self.head))
        rows, intro = [], []
        for row in self.rows:
            if len(row) < room:
                rows.append(row)
                room -= len(row) + 1
        if not rows:
            return "", True
        room = min(room, _INTRODUCTION_CHARS)
        for line in self.introduction:
            room -= len(line) + 1
            if room <= 0:
                break
            intro.append(line)
        text = "\n".join([*self.head, *rows])
        if intro:
            text = "\n".join([*intro, "", text])
        return text, (intro, rows) != (self.introduction, self.rows)


def index_block(document: Document, remaining: int) -> IndexBlock:
    """Return what AtomCode sends of the index, within the characters that remain."""
    raw = document.raw or b""
    partial = len(raw) > TAIL_BYTES
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(raw[:TAIL_BYTES], final=not partial)
    except UnicodeDecodeError:
        return IndexBlock(failed=True)
    if not (trimmed := text.strip(SPACE)):
        return IndexBlock(partial=partial, failed=document.error is not None)

    block = f"\n[Knowledge index: {document.source.path}]\n"
    if table := _table(text.rpartition("\n")[0] if partial else text):
        room = remaining - len(block + _ROUTES) - 1
        content, dropped = table.within(room)
        partial = partial or dropped
        if partial:
            content = table.within(room - len(_ROUTES_CUT))[0] + _ROUTES_CUT
        block += f"{_ROUTES}{content}\n"
    else:
        partial = partial or len(trimmed) > _CHARS
        block += f"{_PLAIN}{trimmed[:_CHARS]}{_PLAIN_CUT if partial else ''}\n"
    return IndexBlock(block, partial) if len(block) <= remaining else IndexBlock(partial=True)


def _table(text: str) -> _Table | None:
    """Return the table of routes, if the index has exactly the form that AtomCode expects."""
    lines = text.removeprefix("\ufeff").rstrip(SPACE).split("\n")
    trimmed = [line.strip(SPACE) for line in lines]
    start = next((n for n, line in enumerate(trimmed) if line.startswith(("|", "```", "~~~"))), 0)
    cells = [_cells(line) for line in trimmed[start:]]
    if len(cells) < 3 or not all(cells) or cells[0] != _HEADINGS:
        return None
    if not all(re.fullmatch(":?-{3,}:?", cell) for cell in cells[1]):
        return None
    before = "\n".join(lines[:start]).strip(SPACE)
    introduction = re.split(r"\r?\n", before) if before else []
    return _Table(introduction, trimmed[start : start + 2], trimmed[start + 2 :])


def _cells(line: str) -> list[str]:
    """Return the cells of a row that has four filled ones, and else none."""
    cells = [cell.strip(SPACE) for cell in line.split("|")]
    match cells:
        case ["", *inner, ""] if len(inner) == len(_HEADINGS) and all(inner):
            return inner
    return []
