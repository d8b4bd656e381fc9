"""Cursor's rules, as its documentation describes them."""

import pytest

from sandbox import one


@pytest.mark.parametrize(
    ("name", "frontmatter", "fate", "sent"),
    [
        ("a.mdc", "description: it's: odd\nglobs: *.ts\nalwaysApply: true", "loaded", "- a rule"),
        ("deep/a.mdc", "description: x\nglobs: *.ts,*.tsx\nalwaysApply: false", "on_demand", ""),
        ("a.mdc", 'description: x\nglobs:\n  - "ui/**"', "on_demand", ""),
        ("a.mdc", "description: For releases\nglobs: []", "on_demand", "For releases"),
        ("a.mdc", "description: >\n  For\n  releases\nglobs:", "on_demand", "For releases"),
        ("a.mdc", "description:\nglobs:\nalwaysApply: false", "on_demand", ""),
        ("a.md", "alwaysApply: true", "ignored", ""),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_rules_frontmatter_decides_what_is_sent(box, name, frontmatter, fate, sent, newline):
    text = f"---\n{frontmatter}\n---\n- a rule\n"
    box.write(f".cursor/rules/{name}", text.replace("\n", newline))
    deck = box.deck()
    assert deck.view.readers(one(deck, "a rule"))["cursor"].fate == fate
    assert deck.prompt("cursor") == sent


def test_its_figures_are_marked_as_known_from_documentation(box):
    box.write(".cursorrules", "- a rule\n")
    assert "from documentation" in box.run("budget").out
