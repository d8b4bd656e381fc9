"""Commands that take a section, and what headings mean to the others."""

import pytest
from markdown_it import MarkdownIt

from memdeck import MemdeckError
from memdeck.store.outline import outline_of
from memdeck.store.plan import MoveSection, RemoveSection
from memdeck.text.digest import digest
from sandbox import bullets, one, secret, texts

RULES = ".claude/rules/release.md"
RELEASE = "## Release\n\n1. Tag it\n2. Ship it\n\n### Rollback\n\n```sh\nmake back\n```\n"
REST = "# Shop\n\n- Use pnpm\n\n## Style\n\n- Use tabs\n"
GUIDE = REST.replace("## Style", f"{RELEASE}\n## Style")
TWO_PARTS = "".join(
    f"## {part}\n### Commands\n- Run `make test` first\n- Port: {port}\n\n"
    for part, port in (("Backend", 8000), ("Frontend", 3000))
)


def section(deck, title, file="CLAUDE.md"):
    sections = outline_of(deck.refresh().snapshot[deck.target(str(file))]).sections
    return next(each for each in sections if each.title == title)


def read(box, name="CLAUDE.md"):
    return (box.project / name).read_bytes().decode()


def test_a_section_moves_whole_to_a_new_file_and_undo_brings_it_back(box):
    box.write("CLAUDE.md", GUIDE)
    listed = box.json("memory", "--instructions")["sections"]
    box.run("move", next(each["id"] for each in listed if each["title"] == "Release"), RULES)
    assert (read(box), read(box, RULES)) == (REST, RELEASE)
    box.run("undo")
    assert read(box) == GUIDE
    assert not (box.project / RULES).exists()


def test_forget_takes_sections_and_entries_together(box):
    box.write("CLAUDE.md", GUIDE)
    deck = box.deck()
    parts = (section(deck, "Release"), section(deck, "Rollback"), one(deck, "Use pnpm"))
    done = box.json("forget", *(f"--id={part.id}" for part in parts))
    assert len(done["removed"]) == 4
    assert read(box) == "# Shop\n\n## Style\n\n- Use tabs\n"


def test_a_shared_sections_entries_are_linked_one_by_one(box):
    box.write(box.home / ".codex/config.toml", "")
    box.write(RULES, RELEASE + "\n- Read [this](../../docs/a.md)\n")
    deck = box.deck()
    release = section(deck, "Release", RULES)
    box.run("share", release.id, "--agent", "codex", "--yes")
    assert read(box, "AGENTS.md") == RELEASE + "\n- Read [this](docs/a.md)\n"
    deck.refresh()
    assert texts(deck.plans.linked([release.entries[0]])) == ["Tag it"]
    assert texts(deck.plans.linked([release.entries[-1]])) == ["Read [this](docs/a.md)"]
    assert not deck.plans.share(release, ["codex"]).intents


def test_edit_says_that_it_needs_an_entry(box):
    box.write("CLAUDE.md", GUIDE)
    with pytest.raises(MemdeckError, match="names a section"):
        box.deck().entry(section(box.deck(), "Style").id)


@pytest.mark.parametrize("target", [RULES, "api/CLAUDE.md", "AGENTS.md", "CLAUDE.local.md"])
def test_a_target_may_be_a_new_file_that_an_agent_would_read(box, target):
    box.write("CLAUDE.md", bullets("a", "b"))
    deck = box.deck()
    deck.move(one(deck, "b"), target)
    assert read(box, target) == "- b\n"
    with pytest.raises(MemdeckError, match="not a target"):
        deck.move(one(deck, "a"), "src/main.py")


def test_a_section_takes_the_levels_and_line_ends_of_its_new_file(box):
    box.write("CLAUDE.md", "# A\n\n- a\n\n# B\n\nSub\n---\n\n- [b](docs/b.md)\n")
    box.write(RULES, "# Rules\r\n\r\n- r")
    deck = box.deck()
    deck.move(section(deck, "B"), RULES)
    expected = "# Rules\n\n- r\n\n## B\n\n### Sub\n\n- [b](../../docs/b.md)\n"
    assert read(box, RULES) == expected.replace("\n", "\r\n")


def test_the_markers_of_a_generated_section_go_with_it(box):
    own, generated = "## A\n\n- a\n", "<!-- BEGIN -->\n## B\n\n- b\n<!-- END -->\n"
    box.write("CLAUDE.md", f"{own}\n{generated}")
    deck = box.deck()
    deck.forget([section(deck, "A")])
    assert read(box) == generated
    deck.undo()
    deck.move(section(deck, "B"), RULES)
    assert (read(box), read(box, RULES)) == (own, generated)


def test_a_section_is_refused_where_an_open_fence_would_swallow_it(box):
    box.write("CLAUDE.md", GUIDE)
    box.write(RULES, "```\nnever closed\n")
    deck = box.deck()
    with pytest.raises(MemdeckError, match="read differently"):
        deck.move(section(deck, "Release"), RULES)
    assert read(box) == GUIDE


