"""The files of a project's agents as they were at earlier times.

Git tells the past of a tracked file, and memdeck's history tells the rest. Before its first known
change, a file is taken to have been as that change found it.
"""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from pathlib import Path

from memdeck.agents.base import Agent
from memdeck.agents.load import Load
from memdeck.base.i18n import _
from memdeck.project.view import View
from memdeck.store import repository, versions
from memdeck.store.document import Document, Source
from memdeck.store.history import Change
from memdeck.store.plan import Action
from memdeck.store.reading import below, real_path
from memdeck.store.shelf import NestedFiles, Shelf
from memdeck.store.snapshot import Snapshot
from memdeck.store.versions import Content, PastRevision
from memdeck.text.encoding import decode

_LINKS_FOLLOWED = 8
_NOTHING = Content()


class Past:
    """The revisions of the files that some agents read, and a way to load each state."""

    def __init__(
        self,
        view: View,
        agents: Sequence[Agent],
        changes: Sequence[Change],
        former_files: Collection[Path],
        *,
        is_patient: bool,
    ) -> None:
        """`former_files` are paths that only an earlier version imported or linked to.

        With `is_patient`, git gets minutes to read a long history, and otherwise seconds.
        """
        self._view, self._agents, self._is_patient = view, agents, is_patient
        self._real_path = cache(real_path)
        self._place_of = cache(self._find_place)
        self._claim = cache(self._claim_on)
        self._parsed = lru_cache(maxsize=2048)(_document)
        # Files in subfolders load on demand, and so cost nothing at the start of a chat.
        shelves = [s for agent in agents for s in agent.shelves if not isinstance(s, NestedFiles)]
        shelves += [folder.shelf for a in agents if a.listing for folder in a.listing.folders]
        self._shelves = {shelf: real_path(shelf.folder) for shelf in shelves}
        self.today: dict[Path, Content] = dict.fromkeys(former_files, _NOTHING)
        """What is at each place now. A place is a path with the links in its folder followed."""
        self._documents_today: dict[Path, Document] = {}
        for agent in agents:
            self._add_files_of(agent)
        self.unknown_files: set[Path] = set()
        """Places that a loaded state asked for, and whose past was not looked up."""
        self.notices: list[str] = []
        self.revisions = self._find_revisions(changes, former_files)
        """Newest first."""

    def load(self, agent: Agent, contents: Mapping[Path, Content], at: float) -> Load:
        """Return what an agent would have received when the files held `contents`."""
        files = _PastFiles(self, contents)
        # An agent that is shown only as the fallback does not read other agents' files.
        borrows = any(source.borrowed for source in self._view.snapshot.sources[agent.name])
        sources = [source for source in agent.sources(files) if borrows or not source.borrowed]
        by_path = {source.path: files[source] for source in sources}
        connected, when = self._view.connected, datetime.fromtimestamp(at, UTC)
        snapshot = Snapshot(by_path, {agent.name: sources}, files.shelves, connected, when)
        return agent.load_with_listing(snapshot)

    # Places

    def _find_place(self, path: Path) -> Path:
        return self._real_path(path.parent) / path.name

    def follow(self, path: Path, contents: Mapping[Path, Content]) -> Path:
        """Return the place that a path led to, by the links in `contents`."""
        place = self._place_of(path)
        for _link in range(_LINKS_FOLLOWED):
            raw, is_link = contents.get(place, _NOTHING)
            if not is_link:
                break
            target = (raw or b"").decode(errors="replace").replace("\0", "")
            place = self._place_of(Path(os.path.normpath(place.parent / target)))
        if place not in contents and not self._is_on_a_shelf(place):
            self.unknown_files.add(place)
        return place

    def document(self, source: Source, content: Content) -> Document:
        return self._parsed(source, None if content.is_link else content.raw)

    def on_shelf(self, shelf: Shelf, contents: Mapping[Path, Content]) -> list[Source]:
        """Return the files that were on a shelf. Those that are still there keep their order."""
        if shelf not in self._shelves:
            return []
        # Today's files may be reached by a link to their folder, which a claim knows nothing of.
        today = self._view.snapshot.on(shelf)
        known = {self._place_of(source.path): source for source in today}
        found = [s for s in today if contents.get(self._place_of(s.path), _NOTHING) != _NOTHING]
        former = (p for p, content in contents.items() if p not in known and content != _NOTHING)
        claimed = [source for place in former if (source := self._claim(shelf, place))]
        if not claimed or shelf.as_listed:
            return [*found, *claimed]
        return sorted([*found, *claimed], key=lambda source: source.path.parts)

    def _claim_on(self, shelf: Shelf, place: Path) -> Source | None:
        rest = below(place, self._shelves[shelf])
        return shelf.claim(shelf.folder / rest) if rest else None

    def _is_on_a_shelf(self, place: Path) -> bool:
        return any(self._claim(shelf, place) for shelf in self._shelves)

    def _add_files_of(self, agent: Agent) -> None:
        snapshot = self._view.snapshot
        nested = (shelf for shelf in agent.shelves if isinstance(shelf, NestedFiles))
        on_demand = {source.path for shelf in nested for source in snapshot.on(shelf)}
        sent = self._view.loads[agent.name].texts_by_file()
        for source in snapshot.sources[agent.name]:
            if source.path in sent or source.path not in on_demand:
                place, real = self._place_of(source.path), self._real_path(source.path)
                if place != real:
                    self.today[place] = Content(str(real).encode(errors="replace"), is_link=True)
                document = snapshot[source]
                self.today[real] = Content(document.raw)
                moved = document.source._replace(path=real)
                self._documents_today[real] = Document(moved, document.raw, document.text)

    # Revisions

    def _find_revisions(
        self, changes: Sequence[Change], former_files: Collection[Path]
    ) -> list[PastRevision]:
        commits = self._commits()
        last_commits = {place: commit for commit in reversed(commits) for place in commit.after}
        # No agent reads these today, so nothing has read them from the disk either.
        for place in last_commits.keys() & former_files - self._documents_today.keys():
            self.today[place] = last_commits[place].after[place]

        def is_uncommitted(change: Change, document: Document) -> bool:
            place = document.source.path
            if (commit := last_commits.get(place)) is None:
                return True
            is_later = change.at >= commit.at and change.action != Action.CHECKOUT
            return is_later and not _is_same(Content(document.raw), commit.after[place])

        recorded = versions.recorded(changes, self._document_today, is_uncommitted)
        self._note_if_cut(recorded)
        unrecorded = self._unrecorded(last_commits, recorded.newest_first)
        revisions = [*recorded.newest_first, *unrecorded, *commits]
        for revision in revisions:
            for place in revision.after:
                self.today.setdefault(place, _NOTHING)
        # The sort is stable, so one file's revisions keep their order within a second.
        return sorted(revisions, key=lambda revision: -revision.at)

    def _document_today(self, path: Path) -> Document | None:
        place = self._real_path(path)
        if place in self._documents_today:
            return self._documents_today[place]
        source = next(filter(None, (self._claim(shelf, place) for shelf in self._shelves)), None)
        return Document(source._replace(path=place)) if source else None

    def _commits(self) -> list[PastRevision]:
        by_root: dict[Path, list[Path]] = defaultdict(list)
        root_of = cache(repository.root_of)
        for place in {*self.today, *self._shelves.values()}:
            if root := root_of(place.parent):
                by_root[root].append(place)
        commits: list[PastRevision] = []
        now = time.time()
        for root, places in sorted(by_root.items()):
            if found := repository.find(root):
                found = found._replace(is_patient=self._is_patient)
                try:
                    logged = versions.committed(found, places, self._is_wanted)
                except repository.GitError as error:
                    self.notices.append(str(error))
                else:
                    self._note_if_cut(logged)
                    commits += [c._replace(at=min(c.at, now)) for c in logged.newest_first]
        return commits

    def _is_wanted(self, place: Path) -> bool:
        return place in self.today or self._is_on_a_shelf(place)

    def _note_if_cut(self, revisions: versions.PastRevisions) -> None:
        notice = _("The oldest versions are not shown: they are too many, too large or missing.")
        if not revisions.is_complete and notice not in self.notices:
            self.notices.append(notice)

    def _unrecorded(
        self, last_commits: Mapping[Path, PastRevision], recorded: Sequence[PastRevision]
    ) -> list[PastRevision]:
        """Return the edits between each file's last commit and its first change in history."""
        first_changes = {place: change for change in recorded for place in change.before}
        edits = []
        for place, commit in last_commits.items():
            if change := first_changes.get(place):
                content, at = change.before[place], change.at
            else:
                content = self.today.get(place, _NOTHING)
                document = self._view.snapshot.by_path.get(place)
                at = document.modified if document and document.exists else time.time()
            if not _is_same(content, commit.after[place]):
                at = min(max(at, commit.at), time.time())
                edits.append(PastRevision(at, None, {place: commit.after[place]}, {place: content}))
        return edits


