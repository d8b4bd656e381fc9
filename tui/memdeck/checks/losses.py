"""Which references lead to nothing any more, and the evidence for each."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from memdeck.base import limits
from memdeck.base.i18n import _
from memdeck.base.pacing import paced
from memdeck.checks.lost_names import Code, TooMuchCodeError
from memdeck.checks.meaning import (
    Age,
    age_of,
    folders_entered,
    is_meant_to_exist,
    other_repositories,
)
from memdeck.checks.project import Project
from memdeck.checks.references import (
    Kind,
    Reference,
    is_source_file,
    is_subject,
    places_of,
    references_in,
)
from memdeck.checks.whereabouts import Tracer, Whereabouts
from memdeck.store import git
from memdeck.store.commits import Log
from memdeck.store.document import Document, Entry, Shape, Source
from memdeck.store.reading import below, real_path

_DATA = (".cfg", ".conf", ".ini", ".json", ".txt", ".xml", ".yaml", ".yml", ".toml", ".lock")
_ROWS_FOR_A_GAP = 6
_STRAY_NAMES = 2
"""So many names that the project never had may be slips, even in a file that names no others."""


class Mention(NamedTuple):
    entry: Entry
    reference: Reference


class Loss(NamedTuple):
    """An entry's reference to something that the project lacks."""

    entry: Entry
    reference: Reference
    whereabouts: Whereabouts
    """Its `now` is spelled as it should replace the written words."""


def losses_in(
    documents: Sequence[Document], project: Project, log: Log | None, notices: set[str]
) -> list[Loss]:
    """Return what the documents name and the project lacks. May raise `GitError`."""
    mentions: dict[Kind, list[Mention]] = defaultdict(list)
    for document in paced(documents):
        for mention in document.derived(_mentions):
            mentions[mention.reference.kind].append(mention)
    tracer = Tracer(project, log)
    paths = [*mentions[Kind.PATH], *mentions[Kind.LINK]]
    losses = [*_lost_paths(project, tracer, paths), *_lost_globs(tracer, mentions[Kind.GLOB])]
    places = {d.source: below(real_path(d.source.path), project.root) for d in documents}
    pages = {
        source: path for source, path in places.items() if log and path and path in log.by_path
    }
    if log:
        losses = _not_made_in_use(log, losses)
        losses = [loss for loss in losses if not _predates(log, tracer, pages, loss)]
        code = Code(project.root, log, frozenset(pages.values()))
        losses += _lost_anchors(project, code, mentions[Kind.ANCHOR])
        losses += _lost_words(code.lost_scripts, mentions[Kind.SCRIPT])
        losses += _lost_words(code.lost_targets, mentions[Kind.TARGET])
        losses += _lost_words(code.lost_versions, mentions[Kind.VERSION])
        try:
            losses += _lost_words(code.lost_names, mentions[Kind.NAME])
        except TooMuchCodeError as error:
            notices.add(_("The names in entries were not checked. {cause}", cause=error))
        if not log.is_complete:
            notice = _(
                "Only the last {limit} commits were searched for names that are gone.",
                limit=f"{limits.COMMITS:,}",
            )
            notices.add(notice)
    traced = {Mention(loss.entry, loss.reference) for loss in losses}
    commands = [*mentions[Kind.SCRIPT], *mentions[Kind.TARGET]]
    losses += (
        Loss(*m, Whereabouts())
        for m in commands
        if m not in traced and _is_undefined(project, m.reference)
    )
    doubted = {loss.entry.source for loss in losses if loss.entry.source in pages}
    named = (m for m in (*mentions[Kind.PATH], *commands) if m.entry.source in doubted)
    foreign = _written_elsewhere(project, tracer, named, traced)
    by_source = {document.source: document for document in documents}
    own = [
        loss
        for loss in losses
        if loss.whereabouts.commit
        or loss.reference.kind is Kind.LINK
        or (loss.entry.source not in foreign and not _is_about_elsewhere(project, by_source, loss))
    ]
    return list(_still_meant(own, log, pages))


def _mentions(document: Document) -> list[Mention]:
    return [
        Mention(e, reference) for e in paced(document.entries) for reference in references_in(e)
    ]


