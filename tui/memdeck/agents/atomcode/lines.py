"""One line of `memory.md`, as AtomCode 5.2 reads and writes it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from memdeck.base.i18n import _, later
from memdeck.store.document import Marks

MARKER = "<!-- atomcode-memory:"
# Unicode's White_Space. `str.strip` would also take U+001C to U+001F.
SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
_TIMES = ("created_at", "updated_at", "expires_at")
_LABELS = {"topic": 128, "source": 512}
_KEYS = ("id", *_TIMES, *_LABELS, "status", "pinned")
_ID = re.compile(r"[A-Za-z0-9_.-]{1,96}")
_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d):([0-5]\d|60)(\.\d+)?([Zz]|[+-]\d\d:[0-5]\d)", re.ASCII
)


class Line(NamedTuple):
    """A bullet's text and metadata, or the fault that makes AtomCode discard its file."""

    text: str
    metadata: Mapping[str, Any] | None = None
    fault: str | None = None

    @property
    def id(self) -> str:
        return self.metadata["id"] if self.metadata else legacy_id(self.text)

    @property
    def marks(self) -> Marks:
        if not self.metadata:
            return Marks()
        retired = self.metadata.get("status", "active") != "active"
        expires = parse_time(self.metadata.get("expires_at"))
        return Marks(self.metadata.get("pinned", False), retired, expires)


def parse(line: str) -> Line | None:
    """Return the entry on a line, or `None` if AtomCode sees none there."""
    line = line.strip(SPACE)
    if MARKER in line:
        return _parse_managed(line)
    return Line(line[2:].strip(SPACE)) if line.startswith("- ") else None


def faults(lines: Sequence[tuple[int, Line]], *, ids: bool = True) -> Iterator[tuple[int, str]]:
    """Yield the number of each line that makes AtomCode discard the file, and the cause."""
    # A plain line's id is a hash, worth computing only if a line could clash with it.
    has_legacy_ids = any(line.metadata and line.id.startswith("legacy-") for _number, line in lines)
    managed_by_id: dict[str, bool] = {}
    for number, line in lines:
        if line.fault:
            yield number, _(line.fault)
        elif ids and (line.metadata or has_legacy_ids):
            if line.id in managed_by_id and (line.metadata or managed_by_id[line.id]):
                yield number, _("an id is used twice")
            managed_by_id.setdefault(line.id, bool(line.metadata))


def render(text: str, metadata: Mapping[str, Any]) -> str:
    """Return a bullet with its metadata, byte for byte as AtomCode writes it."""
    full = {"status": "active", "pinned": False, **metadata}
    ordered = {key: full[key] for key in _KEYS if full.get(key) is not None}
    body = json.dumps(ordered, ensure_ascii=False, separators=(",", ":"))
    body = body.replace("<", "\\u003c").replace(">", "\\u003e")
    return f"{'- ' if full['status'] == 'active' else '> - '}{text} {MARKER}v1 {body} -->"


def legacy_id(text: str) -> str:
    """Return the id that AtomCode gives a bullet without metadata."""
    return "legacy-" + sha256(text.encode(errors="surrogateescape")).hexdigest()


def parse_time(value: object) -> datetime | None:
    if not isinstance(value, str) or not (found := _TIME.fullmatch(value)):
        return None
    day, minute, second, fraction, zone = found.groups("")
    try:
        return datetime.fromisoformat(f"{day}T{minute}:{min(second, '59')}{fraction}{zone.upper()}")
    except ValueError:
        return None


def format_time(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@lru_cache(maxsize=2048)
def _parse_managed(line: str) -> Line:
    head, _marker, tail = line.rpartition(MARKER)
    head = head.rstrip(SPACE)
    bullet = next((bullet for bullet in ("- ", "> - ") if head.startswith(bullet)), None)
    if bullet is None:
        return Line(line, fault=later("metadata is not on a bullet"))
    text = head.removeprefix(bullet).strip(SPACE)
    # What a repair keeps of a broken line: everything outside the comment.
    before, _marker, comment = line.removeprefix(bullet).partition(MARKER)
    after = comment.rpartition("-->")[2] if "-->" in comment else ""
    salvage = f"{before.strip()} {after.strip()}".strip()
    if not (tail.startswith("v1 ") and tail[3:].endswith(" -->")):
        return Line(salvage or line, fault=later("metadata of an unknown version or shape"))
    try:
        metadata = json.loads(tail[3:-4], object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        return Line(salvage or line, fault=later("metadata is not valid JSON"))
    if "\r" in text or MARKER in text or not _is_valid(metadata):
        return Line(salvage or line, fault=later("metadata has an unknown key or a bad value"))
    return Line(text, metadata)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("repeated key")
    return table


def _is_valid(metadata: object) -> bool:
    if not isinstance(metadata, dict) or not metadata.keys() <= set(_KEYS):
        return False
    get = metadata.get
    return (
        isinstance(get("id"), str)
        and _ID.fullmatch(metadata["id"]) is not None
        and all(get(key) is None or parse_time(get(key)) for key in _TIMES)
        and all(get(key) is None or _is_label(get(key), most) for key, most in _LABELS.items())
        and get("status", "active") in ("active", "outdated", "deprecated")
        and isinstance(get("pinned", False), bool)
    )


def _is_label(value: object, most: int) -> bool:
    if not isinstance(value, str):
        return False
    label = value.strip(SPACE)
    return len(label) <= most and not re.search("[\r\n\ud800-\udfff]", label)
