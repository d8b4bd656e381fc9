"""Many projects, and one entry for many agents."""

import re

import pytest

from memdeck.agents.site import slug
from memdeck.api.agent_deck import AgentDeck
from sandbox import bullets, filler, jsonl, one, texts


def known_to_claude(box, name, index):
    project = box.root / name
    project.mkdir()
    store = box.claude.with_name(re.sub("[^a-zA-Z0-9]", "-", str(project)))
    box.write(store / "chat.jsonl", jsonl({"type": "user", "cwd": str(project)}))
    box.write(store / "memory/MEMORY.md", index)
    return project, store / "memory"


def test_projects_come_from_the_agents_records_and_the_needy_are_first(box):
    calm, _ = known_to_claude(box, "calm", bullets("fine"))
    full, _ = known_to_claude(box, "full 项目", filler(205, 12))
    busy, memory = known_to_claude(box, "busy", bullets("one"))
    box.run("projects")
    box.append(memory / "MEMORY.md", "- two\n")
    rows = box.json("projects", cwd=box.home)["projects"]
    assert [(row["path"], row["agents"], row["left_out"], row["changes"]) for row in rows] == [
        (str(full), ["claude"], 5, 0),
        (str(busy), ["claude"], 0, 1),
        (str(calm), ["claude"], 0, 0),
    ]


def test_a_store_whose_folder_has_gone_is_attached_to_the_new_one(box):
    old, memory = known_to_claude(box, "old", "- [A](a.md)\n")
    box.write(memory / "a.md", "Apples\n")
    old.rmdir()
    assert [row["exists"] for row in box.json("projects")["projects"]] == [False, True]
    box.run("attach", old, "--yes")
    assert texts(box.deck().entries()) == ["[A](a.md)", "Apples"]
    assert [row["path"] for row in box.json("projects")["projects"]] == [str(box.project)]


def test_search_finds_text_file_names_and_instructions_everywhere_once(box):
    other, memory = known_to_claude(box, "other", bullets("Webhooks 会重复到达"))
    box.write(memory / "webhooks.md", "Replay them\n")
    box.write("AGENTS.md", bullets("Sign webhooks"))
    box.write(box.globals, bullets("I like webhooks"))
    found = {(e["text"], e["project"]) for e in box.json("search", "WEBHOOKS")["entries"]}
    assert found == {
        ("I like webhooks", str(box.project)),
        ("Sign webhooks", str(box.project)),
        ("Webhooks 会重复到达", str(other)),
        ("Replay them", str(other)),
    }
    assert len(box.json("search", "重复", "webhooks")["entries"]) == 1


@pytest.fixture
def shared(box):
    """One rule in AtomCode's, Claude Code's and Hermes's Global files."""
    box.write(box.globals, bullets("Reply in Chinese"))
    box.write(box.hermes, "Likes tea")
    claude = box.write(box.home / ".claude/CLAUDE.md", "")
    box.run("share", one(box.deck(), "Reply in Chinese").id, "--yes")
    return claude


def copies(box, text):
    return [entry for entry in box.deck().entries() if entry.text == text]


def test_sharing_reaches_each_agent_once_and_the_copies_change_together(box, shared):
    first, *others = copies(box, "Reply in Chinese")
    assert {entry.source.agent for entry in others} == {"claude", "hermes"}
    assert box.json("share", first.id, "--yes")["files"] == []
    box.run("edit", first.id, "用中文回复", "--linked")
    box.run("undo")
    assert box.deck().check() == []
    assert "--linked" in box.run("forget", "--id", first.id).err
    box.run("forget", "--id", others[0].id, "--linked")
    assert (copies(box, "Reply in Chinese"), box.deck().check()) == ([], [])


