import json
import os
import re
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from memdeck import Deck, Finding, MemdeckError
from memdeck.base import limits
from memdeck.store import migrations
from memdeck.store.database import Database
from memdeck.store.state import Records, State
from memdeck.text.digest import digest
from sandbox import PROGRAM, bullets, one, texts, unix_only

KILLED_UPGRADE = """
import os, sqlite3, sys
steps, connect = iter(range(int(sys.argv[1]))), sqlite3.connect

def step(_statement):
    if next(steps, None) is None:
        os._exit(9)

def traced(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(step)
    return db

sqlite3.connect = traced
from memdeck import Deck
Deck()
"""


def execute(box, script):
    with closing(sqlite3.connect(box.state)) as db:
        db.executescript(script)


def version(path):
    with closing(sqlite3.connect(path)) as db:
        return migrations.version_of(db)


def load_dump(box, name, **ids):
    dump = (Path(__file__).parents[1] / "data" / name).read_text("utf-8")
    for key, value in ids.items():
        dump = dump.replace(f"{{{key}}}", value)
    box.state.parent.mkdir(parents=True, exist_ok=True)
    for old in box.state.parent.glob("state.db*"):
        old.unlink()
    places = {"project": box.project, "home": box.home}
    # Inside a JSON value, a path is in double quotes and escaped.
    dump = re.sub(r'"{(\w+)}([^"]*)"', lambda m: json.dumps(f"{places[m[1]]}{Path(m[2])}"), dump)
    dump = re.sub(r"'{(\w+)}([^']*)'", lambda m: f"'{Path(f'{places[m[1]]}{m[2]}')}'", dump)
    execute(box, dump)


def released(box):
    """The state that release 8ef0338 wrote, and the files that go with it."""
    load_dump(box, "state-v1.sql")
    box.write(box.memory, "- edited\n")
    box.write(box.globals, "- 中文回复\n")


def assert_whole(deck):
    assert texts(deck.proposals()) == ["Use cents"]
    assert [status.id for status in deck.chats.sessions()] == ["chat"]
    assert [(change.action, change.status) for change in deck.history()] == [
        ("add", "undone"),
        ("checkpoint", "done"),
        ("sync", "done"),
        ("sync", "done"),
        ("move", "done"),
        ("edit", "done"),
    ]


def test_the_released_state_opens_whole(box):
    released(box)
    deck = box.deck()
    assert_whole(deck)
    rejected = Finding("pattern", "Maps bill by tile")
    assert deck.extract(findings=[rejected], force=True).proposals == []
    deck.redo()
    assert box.memory.read_text("utf-8") == bullets("edited", "undone")
    deck.commit(deck.plan_revert(2))
    deck.commit(deck.plan_revert(1))
    assert box.memory.read_text("utf-8") == bullets("original", "中文回复", "undone")
    assert version(box.state) == migrations.VERSION
    assert list(box.state.parent.glob("state.*.db")) == []


def second_release(box):
    """The state that release 74a9c88 wrote, with the ids that it made from paths."""
    port, deploy = "The dev server listens on port 3000", "Deploy from the release branch"
    twice = sorted(digest(box.memory, 0, text) for text in ("Use pnpm", "use pnpm"))
    ids = {
        "entry_id": digest(box.memory, 0, port),
        "problem_id": digest("duplicate", "", "", *twice),
    }
    load_dump(box, "state-v2.sql", **ids)
    box.write(box.memory, bullets("Use pnpm", "use pnpm", port, "from outside", deploy))
    box.write("AGENTS.md", bullets("Be brief", deploy))
    box.write(box.home / ".codex/config.toml", "")


def test_the_second_releases_state_opens_whole(box):
    second_release(box)
    box.append(box.memory, "- since the upgrade\n")
    deck = box.deck()
    deck.activity.record_outside_changes()
    assert [change.action for change in deck.history()] == ["change", "share", "add", "change"]
    assert deck.history()[0].patches[0].new.entries == ["- since the upgrade"]
    assert deck.check() == []
    assert len(deck.plans.linked(deck.find("Deploy"))) == 1
    deck.commit(deck.plan_accept(deck.proposals()))
    deck.commit(deck.plan_revert(1))
    assert "8080" in deck.prompt()
    assert "from outside" not in deck.prompt()
    assert version(box.state) == migrations.VERSION


def test_what_the_second_release_stored_can_be_attached(box):
    second_release(box)
    os.chdir(box.root)  # Windows cannot rename the working folder.
    deck = Deck(box.project.rename(box.root / "store"))
    deck.projects.attach(box.project)
    deck.commit(deck.plan_accept(deck.proposals()))
    assert "8080" in deck.prompt()


def test_a_purge_follows_an_edit_that_the_release_recorded(box):
    released(box)
    deck = box.deck()
    deck.forget([one(deck, "edited")], purge=True)
    assert b"original" not in box.state.read_bytes()


def test_an_upgrade_that_is_killed_at_any_statement_loses_nothing(box):
    copy, seen = box.state.with_name("state.before-upgrade.db"), set()
    for step in count():
        released(box)
        code = subprocess.run([sys.executable, "-c", KILLED_UPGRADE, str(step)]).returncode
        if code == 0:
            break
        assert code == 9
        seen.add((version(box.state), copy.exists()))
        assert_whole(box.deck())
    assert seen == {(1, False), (1, True), (migrations.VERSION, False)}


