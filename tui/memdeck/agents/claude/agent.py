"""Claude Code: its instruction files, the `MEMORY.md` index with its topics, and its subagents'."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from memdeck.agents import shells
from memdeck.agents.base import Agent
from memdeck.agents.claude.chain import Chain, Level
from memdeck.agents.claude.markup import read_markup
from memdeck.agents.claude.mistakes import find_mistakes
from memdeck.agents.claude.transcripts import ClaudeTranscripts
from memdeck.agents.indexes import LINES, Head, deleting_emptied
from memdeck.agents.load import Fate, Load, Meter, Verdict, as_utf8, joined
from memdeck.agents.mistakes import Mistake
from memdeck.agents.patches import Launcher, SettingsPatch
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import frontmatter_value, read_settings, strings, value_at
from memdeck.agents.site import Site, folder_from, slug
from memdeck.base import system
from memdeck.base.i18n import _
from memdeck.store import git, repository
from memdeck.store.document import Document, Role, Scope, Source
from memdeck.store.links import without_links
from memdeck.store.plan import Add, Edit, Intent, Move, MoveSection, Remove, Rewrite
from memdeck.store.reading import listing
from memdeck.store.shelf import Location, NestedFiles, Shelf, claim_on
from memdeck.store.snapshot import Snapshot

_INDEX = "MEMORY.md"
_OVERFLOW = "more-notes.md"
_OVERFLOW_LINE = (
    f"[More notes]({_OVERFLOW}) — older entries and links; search it if nothing here fits"
)
_SLUG_CHARS = 200
_MEMORY_OFF = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
_EVENTS = ("SessionStart", "UserPromptSubmit", "PreCompact", "SessionEnd")


class Claude(Agent):
    name = "claude"
    main_files = ("CLAUDE.md", ".claude/CLAUDE.md")
    follows_imports = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.home = folder_from("CLAUDE_CONFIG_DIR", site.home / ".claude")
        self.is_installed = os.path.isdir(self.depends_on(self.home))
        own = site.project / ".claude"
        files = (self.home / "settings.json", own / "settings.json", own / "settings.local.json")
        user, shared, local = (self.read_settings(file) for file in files)
        self._enabled = _is_memory_on([user, shared, local])
        self._excludes = [
            glob
            for layer in (user, shared, local)
            for glob in strings(layer.get("claudeMdExcludes"))
        ]

        # A clone can ship these settings, so a folder that they choose is treated like a link.
        moved_here = _memory_folder(shared | local)
        boundary = site.project if moved_here else None
        self._repository = _repository_of(site.project)
        self.roots = self.roots_of(self._repository)
        default = self.roots[self.name] / "memory"
        folder = moved_here or _memory_folder(user) or default
        self._user = self.source(self.home / "CLAUDE.md", Scope.GLOBAL, Role.MEMORY)
        self._index = self.source(folder / _INDEX, Scope.PROJECT, Role.MEMORY, boundary=boundary)
        self._topics = self._shelf(folder, Scope.REPO, boundary=boundary)
        in_project = {"boundary": site.project}
        self._subagents = [
            self._shelf(self.home / "agent-memory", Scope.GLOBAL),
            self._shelf(own / "agent-memory", Scope.REPO, private=False, **in_project),
            self._shelf(own / "agent-memory-local", Scope.REPO, **in_project),
        ]
        self.targets = {"global": self._user, "project": self._index}

    def locations(self) -> Iterator[Location]:
        yield from (self._user, self._index)
        yield from (self._topics, *self._subagents)
        for level in (*self._chain.user, *self._chain.project):
            yield from (*level.main, *level.local, *level.shared)
            yield from level.rules
        if self._nested:
            yield self._nested

    def roots_of(self, project: Path) -> dict[str, Path]:
        return {self.name: self._project_folder(project)}

    def instruct(self, prompt: Prompt) -> None:
        self._chain.send(prompt)
        if not self._nested:
            return
        for source in prompt.on(self._nested):
            prompt.pass_over(source, Fate.ON_DEMAND, _("it loads once a file beside it is read"))

    def load(self, snapshot: Snapshot) -> Load:
        prompt, index = self.instruction_prompt(snapshot), snapshot[self._index]
        topics = [s for s in snapshot.on(self._topics) if s.path != self._index.path]
        head = _head(index) if self._enabled else Head("", (), 0, 0, False)
        if self._enabled:
            text = head.text
            if not index.exists:
                text = _first_index(snapshot, topics, self._topics.folder)
            prompt.send(self._index, text, head.verdicts)
            named = _("Claude Code reads a topic file when it needs it")
            unnamed = _("the index does not name it, so the model has to search for it")
            for topic in topics:
                reason = named if topic.path.stem in text else unnamed
                prompt.pass_over(topic, Fate.ON_DEMAND, reason)
        else:
            for source in (self._index, *topics):
                prompt.pass_over(source, Fate.INACTIVE, _("auto memory is turned off"))
        whole = joined(prompt.parts)
        meters = head.meters(self.name, (_INDEX, "size"), whole, index)
        for shelf in self._subagents:
            for source in snapshot.on(shelf):
                meters += self._of_subagent(prompt, source, shelf.folder)
        return prompt.load(self.title, whole, meters)

    def rule_for_paths(self, name: str, globs: Sequence[str]) -> tuple[Path, str]:
        paths = "".join(f"  - {json.dumps(glob, ensure_ascii=False)}\n" for glob in globs)
        return self.site.project / f".claude/rules/{name}.md", f"---\npaths:\n{paths}---\n"

    def follow_up(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        """Unlink a deleted topic file in its index, and link the overflow file once it is used."""
        result = deleting_emptied(intents, current, lambda s: self.index_of(s) is not None)
        return [*result, *self._unlinking(current, result), *self._linking(current, result)]

    def _unlinking(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Iterator[Intent]:
        """Yield the changes that take the links to deleted files out of the indexes."""
        removed = {intent.entry.id for intent in intents if isinstance(intent, Remove)}
        deleted = [i.seen.source for i in intents if isinstance(i, Rewrite) and i.text is None]
        gone = {source.path for source in deleted}
        for index in self._indexes_of(deleted):
            if index.path in gone:
                continue
            for entry in current(index).entries:
                text = without_links(entry.text, partial(_is_among, gone, index.path.parent))
                if text != entry.text and entry.id not in removed:
                    yield Edit(entry, text) if text.strip() else Remove(entry)

    def _linking(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Iterator[Intent]:
        """Yield a link to each overflow file that gains entries and has none yet."""
        targets = [intent.target for intent in intents if isinstance(intent, Move | MoveSection)]
        for index in self._indexes_of(t for t in targets if t.path.name == _OVERFLOW):
            if f"({_OVERFLOW})" not in current(index).text:
                yield Add(index, _OVERFLOW_LINE)

    def _indexes_of(self, topics: Iterable[Source]) -> list[Source]:
        indexes = dict.fromkeys(map(self.index_of, topics))
        return [index for index in indexes if index]

    def overflow(self, source: Source) -> Source | None:
        if source.path.name != _INDEX:
            return None
        return claim_on([self._topics, *self._subagents], source.path.with_name(_OVERFLOW))

    def mistakes(self, snapshot: Snapshot) -> Iterator[Mistake]:
        levels = (*self._chain.user, *self._chain.project)
        return find_mistakes(self, snapshot, [shelf for level in levels for shelf in level.rules])

    def project_clashes(self) -> list[str]:
        folder = self._project_folder(self._repository)
        if self._index.path.parent.parent != folder:
            return []
        started = self.transcripts().folders_in(folder, 50)
        others = sorted(f for f in started if slug(f) == folder.name and f != self._repository)
        return [
            _(
                "Claude Code gives {other} the same memory folder. "
                "Rename one, or set autoMemoryDirectory.",
                other=other,
            )
            for other in others
            if os.path.isdir(other)
        ]

    def projects(self) -> Iterator[Path]:
        for folder in listing(self.home / "projects"):
            yield from self.transcripts().folders_in(Path(folder), 3)
        with suppress(ValueError):
            if isinstance(listed := read_settings(self.account_file).get("projects"), dict):
                yield from map(Path, listed)

    def transcripts(self) -> ClaudeTranscripts:
        return ClaudeTranscripts(self._project_folder)

    def server_tables(self) -> Iterator[tuple[Path, tuple[str, ...]]]:
        yield from super().server_tables()
        yield self.account_file, ("projects", str(self._repository), "mcpServers")

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        hooks, servers = self.home / "settings.json", self.account_file
        if not user:
            hooks = self.site.project / ".claude/settings.local.json"
            servers = self.site.project / ".mcp.json"
        return [
            *launcher.grouped_hooks(hooks, _EVENTS, shells.bash),
            launcher.server(servers, user=user),
        ]

    @cached_property
    def _chain(self) -> Chain:
        user = [Level.of_user(self, self._user, self.home / "rules")]
        if managed := system.machine_settings("claude-code", "ClaudeCode"):
            policy = self.instructions(managed / "CLAUDE.md", Scope.GLOBAL)
            user.insert(0, Level.of_user(self, policy, managed / ".claude/rules"))
        folders = (folder for folder in reversed(self.site.ancestors()) if folder.parent != folder)
        project = [self._level(folder) for folder in folders]
        return Chain(self, user, project, self._excludes, lambda: self._may_import_outside)

    def _level(self, folder: Path) -> Level:
        """Return a folder's files. Of the checkout around a worktree, only the local one loads."""
        level = Level.of_project(self, folder)
        is_around_worktree = (
            self.root.is_relative_to(self._repository)
            and folder.is_relative_to(self._repository)
            and not folder.is_relative_to(self.root)
        )
        return Level(local=level.local) if is_around_worktree else level

    @cached_property
    def _nested(self) -> Shelf | None:
        if self.site.project == self.site.home:
            return None  # Its subfolders are other projects.
        describe = partial(self.instructions, scope=Scope.REPO)
        return NestedFiles(self.site.project, describe, "CLAUDE.md", "CLAUDE.local.md")

    @cached_property
    def _may_import_outside(self) -> bool:
        """Whether the person has approved imports from outside the project.

        The file that says so is large and changes often, so it is read only for such an import.
        """
        project = value_at(self.read_settings(self.account_file), "projects", str(self._repository))
        return value_at(project, "hasClaudeMdExternalIncludesApproved") is True

    @property
    def account_file(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", self.site.home) / ".claude.json"

    def _of_subagent(self, prompt: Prompt, source: Source, folder: Path) -> list[Meter]:
        """Judge one file of a subagent's memory, and return its meter if it is the index."""
        subagent, *rest = source.path.relative_to(folder).parts
        on_demand = Verdict(Fate.ON_DEMAND, _("the subagent {name} reads it", name=subagent))
        if rest != [_INDEX]:
            prompt.pass_over(source, *on_demand)
            return []
        index = prompt.read(source)
        head = _head(index)
        prompt.judge(index, [on_demand if v.fate is Fate.LOADED else v for v in head.verdicts])
        by_lines, by_size = head.meters(self.name, (source.name, source.name), head.text, index)
        meter = by_size if head.is_cut_by_size else by_lines
        return [meter._replace(on_demand=True, note=_("unverified"))]

    def index_of(self, topic: Source) -> Source | None:
        if topic.path.name == _INDEX:
            return None
        for shelf in self._subagents:
            if shelf.claim(topic.path):
                return shelf.source(f"{topic.path.relative_to(shelf.folder).parts[0]}/{_INDEX}")
        return self._index if self._topics.claim(topic.path) else None

    def _shelf(self, folder: Path, scope: Scope, **traits: Any) -> Shelf:
        return Shelf(folder, partial(self.source, scope=scope, role=Role.TOPIC, **traits), depth=2)

    def _project_folder(self, folder: Path) -> Path:
        """Return Claude Code's own folder for a project. It cuts a long slug and adds a hash."""
        name, projects = slug(folder), self.home / "projects"
        if len(name) <= _SLUG_CHARS:
            return projects / name
        start = name[:_SLUG_CHARS]
        return next(
            (Path(p) for p in listing(projects) if p.name.startswith(start)), projects / start
        )


def _repository_of(project: Path) -> Path:
    """Return the folder by which Claude Code knows a project: the same for all of its worktrees."""
    if (root := git.root_of(project)) is None:
        return project
    own, common = repository.git_folders(root)
    if own == common:
        return root
    return common.parent if common.name == ".git" else common


def _is_memory_on(layers: Sequence[dict[str, Any]]) -> bool:
    """Tell whether auto memory is on. Later settings override earlier ones, and the shell."""
    enabled, switch = True, os.environ.get(_MEMORY_OFF)
    for layer in layers:
        enabled = layer.get("autoMemoryEnabled", enabled)
        if (value := value_at(layer, "env", _MEMORY_OFF)) is not None:
            switch = value
    return enabled is not False and str(switch).lower() not in ("1", "true")


def _memory_folder(settings: dict[str, Any]) -> Path | None:
    """Return the memory folder that some settings choose. Claude Code ignores a relative one."""
    folders = map(os.path.expanduser, strings(settings.get("autoMemoryDirectory")))
    return next((Path(os.path.normpath(f)) for f in folders if os.path.isabs(f)), None)


def _head(index: Document) -> Head:
    lines = read_markup(as_utf8(index), imports=False).lines
    return Head.of(index, lines, _("Claude Code loads the first 200 lines or 25,000 characters"))


def _first_index(snapshot: Snapshot, topics: Sequence[Source], folder: Path) -> str:
    """Return the index that Claude Code writes and sends when topic files have none."""
    lines = []
    for topic in sorted(topics, key=lambda source: snapshot[source].modified, reverse=True):
        if (document := snapshot[topic]).exists:
            link = f"- [{topic.path.stem}]({topic.path.relative_to(folder).as_posix()})"
            descriptions = strings(frontmatter_value(document.text, "description"))
            lines.append(" — ".join([link, *descriptions]))
    return "\n".join(lines[:LINES])


def _is_among(paths: set[Path], folder: Path, link: str) -> bool:
    return folder / link in paths


AGENT = Claude
