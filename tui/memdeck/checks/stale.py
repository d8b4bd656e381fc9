"""Entries that name what has moved or gone. One cause is one problem, across all entries."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from memdeck.agents.settings import frontmatter_value, split_frontmatter, strings
from memdeck.base.i18n import _, ngettext, sentences
from memdeck.base.pacing import paced
from memdeck.checks.losses import losses_in
from memdeck.checks.measures import ChangedFigure, changed_figures, with_new_values
from memdeck.checks.problem import Fix, Problem, ProblemKind, archiving, cost, forgetting, rewriting
from memdeck.checks.project import Project
from memdeck.checks.references import whole_reference
from memdeck.checks.stale_fixes import Remedy, fixes_for, remedy_for
from memdeck.checks.whereabouts import Loss, Tracer
from memdeck.project.reach import link_key, names_of
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.review.corrections import WRONG_ENTRIES, WrongEntry
from memdeck.store.blocks import Shape
from memdeck.store.commits import Commit, log_of
from memdeck.store.document import Document, Entry, Role, Scope, Source
from memdeck.store.links import links, unlinked, wiki_links
from memdeck.store.plan import Rewrite
from memdeck.store.repository import GitError
from memdeck.text.secrets import mask

_NAMES_SHOWN = 8
_SUBJECT_CHARS = 72
_GLOB_KEYS = ("paths", "globs", "applyTo")
"""The keys in a rule's frontmatter that say which files it is for."""


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    documents = [document for document in view.snapshot if _is_checked(document)]
    yield from _expired(workspace, documents)
    notices = workspace.state.database.notices
    project = Project(workspace.site.project, notices)
    lasting = [document for document in documents if document.source.scope is not Scope.SESSION]
    yield from _dead_links(workspace, view, project, lasting)
    own = [d for d in lasting if d.source.scope is not Scope.GLOBAL and d.text]
    if project.root == Path.home() or not own:
        return
    try:
        log = log_of(project.root)
        losses = losses_in(own, project, log, notices)
        changed = changed_figures(own, project.root, log) if log else []
    except GitError as error:
        notices.add(_("The paths and names in entries were not checked. {cause}", cause=error))
        return
    yield from _rules_without_files(Tracer(project, log), own)
    proved = workspace.state.all(WRONG_ENTRIES)
    by_cause: dict[tuple[Remedy, Commit | str], list[Loss]] = defaultdict(list)
    for loss in paced(losses):
        is_known = _is_reported_as_wrong(proved, loss.entry, loss.reference.written)
        if not is_known and not _is_reported_as_import(view, loss):
            by_cause[remedy_for(loss), loss.whereabouts.commit or loss.reference.name].append(loss)
    for (remedy, _cause), group in by_cause.items():
        yield _problem(workspace, view, remedy, group)
    yield from _figure_problems(
        c for c in changed if not _is_reported_as_wrong(proved, c.figure.entry, c.figure.written)
    )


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


# Links between notes


def _dead_links(
    workspace: Workspace, view: View, project: Project, documents: Sequence[Document]
) -> Iterator[Problem]:
    """Report each `[[name]]`, and each link to a page beside a note, that leads nowhere."""
    names: set[str] = set()
    if any("[[" in document.text for document in documents):
        names = {name for d in view.snapshot if d.exists for name in names_of(d)}
    linking: dict[tuple[str, str], dict[Entry, None]] = defaultdict(dict)
    # In a team's file, `[[name]]` may be a note that only its author has.
    notes = (document for document in documents if not document.source.is_instructions)
    for document in paced(d for d in notes if "](" in d.text or "[[" in d.text):
        for entry in (e for e in document.entries if e.shape is not Shape.FENCE):
            for name in wiki_links(entry.text):
                if link_key(name) not in names and project.lacks_page(link_key(name)):
                    linking[name, f"[[{name}]]"][entry] = None
            for link in links(entry.text) if "](" in entry.text else ():
                if _is_dead(project, entry, link):
                    linking[link, link][entry] = None
    for (name, written), found in linking.items():
        entries = tuple(found)
        meant = get_close_matches(link_key(name), names, n=2, cutoff=0.85)
        if len(meant) == 1 and written != name:
            now = f"[[{meant[0]}]]"
            message = _("{old} is now {new}.", old=written, new=now)
            fixes = [rewriting(_("Rewrite it"), entries, partial(_replaced, written, now))]
        else:
            message = _("No note is named {name}.", name=name)
            unlink = rewriting(
                _("Keep the words, and drop the link"), entries, partial(unlinked, name)
            )
            fixes = [unlink, archiving(workspace, *entries), forgetting(*entries)]
        yield Problem(
            ProblemKind.STALE, message, entries, tuple(fixes), about=written, matched=(written,)
        )


def _is_dead(project: Project, entry: Entry, link: str) -> bool:
    is_plain = not re.search(r"[/\\\0~]", link) and f"`{link}`" not in entry.text
    return (
        is_plain
        and link.endswith(".md")
        and not os.path.lexists(entry.source.path.parent / link)
        and project.lacks_page(link_key(link))
    )


