"""Instruction files that fail to load without a word from the agent, and their repairs."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from memdeck.agents.base import Agent
from memdeck.agents.mistakes import Mistake, renaming
from memdeck.agents.registry import SHARED_FILE, TREE
from memdeck.base.i18n import _, sentences
from memdeck.checks.project import Project
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store import git, repository
from memdeck.store.document import Document, Scope, Source
from memdeck.store.plan import Add, Intent, Rewrite
from memdeck.store.reading import below, escape, listing, read, read_text, real_path

_LONGEST_LINK = 300
_SUBMODULE_PATH = re.compile(r"^\s*path\s*=\s*(.*\S)", re.MULTILINE)


def find_mistakes(workspace: Workspace, view: View) -> list[Mistake]:
    project = Project(workspace.site.project, workspace.state.database.notices)
    # A file that does not load may be the very reason why its agent does not count as in use.
    places: dict[Path, list[Source]] = defaultdict(list)
    for agent in workspace.agents:
        for source in _instruction_places(agent, view):
            places[source.path].append(source)
    return [
        *_broken_links(workspace, project, view, list(places.values())),
        *_wrong_cases(workspace, view),
        *_misplaced_skills(workspace, view),
        *_outside_the_repository(workspace, view),
        *(mistake for agent in workspace.agents for mistake in agent.mistakes(view.snapshot)),
    ]


def _instruction_places(agent: Agent, view: View) -> Iterator[Source]:
    """Yield the agent's instruction files in the repository and at home, existing or not."""
    shelved = (source for shelf in agent.shelves for source in view.snapshot.on(shelf))
    for source in (*agent.files.values(), *shelved):
        is_here = source.scope is Scope.GLOBAL or below(source.path, agent.root)
        if is_here and (source.is_instructions or source == agent.targets.get("global")):
            yield source


# Links


def _broken_links(
    workspace: Workspace, project: Project, view: View, places: Sequence[Sequence[Source]]
) -> Iterator[Mistake]:
    """Report the links that lead nowhere or have become text. A place has a source per agent."""
    for sources in places:
        source = min(sources, key=lambda each: each.borrowed)
        owners = [workspace.agent(each.agent) for each in sources if not each.borrowed]
        can_import = source.path.name != SHARED_FILE and any(a.follows_imports for a in owners)
        if _leads_nowhere(source.path):
            yield _dangling(project, source, can_import)
        elif target := _link_in(view.snapshot[source].text, source.path):
            yield _link_as_text(view.snapshot[source], target, can_import)
    for shelf in (shelf for agent in workspace.agents for shelf in agent.shelves):
        if (sample := shelf.source("any.md")).is_instructions:
            source = workspace.agent(sample.agent).instructions(shelf.folder, sample.scope)
            if _leads_nowhere(shelf.folder):
                yield Mistake(source, _dangling_message(source))
            elif target := _link_in(read_text(shelf.folder), shelf.folder):
                yield Mistake(source, _link_as_text_message(source, target))


def _leads_nowhere(path: Path) -> bool:
    return os.path.islink(path) and not os.path.exists(path)


def _dangling(project: Project, source: Source, can_import: bool) -> Mistake:
    message = _dangling_message(source)
    # A project's file must not take the place of one that every project loads.
    if source.scope is Scope.GLOBAL or _is_in_missing_submodule(source.path):
        return Mistake(source, message)
    link = read(source._replace(follows_link=False))
    namesakes = (project.root / path for path in project.namesakes(real_path(source.path).name))
    moved = [path for path in namesakes if os.path.isfile(path) and not os.path.islink(path)]
    if len(moved) == 1:
        return Mistake(source, message, *_standing_in(link, moved[0], can_import))
    return Mistake(source, message, _("Replace the link with an empty file"), (Rewrite(link, ""),))


def _dangling_message(source: Source) -> str:
    facts = {"file": source.name, "path": os.readlink(source.path)}
    if _is_in_missing_submodule(source.path):
        return _(
            "{file} links to {path}, in a submodule that is not checked out. "
            "Run: git submodule update --init",
            **facts,
        )
    return _("{file} links to {path}, which does not exist.", **facts)


def _is_in_missing_submodule(link: Path) -> bool:
    """Tell whether a link leads into an empty folder that a `.gitmodules` above it names."""
    target = real_path(link)
    for root in target.parents:
        folders = (root / name for name in _SUBMODULE_PATH.findall(read_text(root / ".gitmodules")))
        if any(target.is_relative_to(folder) and not listing(folder) for folder in folders):
            return True
    return False


def _link_in(text: str, file: Path) -> Path | None:
    """Return the path that is a file's whole text, as git writes a link where it may make none."""
    written = text.strip()
    if not 0 < len(written) < _LONGEST_LINK or not written.isprintable():
        return None
    target = Path(os.path.normpath(file.parent / written))
    is_other = target != file and not file.is_relative_to(target)
    return target if is_other and os.path.exists(target) else None


