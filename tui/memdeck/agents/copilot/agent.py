"""VS Code Copilot Chat: 200 lines pooled across user files; repo and session files on demand."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from memdeck.agents.base import Agent, Shelf, Site, Wiring, folder_from, listing, modified
from memdeck.agents.load import (
    Fate,
    Load,
    Meter,
    Verdict,
    all_of,
    as_utf8,
    count_left_out,
    garbled,
    up_to_line,
)
from memdeck.base import system
from memdeck.base.i18n import _
from memdeck.store.document import Scope, Source
from memdeck.store.reading import first_json, read_text, real_path
from memdeck.store.snapshot import Snapshot

LINES = 200
_MEMORIES = "memory-tool/memories"
_EVENTS = ("SessionStart", "UserPromptSubmit", "PreCompact", "Stop")


class Copilot(Agent):
    name = "copilot"
    title = "Copilot"
    instruction_files = (".github/copilot-instructions.md", "AGENTS.md")

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        candidates = [
            system.application_data() / "Code/User",
            system.application_data() / "Code - Insiders/User",
            Path.home() / ".vscode-server/data/User",
        ]
        self._users = [user for user in candidates if os.path.isdir(user)] or candidates[:1]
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
        verdicts = {d.source.path: all_of(d, Fate.ON_DEMAND, on_demand) for d in documents}
        # Each installation of VS Code has a pool of its own.
        pools = (self._pool(snapshot, folder, verdicts) for folder in self._pools)
        meters = [meter for meter in pools if meter.used]
        meters = meters or [Meter(self.name, "user", 0, LINES, "lines", "", [])]
        faults = garbled(documents)
        for path, fault in faults.items():
            verdicts[path] = all_of(snapshot.documents[path], Fate.IGNORED, fault)
        return Load(self.title, meters[0].text, meters, verdicts, faults)

    def transcripts(self) -> list[Path]:
        items = (item for folder in self._workspaces for item in listing(folder / "transcripts"))
        return [Path(item) for item in items if item.name.endswith(".jsonl")]

    def wiring(self, *, user: bool) -> Wiring:
        def hooks(command: str) -> Mapping[tuple[str, ...], Any]:
            hook = {"type": "command", "command": command, "timeout": 15}
            return {("hooks", event): [hook] for event in _EVENTS}

        if user:
            folder = folder_from("COPILOT_HOME", Path.home() / ".copilot")
            return Wiring(
                folder / "hooks/memdeck.json", hooks, self._users[0] / "mcp.json", "servers"
            )
        root = self.site.project
        return Wiring(
            root / ".github/hooks/memdeck.json", hooks, root / ".vscode/mcp.json", "servers"
        )

    def _pool(
        self, snapshot: Snapshot, folder: Path, verdicts: dict[Path, Sequence[Verdict]]
    ) -> Meter:
        documents = [d for d in snapshot.of(self.name, "user") if d.source.path.parent == folder]
        lines: list[str] = []
        reason = _("Copilot loads 200 lines across all user files")
        for document in sorted(documents, key=lambda d: os.fsencode(d.source.path.name)):
            if not document.error:
                lines.append(f"## {document.source.path.name}")
                verdicts[document.source.path] = up_to_line(document, LINES - len(lines), reason)
                lines += as_utf8(document).split("\n")
        return Meter(
            self.name,
            "user" if folder == self._pools[0] else f"user ({folder.parents[4].name})",
            len(lines),
            LINES,
            "lines",
            "\n".join(lines[:LINES]),
            documents,
            count_left_out(*(verdicts[document.source.path] for document in documents)),
            note=_("unverified") if os.name == "nt" else "",
        )

    def _user_file(self, pool: Path, path: Path) -> Source:
        return self._file(pool, path, Scope.GLOBAL, "user" if path.parent == pool else "nested")

    def _local_file(self, folder: Path, path: Path) -> Source:
        scope = Scope.REPO if path.relative_to(folder).parts[0] == "repo" else Scope.SESSION
        return self._file(folder, path, scope, scope.value)

    def _file(self, folder: Path, path: Path, scope: Scope, role: str) -> Source:
        # The real path is too long to tell files apart in a pane.
        name = f"copilot:/memories/{path.relative_to(folder).as_posix()}"
        return self.source(path, scope, role, name=name)

    def _find_workspaces(self) -> list[Path]:
        """This project's extension folders, most recently used first."""
        storages = (
            Path(item) for user in self._users for item in listing(user / "workspaceStorage")
        )
        found = [storage for storage in storages if self.site.project in _folders_of(storage)]
        if chosen := self.site.settings.copilot_workspace:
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
