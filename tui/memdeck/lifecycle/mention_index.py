"""A cache of mentions, so that a prompt need not read a large folder of notes.

It only ranks: what a chat receives is read from the files. It holds checksums in place of terms,
and may be deleted at any time.
"""

import os
import sqlite3
import time
from array import array
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path
from zlib import crc32

from memdeck.lifecycle.mentions import Mentions, mentions
from memdeck.store.document import Source
from memdeck.store.reading import listing, modified, stamp
from memdeck.store.settings import Folders
from memdeck.text.digest import digest

# Raise it when the tables change, or the way that text is split into terms.
_FORMAT = 1
_WORTH_IT_BYTES = 50_000
_FOLDERS_KEPT = 20
# A file that has only just changed could change again within one tick of its clock.
_SETTLED_SECONDS = 2
# The person is waiting. The next prompt goes on where this one stopped.
_BUILDING_SECONDS = 1.5
_LOCK_SECONDS = 0.1
_TABLES = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, version TEXT UNIQUE, size INTEGER);
    CREATE TABLE IF NOT EXISTS places (
        file INTEGER, term INTEGER, places BLOB, PRIMARY KEY (file, term)
    ) WITHOUT ROWID;
"""


def mentions_in(
    folders: Folders,
    sources: Sequence[Source],
    wanted: Collection[str],
    text_of: Callable[[Source], str],
) -> dict[Source, Mentions]:
    """For files of one folder. Whatever the index cannot answer is read."""
    known: dict[Source, Mentions] = {}
    if sum(map(_size, sources)) > _WORTH_IT_BYTES:
        file = _folder(folders) / f"{digest(_FORMAT, sources[0].path.parent)}.db"
        try:
            with closing(_open(file)) as db:
                known = _look_up(db, _updated(db, sources, text_of), wanted)
        except (OSError, sqlite3.Error, ValueError, TypeError) as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                _delete(file)
    return {source: known.get(source) or mentions(text_of(source), wanted) for source in sources}


def erase(folders: Folders) -> None:
    for item in listing(_folder(folders)):
        _delete(item)


def _folder(folders: Folders) -> Path:
    return folders.state / "index"


def _open(file: Path) -> sqlite3.Connection:
    if not file.exists():
        for folder in (file.parent.parent, file.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in sorted(listing(file.parent), key=modified)[:-_FOLDERS_KEPT]:
            _delete(old)
    return sqlite3.connect(file, timeout=_LOCK_SECONDS)


def _updated(
    db: sqlite3.Connection, sources: Sequence[Source], text_of: Callable[[Source], str]
) -> dict[str, Source]:
    """The files by their versions. Rows for any other version go, and missing ones are added."""
    db.executescript(_TABLES)
    versions = {digest(source.path.name, stamp(source.path)): source for source in sources}
    indexed = dict(db.execute("SELECT version, id FROM files"))
    deadline = time.monotonic() + _BUILDING_SECONDS
    with db:
        for version in indexed.keys() - versions.keys():
            db.execute("DELETE FROM places WHERE file = ?", (indexed[version],))
            db.execute("DELETE FROM files WHERE id = ?", (indexed[version],))
        for version, source in versions.items():
            if version in indexed or time.monotonic() > deadline:
                continue
            if abs(time.time() - modified(source.path)) > _SETTLED_SECONDS:
                size, places = mentions(text_of(source))
                file = db.execute(
                    "INSERT INTO files VALUES (NULL, ?, ?)", (version, size)
                ).lastrowid
                rows = ((file, _checksum(t), array("I", p).tobytes()) for t, p in places.items())
                db.executemany("INSERT OR IGNORE INTO places VALUES (?, ?, ?)", sorted(rows))
    return versions


def _look_up(
    db: sqlite3.Connection, versions: dict[str, Source], wanted: Collection[str]
) -> dict[Source, Mentions]:
    terms = {_checksum(term): term for term in wanted}
    rows = db.execute(
        "SELECT version, size, term, places FROM files LEFT JOIN places"
        f" ON file = id AND term IN ({', '.join(map(str, terms))})"
    )
    found: dict[str, tuple[int, dict[str, Sequence[int]]]] = {}
    for version, size, term, places in rows:
        _size, by_term = found.setdefault(version, (int(size), {}))
        if term is not None:
            by_term[terms[term]] = array("I", places)
    return {source: Mentions(*found[v]) for v, source in versions.items() if v in found}


def _checksum(term: str) -> int:
    return crc32(term.encode(errors="surrogatepass"))


def _size(source: Source) -> int:
    try:
        return os.path.getsize(source.path)
    except OSError:
        return 0


def _delete(file: os.PathLike[str]) -> None:
    with suppress(OSError):
        os.unlink(file)
