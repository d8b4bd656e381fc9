"""`budget` as a team's gate in CI, where no agent is installed."""

import pytest

from sandbox import bullets, filler

SMALL = bullets("Run make test")


def test_agents_md_means_codex_only_where_no_agent_is_installed(box):
    box.write("CLAUDE.md", SMALL)
    box.write("AGENTS.md", filler(400))
    assert "Codex" in box.run("budget", "--check", code=1).err
    box.run("budget", "--check", "--agent", "claude")
    box.write(box.home / ".claude/settings.json", "{}")
    box.run("budget", "--check")
    box.run("budget", "--check", "--agent", "codex", code=1)
    box.write(".memdeck.toml", 'agents = ["codex"]')
    box.run("budget", "--check", code=1)


def test_an_agent_that_the_team_names_is_measured_though_it_left_no_trace(box):
    box.write(".memdeck.toml", 'agents = ["hermes"]')
    box.write("AGENTS.md", filler(250))
    assert [each["agent"] for each in box.json("budget", "--check", code=1)["over"]] == ["hermes"]


def test_an_agent_that_nobody_uses_has_no_meter(box):
    box.write("CLAUDE.md", SMALL)
    assert "AtomCode" not in box.run("budget").out


def test_the_teams_budget_counts_only_the_repositorys_files(box):
    box.write(".memdeck.toml", "\ufefftoken_budget = 500\r\n")
    box.write(box.home / ".claude/CLAUDE.md", filler(50))
    box.write("CLAUDE.local.md", filler(50, name="mine"))
    box.write("CLAUDE.md", SMALL)
    box.run("budget", "--check")
    box.write("CLAUDE.md", filler(50, name="ours"))
    assert ".memdeck.toml" in box.run("budget", "--check", code=1).err
    assert "over_limit" in [problem.kind for problem in box.deck().check()]


def test_max_replaces_the_persons_budget_and_the_line_shows_the_worst_limit(box):
    box.settings("token_budget = 500")
    box.write("CLAUDE.md", filler(50))
    name, share = box.run("budget", "--line").out.split()
    assert name == "Claude"
    assert int(share.rstrip("%")) > 100
    box.run("budget", "--max", "50000")
    box.run("budget", "--max", "400", code=1)


def test_each_subfolder_with_instructions_is_checked_with_those_above_it(box):
    box.git("init", "-q")
    box.git("init", "-q", "theirs")
    for folder in (".", "web/app", "theirs", "node_modules/x"):
        box.write(f"{folder}/AGENTS.md", filler(200 if folder in (".", "web/app") else 400))
    box.write("api/AGENTS.md", SMALL)
    over = box.json("budget", "--check", code=1)["over"]
    assert [(each["folder"], each["agent"]) for each in over] == [("web/app", "codex")]


@pytest.mark.parametrize(
    "line",
    [
        'model = { command = ["sh", "-c", "true"] }',
        'tokenizer = "words.json"',
        'agents = ["codx"]',
        "token_budget = { codx = 5 }",
        'token_budget = "many"',
        "token_budget =",
    ],
)
def test_a_bad_team_file_names_its_line_and_stops_only_the_gate(box, line):
    box.write(".memdeck.toml", f"# Ours\n{line}\n")
    assert ".memdeck.toml, line 2" in box.run("budget", "--check", code=1).err
    deck = box.deck()
    assert deck.remember("Use pnpm").revisions
    assert (deck.settings.model, deck.settings.tokenizer) == (None, None)


def test_the_line_gives_the_tokens_of_an_agent_without_a_limit(box):
    box.write("GEMINI.md", "- Use pnpm\n")
    [tokens] = (agent["tokens"] for agent in box.json("budget")["agents"] if agent["tokens"])
    assert box.run("budget", "--line").out == f"Gemini {tokens} tok\n"
