"""The places that a person can choose for a section."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from memdeck.agents.base import Agent
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.checks.fit.candidate import Candidate
from memdeck.checks.fit.sections import is_divisible, name_for, page_for
from memdeck.project.workspace import Workspace
from memdeck.store.document import Role, Source
from memdeck.store.outline import Section
from memdeck.store.reading import below
from memdeck.store.shelf import SKILL_FILE
from memdeck.text.digest import digest


def on_pages(workspace: Workspace, sections: Sequence[Section]) -> list[Candidate]:
    """Return a candidate that takes all of each section to a page, or none if one cannot go."""
    if not all(s.entries and is_divisible(workspace, s.document) for s in sections):
        return []
    found: list[Candidate] = []
    pages: set[Source] = set()
    for section in sections:
        page = page_for(workspace, section, pages)
        pages.add(page)
        found.append(Candidate(section.entries, page, why="", tokens=0, section=section))
    return found


def as_skill(workspace: Workspace, candidate: Candidate, description: str) -> Candidate:
    """Send a candidate to a new skill, in the folder that most of its readers look in."""
    description = " ".join(description.split())
    if not description:
        raise MemdeckError(_("A skill needs a description, by which an agent knows to use it."))
    name = name_for(candidate.title)
    if not name.isascii():  # Some agents pass over a skill with such a name.
        name = f"notes-{digest(name)[:6]}"
    readers = _readers(workspace, candidate)
    shelves = [
        folder.shelf for agent in readers if agent.listing for folder in agent.listing.folders
    ]
    files = [shelf.source(f"{name}/{SKILL_FILE}") for shelf in shelves]
    project = workspace.site.project
    paths = [
        f.path for f in files if f.role is Role.SKILL and below(f.path, project) and not f.private
    ]
    if not paths:
        raise MemdeckError(_("No agent that reads {file} has skills.", file=candidate.source.name))
    path = max(paths, key=lambda path: sum(bool(agent.claim(path)) for agent in readers))
    quoted = json.dumps(description, ensure_ascii=False)
    return _in_new_file(
        workspace, candidate, path, f"---\nname: {name}\ndescription: {quoted}\n---\n"
    )


def as_rule(workspace: Workspace, candidate: Candidate, globs: Sequence[str]) -> Candidate:
    """Send a candidate to a new rule, which loads once a file that matches is read."""
    if not globs:
        raise MemdeckError(_("Name at least one path, such as src/api/**."))
    for agent in _readers(workspace, candidate):
        if rule := agent.rule_for_paths(name_for(candidate.title), globs):
            return _in_new_file(workspace, candidate, *rule)
    raise MemdeckError(
        _("No agent that reads {file} has rules for some paths.", file=candidate.source.name)
    )


def in_subfolder(workspace: Workspace, candidate: Candidate, name: str) -> Candidate:
    """Send a candidate to the instruction file of one of the project's folders."""
    project = workspace.site.project
    folder = Path(os.path.normpath(project / name.strip()))
    if folder == project or not below(folder, project) or not folder.is_dir():
        raise MemdeckError(_("“{name}” is not a folder of this project.", name=name))
    readers = _readers(workspace, candidate)
    names = [candidate.source.path.name, *(file for agent in readers for file in agent.main_files)]
    for file in names:
        for agent in readers:
            if (target := agent.claim(folder / file)) and target != candidate.source:
                return candidate._replace(target=target, frontmatter="")
    raise MemdeckError(_("No agent in use reads an instruction file in “{name}”.", name=name))


def _readers(workspace: Workspace, candidate: Candidate) -> list[Agent]:
    view = workspace.view
    return [workspace.agent(name) for name in view.receivers(view.snapshot[candidate.source])]


def _in_new_file(workspace: Workspace, candidate: Candidate, path: Path, start: str) -> Candidate:
    # It is written as plain Markdown, since a skill's own format has no place for sections.
    target = workspace.memories.instructions(path)
    if os.path.lexists(path):
        raise MemdeckError(_("{file} exists already.", file=target.name))
    return candidate._replace(target=target, frontmatter=start)
