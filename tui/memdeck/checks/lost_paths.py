"""The paths and globs in entries that lead to nothing, and how each would be written now."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from memdeck.base.pacing import paced
from memdeck.checks.project import Project
from memdeck.checks.references import Kind, is_source_file, is_subject, whole_reference
from memdeck.checks.whereabouts import Loss, Mention, Tracer, Whereabouts
from memdeck.store import git
from memdeck.store.blocks import Shape
from memdeck.store.commits import Log
from memdeck.store.document import Entry, Source
from memdeck.store.reading import below

DATA_SUFFIXES = (
    ".cfg",
    ".conf",
    ".ini",
    ".json",
    ".txt",
    ".xml",
    ".yaml",
    ".yml",
    ".toml",
    ".lock",
)
_ROWS_FOR_A_GAP = 6
"""A section needs so many rows for each one that is missing, or it may be a plan."""


def _folder_of(project: Project, entry: Entry) -> str | None:
    """Return the folder of an entry's file, from the root, or `None` if it lies outside."""
    path = below(entry.source.path, project.root)
    return None if path is None else posixpath.dirname(path)


def from_root(project: Project, mention: Mention) -> str:
    """Return the path to look for. A link starts at its file, and a tree's top may be the root."""
    entry, reference = mention
    path = reference.name
    folder = _folder_of(project, entry)
    if folder is not None and (reference.kind is Kind.LINK or path.startswith("../")):
        return posixpath.normpath(posixpath.join(folder, path)) + (
            "/" if path.endswith("/") else ""
        )
    return path.removeprefix("./")


def lost_paths(project: Project, tracer: Tracer, mentions: Collection[Mention]) -> Iterator[Loss]:
    missing: dict[Mention, str] = {}
    for mention in paced(mentions):
        path = from_root(project, mention)
        if mention.reference.row is not None and not project.has(path):
            untitled = without_title(project, path)
            path = untitled if project.has(untitled) or not tracer.trace(path) else path
        if _is_missing(project, mention, path):
            missing[mention] = path
    traced = {path: tracer.trace(path) for path in paced(set(missing.values()))}
    ignored = _ignored(project, traced)
    gaps = _gaps_in_catalogues(mentions, missing)
    for mention, path in missing.items():
        reference, whereabouts = mention.reference, traced[path]
        is_link = reference.kind is Kind.LINK and _folder_of(project, mention.entry) is not None
        # An ignored file is usually built or personal, but a page is there to be read. That is
        # not so for one that is named without its folder, and has only left git.
        is_needed = is_link or (whereabouts and (whereabouts.now or whereabouts.origin == path))
        if path in ignored and not (path.endswith(".md") and is_needed):
            continue
        if whereabouts:
            yield Loss(*mention, _respelled(project, mention, path, whereabouts))
        elif is_link or (tracer.belongs_here(path) and not _is_in_sample(mention)):
            yield Loss(*mention, Whereabouts())
        elif mention in gaps and (path.endswith("/") or is_source_file(path)):
            # Nothing says that it is gone, and a namesake may well be what was meant.
            yield Loss(*mention, Whereabouts(origin=path, lives_on=bool(project.namesakes(path))))


def _gaps_in_catalogues(mentions: Iterable[Mention], missing: Collection[Mention]) -> set[Mention]:
    """Return the missing rows of sections whose other rows exist, unlike those of a plan."""
    sections = {(m.entry.source, m.entry.headings): list[Mention]() for m in missing}
    for mention in mentions:
        rows = sections.get((mention.entry.source, mention.entry.headings))
        if rows is not None and is_subject(mention.reference, mention.entry):
            rows.append(mention)
    gaps: set[Mention] = set()
    for rows in sections.values():
        lacking = [mention for mention in rows if mention in missing]
        if len(rows) >= _ROWS_FOR_A_GAP * len(lacking):
            gaps.update(lacking)
    return gaps


