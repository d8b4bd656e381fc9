"""Turns candidates into intents, with a pointer wherever an agent would not find the text alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from memdeck.checks.fit.candidate import Candidate
from memdeck.checks.fit.sections import REFERENCE
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry, Source
from memdeck.store.outline import Section, outline_of
from memdeck.store.plan import Add, Create, Move, MoveSection, Remove
from memdeck.store.rebasing import anchor_of, link_to
from memdeck.text.secrets import mask

Step = list[Add | Create | Move | MoveSection | Remove]
"""Intents that belong together: those of one entry of memory, or all for one page."""


class _Wording(NamedTuple):
    """The sentences of a pointer. They are in the file's language, not the screen's."""

    given: str
    """For a model's words on when to read the page."""
    look_up: str
    before: str
    always: str
    page: str
    quoted: str
    comma: str
    either: str


_IN_ENGLISH = _Wording(
    given="Read {link} {when}.",
    look_up="When you need details of {topics}, read {link}.",
    before="Before any task that involves {topics}, read {link}.",
    always="Before you start a task, read {link}.",
    page="this page",
    quoted='"{}"',
    comma=", ",
    either=" or ",
)
_IN_CHINESE = _Wording(
    given="{when}，先读{link}。",
    look_up="需要了解{topics}时，请读{link}。",
    before="任务涉及{topics}时，先读{link}。",
    always="开始任务之前，先读{link}。",
    page="这一页",
    quoted="“{}”",
    comma="、",
    either="或",
)
_MOST_OCCASIONS = 3
_MOST_TITLES = 6
_NUMBER = re.compile(r"^\W*\d+(?:(?:\.\d+)+\.?\s+|[.、)](?!\d)\s*)")
_CHINESE = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")


def steps(
    workspace: Workspace, view: View, chosen: Sequence[Candidate]
) -> Iterator[tuple[Candidate, Step]]:
    """Yield the steps that move these candidates, each with the first candidate that it moves."""
    by_page: dict[tuple[Source, Source], list[Candidate]] = defaultdict(list)
    for candidate in chosen:
        entry, target = candidate.entries[0], candidate.target
        if candidate.section and target:
            by_page[candidate.source, target].append(candidate)
        else:
            yield candidate, [Move(entry, target) if target else Remove(entry)]
    for (_source, target), group in by_page.items():
        first = group[0]
        step: Step = [Create(target, first.frontmatter)] if first.frontmatter else []
        # An agent that lists a skill, or loads a rule by its paths, needs no pointer to it.
        readers = (workspace.agent(name) for name in view.receivers(view.snapshot[first.source]))
        is_found = bool(first.frontmatter) and all(a.claim(target.path) for a in readers)
        yield first, step + _Page(group, target, has_pointer=not is_found).intents()


class _Page:
    """The candidates of one file that go to one target."""

    def __init__(self, group: Sequence[Candidate], target: Source, *, has_pointer: bool) -> None:
        self._group = sorted(group, key=lambda candidate: candidate.entries[0].start)
        self._sections = [c.section for c in self._group if c.section]
        self._document = self._sections[0].document
        self._target, self._has_pointer = target, has_pointer
        self._leaving = {entry for candidate in group for entry in candidate.entries}
        self._anchors = set(re.findall(r"\]\(#([^)\s]+)", unquote(self._document.text).lower()))

    def intents(self) -> Step:
        home = _common_section(self._sections)
        if not self._has_pointer:
            return list(self._moves(home))
        pointer = self._pointer(self._titles(home), [c.when for c in self._group])
        if self._leaves_whole(home):
            return [MoveSection(home, self._target, pointer=pointer)]
        return [*self._moves(home), Add(home.source, pointer, home if home.heading else None)]

    def _moves(self, section: Section) -> Iterator[Move | MoveSection]:
        if self._leaves_whole(section):
            # A heading to which the file links has to stay, and so it gets a pointer of its own.
            pointer = self._pointer([section.title], []) if self._is_linked(section) else ""
            yield MoveSection(section, self._target, pointer=pointer)
            return
        yield from (Move(e, self._target) for e in section.own_entries if self._leaves(e))
        for child in section.children:
            yield from self._moves(child)

    def _leaves(self, entry: Entry) -> bool:
        return entry in self._leaving

    def _leaves_whole(self, section: Section) -> bool:
        if section.parent is None or section is outline_of(self._document).top:
            return False
        if any(self._is_linked(inner) for inner in section.walk() if inner is not section):
            return False
        return bool(section.entries) and self._leaving.issuperset(section.entries)

    def _is_linked(self, section: Section) -> bool:
        return anchor_of(section.title) in self._anchors

    def _titles(self, home: Section) -> list[str]:
        """Return the titles that tell what has left a section: its subsections', or its own."""
        inner = [c.title for c in home.children if any(map(self._leaves, c.entries))]
        has_own = any(map(self._leaves, home.own_entries))
        titles = [home.title, *inner] if has_own else inner
        return titles if len(titles) <= _MOST_TITLES else [home.title]

    def _pointer(self, titles: Sequence[str], whens: Sequence[str]) -> str:
        """Return the line that stays behind, which says when to read the page."""
        text = self._document.text
        is_chinese = len(_CHINESE.findall(text)) * 10 > len(text) and not _KANA.search(text)
        words = _IN_CHINESE if is_chinese else _IN_ENGLISH
        names = list(dict.fromkeys(filter(None, map(_plain, titles))))
        whens = list(dict.fromkeys(whens))
        address = link_to(self._target.path, self._document.source.path)
        if whens and all(whens) and len(whens) <= _MOST_OCCASIONS:
            label = words.comma.join(names) or words.page
            return words.given.format(link=f"[{label}]({address})", when=words.either.join(whens))
        link = f"[{words.page}]({address})"
        if not names:
            return words.always.format(link=link)
        *others, last = (words.quoted.format(name) for name in names)
        topics = words.either.join(filter(None, [words.comma.join(others), last]))
        is_reference = all(candidate.why in REFERENCE for candidate in self._group)
        return (words.look_up if is_reference else words.before).format(link=link, topics=topics)


def _common_section(sections: Sequence[Section]) -> Section:
    """Return the innermost section that holds all of these."""
    common = sections[0]
    while common.parent and not all(
        common.start <= s.start and s.end <= common.end for s in sections
    ):
        common = common.parent
    return common


def _plain(title: str) -> str:
    """Return a title as the text of a link: without its number, its asides and its markup."""
    words = re.sub(r"[(（][^)）]*[)）]|[\[\]*<>@]", "", _NUMBER.sub("", mask(title)))
    return re.sub(r"^[^\w`.]+", "", " ".join(words.split())).rstrip(":：")
