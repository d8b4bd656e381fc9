"""Hermes: `MEMORY.md` and `USER.md`."""

import re
from pathlib import Path

from memdeck.agents.base import Agent, Site, folder_from
from memdeck.agents.hermes.sections import SECTIONS
from memdeck.agents.load import (
    LOADED,
    Fate,
    Load,
    Meter,
    Unit,
    Verdict,
    Verdicts,
    all_of,
    encoding_fault,
)
from memdeck.base import system
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope
from memdeck.store.reading import read_text
from memdeck.store.snapshot import Snapshot

_RULE = "═" * 46
_TITLES = {"memory": "MEMORY (your personal notes)", "user": "USER PROFILE (who the user is)"}
_LIMITS = {"memory": 2200, "user": 1375}


class Hermes(Agent):
    name = "hermes"
    instruction_files = (".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md")

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        local = system.local_application_data()
        home = folder_from("HERMES_HOME", local / "hermes" if local else Path.home() / ".hermes")
        self.files = [
            self.source(
                home / f"memories/{store.upper()}.md",
                Scope.GLOBAL,
                Role.MEMORY,
                SECTIONS,
                lock=_lock,
            )
            for store in _TITLES
        ]
        memory, user = self.files
        self.targets = {"global": memory, "memory": memory, "user": user}
        config = read_text(self.depends_on(home / "config.yaml"))
        self._limits = {store: _configured(config, store) for store in _LIMITS}

    def load(self, snapshot: Snapshot) -> Load:
        meters, faults = [], {}
        verdicts: Verdicts = {}
        repeated = Verdict(Fate.IGNORED, _("Hermes drops a repeated entry"))
        for store, source in zip(_TITLES, self.files, strict=True):
            if not (document := snapshot[source]).exists:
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
        return Load(self.title, text, meters, verdicts, faults, every_turn=True)


def _lock(real: Path) -> Path:
    return real.with_name(f"{real.name}.lock")


def _configured(config: str, store: str) -> int:
    """Two numbers do not justify a YAML parser on the start-up path."""
    section = re.search(r"^memory:.*(?:\n(?:[ \t#].*|\r?))*", config, re.MULTILINE)
    setting = rf"""^[^#\n]*\b{store}_char_limit["']?:\s*["']?([1-9][\d_]{{0,9}})"""
    found = section and re.search(setting, section[0], re.MULTILINE)
    return int(found[1].replace("_", "")) if found else _LIMITS[store]


AGENT = Hermes
