"""Closing a session: its summary goes to the agent log as one JSON line."""

import json
from datetime import UTC, datetime

from memdeck.lifecycle.sessions import Caller, in_session
from memdeck.store.atomic import append_line, make_folder
from memdeck.store.reading import escape, read_text
from memdeck.text.digest import digest
from memdeck.text.refusals import leads_outside, writing
from memdeck.text.secrets import mask
from memdeck.workspace import Workspace

LOG = "agent-log.jsonl"


def close(workspace: Workspace, caller: Caller, name: str, slice_name: str) -> None:
    with in_session(workspace.state, name, caller, None) as session:
        session.open = False
        own = (
            d
            for d in workspace.tree().of("memories", "session")
            if d.source.path.name in session.files
        )
        summaries = [d for d in own if d.source.path.name.startswith("summary-")]
        text = mask("\n".join(d.text for d in sorted(summaries, key=lambda d: d.modified)))
        if not text or digest(text) == session.logged:
            return
        row = {
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            "session": session.id,
            "agent": session.agent,
            "slice": slice_name,
            "summary": text,
        }
        log = workspace.memories.archive.source(LOG)
        if escape(log.path, log.boundary):
            raise leads_outside(log.name)
        with writing(log.name):
            make_folder(log.path.parent)
            if LOG not in read_text(ignore := log.path.with_name(".gitignore")).split():
                append_line(ignore, f"\n{LOG}" if ignore.exists() else LOG)
            append_line(log.path, json.dumps(row, ensure_ascii=False))
        session.logged = digest(text)
