import json

import pytest

from memdeck import ConflictError, Deck
from memdeck.store.plan import Rewrite
from sandbox import bullets, fates, filler, one, texts


def meter(deck, agent, name):
    return next(m for m in deck.meters() if (m.agent, m.name) == (agent, name))


def test_an_agent_shows_only_when_it_has_files_and_then_becomes_the_default(box):
    assert list(box.deck().refresh().loads) == ["atomcode", "memories"]
    box.write(box.hermes, "a")
    deck = box.deck()
    assert list(deck.refresh().loads) == ["hermes", "memories"]
    deck.remember("b")
    assert box.hermes.read_text() == "a\n§\nb"


def test_markdown_entries_are_items_paragraphs_rows_and_fences(box):
    box.write(
        box.repo / "x.md",
        "---\nname: x\n---\n# Title\n- item\n  more\n  - nested\n\nA paragraph\nof two lines\n\n"
        "<!-- note -->\n## Part\n| a |\n|---|\n| b |\n"
        "```sh\n# not a heading\n\n- not an item\n```\n"
        "1. last",
    )
    assert [(e.heading, e.text) for e in box.deck().entries()] == [
        ("Title", "item\nmore\n- nested"),
        ("Title", "A paragraph\nof two lines"),
        ("Part", "| b |"),
        ("Part", "```sh\n# not a heading\n\n- not an item\n```"),
        ("Part", "last"),
    ]


def test_copilot_pools_200_lines_in_byte_order(box):
    box.write(box.copilot / "b.txt", filler(150, 20, "b"))
    box.write(box.copilot / "Z.md", filler(100, 20, "z"))
    box.write(box.copilot / ".hidden", "- never\n")
    deck = box.deck()
    lines = deck.prompt("copilot").split("\n")
    assert (len(lines), lines[0], lines[102]) == (200, "## Z.md", "## b.txt")
    pool = meter(deck, "copilot", "user")
    assert (pool.used, pool.left_out) == (254, 53)


def test_copilot_repo_and_session_files_are_found_through_the_workspace(box):
    memories = box.copilot_workspace() / "memory-tool/memories"
    box.write(memories / "repo/build.md", "- repo fact\n")
    box.write(memories / "YWJj/plan.md", "- session fact\n")
    deck = box.deck()
    assert {e.text: e.source.scope for e in deck.entries()} == {
        "repo fact": "repo",
        "session fact": "session",
    }
    assert set(fates(deck).values()) == {"on_demand"}


def test_copilot_finds_a_project_inside_a_code_workspace(box):
    file = box.write(box.root / "all.code-workspace", '{"folders": [{"path": "shop"}, // ours\n]}')
    storage = box.code / "workspaceStorage/77"
    box.write(storage / "workspace.json", json.dumps({"workspace": file.as_uri()}))
    box.write(storage / "GitHub.copilot-chat/memory-tool/memories/repo/a.md", "- found\n")
    assert texts(box.deck().entries()) == ["found"]


def test_claude_loads_200_lines_without_frontmatter_or_comments(box):
    box.write(
        box.claude / "memory/MEMORY.md", "---\na: b\n---\n<!-- x\ny -->\n\n" + filler(205, 20)
    )
    box.write(box.home / ".claude/CLAUDE.md", "<!-- mine -->\nBe brief.\n")
    deck = box.deck()
    assert deck.prompt("claude") == "Be brief.\n\n" + filler(200, 20).rstrip()
    assert meter(deck, "claude", "MEMORY.md").left_out == 5


def test_claude_counts_size_in_utf16_units(box):
    box.write(
        box.claude / "memory/MEMORY.md", bullets(*(f"{n:02}" + "🙂" * 498 for n in range(30)))
    )
    size = meter(box.deck(), "claude", "size")
    assert (size.used, size.left_out, size.note) == (30_029, 6, "")


def test_claude_memory_can_be_moved_or_turned_off(box, monkeypatch):
    box.write(box.home / ".claude/settings.json", '{"autoMemoryDirectory": "~/notes"}')
    box.write(box.home / "notes/MEMORY.md", "- moved\n")
    assert fates(box.deck()) == {"moved": "loaded"}
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
    assert fates(box.deck()) == {"moved": "inactive"}


