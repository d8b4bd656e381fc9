"""PREFETCH: the few repo files that bear on a piece of work. Its text is for a model."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from memdeck.agents.hooks import Cap
from memdeck.agents.memories.opening import lines_within
from memdeck.agents.registry import TREE
from memdeck.base.errors import MemdeckError
from memdeck.lifecycle.mention_index import mentions_in
from memdeck.lifecycle.mentions import Mentions
from memdeck.lifecycle.relevance import Hit, by_keywords, by_message
from memdeck.lifecycle.sessions import Caller, find_session, in_session
from memdeck.project.workspace import Workspace
from memdeck.store.document import Role, Source
from memdeck.store.masking import Masker
from memdeck.store.scanning import DiskScan
from memdeck.text.display import visible
from memdeck.text.secrets import mask

_QUERY_CHARS = 2000
_CHARS_UNASKED = 1800
"""Of each file, when nobody asked for it."""


class Prefetched(NamedTuple):
    files: list[Hit]
    text: str


def prefetch(
    workspace: Workspace, caller: Caller, words: Sequence[str], name: str | None, *, save: bool
) -> Prefetched:
    """For keywords that someone chose: any one of them makes a file relevant."""
    keywords = [word for phrase in words for word in phrase.split()]
    hits = by_keywords(workspace.tree().of(TREE, Role.TOPIC), keywords)
    if save and (name or find_session(workspace.state, None, caller).at):
        _record(workspace, caller, name, hits)
    return Prefetched(hits, _render(hits, None))


def prefetch_for_prompt(
    workspace: Workspace, caller: Caller, prompt: str, name: str, *, cap: Cap
) -> Prefetched:
    """For a person's message. Each file comes once."""
    scan = DiskScan(None, confined=True)

    def look_up(wanted: Collection[str]) -> dict[Source, Mentions]:
        sources = scan.on(workspace.memories.repo)
        return mentions_in(workspace.site.folders, sources, wanted, lambda s: scan[s].text)

    hits = by_message(prompt[:_QUERY_CHARS], look_up, scan.__getitem__)
    seen = find_session(workspace.state, name, caller).prefetched if hits else []
    hits = [hit for hit in hits if hit.document.source.path.name not in seen]
    with suppress(MemdeckError):  # Without the state file, a file may just come twice.
        hits = _record(workspace, caller, name, hits) if hits else []
    return Prefetched(hits, _render(hits, cap))


def _record(workspace: Workspace, caller: Caller, name: str | None, hits: list[Hit]) -> list[Hit]:
    """Returns the hits that are new to the session."""
    with in_session(workspace.state, name, caller, "PREFETCH") as session:
        new = [hit for hit in hits if hit.document.source.path.name not in session.prefetched]
        session.prefetched += [hit.document.source.path.name for hit in new]
    return new


def _render(hits: list[Hit], cap: Cap | None) -> str:
    names = [visible(mask(hit.document.source.path.name)) for hit in hits]
    declared = (
        f"  - /memories/repo/{name} ({hit.reason})\n" for name, hit in zip(names, hits, strict=True)
    )
    text = f"Prefetched Memory:\n{''.join(declared)}" if hits else ""
    for left, name, hit in zip(range(len(hits), 0, -1), names, hits, strict=True):
        title = f"\n## /memories/repo/{name}\n"
        masked = Masker([hit.document]).mask(hit.document.text.replace("\r\n", "\n"))
        whole = masked.rstrip().split("\n")
        lines, rest = whole, f"(The rest is in {visible(mask(hit.document.source.name))}.)"
        if cap:
            lines = _excerpt(whole, hit.sections)
            share = (cap.room - cap.measure(text)) // left - cap.measure(title + rest) - 1
            lines = lines[: lines_within(lines, share, cap.measure)]
        text += title + "\n".join(lines if lines == whole else [*lines, rest]).strip() + "\n"
    return text


def _excerpt(lines: list[str], sections: Sequence[range]) -> list[str]:
    """A short file whole, and of a long one the sections that matched."""
    if sum(map(len, lines)) <= _CHARS_UNASKED:
        return lines
    chosen: dict[int, str] = {}
    room = _CHARS_UNASKED
    for section in sections or [range(len(lines))]:
        part = dict(zip(section, lines[section.start :], strict=False))
        if chosen and sum(map(len, part.values())) > room:
            break
        for number, line in part.items():
            if room > 0:
                chosen[number] = line if len(line) <= room else f"{line[:room]}…"
            room -= len(line) + 1
    return [chosen[number] for number in sorted(chosen)]
