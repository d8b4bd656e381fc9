import subprocess
import sys
from collections import Counter

import pytest

import writers
from memdeck import MemdeckError
from memdeck.store import locks
from sandbox import STRESS

WRITES = 200 if STRESS else 4
KINDS = ["command"] * 3 + ["server"] * 3 + ["hook"] * 2


@pytest.mark.parametrize("rival", ["locking", "appending"] if STRESS else ["locking"])
def test_eight_processes_beside_another_writer_lose_and_double_nothing(box, rival):
    def start(*arguments, **options):
        return subprocess.Popen(
            [sys.executable, writers.__file__, *map(str, arguments)], env=box.env, **options
        )

    box.deck().remember("seed")
    box.session.mkdir(parents=True)
    other = start(rival, "rival", 0.05, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    processes = [start(kind, f"w{number}", WRITES) for number, kind in enumerate(KINDS)]
    codes = [process.wait() for process in processes]
    theirs = int(other.communicate()[0])
    assert codes == [0] * len(KINDS)

    files = [box.memory, *box.session.glob("summary-*.md")]
    found = Counter(line[2:] for file in files for line in file.read_text().splitlines())
    ours = [found[writers.text(f"w{w}", n)] for w in range(len(KINDS)) for n in range(WRITES)]
    rivals = [found[writers.text("rival", n)] for n in range(theirs)]
    print(f"\nKept once: {ours.count(1)}/{len(ours)} ours, {rivals.count(1)}/{theirs} {rival}")
    assert set(ours) == {1}
    # A writer without a lock has a small window, which docs/guarantees.md describes.
    assert set(rivals) <= ({1} if rival == "locking" else {0, 1})


def test_an_append_to_the_replaced_file_is_carried_over(box, monkeypatch):
    box.write(box.memory, "- first\n")
    with box.memory.open("ab", buffering=0) as late:
        monkeypatch.setattr(
            "memdeck.base.system.wait_for_writers", lambda *_: late.write(b"- late\n")
        )
        box.deck().remember("ours")
    assert box.memory.read_text() == "- first\n- ours\n- late\n"


@pytest.mark.parametrize("agent", ["atomcode", "hermes"])
def test_a_held_lock_times_out_naming_the_file(box, monkeypatch, agent):
    monkeypatch.setattr(locks, "AGENT_SECONDS", 0.05)
    deck = box.deck()
    path = deck.remember("first", agent=agent).plan.sources[0].path
    (lock,) = path.parent.rglob("*.lock")
    with locks.locked(lock, "", 0), pytest.raises(MemdeckError, match=f"{path.name} is locked"):
        deck.remember("second", agent=agent)
    assert "second" not in path.read_text()
    assert lock.exists()