def test_a_failed_upgrade_keeps_the_old_file_and_its_copy(box):
    released(box)
    execute(box, "CREATE TABLE projects (theirs)")
    assert "Cannot use" in box.run("remember", "a", code=1).err
    assert version(box.state) == version(box.state.with_name("state.before-upgrade.db")) == 1
    execute(box, "DROP TABLE projects")
    assert_whole(box.deck())


def test_several_processes_may_upgrade_at_once(box):
    released(box)
    runs = [subprocess.Popen([*PROGRAM, "history"], stdout=subprocess.PIPE) for _ in range(4)]
    assert [run.communicate()[0].count(b"\n") for run in runs] == [6] * 4


def test_the_released_state_can_be_read_where_it_cannot_be_upgraded(box):
    released(box)
    box.state.with_name("state.lock").mkdir()
    assert_whole(box.deck())
    assert version(box.state) == 1


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_corrupt_state_file_is_set_aside_and_explained(box, kept):
    box.run("remember", "first")
    raw = box.state.read_bytes()
    box.state.write_bytes(raw[:kept] + b"\xa5" * (len(raw) - kept))
    assert "damaged" in box.run("remember", "second").err
    box.run("undo")
    assert box.memory.read_text("utf-8") == "- first\n"
    assert len(list(box.state.parent.glob("state.damaged-*"))) == 1


@pytest.mark.parametrize("body", ["'{'", "'[1]'", "'null'", "'{\"id\": 1}'", "CAST(x'a5' AS TEXT)"])
def test_a_bad_row_is_skipped_and_reported_and_costs_no_other(box, body):
    released(box)
    project, kinds = box.project, "proposal session remark slice readings seen dismissed"
    records = (f"('{project}', '{kind}', 'odd', {body})" for kind in kinds.split())
    execute(
        box,
        f"INSERT INTO records VALUES {', '.join(records)};"
        f"INSERT INTO changes VALUES (99, '{project}', 1, 'person', 'add', 'done', {body}, NULL)",
    )
    deck = box.deck()
    assert_whole(deck)
    assert deck.check() == []
    assert "damaged row" in box.run("review").err
    assert list(box.state.parent.glob("state.damaged-*")) == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs a name that is not UTF-8")
def test_a_folder_named_in_gbk_has_a_history_and_costs_no_other(box):
    other = box.root / os.fsdecode("项目".encode("gbk"))
    other.mkdir()
    box.run("remember", "alpha")
    for command in ("remember beta", "connect claude --yes", "disconnect claude --yes", "undo"):
        box.run(*command.split(), cwd=other)
    assert [len(Deck(project).history()) for project in (box.project, other)] == [1, 1]
    known = State(Database(box.state.parent), box.project).projects()
    assert {project.path for project in known} == {box.project, other}


def test_a_state_file_deleted_while_open_is_made_again(box):
    deck = box.deck()
    deck.remember("first")
    box.state.unlink()
    deck.remember("second")
    assert (len(deck.history()), box.memory.read_text("utf-8")) == (1, bullets("first", "second"))


def test_a_newer_state_file_is_left_alone_and_memory_can_still_be_read(box):
    box.run("remember", "first")
    execute(box, "PRAGMA user_version = 99")
    before = box.files()
    refusal = box.run("remember", "second", code=1).err
    assert refusal.count("newer memdeck") == 1
    assert "first" in box.run("memory").out
    assert "memdeck session" in box.hook("SessionStart")
    assert all(box.files()[path] == raw for path, raw in before.items())


@unix_only
def test_state_files_are_private(box):
    box.run("remember", "first")
    box.run("hook")
    paths = [box.state.parent, *box.state.parent.iterdir()]
    assert len(paths) == 4
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in paths)


def test_the_records_unused_for_longest_give_way_unless_they_must_stay(box):
    state, kind = State(Database(box.root), box.project), Records("n", 2, int, lambda n: n < 0)
    for key, body in [("needed", -1), ("reused", 1), ("old", 2), ("reused", 3), ("new", 4)]:
        state.put(kind, {key: body})
    assert state.all(kind) == {"needed": -1, "reused": 3, "new": 4}


def test_history_and_the_review_queue_are_bounded(box, monkeypatch):
    monkeypatch.setattr(limits, "CHANGES_PER_ACTOR", 3)
    monkeypatch.setattr(limits, "WAITING_PROPOSALS", 1)
    deck = box.deck()
    for number in range(5):
        deck.remember(f"entry {number}")
        deck.undo()
    assert len(deck.history()) == 3
    deck.extract(findings=[Finding("pattern", "Use cents")], force=True)
    with pytest.raises(MemdeckError, match="Review some"):
        deck.extract(findings=[Finding("pattern", "Maps bill by tile")], force=True)


def test_a_locked_state_file_does_not_cost_a_chat_its_memory(box):
    box.run("sync", "--kind", "preference", "Keep answers short")
    with closing(sqlite3.connect(box.state, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert "Keep answers short" in box.hook("SessionStart")
    (problem,) = box.deck().check()
    assert "locked" in problem.message