class _PastFiles:
    """What an agent sees of the disk at an earlier time. Nothing is read from the real one."""

    def __init__(self, past: Past, contents: Mapping[Path, Content]) -> None:
        self._past, self._contents = past, contents
        self._documents: dict[Path, Document] = {}
        self.shelves: dict[Shelf, Sequence[Source]] = {}

    def __getitem__(self, source: Source) -> Document:
        place = self._past.follow(source.path, self._contents)
        if place not in self._documents:
            content = self._contents.get(place, _NOTHING)
            self._documents[place] = self._past.document(source, content)
        return self._documents[place]

    def on(self, shelf: Shelf) -> Sequence[Source]:
        if shelf not in self.shelves:
            self.shelves[shelf] = self._past.on_shelf(shelf, self._contents)
        return self.shelves[shelf]


def _document(source: Source, raw: bytes | None) -> Document:
    if raw is None:
        return Document(source)
    try:
        return Document(source, raw, *decode(raw))
    except ValueError:
        return Document(source, error=_("not a text file"))


def _is_same(on_disk: Content, in_git: Content) -> bool:
    """Compare a file with its commit. Git may change line ends, and a link can be spelled anew."""
    if on_disk.is_link or in_git.is_link:
        return on_disk.is_link == in_git.is_link
    if on_disk.raw is None or in_git.raw is None:
        return on_disk.raw == in_git.raw
    return on_disk.raw.replace(b"\r\n", b"\n") == in_git.raw.replace(b"\r\n", b"\n")