def _lost_words(
    find_lost: Callable[[set[str]], Mapping[str, Whereabouts]], mentions: Collection[Mention]
) -> Iterator[Loss]:
    """Yield the lost names, scripts or versions. Each is the last of its written words."""
    lost = find_lost({mention.reference.name for mention in mentions})
    for entry, reference in mentions:
        if found := lost.get(reference.name):
            old = reference.name.rpartition(" ")[2]
            now = found.now and reference.written.removesuffix(old) + found.now
            yield Loss(entry, reference, found._replace(now=now))


def _is_undefined(project: Project, command: Reference) -> bool:
    """Tell whether a command surely fails, although history never had it."""
    if command.written.startswith("make "):
        return project.make_targets is not None and command.name not in project.make_targets
    is_script = command.kind is Kind.SCRIPT and " run " in command.written
    return is_script and project.npm_scripts is not None and command.name not in project.npm_scripts


# Paths


def _folder_of(project: Project, entry: Entry) -> str | None:
    """Return the folder of an entry's file, from the root, or `None` if it lies outside."""
    path = below(entry.source.path, project.root)
    return None if path is None else posixpath.dirname(path)


def _from_root(project: Project, mention: Mention) -> str:
    """Return the path to look for. A link starts at its file, and a tree's top may be the root."""
    entry, reference = mention
    path = reference.name
    folder = _folder_of(project, entry)
    if folder is not None and (reference.kind is Kind.LINK or path.startswith("../")):
        return posixpath.normpath(posixpath.join(folder, path)) + (
            "/" if path.endswith("/") else ""
        )
    return path.removeprefix("./")


def _lost_paths(project: Project, tracer: Tracer, mentions: Collection[Mention]) -> Iterator[Loss]:
    missing: dict[Mention, str] = {}
    for mention in paced(mentions):
        path = _from_root(project, mention)
        if mention.reference.row is not None and not project.has(path):
            untitled = _without_title(project, path)
            path = untitled if project.has(untitled) or not tracer.trace(path) else path
        if _is_missing(project, mention, path):
            missing[mention] = path
    traced = {path: tracer.trace(path) for path in paced(set(missing.values()))}
    ignored = _ignored(project, traced)
    gaps = _gaps_in_catalogues(mentions, missing)
    for mention, path in missing.items():
        reference, whereabouts = mention.reference, traced[path]
        is_link = reference.kind is Kind.LINK and _folder_of(project, mention.entry) is not None
        # An ignored file is usually built or personal, but a page is there to be read.
        if path in ignored and not (path.endswith(".md") and (whereabouts or is_link)):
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


def _without_title(project: Project, path: str) -> str:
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


def _lost_globs(tracer: Tracer, mentions: Collection[Mention]) -> Iterator[Loss]:
    traced = {glob: tracer.trace_glob(glob) for glob in {m.reference.name for m in mentions}}
    for mention in mentions:
        if whereabouts := traced[mention.reference.name]:
            yield Loss(*mention, whereabouts)


def _lost_anchors(project: Project, code: Code, mentions: Collection[Mention]) -> Iterator[Loss]:
    by_page: dict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        name, own = mention.reference.name.partition("#")[0], mention.entry.source.path
        for path in (own.parent / name, project.root / name) if name else (own,):
            if (
                "\0" not in name
                and os.path.isfile(path)
                and (page := below(real_path(path), project.root))
            ):
                by_page[page].append(mention)
                break
    for page, linking in paced(by_page.items()):
        anchors = {m: m.reference.name.partition("#")[2].lower() for m in linking}
        lost = code.lost_anchors(page, anchors.values())
        for mention, anchor in anchors.items():
            if found := lost.get(anchor):
                now = found.now and f"{mention.reference.written.partition('#')[0]}#{found.now}"
                yield Loss(*mention, found._replace(now=now))


# What the writer meant


