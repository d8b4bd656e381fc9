"""Chats that are kept as JSON lines, one file each. This is the one place that parses them."""

import errno
import io
import json
import os
import re
import sys
import unicodedata
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from jiter import from_json

from memdeck.agents.events import ToolCall, Usage
from memdeck.agents.transcripts import Chat, Cursor, Transcripts
from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.store.reading import listing, modified, open_plain, real_path
from memdeck.text.refusals import cannot_read

_ROWS_TO_RECOGNISE = 200
_ROWS_BETWEEN_REPORTS = 500
_BUFFER_BYTES = 64 * 1024
_TAIL_BYTES = 2 * limits.MIB
_YEAR_3000 = 32_503_680_000
_MOST_TOKENS = 10**9
_FILE_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "path")
_INVOKING_TOOLS = ("skill", "agent", "task")
_INVOKED_KEYS = (
    "skill",
    "skill_name",
    "subagent_type",
    "agent_type",
    "agent_name",
    "agent",
    "name",
    "command",
)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
# Gemini CLI's shell tool may report success whatever the command did. So may Qwen Code's, its fork.
_FAILED_COMMAND = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)

Row = dict[str, Any]


class JsonLines(Transcripts):
    """A subclass finds its files, and turns their `rows` into events."""

    @abstractmethod
    def recognises(self, row: Row) -> bool:
        """Return whether this agent, and no other, writes such a row."""

    def describe(self, path: Path) -> Chat:
        """Return the chat in one of this agent's files. A damaged file raises nothing."""
        return Chat(path.stem, path, modified(path))

    def chat_in(self, path: Path) -> Chat:
        """Return what `describe` would, without opening a file that is known."""
        known = self.recall(path) if self.recall else None
        return known or self.describe(path)

    def folder_named(self, value: object) -> Path | None:
        """Return the real path of a folder that a row names. Most chats name the same few."""
        return self._real_folder(value) if isinstance(value, str) else None

    @cached_property
    def _real_folder(self) -> Callable[[str], Path | None]:
        return cache(folder_named)

    def folders_of(self, files: Iterable[Path], most: int) -> set[Path]:
        """Return the folders in which the newest of these chats were started."""
        chats = map(self.describe, sorted(files, key=modified)[-most:])
        return {chat.folder for chat in chats if chat.folder}

    def open(self, path: Path) -> Chat | None:
        if any(map(self.recognises, rows(path, Cursor(limit=_ROWS_TO_RECOGNISE)))):
            return self.describe(path)
        return None

    def near_end(self, chat: Chat) -> Cursor:
        return before_end(chat.path, _TAIL_BYTES)


# Reading a file


def rows(path: Path, cursor: Cursor, unwanted: re.Pattern[bytes] | None = None) -> Iterator[Row]:
    """Yield the JSON objects after the cursor. Any other line is counted as skipped.

    A whole line whose start matches `unwanted` is passed over, which saves parsing it.
    """
    try:
        with _opened(path, cursor) as file:
            size = max(1, os.path.getsize(path))
            offset = cursor.position
            for count, (line, length, has_end) in enumerate(islice(_lines(file), cursor.limit)):
                if cursor.progress and count % _ROWS_BETWEEN_REPORTS == 0:
                    cursor.progress(min(1.0, offset / size))
                offset += length
                if unwanted and line.endswith(b"}\n") and unwanted.match(line):
                    cursor.position = offset
                    continue
                row = _parsed(line)
                # A last line may still be growing. If so, the next reading starts with it.
                if has_end or row is not None:
                    cursor.position = offset
                if row is not None:
                    yield row
                elif not line.isspace():
                    cursor.skipped += 1
    except OSError as error:
        raise cannot_read(path, error) from None


def look_ahead(path: Path, cursor: Cursor) -> Iterator[Row]:
    """Yield the rows after the cursor without moving it."""
    return rows(path, Cursor(cursor.position, limit=cursor.limit, progress=cursor.progress))


def before_end(path: Path, size: int) -> Cursor:
    """Return a cursor `size` bytes before the end of a file. It may stand inside a row."""
    try:
        return Cursor(max(0, os.path.getsize(path) - size))
    except OSError:
        return Cursor()


def first_row(path: Path, *keys: str) -> Row:
    """Return the first row, or the first with one of these keys. It is empty if there is none."""
    with suppress(MemdeckError):
        for row in rows(path, Cursor(limit=None if keys else 1)):
            if not keys or any(key in row for key in keys):
                return row
    return {}


def is_blank(path: Path) -> bool:
    """Return whether a file holds nothing but white space."""
    cursor = Cursor(limit=_ROWS_TO_RECOGNISE)
    return next(rows(path, cursor), None) is None and not cursor.skipped


@contextmanager
def _opened(path: Path, cursor: Cursor) -> Iterator[BinaryIO]:
    """Open a file at the cursor. In a compressed file, positions count the unpacked bytes."""
    with open_plain(path, _BUFFER_BYTES) as file:
        if path.suffix != ".zst":
            if not 0 <= cursor.position <= os.path.getsize(path):
                cursor.position = 0  # The file was replaced by a shorter one.
            file.seek(cursor.position)
            yield file
            return
        if sys.version_info >= (3, 14):
            from compression.zstd import ZstdError, ZstdFile

            unpacked = ZstdFile(file)
        else:
            from zstandard import ZstdDecompressor, ZstdError

            unpacked = ZstdDecompressor().stream_reader(file, read_across_frames=True)
        try:
            cursor.position = unpacked.seek(max(0, cursor.position))
            yield io.BufferedReader(unpacked)
        except (ZstdError, EOFError) as error:
            raise OSError(errno.EINVAL, str(error)) from None