def test_a_copy_changed_from_outside_is_drift(box, shared):
    box.write(shared, bullets("Reply in Chinese, briefly"))
    deck = box.deck()
    (problem,) = deck.check()
    deck.commit(deck.plan_fix(problem))
    assert (problem.kind, len(copies(box, "Reply in Chinese, briefly")), deck.check()) == (
        "drift",
        3,
        [],
    )


def test_one_copy_in_agents_md_serves_all_who_read_it_and_a_project_fact_stays_out_of_global(box):
    for folder in (".codex", ".qwen", ".claude"):
        (box.home / folder).mkdir()
    box.write("CLAUDE.md", "Own\n")
    box.write(box.home / ".hermes/SOUL.md", "")
    files = box.json("remember", "--agent", "all", "Money is in cents")["files"]
    assert sorted(files) == sorted(
        map(str, [box.project / "AGENTS.md", box.claude / "memory/MEMORY.md"])
    )


def test_remember_keeps_its_default_and_says_when_another_agent_is_used_here(box):
    box.write(box.globals, bullets("a"))
    box.write(box.claude / "memory/MEMORY.md", bullets("b"))
    assert "--agent claude" in box.run("remember", "c").err
    assert box.memory.read_text() == "- c\n"


def test_forgetting_an_index_line_warns_of_the_topics_that_it_orphans(box):
    box.write(box.claude / "memory/MEMORY.md", "- [A](a.md)\n")
    box.write(box.claude / "memory/a.md", "See [[b]]\n")
    box.write(box.claude / "memory/b.md", "Trains\n")
    (warning,) = box.json("forget", "[A]", "--dry-run")["warnings"]
    assert "a.md, b.md" in warning


def test_undoing_a_forget_keeps_the_link(box, shared):
    box.run("forget", "Chinese")
    box.run("undo")
    assert len(box.deck().plans.linked(copies(box, "Reply in Chinese")[:1])) == 2


def test_copies_made_at_different_times_are_linked_whatever_they_start_with(box):
    text, deck = "[style] No emoji", box.deck()
    deck.commit(deck.plans.remember_for(text, ["atomcode", "claude"], "global"))
    (origin,) = deck.find(text, agent="atomcode")
    deck.commit(deck.plans.share(origin, ["codex"]))
    linked = deck.plans.linked(deck.find(text, agent="claude"))
    assert sorted(entry.source.agent for entry in linked) == ["atomcode", "codex"]


def test_an_index_line_is_not_shared_to_where_its_link_is_dead(box):
    box.write(box.claude / "memory/style.md", "- Be brief\n")
    box.write(box.claude / "memory/MEMORY.md", "- [Style](style.md)\n")
    line = one(box.deck(), "[Style](style.md)")
    assert "cannot reach style.md" in box.run("share", line.id, "--agent", "codex", code=1).err


def test_proposals_that_belong_to_no_project_are_listed_under_home(box):
    box.settings("review_all = true")
    AgentDeck.open(box.home).sync("preference", "Keep answers short")
    assert box.home in box.deck().projects.known()


def test_a_preview_names_the_agent_that_a_new_file_brings_into_use(box):
    (box.home / ".codex").mkdir()
    box.write(box.claude / "memory/MEMORY.md", "- Be brief\n")
    shown = box.run("share", one(box.deck(), "Be brief").id, "--dry-run").out
    assert re.search("is sent to .*Codex", shown)


def test_many_projects_are_listed_as_each_is_alone(box):
    for number in range(25):
        project = box.root / f"project{number:02}"
        box.write(project / ".atomcode/memory.md", filler(2 * number + 1))
        box.write(box.claude.with_name(slug(project)) / "a.jsonl", jsonl({"cwd": str(project)}))
    deck = box.deck(rules=None)
    alone = {str(path): deck.projects.summary(path).left_out for path in deck.projects.known()}

    listed = box.json("projects", env={"LANG": "C.UTF-8"})["projects"]
    assert {project["path"]: project["left_out"] for project in listed} == alone
    assert len(listed) == 26
    assert listed[0]["path"].endswith("project24")
