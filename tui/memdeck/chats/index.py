"""The index of a project's chats: a cache that may be deleted at any time.

It holds a summary of each chat, which has no text, and the text of the failures that are shown.
"""

import json
import os
import shutil
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.transcripts import Chat
from memdeck.base import jobs
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.chats.reading import ProjectChats
from memdeck.chats.summaries import Occurrence, Resumption, Summarizer, Summary
from memdeck.store.settings import Folders
from memdeck.text.digest import digest
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask_commands

# Raise it when the tables change, or the way that a chat is summarised.
_FORMAT = 6
_LOCK_SECONDS = 5
_SHOWN_CHARS = 200
_MASKED_CHARS = 5000
_RECORDS_OF_AN_EXAMPLE = 2000
_TABLES = f"""
    DROP TABLE IF EXISTS chats;
    DROP TABLE IF EXISTS examples;
    CREATE TABLE chats (name TEXT PRIMARY KEY, body TEXT, keys BLOB);
    CREATE TABLE examples (signature INTEGER PRIMARY KEY, origin TEXT, body TEXT);
    PRAGMA user_version = {_FORMAT};
"""


class Version(NamedTuple):
    """What tells whether a chat has grown, or has been replaced."""

    modified: float
    size: int = 0
    inode: int = 0


class IndexedChat(NamedTuple):
    name: str
    """Its name in the index."""
    agent: str
    id: str
    parent: str
    is_subagent: bool
    folder: str
    version: Version
    summary: Summary


class Example(NamedTuple):
    """One failed run as it is shown: masked, and on one line each."""

    error: str
    command: str
    worked: str


