"""OpenCode. What the real one loads is in `test_recorded.py`."""

import json
import sqlite3
import sys
from contextlib import closing

from memdeck.agents.events import Message, Speaker, ToolCall, ToolResult, Usage
from memdeck.agents.transcripts import Cursor
from memdeck.chats.reading import ProjectChats
from sandbox import bullets

TABLES = """
CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, directory, parent_id, time_updated, revert);
CREATE TABLE IF NOT EXISTS message (id, data);
CREATE TABLE IF NOT EXISTS part (message_id, session_id, time_created, time_updated, data);
"""


def record(box, session, *turns, folder=None, parent=None, revert=None):
    """Each turn is a message's id, its role and one part."""
    file = box.home / ".local/share/opencode/opencode.db"
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(TABLES)
        row = (session, str(folder or box.project), parent, 9000, revert and json.dumps(revert))
        database.execute("REPLACE INTO session VALUES (?, ?, ?, ?, ?)", row)
        for name, role, part in turns:
            database.execute(
                "INSERT INTO message VALUES (?, ?)", (name, json.dumps({"role": role}))
            )
            row = (name, session, 1000, 2000, json.dumps(part))
            database.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?)", row)
    return ProjectChats([box.deck().agents.get("opencode")], box.project)


def text(words, **more):
    return {"type": "text", "text": words, **more}


def test_a_chat_is_read_as_events_and_resumed_from_a_cursor(box):
    state = {"status": "completed", "input": {"command": "make"}, "output": "no rule"}
    tool = {
        "type": "tool",
        "tool": "bash",
        "callID": "c",
        "state": state | {"metadata": {"exit": 2}},
    }
    step = {"type": "step-finish", "tokens": {"input": 5, "cache": {"read": 90, "write": 5}}}
    chats = record(
        box,
        "one",
        ("m1", "user", text('"run \\"make\\" now"')),
        ("m2", "user", text("an attached file", synthetic=True)),
        ("m3", "assistant", tool),
        ("m4", "assistant", step),
        ("m5", "assistant", "damaged"),
    )
    (chat,), cursor = chats.own(), Cursor()
    assert list(chats.events(chat, cursor)) == [
        Message(1, Speaker.PERSON, 'run "make" now'),
        ToolCall(1, "c", "bash", {"command": "make"}, "make"),
        ToolResult(2, "c", "no rule", failed=True),
        Usage(1, 100, 90),
    ]
    assert cursor.skipped == 1
    record(box, "one", ("m6", "user", text("again")))
    assert list(chats.said(chat, cursor)) == ["again"]


def test_other_projects_subagents_and_undone_turns_are_not_the_persons_words(box):
    record(box, "far", ("m1", "user", text("far")), folder=box.home)
    record(box, "child", ("m2", "user", text("child")), parent="one")
    turns = [("m3", "user", text("kept")), ("m4", "user", text("undone"))]
    chats = record(box, "one", *turns, revert={"messageID": "m4"})
    assert {chat.id: list(chats.said(chat)) for chat in chats.all()} == {
        "one": ["kept"],
        "child": [],
    }


def test_extract_finds_its_chats_and_a_damaged_database_has_none(box):
    record(box, "one", ("m1", "user", text("From now on always use pnpm, never npm.")))
    assert len(box.json("extract", "--force", "--dry-run")["proposals"]) == 1
    box.write(box.home / ".local/share/opencode/opencode.db", "not a database" * 99)
    assert box.deck().chats.recent() == []


def test_connect_adds_the_server_to_the_settings_file_that_is_there(box):
    theirs = '{\n  // Mine\n  "model": "a"\n}\n'
    file = box.write("opencode.jsonc", theirs)
    box.run("connect", "opencode", "--yes")
    server = json.loads(file.read_text().replace("// Mine", ""))["mcp"]["memdeck"]
    command = [sys.executable, "-P", "-m", "memdeck", "-C", str(box.project), "mcp"]
    assert server == {"type": "local", "command": command}

    box.write(file, file.read_text().replace(json.dumps(str(box.project)), '"/old/shop"'))
    assert "memdeck connect opencode" in box.run("check", code=None).out
    box.run("connect", "opencode", "--yes")
    assert "/old/shop" not in file.read_text()
    box.run("disconnect", "opencode", "--yes")
    assert file.read_text() == theirs


def test_a_glob_reaches_into_folders_and_a_url_is_noted_as_not_counted(box):
    box.write("opencode.json", '{"instructions": ["apps/**/rules/*.md", "https://a.test/r.md"]}')
    for name in ("rules/a.md", "x/y/rules/b.md", "x/c.md", "node_modules/rules/d.md"):
        box.write(f"apps/{name}", bullets(name))
    deck = box.deck()
    load = deck.view.loads["opencode"]
    assert [part.path.name for part in load.parts] == ["a.md", "b.md"]
    assert "URLs" in load.note
    assert deck.target("apps/new/rules/e.md").agent == "opencode"


def test_a_cloned_projects_settings_cannot_make_memdeck_read_a_private_file(box):
    box.write(box.home / ".netrc", "machine a password hunter2\n")
    box.write("opencode.json", '{"instructions": ["~/.netrc", "~/.*"]}')
    assert "hunter2" not in box.deck().prompt("opencode")


def test_a_new_rule_goes_to_the_file_that_it_reads_now(box):
    file = box.write("CLAUDE.md", bullets("old rule"))
    box.deck().remember("new rule", agent="opencode")
    assert file.read_text() == bullets("old rule", "new rule")
