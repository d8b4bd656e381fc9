"""VS Code Copilot Chat: 200 lines pooled across user files; repo and session files on demand."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from memdeck.agents.base import Agent, Site, folder_from
from memdeck.agents.copilot.transcripts import CopilotTranscripts
from memdeck.agents.load import (
    Fate,
    Load,
    Meter,
    Unit,
    Verdicts,
    all_of,
    as_utf8,
    count_left_out,
    garbled,
    up_to_line,
)
from memdeck.agents.patches import Launcher, SettingsPatch
from memdeck.base import system
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope, Source
from memdeck.store.reading import first_json, listing, modified, read_text, real_path
from memdeck.store.shelf import Shelf
from memdeck.store.snapshot import Snapshot

LINES = 200
_MEMORIES = "memory-tool/memories"
_EVENTS = ("SessionStart", "UserPromptSubmit", "PreCompact", "Stop")


class Copilot(Agent):
    name = "copilot"
    instruction_files = (".github/copilot-instructions.md", "AGENTS.md")

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        candidates = [
            system.application_data() / "Code/User",
            system.application_data() / "Code - Insiders/User",
            Path.home() / ".vscode-server/data/User",
        ]
        self._users = [user for user in candidates if os.path.isdir(self.depends_on(user))]
        self._users = self._users or candidates[:1]
        self._workspaces = self._find_workspaces()
        self._pools = [
            user / "globalStorage/github.copilot-chat" / _MEMORIES for user in self._users
        ]
        for pool in self._pools:
            self.shelves.append(Shelf(pool, partial(self._user_file, pool), suffix="", depth=3))
        for folder in (workspace / _MEMORIES for workspace in self._workspaces):
            self.shelves.append(
                Shelf(folder, partial(self._local_file, folder), suffix="", depth=4)
            )
        self.targets["global"] = self.shelves[0].source("preferences.md")
        if self._workspaces:
            notes = self.shelves[len(self._pools)].source("repo/notes.md")
            self.targets |= {"project": notes, "repo": notes}

    def load(self, snapshot: Snapshot) -> Load:
        documents = snapshot.of(self.name)
        on_demand = _("Copilot lists its name, and reads it when asked")
        verdicts = {d: all_of(d, Fate.ON_DEMAND, on_demand) for d in documents}
        # Each installation of VS Code has a pool of its own.
        pools = (self._pool(snapshot, folder, verdicts) for folder in self._pools)
        meters = [meter for meter in pools if meter.used]
        meters = meters or [Meter(self.name, "user", 0, LINES, Unit.LINES, "", [])]
        faults = garbled(documents)
        for document, fault in faults.items():
            verdicts[document] = all_of(document, Fate.IGNORED, fault)
        return Load(self.title, meters[0].text, meters, verdicts, faults)

    def transcripts(self) -> CopilotTranscripts:
        return CopilotTranscripts([folder / "transcripts" for folder in self._workspaces])

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        folder, servers = self.site.project / ".github", self.site.project / ".vscode/mcp.json"
        if user:
            folder = folder_from("COPILOT_HOME", Path.home() / ".copilot")
            servers = self._users[0] / "mcp.json"
        hook = {"type": "command", "command": launcher.hook, "timeout": 15}
        file = folder / "hooks/memdeck.json"
        hooks = (SettingsPatch(file, ("hooks", event), [hook]) for event in _EVENTS)
        return [*hooks, launcher.server(servers, "servers")]

    def _pool(self, snapshot: Snapshot, folder: Path, verdicts: Verdicts) -> Meter:
        sources = (s for s in snapshot.sources[self.name] if s.path.parent == folder)
        named = {s.path.name: snapshot[s] for s in sources if snapshot[s].exists}
        documents = list(named.values())
        lines: list[str] = []
        reason = _("Copilot loads 200 lines across all user files")
        for name in sorted(named, key=os.fsencode):
            if not (document := named[name]).error:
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
            return self._file(folder, path, Scope.REPO, Role.TOPIC)
        return self._file(folder, path, Scope.SESSION, Role.SESSION)

    def _file(self, folder: Path, path: Path, scope: Scope, role: Role) -> Source:
        # The real path is too long to tell files apart in a pane.
        name = f"copilot:/memories/{path.relative_to(folder).as_posix()}"
        return self.source(path, scope, role, name=name)

    def _find_workspaces(self) -> list[Path]:
        """This project's extension folders, most recently used first."""
        storages = (
            Path(item)
            for user in self._users
            for item in listing(self.depends_on(user / "workspaceStorage"))
        )
        found = [storage for storage in storages if self.site.project in _folders_of(storage)]
        if chosen := self.site.settings.options.get("copilot_workspace"):
            found.append(chosen)
        extensions = {storage / "GitHub.copilot-chat" for storage in found}
        return sorted(extensions, key=lambda folder: (-modified(folder), folder))


def _folders_of(storage: Path) -> list[Path]:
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
    try:
        path = unquote(urlsplit(uri).path).replace("\0", "")
    except ValueError:
        path = ""
    return Path(re.sub(r"^/(?=[A-Za-z]:)", "", path) or "/")


AGENT = Copilot
