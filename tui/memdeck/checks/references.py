"""Entries that name what is gone (`stale`), or this project from a Global file (`misplaced`)."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memdeck.base.i18n import _
from memdeck.base.pacing import paced
from memdeck.checks.problem import Fix, Problem, ProblemKind, cost, forgetting
from memdeck.checks.project import Project
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Entry, Role, Scope
from memdeck.store.links import links
from memdeck.store.plan import Move

_FILE = re.compile(
    r"[^.]\.(?:py|pyi|[cm]?[jt]sx?|vue|svelte|rs|go|java|kts?|swift|c|h|cc|cpp|hpp|cs|rb|php|dart"
    r"|lua|sh|ps1|bat|sql|proto|tf|md|rst|txt|json|ya?ml|toml|ini|cfg|conf|xml|html|s?css|gradle)$"
)
_ASCII_WORD = re.compile(r"[!#-&*+\--:<-~]{4,200}")
_CODE_SPAN = re.compile(r"`([^`\s]{4,200})`")
_PATH = re.compile(r"(?:\./)?\.?\w[\w.@\[\]-]*(?:/[\w.@\[\]-]+)*/?")
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)+/")
_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun) run ([A-Za-z][\w:-]*\w)(?![\w:*-])", re.ASCII)
# "make" is also an English verb, so it needs a sign that it is the command.
_TARGET = re.compile(
    r"(?:`|\b(?:[Rr]un|[Uu]se|with|via|is|then) |: |[^\x00-\x7f] ?)make ([a-z][\w-]*)(?![\w=-])"
    r"|\bmake ([a-z]+[_-][\w-]+)",
    re.ASCII,
)
_ENGLISH = re.compile("sure|it|an?|the|them|this|that|any|your|no|changes|use|sense|to|for")
_SAYS_GONE = re.compile(
    r"\b(?:removed|deleted|renamed|no longer)\b|删除|移除|改名|已废弃|未落盘", re.IGNORECASE
)
_NEGATED = re.compile(r"(?:\bnot|\bcreate|instead of|e\.g\.|不是|不要用|别用|创建|例如)[\s`(（]*$")
# Every project has these, so naming one does not tie an entry to this project.
_EVERYWHERE = re.compile(
    r"(?i)(?:\w+/|readme\.\w+|changelog\.md|(?-i:[A-Z]+\.md)|package(?:-lock)?\.json|tsconfig\.json"
    r"|pyproject\.toml|requirements\.txt|setup\.py|cargo\.toml|pom\.xml|__init__\.py|(?:main|index)\.\w+"
    r"|\.github/workflows/?|.*memory\.md)"
)
_FOREIGN_FILE = 3
_LISTED_SINGLY = 6


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    project = Project(workspace.site.project)
    at_home = project.root == Path.home()
    for document in paced(view.snapshot):
        if not document.source.takes_entries and document.source.role is not Role.ROUTES:
            continue
        if document.source.path.suffix != ".md" and document.source.imported:
            continue
        yield from _expired(workspace, document)
        if at_home or document.source.scope is Scope.SESSION:
            continue
        if document.source.scope is Scope.GLOBAL:
            yield from _misplaced(workspace, project, document)
        else:
            yield from _stale(project, document)


def _expired(workspace: Workspace, document: Document) -> Iterator[Problem]:
    for entry in document.entries:
        if entry.marks.has_expired():
            archive = Fix(
                _("Archive it"), (Move(entry, workspace.memories.archive_for(entry.source)),)
            )
            message = _("It expired on {date}.", date=f"{entry.marks.expires:%Y-%m-%d}")
            yield Problem(
                ProblemKind.STALE, message, (entry,), (forgetting(entry), archive), cost(entry)
            )


def _stale(project: Project, document: Document) -> Iterator[Problem]:
    """A file with many is one problem, or it would bury all the others."""
    stale = {entry: gone for entry in paced(document.entries) if (gone := _missing(project, entry))}
    named = (path for entry in document.entries for path in _paths(entry.text))
    missing = [name for gone in stale.values() for name in gone]
    if len(stale) >= _FOREIGN_FILE and not any(map(project.has, named)):
        message = _(
            "No file that {file} names is in this project: {names}",
            file=document.source.name,
            names=_some(missing),
        )
        groups = [(message, tuple(stale))]
    elif len(stale) > _LISTED_SINGLY:
        groups = [(_gone(missing), tuple(stale))]
    else:
        groups = [(_gone(gone), (entry,)) for entry, gone in stale.items()]
    for message, entries in groups:
        yield Problem(ProblemKind.STALE, message, entries, (forgetting(*entries),), cost(*entries))


def _gone(names: list[str]) -> str:
    return _("No longer exists: {names}", names=_some(names))


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:4]) + " …" * (len(names) > 4)


def _missing(project: Project, entry: Entry) -> list[str]:
    text = entry.text
    linked = links(text) if "](" in text else []
    gone = [link for link in linked if not _link_exists(entry, link) and project.lacks(link)]
    named = [path for path in _paths(text) if path not in linked and _is_certain(path, text)]
    gone += filter(project.lacks, named)
    for script in _SCRIPT.finditer(text) if " run " in text else ():
        if project.npm_scripts is not None and script[1] not in project.npm_scripts:
            gone.append(script[0])
    for match in _TARGET.finditer(text) if "make " in text else ():
        target = match[1] or match[2]
        targets = None if _ENGLISH.fullmatch(target) else project.make_targets
        if targets and target not in targets:
            gone.append(f"make {target}")
    if not gone or _SAYS_GONE.search(text):
        return []
    return [
        name for name in dict.fromkeys(gone) if not _NEGATED.search(text.partition(name)[0][-20:])
    ]


def _link_exists(entry: Entry, link: str) -> bool:
    """Only links that stay beside their file are looked up."""
    leaves = link.startswith(("/", "~")) or ".." in link or "\0" in link
    return leaves or os.path.lexists(entry.source.path.parent / link)


def _misplaced(workspace: Workspace, project: Project, document: Document) -> Iterator[Problem]:
    target = workspace.agent(document.source.agent).targets.get("project")
    for entry in document.entries:
        named = [p for p in _paths(entry.text) if not _EVERYWHERE.fullmatch(p) and project.has(p)]
        if f"{project.root}{os.sep}" in entry.text:
            named.append(str(project.root))
        if named:
            message = _("A Global entry names this project's {names}.", names=", ".join(named[:3]))
            moves = (
                (Fix(_("Move it to {file}", file=target.name), (Move(entry, target),)),)
                if target
                else ()
            )
            yield Problem(
                ProblemKind.MISPLACED, message, (entry,), (*moves, forgetting(entry)), cost(entry)
            )


def _paths(text: str) -> list[str]:
    if "." not in text and "/" not in text:
        return []
    words = _CODE_SPAN.findall(text) + _ASCII_WORD.findall(_CODE_SPAN.sub(" ", text))
    trimmed = (
        re.sub(r"(?::\d[\d:-]*)?[.:!?]*$", "", w).strip("`") for w in words if "." in w or "/" in w
    )
    paths = (word for word in trimmed if _PATH.fullmatch(word) and not _HOST.match(word))
    return [path for path in dict.fromkeys(paths) if _FILE.search(path) or path.endswith("/")]


def _is_certain(path: str, text: str) -> bool:
    """`Next.js` and `read/` look like paths too."""
    quoted = f"`{path}`" in text
    if path.endswith("/"):
        return quoted or bool(re.search(rf"{re.escape(path)}(?![^\s,.;，。；)）])", text))
    return quoted or any(mark in path for mark in "/_")
