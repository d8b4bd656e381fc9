"""AtomCode: Global, Project and Local `memory.md`, under three generations of loading rules."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from memdeck.agents import shells
from memdeck.agents.atomcode import budget, cut
from memdeck.agents.atomcode.bullets import BULLETS
from memdeck.agents.atomcode.cut import LabelledFile, Selection
from memdeck.agents.atomcode.lines import MARKER, SPACE
from memdeck.agents.atomcode.transcripts import Logs, has_old_log, rules_shown
from memdeck.agents.base import Agent, Doubt
from memdeck.agents.load import (
    LOADED,
    Fate,
    Load,
    Meter,
    Part,
    Unit,
    Verdict,
    Verdicts,
    all_of,
    count_left_out,
    encoding_fault,
    within,
)
from memdeck.agents.patches import Launcher, SettingsPatch
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import value_at
from memdeck.agents.site import Site, folder_from
from memdeck.base import system
from memdeck.base.i18n import _
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry, Role, Scope, Source
from memdeck.store.reading import read_bytes, real_path
from memdeck.store.shelf import Location
from memdeck.store.snapshot import Snapshot
from memdeck.text.digest import digest
from memdeck.text.encoding import UTF8, decode

# 5.2 never fires `SessionEnd`, but earlier releases do.
_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")
_OWN_NAMES, _SHARED_NAMES = (".atomcode.md", "ATOMCODE.md"), ("AGENTS.md", "CLAUDE.md", "claude.md")
_LOCKS = ".memory-locks"
_INSTRUCTION_CHARS = 1 << 20
_PROJECT_NAME_CHARS = 80


class AtomCode(Agent):
    name = "atomcode"
    main_files = (".atomcode.md", "ATOMCODE.md")

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.home = folder_from("ATOMCODE_HOME", site.home / ".atomcode")
        self.is_installed = _is_own_folder(self.depends_on(self.home))
        self._sessions = self.depends_on(self.home / "sessions")
        shared = self._memory(self.home, Scope.GLOBAL)
        project = self._in_project("project", ".atomcode", private=False)
        # From the home directory the two are one file: edited once, but loaded twice.
        if real_path(project.path) == real_path(shared.path):
            project = shared
        local = self._in_project("local", ".atomcode/local", git_ignored=True)
        self._index = self.source(
            site.project / ".atomcode/knowledge/INDEX.md",
            Scope.PROJECT,
            Role.ROUTES,
            private=False,
            boundary=site.project,
        )
        self.targets = {"global": shared, "project": project, "local": local}
        names = (*_OWN_NAMES, *_SHARED_NAMES)
        self._instructions = [
            [self.instructions(self.home / "ATOMCODE.md", Scope.GLOBAL)],
            [self.instructions(site.project / n, borrowed=n in _SHARED_NAMES) for n in names],
            [self.instructions(site.project / ".atomcode.user.md", private=True)],
        ]

    def locations(self) -> Iterator[Location]:
        yield from (*self.targets.values(), self._index)
        for choices in self._instructions:
            yield from choices

    def instruct(self, prompt: Prompt) -> None:
        for choices in self._instructions:
            if not (source := prompt.first_of(choices, blank_counts=True)):
                continue
            document = prompt.read(source)
            if fault := encoding_fault(document):
                prompt.refuse(source, fault)
                continue
            text = (document.raw or b"").decode()
            reason = _("AtomCode reads 1,048,576 characters of an instruction file")
            verdicts = within(document, text, [(0, _INSTRUCTION_CHARS)], reason)
            prompt.send(source, text[:_INSTRUCTION_CHARS].strip(SPACE), verdicts)

    def load(self, snapshot: Snapshot) -> Load:
        prompt = self.instruction_prompt(snapshot)
        memory = self._load_memory(snapshot, self._rules(snapshot))
        return memory._replace(
            verdicts={**prompt.verdicts, **memory.verdicts},
            faults={**prompt.faults, **memory.faults},
            parts=[*prompt.parts, *memory.parts],
        )

    def observe(self, snapshot: Snapshot) -> None:
        """Remember metadata as a sign of 5.2. Moving its entry away does not change AtomCode."""
        if self._has_metadata(snapshot) and not (self._known_rules or self._had_metadata):
            self._had_metadata = True
            with suppress(OSError):
                self.site.folders.state.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._metadata_sign.parent.mkdir(exist_ok=True)
                self._metadata_sign.touch()

    def _has_metadata(self, snapshot: Snapshot) -> bool:
        return any(MARKER in snapshot[source].text for source in self.targets.values())

    @cached_property
    def _had_metadata(self) -> bool:
        return os.path.exists(self._metadata_sign)

    @property
    def _metadata_sign(self) -> Path:
        return self.site.folders.state / "cache" / f"atomcode-5.2-{digest(self.site.project)}"

    def doubt(self, snapshot: Snapshot) -> Doubt | None:
        if self._known_rules:
            return None

        def left_out(rules: str) -> list[bool]:
            by_file = self._load_memory(snapshot, rules).verdicts.values()
            return [verdict.fate is Fate.LEFT_OUT for verdicts in by_file for verdict in verdicts]

        if left_out("5.0") == left_out("5.2"):
            return None
        message = _(
            "AtomCode's rules {rules} are assumed, and other releases leave out other entries.",
            rules=self._rules(snapshot),
        )
        return Doubt(message, "atomcode_rules")

    def _rules(self, snapshot: Snapshot) -> str:
        """Return the loading rules. AtomCode updates itself, so any sign of 5.2 counts."""
        if self._known_rules:
            return self._known_rules
        has_new_files = snapshot[self.targets["local"]].exists or snapshot[self._index].exists
        if has_new_files or self._has_metadata(snapshot) or self._had_metadata:
            return "5.2"
        return self._rules_by_age

    @cached_property
    def _rules_by_age(self) -> str:
        """The rules that the files in AtomCode's home folder suggest."""
        if self.site.cached(self._sessions, has_old_log):
            return "5.0"
        return "5.2" if os.path.exists(self.depends_on(self.home / "config.toml")) else "4"

    def _load_memory(self, snapshot: Snapshot, rules: str) -> Load:
        documents = [snapshot[source] for source in self.targets.values()]
        name = self.site.project.name
        if rules == "5.2":
            name = name[:_PROJECT_NAME_CHARS]
        labelled_files = list(map(LabelledFile, ("Global", f"Project: {name}", "Local"), documents))
        index, local, now = snapshot[self._index], documents[-1], snapshot.at
        verdicts: Verdicts = {}
        if rules == "4":
            labelled_files.pop()
            reason = _("rules 4 have no Local file; for a newer AtomCode, set atomcode_rules")
            verdicts[local] = all_of(local, Fate.IGNORED, reason)
        if rules == "5.2":
            selection, index_text = budget.select(labelled_files, index, now)
            verdicts[index] = _index_verdicts(index, index_text)
        else:
            selection = cut.select(rules, labelled_files)
            verdicts[index] = all_of(index, Fate.ON_DEMAND, _("only rules 5.2 load it"))
        faults = _judge(labelled_files, selection, verdicts)
        meter = Meter(
            self.name,
            "memory",
            selection.used,
            budget.LIMIT if rules == "5.2" else cut.LIMIT,
            Unit.CHARS,
            selection.text,
            [*dict.fromkeys(file.document for file in labelled_files), index],
            count_left_out(*verdicts.values()),
            selection.wanted,
            note="" if self._known_rules else _("assumed"),
        )
        expiries = (e.marks.expires for d in documents if "expires_at" in d.text for e in d.entries)
        return Load(
            f"{self.title} {rules}",
            selection.text,
            [meter],
            verdicts,
            faults,
            every_turn=True,
            has_marks=rules == "5.2",
            until=min((time for time in expiries if time and time > now), default=None),
            parts=_parts(selection.text, labelled_files, index),
        )

    def has_memory(self, existing: Sequence[Source]) -> bool:
        return self.is_installed or super().has_memory(existing)

    def projects(self) -> list[Path]:
        return self.transcripts().projects()

    def transcripts(self) -> Logs:
        return Logs(self._sessions)

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        folder, dot = (self.home, "") if user else (self.site.project, ".")
        command = (shells.cmd if system.IS_WINDOWS else shells.bash)(launcher.hook_words)
        hook = {"command": command, "timeout_ms": 10_000}
        file = folder / f"{dot}hooks.json"
        hooks = [
            SettingsPatch(file, ("hooks", f"memdeck-{event}"), {"event": event, **hook})
            for event in _EVENTS
        ]
        return [*hooks, launcher.server(folder / f"{dot}mcp.json", user=user)]

    def rejects(self, file: Path) -> str | None:
        from memdeck.text import jsonc

        with suppress(OSError, ValueError):
            text, codec = decode(read_bytes(file))
            is_hooks = file.name.endswith("hooks.json")
            if codec != UTF8:
                return _("it has a byte order mark, or is not UTF-8")
            for mark, line in jsonc.not_strict(text):
                if mark == ",":
                    return _("it has a trailing comma on line {line}", line=line)
                if is_hooks and self._known_rules != "5.2":
                    return _("it has a comment on line {line}", line=line)
            hooks = value_at(jsonc.parse(text).value, "hooks") if is_hooks else None
            if isinstance(hooks, dict) and any(isinstance(hook, list) for hook in hooks.values()):
                return _("it has a list under `hooks`, where each hook must be an object")
        return None

    def after_connecting(self, *, user: bool) -> str:
        return "" if user else _("In AtomCode, run /mcp trust to start the server.")

    @cached_property
    def _known_rules(self) -> str | None:
        """The rules that the person set or that a log proves, if any."""
        chosen: str | None = self.site.settings.options.get("atomcode_rules")
        return chosen or self.site.cached(self._sessions, rules_shown)

    def _in_project(self, label: str, folder: str, **traits: bool) -> Source:
        """Return the Project or Local file. Under rules 5.0, a variable can move it."""
        moved = os.environ.get(f"ATOMCODE_{label.upper()}_MEMORY_DIR")
        if moved and (self._known_rules or self._rules_by_age) == "5.0":
            folder = moved
        place = self.site.project / folder
        boundary = self.site.project if place.is_relative_to(self.site.project) else None
        return self._memory(place, Scope.PROJECT, label=label, boundary=boundary, **traits)

    def _memory(self, folder: Path, scope: Scope, **traits: Any) -> Source:
        return self.source(folder / "memory.md", scope, Role.MEMORY, BULLETS, lock=_lock, **traits)


