"""Looking for what was changed outside memdeck, and counting it since the last visit."""

import os
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from memdeck.base.errors import MemdeckError
from memdeck.project.workspace import Workspace
from memdeck.store.journal import Journal, is_journaled
from memdeck.store.reading import read
from memdeck.store.state import Records

_PATIENCE_SECONDS = 0.5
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
                journal.note(documents, workspace.author)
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
