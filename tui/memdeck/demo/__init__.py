"""A throwaway home and project to try memdeck on."""

import json
import os
import re
import tempfile
import time
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from memdeck.agents import registry
from memdeck.api.deck import Deck
from memdeck.demo.chats import write_chats
from memdeck.store.document import Source

_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME")
_UNSET = ("MEMDECK_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
_DAY = 86_400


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
    """Write the sample into a home folder, and return its main project."""
    data = tomllib.loads(_read("sample.toml"))
    _write_files(home, data["files"])
    _write_files(home, {data["instructions"]: _read("instructions.md")})
    _fill_other_projects(home, data)
    deck = Deck(home / "code/shop")
    _make_a_past(deck, data["past"])
    _work_through_a_session(deck, home, data)
    _change_since_last_visit(deck, data["since_last_visit"])
    write_chats(deck, data["chats"])
    return deck.project


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _write_files(folder: Path, texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def _fill_other_projects(home: Path, data: Mapping[str, Any]) -> None:
    """Give the blog an agent's own store, from which one file goes after memdeck has seen it."""
    blog, store = home / "code/blog", data["store"]
    folder = Deck(blog).target(store["target"]).path.parent
    _write_files(folder, store["files"])
    for project in (blog, home / "code/docs"):
        Deck(project).activity.record_outside_changes()
    (folder / store["deleted"]).unlink()


def _work_through_a_session(deck: Deck, home: Path, data: Mapping[str, Any]) -> None:
    """Go through the five stages, which leaves session notes and proposals to review."""
    session = deck.initialize(session="checkout-flow").session
    deck.prefetch(["payments"])
    for kind, text in data["findings"]:
        deck.sync(kind, text, session=session, topic="payments" if kind == "pattern" else None)
    deck.checkpoint("checkout", "build", summary=data["summary"], session=session)
    chat = home / "refund-bug.jsonl"
    rows = ({"turn_id": turn, "user": message} for turn, message in enumerate(data["chat"]))
    chat.write_text("\n".join(map(json.dumps, rows)), "utf-8")
    deck.extract(transcripts=[chat])


def _make_a_past(deck: Deck, steps: list[dict[str, Any]]) -> None:
    """Let the shop's files grow over some weeks, as history and the entries' ages would tell."""
    snapshot = deck.refresh().snapshot
    finished = {step["file"]: snapshot.by_path[deck.project / step["file"]] for step in steps}
    latest = {name: document.holding(None) for name, document in finished.items()}
    for step in steps:
        name, at = step["file"], time.time() - step["days_ago"] * _DAY
        text = _unfinished(finished[name].text, step)
        before, latest[name] = latest[name], finished[name].holding(text)
        deck.activity.record_earlier_change(before, latest[name], at, step.get("by", ""))
        _write_as_of(before.source, text, at)
        deck.refresh()
        deck.files.ages(remember=True)


def _unfinished(text: str, step: Mapping[str, Any]) -> str:
    """Return as much of a text as a step had: its first lines, or its first sections."""
    if "lines" in step:
        return "".join(text.splitlines(keepends=True)[: step["lines"]])
    title, *sections = re.split(r"(?m)^(?=## )", text)
    return (title + "".join(sections[: step["sections"]])).rstrip() + "\n"


def _write_as_of(source: Source, text: str, at: float) -> None:
    source.path.write_bytes(text.encode())
    os.utime(source.path, (at, at))


def _change_since_last_visit(deck: Deck, edits: list[dict[str, str]]) -> None:
    """End the person's last visit, and then edit files as an agent would."""
    deck.activity.monitor.mark_seen(deck.entries(instructions=True))
    deck.activity.record_outside_changes()
    deck.activity.end_visit()
    for edit in edits:
        path = deck.project / edit["file"]
        path.write_bytes(path.read_bytes().replace(edit["old"].encode(), edit["new"].encode()))