@pytest.mark.parametrize("whole_file", [False, True])
def test_forgetting_a_topic_file_removes_its_index_line(box, whole_file):
    index = box.write(
        box.claude / "memory/MEMORY.md", bullets("[Build](build.md) — how", "[Db](db.md) — where")
    )
    topic = box.write(box.claude / "memory/build.md", "---\nname: build\n---\nUse make.\n")
    before, deck = box.files(box.claude), box.deck()
    if whole_file:
        deck.commit(deck.plan("forget", [Rewrite(deck.refresh().snapshot.by_path[topic], None)]))
    else:
        deck.forget([one(deck, "Use make.")])
    assert box.files(box.claude) == {index: "- [Db](db.md) — where\n".encode()}
    deck.undo()
    assert box.files(box.claude) == before


def test_hermes_block_drops_repeats_and_follows_its_config(box):
    box.write(box.hermes, "\ufeffone\nline two\n§\n  二 \n§\n\n§\n二")
    box.write(
        box.home / ".hermes/config.yaml",
        "memory:\n  # memory_char_limit: 5\n  memory_char_limit: 1000\n",
    )
    title = "MEMORY (your personal notes) [1% — 16/1,000 chars]"
    assert box.deck().prompt("hermes") == f"{'═' * 46}\n{title}\n{'═' * 46}\none\nline two\n§\n二"


def test_a_full_hermes_file_loads_whole_but_is_over(box):
    box.write(box.hermes.with_name("USER.md"), "x" * 1400)
    user = meter(box.deck(), "hermes", "USER.md")
    assert (user.is_over, user.left_out, user.limit) == (True, 0, 1375)


def test_an_entry_crosses_agents_in_each_ones_format(box):
    box.write(box.hermes, "first\n§\ntwo\nlines")
    deck = box.deck()
    deck.move(one(deck, "two\nlines"), "claude:project", copy=True)
    deck.move(
        next(e for e in deck.entries() if e.source.agent == "hermes" and e.position), "atomcode"
    )
    assert (box.claude / "memory/MEMORY.md").read_text() == "- two\n  lines\n"
    assert (box.memory.read_text(), box.hermes.read_text()) == ("- two lines\n", "first")


def test_one_tree_can_hold_all_three_tiers(box):
    for name in ("preferences.md", "repo/a.md", "session/b.md"):
        box.write(box.root / "tree" / name, bullets(name))
    deck = Deck(box.project, memories=box.root / "tree")
    assert [entry.source.scope for entry in deck.entries()] == ["global", "repo", "session"]
    assert [m.limit for m in deck.meters() if m.agent == "memories"] == [200, 500, 150]


def test_forgetting_a_stale_entry_does_not_delete_a_rewritten_topic_file(box):
    topic = box.write(box.claude / "memory/db.md", "Old fact.\n")
    deck = box.deck()
    stale = deck.entries()
    box.write(topic, "A newer fact.\n")
    deck.refresh()
    with pytest.raises(ConflictError):
        deck.forget(stale)
    assert topic.exists()


def test_going_over_hermess_limit_warns(box):
    assert "over its limit" in box.run("remember", "--agent", "hermes", "x" * 2300).out


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("[Push](push.md) · [CI](ci.md) · [Locks](locks.md)", "[CI](ci.md) · [Locks](locks.md)"),
        ("Git: [CI](ci.md), [Push](./push.md) — never force", "Git: [CI](ci.md)"),
        ("Git: **[Push](push.md)** — ask | [CI](ci.md) — slow", "Git: [CI](ci.md) — slow"),
        ("Read [Push](push.md) before [CI](ci.md)", "Read Push before [CI](ci.md)"),
        ("[Push](push.md) — see https://example.com", "Push — see https://example.com"),
    ],
)
def test_a_shared_index_line_loses_only_the_dead_link(box, line, left):
    index = box.write(box.claude / "memory/MEMORY.md", bullets(line))
    box.write(box.claude / "memory/push.md", "About pushing\n")
    deck = box.deck()
    deck.forget([one(deck, "About pushing")])
    assert index.read_text() == bullets(left)
