"""Claude Code: the `MEMORY.md` index, its topic files, and the user's `CLAUDE.md`."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from memdeck.agents.base import Agent, Site, folder_from
from memdeck.agents.claude.transcripts import ClaudeTranscripts
from memdeck.agents.load import (
    LOADED,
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
from memdeck.base.i18n import _
from memdeck.store import git
from memdeck.store.document import Document, Role, Scope, Shape, Source
from memdeck.store.links import without_links
from memdeck.store.markdown import blocks, frontmatter_lines
from memdeck.store.plan import Edit, Intent, Remove, Rewrite
from memdeck.store.reading import first_json, listing
from memdeck.store.shelf import Shelf
from memdeck.store.snapshot import Snapshot
from memdeck.text.encoding import utf16_length

LINES = 200
UNITS = 25_000
_SLUG_CHARS = 200
_EVENTS = ("SessionStart", "UserPromptSubmit", "PreCompact", "SessionEnd")


class Claude(Agent):
    name = "claude"
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md")

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.home = folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
        user, shared, local = (
            _settings(self.depends_on(path))
            for path in (
                self.home / "settings.json",
                site.project / ".claude/settings.json",
                site.project / ".claude/settings.local.json",
            )
        )
        self._enabled = (user | shared | local).get("autoMemoryEnabled") is not False
        self._enabled &= os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") != "1"
        # A clone can ship these settings, so a folder that they choose is treated like a link.
        moved_here = _memory_folder(shared | local)
        self._boundary = site.project if moved_here else None
        default = self._project_folder(git.main_worktree(site.project) or site.project) / "memory"
        folder = site.project / (moved_here or _memory_folder(user) or default)

        self._user = self.source(self.home / "CLAUDE.md", Scope.GLOBAL, Role.MEMORY)
        self._index = self.source(
            folder / "MEMORY.md", Scope.PROJECT, Role.MEMORY, boundary=self._boundary
        )
        self.files = [self._user, self._index]
        self.shelves = [Shelf(folder, self._topic, depth=2)]
        self.targets = {"global": self._user, "project": self._index}

    def load(self, snapshot: Snapshot) -> Load:
        user, index = snapshot[self._user], snapshot[self._index]
        instructions = "\n".join(_visible_lines(user, frontmatter=True).values())
        lines = _visible_lines(index, frontmatter=False) if self._enabled else {}
        ends = list(accumulate(utf16_length(line) + 1 for line in lines.values()))
        kept = list(lines)[: min(LINES, sum(end - 1 <= UNITS for end in ends))]
        text = "\n".join(lines[number] for number in kept)

        reason = _("Claude Code loads the first 200 lines or 25,000 characters")
        verdicts: Verdicts = {
            user: (LOADED,) * len(user.entries),
            index: up_to_line(index, max(kept, default=0), reason),
        }
        for topic in snapshot.of(self.name, Role.TOPIC):
            reason = _("Claude Code reads a topic file when it needs it")
            verdicts[topic] = all_of(topic, Fate.ON_DEMAND, reason)
        faults = garbled(snapshot.of(self.name))
        for document in snapshot.of(self.name):
            if not self._enabled and document is not user:
                verdicts[document] = all_of(document, Fate.INACTIVE, _("auto memory is turned off"))
            elif document in faults:
                verdicts[document] = all_of(document, Fate.IGNORED, faults[document])

        left_out = count_left_out(verdicts[index])
        by_size = len(kept) < min(LINES, len(lines))
        units = ends[-1] - 1 if ends else 0
        whole = "\n\n".join(filter(None, (instructions, text)))
        lined = Meter(self.name, "MEMORY.md", len(lines), LINES, Unit.LINES, whole, [index])
        sized = Meter(self.name, "size", units, UNITS, Unit.CHARS, whole, [index])
        meters = [
            lined._replace(left_out=0 if by_size else left_out),
            sized._replace(left_out=left_out if by_size else 0, note=_("unverified")),
        ]
        return Load(self.title, whole, meters, verdicts, faults)

    def follow_up(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        """A topic file that loses every entry is forgotten, and its index line with it."""
        removed = {i.entry.id: i.entry.source for i in intents if isinstance(i, Remove)}
        emptied = {
            source
            for source in set(removed.values())
            if self._is_topic(source)
            and {entry.id for entry in current(source).entries}
            == {e for e in removed if removed[e] == source}
        }
        result = [i for i in intents if not (isinstance(i, Remove) and i.entry.source in emptied)]
        result += [Rewrite(current(source), None) for source in emptied]
        deleted = {i.seen.source for i in result if isinstance(i, Rewrite) and i.text is None}
        folder = self._index.path.parent
        gone = {source.path for source in deleted if self._is_topic(source)}
        for entry in current(self._index).entries if gone else ():
            text = without_links(entry.text, lambda link: folder / link in gone)
            if text != entry.text and entry.id not in removed:
                result.append(Edit(entry, text) if text.strip() else Remove(entry))
        return result

    def transcripts(self) -> ClaudeTranscripts:
        return ClaudeTranscripts(self._project_folder(self.site.project))

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        hooks, servers = (
            self.site.project / n for n in (".claude/settings.local.json", ".mcp.json")
        )
        if user:
            hooks = self.home / "settings.json"
            servers = folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
        return [*launcher.grouped_hooks(hooks, _EVENTS), launcher.server(servers)]

    def _topic(self, path: Path) -> Source:
        return self.source(path, Scope.REPO, Role.TOPIC, boundary=self._boundary)

    def _is_topic(self, source: Source) -> bool:
        return (source.agent, source.role) == (self.name, Role.TOPIC)

    def _project_folder(self, folder: Path) -> Path:
        # JavaScript replaces each half of a surrogate pair.
        name = unicodedata.normalize("NFC", str(folder))
        slug = re.sub(r"[^a-zA-Z0-9]", lambda char: "-" * utf16_length(char[0]), name)
        projects = self.home / "projects"
        if len(slug) <= _SLUG_CHARS:
            return projects / slug
        matches = (
            Path(item) for item in listing(projects) if item.name.startswith(slug[:_SLUG_CHARS])
        )
        return next(matches, projects / slug[:_SLUG_CHARS])


def _settings(path: Path) -> dict[str, Any]:
    found = first_json(path)
    return found if isinstance(found, dict) else {}


def _memory_folder(settings: Mapping[str, Any]) -> Path | None:
    folder = settings.get("autoMemoryDirectory")
    usable = isinstance(folder, str) and folder and folder.isprintable()
    return Path(os.path.normpath(os.path.expanduser(str(folder)))) if usable else None


def _visible_lines(document: Document, *, frontmatter: bool) -> dict[int, str]:
    """The trimmed text without block comments, by line number in the file."""
    text = as_utf8(document)
    hidden = set() if frontmatter else set(range(1, frontmatter_lines(text) + 1))
    for block in blocks(text) if "<!--" in text else ():
        if block.shape is Shape.COMMENT:
            hidden.update(range(block.line, block.line + block.text.count("\n") + 1))
    lines = {n: line for n, line in enumerate(text.split("\n"), 1) if n not in hidden}
    filled = [number for number, line in lines.items() if line.strip()]
    if not filled:
        return {}
    lines[filled[0]] = lines[filled[0]].lstrip()
    lines[filled[-1]] = lines[filled[-1]].rstrip()
    return {number: line for number, line in lines.items() if filled[0] <= number <= filled[-1]}


AGENT = Claude