def _is_own_folder(home: Path) -> bool:
    """Tell whether AtomCode made a folder. One with only locks is left from memdeck's writing."""
    try:
        return os.listdir(home) != [_LOCKS]
    except OSError:
        return os.path.isdir(home)


def _lock(real: Path) -> Path:
    return real.parent / _LOCKS / f"{real.name}.lock"


def _parts(block: str, labelled_files: Sequence[LabelledFile], index: Document) -> list[Part]:
    """Split the memory block at its labels. Its header counts with the first file."""
    labelled = [*labelled_files, LabelledFile(f"Knowledge index: {index.source.path}", index)]
    starts: list[tuple[int, Path]] = []
    for label, document in labelled:
        if (start := block.find(f"\n[{label}]\n")) >= 0:
            starts.append((start + 1, document.source.path))
    if not starts:  # It holds only a warning, if anything.
        existing = (document for _label, document in labelled if document.exists)
        return [Part(next(existing).source.path, block)] if block else []
    starts.sort()
    ends = [start for start, _path in starts[1:]] + [len(block)]
    parts = [Part(starts[0][1], block[: ends[0]])]
    for (start, path), end in zip(starts[1:], ends[1:], strict=True):
        parts.append(Part(path, block[start:end], separator=""))
    return parts


def _judge(
    labelled_files: Sequence[LabelledFile], selection: Selection, verdicts: Verdicts
) -> dict[Document, str]:
    """Add each entry's verdict, and return the files' faults."""
    faults: dict[Document, str] = {}
    for (_label, document), by_line, fault in zip(
        labelled_files, selection.by_line, selection.faults, strict=True
    ):
        if not fault and not by_line:
            fault = encoding_fault(document)
        if fault:
            faults[document] = fault
            reason = _("AtomCode reads nothing from this file: {cause}", cause=fault)
            verdicts[document] = all_of(document, Fate.IGNORED, reason)
            continue
        early = Verdict(Fate.LEFT_OUT, _("AtomCode reads only the last 64 KB of a file"))
        found = [
            by_line.get(e.line) or _unrecognised(e, document) or early for e in document.entries
        ]
        # A file that is loaded twice gets the better of its two fates.
        pairs = zip(found, verdicts.get(document, found), strict=True)
        verdicts[document] = [new if new.fate.is_received else old for new, old in pairs]
    return faults


