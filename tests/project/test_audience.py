"""A preview says when git would pass text on to others, or would no longer do so."""

import pytest

from sandbox import bullets

HOSTS = bullets(*(f"`host{n}` is machine number {n} of the staging cluster" for n in range(30)))
RULES = f"# Shop\n\n## Overview\n\nIt sells tea.\n\n## Servers\n\n{HOSTS}"


def ignoring(box, pattern):
    box.git("init", "-q")
    box.write(".gitignore", f"{pattern}\n")
    box.write("CLAUDE.md", RULES)
    return box.deck()


@pytest.mark.parametrize(
    ("ignored", "expected"),
    [
        ("CLAUDE.md", ["Private text moves into docs/agents/servers.md, which git tracks."]),
        ("docs/", ["Git ignores docs/agents/servers.md, so a clone will not have it."]),
        ("*.md", []),
        ("build/", []),
    ],
)
def test_a_section_that_moves_to_a_page(box, ignored, expected):
    deck = ignoring(box, ignored)
    plan = deck.plan_accept(deck.fit(instructions=True, to=100))
    assert plan.intents
    assert deck.preview(plan).warnings == expected


def test_an_ignored_file_that_becomes_agents_md(box):
    box.write(box.home / ".codex/config.toml", "")
    deck = ignoring(box, "CLAUDE.md")
    (problem,) = (problem for problem in deck.check() if problem.kind == "uneven")
    warnings = deck.preview(deck.plan_fix(problem)).warnings
    assert warnings == ["Private text moves into AGENTS.md, which git tracks."]
