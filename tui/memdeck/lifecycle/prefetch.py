"""PREFETCH: the few repo files that bear on a piece of work.

Its text is read by a model, so it is never translated.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from memdeck.agents.hooks import Cap, lines_within
from memdeck.agents.memories.folders import path_for_model
from memdeck.agents.registry import TREE
from memdeck.base.errors import MemdeckError
from memdeck.lifecycle.mentions import Mentions, mentions_in_folder
from memdeck.lifecycle.relevance import Hit, by_keywords, by_message
from memdeck.lifecycle.resuming import follow_message, name_slice
from memdeck.lifecycle.screened import masked_text, masked_texts
from memdeck.lifecycle.sessions import Caller, Session, find_session, in_session, tiers
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Role, Scope, Source
from memdeck.store.scanning import DiskScan
from memdeck.text.display import visible
from memdeck.text.secrets import mask

_MESSAGE_CHARS = 2000
# A hook adds text that nobody asked for, so it gives this much of a strong and of a weak match.
_EXCERPT_CHARS = 1800
_LINE_CHARS = 80
_FILES_WITH_A_LINE = 3
_SECTION_CHARS = 1000


class Prefetched(NamedTuple):
    files: list[Hit]
    text: str


def prefetch(
    workspace: Workspace,
    caller: Caller,
    words: Sequence[str],
    name: str | None,
    *,
    slice_name: str = "",
    save: bool,
) -> Prefetched:
    """Return the whole files that match keywords, and the state of a slice that is taken up."""
    state = ""
    if any(map(str.isalnum, slice_name)):
        state = name_slice(workspace, caller, name, slice_name, save=save)
    keywords = [word for phrase in (slice_name, *words) for word in phrase.split()]
    hits = by_keywords(tiers(workspace, caller).of(TREE, Role.TOPIC), keywords)
    if save and (name or find_session(workspace.state, None, caller).at):
        _record(workspace, caller, name, hits)
    texts = {hit.document: masked_text(hit.document) for hit in hits}
    return Prefetched(hits, _joined(_render(hits, texts, caller, None), state))


def prefetch_for_message(
    workspace: Workspace, caller: Caller, message: str, name: str, *, cap: Cap
) -> Prefetched:
    """Return what matches a person's message, leaving out what the session already has."""
    scan = DiskScan(None, confined=True)

    def look_up(wanted: Collection[str]) -> dict[Source, Mentions]:
        found: dict[Source, Mentions] = {}
        others = (shelf for agent in caller.other_trees for shelf in workspace.agent(agent).tiers)
        for shelf in (workspace.tree_folders.repo, *others):
            sources = [source for source in scan.on(shelf) if source.scope is Scope.REPO]
            found |= mentions_in_folder(
                workspace.site.folders, shelf.folder, sources, wanted, lambda s: scan[s].text
            )
        return found

    message = message[:_MESSAGE_CHARS]
    hits = by_message(message, look_up, scan.__getitem__)
    if hits:
        hits = _new_to(find_session(workspace.state, name, caller), hits)
    if hits:
        with suppress(MemdeckError):  # Without the state file, a file may just come twice.
            hits = _record(workspace, caller, name, hits)
    state = ""
    with suppress(MemdeckError):  # Without the state file, the session keeps its slice.
        state = follow_message(workspace, caller, name, message, cap)
    cap = cap._replace(size=cap.size - cap.measure(state))
    quoted = [hit for rank, hit in enumerate(hits) if hit.is_strong or rank < _FILES_WITH_A_LINE]
    texts = masked_texts(workspace.state, (hit.document for hit in quoted))
    return Prefetched(hits, _joined(_render(hits, texts, caller, cap), state))


# What a session has been given


def _record(workspace: Workspace, caller: Caller, name: str | None, hits: list[Hit]) -> list[Hit]:
    """Note the hits in the session, and return those that are new to it."""
    with in_session(workspace.state, name, caller, "PREFETCH") as session:
        new = _new_to(session, hits)
        session.prefetched += [_key(hit) for hit in new if hit.is_strong]
        session.hinted += [_key(hit) for hit in new if not hit.is_strong]
    return new


def _new_to(session: Session, hits: list[Hit]) -> list[Hit]:
    """Return the hits that add something. A file that was only named can still bring its text."""
    unsent = [hit for hit in hits if _key(hit) not in session.prefetched]
    return [hit for hit in unsent if hit.is_strong or _key(hit) not in session.hinted]


