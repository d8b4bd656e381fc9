"""A real agent's request shrinks by what the preview of `fit` promised."""

import pytest

from live import agents
from memdeck.text.tokens import Tokenizer

STEPS = "".join(
    f"{n}. Turn valve {n} of the cooling loop a quarter to the left, and wait for gauge {n}.\n"
    for n in range(1, 61)
)
RULES = f"# Plant\n\n- Never open the hatch.\n\n## Restart\n\n{STEPS}"
FILES = {"claude": "CLAUDE.md", "codex": "AGENTS.md", "qwen": "QWEN.md"}
# A request also holds what memdeck does not count, such as ids and the status of git.
TOLERANCE = 0.05


@pytest.mark.parametrize(("agent", "file"), FILES.items())
def test_the_request_shrinks_by_what_the_preview_promised(box, agent, file):
    (box.home / f".{agent}").mkdir()
    box.write(file, RULES)
    box.git("init", "--quiet")

    def request():
        box.git("add", "--all")
        box.git("commit", "--quiet", "--message", "Write the rules")
        return agents.chat(agent, box, box.project, "hello there")

    before = request()
    arguments = ("fit", "--instructions", "--agent", agent, "--to", "600")
    sizes = box.json(*arguments, "--dry-run")["sizes"]
    promised = next(size["before"] - size["after"] for size in sizes if size["agent"] == agent)
    box.run(*arguments, "--yes")
    after = request()

    assert "valve 9 " in before
    assert "valve 9 " not in after
    assert "Never open the hatch." in after
    assert "docs/agents/restart.md" in after
    count = Tokenizer().count
    assert count(before) - count(after) == pytest.approx(promised, rel=TOLERANCE)
