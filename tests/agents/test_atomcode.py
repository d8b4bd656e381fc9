import json
import os
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import pytest

from memdeck import Deck, MemdeckError
from memdeck.store.document import Marks
from memdeck.store.plan import Mark
from sandbox import bullets, fates, filler, metadata, one

DATA = Path(__file__).parents[1] / "data/atomcode.jsonl"
NOW = datetime(2026, 10, 21, tzinfo=UTC)
CASES = [json.loads(line) for line in DATA.read_text("utf-8").split("\n") if line]


@pytest.mark.parametrize("rules", ["4", "5.0", "5.2"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_block_comes_out_byte_for_byte(box, case, rules):
    paths = {
        "global": box.globals,
        "project": box.memory,
        "local": box.local,
        "index": ".atomcode/knowledge/INDEX.md",
    }
    for name, parts in case["files"].items():
        text = "".join(piece * times for piece, times in parts)
        box.write(paths[name], text.encode(errors="surrogateescape"))
    deck = box.deck(rules)
    block = deck.prompt("atomcode")
    assert block == case["expected"][rules].replace("{root}", str(box.project))
    view = deck.refresh()
    for entry in view.entries:
        fate, reason = view.verdict(entry)
        assert bool(reason) == (fate != "loaded")
        assert fate != "loaded" or entry.text in block


def test_old_rules_lose_the_newest_entries_and_new_rules_the_oldest(box):
    box.write(box.memory, filler(45))
    old, new = list(fates(box.deck("4")).values()), list(fates(box.deck("5.2")).values())
    assert old == ["loaded"] * 37 + ["shortened"] + ["left_out"] * 7
    assert new == ["left_out"] * 13 + ["loaded"] * 32


def test_near_misses_are_listed_as_ignored(box):
    box.write(box.memory, "# Title\nprose\n- real\n  continued\n* star\n-紧挨着\n1. first\n---\n")
    assert fates(box.deck()) == {"real": "loaded"} | dict.fromkeys(
        ["continued", "star", "紧挨着", "first"], "ignored"
    )


def test_only_an_event_log_settles_the_rules(box):
    def title_and_note():
        load = Deck(box.project).refresh().loads["atomcode"]
        return load.title, load.meters[0].note

    assert title_and_note() == ("AtomCode 4", "assumed")
    box.write(box.home / ".atomcode/sessions/b/2.jsonl", "")
    assert title_and_note() == ("AtomCode 5.0", "assumed")
    box.write(box.memory, bullets("a" + metadata(id="m-1")))
    assert title_and_note() == ("AtomCode 5.2", "assumed")
    os.utime(box.write(box.home / ".atomcode/sessions/b/1.events", ""), (1, 1))
    assert title_and_note() == ("AtomCode 5.2", "")


def test_forgetting_the_last_entry_with_metadata_keeps_the_assumed_rules(box):
    box.write(box.memory, bullets("a" + metadata(id="m-1"), "b"))
    deck = Deck(box.project)
    plan = deck.plans.forget(deck.entries()[:1])
    assert deck.preview(plan).after.loads["atomcode"].title == "AtomCode 5.2"
    deck.commit(plan)
    assert box.memory.read_text() == bullets("b")
    assert Deck(box.project).refresh().loads["atomcode"].title == "AtomCode 5.2"


def test_folder_variables_apply_under_rules_5_0_only(box, monkeypatch):
    monkeypatch.setenv("ATOMCODE_PROJECT_MEMORY_DIR", ".agent")
    box.write(".agent/memory.md", "- moved\n")
    assert "moved" in box.deck("5.0").prompt()
    assert box.deck("5.2").prompt() == ""


def test_the_first_local_entry_is_hidden_from_git_unless_it_is_already(box):
    box.git("init")
    box.deck().remember("port 8081", scope="local")
    assert box.git("status", "--porcelain") == ""
    box.local.unlink()
    (box.local.parent / ".gitignore").unlink()
    box.write(".gitignore", ".atomcode/local/\n")
    box.deck().remember("port 8081", scope="local")
    assert not (box.local.parent / ".gitignore").exists()


def test_editing_keeps_metadata_and_moving_carries_it(box):
    pin = metadata(id="m-1", pinned=True)
    box.write(box.memory, bullets("old" + pin))
    deck = box.deck()
    deck.edit(one(deck, "old"), "new")
    deck.move(one(deck, "new"), "global")
    assert box.globals.read_text() == bullets("new" + pin)


def test_pinning_adopts_the_legacy_id_and_retiring_quotes_the_line(box):
    box.write(box.memory, "- fact\n")
    deck = box.deck()
    marks = Marks(True, True, datetime(2999, 1, 1, tzinfo=UTC))
    deck.commit(deck.plan("mark", [Mark(one(deck, "fact"), marks, NOW)]))
    line = box.memory.read_text()
    keys = json.loads(line.removeprefix("> - fact <!-- atomcode-memory:v1 ").removesuffix(" -->\n"))
    assert list(keys) == ["id", "updated_at", "expires_at", "status", "pinned"]
    assert keys["id"] == "legacy-" + sha256(b"fact").hexdigest()
    assert fates(deck) == {"fact": "inactive"}


def test_an_id_is_never_used_twice(box):
    box.write(
        box.memory,
        bullets("twin", "twin", "reworded" + metadata(id="legacy-" + sha256(b"first").hexdigest())),
    )
    deck = box.deck()
    deck.commit(deck.plan("mark", [Mark(deck.entries()[0], Marks(pinned=True), NOW)]))
    deck.remember("first")
    assert set(fates(deck).values()) == {"loaded"}
    assert len(deck.entries()) == 4


def test_the_marker_is_refused_in_text(box):
    with pytest.raises(MemdeckError, match="reserves"):
        box.deck().remember("x <!-- atomcode-memory:v1 {} -->")


def test_a_retired_entry_does_not_count_as_a_repeat(box):
    box.write(box.memory, "> - fact" + metadata(id="m-1", status="outdated") + "\n")
    box.deck().remember("fact")
    assert box.memory.read_text().endswith("-->\n- fact\n")
