"""A throwaway home and project to try memdeck on."""

import json
import os
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from memdeck.agents import registry
from memdeck.api.deck import Deck

_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME")
_UNSET = ("MEMDECK_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


@contextmanager
def sample() -> Iterator[Path]:
    """Yield a sample project. Meanwhile, every path that memdeck uses is inside the sample."""
    original = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="memdeck-demo-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        try:
            for name in (*_UNSET, *registry.variables()):
                os.environ.pop(name, None)
            os.environ.update(dict.fromkeys(_HOMES, str(home)), MEMDECK_HOME=str(home / ".memdeck"))
            os.environ["MEMDECK_CEILING"] = str(home)
            yield _fill(home)
        finally:
            os.environ.clear()
            os.environ.update(original)


def _fill(home: Path) -> Path:
    data = tomllib.loads(files(__name__).joinpath("sample.toml").read_text("utf-8"))
    for name, text in data["files"].items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())
    project, blog = home / "code/shop", Deck(home / "code/blog")
    for agent, stored in data["stores"].items():
        folder = blog.target(f"{agent}:project").path.parent
        folder.mkdir(parents=True)
        for name, text in stored.items():
            (folder / name).write_bytes(text.encode())
    for other in (Deck(blog.project), Deck(home / "code/docs")):
        other.activity.record_outside_changes()
    (folder / "feed.md").unlink()
    deck = Deck(project)
    monitor, memory = deck.activity.monitor, deck.target("project").path

    session = deck.initialize(session="checkout-flow").session
    deck.prefetch(["payments"])
    for kind, text in data["findings"]:
        deck.sync(kind, text, session=session, topic="payments" if kind == "pattern" else None)
    deck.checkpoint("checkout", "build", summary=data["summary"], session=session)
    chat = home / "refund-bug.jsonl"
    rows = ({"turn_id": turn, "user": message} for turn, message in enumerate(data["chat"]))
    chat.write_text("\n".join(map(json.dumps, rows)), "utf-8")
    deck.extract(transcripts=[chat])

    # The project file grows as it would under an agent, which gives the meter a past.
    lines = memory.read_bytes().splitlines(keepends=True)
    for count in (*range(4, len(lines) - 2, 3), len(lines) - 2):
        memory.write_bytes(b"".join(lines[:count]))
        monitor.record(deck.refresh())
    monitor.mark_seen(deck.entries())
    deck.activity.record_outside_changes()
    memory.write_bytes(b"".join(lines).replace(b"180 KB", b"200 KB"))
    notes = deck.target("repo:frontend").path
    notes.write_bytes(notes.read_bytes().replace(b"Validate on blur", b"Validate on submit"))
    return project
