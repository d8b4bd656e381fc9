"""Hermes: `MEMORY.md`, `USER.md`, and one kind of context file."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memdeck.agents.base import Agent, Site, folder_from
from memdeck.agents.hermes.sections import SECTIONS
from memdeck.agents.load import (
    LOADED,
    Fate,
    Load,
    Meter,
    Part,
    Unit,
    Verdict,
    all_of,
    count_left_out,
    encoding_fault,
    within,
)
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import positive, value_at
from memdeck.base import system
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope, Source
from memdeck.store.reading import read_text
from memdeck.store.shelf import Location, Shelf
from memdeck.store.snapshot import Snapshot

_RULE = "═" * 46
_TITLES = {"memory": "MEMORY (your personal notes)", "user": "USER PROFILE (who the user is)"}
_SWITCHES = {"memory": "memory_enabled", "user": "user_profile_enabled"}
_CONTEXT_CHARS = 20_000
_LIMITS = {"memory": 2200, "user": 1375}


class Hermes(Agent):
    name = "hermes"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        local = system.local_application_data()
        home = folder_from("HERMES_HOME", local / "hermes" if local else site.home / ".hermes")
        self.is_installed = os.path.isdir(self.depends_on(home))
        profile = read_text(self.depends_on(home / "active_profile")).strip()
        if re.fullmatch(r"\w[\w-]{0,63}", profile) and profile != "default":
            home = home / "profiles" / profile
        self._stores = [
            self.source(
                home / f"memories/{store.upper()}.md",
                Scope.GLOBAL,
                Role.MEMORY,
                SECTIONS,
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
        self._context_chars = positive(config.get("context_file_max_chars"), 0)

        self._soul = self.instructions(home / "SOUL.md", Scope.GLOBAL)
        shared = partial(self.instructions, borrowed=True)
        folders = reversed(site.down_from(self.root))
        self._context = [
            *(self.instructions(f / name) for f in folders for name in (".hermes.md", "HERMES.md")),
            *(shared(site.project / name) for name in ("AGENTS.md", "CLAUDE.md")),
        ]
        self._cursor = shared(site.project / ".cursorrules")
        self._cursor_rules = Shelf(site.project / ".cursor/rules", shared, suffix=".mdc")

    def locations(self) -> list[Location]:
        return [*self._stores, self._soul, *self._context, self._cursor, self._cursor_rules]

    def instruct(self, prompt: Prompt) -> None:
        self._send(prompt, self._soul)
        first = prompt.first_of(self._context, blank_counts=False)
        if first:
            self._send(prompt, first)
        for source in (self._cursor, *prompt.on(self._cursor_rules)):
            if first:
                prompt.hide(source, first)
            else:
                self._send(prompt, source)

    def _send(self, prompt: Prompt, source: Source) -> None:
        document, limit = prompt.read(source), self._context_chars or _CONTEXT_CHARS
        if fault := encoding_fault(document):
            prompt.refuse(source, fault)
            return
        whole = document.text
        text, start, kept = whole.strip(), len(whole) - len(whole.lstrip()), [(0, len(whole))]
        if len(text) > limit:
            head, tail = text[: limit * 7 // 10], text[len(text) - limit * 2 // 10 :]
            kept = [(0, start + len(head)), (start + len(text) - len(tail), len(whole))]
            text = f"{head}\n\n{tail}"
        reason = _("past {limit} characters, Hermes drops the middle of a file", limit=f"{limit:,}")
        prompt.send(source, text, within(document, whole, kept, reason))

    def _instruction_meters(self, prompt: Prompt) -> Iterator[Meter]:
        limit, note = (
            self._context_chars or _CONTEXT_CHARS,
            "" if self._context_chars else _("assumed"),
        )
        for path, text, _separator in list(prompt.parts):
            document = prompt.read(source := prompt.sources[path])
            facts = (len(document.text.strip()), limit, Unit.CHARS, text, [document])
            lost = count_left_out(prompt.verdicts[document])
            yield Meter(self.name, source.name, *facts, lost, on_demand=True, note=note)

    def load(self, snapshot: Snapshot) -> Load:
        prompt, meters = self.instruction_prompt(snapshot), []
        verdicts, faults, gauges = (
            prompt.verdicts,
            prompt.faults,
            list(self._instruction_meters(prompt)),
        )
        repeated = Verdict(Fate.IGNORED, _("Hermes drops a repeated entry"))
        for store, source in zip(_TITLES, self._stores, strict=True):
            if not (document := snapshot[source]).exists:
                continue
            if store in self._off:
                prompt.pass_over(source, Fate.INACTIVE, _("Hermes's settings turn this file off"))
                continue
            if fault := encoding_fault(document):
                faults[document], texts = fault, []
                verdicts[document] = all_of(document, Fate.IGNORED, fault)
            else:
                texts = [entry.text for entry in document.entries if not entry.repeat]
                verdicts[document] = [
                    repeated if entry.repeat else LOADED for entry in document.entries
                ]
            joined, limit = "\n§\n".join(texts), self._limits[store]
            share = min(100, len(joined) * 100 // limit)
            title = f"{_TITLES[store]} [{share}% — {len(joined):,}/{limit:,} chars]"
            block = f"{_RULE}\n{title}\n{_RULE}\n{joined}" if texts else ""
            meters.append(
                Meter(
                    self.name, source.path.name, len(joined), limit, Unit.CHARS, block, [document]
                )
            )
        text = "\n\n".join(meter.text for meter in meters if meter.text)
        prompt.parts += (Part(m.covers[0].source.path, m.text) for m in meters if m.text)
        blank = Meter(self.name, "MEMORY.md", 0, self._limits["memory"], Unit.CHARS, "", [])
        return prompt.load(self.title, text, [*(meters or [blank]), *gauges], every_turn=True)


def _lock(real: Path) -> Path:
    return real.with_name(f"{real.name}.lock")


AGENT = Hermes
