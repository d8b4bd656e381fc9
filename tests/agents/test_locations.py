"""Every file that an agent reads lies in a declared location, and has a lasting address."""

import os

import pytest

from memdeck import Deck
from memdeck.agents import registry
from memdeck.base import limits
from memdeck.store.document import Document
from memdeck.store.journal import is_journaled
from memdeck.store.shelf import NestedFiles
from memdeck.text.digest import digest
from sandbox import bullets, one, texts, unix_only

RULE = "- The only copy of this rule\n"


def example_paths(agent):
    """One path in each of the agent's locations."""
    paths = list(agent.files)
    for shelf in agent.shelves:
        nested = ["pkg/CLAUDE.md", "pkg/AGENTS.md", "pkg/GEMINI.md"]
        names = nested if isinstance(shelf, NestedFiles) else ["a.md", "a.mdc"]
        names.append("a.instructions.md")
        paths.append(next(p for p in map(shelf.folder.joinpath, names) if shelf.claim(p)))
    return paths


def writable_examples(box, name):
    box.settings(f'default_agent = "{name}"\n')
    box.copilot_workspace()
    agent = box.deck().agents.get(name)
    paths = (path for path in example_paths(agent) if path.is_relative_to(box.root))
    return [path for path in paths if not agent.claim(path).refusal]


@pytest.mark.parametrize("name", registry.REGISTRY)
def test_every_file_that_an_agent_finds_is_one_that_it_claims(box, name):
    paths = writable_examples(box, name)
    for path in paths:
        box.write(path, RULE)
    deck = box.deck()
    found = [source.path for source in deck.refresh().snapshot.sources[name]]
    assert set(paths) <= set(found)
    assert [path for path in found if not deck.agents.get(name).claim(path)] == []


@pytest.mark.parametrize("name", registry.REGISTRY)
def test_undo_restores_a_forgotten_file_in_every_location(box, name):
    for path in writable_examples(box, name):
        box.write(path, RULE)
        deck = box.deck()
        deck.commit(deck.plans.forget_file(deck.refresh().snapshot.by_path[path]))
        assert not path.exists()
        box.deck().undo()
        assert path.read_text("utf-8") == RULE
        path.unlink()


@pytest.mark.parametrize("fate", ["deleted", pytest.param("linked", marks=unix_only)])
@pytest.mark.parametrize("name", registry.REGISTRY)
def test_a_file_that_has_gone_or_become_a_link_can_be_restored(box, name, fate):
    examples = writable_examples(box, name)
    other = box.write("docs/other.md", "- Another file's rule\n")
    deck = box.deck()
    paths = [path for path in examples if is_journaled(Document(deck.agents.get(name).claim(path)))]
    for path in paths:
        box.write(path, RULE)
    box.deck().activity.record_outside_changes()
    for path in paths:
        path.unlink()
        if fate == "linked":
            path.symlink_to(other)
    deck = box.deck()
    deck.activity.record_outside_changes()
    assert sorted(change.patches[0].path for change in deck.history()) == sorted(map(str, paths))

    for change in deck.history():
        deck.commit(deck.plan_revert(change.id))
    assert [path.read_text("utf-8") for path in paths] == [RULE] * len(paths)
    assert other.read_text("utf-8") == "- Another file's rule\n"
    for _path in paths:
        deck.undo()
    assert [path.is_symlink() for path in paths] == [fate == "linked"] * len(paths)


def test_an_imported_file_can_be_restored_after_its_importer_has_gone_too(box):
    importer, imported = (
        box.write("CLAUDE.md", "@docs/style.md\n"),
        box.write("docs/style.md", RULE),
    )
    box.run("memory")
    importer.unlink()
    imported.unlink()
    changes = box.json("history")["changes"]
    box.run(
        "revert", next(change["id"] for change in changes if change["files"] == [str(imported)])
    )
    assert imported.read_text("utf-8") == RULE


def test_an_open_deck_sees_the_nested_file_that_it_has_restored(box):
    file = box.write("pkg/CLAUDE.md", RULE)
    box.run("forget", "--file", file, "--yes")
    deck = box.deck()
    deck.refresh()
    deck.undo()
    assert texts(deck.entries(instructions=True)) == [RULE[2:-1]]


def test_the_limit_on_searched_folders_is_reported(box, monkeypatch):
    monkeypatch.setattr(limits, "FOLDERS_SEARCHED", 3)
    for number in range(4):
        box.write(f"p{number}/CLAUDE.md", f"- Rule {number}\n")
    deck = box.deck()
    assert texts(deck.entries(instructions=True)) == ["Rule 0", "Rule 1"]
    assert "nearest 3 folders" in deck.activity.notices()[0]


def test_one_file_under_two_names_is_shown_once(box):
    """On macOS CLAUDE.md is also claude.md. A hard link stands in for that."""
    box.write(box.memory, "- Be brief\n")
    os.link(box.write("CLAUDE.md", RULE), box.project / "AGENTS.md")
    assert texts(box.deck().entries(instructions=True)) == ["Be brief", RULE[2:-1]]
    box.deck().edit(one(box.deck(), RULE[2:-1]), "Reworded")
    assert (box.project / "AGENTS.md").samefile(box.project / "CLAUDE.md")


def test_ids_survive_a_move_of_the_project(box):
    box.write(box.memory, bullets("in the project"))
    box.write(box.globals, bullets("at home"))
    before = [entry.id for entry in box.deck().entries()]
    moved = Deck(box.project.rename(box.root / "store"))
    assert [entry.id for entry in moved.entries()] == before


def test_ids_that_a_release_printed_still_work(box):
    box.write(box.memory, bullets("Use pnpm", "use pnpm"))
    deck = box.deck()
    released = [digest(box.memory, 0, text) for text in ("Use pnpm", "use pnpm")]
    assert deck.entry(released[0]) == one(deck, "Use pnpm")
    (problem,) = deck.check()
    released_problem = digest(problem.kind, "", problem.about, *sorted(released))
    box.run("check", "--fix", released_problem, "--yes")
    assert len(deck.entries()) == 1
