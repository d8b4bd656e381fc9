"""Agents that do not get the same rules for the project. The fix makes `AGENTS.md` their source."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from memdeck.agents.base import Agent
from memdeck.agents.load import Load
from memdeck.agents.registry import SHARED_FILE
from memdeck.agents.settings import split_frontmatter
from memdeck.base.i18n import _, sentences
from memdeck.checks.problem import Fix, Problem, ProblemKind
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry
from memdeck.store.links import links
from memdeck.store.outline import Section, outline_of
from memdeck.store.plan import (
    Action,
    Create,
    Intent,
    Move,
    Plan,
    Remove,
    RemoveSection,
    Rewrite,
    apply,
)
from memdeck.store.reading import below, read, real_path

# Files that share less of the shorter one were written apart, each for its own agent.
_LEAST_SHARED = 1 / 3


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    project = workspace.site.project
    shared = view.snapshot.by_path.get(project / SHARED_FILE)
    shared = shared or read(workspace.memories.instructions(project / SHARED_FILE))
    agents = [
        agent
        for agent in workspace.agents
        if (agent.is_installed or agent.name in view.in_use)
        and (agent.main_files or agent.claim(project / SHARED_FILE))
    ]
    mains = {agent: main for agent in agents if (main := _main_file(agent, view))}
    if shared.exists or os.path.islink(shared.source.path):
        origin = shared
    else:
        origin = max(mains.values(), key=lambda main: len(main.text), default=shared)
    if not origin.entries or origin.outside or project == workspace.site.home:
        return

    loads = {agent: view.loads.get(agent.name) or workspace.load(agent.name) for agent in agents}
    lacking = [agent for agent in agents if _gets_no_rules(agent, loads[agent], shared)]
    drifted = {
        agent: main
        for agent, main in mains.items()
        if not _receives(loads[agent], origin) and _have_drifted(origin, main)
    }
    messages = []
    if lacking:
        titles = ", ".join(agent.title for agent in lacking)
        facts = {"agents": titles, "file": origin.source.name}
        messages.append(_("None of the rules in {file} reach {agents}.", **facts))
    for main in drifted.values():
        messages.append(
            _(
                "{a} and {b} have drifted apart. Entries only in the first: {first}; "
                "only in the second: {second}.",
                a=origin.source.name,
                b=main.source.name,
                first=len(_only_in(origin, main)),
                second=len(_only_in(main, origin)),
            )
        )
    if messages:
        changing = {a: main for a, main in mains.items() if main is origin or a in drifted}
        # A link to the shared file is that file, and must stay as it is.
        changing = {agent: main for agent, main in changing.items() if main is not shared}
        fix = _one_source(workspace, view, origin, shared, changing, lacking)
        yield Problem(
            ProblemKind.UNEVEN,
            sentences(*messages),
            fixes=(fix,) if fix.intents else (),
            source=origin.source,
            about=" ".join(agent.name for agent in (*lacking, *drifted)),
        )


def _main_file(agent: Agent, view: View) -> Document | None:
    """Return the first of the agent's own files for the project's rules that has any."""
    for name in agent.main_files:
        document = view.snapshot.by_path.get(agent.site.project / name)
        if document and document.entries and not document.outside:
            return document
    return None


def _receives(load: Load, document: Document) -> bool:
    return any(verdict.fate.is_received for verdict in load.verdicts.get(document, ()))


def _gets_no_rules(agent: Agent, load: Load, shared: Document) -> bool:
    """Tell whether an agent gets none of the team's files, for want of one that it looks for."""
    own = (agent.site.project / name for name in agent.main_files)
    if any(map(os.path.lexists, own)) or (shared.exists and not agent.follows_imports):
        return False  # It passes over a file that it knows, and other checks say why.
    received = (d.source for d in load.verdicts if not d.source.is_listed and _receives(load, d))
    return not any(
        source.is_instructions and not source.private and below(source.path, agent.root)
        for source in received
    )


def _only_in(document: Document, other: Document) -> list[Entry]:
    """Return the entries that the other file lacks, or has only under another heading."""
    known = {(_subject(other, entry), _words(entry)) for entry in other.entries}
    return [e for e in document.entries if (_subject(document, e), _words(e)) not in known]