def _replaced(old: str, new: str, text: str) -> str:
    return new.join(whole_reference(old).split(text))


# What the project has lost


def _rules_without_files(tracer: Tracer, documents: Sequence[Document]) -> Iterator[Problem]:
    """Report each glob of a rule that lost its files, if they moved or were its last."""
    for document in documents:
        listed = (
            each for key in _GLOB_KEYS for each in strings(frontmatter_value(document.text, key))
        )
        # A comma separates globs, except within braces.
        globs = (glob.strip() for each in listed for glob in re.split(r",(?![^{}]*\})", each))
        traced = {glob: tracer.trace_glob(glob, from_root=True) for glob in globs if glob}
        # A rule often lists more patterns than it needs, and loads as long as one of them matches.
        still_loads = any(map(tracer.has_files, traced))
        for glob, found in traced.items():
            if not found or (still_loads and not found.now):
                continue
            message = _("The rule is for {glob}, which matches no file any more.", glob=glob)
            fixes: tuple[Fix, ...] = ()
            head = split_frontmatter(document.text)[0]
            if found.now and glob in head:
                text = document.text.replace(head, _replaced(glob, found.now, head), 1)
                fixes = (Fix(_("Point it to {new}", new=found.now), (Rewrite(document, text),)),)
            yield Problem(
                ProblemKind.STALE,
                _with_commit(message, found.commit),
                fixes=fixes,
                source=document.source,
                about=glob,
                matched=(glob,),
            )


def _is_reported_as_import(view: View, loss: Loss) -> bool:
    entry = loss.entry
    if not loss.reference.written.startswith("@"):
        return False
    line_warnings = view.line_warnings(view.snapshot[entry.source])
    return any(entry.line <= warning.line <= entry.last_line for warning in line_warnings)


def _is_reported_as_wrong(proved: Mapping[str, WrongEntry], entry: Entry, words: str) -> bool:
    return entry.id in proved and proved[entry.id].covers(words)


def _problem(workspace: Workspace, view: View, remedy: Remedy, losses: Sequence[Loss]) -> Problem:
    entries = tuple(dict.fromkeys(loss.entry for loss in losses))
    now = {loss.reference.written: loss.whereabouts.now for loss in losses}
    # A row that has left its drawn folder may keep its name, so its whole path is given.
    paths = {r.written: r.name for _entry, r, found in losses if not found.fits_in_place}
    commit = losses[0].whereabouts.commit
    moved = [
        _("{old} is now {new}.", old=_plain(paths.get(old, old)), new=_plain(new))
        for old, new in now.items()
        if new
    ]
    parts = moved[:3]
    if others := len(moved[3:]):
        parts.append(ngettext("{n} more moved with it.", "{n} more moved with it.", others))
    if gone := [name for name, new in now.items() if not new]:
        names = _listed(gone)
        if commit:
            parts.append(_("No longer exists: {names}.", names=names))
        else:
            parts.append(_("Not in the project: {names}.", names=names))
    return Problem(
        ProblemKind.STALE,
        _with_commit(sentences(*parts), commit),
        entries,
        fixes_for(workspace, view, remedy, losses),
        cost(*entries) if remedy is Remedy.REMOVE else 0,
        about=next(iter(now)),
        matched=tuple(now),
    )


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(names[:_NAMES_SHOWN])
    if others := len(names[_NAMES_SHOWN:]):
        return _("{names} and {count} more", names=shown, count=f"{others:,}")
    return shown


def _plain(written: str) -> str:
    """Return words without the marks that part a tool from its version, as in `**Go**: 1.22`."""
    return re.sub(r"(?:\*\*|`)[ *`|:：(（]+", " ", written)


def _with_commit(message: str, commit: Commit | None) -> str:
    if commit is None:
        return message
    # A secret is masked before the subject is cut, since half of one would not be recognised.
    subject = mask(commit.subject)
    if len(subject) > _SUBJECT_CHARS:
        subject = subject[:_SUBJECT_CHARS] + "…"
    since = _(
        "Since {commit} of {date}: “{subject}”",
        commit=commit.id[:7],
        date=commit.date,
        subject=subject,
    )
    return sentences(message, since)


# Figures that have changed


def _figure_problems(changed: Iterable[ChangedFigure]) -> Iterator[Problem]:
    """Report each file's figures together, apart from those whose new value is not known."""
    groups: dict[tuple[Source, bool], list[ChangedFigure]] = defaultdict(list)
    for each in changed:
        groups[each.figure.entry.source, bool(each.new_value)].append(each)
    for (_source, has_new_values), group in groups.items():
        entries = tuple(dict.fromkeys(each.figure.entry for each in group))
        written = list(dict.fromkeys(each.figure.written for each in group))
        fix = rewriting(_("Rewrite it"), entries, partial(with_new_values, group))
        yield Problem(
            ProblemKind.STALE,
            _("Changed since it was written: {figures}.", figures=_listed(written)),
            entries,
            (fix,) if has_new_values else (),
            about=written[0],
            matched=tuple(written),
            proofs=tuple(dict.fromkeys(each.proof for each in group)),
        )