def _ignored(project: Project, traced: Mapping[str, Whereabouts | None]) -> set[str]:
    """Return the paths that git ignores, either as written or in the folder where they were."""
    places = {path: path for path in traced}
    for path, whereabouts in traced.items():
        if whereabouts and not whereabouts.now:
            folder, found, _rest = f"/{whereabouts.origin}".partition(f"/{path}")
            places[path] = f"{folder}{found}".removeprefix("/")
    ignored = git.ignored(project.root, {*places, *places.values()})
    return {path for path, place in places.items() if path in ignored or place in ignored}


def _is_in_sample(mention: Mention) -> bool:
    """Tell whether a path stands in a block of code or commands, where it may be made up."""
    return mention.entry.shape is Shape.FENCE and mention.reference.row is None


def without_title(project: Project, path: str) -> str:
    """Return a drawn path without its top folder, if that only stands for the project."""
    top, _slash, rest = path.partition("/")
    return rest if rest and not os.path.lexists(project.root / top) else path


def _is_missing(project: Project, mention: Mention, path: str) -> bool:
    entry, reference = mention
    is_note = reference.written.endswith(".md") and not re.search("[/@]", reference.written)
    if reference.kind is Kind.LINK and is_note and not entry.source.is_instructions:
        return False  # The check of links between notes judges it.
    # A link is sometimes written from the root, and an agent finds that too.
    if reference.kind is Kind.LINK and ".." not in reference.name and project.has(reference.name):
        return False
    return project.lacks(path) and not os.path.lexists(entry.source.path.parent / reference.name)


def _respelled(project: Project, mention: Mention, path: str, found: Whereabouts) -> Whereabouts:
    """Write a path's new place in the way that the old one was written."""
    entry, reference = mention
    now = found.now
    if now is None:
        return found
    if reference.row is not None:
        drawn_folder = path.removesuffix(reference.written)
        if not drawn_folder:
            return found
        _above, is_inside, new_name = f"/{now}".rpartition(f"/{drawn_folder}")
        return found._replace(now=new_name) if is_inside else found._replace(fits_in_place=False)
    folder = _folder_of(project, entry)
    if folder and (reference.kind is Kind.LINK or reference.name.startswith("../")):
        now = posixpath.relpath(f"/{now}", f"/{folder}") + ("/" if now.endswith("/") else "")
    lead = next((lead for lead in ("@", "./") if reference.written.startswith(lead)), "")
    return found._replace(now=lead + now)


def lost_globs(project: Project, tracer: Tracer, mentions: Collection[Mention]) -> Iterator[Loss]:
    traced = {glob: tracer.trace_glob(glob) for glob in {m.reference.name for m in mentions}}
    ignored = git.ignored(project.root, {found.origin for found in traced.values() if found})
    for mention in mentions:
        whereabouts = traced[mention.reference.name]
        if whereabouts and (whereabouts.now or whereabouts.origin not in ignored):
            yield Loss(*mention, whereabouts)


def not_made_in_use(log: Log, losses: Sequence[Loss]) -> list[Loss]:
    """Leave out a tool's own data and folders, if the code still names them and so makes them."""
    doubted = {}
    for loss in losses:
        origin = loss.whereabouts.origin
        is_tool_data = origin.startswith(".") and origin.endswith(DATA_SUFFIXES)
        if not loss.whereabouts.now and (is_tool_data or origin.endswith("/")):
            doubted[loss] = origin
    spelled = log.spelled_in_code(set(doubted.values()))
    return [loss for loss in losses if doubted.get(loss) not in spelled]


def predates(log: Log, tracer: Tracer, pages: Mapping[Source, str], loss: Loss) -> bool:
    """Tell whether a folder's bare name was written before it was made, and so means another."""
    name = loss.reference.name
    is_bare = name.endswith("/") and name.count("/") == 1 and loss.reference.row is None
    if not is_bare or loss.entry.source not in pages or not (made := tracer.first_commit(name)):
        return False
    earlier = log.texts_at([made.parent], set(pages.values()))[made.parent]
    return any(whole_reference(name).search(text.decode(errors="replace")) for text in earlier)