def _link_as_text(document: Document, target: Path, can_import: bool) -> Mistake:
    source = document.source
    message = _link_as_text_message(source, target)
    if not os.path.isfile(target) or escape(target, source.boundary):
        return Mistake(source, message)
    # Without links, git keeps a path's old mode, and would commit the new text as a link's target.
    warning = _("After the fix, run `git rm --cached` on it before you add it again.")
    return Mistake(source, sentences(message, warning), *_standing_in(document, target, can_import))


def _link_as_text_message(source: Source, target: Path) -> str:
    return _(
        "{file} holds only the path of {target}: it is a link that git checked out as text. "
        "With `git config core.symlinks true`, a new checkout makes it a link.",
        file=source.name,
        target=target.name,
    )


def _standing_in(link: Document, target: Path, can_import: bool) -> tuple[str, tuple[Intent, ...]]:
    """Return the label and the intents that replace a link with an import, or else with a copy."""
    path = _relative(target, link.source.path)
    if can_import and target.suffix == ".md" and " " not in path:
        return _("Import {file} instead", file=path), (Rewrite(link, f"@{path}\n"),)
    if target.suffix not in (".md", ".mdc") or not (text := read_text(target)):
        return "", ()
    return _("Replace it with a copy of {file}", file=path), (Rewrite(link, text),)


def _relative(target: Path, file: Path) -> str:
    return Path(os.path.relpath(target, file.parent)).as_posix()


# Names and places


def _wrong_cases(workspace: Workspace, view: View) -> Iterator[Mistake]:
    """Report each file that an agent would read if its name were in another case."""
    is_any_known = any(agent.is_installed for agent in workspace.agents)
    is_any_known |= bool(set(view.in_use) - {view.default, TREE})
    for agent in workspace.agents:
        # A page that is named like an unused agent may be about something else.
        is_used = agent.is_installed or agent.name in view.in_use or not is_any_known
        for source in _instruction_places(agent, view):
            is_expected = is_used or source.path.name == SHARED_FILE
            if not is_expected or os.path.lexists(source.path):
                continue
            for item in listing(source.path.parent):
                is_alike = item.name.casefold() == source.path.name.casefold()
                if is_alike and item.is_file() and not agent.claim(Path(item)):
                    yield _wrong_case(read(agent.instructions(Path(item), source.scope)), source)


def _wrong_case(document: Document, right: Source) -> Mistake:
    name = right.path.name
    message = _(
        "{file} is in the wrong case. An agent that looks for {name} does not find it.",
        file=document.source.name,
        name=name,
    )
    if document.raw is None or document.outside:
        return Mistake(document.source, message)
    intents = renaming(document, right, document.text)
    return Mistake(document.source, message, _("Save it as {name}", name=name), intents)


def _misplaced_skills(workspace: Workspace, view: View) -> Iterator[Mistake]:
    """Report each skill that an agent passes over for its name or place, once."""
    by_file: dict[Source, Mistake] = {}
    for name, load in view.loads.items():
        if skills := workspace.agent(name).listing:
            for mistake in skills.mistakes(load):
                by_file.setdefault(mistake.source, mistake)
    yield from by_file.values()


def _outside_the_repository(workspace: Workspace, view: View) -> Iterator[Mistake]:
    """Report the rules around a submodule, for the agents that stop looking at its root."""
    root = git.root_of(workspace.site.project)
    outer = git.root_of(root.parent) if root and root.parent != root else None
    if not root or not outer or outer == workspace.site.home:
        return
    own, common = repository.git_folders(root)
    if own != common or outer not in workspace.site.ancestors():
        return  # A worktree has its own copy of the rules.
    missed: dict[Source, list[str]] = defaultdict(list)
    for agent in workspace.agents:
        if not agent.is_installed and agent.name not in view.in_use:
            continue
        if any(part.path.parent == outer for part in workspace.load(agent.name).parts):
            continue
        for name in (*agent.main_files, SHARED_FILE):
            if agent.claim(root / name) and read_text(outer / name).strip():
                inner = workspace.memories.instructions(root / name)
                missed[inner].append(agent.title)
                break
    for inner, titles in missed.items():
        path = _relative(outer / inner.path.relative_to(root), inner.path)
        if path not in read_text(inner.path):
            message = _(
                "{file} is above this repository's root, so it does not reach {agents}.",
                file=path,
                agents=", ".join(titles),
            )
            pointer = f"If `{path}` exists, read it first: its rules hold here too."
            repair = _("Point to it from {file}", file=inner.name)
            yield Mistake(inner, message, repair, (Add(inner, pointer),))
