"""The text that starts a chat: user memory, what else exists, and the state of a slice.

It is read by a model, so it is never translated.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from memdeck.agents.hooks import Cap, lines_within
from memdeck.agents.load import LOADED, Fate, Verdict, Verdicts, up_to_line
from memdeck.agents.memories.folders import path_for_model
from memdeck.agents.memories.slices import Slice, find_slice, is_closed, phase_of, slices_in
from memdeck.agents.registry import TREE
from memdeck.base.i18n import _
from memdeck.store.document import Document, Entry, Role
from memdeck.store.masking import Masker
from memdeck.store.snapshot import Snapshot
from memdeck.text.display import visible
from memdeck.text.secrets import mask

USER_LINES = 200
_NAMES_CHARS = 700
_FOLDERS_LISTED = 2
_HEADROOM_CHARS = 1000


class Opening(NamedTuple):
    text: str
    user_lines: int
    verdicts: Mapping[Document, Sequence[Verdict]]
    left_out: Mapping[str, int]
    """Lines not included, by file name."""
    repo: list[Document]
    unfinished: list[Document]
    slice: Slice | None
    """The slice whose state it gives."""


class SliceState(NamedTuple):
    text: str
    verdicts: Verdicts
    left_out: Mapping[str, int]
    """Lines not included, by file name."""


def opening(
    snapshot: Snapshot, cap: Cap | None, slice_name: str = "", reader: str | None = None
) -> Opening:
    """Return the text that starts a chat, within the cap if there is one.

    It gives the state of `slice_name` if that is open, and otherwise of the newest open slice.
    The agent `reader` loads its own user files itself, so those are only named.
    """

    def readable(role: Role) -> list[Document]:
        return [d for d in snapshot.of(TREE, role) if d.text and not d.text.isspace()]

    # `preferences.md` comes first.
    user = sorted(readable(Role.MEMORY), key=lambda d: d.source.path.name != "preferences.md")
    already_loaded = [document for document in user if document.source.agent == reader]
    user = [document for document in user if document not in already_loaded]
    repo = readable(Role.TOPIC)
    unfinished = [d for d in readable(Role.SESSION) if not is_closed(d)]
    unfinished.sort(key=lambda d: -d.modified)
    slices = slices_in(unfinished)
    resumed = find_slice(slices, slice_name) or next(iter(slices), None)

    listed = _listing("Your own user memory", already_loaded, cap)
    listed += _listing("Repo memory, read on demand", repo, cap)
    listed += _listing("Session files with unfinished work", unfinished, cap)
    others = _other_slices([s for s in slices if s.is_named and s is not resumed], cap)
    measure = cap.measure if cap else len
    room = cap.room - measure(listed + others) - _HEADROOM_CHARS if cap else None
    # Under a cap, long user files still leave the slice a third of the room.
    reserved = measure(slice_state(resumed, room // 3, measure).text) if room else 0
    pool = _Pool(USER_LINES, room - reserved if room else None, measure)
    text = "".join(map(pool.take, user)) + listed
    state = slice_state(resumed, None if pool.room is None else pool.room + reserved, measure)
    text += state.text + others

    left_out = {**pool.left_out, **state.left_out}
    if left_out:
        names = [f"{name} ({lines} lines)" for name, lines in left_out.items()]
        text += f"Left out: {_names(names, cap)}\n"
    text = f"=== MEMORY (memdeck) ===\n{text.rstrip()}\n" if text else ""
    lines = sum(document.line_count for document in user)
    return Opening(text, lines, pool.verdicts | state.verdicts, left_out, repo, unfinished, resumed)


def slice_state(
    slice_: Slice | None, room: int | None, measure: Callable[[str], int]
) -> SliceState:
    """Return a slice's decisions, open items and latest progress, as far as they fit the room."""
    if slice_ is None:
        return SliceState("", {}, {})
    sections = _sections(slice_)
    masker = Masker(slice_.summaries)
    items = {
        entry: "- " + masker.mask(entry.text).replace("\n", "\n  ") + "\n"
        for entries in sections.values()
        for entry in entries
    }
    title = _title(slice_)
    headings = {name: f"### {masker.mask(name)}\n" if name else "" for name in sections}
    kept = set(items)
    if room is not None:
        room -= measure(title + "".join(headings.values())) + 1
        kept = _fitting(sections, {entry: measure(item) for entry, item in items.items()}, room)

    text = title
    for name, entries in sections.items():
        if shown := [items[entry] for entry in entries if entry in kept]:
            text += headings[name] + "".join(shown)
    left_out: Counter[str] = Counter()
    for entry, item in items.items():
        if entry not in kept:
            left_out[visible(entry.source.path.name)] += item.count("\n")

    cut = Verdict(Fate.LEFT_OUT, _("the summary is cut to the agent's size cap"))
    earlier = Verdict(Fate.ON_DEMAND, _("it is no longer part of the slice's state"))
    fates = {entry: LOADED if entry in kept else cut for entry in items}
    verdicts: Verdicts = {
        summary: [fates.get(entry, earlier) for entry in summary.entries]
        for summary in slice_.summaries
    }
    return SliceState(f"{text}\n", verdicts, left_out)


