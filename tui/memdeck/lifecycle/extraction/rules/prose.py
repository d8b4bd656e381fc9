"""Split a message into the sentences that the person typed, without what they pasted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memdeck.lifecycle.extraction.rules.phrases import anywhere, fold

_MEMORY_MARKERS = ("=== MEMORY", "Prefetched Memory:", "<memdeck-memory")
# People write at the start or the end of a long paste, never in its middle.
_LINES_AT_EACH_END = 30
_LONGEST_LINE = 2000
_GAP = "…;"
"""This stands for lines that were left out. `_PASTED` matches it, so the paste runs on."""
_BULLET = re.compile(r"\s{0,4}(?:[-*•]\s+|\d{1,2}(?:[.)]\s+|[、）]|\.(?=[^\x00-\x7f])))")
# A line of code, a quotation or a log.
_PASTED = re.compile(
    r"""
    [ ]{2} | [\t>$#<{}\[|+❯⏺⎿│] | @@ | /[/*] | \d\d:\d\d:\d\d | \d{4}[-/]\d\d[-/]\d\d
    | (?:\S{1,40}[ ])?(?:Traceback|WARN|ERR|INFO|DEBUG|FATAL|FAIL)
    | \S{0,200}(?i:error|exception|warning|hint|fatal|\.\w{1,5}:\d+):
    | .*[{};]$
    """,
    re.VERBOSE,
)
# A full stop ends a sentence only before a space, and not in "e.g." or "i.e.".
_SENTENCE = re.compile(
    r"(?:[^.!?。！？；]|[.!?]+(?![.!?]*(?:\s|$))|(?<=\b[ei]\.[ge])\.)+[.!?。！？；]*"
)


class Sentence(NamedTuple):
    text: str
    in_list: bool


def sentences(message: str) -> list[Sentence]:
    """Return the sentences that the person typed."""
    found = []
    for line in _typed_lines(message):
        bullet = _BULLET.match(line)
        for part in _SENTENCE.findall(line, bullet.end() if bullet else 0):
            if part.strip():
                found.append(Sentence(part.strip(), in_list=bool(bullet)))
    return found


def ends_of(message: str, chars: int) -> str:
    """Return this much of a message's start and end, outside its fenced blocks."""
    text = "\n".join(_unfenced(message))
    if len(text) <= chars:
        return text
    # A line that is cut in two could say the opposite, so it goes.
    start = text[: chars // 2].rpartition("\n")[0]
    end = text[-chars // 2 :].partition("\n")[2]
    return f"{start}\n{_GAP}\n{end}"


def _typed_lines(message: str) -> Iterator[str]:
    lines = list(_unfenced(message))
    if len(lines) > 2 * _LINES_AT_EACH_END:
        lines = [*lines[:_LINES_AT_EACH_END], _GAP, *lines[-_LINES_AT_EACH_END:]]
    in_paste = False
    for line in lines:
        if line.lstrip().startswith(_MEMORY_MARKERS):
            return
        if not line:
            in_paste = False
        elif len(line) > _LONGEST_LINE or (_PASTED.match(line) and not _BULLET.match(line)):
            in_paste = True  # Output runs on in plain sentences, up to a blank line.
        elif not in_paste:
            yield line
            # A quotation follows a line such as "The README says:".
            in_paste = line.endswith((":", "：")) and bool(anywhere("hearsay").search(fold(line)))


def _unfenced(message: str) -> Iterator[str]:
    """Yield the lines outside fenced blocks."""
    for outside in re.split("```|~~~", message)[::2]:
        yield from map(str.rstrip, outside.splitlines())