def _still_meant(
    losses: Sequence[Loss], log: Log | None, pages: Mapping[Source, str]
) -> Iterator[Loss]:
    """Yield the losses that their entries do not know of. `pages` are the committed documents."""
    commits = {
        c for loss in losses if (c := loss.whereabouts.commit) and loss.entry.source in pages
    }
    texts = log.texts_before(commits, set(pages.values())) if log and commits else {}
    on_one_line = cache(lambda text: " ".join(text.decode(errors="replace").split()))
    for loss in paced(losses):
        entry, reference, whereabouts = loss
        age = Age.UNKNOWN
        if whereabouts.commit and entry.source in pages:
            age = age_of(reference, entry, list(map(on_one_line, texts[whereabouts.commit])))
        if _is_ambiguous(loss, age) or _names_both(loss, age):
            continue
        if is_meant_to_exist(reference, entry, age, has_moved=bool(whereabouts.now)):
            yield loss


def _not_made_in_use(log: Log, losses: Sequence[Loss]) -> list[Loss]:
    """Leave out data and folders that the code still names, and so reads or makes in use."""
    doubted = {
        loss: loss.whereabouts.origin
        for loss in losses
        if loss.reference.kind is Kind.PATH and not loss.whereabouts.now
        if loss.whereabouts.origin.endswith((*_DATA, "/"))
    }
    spelled = log.spelled_in_code(set(doubted.values()))
    return [loss for loss in losses if doubted.get(loss) not in spelled]


def _predates(log: Log, tracer: Tracer, pages: Mapping[Source, str], loss: Loss) -> bool:
    """Tell whether a folder's bare name was written before it was made, and so means another."""
    name = loss.reference.name
    is_bare = name.find("/") == len(name) - 1 and loss.reference.row is None
    if not is_bare or loss.entry.source not in pages or not (made := tracer.first_commit(name)):
        return False
    earlier = log.texts_before([made], set(pages.values()))[made]
    return any(places_of(name).search(text.decode(errors="replace")) for text in earlier)


def _written_elsewhere(
    project: Project, tracer: Tracer, mentions: Iterable[Mention], lost: Collection[Mention]
) -> set[Source]:
    """Return the files that name more paths and commands that were never here than that were.

    Such a file came with a tool or a template, and does not describe this project.
    """
    were_here: dict[Source, dict[str, bool]] = defaultdict(dict)
    for mention in paced(mentions):
        entry, reference = mention
        if reference.kind is not Kind.PATH:
            was_here = mention in lost or not _is_undefined(project, reference)
        elif "/" in reference.name and posixpath.splitext(reference.name)[1]:
            path = _without_title(project, _from_root(project, mention))
            was_here = not project.lacks(path) or bool(tracer.trace(path))
        else:
            continue
        were_here[entry.source][reference.name] = was_here
    counts = {source: Counter(names.values()) for source, names in were_here.items()}
    return {source for source, n in counts.items() if n[False] > max(n[True], _STRAY_NAMES)}


def _is_about_elsewhere(project: Project, documents: Mapping[Source, Document], loss: Loss) -> bool:
    """Tell whether an entry's section leads to another repository, or a folder that is not here."""
    entry = loss.entry
    above = documents[entry.source].entries[: entry.position + 1]
    in_section = takewhile(lambda each: each.headings == entry.headings, reversed(above))
    context = [entry, *(each for each in islice(in_section, 1, 4) if each.shape is Shape.PARAGRAPH)]
    text = "\n".join([*entry.headings[1:], entry.heading, *(each.text for each in context)])
    if any(name.lower() != project.root.name.lower() for name in other_repositories(text)):
        return True
    names = (posixpath.basename(folder.rstrip("/")) for folder in folders_entered(text))
    return any(
        name not in (".", "..", project.root.name) and not project.has(name) for name in names
    )


def _is_ambiguous(loss: Loss, age: Age) -> bool:
    """Tell whether the words could as well be prose, or the name of another program's file."""
    _entry, reference, whereabouts = loss
    name = reference.name
    if reference.kind is not Kind.PATH or "/" in name.rstrip("/"):
        return False
    if name.endswith("/"):
        return whereabouts.now is None and age in (Age.UNKNOWN, Age.NEWER)
    return name.endswith(_DATA) and whereabouts.origin != name and whereabouts.now is None


def _names_both(loss: Loss, age: Age) -> bool:
    """Tell whether prose has the new name beside the old, and so knows of the change."""
    entry, _reference, whereabouts = loss
    if not whereabouts.now or age is Age.OLDER or entry.shape in (Shape.FENCE, Shape.TABLE):
        return False
    return bool(places_of(whereabouts.now).search(entry.text))
