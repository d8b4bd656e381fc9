"""Hermes: `MEMORY.md`, `USER.md`, and one kind of context file."""

import os
import re
from functools import partial
from pathlib import Path

from memdeck.agents.base import Agent
from memdeck.agents.hermes.context import Context
from memdeck.agents.hermes.delimited import DELIMITED
from memdeck.agents.load import (
    LOADED,
    Fate,
    Load,
    Meter,
    Part,
    Unit,
    Verdict,
    all_of,
    encoding_fault,
)
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import positive, value_at
from memdeck.agents.site import Site, folder_from
from memdeck.base import system
from memdeck.base.i18n import _
from memdeck.store.document import Document, Role, Scope
from memdeck.store.reading import read_text
from memdeck.store.shelf import Location
from memdeck.store.snapshot import Snapshot

_DIVIDER = "═" * 46
_TITLES = {"memory": "MEMORY (your personal notes)", "user": "USER PROFILE (who the user is)"}
_SWITCHES = {"memory": "memory_enabled", "user": "user_profile_enabled"}
_LIMITS = {"memory": 2200, "user": 1375}


class Hermes(Agent):
    name = "hermes"
    main_files = (".hermes.md", "HERMES.md")

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        local = system.local_application_data()
        home = folder_from("HERMES_HOME", local / "hermes" if local else site.home / ".hermes")
        self.is_installed = os.path.isdir(self.depends_on(home))
        profile = read_text(self.depends_on(home / "active_profile")).strip()
        if re.fullmatch(r"\w[\w-]{0,63}", profile) and profile != "default":
            home = home / "profiles" / profile
        self.home = home
        self._stores = [
            self.source(
                home / f"memories/{store.upper()}.md",
                Scope.GLOBAL,
                Role.MEMORY,
                DELIMITED,
                lock=_lock,
            )
            for store in _TITLES
        ]
        memory, user = self._stores
        self.targets = {"global": memory, "memory": memory, "user": user}
        config = self.read_settings(home / "config.yaml")
        setting = partial(value_at, config, "memory")
        self._limits = {
            s: positive(setting(f"{s}_char_limit"), most) for s, most in _LIMITS.items()
        }
        self._off = {store for store, key in _SWITCHES.items() if setting(key) is False}
        self._context = Context(self, home, config)

    def server_tables(self) -> list[tuple[Path, tuple[str, ...]]]:
        return [(self.home / "config.yaml", ("mcp_servers",))]

    def locations(self) -> list[Location]:
        return [*self._stores, *self._context.locations()]

    def instruct(self, prompt: Prompt) -> None:
        """Only choose the files. Scanning them is slow, so it waits until Hermes is loaded."""
        self._context.choose(prompt)

    def load(self, snapshot: Snapshot) -> Load:
        prompt = self.instruction_prompt(snapshot)
        context_meters = self._context.send(prompt)
        meters = []
        for store, source in zip(_TITLES, self._stores, strict=True):
            if not snapshot[source].exists:
                continue
            if store in self._off:
                prompt.pass_over(source, Fate.INACTIVE, _("Hermes's settings turn this file off"))
            else:
                meters.append(self._send_memory(prompt, store, snapshot[source]))
        text = "\n\n".join(meter.text for meter in meters if meter.text)
        if not meters:
            meters = [Meter(self.name, "MEMORY.md", 0, self._limits["memory"], Unit.CHARS, "", [])]
        return prompt.load(self.title, text, [*meters, *context_meters], every_turn=True)

    def _send_memory(self, prompt: Prompt, store: str, document: Document) -> Meter:
        """Add the block of `MEMORY.md` or `USER.md` to the prompt, and return its meter."""
        texts = []
        if fault := encoding_fault(document):
            prompt.faults[document] = fault
            prompt.verdicts[document] = all_of(document, Fate.IGNORED, fault)
        else:
            repeated = Verdict(Fate.IGNORED, _("Hermes drops a repeated entry"))
            texts = [entry.text for entry in document.entries if not entry.repeat]
            prompt.verdicts[document] = [repeated if e.repeat else LOADED for e in document.entries]
        body, limit = "\n§\n".join(texts), self._limits[store]
        path, block = document.source.path, ""
        if texts:
            percent = min(100, len(body) * 100 // limit)
            title = f"{_TITLES[store]} [{percent}% — {len(body):,}/{limit:,} chars]"
            block = f"{_DIVIDER}\n{title}\n{_DIVIDER}\n{body}"
            prompt.parts.append(Part(path, block))
        return Meter(self.name, path.name, len(body), limit, Unit.CHARS, block, [document])


def _lock(real: Path) -> Path:
    return real.with_name(f"{real.name}.lock")


AGENT = Hermes