class ChatIndex:
    """Stores the summaries. What it cannot store is read again, and `notices` says why."""

    def __init__(
        self, folders: Folders, project: Path, notices: set[str], *, remember: bool
    ) -> None:
        """Without `remember`, nothing is stored."""
        self._remember = remember
        self.path = _folder(folders) / f"{digest(project)}.db"
        self._notices = notices
        self._chats: ProjectChats | None = None
        self._listed: dict[str, Chat] = {}

    def stored(self) -> list[IndexedChat]:
        """Return the chats as they were last read, without looking at any."""
        found = []
        if self.path.exists():
            with self._connection() as db:
                found = [_from_row(*row) for row in db.execute("SELECT * FROM chats")]
        return found

    def updated(self, chats: ProjectChats, since: float = 0) -> list[IndexedChat]:
        """Read what is new in the chats that changed since then, and return those chats."""
        self._chats = chats
        known = {indexed.name: indexed for indexed in self.stored()}
        unchanged = _Unchanged(known)
        chats.recall_with(unchanged.chat_in)
        self._listed = {_name(chat): chat for chat in chats.all(since)}
        versions = {
            name: known[name].version if name in unchanged.names else _version(chat)
            for name, chat in self._listed.items()
        }
        changed = [n for n in versions if n not in known or known[n].version != versions[n]]
        total, done = sum(versions[name].size + 1 for name in changed), 0
        for name in changed:
            size = versions[name].size + 1
            span = (done / total, size / total)
            known[name] = self._read(chats, name, versions[name], known.get(name), span)
            # Each chat is stored at once, so that a reading that is stopped goes on from there.
            self._write("REPLACE INTO chats VALUES (?, ?, ?)", [_as_row(known[name])])
            done += size
        if not since:
            gone = [(name,) for name in known if name not in versions]
            self._write("DELETE FROM chats WHERE name = ?", gone)
        return [known[name] for name in versions]

    def examples(
        self, wanted: Collection[tuple[str, Occurrence]], *, drop_others: bool
    ) -> Mapping[int, Example]:
        """Return the text of these chats' errors, by signature.

        After `updated`, each is read from its chat. Before that, any stored example will do.
        """
        stored: dict[int, tuple[str, Example]] = {}
        if self.path.exists():
            with self._connection() as db:
                for signature, origin, body in db.execute("SELECT * FROM examples"):
                    stored[signature] = (origin, Example(*json.loads(body)))
        signatures = {occurrence.signature for _chat, occurrence in wanted}
        for chat, occurrence in wanted:
            signature, origin = occurrence.signature, digest(chat, occurrence.at, occurrence.fix)
            if self._chats and (signature not in stored or stored[signature][0] != origin):
                example = self._example(self._chats, chat, occurrence)
                stored[signature] = (origin, example)
                row = (signature, origin, json.dumps(example))
                self._write("REPLACE INTO examples VALUES (?, ?, ?)", [row])
        if drop_others:
            others = [(signature,) for signature in stored if signature not in signatures]
            self._write("DELETE FROM examples WHERE signature = ?", others)
        return {key: example for key, (_origin, example) in stored.items() if example.error}

    def _write(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        if self._remember and (rows := list(rows)):
            with self._connection() as db:
                db.executemany(statement, rows)

    def _read(
        self,
        chats: ProjectChats,
        name: str,
        version: Version,
        earlier: IndexedChat | None,
        span: tuple[float, float],
    ) -> IndexedChat:
        """Read one chat. `span` is where its share of the job starts, and how large that is."""
        chat, summary = self._listed[name], Summary()
        if earlier and _has_only_grown(earlier.version, version):
            summary = earlier.summary
        summarizer = Summarizer(chat, summary)
        summarizer.cursor.progress = lambda share: jobs.report(span[0] + share * span[1])
        jobs.report(span[0])
        try:
            for _run in summarizer.read(chats.raw_events(chat, summarizer.cursor)):
                pass
            summary = summarizer.summary()
        except jobs.StoppedError:
            raise
        except MemdeckError:
            summary, version = Summary(is_damaged=True), Version(0)  # It is tried again next time.
        folder = str(chat.folder or "")
        return IndexedChat(
            name, chat.agent, chat.id, chat.parent, chat.is_subagent, folder, version, summary
        )

    def _example(self, chats: ProjectChats, name: str, wanted: Occurrence) -> Example:
        """Read a failed run again. The example is empty if it has gone, or was purged."""
        chat = self._listed[name]
        summarizer = Summarizer(chat, Summary(resumption=Resumption(wanted.position)))
        summarizer.cursor.limit = _RECORDS_OF_AN_EXAMPLE
        with suppress(MemdeckError):
            for run in summarizer.read(chats.raw_events(chat, summarizer.cursor)):
                if wanted.signature in run.errors and (run.at or wanted.at) == wanted.at:
                    texts = (run.errors[wanted.signature], run.command, run.worked)
                    if not any(chats.was_purged(text, wanted.at) for text in texts):
                        return Example(*map(_shown, texts))
                    break
        return Example("", "", "")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """Yield a transaction. An error ends it quietly, and deletes an index that is damaged."""
        try:
            db = self._open()
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
            db = sqlite3.connect(":memory:")
            db.executescript(_TABLES)
        try:
            with closing(db), db:
                yield db
        except (sqlite3.Error, ValueError, TypeError) as error:
            self._give_up(error)

    def _open(self) -> sqlite3.Connection:
        if not self.path.exists():
            for folder in (self.path.parent.parent, self.path.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
        db = sqlite3.connect(self.path, timeout=_LOCK_SECONDS)
        try:
            db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;")
            if db.execute("PRAGMA user_version").fetchone() != (_FORMAT,):
                db.executescript(f"BEGIN IMMEDIATE; {_TABLES} COMMIT;")
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _give_up(self, error: Exception) -> None:
        if isinstance(error, OSError | sqlite3.OperationalError):
            cause = getattr(error, "strerror", None) or error
            self._notices.add(_("Cannot use {file}: {cause}", file=self.path, cause=cause))
        else:
            with suppress(OSError):
                self.path.unlink()


class _Unchanged:
    """Recognises the files that are as they were when the index read them."""

    def __init__(self, known: Mapping[str, IndexedChat]) -> None:
        self._known = known
        self._folder_named = cache(Path)
        self.names: set[str] = set()

    def chat_in(self, path: Path) -> Chat | None:
        indexed = self._known.get(digest(path))
        if indexed is None or indexed.version != _version_of_file(path):
            return None
        self.names.add(indexed.name)
        folder = self._folder_named(indexed.folder) if indexed.folder else None
        return Chat(
            indexed.id,
            path,
            indexed.version.modified,
            folder,
            indexed.is_subagent,
            agent=indexed.agent,
            parent=indexed.parent,
        )


def erase_chat_indexes(folders: Folders) -> None:
    shutil.rmtree(_folder(folders), ignore_errors=True)


def _folder(folders: Folders) -> Path:
    return folders.state / "chats"


def _name(chat: Chat) -> str:
    return digest(chat.path, chat.id) if chat.shares_path else digest(chat.path)


def _version(chat: Chat) -> Version:
    of_file = None if chat.shares_path else _version_of_file(chat.path)
    return of_file or Version(chat.modified)


def _version_of_file(path: Path) -> Version | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Version(status.st_mtime, status.st_size, status.st_ino)


def _has_only_grown(old: Version, new: Version) -> bool:
    return old.inode == new.inode and (new.size > old.size or not new.size)


def _shown(text: str) -> str:
    # Masking comes first, because a cut could part a password from the word that announces it.
    masked = mask_commands(text[:_MASKED_CHARS].encode(errors="replace").decode())
    return excerpt(masked, _SHOWN_CHARS)


def _as_row(chat: IndexedChat) -> Sequence[object]:
    identity = [chat.agent, chat.id, chat.parent, chat.is_subagent, chat.folder]
    return chat.name, json.dumps([*identity, chat.version, chat.summary[:-1]]), chat.summary.keys


def _from_row(name: str, body: str, keys: bytes) -> IndexedChat:
    agent, chat_id, parent, is_subagent, folder, version, facts = json.loads(body)
    began, ended, first, cached, was_cut, is_damaged, resumption, occurrences = facts
    summary = Summary(
        began,
        ended,
        first,
        cached,
        was_cut,
        is_damaged,
        Resumption(*resumption),
        tuple(Occurrence(*each) for each in occurrences),
        memoryview(keys).cast("I").tobytes(),  # It raises unless they are whole keys.
    )
    return IndexedChat(
        name, agent, chat_id, parent, is_subagent, folder, Version(*version), summary
    )