def _key(hit: Hit) -> str:
    source = hit.document.source
    return source.path.name if source.agent == TREE else source.name


# The text


def _joined(files: str, slice_state: str) -> str:
    return "\n".join(part for part in (files, slice_state) if part)


def _render(hits: list[Hit], texts: Mapping[Document, str], caller: Caller, cap: Cap | None) -> str:
    """Return what the model is told. `texts` has the masked text of each file to quote."""
    if not hits:
        return ""
    # An agent with a `/memories/` of its own would look for memdeck's files in that.
    has_own_tree = caller.agent in caller.other_trees
    text = "Prefetched Memory:\n"
    for hit in hits:
        name = visible(mask(hit.document.source.path.name))
        listed = _path(hit.document) if has_own_tree else f"/memories/repo/{name}"
        text += f"  - {listed} ({hit.reason})"
        if not hit.is_strong and hit.document in texts:
            text += f": {_best_line(hit, texts[hit.document])}"
        text += "\n"
    weak = [hit for hit in hits if not hit.is_strong]
    if weak and not has_own_tree:
        text += f"Open one if it helps, in {os.path.dirname(_path(weak[0].document))}/\n"
    strong = [hit for hit in hits if hit.is_strong]
    for number, hit in enumerate(strong):
        title = f"\n## {_path(hit.document)}\n"
        lines = texts[hit.document].rstrip().split("\n")
        if cap:
            share = (cap.room - cap.measure(text)) // (len(strong) - number) - cap.measure(title)
            lines = _shortened(lines, hit, share, cap)
        text += title + "\n".join(lines).strip() + "\n"
    return text


def _path(document: Document) -> str:
    return path_for_model(document.source)


def _best_line(hit: Hit, text: str) -> str:
    """Return the line that matches best or, if none does, the first that says something."""
    lines, scores = text.split("\n"), hit.line_scores or {}
    # The frontmatter's `name` only repeats the file's.
    candidates = [
        number
        for number, line in enumerate(lines)
        if line.strip("-# \t") and not line.startswith("name:")
    ]
    best = max(candidates, key=lambda number: scores.get(number, 0), default=0)
    shown = [lines[best].removeprefix("description:")]
    if lines[best].startswith("#"):
        # A heading says little without the line under it.
        shown += [lines[number] for number in candidates if number > best][:1]
    words = ": ".join(line.strip("-# \t") for line in shown).split()
    return visible(_cut(" ".join(words), _LINE_CHARS))


def _shortened(lines: list[str], hit: Hit, room: int, cap: Cap) -> list[str]:
    """Return an excerpt that fits the room, with a last line that says if there is more."""
    more = f"(The rest is in {_path(hit.document)}.)"
    kept = _excerpt(lines, hit.line_scores or {})
    kept = kept[: lines_within(kept, room - cap.measure(more) - 1, cap.measure)]
    return lines if kept == lines else [*kept, more]


def _excerpt(lines: list[str], line_scores: Mapping[int, float]) -> list[str]:
    """Return a short file whole, and of a long one the sections that match best."""
    if sum(map(len, lines)) <= _EXCERPT_CHARS:
        return lines
    # If only the file's name matched, the excerpt is its beginning.
    sections = _sections(lines) if line_scores else [range(len(lines))]
    scores = {
        section: max(line_scores.get(number, 0) for number in section) for section in sections
    }
    best = max(scores.values())
    matching = [section for section in scores if scores[section] >= best / 2]
    chosen: dict[int, str] = {}
    room = _EXCERPT_CHARS
    for section in sorted(matching, key=scores.__getitem__, reverse=True):
        if chosen and sum(len(lines[number]) for number in section) > room:
            break
        for number in section:
            if room > 0:
                chosen[number] = _cut(lines[number], room)
            room -= len(lines[number]) + 1
    return [chosen[number] for number in sorted(chosen)]


def _sections(lines: Sequence[str]) -> list[range]:
    """Split a file at its headings, and split a long section further."""
    starts, size = [0], 0
    for number, line in enumerate(lines):
        is_heading = line.startswith("#")
        follows_frontmatter = lines[starts[-1]].startswith("---")
        if size > 0 and (
            (is_heading and not follows_frontmatter) or size + len(line) > _SECTION_CHARS
        ):
            starts.append(number)
            size = 0
        if not is_heading:
            size += len(line)
    return [range(start, end) for start, end in pairwise([*starts, len(lines)])]


def _cut(line: str, length: int) -> str:
    return line if len(line) <= length else f"{line[:length]}…"
