"""The text that starts a chat: user memory, what else exists, and the last summary.

It is read by a model, so it is never translated.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from memdeck.agents.hooks import Cap
from memdeck.agents.load import Verdict, Verdicts, up_to_line
from memdeck.agents.registry import TREE
from memdeck.base.i18n import _
from memdeck.store.document import Document, Role
from memdeck.store.masking import Masker
from memdeck.store.snapshot import Snapshot
from memdeck.text.display import visible
from memdeck.text.secrets import mask

USER_LINES = 200
CLOSED = "<!-- closed -->"
_SUMMARY = re.compile(r"summary-(?!.*-part\d+$).*")
_NAMES_CHARS = 700
_HEADROOM_CHARS = 1000


class Opening(NamedTuple):
    text: str
    user_lines: int
    verdicts: Mapping[Document, Sequence[Verdict]]
    left_out: Mapping[str, int]
    """Lines not included, by file name."""
    repo: list[Document]
    unfinished: list[Document]
    summary: Document | None


def opening(snapshot: Snapshot, cap: Cap | None) -> Opening:
    """Return the text that starts a chat, within the cap if there is one."""

    def readable(role: Role) -> list[Document]:
        return [d for d in snapshot.of(TREE, role) if d.text and not d.text.isspace()]

    # `preferences.md` comes first.
    user = sorted(readable(Role.MEMORY), key=lambda d: d.source.path.name != "preferences.md")
    repo = readable(Role.TOPIC)
    unfinished = [d for d in readable(Role.SESSION) if not is_closed(d)]
    unfinished.sort(key=lambda d: -d.modified)
    summary = next((d for d in unfinished if _SUMMARY.fullmatch(d.source.path.stem)), None)

    listed = _listing("Repo memory, read on demand", repo, cap)
    listed += _listing("Session files with unfinished work", unfinished, cap)
    measure = cap.measure if cap else len
    room = cap.room - measure(listed) - _HEADROOM_CHARS if cap else None
    # Under a cap, long user files still leave the summary a third of the room.
    reserved = min(measure(summary.text), room // 3) if summary and room else 0
    pool = _Pool(USER_LINES, room - reserved if room else None, measure)
    reason = _("a chat starts with 200 lines of user memory, within the agent's size cap")
    text = "".join(pool.take(d, f"## /memories/{_name(d)}", reason) for d in user) + listed
    if summary:
        pool.lines = summary.line_count
        if pool.room is not None:
            pool.room += reserved
        when = (
            datetime.fromtimestamp(summary.modified)
            if summary.modified
            else snapshot.at.astimezone()
        )
        title = f"## Last summary: /memories/session/{_name(summary)} ({when:%Y-%m-%d %H:%M})"
        text += pool.take(summary, title, _("the summary is cut to the agent's size cap"))
    if pool.left_out:
        names = [f"{name} ({lines} lines)" for name, lines in pool.left_out.items()]
        text += f"Left out: {_names(names, cap)}\n"
    text = f"=== MEMORY (memdeck) ===\n{text.rstrip()}\n" if text else ""
    lines = sum(document.line_count for document in user)
    return Opening(text, lines, pool.verdicts, pool.left_out, repo, unfinished, summary)


def is_closed(document: Document) -> bool:
    return document.text[-200:].rstrip().endswith(CLOSED)


def lines_within(lines: Sequence[str], room: int, measure: Callable[[str], int]) -> int:
    """Return how many whole lines fit."""
    return sum(end <= room for end in accumulate(measure(line) + 1 for line in lines))


class _Pool:
    """Hands out the first lines of one file after another, until lines or room run out."""

    def __init__(self, lines: int, room: int | None, measure: Callable[[str], int]) -> None:
        self.lines, self.room, self._measure = lines, room, measure
        self.verdicts: Verdicts = {}
        self.left_out: dict[str, int] = {}

    def take(self, document: Document, title: str, reason: str) -> str:
        """Return as many lines of a file as still fit, under a title, and record the verdicts."""
        taken = min(self.lines, document.line_count)
        lines = _masked(document, taken)
        if self.room is not None:
            fitting = max(0, lines_within([title, "", *lines], self.room, self._measure) - 2)
            if fitting < len(lines):
                lines, taken = lines[:fitting], fitting
        text = "\n".join([title, *lines, "", ""]) if lines else ""
        self.lines -= taken
        if self.room is not None:
            self.room -= self._measure(text)
        self.verdicts[document] = up_to_line(document, taken, reason)
        if taken < document.line_count:
            self.left_out[_name(document)] = document.line_count - taken
        return text


@lru_cache(maxsize=16)
def _masked(document: Document, count: int) -> Sequence[str]:
    """Return a file's first lines, masked. Every preview and project asks for the same ones."""
    lines = document.text.split("\n", count)[:count]
    text = "\n".join(line.rstrip("\r") for line in lines)
    return Masker([document]).mask(text).split("\n") if lines else []


def _listing(title: str, documents: list[Document], cap: Cap | None) -> str:
    if not documents:
        return ""
    folder = visible(documents[0].source.name.rpartition("/")[0])
    return f"## {title} ({folder})\n{_names([_name(d) for d in documents], cap)}\n\n"


def _names(names: list[str], cap: Cap | None) -> str:
    """Return a list of names as one line. Under a cap, a long list ends in a count."""
    shown = len(names)
    if cap:
        shown = lines_within([f"{name}," for name in names], _NAMES_CHARS, cap.measure)
    more = [f"and {len(names) - shown} more"] if shown < len(names) else []
    return mask(", ".join(names[:shown] + more))


def _name(document: Document) -> str:
    return visible(document.source.path.name)
