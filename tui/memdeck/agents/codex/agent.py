"""Codex: `AGENTS.md` files that share a budget of bytes, and its memory summary."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from memdeck.agents import shells
from memdeck.agents.base import Agent
from memdeck.agents.codex.memory import Memory
from memdeck.agents.codex.transcripts import Rollouts
from memdeck.agents.load import (
    Fate,
    Load,
    Meter,
    Unit,
    Verdict,
    as_utf8,
    count_left_out,
    joined,
    within,
)
from memdeck.agents.patches import Launcher, SettingsPatch
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import Table, strings, value_at
from memdeck.agents.site import Site, folder_from
from memdeck.base.i18n import _, sentences
from memdeck.store import git
from memdeck.store.document import Document, Scope, Source
from memdeck.store.plan import Intent
from memdeck.store.shelf import Location
from memdeck.store.snapshot import Snapshot

_BYTES = 32_768
_NAMES = ("AGENTS.override.md", "AGENTS.md")
_AFTER_GLOBAL = "\n\n--- project-doc ---\n\n"
# `SessionEnd` gets three seconds, too few to extract in, so the next start closes a session.
_EVENTS = ("SessionStart", "UserPromptSubmit", "PreCompact", "Stop")


class Codex(Agent):
    name = "codex"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.home = folder_from("CODEX_HOME", site.home / ".codex")
        self.is_installed = os.path.isdir(self.depends_on(self.home))
        user = self.read_settings(self.home / "config.toml")
        markers = strings(user.get("project_root_markers", ".git"))
        folders = site.down_from(site.nearest(*markers) or site.project)
        self._trust = self._trust_in(user, folders)
        own = folders if self._trust == "trusted" else []
        self._layers = [user, *(self.read_settings(f / ".codex/config.toml") for f in own)]
        self.folders = folders
        """Those in which it looks, from the root down."""
        setting = self.setting
        limit = setting("project_doc_max_bytes")
        self._limit = limit if type(limit) is int and limit >= 0 else _BYTES
        fallbacks = strings(setting("project_doc_fallback_filenames"))
        names = dict.fromkeys([*_NAMES, *(name for name in fallbacks if Path(name).name == name)])
        self._global = [self.instructions(self.home / name, Scope.GLOBAL) for name in _NAMES]
        self._choices = [
            [self.instructions(folder / name, borrowed=name != _NAMES[0]) for name in names]
            for folder in folders
        ]
        self._memory = Memory(self, self.home, enabled=setting("features", "memories") is True)
        self.targets = {
            "global": self._memory.summary if self._memory.enabled else self._active(self._global),
            "project": self._active(self._choices[-1]),
        }

    def setting(self, *keys: str) -> object:
        """Return the value that the nearest of its settings files gives."""
        values = (value_at(layer, *keys) for layer in reversed(self._layers))
        return next((value for value in values if value is not None), None)

    def locations(self) -> Iterator[Location]:
        yield from self._memory.files
        yield from self._memory.shelves
        for choices in (self._global, *self._choices):
            yield from choices

    def instruct(self, prompt: Prompt) -> None:
        separator = "\n\n"
        if global_file := prompt.first_of(self._global, blank_counts=False):
            prompt.send(global_file, as_utf8(prompt.read(global_file)).strip())
            separator = _AFTER_GLOBAL
        remaining = self._limit
        for source in self._project_files(prompt):
            if self._trust == "untrusted":
                prompt.pass_over(source, Fate.IGNORED, _("this project is untrusted in Codex"))
                continue
            document = prompt.read(source)
            text, verdicts = self._first_bytes(document, remaining)
            if text.strip():
                prompt.send(source, text, verdicts, separator)
                remaining = max(0, remaining - len(document.raw or b""))
                separator = "\n\n"
            else:
                prompt.send(source, "", verdicts)

    def load(self, snapshot: Snapshot) -> Load:
        prompt = self.instruction_prompt(snapshot)
        # Codex sends the memory summary before the instructions.
        instructions, prompt.parts = prompt.parts, []
        memory_meters = self._memory.send(prompt)
        prompt.parts += instructions
        documents = [snapshot[source] for source in self._project_files(prompt)]
        size = sum(len(document.raw or b"") for document in documents if document.text.strip())
        meter = Meter(
            self.name,
            "AGENTS.md",
            used=0 if self._trust == "untrusted" else size,
            limit=max(1, self._limit),
            unit=Unit.BYTES,
            text=joined(instructions),
            covers=documents,
            left_out=count_left_out(*(prompt.verdicts[document] for document in documents)),
        )
        return prompt.load(self.title, joined(prompt.parts), [meter, *memory_meters])

    def has_memory(self, existing: Sequence[Source]) -> bool:
        """Never become the default agent, so that commands keep their released default."""
        return False

    def follow_up(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        return self._memory.with_note(current, intents)

    def overflow(self, source: Source) -> Source | None:
        return self._memory.handbook if source == self._memory.summary else None

    def projects(self) -> set[Path]:
        rollouts = self.transcripts()
        return rollouts.folders_of(rollouts.files(), 1000)

    def transcripts(self) -> Rollouts:
        return Rollouts(self.home / "sessions")

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        folder = self.home if user else self.site.project / ".codex"
        server = launcher.server(folder / "config.toml", "mcp_servers", user=user, typed=False)
        return [*launcher.grouped_hooks(folder / "hooks.json", _EVENTS, shells.powershell), server]

    def after_connecting(self, *, user: bool) -> str:
        approve = _("In Codex, approve the new hooks in /hooks, or they are skipped.")
        trust = _("Codex reads these settings only once you trust the project.")
        return approve if user or self._trust == "trusted" else sentences(trust, approve)

    def _project_files(self, prompt: Prompt) -> list[Source]:
        """Return the one file that Codex reads in each folder, from the root down."""
        firsts = (prompt.first_of(choices, blank_counts=True) for choices in self._choices)
        return [source for source in firsts if source]

    def _first_bytes(self, document: Document, count: int) -> tuple[str, Sequence[Verdict]]:
        """Return the text and the verdicts of a file of which Codex reads `count` bytes."""
        raw = document.raw or b""
        whole, text = raw.decode(errors="replace"), raw[:count].decode(errors="replace")
        reason = _(
            "Codex reads {limit} bytes of project instructions, and loses lines {first} to {last}",
            limit=f"{self._limit:,}",
            first=text.count("\n") + 1,
            last=document.line_count,
        )
        # A character that was cut in two is not read, though something stands in its place.
        end = len(raw[:count].decode(errors="ignore")) if len(raw) > count else len(whole)
        return text, within(document, whole, [(0, end)], reason)

    def _trust_in(self, settings: Table, folders: Sequence[Path]) -> object:
        """Return the trust level of the project, or else of its root or its main worktree."""
        for folder in (folders[-1], folders[0], git.main_worktree(self.site.project)):
            if folder and (level := value_at(settings, "projects", str(folder), "trust_level")):
                return level
        return None

    def _active(self, choices: Sequence[Source]) -> Source:
        """Return the one of these files that Codex reads, or `AGENTS.md` if none exists."""
        existing = (source for source in choices if os.path.exists(self.depends_on(source.path)))
        return next(existing, choices[_NAMES.index("AGENTS.md")])


AGENT = Codex
