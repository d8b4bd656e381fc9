"""Which references lead to nothing any more, and the evidence for each."""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, takewhile

from memdeck.base import limits
from memdeck.base.i18n import _
from memdeck.base.pacing import paced
from memdeck.checks.lost_names import Code, TooMuchCodeError
from memdeck.checks.lost_paths import (
    DATA_SUFFIXES,
    from_root,
    lost_globs,
    lost_paths,
    not_made_in_use,
    predates,
    without_title,
)
from memdeck.checks.meaning import (
    Age,
    age_of,
    folders_entered,
    gives_examples,
    is_meant_to_exist,
    other_repositories,
)
from memdeck.checks.project import Project
from memdeck.checks.references import Kind, Reference, references_in, whole_reference
from memdeck.checks.whereabouts import Loss, Mention, Tracer, Whereabouts
from memdeck.store.blocks import Shape
from memdeck.store.commits import Log
from memdeck.store.document import Document, Source
from memdeck.store.reading import below, real_path

_STRAY_NAMES = 2
"""So many names that the project never had may be slips, even in a file that names no others."""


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
    losses = [
        *lost_paths(project, tracer, paths),
        *lost_globs(project, tracer, mentions[Kind.GLOB]),
    ]
    places = {d.source: below(real_path(d.source.path), project.root) for d in documents}
    pages = {
        source: path for source, path in places.items() if log and path and path in log.by_path
    }
    if log:
        losses = not_made_in_use(log, losses)
        losses = [loss for loss in losses if not predates(log, tracer, pages, loss)]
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
    parents = [commit.parent for commit in commits]
    texts = log.texts_at(parents, set(pages.values())) if log and commits else {}
    on_one_line = cache(lambda text: " ".join(text.decode(errors="replace").split()))
    for loss in paced(losses):
        entry, reference, whereabouts = loss
        age = Age.UNKNOWN
        if (commit := whereabouts.commit) and entry.source in pages:
            age = age_of(reference, entry, [on_one_line(text) for text in texts[commit.parent]])
        if _is_ambiguous(loss, age) or _names_both(loss, age):
            continue
        if is_meant_to_exist(reference, entry, age, has_moved=bool(whereabouts.now)):
            yield loss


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
            path = without_title(project, from_root(project, mention))
            was_here = not project.lacks(path) or bool(tracer.trace(path))
        else:
            continue
        were_here[entry.source][reference.name] = was_here
    counts = {source: Counter(names.values()) for source, names in were_here.items()}
    return {source for source, n in counts.items() if n[False] > max(n[True], _STRAY_NAMES)}


def _is_about_elsewhere(project: Project, documents: Mapping[Source, Document], loss: Loss) -> bool:
    """Tell whether an entry's section leads to another repository, or a folder that is not here."""
    entry = loss.entry
    if loss.reference.kind is not Kind.PATH and gives_examples(entry.text):
        return True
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
    return name.endswith(DATA_SUFFIXES) and whereabouts.origin != name and whereabouts.now is None


def _names_both(loss: Loss, age: Age) -> bool:
    """Tell whether prose has the new name beside the old, and so knows of the change."""
    entry, _reference, whereabouts = loss
    if not whereabouts.now or age is Age.OLDER or entry.shape in (Shape.FENCE, Shape.TABLE):
        return False
    return bool(whole_reference(whereabouts.now).search(entry.text))
