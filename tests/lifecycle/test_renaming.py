import sqlite3
from contextlib import closing

import pytest

from memdeck import Deck, Finding
from sandbox import bullets, one, secret, texts, unix_only


@pytest.fixture
def renamed(box):
    box.write(box.memory, "- The dev server listens on port 3000\n")
    box.write(box.local, "- private\n")
    deck = box.deck()
    deck.move(one(deck, "private"), "archive")
    deck.remember("Use cents")
    deck.extract(findings=[Finding("pitfall", "The dev server listens on port 8080")], force=True)
    return box.project.rename(box.root / "store")


@pytest.mark.parametrize("landmarks", [True, False])
def test_a_renamed_project_is_recognised_and_gets_its_past_back(box, renamed, landmarks):
    if not landmarks:
        with closing(sqlite3.connect(box.state)) as db, db:
            db.execute("UPDATE projects SET landmarks = ''")
    assert f"seems to have been {box.project}" in box.run("history", cwd=renamed).err
    box.run("attach", "--yes", cwd=renamed)
    assert box.run("history", cwd=renamed).err == ""

    deck = Deck(renamed, atomcode_rules="5.2")
    assert one(deck, "private").source.is_archive
    deck.commit(deck.plan_accept(deck.proposals()))
    assert "8080" in deck.prompt()
    for _ in range(3):
        deck.undo()
    assert texts(deck.entries()) == ["The dev server listens on port 3000", "private"]
    assert (renamed / ".atomcode/local/memory.md").read_text() == bullets("private")


def test_another_project_is_not_taken_for_it_but_can_be_named(box, renamed):
    other = box.write(box.root / "other/.atomcode/memory.md", "- mine\n").parents[1]
    assert box.run("history", cwd=other).err == ""
    assert "Name its FOLDER" in box.run("attach", "--yes", cwd=other, code=1).err
    box.run("attach", box.project, cwd=other, code=1)
    assert Deck(other).history() == []
    box.run("attach", box.project, "--yes", cwd=other)
    assert len(Deck(other).history()) == 2


def test_a_project_that_is_still_there_keeps_its_history(box):
    box.run("remember", "a")
    assert "still there" in box.run("attach", box.project, "--yes", cwd=box.root, code=1).err


def test_a_key_in_the_agents_old_store_does_not_block_the_move(box):
    text = f"push with {secret('github')}"
    box.write(box.claude / "memory/MEMORY.md", bullets(text))
    box.deck().remember("Use cents", agent="claude")
    deck = Deck(box.project.rename(box.root / "store"))
    deck.projects.attach(box.project)
    assert texts(deck.entries()) == [text, "Use cents"]


def test_shared_copies_a_topics_history_and_dismissals_come_along(box):
    box.write(box.home / ".codex/config.toml", "")
    box.write("AGENTS.md", bullets("Use pnpm"))
    box.write(box.memory, bullets("twice", "Twice"))
    box.write(box.claude / "memory/MEMORY.md", "- [db](db.md) notes\n")
    box.write(box.claude / "memory/db.md", bullets("one fact", "second fact"))
    deck = box.deck()
    (added,) = deck.remember("Deploy from the release branch").added
    box.run("share", added.id, "--agent", "codex", "--yes")
    deck.forget([one(deck, "second fact")])
    deck.dismiss(*deck.check())
    deck.activity.record_outside_changes()
    renamed = box.project.rename(box.root / "store")
    box.append(renamed / "AGENTS.md", "- written before attach\n")
    box.project = renamed

    deck = box.deck()
    forgot = deck._workspace.at(box.root / "shop").history.recent()[0]
    deck.projects.attach(box.root / "shop")
    assert deck.check() == []
    deck.commit(deck.plan_revert(forgot.id))
    assert "second fact" in texts(deck.entries())
    box.run("edit", "--linked", added.id, "Deploy from main")
    assert "Deploy from main" in (renamed / "AGENTS.md").read_text("utf-8")
    assert ["- written before attach"] in [c["added"] for c in box.json("history")["changes"]]


@pytest.mark.parametrize(
    ("folder", "slug"),
    [
        pytest.param("/Users/me/Sync/shop/", "-Users-me-Sync-shop", marks=unix_only),
        ("C:\\Users\\me\\shop", "C--Users-me-shop"),
    ],
)
def test_a_memory_folder_from_another_machine_can_be_attached(box, folder, slug):
    assert "keeps nothing" in box.run("attach", folder, "--yes", code=1).err
    box.write(
        box.home / ".claude/projects" / slug / "memory/MEMORY.md", bullets("Ship on Tuesdays")
    )
    box.run("attach", folder, "--yes")
    assert "Tuesdays" in box.deck().prompt("claude")