def test_a_section_that_has_gained_a_line_is_not_removed(box):
    file, deck = box.write("CLAUDE.md", GUIDE), box.deck()
    plan = deck.plan("forget", [RemoveSection(section(deck, "Style"))])
    box.append(file, "- An agent's line\n")
    with pytest.raises(MemdeckError):
        deck.commit(plan)
    assert read(box) == GUIDE + "- An agent's line\n"


def test_a_moved_section_can_leave_a_pointer(box):
    box.write("CLAUDE.md", GUIDE)
    deck = box.deck()
    move = MoveSection(section(deck, "Release"), deck.target(RULES), pointer="See the rules.")
    deck.commit(deck.plan("fit", [move]))
    assert read(box) == GUIDE.replace(RELEASE, "## Release\nSee the rules.\n")


def test_purging_a_section_erases_its_secret_from_history(box):
    key, deck = secret("github"), box.deck()
    for text in ("- a\n", f"- a\n\n## Keys\n\n- Use {key}\n"):
        box.write("CLAUDE.md", text)
        box.run("memory")
    deck.forget([section(deck, "Keys")], purge=True)
    assert not any(key.encode() in raw for raw in box.files().values())


def test_a_topic_that_loses_its_only_section_leaves_the_index(box):
    index = box.write(box.claude / "memory/MEMORY.md", "- [db](db.md) notes\n- other\n")
    topic = box.write(index.with_name("db.md"), "## Database\n\n- one\n- two\n")
    deck = box.deck()
    deck.forget([section(deck, "Database", topic)])
    assert not topic.exists()
    assert index.read_text() == "- other\n"


def test_a_section_that_moves_to_qwens_index_becomes_a_topic(box):
    box.write("CLAUDE.md", GUIDE)
    deck = box.deck()
    index = deck.target("qwen:project").path
    deck.move(section(deck, "Release"), "qwen:project")
    (topic,) = index.parent.glob("note-*.md")
    assert RELEASE in topic.read_text()
    assert topic.name in index.read_text()


def test_subsections_of_one_name_are_not_compared(box):
    box.write(box.claude / "memory/MEMORY.md", TWO_PARTS)
    assert not box.deck().check()


def test_fit_keeps_a_line_that_two_sections_need(box):
    log = bullets(*(f"Item {n} is about widget{n}" for n in range(200)))
    box.write(box.claude / "memory/MEMORY.md", f"{TWO_PARTS}## Log\n{log}")
    deck = box.deck()
    assert deck.commit(deck.plan_accept(deck.fit())).revisions
    assert sum(path.read_text().count("make test") for path in box.root.rglob("*.md")) == 2


def test_search_finds_the_entries_under_a_heading(box):
    box.write(box.memory, "- Use pnpm\n## Deployment\n- Use the blue cluster\n")
    found = box.json("search", "deployment")["entries"]
    assert [entry["text"] for entry in found] == ["Use the blue cluster"]


def test_reverting_one_line_puts_it_back_under_its_heading(box):
    head = "## Before a release\n\n- run the tests\n"
    for text in (f"{head}\n## Never do these\n\n- push to main\n- drop tables\n", head):
        box.write("CLAUDE.md", text)
        box.run("memory")
    deck = box.deck()
    deck.commit(deck.plan_revert(deck.history()[0].id, "push to main"))
    assert read(box) == f"{head}\n## Never do these\n\n- push to main\n"


@pytest.mark.parametrize(
    "before", ["# Rules\n\n## Never do these", "# Never do these", "# 禁止事项"]
)
def test_a_new_rule_does_not_land_under_a_prohibition(box, before):
    box.write("AGENTS.md", f"{before}\n\n- push to main\n")
    box.deck().remember("Use pnpm", agent="codex")
    assert one(box.deck(), "Use pnpm").headings in ((), ("Rules",))


def test_a_row_is_forgotten_alone_and_an_underlined_heading_is_no_entry(box):
    head = "Tasks\n=====\n\n| Task | Command |\n|---|---|\n| Test | make test |\n"
    box.write("CLAUDE.md", f"{head}| Lint | make lint |\n")
    deck = box.deck()
    _test, lint = deck.entries(instructions=True)
    deck.forget([lint])
    assert read(box) == head


def test_forgetting_step_one_keeps_the_list(box):
    box.write("CLAUDE.md", "Before a release:\n1. Lint\n2. Test\n3. Tag\n")
    deck = box.deck()
    deck.forget([one(deck, "Lint")])
    assert MarkdownIt().render(read(box)).count("<li>") == 2


def test_an_id_that_a_release_printed_still_finds_its_text(box):
    file = box.write("CLAUDE.md", "- Use pnpm\n\nMind this\n> and this\n")
    deck = box.deck()
    assert deck.entry(digest(file, 0, "Use pnpm")).text == "Use pnpm"
    assert deck.entry(digest(file, 0, "Mind this\n> and this")).text == "Mind this"