def _lines(file: BinaryIO) -> Iterator[tuple[bytes, int, bool]]:
    """Yield each line, its length and whether it has its end. One that is too long comes empty."""
    most = limits.TRANSCRIPT_ROW_BYTES
    while line := file.readline(most):
        piece, length = line, len(line)
        while len(piece) == most and not piece.endswith(b"\n"):
            line, piece = b"", file.readline(most)
            length += len(piece)
        yield line, length, piece.endswith(b"\n")


def _parsed(line: bytes) -> Row | None:
    try:
        row = from_json(line)  # It takes a third of the standard library's time.
    except ValueError:
        # Agents also write what is not strictly JSON, such as half of a surrogate pair.
        return json_object(line.decode("utf-8", "replace").removeprefix("\ufeff"))
    return row if isinstance(row, dict) else None


# Finding files


def files_in(folders: Iterable[Path | str], *suffixes: str, since: float = 0) -> list[Path]:
    """List the files with these suffixes, without those that last changed before `since`."""
    items = (item for folder in folders for item in listing(folder))
    named = (item for item in items if item.name.endswith(suffixes))
    return [Path(item) for item in named if not since or modified(item) >= since]


def folder_named(value: object) -> Path | None:
    """Return the real path of a folder that a row names."""
    if not isinstance(value, str) or not value or "\0" in value:
        return None
    try:
        return real_path(Path(value.removeprefix("\\\\?\\")))
    except ValueError:  # It holds half of a surrogate pair.
        return None


def started_in(chats: Iterable[Chat], folder: Path) -> Iterator[Chat]:
    """Of the chats that are filed under a folder's slug, yield those that belong to that folder.

    Two folders can have one slug, so a chat's own record decides. It may name a subfolder, if the
    agent's shell had moved there.
    """
    for chat in chats:
        if chat.folder == folder:
            yield chat
        elif chat.folder is None or _composed(chat.folder).is_relative_to(_composed(folder)):
            yield chat._replace(folder=folder)


def _composed(folder: Path) -> Path:
    return Path(unicodedata.normalize("NFC", str(folder)))


# Values that the agents write alike


def json_object(value: object) -> Row | None:
    """Return the object that a value is, or that it holds as JSON text."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None


def texts_in(content: object, kind: str | None = "text") -> list[str]:
    """Return the texts of a message, whose content is a string or a list of typed blocks."""
    if not isinstance(content, list):
        return [content] if isinstance(content, str) else []
    blocks = (block for block in content if isinstance(block, dict) and block.get("type") == kind)
    return [block["text"] for block in blocks if isinstance(block.get("text"), str)]


def time_of(value: object) -> float | None:
    """Return the time in seconds, from milliseconds or from ISO 8601, if it can be a chat's."""
    try:  # Every row comes here, and `suppress` would double the time.
        if isinstance(value, str):
            seconds = datetime.fromisoformat(value).timestamp()
        elif type(value) is int:
            seconds = value / 1000
        else:
            return None
    except (ValueError, OverflowError, OSError):
        return None
    return seconds if 0 <= seconds < _YEAR_3000 else None


def tool_call(at: float | None, call_id: object, name: object, arguments: object) -> ToolCall:
    """Return a call with the command, the file and the skill or subagent that it names."""
    given, tool, call = json_object(arguments) or {}, str(name or ""), str(call_id or "")
    if tool.lower().endswith(_INVOKING_TOOLS):
        # Here `command` is the slash command that started it, and no shell runs it.
        names = (given[key] for key in _INVOKED_KEYS if isinstance(given.get(key), str))
        return ToolCall(at, call, tool, given, invokes=next(names, ""))
    if tool == "apply_patch":
        texts = (text for text in (arguments, *given.values()) if isinstance(text, str))
        patched = [path for text in texts for path in _PATCHED_FILE.findall(text)]
        return ToolCall(at, call, tool, given, files=tuple(patched))
    command = given.get("command") or given.get("cmd")
    if isinstance(command, list):
        command = _shell_text(command)
    files = [given[key] for key in _FILE_KEYS if isinstance(given.get(key), str)]
    if isinstance(paths := given.get("paths"), list):
        files += (path for path in paths if isinstance(path, str))
    return ToolCall(
        at, call, tool, given, command if isinstance(command, str) else "", tuple(files)
    )


def function_response(parts: object) -> str:
    """Return what a tool told the model, from the parts of a message in Google's form."""
    match parts:
        case [{"functionResponse": {"response": dict(response)}}, *_]:
            return str(response.get("output") or response.get("error") or "")
    return ""


def reports_bad_exit(response: str) -> bool:
    """Return whether such a response of the shell tool gives an exit code other than 0."""
    return bool(_FAILED_COMMAND.search(response))


def _shell_text(words: Sequence[object]) -> str:
    """Return the script of a list such as `["bash", "-lc", SCRIPT]`, or else its words."""
    match words:
        case [_, *_, "-c" | "-lc" | "-Command" | "/c" | "/C", str(script)]:
            return script
    return " ".join(map(str, words))


def usage(at: float | None, inputs: Iterable[object], cached: object) -> Iterator[Usage]:
    """Yield a request's usage, if it recorded any. `inputs` add up to all that was sent."""
    if total := sum(map(_tokens, inputs)):
        yield Usage(at, total, min(total, _tokens(cached)))


def _tokens(count: object) -> int:
    return count if type(count) is int and 0 < count < _MOST_TOKENS else 0
