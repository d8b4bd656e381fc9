"""VS Code Copilot Chat: 200 lines pooled across user files; repo and session files on demand."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from memdeck.agents.base import Agent
from memdeck.agents.copilot.hooks import hooks_in
from memdeck.agents.copilot.transcripts import CopilotTranscripts
from memdeck.agents.load import (
    Fate,
    Load,
    Meter,
    Part,
    Unit,
    Verdicts,
    as_utf8,
    count_left_out,
    garbled,
    up_to_line,
)
from memdeck.agents.parts import REPO_LINES, SESSION_LINES, into_parts_with_room, line_meters
from memdeck.agents.patches import Launcher, SettingsPatch
from memdeck.agents.prompt import Prompt, unless_garbled
from memdeck.agents.settings import frontmatter_value, split_frontmatter, strings
from memdeck.agents.site import Site, folder_from
from memdeck.base import system
from memdeck.base.i18n import _
from memdeck.store.document import Document, Role, Scope, Source
from memdeck.store.reading import first_json, listing, modified, read_text, real_path
from memdeck.store.shelf import Location, Shelf
from memdeck.store.snapshot import Files, Snapshot

if TYPE_CHECKING:
    from memdeck.store.plan import Intent

LINES = 200
_MEMORIES = "memory-tool/memories"
_SHARED_NAMES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


class Copilot(Agent):
    name = "copilot"
    main_files = (".github/copilot-instructions.md",)

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        candidates = [
            system.application_data() / "Code/User",
            system.application_data() / "Code - Insiders/User",
            site.home / ".vscode-server/data/User",
        ]
        self._users = [user for user in candidates if os.path.isdir(self.depends_on(user))]
        self._users = self._users or candidates[:1]
        self._workspaces = self._find_workspaces(site.project)
        self._pools = [
            user / "globalStorage/github.copilot-chat" / _MEMORIES for user in self._users
        ]
        self.roots = self.roots_of(site.project)
        self._user_shelves = [
            Shelf(pool, partial(self._user_file, pool), suffix="", depth=3) for pool in self._pools
        ]
        self._local_shelves = [
            Shelf(folder, partial(self._local_file, folder), suffix="", depth=4)
            for folder in (workspace / _MEMORIES for workspace in self._workspaces)
        ]
        self.tiers = [*self._user_shelves, *self._local_shelves]
        self.home = folder_from("COPILOT_HOME", site.home / ".copilot")
        extensions = (pool.parents[1] for pool in self._pools)
        self.is_installed = any(os.path.isdir(self.depends_on(folder)) for folder in extensions)
        # Where Copilot CLI is installed, the files that both read are no sign of this harness.
        own = partial(self.instructions, borrowed=os.path.isdir(self.depends_on(self.home)))
        self._always = [
            own(site.project / ".github/copilot-instructions.md"),
            *(self.instructions(site.project / name, borrowed=True) for name in _SHARED_NAMES),
            self.instructions(site.home / ".claude/CLAUDE.md", Scope.GLOBAL, borrowed=True),
        ]
        folders = {site.project / ".github": Scope.PROJECT, self.home: Scope.GLOBAL}
        self._rule_shelves = [
            Shelf(
                folder / "instructions",
                partial(own, scope=scope),
                suffix=".instructions.md",
                depth=4,
            )
            for folder, scope in folders.items()
        ]
        self.targets["global"] = self._user_shelves[0].source("preferences.md")
        if self._workspaces:
            notes = self._local_shelves[0].source("repo/notes.md")
            self.targets |= {"project": notes, "repo": notes}

    def locations(self) -> list[Location]:
        return [*self._user_shelves, *self._local_shelves, *self._always, *self._rule_shelves]

    def roots_of(self, project: Path) -> dict[str, Path]:
        # A project has several when it is also opened as part of a multi-root workspace.
        folders = sorted(self._find_workspaces(project))
        return {f"{self.name}-{number}": folder for number, folder in enumerate(folders, 1)}

    def instruct(self, prompt: Prompt) -> None:
        for source in self._always:
            if prompt.read(source) not in prompt.verdicts:
                prompt.send(source, as_utf8(prompt.read(source)).strip())
        for source in (source for shelf in self._rule_shelves for source in prompt.on(shelf)):
            text = as_utf8(prompt.read(source))
            # VS Code discards a YAML list.
            listed = value if isinstance(value := frontmatter_value(text, "applyTo"), str) else ""
            if {"**", "**/*", "*"}.intersection(map(str.strip, listed.split(","))):
                prompt.send(source, split_frontmatter(text)[1].strip())
            elif listed:
                reason = _("it loads once a file that matches {paths} is read", paths=listed)
                prompt.defer(source, reason)
            elif strings(value):
                prompt.defer(source, _("applyTo is a list, so it loads only when it is attached"))
            else:
                prompt.defer(source, _("it loads only when it is attached"))

    def rules_target(self) -> Source:
        return self._always[0]

    def sources(self, files: Files) -> Iterator[Source]:
        for source in super().sources(files):
            is_link = source.role is Role.MEMORY and os.path.islink(source.path)
            yield source._replace(role=Role.TOPIC) if is_link else source

    def load(self, snapshot: Snapshot) -> Load:
        prompt = self.instruction_prompt(snapshot)
        for source in snapshot.sources[self.name]:
            if source.role is Role.TOPIC and source.path.parent in self._pools:
                prompt.pass_over(
                    source, Fate.IGNORED, _("Copilot skips a user file that is a link")
                )
            elif source.role in (Role.TOPIC, Role.SESSION):
                prompt.pass_over(
                    source, Fate.ON_DEMAND, _("Copilot lists its name, and reads it when asked")
                )
        # Each installation of VS Code has a pool of its own.
        pools = (self._judge_pool(snapshot, folder, prompt.verdicts) for folder in self._pools)
        meters = [meter for meter in pools if meter.used]
        meters = meters or [Meter(self.name, "user", 0, LINES, Unit.LINES, "", [])]
        memory = snapshot.of(self.name, Role.MEMORY, Role.TOPIC, Role.SESSION)
        for document, fault in garbled(memory).items():
            prompt.verdicts[document] = unless_garbled(document, prompt.verdicts[document])
            if all(verdict.fate is Fate.IGNORED for verdict in prompt.verdicts[document]):
                prompt.faults[document] = fault
        if text := meters[0].text:
            prompt.parts.append(Part(meters[0].covers[0].source.path.parent, text))
        meters += line_meters(snapshot.sources[self.name], snapshot.__getitem__)
        return prompt.load(self.title, text, meters)

    def follow_up(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        return into_parts_with_room(self.name, current, intents)

    def projects(self) -> Iterator[Path]:
        for item in (item for user in self._users for item in listing(user / "workspaceStorage")):
            if os.path.isdir(Path(item, "GitHub.copilot-chat")):
                yield from _folders_of(Path(item))

    def transcripts(self) -> CopilotTranscripts:
        stores = [folder / "transcripts" for folder in self._workspaces]
        return CopilotTranscripts(stores, self.site.project)

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        root = self.site.project
        file = (self.home if user else root / ".github") / "hooks/memdeck.json"
        in_editor = self._users[0] / "mcp.json" if user else root / ".vscode/mcp.json"
        in_harness = self.home / "mcp-config.json" if user else root / ".mcp.json"
        return [
            *hooks_in(file, launcher),
            launcher.server(in_editor, "servers", user=user),
            launcher.server(in_harness, user=user),
        ]

    def _judge_pool(self, snapshot: Snapshot, folder: Path, verdicts: Verdicts) -> Meter:
        """Add the verdicts on one installation's user files, and return their meter."""
        sources = (
            s
            for s in snapshot.sources[self.name]
            if s.path.parent == folder and s.role is Role.MEMORY
        )
        named = {s.path.name: snapshot[s] for s in sources if snapshot[s].exists}
        documents = list(named.values())
        lines: list[str] = []
        reason = _("Copilot loads 200 lines across all user files")
        for name in sorted(named, key=os.fsencode):
            document = named[name]
            verdicts[document] = ()
            if not document.error:
                lines.append(f"## {name}")
                verdicts[document] = up_to_line(document, LINES - len(lines), reason)
                lines += as_utf8(document).split("\n")
        return Meter(
            self.name,
            "user" if folder == self._pools[0] else f"user ({folder.parents[4].name})",
            len(lines),
            LINES,
            Unit.LINES,
            "\n".join(lines[:LINES]),
            documents,
            count_left_out(*(verdicts[document] for document in documents)),
            note=_("unverified") if os.name == "nt" else "",
        )

    def _user_file(self, pool: Path, path: Path) -> Source:
        return self._file(
            pool, path, Scope.GLOBAL, Role.MEMORY if path.parent == pool else Role.TOPIC
        )

    def _local_file(self, folder: Path, path: Path) -> Source:
        if path.relative_to(folder).parts[0] == "repo":
            return self._file(folder, path, Scope.REPO, Role.TOPIC, REPO_LINES)
        return self._file(folder, path, Scope.SESSION, Role.SESSION, SESSION_LINES)

    def _file(
        self, folder: Path, path: Path, scope: Scope, role: Role, line_limit: int = 0
    ) -> Source:
        # The real path is too long to tell files apart in a pane.
        name = f"copilot:/memories/{path.relative_to(folder).as_posix()}"
        return self.source(path, scope, role, name=name, line_limit=line_limit)

    def _find_workspaces(self, project: Path) -> list[Path]:
        """Return a project's extension folders, most recently used first."""
        folders = [self.depends_on(user / "workspaceStorage") for user in self._users]
        found = [
            storage
            for folder in folders
            for storage in self.site.cached(folder, _storages).get(project, ())
        ]
        if chosen := self.site.settings.options.get("copilot_workspace"):
            found.append(chosen)
        extensions = {storage / "GitHub.copilot-chat" for storage in found}
        return sorted(extensions, key=lambda folder: (-modified(folder), folder))


def _storages(folder: Path) -> dict[Path, list[Path]]:
    """Map each project to the folders in `workspaceStorage` that belong to it."""
    found: dict[Path, list[Path]] = {}
    for storage in map(Path, listing(folder)):
        for project in _folders_of(storage):
            found.setdefault(project, []).append(storage)
    return found


def _folders_of(storage: Path) -> list[Path]:
    """Return the projects that one workspace of VS Code has open."""
    match first_json(storage / "workspace.json"):
        case {"folder": str(uri)}:
            return [real_path(_path_of(uri))]
        case {"workspace": str(uri)}:
            file = _path_of(uri)
            # A .code-workspace may hold comments, so it is searched rather than parsed.
            members = re.findall(r'"path"\s*:\s*"([^"\0]*)"', read_text(file))
            return [real_path(file.parent / member.replace("\\\\", "/")) for member in members]
    return []


def _path_of(uri: str) -> Path:
    """Return the path in a file URI."""
    try:
        path = unquote(urlsplit(uri).path).replace("\0", "")
    except ValueError:
        path = ""
    return Path(re.sub(r"^/(?=[A-Za-z]:)", "", path) or "/")


AGENT = Copilot
