"""Entries that name what has moved or gone. One cause is one problem, across all entries."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memdeck.base.i18n import _, ngettext
from memdeck.base.pacing import paced
from memdeck.checks import mentions
from memdeck.checks.problem import Problem, ProblemKind, archiving, cost, forgetting, rewriting
from memdeck.checks.project import Project
from memdeck.checks.whereabouts import Tracer, Whereabouts
from memdeck.project.reach import names_of, slug
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store import git
from memdeck.store.document import Document, Entry, Role, Scope, Shape
from memdeck.store.links import links, unlinked, wiki_links
from memdeck.store.repository import GitError
from memdeck.text.terms import HAN

_SHORT_ENTRY = 100
_LINK = "link"


class _Mention(NamedTuple):
    entry: Entry
    name: str
    whereabouts: Whereabouts


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    documents = [document for document in view.snapshot if _is_checked(document)]
    for entry in (e for d in documents if "expires_at" in d.text for e in d.entries):
        if entry.marks.has_expired():
            message = _("It expired on {date}.", date=f"{entry.marks.expires:%Y-%m-%d}")
            fixes = (archiving(workspace, entry), forgetting(entry))
            yield Problem(ProblemKind.STALE, message, (entry,), fixes, cost(entry))
    project = Project(workspace.site.project)
    documents = [d for d in documents if d.source.scope is not Scope.SESSION]
    found = list(_dead_links(view, project, documents))
    if project.root != Path.home():
        found += _missing(
            project,
            [d for d in documents if d.source.scope is not Scope.GLOBAL],
            workspace.state.database.notices,
        )
    by_event: dict[tuple[str, ...], list[_Mention]] = defaultdict(list)
    for mention in found:
        by_event[mention.whereabouts.event].append(mention)
    yield from (_problem(workspace, event, group) for event, group in by_event.items())


def _is_checked(document: Document) -> bool:
    source = document.source
    is_notes = source.takes_entries or source.role is Role.ROUTES
    return is_notes and (source.path.suffix == ".md" or not source.imported)


def _dead_links(view: View, project: Project, documents: Sequence[Document]) -> Iterator[_Mention]:
    names: set[str] = set()
    for document in paced(d for d in documents if "](" in d.text or "[[" in d.text):
        for entry in (e for e in document.entries if e.shape is not Shape.FENCE):
            for name in wiki_links(entry.text):
                names = names or {name for d in view.snapshot if d.exists for name in names_of(d)}
                if slug(name) not in names and not project.has_page(slug(name)):
                    meant = get_close_matches(slug(name), names, 2, 0.85)
                    now = f"[[{meant[0]}]]" if len(meant) == 1 else None
                    yield _Mention(entry, f"[[{name}]]", Whereabouts(now, (_LINK, name)))
            for link in links(entry.text) if "](" in entry.text else ():
                if link.endswith(".md") and "/" not in link and _is_dead(project, entry, link):
                    yield _Mention(entry, link, Whereabouts(None, (_LINK, link)))


def _is_dead(project: Project, entry: Entry, link: str) -> bool:
    is_plain = not re.search(r"[\\\0~]", link) and f"`{link}`" not in entry.text
    return (
        is_plain
        and not os.path.lexists(entry.source.path.parent / link)
        and not project.has_page(slug(link))
    )


def _missing(
    project: Project, documents: Sequence[Document], notices: set[str]
) -> Iterator[_Mention]:
    lacking = []
    for entry in paced(e for document in documents for e in document.entries):
        text, beside = entry.text, entry.source.path.parent
        for path in mentions.paths_in(text):
            is_absent = project.lacks(path) and not os.path.lexists(beside / path)
            if (
                is_absent
                and mentions.is_certain(path, text)
                and ("/" in path or f"]({path})" not in text)
            ):
                lacking.append((entry, path))
        commands = [
            *(
                c
                for c, name in mentions.scripts_in(text)
                if project.npm_scripts is not None and name not in project.npm_scripts
            ),
            *(
                f"make {name}"
                for name in mentions.targets_in(text)
                if project.make_targets and name not in project.make_targets
            ),
        ]
        for command in dict.fromkeys(commands):
            if mentions.is_meant_to_exist(command, text, entry.heading):
                yield _Mention(entry, command, Whereabouts(None, (command,)))
    traced = _trace(project, {path for _entry, path in lacking}, notices)
    for entry, path in lacking:
        if (whereabouts := traced.get(path)) and mentions.is_meant_to_exist(
            path, entry.text, entry.heading
        ):
            yield _Mention(entry, path, whereabouts)


def _trace(project: Project, paths: set[str], notices: set[str]) -> dict[str, Whereabouts | None]:
    """Return what became of each missing path that git does not ignore."""
    try:
        paths = paths - git.ignored(project.root, paths)
        departures = git.departures(project.root) if paths else git.Departures()
    except GitError as error:
        notices.add(_("The paths that entries name were not checked. {cause}", cause=error))
        return {}
    tracer = Tracer(project, departures.oldest_first)
    traced = {path: tracer.trace(path) for path in paced(paths)}
    if not departures.is_complete and None in traced.values():
        limit = f"{git.COMMITS:,}"
        notices.add(_("Missing paths were looked for in the last {limit} commits.", limit=limit))
    return traced


def _problem(workspace: Workspace, event: tuple[str, ...], group: Sequence[_Mention]) -> Problem:
    entries = tuple(dict.fromkeys(mention.entry for mention in group))
    now = {mention.name: mention.whereabouts.now for mention in group}
    names = ", ".join(list(now)[:4]) + " …" * (len(now) > 4)
    removals = [archiving(workspace, *entries), forgetting(*entries)]
    if moved := {name: to for name, to in now.items() if to}:
        old, new = next(iter(moved.items()))
        message = _("{old} is now {new}.", old=old, new=new)
        if others := len(moved) - 1:
            message += " " + ngettext("{n} more moved with it.", "{n} more moved with it.", others)
        fixes = [rewriting(_("Rewrite it"), entries, partial(_replaced, moved))]
    elif event[0] == _LINK:
        message = _("No note is named {name}.", name=event[1])
        fixes = [
            rewriting(_("Keep the words, and drop the link"), entries, partial(unlinked, event[1])),
            *removals,
        ]
    else:
        message = _("No longer exists: {names}", names=names)
        fixes = [
            rewriting(_("Mark it as removed"), entries, partial(_marked, list(now))),
            *removals,
        ]
        # A short entry is about that one thing, whereas a long one holds more.
        if all(len(e.text) <= _SHORT_ENTRY and not e.source.is_instructions for e in entries):
            fixes.insert(0, fixes.pop(1))
    saves = 0 if fixes[0].rewrite else cost(*entries)
    return Problem(
        ProblemKind.STALE,
        message,
        entries,
        tuple(fixes),
        saves,
        about=next(iter(now)),
        matched=tuple(now),
    )


def _replaced(moved: Mapping[str, str], text: str) -> str:
    for old, new in moved.items():
        text = new.join(mentions.places_of(old).split(text))
    return text


def _marked(names: Sequence[str], text: str) -> str:
    """In the entry's own language, since it is for the model."""
    mark = "（已删除）" if re.search(f"[{HAN}]", text) else " (removed)"
    for name in names:
        place = mentions.places_of(name).pattern
        text = re.sub(
            rf"(?<=\]\(){place}\)|{place}(?::[\d-]+)?(?:[^`\n]{{0,40}}`(?!\w))?",
            rf"\g<0>{mark}",
            text,
        )
    return text
