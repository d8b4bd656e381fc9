import resource
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from memdeck import MemdeckError
from sandbox import bullets, filler, texts

# Python announces each file operation to audit hooks, so no step needs a hook in the product.
KILLED_MOVE = """
import os, signal, sys
from memdeck import Deck
deck = Deck()
entry = deck.find("moving")[0]
deck.move(entry, "global", dry_run=True)
steps = iter(range(int(sys.argv[1])))

def audit(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.rename", "os.link", "os.remove", "os.chmod", "sqlite3.connect"):
        if next(steps, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(audit)
deck.move(entry, "global")
"""


@pytest.mark.parametrize("appended", ["", "- outside\n"])
def test_a_kill_at_every_step_of_a_two_file_commit_loses_nothing(box, appended):
    outcomes = set()
    for step in count():
        box.write(box.memory, bullets("moving", "staying"))
        box.write(box.globals, bullets("global"))
        code = subprocess.run(
            [sys.executable, "-c", KILLED_MOVE, str(step)], env=box.env
        ).returncode
        if code == 0:
            break
        assert code == -signal.SIGKILL
        copies = (box.memory.read_text() + box.globals.read_text()).count("moving")
        outcomes.add((copies, "moving" in box.globals.read_text()))
        box.append(box.memory, appended)

        deck = box.deck()
        assert sorted(texts(deck.entries())) == [
            "global",
            "moving",
            *["outside"] * bool(appended),
            "staying",
        ]
        assert not list(box.root.rglob("*.tmp"))
        if "moving" in box.globals.read_text():
            deck.undo()
            assert box.memory.read_text() == bullets("moving", "staying") + appended
    assert outcomes == {(1, False), (2, True), (1, True)}


@pytest.mark.parametrize("room", [0, 5_000, 60_000])
def test_a_full_disk_changes_neither_file(box, room):
    box.write(box.repo / "big.md", "- moving\n" + filler(1000))
    box.run("remember", "--global", "global")
    entry, before = box.deck().find("moving", everywhere=True)[0], box.files(box.project)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert "Cannot" in box.run("move", entry.id, "global", code=1, preexec_fn=limit).err
    assert (box.files(box.project), box.globals.read_text()) == (before, "- global\n")
    box.run("move", entry.id, "global")


@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_read_only_file_or_folder_changes_neither_file(box, locked):
    file = box.write(box.repo / "a.md", "- moving\n")
    (file if locked == "file" else box.repo).chmod(0o555)
    deck = box.deck()
    with pytest.raises(MemdeckError, match="read-only"):
        deck.move(deck.entries()[0], "global")
    assert (file.read_text(), box.globals.exists(), deck.history()) == ("- moving\n", False, [])
    box.repo.chmod(0o755)


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_corrupt_state_file_is_set_aside_and_explained(box, kept):
    box.run("remember", "first")
    raw = box.state.read_bytes()
    box.state.write_bytes(raw[:kept] + b"\xa5" * (len(raw) - kept))
    assert "damaged" in box.run("remember", "second").err
    box.run("undo")
    assert box.memory.read_text() == "- first\n"
    assert len(list(box.state.parent.glob("state.damaged-*"))) == 1


def test_damage_inside_a_record_is_explained_too(box):
    box.run("remember", "first")
    box.state.write_bytes(box.state.read_bytes().replace(b'["- first"]', b"\xa5" * 11))
    assert "damaged" in box.run("undo", code=1).err
    box.run("remember", "second")


def test_a_state_file_deleted_while_open_is_made_again(box):
    deck = box.deck()
    deck.remember("first")
    box.state.unlink()
    deck.remember("second")
    assert (len(deck.history()), box.memory.read_text()) == (1, bullets("first", "second"))


def test_a_newer_state_file_is_left_alone_and_memory_can_still_be_read(box):
    box.run("remember", "first")
    with closing(sqlite3.connect(box.state)) as db:
        db.execute("PRAGMA user_version = 99")
    before = box.files()
    refusal = box.run("remember", "second", code=1).err
    assert refusal.count("newer memdeck") == 1
    assert "first" in box.run("memory").out
    assert "memdeck session" in box.hook("SessionStart")
    assert all(box.files()[path] == raw for path, raw in before.items())


def test_state_files_are_private(box):
    box.run("remember", "first")
    box.run("hook")
    paths = [box.state.parent, *box.state.parent.iterdir()]
    assert len(paths) == 4
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in paths)


def test_a_version_1_state_file_opens_whole(box):
    dump = (Path(__file__).parent.parent / "data/state-v1.sql").read_text("utf-8")
    box.state.parent.mkdir(parents=True)
    with closing(sqlite3.connect(box.state)) as db:
        db.executescript(dump.replace("{project}", str(box.project)))
    box.write(box.memory, "- edited\n")
    deck = box.deck()
    assert texts(deck.proposals()) == ["Use cents"]
    assert [status.id for status in deck.sessions()] == ["chat"]
    deck.undo()
    assert box.memory.read_text() == "- original\n"
