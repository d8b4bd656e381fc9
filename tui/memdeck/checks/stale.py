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
from memdeck.checks import references
from memdeck.checks.problem import Problem, ProblemKind, archiving, cost, forgetting, rewriting
from memdeck.checks.project import Project
from memdeck.checks.whereabouts import Tracer, Whereabouts
from memdeck.project.reach import link_key, names_of
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store import git
from memdeck.store.document import Document, Entry, Role, Scope, Shape
from memdeck.store.links import links, unlinked, wiki_links
from memdeck.store.repository import GitError
from memdeck.text.terms import HAN

_SHORT_ENTRY = 100
_NAMES_SHOWN = 4
_LINK = "link"


class _Mention(NamedTuple):
    entry: Entry
    name: str
    whereabouts: Whereabouts


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    documents = [document for document in view.snapshot if _is_checked(document)]
    yield from _expired(workspace, documents)
    notices = workspace.state.database.notices
    project = Project(workspace.site.project, notices)
    lasting = [document for document in documents if document.source.scope is not Scope.SESSION]
    found = list(_dead_links(view, project, lasting))
    if project.root != Path.home():
        entries = [e for d in lasting if d.source.scope is not Scope.GLOBAL for e in d.entries]
        found += _missing_commands(project, entries)
        found += _missing_paths(project, entries, notices)
    by_event: dict[tuple[str, ...], list[_Mention]] = defaultdict(list)
    for mention in found:
        by_event[mention.whereabouts.event].append(mention)
    for event, group in by_event.items():
        yield _problem(workspace, event, group)


def _is_checked(document: Document) -> bool:
    source = document.source
    is_notes = source.takes_entries or source.role is Role.ROUTES
    return is_notes and (source.path.suffix == ".md" or not source.imported)


def _expired(workspace: Workspace, documents: Sequence[Document]) -> Iterator[Problem]:
    for entry in (e for d in documents if "expires_at" in d.text for e in d.entries):
        if entry.marks.has_expired():
            message = _("It expired on {date}.", date=f"{entry.marks.expires:%Y-%m-%d}")
            fixes = (archiving(workspace, entry), forgetting(entry))
            yield Problem(ProblemKind.STALE, message, (entry,), fixes, cost(entry))


def _dead_links(view: View, project: Project, documents: Sequence[Document]) -> Iterator[_Mention]:
    """Yield each `[[name]]`, and each link to a page in the same folder, that leads nowhere."""
    names: set[str] = set()
    if any("[[" in document.text for document in documents):
        names = {name for d in view.snapshot if d.exists for name in names_of(d)}
    for document in paced(d for d in documents if "](" in d.text or "[[" in d.text):
        for entry in (e for e in document.entries if e.shape is not Shape.FENCE):
            for name in wiki_links(entry.text):
                if link_key(name) not in names and project.lacks_page(link_key(name)):
                    meant = get_close_matches(link_key(name), names, n=2, cutoff=0.85)
                    now = f"[[{meant[0]}]]" if len(meant) == 1 else None
                    yield _Mention(entry, f"[[{name}]]", Whereabouts(now, (_LINK, name)))
            if "](" not in entry.text:
                continue
            for link in links(entry.text):
                if link.endswith(".md") and "/" not in link and _is_dead(project, entry, link):
                    yield _Mention(entry, link, Whereabouts(None, (_LINK, link)))


def _is_dead(project: Project, entry: Entry, link: str) -> bool:
    is_plain = not re.search(r"[\\\0~]", link) and f"`{link}`" not in entry.text
    return (
        is_plain
        and not os.path.lexists(entry.source.path.parent / link)
        and project.lacks_page(link_key(link))
    )


def _missing_commands(project: Project, entries: Sequence[Entry]) -> Iterator[_Mention]:
    """Yield each npm script and make target that the project does not define."""
    for entry in paced(entries):
        commands = []
        for command, script in references.scripts_in(entry.text):
            if project.npm_scripts is not None and script not in project.npm_scripts:
                commands.append(command)
        for target in references.targets_in(entry.text):
            if project.make_targets and target not in project.make_targets:
                commands.append(f"make {target}")
        for command in dict.fromkeys(commands):
            if references.is_meant_to_exist(command, entry.text, entry.heading):
                yield _Mention(entry, command, Whereabouts(None, (command,)))


def _missing_paths(
    project: Project, entries: Sequence[Entry], notices: set[str]
) -> Iterator[_Mention]:
    """Yield each path that is missing, where there is evidence that the project once had it."""
    missing = [
        (entry, path)
        for entry in paced(entries)
        for path in references.paths_in(entry.text)
        if _is_missing(project, entry, path)
    ]
    traced = _trace(project, {path for _entry, path in missing}, notices)
    for entry, path in missing:
        whereabouts = traced.get(path)
        if whereabouts and references.is_meant_to_exist(path, entry.text, entry.heading):
            yield _Mention(entry, path, whereabouts)


def _is_missing(project: Project, entry: Entry, path: str) -> bool:
    if "/" not in path and f"]({path})" in entry.text:
        return False  # `_dead_links` judges a link within the folder.
    return (
        project.lacks(path)
        and not os.path.lexists(entry.source.path.parent / path)
        and references.is_certain(path, entry.text)
    )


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
    archive = archiving(workspace, *entries)
    forget = forgetting(*entries)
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
            archive,
            forget,
        ]
    else:
        names = ", ".join(list(now)[:_NAMES_SHOWN])
        if len(now) > _NAMES_SHOWN:
            names += " …"
        message = _("No longer exists: {names}", names=names)
        mark = rewriting(_("Mark it as removed"), entries, partial(_marked, list(now)))
        # A short entry is about that one thing, whereas a long one holds more.
        if all(len(e.text) <= _SHORT_ENTRY and not e.source.is_instructions for e in entries):
            fixes = [archive, mark, forget]
        else:
            fixes = [mark, archive, forget]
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
        text = new.join(references.places_of(old).split(text))
    return text


def _marked(names: Sequence[str], text: str) -> str:
    """Add "(removed)" after each name, in the entry's own language since a model will read it."""
    mark = "（已删除）" if re.search(f"[{HAN}]", text) else " (removed)"
    for name in names:
        place = references.places_of(name).pattern
        # The mark goes after a link's bracket, a line number, or the rest of a code span.
        text = re.sub(
            rf"(?<=\]\(){place}\)|{place}(?::[\d-]+)?(?:[^`\n]{{0,40}}`(?!\w))?",
            rf"\g<0>{mark}",
            text,
        )
    return text
