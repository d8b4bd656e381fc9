"""Files that look as if they load, and that the agent does not send."""

import json

import pytest

from sandbox import bullets, filler


def fate(box, agent, words, cwd=None):
    entries = box.json("memory", "--instructions", cwd=cwd)["entries"]
    entry = next(entry for entry in entries if words in entry["text"])
    return next(reader["fate"] for reader in entry["readers"] if reader["agent"] == agent)


def commit(box):
    box.git("init", "-q")
    box.git("add", "-A")
    box.git("commit", "-q", "--allow-empty", "-m", "start")


def test_a_worktree_inside_its_repository_gets_only_the_private_file_of_the_main_checkout(box):
    box.write("CLAUDE.md", bullets("Time out after 30 seconds"))
    box.write(".claude/rules/lists.md", bullets("Paginate every list"))
    commit(box)
    box.write("CLAUDE.local.md", bullets("My port is 3001"))
    box.git("worktree", "add", "-q", ".claude/worktrees/fix")
    tree = box.write(".claude/worktrees/fix/CLAUDE.md", bullets("Time out after 60 seconds")).parent
    sent = box.run("prompt", "--agent", "claude", cwd=tree).out
    counts = [sent.count(words) for words in ("30 seconds", "60 seconds", "Paginate", "3001")]
    assert counts == [0, 1, 1, 1]


def test_a_bare_repositorys_worktree_has_the_memory_of_that_repository(box):
    commit(box)
    box.git("clone", "-q", "--bare", ".", "../shop.git")
    box.git("-C", "../shop.git", "worktree", "add", "-q", "../main")
    box.write(f"{box.claude}-git/memory/MEMORY.md", bullets("Deploy on Tuesdays"))
    assert "Tuesdays" in box.run("prompt", "--agent", "claude", cwd=box.root / "main").out


def test_memory_is_turned_off_by_the_env_of_the_nearest_settings(box):
    def switch(value):
        return json.dumps({"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": value}})

    box.write(box.claude / "memory/MEMORY.md", bullets("Deploy on Tuesdays"))
    box.write(box.home / ".claude/settings.json", switch("1"))
    box.write(".claude/settings.json", json.dumps({"env": {"OTHER": "1"}}))
    assert fate(box, "claude", "Tuesdays") == "inactive"
    box.write(".claude/settings.local.json", switch("0"))
    assert fate(box, "claude", "Tuesdays") == "loaded"


@pytest.fixture
def config(box):
    return box.write(box.hermes.parent.parent / "config.yaml", "{}\n")


@pytest.mark.parametrize(
    "line",
    [
        'Try `curl -H "Authorization: Bearer $API_TOKEN" localhost`',
        "<!-- prettier-ignore -->",
        "Ask the 👩\u200d💻 team",
        "Check in with the owner first",
    ],
)
def test_hermes_blocks_a_whole_file_for_one_line_and_check_names_it(box, config, line):
    box.write("AGENTS.md", "\ufeff\r\n- Use pnpm\r\n" + f"- {line}\r\n")
    assert fate(box, "hermes", "pnpm") == "ignored"
    (problem,) = (p for p in box.deck().check() if p.kind == "invisible")
    assert "line 3" in problem.message
    assert [entry.line for entry in problem.entries] == [3]
    box.write("AGENTS.md", "\ufeff- Use pnpm\r\n- Try `curl localhost`\r\n")
    assert fate(box, "hermes", "pnpm") == "loaded"


def test_hermes_reads_one_file_in_each_folder_from_the_root_down(box, config):
    commit(box)
    box.write("AGENTS.md", bullets("root"))
    box.write("web/AGENTS.md", bullets("team"))
    box.write("web/AGENTS.override.md", bullets("mine"))
    box.write("web/app/CLAUDE.md", bullets("another kind"))
    app = box.write("web/app/AGENTS.md", bullets("root")).parent
    assert box.run("prompt", "--agent", "hermes", "--full", cwd=app).out.split() == [
        *("-", "root", "-", "mine")
    ]
    assert fate(box, "hermes", "team", cwd=app) == "ignored"


def test_hermess_limit_grows_with_the_window_unless_one_is_set(box, config):
    box.write("AGENTS.md", filler(300))
    assert fate(box, "hermes", "entry 200") == "left_out"
    box.write(config, "model:\n  context_length: 200000\n")
    assert fate(box, "hermes", "entry 200") == "loaded"
    box.write(config, "context_file_max_chars: 9000\nmodel:\n  context_length: 200000\n")
    assert fate(box, "hermes", "entry 200") == "left_out"


def test_cursors_rules_share_one_limit_in_hermes(box, config):
    for name in "abcde":
        box.write(f".cursor/rules/{name}.mdc", filler(70, name=name))
    fates = [fate(box, "hermes", words) for words in ("a 069", "c 030", "e 000", "e 069")]
    assert fates == ["loaded", "left_out", "left_out", "loaded"]
