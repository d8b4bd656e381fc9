"""memdeck's own lifecycle tree: user, repo and session files, and their archives."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.agents.base import Agent
from memdeck.agents.hooks import Cap
from memdeck.agents.load import Fate, Load, Meter, Unit, all_of, count_left_out
from memdeck.agents.memories.folders import TreeFolders, roots_of, safe_name
from memdeck.agents.memories.opening import USER_LINES, opening
from memdeck.agents.parts import (
    family,
    first_part,
    into_parts_with_room,
    line_meters,
)
from memdeck.agents.registry import REGISTRY, TREE
from memdeck.agents.site import Site
from memdeck.base.i18n import _
from memdeck.store.document import Document, Role, Scope, Source
from memdeck.store.shelf import Location
from memdeck.store.snapshot import Snapshot

if TYPE_CHECKING:
    from memdeck.store.plan import Intent

DEVIATIONS = "skill-deviations"


class Memories(Agent):
    name = TREE

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._archives: dict[Path, Source] = {}
        folders = TreeFolders(site)
        self.roots = folders.roots
        self.user, self.repo, self.session = folders.user, folders.repo, folders.session
        self.tiers = [self.user, self.repo, self.session]
        self.archive, self.private_archive = folders.archive, folders.private_archive
        self._global_archive = folders.global_archive
        preferences, notes = (
            self.user.source("preferences.md"),
            self.repo.source("general-notes.md"),
        )
        self.targets = {
            "global": preferences,
            "user": preferences,
            "project": notes,
            "repo": notes,
            "session": self.session.source("notes.md"),
        }

    def locations(self) -> list[Location]:
        archives = [self.archive, self._global_archive, self.private_archive]
        return [*self.tiers, *archives]

    def roots_of(self, project: Path) -> dict[str, Path]:
        return roots_of(self.site, project)

    def load(self, snapshot: Snapshot) -> Load:
        cap = _tightest_cap(snapshot.connected)
        start = opening(snapshot, cap)
        left_out = count_left_out(*start.verdicts.values())
        user = snapshot.of(self.name, Role.MEMORY)
        pool = Meter(self.name, "user", start.user_lines, USER_LINES, Unit.LINES, start.text, user)
        meters = [pool._replace(left_out=left_out)]
        if cap:
            meters.append(
                pool._replace(
                    name="hook", used=cap.measure(start.text), limit=cap.room, unit=cap.unit
                )
            )
        verdicts = dict(start.verdicts)
        reasons = {
            Role.TOPIC: (Fate.ON_DEMAND, _("PREFETCH brings this file in when it is relevant")),
            Role.SESSION: (Fate.ON_DEMAND, _("a chat's working notes, read by EXTRACT")),
            Role.ARCHIVE: (Fate.INACTIVE, _("it is archived")),
        }
        for source in snapshot.sources[self.name]:
            document = snapshot[source]
            if document not in verdicts and source.role in reasons:
                verdicts[document] = all_of(document, *reasons[source.role])
        meters += line_meters(snapshot.sources[self.name], snapshot.__getitem__)
        return Load(self.title, start.text, meters, verdicts, {})

    def has_memory(self, existing: Sequence[Source]) -> bool:
        return False

    def is_in_use(self, existing: Sequence[Source]) -> bool:
        return True

    def checked_in_tree(self) -> Path | None:
        """Return the project's `memories/` folder, if it looks like a tree and none is in use."""
        folder = self.site.project / "memories"
        if self.site.settings.memories or os.path.isdir(self.repo.folder):
            return None
        has_notes = any(self.repo.paths_in(folder / tier) for tier in ("repo", "session"))
        return folder if has_notes else None

    def archive_for(self, source: Source) -> Source:
        """Return a file's archive. Private text never goes to one that git may track."""
        # The answer is cached, because the checks ask once for every entry of every problem.
        if source.path not in self._archives:
            self._archives[source.path] = self._archive_for(source)
        return self._archives[source.path]

    def _archive_for(self, source: Source) -> Source:
        if not source.private and not source.git_ignored:
            return self.archive.source(f"{family(source)}.md")
        shelf = self._global_archive if source.scope is Scope.GLOBAL else self.private_archive
        return shelf.source(f"{source.agent}-{safe_name(source.path.stem)}.md")

    def user_file(self, snapshot: Snapshot, name: str) -> Source:
        """Return the existing user file of this name, wherever it is, or else a new one."""
        for document in snapshot.of(self.name, Role.MEMORY):
            if document.source.path.name == name:
                return document.source
        return self.user.source(name)

    def topic_file(self, snapshot: Snapshot, topic: str) -> Source:
        """Return `topic.md`, `topic-notes.md` or another `topic-*.md`, or else a new file."""
        topic = safe_name(topic.removesuffix(".md"))
        wanted = topic.casefold()
        files: dict[str, Source] = {}
        for document in snapshot.of(self.name, Role.TOPIC):
            files.setdefault(family(document.source).casefold(), first_part(document.source))
        longer = (name for name in files if name.startswith(f"{wanted}-") and name != DEVIATIONS)
        for name in (wanted, f"{wanted}-notes", *longer):
            if name in files:
                return files[name]
        return self.repo.source(f"{topic.removesuffix('-notes')}-notes.md")

    def follow_up(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        return into_parts_with_room(self.name, current, intents)


def _tightest_cap(connected: Sequence[str]) -> Cap | None:
    """Return the smallest cap among the agents whose hooks send this tree."""
    caps = (REGISTRY[name].hooks().cap for name in connected)
    return min(caps, key=lambda cap: cap.chinese_chars, default=None)


AGENT = Memories