def _subject(document: Document, entry: Entry) -> str:
    """Return the heading above an entry. A file's title is none, as it often names the agent."""
    is_under_title = entry.headings == outline_of(document).top.headings
    return "" if is_under_title else entry.heading.casefold()


def _words(entry: Entry) -> tuple[str, ...]:
    return tuple(entry.text.split())


def _have_drifted(first: Document, second: Document) -> bool:
    one, other = (set(map(_words, document.entries)) for document in (first, second))
    return one != other and len(one & other) >= _LEAST_SHARED * min(len(one), len(other))


def _one_source(
    workspace: Workspace,
    view: View,
    origin: Document,
    shared: Document,
    mains: dict[Agent, Document],
    lacking: Sequence[Agent],
) -> Fix:
    """Return the fix that leaves the common rules in `AGENTS.md` alone, and leads each agent there.

    An entry that only an agent's own file has stays in it, and its move is left to review.
    """
    label = _("Make {file} the one source", file=SHARED_FILE)
    own_files = (agent.site.project / name for agent in mains for name in agent.main_files)
    if any(real_path(path) != path for path in own_files if path.exists()):
        return Fix(label, ())  # Writing through a link would change a file that others may use.
    intents: list[Intent] = []
    if origin is not shared:
        is_elsewhere = origin.source.path.parent != shared.source.path.parent
        if is_elsewhere and _names_files(origin.text):
            return Fix(label, ())
        intents.append(Create(shared.source, origin.text))
        shared = shared.holding(origin.text)
    names = [agent.name for agent in (*mains, *lacking)]
    after = workspace.revised(view, [shared], *names)
    for_review: list[Move] = []
    for agent in dict.fromkeys([*mains, *lacking]):
        needs_import = not _receives(after.loads[agent.name], shared)
        if needs_import and not agent.follows_imports:
            return Fix(label, ())
        if main := mains.get(agent):
            own = _only_in(main, shared)
            rest = _keeping(main, own) if own else _remarks_only_in(main, shared)
            text = _importing(shared, main.source.path, rest) if needs_import else rest
            intents.append(Rewrite(main, text or None))
            for_review += (Move(entry, shared.source) for entry in own)
        elif needs_import:
            target = agent.instructions(agent.site.project / agent.main_files[0])
            intents.append(Create(target, _importing(shared, target.path, "")))
    if for_review:
        label = _("Make {file} the one source, and review what differs", file=SHARED_FILE)
    # Two agents may have the same main file.
    return Fix(label, tuple(dict.fromkeys(intents)), for_review=tuple(for_review))


def _names_files(text: str) -> bool:
    """Tell whether a text has links or imports, which would break in another folder."""
    return bool(links(text)) or any(word.startswith("@") for word in text.split())


def _keeping(document: Document, kept: Sequence[Entry]) -> str:
    """Return a file's text with only these entries."""
    removals = tuple(_removals(outline_of(document).root, set(kept)))
    revisions = apply(Plan(Action.FIX, removals), lambda _source: document)
    return revisions[0].after.text if revisions else document.text


def _removals(section: Section, kept: set[Entry]) -> Iterator[Remove | RemoveSection]:
    """Yield what removes the other entries, and each heading that would be left with nothing."""
    yield from (Remove(entry) for entry in section.own_entries if entry not in kept)
    for child in section.children:
        if child.entries and kept.isdisjoint(child.entries) and "<!--" not in child.text:
            yield RemoveSection(child)
        else:
            yield from _removals(child, kept)


def _remarks_only_in(document: Document, other: Document) -> str:
    """Return a file's frontmatter and comments, which are no entries, if the other lacks them."""
    blocks = (b for b in document.blocks if b.shape in (Shape.FRONTMATTER, Shape.COMMENT))
    remarks = (document.text[block.start : block.end] for block in blocks)
    return "".join(text + document.newline for text in remarks if text not in other.text)


def _importing(shared: Document, file: Path, text: str) -> str:
    """Return a file's text with an import of `AGENTS.md` before it, but after any frontmatter."""
    newline = "\r\n" if "\r\n" in text else "\n"
    line = f"@{Path(os.path.relpath(shared.source.path, file.parent)).as_posix()}{newline}"
    body = split_frontmatter(text)[1]
    return text.removesuffix(body) + line + (newline + body if body else "")
