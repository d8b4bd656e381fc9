"""Agents that do not get the same rules, and the fix that gives them one source."""

import pytest

from sandbox import bullets, unix_only

COMMON = "# Shop\n\n" + bullets("Run make test", "Never push to main")


@pytest.fixture(autouse=True)
def codex(box):
    box.write(box.home / ".codex/config.toml", "")


def uneven(box):
    return [problem for problem in box.deck().check() if problem.kind == "uneven"]


def fix(box):
    (problem,) = uneven(box)
    deck = box.deck()
    deck.commit(deck.plan_fix(problem))
    assert uneven(box) == []
    return deck


def times_sent(deck, words, *agents):
    return [deck.agents.load(agent).full.count(words) for agent in agents]


@pytest.mark.parametrize("name", ["CLAUDE.md", ".claude/CLAUDE.md"])
def test_an_agent_without_the_projects_rules_gets_them_once(box, name):
    box.write(box.home / ".qwen/settings.json", "{}")
    main = box.write(name, COMMON)
    assert "Codex, Qwen Code" in uneven(box)[0].message
    deck = fix(box)
    assert times_sent(deck, "Never push", "claude", "codex", "qwen") == [1, 1, 1]
    deck.undo()
    assert box.files(box.project) == {main: COMMON.encode()}


def test_an_agent_that_reads_both_files_needs_no_import(box):
    box.write(box.home / ".qwen/settings.json", "{}")
    box.write("QWEN.md", COMMON)
    assert times_sent(fix(box), "Never push", "codex", "qwen") == [1, 1]


def test_a_private_file_that_hides_agents_md_is_no_reason_to_go_without(box):
    box.write("AGENTS.md", COMMON)
    box.write("CLAUDE.local.md", bullets("My port is 3001"))
    assert times_sent(fix(box), "Never push", "claude") == [1]


def test_lines_that_differ_stay_where_they_are_until_they_are_reviewed(box):
    shared = box.write("AGENTS.md", COMMON + bullets("Deploy on Tuesdays"))
    box.write("CLAUDE.md", COMMON + bullets("Prices are in cents"))
    before = shared.read_text()
    deck = fix(box)
    assert shared.read_text() == before
    for words in ("Never push", "Tuesdays", "cents"):
        assert times_sent(deck, words, "claude") == [1]
    (proposal,) = box.json("review")["proposals"]
    box.run("review", "--accept", proposal["id"], "--yes")
    assert times_sent(deck, "cents", "claude", "codex") == [1, 1]


@pytest.mark.parametrize("text", [COMMON, "@AGENTS.md\n\n- Use plan mode\n", "- Use plan mode\n"])
def test_a_copy_an_import_and_a_file_written_apart_have_not_drifted(box, text):
    box.write("AGENTS.md", COMMON)
    box.write("CLAUDE.md", text)
    assert uneven(box) == []


@unix_only
def test_a_link_is_one_source_already(box):
    box.write("CLAUDE.md", COMMON)
    (box.project / "AGENTS.md").symlink_to("CLAUDE.md")
    assert uneven(box) == []


@unix_only
@pytest.mark.parametrize(("link", "file"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_linked_files_stay_when_another_agent_is_given_an_import(box, link, file):
    box.write(box.home / ".gemini/settings.json", "{}")
    real = box.write(file, COMMON)
    (box.project / link).symlink_to(file)
    assert times_sent(fix(box), "Never push", "claude", "codex", "gemini") == [1, 1, 1]
    assert real.read_text() == COMMON


def test_a_heading_whose_entries_are_all_shared_goes_with_them(box):
    tests = "\n## Tests\n\n- Use pytest\n"
    box.write("AGENTS.md", f"{COMMON}{tests}\n## Releases\n\n- Ship on Tuesdays\n")
    main = box.write("CLAUDE.md", f"{COMMON}{tests}\n## Plans\n\n- Use plan mode\n")
    fix(box)
    assert main.read_text() == "@AGENTS.md\n\n# Shop\n\n## Plans\n\n- Use plan mode\n"


def test_the_same_words_under_another_heading_are_another_rule(box):
    box.write("AGENTS.md", f"{COMMON}- Ship on Tuesdays\n\n## Back end\n\n- Use port 80\n")
    main = box.write("CLAUDE.md", f"{COMMON}\n## Front end\n\n- Use port 80\n")
    main.write_text(main.read_text().replace("# Shop", "# CLAUDE.md"))
    fix(box)
    assert "## Front end\n\n- Use port 80\n" in main.read_text()
    assert "Never push" not in main.read_text()


@pytest.mark.parametrize("own", ["", "- Prices are in cents\n"])
def test_comments_and_frontmatter_stay_in_the_agents_own_file(box, own):
    box.write("AGENTS.md", COMMON + bullets("Deploy on Tuesdays"))
    main = box.write("CLAUDE.md", f"---\nowner: li\n---\n{COMMON}{own}\n<!-- Ask first -->\n")
    fix(box)
    assert main.read_text().startswith("---\nowner: li\n---\n@AGENTS.md\n")
    assert "<!-- Ask first -->" in main.read_text()


def test_the_preview_names_no_agent_that_nobody_here_uses(box):
    box.write("CLAUDE.md", COMMON)
    printed = box.run("check", "--fix", "uneven", "--dry-run").out
    assert "sent to Claude Code, Codex." in printed
    assert "AtomCode" not in printed