def _unrecognised(entry: Entry, document: Document) -> Verdict | None:
    """Return the verdict on an entry that AtomCode does not take for one."""
    if entry.line == 1 and document.codec.bom:
        return Verdict(Fate.IGNORED, _("a byte order mark hides the first line"))
    if entry.shape is Shape.CONTINUATION:
        return Verdict(Fate.IGNORED, _("only a bullet's first line loads"))
    if entry.shape is Shape.ITEM and not entry.raw.lstrip().startswith(">"):
        return None
    if entry.marks.retired:
        return Verdict(Fate.INACTIVE, _("it is retired"))
    return Verdict(Fate.IGNORED, _("only lines that start with “- ” load"))


def _index_verdicts(index: Document, injected: str) -> Sequence[Verdict]:
    """Return the verdicts on the index's entries, given the text that was sent of it."""
    if fault := encoding_fault(index):
        return all_of(index, Fate.IGNORED, fault)
    reason = _("the index loads up to 1,000 characters, if the budget has room")

    loaded = Counter(line.strip() for line in injected.split("\n"))

    def take(line: str) -> bool:
        loaded[line] -= 1
        return loaded[line] >= 0

    def verdict(entry: Entry) -> Verdict:
        present = [take(line) for line in map(str.strip, entry.raw.split("\n")) if line]
        if all(present):
            return LOADED
        has_start = any(present) or entry.raw[:20] in injected
        return Verdict(Fate.SHORTENED if has_start else Fate.LEFT_OUT, reason)

    return [verdict(entry) for entry in index.entries]


AGENT = AtomCode
