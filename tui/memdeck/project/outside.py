"""Looking for what was changed outside memdeck, and telling who changed it."""

import json
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from zlib import crc32

from memdeck.base.errors import MemdeckError
from memdeck.project.workspace import Workspace
from memdeck.store import git
from memdeck.store.history import GIT
from memdeck.store.journal import Journal, is_journaled
from memdeck.store.plan import Revision
from memdeck.store.reading import modified, open_plain, read
from memdeck.store.state import Records
from memdeck.text.display import excerpt

_PATIENCE_SECONDS = 0.5
_SLACK_SECONDS = 5
_CHATS_SEARCHED = 5
_TAIL_BYTES = 2 << 20
_TOOL_CALL = re.compile(rb'"(?:tool_use|tool_calls?|function_call|functionCall|custom_tool_call)"')
_VISITED = Records("visited", 1, int)


def look(workspace: Workspace) -> None:
    """Memory can be looked at without the state file, so a failure is passed over."""
    journal, snapshot = Journal(workspace.state), workspace.view.snapshot
    present = {str(d.source.path): d for d in snapshot if d.raw is not None and is_journaled(d)}
    seen = journal.seen(document.source.path for document in present.values())
    stale = [
        document.source
        for path, document in present.items()
        if path not in seen or seen[path].checksum != crc32(document.raw or b"")
    ]
    for path, copy in seen.items():
        if copy.is_ours and not os.path.lexists(path):
            with suppress(MemdeckError):
                stale.append(workspace.claim(Path(path)))
    if stale or (seen and not journal.is_watching):
        with suppress(MemdeckError), workspace.state.exclusive(_PATIENCE_SECONDS):
            if not workspace.history.pending():
                # Another memdeck may have written since the view was taken.
                documents = [read(source, confined=workspace.confined) for source in stale]
                journal.note(documents, partial(author_of, workspace))
                journal.watch()


def news(workspace: Workspace, *, shared: bool) -> int:
    return workspace.history.news(last_visit(workspace), shared=shared)


def last_visit(workspace: Workspace) -> int:
    """The last change that there was, when the person last looked."""
    return workspace.state.get(_VISITED) or 0


def visit(workspace: Workspace) -> None:
    if (latest := workspace.history.latest_id()) != last_visit(workspace):
        with suppress(MemdeckError), workspace.state.exclusive(_PATIENCE_SECONDS):
            workspace.state.put(_VISITED, {"": latest})


def author_of(workspace: Workspace, revision: Revision, since: float) -> str:
    before, after = revision
    source, chat = after.source, _chat_that_wrote(workspace, revision, since)
    for at in git.checkouts(source.path) if not source.private and not source.git_ignored else ():
        if at >= int(since) and (not after.exists or abs(after.modified - at) < _SLACK_SECONDS):
            return chat or GIT
    named = set(re.findall(r"(?m)^\s*originSessionId: *([\w-]{1,80})", after.text[:2000]))
    fresh = [f"{source.agent} {name}" for name in named if name not in before.text]
    return chat or next(iter(fresh), "")


def _chat_that_wrote(workspace: Workspace, revision: Revision, since: float) -> str:
    """One with a tool call that holds a line that came or went, or that names a deleted file."""
    before, after = revision
    old, new = ({line.strip("-* \t\r") for line in d.text.split("\n")} for d in revision)
    line = (
        max(new - old or old - new, key=len, default="")[:60]
        if after.exists
        else before.source.path.name
    )
    spellings = {
        json.dumps(line, ensure_ascii=each)[1:-1].encode(errors="replace") for each in (True, False)
    }
    readers = ((name, workspace.agent(name).transcripts()) for name in workspace.view.loads)
    chats = [
        (modified(chat), name, chat) for name, reader in readers if reader for chat in reader.find()
    ]
    for at, name, chat in sorted(chats, reverse=True)[:_CHATS_SEARCHED] if len(line) > 3 else ():
        rows = _last_rows(chat) if at >= since - _SLACK_SECONDS else []
        if any(_TOOL_CALL.search(row) for row in rows if any(s in row for s in spellings)):
            return f"{name} {excerpt(chat.stem, 80)}"
    return ""


def _last_rows(chat: Path) -> list[bytes]:
    with suppress(OSError), open_plain(chat) as file:
        file.seek(max(0, os.path.getsize(chat) - _TAIL_BYTES))
        return file.read(_TAIL_BYTES).split(b"\n")
    return []
