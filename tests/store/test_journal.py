"""What is changed outside memdeck leaves a trace, and can be taken back."""

import os
import time

import pytest

from memdeck.base import limits
from memdeck.chats import authors
from memdeck.store.journal import Journal
from sandbox import bullets, jsonl


def changes(box, **options):
    return [c for c in box.json("history", **options)["changes"] if c["actor"] == "outside"]


def test_the_first_look_is_quiet_and_a_rewrite_keeps_the_old_text(box):
    box.write(box.memory, bullets("apples", "port 3000"))
    assert changes(box) == []
    box.write(box.memory, bullets("port 8080", "trains"))
    (change,) = changes(box)
    assert (change["removed"], change["added"]) == (
        ["- apples", "- port 3000"],
        ["- port 8080", "- trains"],
    )
    assert changes(box) == [change]


def test_a_change_or_one_line_is_taken_back_keeping_what_came_after(box):
    box.write(box.memory, bullets("apples", "port 3000", "pears"))
    box.run("memory")
    box.write(box.memory, bullets("port 8080", "pears", "trains"))
    (change,) = changes(box)
    box.append(box.memory, "- later\n")
    box.run("revert", change["id"], "--only", "apples")
    assert box.memory.read_text("utf-8") == bullets(
        "apples", "port 8080", "pears", "trains", "later"
    )
    box.run("revert", change["id"], "--only", "8080")
    box.run("revert", change["id"], "--only", "trains")
    assert box.memory.read_text("utf-8") == bullets("apples", "port 3000", "pears", "later")


def test_a_deleted_file_comes_back_whole_and_a_new_one_is_a_change(box):
    topic = box.write(box.claude / "memory/a.md", b"---\r\nname: a\r\n---\r\nApples\r\n")
    original = topic.read_bytes()
    box.run("memory")
    topic.unlink()
    later = time.time() + 5
    os.utime(box.write(topic.with_name("b.md"), "Trains\n"), (later, later))
    deletion = next(change for change in changes(box) if change["removed"])
    assert len(changes(box)) == 2
    box.run("revert", deletion["id"])
    assert topic.read_bytes() == original


def test_own_writes_are_not_from_outside_and_undo_steps_over_what_is(box):
    deck = box.deck()
    deck.remember("mine")
    box.append(box.memory, "- theirs\n")
    deck.remember("mine too")
    assert [change["added"] for change in changes(box)] == [["- theirs"]]
    deck.undo(), deck.undo()
    assert (box.memory.read_text("utf-8"), len(changes(box))) == ("- theirs\n", 1)


def test_a_global_change_shows_in_every_project_and_purge_reaches_it_all(box):
    box.write(box.globals, bullets("the zebra plan"))
    box.run("memory")
    box.write(box.globals, bullets("the zebra plan", "a zebra note"))
    assert changes(box) == changes(box, cwd=box.root) != []
    box.run("forget", "zebra", "--purge", "--yes")
    assert (changes(box), b"zebra" in box.state.read_bytes()) == ([], False)


def test_a_chat_that_wrote_it_is_named(box):
    index = box.write(box.claude / "memory/MEMORY.md", bullets("apples"))
    box.hook("SessionStart")
    box.append(index, "- 部署走灰度\n")
    write = {"type": "tool_use", "input": {"content": "- 部署走灰度"}}
    box.write(
        box.claude / "c1.jsonl", jsonl({"type": "assistant", "message": {"content": [write]}})
    )
    box.hook("SessionEnd")
    box.append(index, "- by hand\n")
    assert [change["by"] for change in changes(box)] == [None, "claude c1"]


def test_a_branch_switch_is_one_quiet_item(box):
    def commit(text):
        for file in (box.memory, "AGENTS.md"):
            box.write(file, bullets(text))
        box.git("add", ".")
        box.git("commit", "-m", text)

    box.git("init", "-b", "main")
    commit("old")
    box.git("checkout", "-b", "next")
    commit("new")
    box.run("memory")
    box.git("checkout", "main")
    assert [(change["by"], len(change["files"])) for change in changes(box)] == [("git", 2)]
    assert box.json("projects")["projects"][0]["changes"] == 0
    assert box.deck().activity.news()[0] == 0


def test_a_purge_takes_an_earlier_wording_and_spares_other_lines_of_the_same_write(box):
    box.write(box.memory, bullets("my precious rule", "Zed's salary is 90k"))
    box.run("memory")
    box.write(box.memory, bullets("Zed's salary is now 90k"))
    box.run("forget", "--id", box.deck().entries()[0].id, "--purge", "--yes")
    assert b"salary" not in box.state.read_bytes()
    box.run("revert", changes(box)[0]["id"])
    assert box.memory.read_text("utf-8") == bullets("my precious rule")


def test_a_file_that_is_newly_imported_was_not_newly_made(box):
    box.write("CLAUDE.md", "- a\n")
    style = box.write("docs/style.md", "- old\n")
    assert changes(box) == []
    box.append(style, "- new\n")
    box.append("CLAUDE.md", "\n@docs/style.md\n")
    assert [change["added"] for change in changes(box)] == [["@docs/style.md"]]


def test_a_change_shows_in_every_project_that_reads_the_file(box):
    box.write("README.md", "")
    box.git("init")
    box.git("add", ".")
    box.git("commit", "-m", "start")
    for name in ("early", "late"):
        box.git("worktree", "add", f"../{name}")
    index = box.write(box.claude / "memory/MEMORY.md", bullets("one", "two"))
    box.run("memory")
    box.write(index, bullets("one"))
    (change,) = changes(box, cwd=box.root / "early")
    assert changes(box) == changes(box, cwd=box.root / "late") == [change]
    assert changes(box, cwd=box.bin) == []
    box.run("revert", change["id"])
    assert index.read_text("utf-8") == bullets("one", "two")
    assert changes(box, cwd=box.root / "late") == [change]


def test_an_interrupted_look_records_each_change_once(box, monkeypatch):
    files = [box.write(box.claude / f"memory/t{n}.md", "- old\n") for n in range(5)]
    box.run("memory")
    for file in files:
        box.write(file, "- new\n")

    def interrupt(*_arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(Journal, "keep", interrupt)
    with pytest.raises(KeyboardInterrupt):
        box.deck().activity.record_outside_changes()
    assert len(changes(box)) == 5


def test_chats_are_asked_once_for_all_files_and_never_under_the_lock(box, monkeypatch):
    files = [box.write(box.claude / f"memory/t{n}.md", "- old\n") for n in range(5)]
    box.run("memory")
    for file in files:
        box.write(file, "- old\n- new\n")
    deck, calls = box.deck(), []

    def authors_of(_chats, asked):
        calls.append((len(asked), deck._workspace.state.database._is_held()))
        return {}

    monkeypatch.setattr(authors, "authors_of", authors_of)
    deck.activity.record_outside_changes()
    assert calls == [(5, False)]


def test_a_commit_records_a_change_from_outside_first_and_reads_no_chats(box, monkeypatch):
    box.write(box.memory, "- old\n")
    box.run("memory")
    box.write(box.memory, "- old\n- new\n")
    deck, calls = box.deck(), []
    monkeypatch.setattr(authors, "authors_of", lambda *arguments: calls.append(arguments) or {})
    deck.forget(deck.find("old"))
    assert calls == []
    own, earlier = deck.history()
    assert (own.action, earlier.actor) == ("forget", "outside")


def test_a_file_too_large_for_the_journal_is_named(box):
    box.write("CLAUDE.md", "x" * (limits.JOURNAL_FILE_BYTES + 1))
    assert "CLAUDE.md is larger than 1 MiB" in box.run("history").err
