"""Hermes: `MEMORY.md` and `USER.md`, entries joined by a line holding only §."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memdeck.agents.base import Agent, Site, folder_from
from memdeck.agents.load import LOADED, Fate, Load, Meter, Verdict, all_of, encoding_fault
from memdeck.base import system
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.document import Block, Document, Entry, Format, Scope
from memdeck.store.reading import read_text
from memdeck.store.snapshot import Snapshot

_DELIMITER = re.compile(r"(?:\r\n|\n|\r)§(?:\r\n|\n|\r)")
_PADDED_DELIMITER = re.compile(r"(?<=\n)[ \t]*+§[ \t]*+(?=\r?\n)")
_RULE = "═" * 46
_TITLES = {"memory": "MEMORY (your personal notes)", "user": "USER PROFILE (who the user is)"}
_LIMITS = {"memory": 2200, "user": 1375}


class Sections(Format):
    def scan(self, text: str) -> Iterator[Block]:
        bounds = [0, *(at for found in _DELIMITER.finditer(text) for at in found.span()), len(text)]
        line, counted = 1, 0
        for start, end in zip(bounds[::2], bounds[1::2], strict=True):
            piece = text[start:end]
            if body := piece.strip():
                start += len(piece) - len(piece.lstrip())
                line, counted = line + text.count("\n", counted, start), start
                yield Block(re.sub(r"\r\n?", "\n", body), start, start + len(body), line)

    def clean(self, text: str) -> str:
        text = super().clean(text)
        if "§" in map(str.strip, text.split("\n")):
            raise MemdeckError(
                _("Hermes splits entries at a line holding only §. Remove that line.")
            )
        return text

    def compose(self, document: Document, text: str, like: Entry | None) -> str:
        return text.replace("\n", document.newline)

    def run_together(self, text: str) -> tuple[str, str] | None:
        mended = _PADDED_DELIMITER.sub("§", text)
        return (
            (_("a § line has spaces, so it parts no entries"), mended) if mended != text else None
        )

    def rewrite(
        self, document: Document, changed: Mapping[int, str | None], added: Sequence[str]
    ) -> str:
        text, entries, kept = document.text, document.entries, []
        for entry in entries:
            if raw := changed.get(entry.position, entry.raw):
                kept.append((text[entries[entry.position - 1].end : entry.start], raw))
        kept += [(f"{document.newline}§{document.newline}", raw) for raw in added]
        body = "".join(piece for pair in kept for piece in pair)
        if not kept:
            return ""
        head, tail = (text[: entries[0].start], text[entries[-1].end :]) if entries else ("", "")
        return head + body.removeprefix(kept[0][0]) + tail


SECTIONS = Sections()


class Hermes(Agent):
    name = "hermes"
    title = "Hermes"
    instruction_files = (".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md")

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        local = system.local_application_data()
        home = folder_from("HERMES_HOME", local / "hermes" if local else Path.home() / ".hermes")
        self.files = [
            self.source(
                home / f"memories/{role.upper()}.md", Scope.GLOBAL, role, SECTIONS, lock=_lock
            )
            for role in _TITLES
        ]
        memory, user = self.files
        self.targets = {"global": memory, "memory": memory, "user": user}
        config = read_text(home / "config.yaml")
        self._limits = {role: _configured(config, role) for role in _LIMITS}

    def load(self, snapshot: Snapshot) -> Load:
        meters, faults = [], {}
        verdicts: dict[Path, Sequence[Verdict]] = {}
        repeated = Verdict(Fate.IGNORED, _("Hermes drops a repeated entry"))
        for document in snapshot.of(self.name):
            path, role = document.source.path, document.source.role
            if fault := encoding_fault(document):
                faults[path], texts = fault, []
                verdicts[path] = all_of(document, Fate.IGNORED, fault)
            else:
                texts = [entry.text for entry in document.entries if not entry.repeat]
                verdicts[path] = [
                    repeated if entry.repeat else LOADED for entry in document.entries
                ]
            joined, limit = "\n§\n".join(texts), self._limits[role]
            share = min(100, len(joined) * 100 // limit)
            title = f"{_TITLES[role]} [{share}% — {len(joined):,}/{limit:,} chars]"
            block = f"{_RULE}\n{title}\n{_RULE}\n{joined}" if texts else ""
            meters.append(
                Meter(self.name, path.name, len(joined), limit, "chars", block, [document])
            )
        text = "\n\n".join(meter.text for meter in meters if meter.text)
        return Load(self.title, text, meters, verdicts, faults, every_turn=True)


def _lock(real: Path) -> Path:
    return real.with_name(f"{real.name}.lock")


def _configured(config: str, role: str) -> int:
    """Two numbers do not justify a YAML parser on the start-up path."""
    section = re.search(r"^memory:.*(?:\n(?:[ \t#].*|\r?))*", config, re.MULTILINE)
    setting = rf"""^[^#\n]*\b{role}_char_limit["']?:\s*["']?([1-9][\d_]{{0,9}})"""
    found = section and re.search(setting, section[0], re.MULTILINE)
    return int(found[1].replace("_", "")) if found else _LIMITS[role]
