import resource
import signal
import subprocess
import sys
from itertools import count

import pytest

from memdeck import MemdeckError
from sandbox import STRESS, bullets, filler, texts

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
FAILED_MOVE = """
import errno, sys
from memdeck import Deck
deck = Deck()
first, second = deck.target("global").path, deck.target("project").path

def audit(event, arguments):
    if event == "os.rename" and str(arguments[1]) == str(second):
        print(first.read_text(), end="")
        with first.open("a") as file:
            file.write("- outside\\n")
        raise OSError(errno.EIO, "Input/output error")

sys.addaudithook(audit)
deck.move(deck.find("moving")[0], "global")
"""


@pytest.mark.parametrize("appended", ["", "- outside\n"] if STRESS else ["- outside\n"])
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


def test_a_failure_in_mid_commit_takes_back_the_files_already_written(box):
    box.write(box.memory, bullets("moving", "staying"))
    box.write(box.globals, bullets("global"))
    run = subprocess.run([sys.executable, "-c", FAILED_MOVE], env=box.env, capture_output=True)
    assert b"Cannot write .atomcode/memory.md" in run.stderr
    assert run.stdout.decode() == bullets("global", "moving")
    assert box.memory.read_text() == bullets("moving", "staying")
    assert box.globals.read_text() == bullets("global", "outside")
    assert (box.deck().history(), list(box.root.rglob("*.tmp"))) == ([], [])