def _title(slice_: Slice) -> str:
    if slice_.is_named:
        return f"## Open slice: {mask(_described(slice_))}\n"
    return f"## Last summary: {path_for_model(slice_.summaries[-1].source)} ({_date(slice_)})\n"


def _sections(slice_: Slice) -> dict[str, list[Entry]]:
    """Return the entries of a slice's state, by the heading that they are given under."""
    phases = {summary.source: phase_of(summary) for summary in slice_.summaries}

    def dated(heading: str, entries: list[Entry]) -> str:
        phase = phases[entries[0].source] if entries else slice_.phase
        return heading if phase == slice_.phase else f"{heading} (as of phase {visible(phase)})"

    sections: dict[str, list[Entry]] = defaultdict(list)
    for entry in slice_.remarks:
        is_under_title = len(entry.headings) < 2 and entry.heading.startswith("Summary")
        sections["" if is_under_title else entry.heading].append(entry)
    sections["Decided"] += slice_.decisions
    sections[dated("Done", slice_.progress)] += slice_.progress
    sections["Open"] += slice_.open_items
    sections[dated("Next", slice_.next_steps)] += slice_.next_steps
    return sections


def _fitting(
    sections: Mapping[str, list[Entry]], sizes: Mapping[Entry, int], room: int
) -> set[Entry]:
    """Choose entries from each section in turn, so that no long section crowds out the others.

    Of what was done, the latest matters most. Every other section is read from its start.
    """
    queues = [
        entries[::-1] if name.startswith("Done") else entries
        for name, entries in reversed(list(sections.items()))
    ]
    kept = set()
    for turn in zip_longest(*queues):
        for entry in turn:
            if entry is not None and sizes[entry] <= room:
                kept.add(entry)
                room -= sizes[entry]
    return kept


def _other_slices(slices: list[Slice], cap: Cap | None) -> str:
    if not slices:
        return ""
    title = "## Other open slices (name one in prefetch to get its state)"
    return f"{title}\n{_names(list(map(_described, slices)), cap)}\n\n"


def _described(slice_: Slice) -> str:
    return visible(f"{slice_.name} (phase {slice_.phase}, {_date(slice_)})")


def _date(slice_: Slice) -> str:
    if not slice_.modified:  # A file that a preview would write has no time yet.
        return "just now"
    return f"{datetime.fromtimestamp(slice_.modified):%Y-%m-%d %H:%M}"


class _Pool:
    """Hands out the first lines of one file after another, until lines or room run out."""

    def __init__(self, lines: int, room: int | None, measure: Callable[[str], int]) -> None:
        self.lines, self.room, self._measure = lines, room, measure
        self.verdicts: Verdicts = {}
        self.left_out: dict[str, int] = {}

    def take(self, document: Document) -> str:
        """Return as many lines of a file as still fit, under a title, and record the verdicts."""
        title = f"## {path_for_model(document.source)}"
        reason = _("a chat starts with 200 lines of user memory, within the agent's size cap")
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
    """Return the names of some files, under one heading for each folder."""
    by_folder: dict[str, list[str]] = defaultdict(list)
    for document in documents:
        by_folder[os.path.dirname(path_for_model(document.source))].append(_name(document))
    folders = list(by_folder)
    shown = folders[:_FOLDERS_LISTED] if cap else folders
    text = "".join(f"## {title} ({f})\n{_names(by_folder[f], cap)}\n\n" for f in shown)
    if more := sum(len(by_folder[folder]) for folder in folders[len(shown) :]):
        text += f"There are {more} more elsewhere.\n\n"
    return text


def _names(names: list[str], cap: Cap | None) -> str:
    """Return a list of names as one line. Under a cap, a long list ends in a count."""
    shown = len(names)
    if cap:
        shown = lines_within([f"{name}," for name in names], _NAMES_CHARS, cap.measure)
    more = [f"and {len(names) - shown} more"] if shown < len(names) else []
    return mask(", ".join(names[:shown] + more))


def _name(document: Document) -> str:
    return visible(document.source.path.name)
