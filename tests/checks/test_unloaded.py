"""A file that silently fails to load is a problem, and its repair makes it load."""

import pytest

from sandbox import bullets, unix_only

RULE = bullets("Never push to main")


def problems(box):
    return [problem for problem in box.deck().check() if problem.kind == "invisible"]


def repair(box, agent="claude"):
    """Apply the only problem's fix, and return the agent's prompt. Then check that undo works."""

    def state():
        paths = (*box.project.rglob("*"), *(box.home / ".claude").rglob("*"))
        links = {path: path.readlink() for path in paths if path.is_symlink()}
        return links, {path: path.read_bytes() for path in paths if path.is_file()}

    before, deck = state(), box.deck()
    (problem,) = problems(box)
    deck.commit(deck.plan_fix(problem))
    assert problems(box) == []
    sent = deck.agents.load(agent).full
    deck.undo()
    assert state() == before
    return sent


def test_a_name_in_the_wrong_case(box):
    box.write(".claude/claude.md", RULE)
    if (box.project / ".claude/CLAUDE.md").exists():
        pytest.skip("this disk ignores case")
    assert ".claude/claude.md" in problems(box)[0].message
    assert "Never push" in repair(box)


@unix_only
def test_a_link_to_a_file_that_has_moved(box):
    box.write("docs/rules.md", RULE)
    (box.project / "CLAUDE.md").symlink_to("old/rules.md")
    assert "old/rules.md" in problems(box)[0].message
    assert "Never push" in repair(box)


@unix_only
def test_a_projects_file_is_not_offered_for_a_global_link_that_leads_nowhere(box):
    box.write("AGENTS.md", RULE)
    box.write(box.home / ".codex/config.toml", "")
    (box.home / ".codex/AGENTS.md").symlink_to(box.home / "dotfiles/AGENTS.md")
    (problem,) = problems(box)
    assert "dotfiles" in problem.message
    assert not problem.fixes


@unix_only
def test_a_link_into_a_submodule_that_was_not_cloned_names_the_command(box):
    box.write(".gitmodules", '[submodule "shared"]\n\tpath = shared\n')
    (box.project / "shared").mkdir()
    (box.project / "AGENTS.md").symlink_to("shared/AGENTS.md")
    (problem,) = problems(box)
    assert "AGENTS.md" in problem.message
    assert "git submodule update --init" in problem.message
    assert not problem.fixes


@unix_only
def test_a_folder_of_rules_that_leads_nowhere(box):
    box.write(".claude/CLAUDE.md", RULE)
    (box.project / ".claude/rules").symlink_to("../.agents/rules")
    assert [p.message.split()[0] for p in problems(box)] == [".claude/rules"]


@pytest.mark.parametrize(
    ("link", "target", "agent"),
    [("CLAUDE.md", "AGENTS.md", "claude"), ("AGENTS.md", "CLAUDE.md", "codex")],
)
def test_a_link_that_was_checked_out_as_text(box, link, target, agent):
    box.write(target, RULE)
    box.write(link, target)
    assert repair(box, agent).count("Never push") == 1


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_import_with_a_space(box, newline):
    box.write(box.home / "Cloud Drive/my rules.md", RULE)
    box.write(box.home / ".claude/CLAUDE.md", f"- See @~/Cloud Drive/my rules.md too{newline}")
    assert "Never push" in repair(box)


@pytest.mark.parametrize("globs", ['["ui/**"]', "*.ts,*.{tsx,css}", "\n  - ui/**"])
def test_a_rule_with_cursors_globs(box, globs):
    box.write(".claude/rules/ui.md", f"---\nglobs: {globs}\nalwaysApply: false\n---\n{RULE}")
    box.write(".claude/rules/all.md", "---\nglobs: ui/**\nalwaysApply: true\n---\n- Be brief\n")
    assert repair(box) == "- Be brief"


@unix_only
def test_mdc_rules_in_claudes_folder_are_one_problem_and_a_links_target_stays(box):
    box.write(".claude/rules/a.mdc", f"---\nalwaysApply: true\n---\n{RULE}")
    target = box.write("rules/b.mdc", "---\nglobs: ui/**\n---\n- Buttons are blue\n")
    (box.project / ".claude/rules/b.mdc").symlink_to(target)
    assert "a.mdc, b.mdc" in problems(box)[0].message
    assert repair(box) == RULE.strip()
    box.run("check", "--fix", "invisible", "--yes")
    assert target.exists()


@unix_only
def test_a_link_to_an_mdc_rule_does_not_load_even_if_it_is_named_md(box):
    box.write(".claude/rules/c.md", "- Be brief\n")
    for name in "ab":
        target = box.write(f"rules/{name}.mdc", f"---\nalwaysApply: true\n---\n{RULE}")
        (box.project / f".claude/rules/{name}.md").symlink_to(target)
    deck = box.deck()
    assert "Never push" not in deck.agents.load("claude").full
    preview = deck.commit(deck.plan_fix(problems(box)[0]), dry_run=True)
    assert preview.after.loads["claude"].full.count("Never push") == 2
    assert repair(box).count("Never push") == 2


@unix_only
def test_rules_in_a_linked_folder_stay_for_the_agent_that_owns_them(box):
    rule = box.write(".cursor/rules/a.mdc", f"---\nalwaysApply: true\n---\n{RULE}")
    box.write(".claude/CLAUDE.md", "- Be brief\n")
    (box.project / ".claude/rules").symlink_to("../.cursor/rules")
    deck = box.deck()
    deck.commit(deck.plan_fix(problems(box)[0]))
    assert rule.exists()
    assert "Never push" in deck.agents.load("claude").full


def test_a_file_above_a_submodule(box):
    box.git("init", "-q")
    box.git("init", "-q", "lib")
    box.write("AGENTS.md", RULE)
    box.write(box.home / ".codex/config.toml", "")
    box.project /= "lib"
    assert "../AGENTS.md" in repair(box, "codex")


def test_files_that_only_look_wrong_are_left_alone(box):
    box.write("CLAUDE.md", "@AGENTS.md")
    box.write("AGENTS.md", "- Ask @alice about docs/plan.md\n")
    box.write("docs/plan.md", "Later")
    box.write("hermes.md", "How our message bus works")
    box.write(".claude/rules/ui.md", "---\nglobs: ui/**\npaths: ui/**\n---\n- Buttons are blue\n")
    assert problems(box) == []
