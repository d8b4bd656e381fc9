"""The lines in which a file mentions each term, and an index of them for large folders.

The index is a cache that only serves ranking: what a chat receives is read from the files. It
holds checksums in place of terms, and may be deleted at any time.
"""

import os
import re
import sqlite3
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from memdeck.store.document import Source
from memdeck.store.reading import listing, modified, stamp
from memdeck.store.settings import Folders
from memdeck.text.digest import digest
from memdeck.text.terms import narrow, terms

_HEADING = re.compile(r"#|(?:name|description|title):")
_MENTIONS_PER_HEADING = 4

# Raise it when the tables change, or the way that text is split into terms.
_INDEX_FORMAT = 2
_INDEXED_FROM_BYTES = 20_000
_INDEXES_KEPT = 20
# A file that has only just changed could change again within one tick of its clock.
_SETTLED_SECONDS = 2
# The person is waiting. The next prompt goes on where this one stopped.
_BUILDING_SECONDS = 1.5
_LOCK_SECONDS = 0.1
_TABLES = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, version TEXT UNIQUE, size INTEGER);
    CREATE TABLE IF NOT EXISTS mentions (
        file INTEGER, term INTEGER, lines BLOB, PRIMARY KEY (file, term)
    ) WITHOUT ROWID;
"""


class Mentions(NamedTuple):
    """All that ranking needs to know of one file."""

    size: int
    """The file's length in characters, or 0 if it is blank."""
    lines: Mapping[str, Sequence[int]]
    """The lines that hold each term, counted from 0. A heading is listed several times."""


def mentions(text: str, wanted: Collection[str] | None = None) -> Mentions:
    """Find the wanted terms in a text or, without `wanted`, all its terms."""
    lines = text.split("\n")
    candidates = range(len(lines)) if wanted is None else _lines_that_may_hold(wanted, text)
    found: dict[str, list[int]] = defaultdict(list)
    for number in candidates:
        times = _MENTIONS_PER_HEADING if _HEADING.match(lines[number]) else 1
        for term in set(terms(lines[number])):
            if wanted is None or term in wanted:
                found[term] += [number] * times
    return Mentions(len(text) if text.strip() else 0, dict(found))


def _lines_that_may_hold(wanted: Collection[str], text: str) -> Iterator[int]:
    """Yield the lines that are worth splitting into terms, which is the slow part."""
    folded = narrow(text).casefold()
    # Stemming may have changed a term's last letter.
    starts = [term[:-1] if len(term) > 3 else term for term in wanted]
    present = [start for start in starts if start in folded]
    for number, line in enumerate(folded.split("\n") if present else []):
        if any(start in line for start in present):
            yield number


def mentions_in_folder(
    folders: Folders,
    folder: Path,
    sources: Sequence[Source],
    wanted: Collection[str],
    text_of: Callable[[Source], str],
) -> dict[Source, Mentions]:
    """Return the mentions of a folder's files. A file that the index lacks is read."""
    indexed: dict[Source, Mentions] = {}
    if sum(map(_size, sources)) > _INDEXED_FROM_BYTES:
        index = _index_folder(folders) / f"{digest(_INDEX_FORMAT, folder)}.db"
        try:
            with closing(_open(index)) as db:
                versions = {digest(source.path, stamp(source.path)): source for source in sources}
                _update(db, versions, text_of)
                indexed = _look_up(db, versions, wanted)
        except (OSError, sqlite3.Error, ValueError, TypeError) as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                _delete(index)
    return {source: indexed.get(source) or mentions(text_of(source), wanted) for source in sources}


def erase_indexes(folders: Folders) -> None:
    for index in listing(_index_folder(folders)):
        _delete(index)


def _index_folder(folders: Folders) -> Path:
    return folders.state / "index"


def _open(index: Path) -> sqlite3.Connection:
    if not index.exists():
        for folder in (index.parent.parent, index.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in sorted(listing(index.parent), key=modified)[:-_INDEXES_KEPT]:
            _delete(old)
    return sqlite3.connect(index, timeout=_LOCK_SECONDS)


def _update(
    db: sqlite3.Connection, versions: Mapping[str, Source], text_of: Callable[[Source], str]
) -> None:
    """Delete the rows of outdated versions, and add missing ones while there is time."""
    db.executescript(_TABLES)
    indexed = dict(db.execute("SELECT version, id FROM files"))
    deadline = time.monotonic() + _BUILDING_SECONDS
    with db:
        for version in indexed.keys() - versions.keys():
            db.execute("DELETE FROM mentions WHERE file = ?", (indexed[version],))
            db.execute("DELETE FROM files WHERE id = ?", (indexed[version],))
        for version, source in versions.items():
            if version in indexed or time.monotonic() > deadline:
                continue
            if abs(time.time() - modified(source.path)) > _SETTLED_SECONDS:
                _insert(db, version, mentions(text_of(source)))


def _insert(db: sqlite3.Connection, version: str, found: Mentions) -> None:
    file_id = db.execute("INSERT INTO files VALUES (NULL, ?, ?)", (version, found.size)).lastrowid
    rows = [
        (file_id, _checksum(term), array("I", lines).tobytes())
        for term, lines in found.lines.items()
    ]
    db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", sorted(rows))


def _look_up(
    db: sqlite3.Connection, versions: Mapping[str, Source], wanted: Collection[str]
) -> dict[Source, Mentions]:
    by_checksum = {_checksum(term): term for term in wanted}
    rows = db.execute(
        "SELECT version, size, term, lines FROM files LEFT JOIN mentions"
        f" ON file = id AND term IN ({', '.join(map(str, by_checksum))})"
    )
    sizes: dict[str, int] = {}
    lines: dict[str, dict[str, Sequence[int]]] = defaultdict(dict)
    for version, size, checksum, packed in rows:
        sizes[version] = int(size)
        if checksum is not None:
            lines[version][by_checksum[checksum]] = array("I", packed)
    return {
        source: Mentions(sizes[version], lines[version])
        for version, source in versions.items()
        if version in sizes
    }


def _checksum(term: str) -> int:
    return crc32(term.encode(errors="surrogatepass"))


def _size(source: Source) -> int:
    try:
        return os.path.getsize(source.path)
    except OSError:
        return 0


def _delete(index: os.PathLike[str]) -> None:
    with suppress(OSError):
        os.unlink(index)
