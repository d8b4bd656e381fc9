"""Where entries land, and what is left around them when they go."""

import pytest

from memdeck import Add, Edit, MemdeckError, Move
from memdeck.store import pairing
from memdeck.store.document import Document
from memdeck.store.outline import outline_of
from memdeck.store.patch import Patch
from memdeck.store.plan import Create, RemoveSection, Swap
from sandbox import bullets, one

RULES = ".claude/rules/new.md"
TABLE = "| Task | Command |\n|---|---|\n| Test | make test |\n| Lint | make lint |\n"


@pytest.fixture
def opened(box):
    """Write `CLAUDE.md`, and return a deck and a function that reads a file back."""

    def opened(text):
        box.write("CLAUDE.md", text)
        return box.deck(), lambda name="CLAUDE.md": (box.project / name).read_bytes().decode()

    return opened


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- a", "- a\n- new\n"),
        ("# Title\n- a\n", "# Title\n- a\n- new\n"),
        ("# Title\n\n## Avoid\n\n- a\n", "# Title\n\n- new\n\n## Avoid\n\n- a\n"),
        ("## 禁止\r\n- a\r\n", "- new\r\n\r\n## 禁止\r\n- a\r\n"),
        ("# One\n- a\n# Two\n- b\n", "- new\n\n# One\n- a\n# Two\n- b\n"),
        ("---\nx: 1\n---\n## Avoid\n", "---\nx: 1\n---\n- new\n\n## Avoid\n"),
        ("- a\n\nDo not:\n- b\n", "- a\n- new\n\nDo not:\n- b\n"),
        ("1. a\n2. b\n", "1. a\n2. b\n\n- new\n"),
        ("Words.\n\n---\n\n## Avoid\n", "Words.\n\n- new\n\n---\n\n## Avoid\n"),
        ("<div>\n</div>\n", "<div>\n</div>\n\n- new\n"),
    ],
)
def test_a_new_rule_stands_under_no_section_and_no_lead_in(opened, before, after):
    deck, read = opened(before)
    deck.commit(deck.plan("add", [Add(deck.target("CLAUDE.md"), "new")]))
    assert read() == after


def test_a_rule_can_be_added_to_a_section(opened):
    deck, read = opened("## A\n- a\n\n### Inner\n- b\n\n## B\n- new\n")
    source = deck.target("CLAUDE.md")
    section = outline_of(deck.view.snapshot[source]).sections[0]
    deck.commit(deck.plan("add", [Add(source, "new", section), Add(source, "A", section)]))
    assert read() == "## A\n- a\n- new\n\n### Inner\n- b\n\n## B\n- new\n"


def test_a_file_can_be_created_and_added_to_but_never_overwritten(opened):
    deck, read = opened("- a\n")
    head, target = "---\npaths: ['*.py']\n---\n", deck.target(RULES)
    deck.commit(deck.plan("move", [Create(target, head), Move(one(deck, "a"), target)]))
    assert read(RULES) == head + "- a\n"
    with pytest.raises(MemdeckError, match="exists already"):
        deck.commit(deck.plan("add", [Create(target, "")]))


def test_a_moved_entry_takes_its_headings_and_lead_in(opened, box):
    deck, read = opened(
        "# Shop\n\n## Git\n\n### Avoid\n\nOn main:\n- push\n- rebase\n\n## B\n- b\n"
    )
    box.write(RULES, "# Rules\n\n## Git\n\n- sign\n\n## Always\n\n- push\n")
    deck.move(deck.find("push", everywhere=True, instructions=True)[0], RULES)
    deck.move(one(deck, "rebase"), RULES)
    assert read(RULES) == (
        "# Rules\n\n## Git\n\n- sign\n\n### Avoid\n\nOn main:\n- push\n- rebase\n\n"
        "## Always\n\n- push\n"
    )
    assert read() == "# Shop\n\n## B\n- b\n"


def test_moved_rows_stay_rows_and_the_last_takes_the_head(opened):
    deck, read = opened(f"- a\n\n{TABLE}\n- b\n")
    deck.move(one(deck, "| Test | make test |"), RULES)
    assert read() == f"- a\n\n{TABLE}\n- b\n".replace("| Test | make test |\n", "")
    deck.move(one(deck, "| Lint | make lint |"), RULES)
    assert (read(), read(RULES)) == ("- a\n\n- b\n", TABLE)


def test_a_moved_step_stays_a_step_and_its_link_still_leads_there(opened):
    deck, read = opened("Release:\n1. Tag\n2. Read [this](docs/a.md)\n")
    deck.move(one(deck, "Read [this](docs/a.md)"), RULES)
    assert read(RULES) == "Release:\n\n2. Read [this](../../docs/a.md)\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("First:\n1. gone\n2. b\n", "First:\n\n2. b\n"),
        ("First:\n- gone\n- b\n", "First:\n- b\n"),
        ("Words\n- gone\n---\n", "Words\n\n---\n"),
        ("- a\n\n- gone\n\n- b\n", "- a\n\n- b\n"),
        ("- a\n\ngone\n\n    code\n", "- a\n\n<!-- -->\n\n    code\n"),
        ("gone\n\n---\n\n- a\n\n---\n", "\n---\n\n- a\n\n---\n"),
    ],
)
def test_forgetting_leaves_the_neighbours_as_they_were(opened, before, after):
    deck, read = opened(before)
    deck.forget([one(deck, "gone")])
    assert read() == after


@pytest.mark.parametrize(
    "before",
    [
        "Like so:\n\n    def old():\n        pass\n",
        "\told\n\n\t\tmore\n",
        "*   old  \n\tmore\nlazy\n",
        "7) one\r\n   old\r\n",
        "-\n  old\n",
        "  ```\n  old \n  ```\n",
        "> old  \n> more",
        "| a |\n|---|\n | old |  \n",
    ],
)
def test_an_edit_changes_only_what_was_changed(opened, before):
    deck, read = opened(before)
    (entry,) = deck.find("old", everywhere=True, instructions=True)
    deck.edit(entry, entry.text.replace("old", "new"))
    assert read() == before.replace("old", "new")


def test_a_line_added_by_an_edit_is_indented_like_the_rest(opened):
    deck, read = opened("    code\r\n\r\n10. step\r\n")
    deck.commit(deck.plan("edit", [Edit(one(deck, t), f"{t}\nmore") for t in ("code", "step")]))
    assert read() == "    code\r\n    more\r\n\r\n10. step\r\n    more\r\n"


def test_steps_change_places_but_not_numbers(opened):
    deck, read = opened("First:\n1. a\n2. b\n")
    deck.commit(deck.plan("reorder", [Swap(one(deck, "a"), one(deck, "b"))]))
    assert read() == "First:\n1. b\n2. a\n"


def changed_from_outside(box, before, after):
    file, deck = box.write("CLAUDE.md", before), box.deck()
    for text in (before, after):
        box.write(file, text)
        deck.refresh([file])
        deck.activity.record_outside_changes()
    return deck, deck.history()[0].id, file


def test_history_says_how_many_lines_a_rewrite_removed(box):
    changed_from_outside(
        box, bullets(*(f"rule {n}" for n in range(74))), "- rule 0\n\n[as before]\n"
    )
    assert "73 lines removed, 1 added" in box.run("history").out


def test_a_table_that_a_release_recorded_as_one_entry_can_be_put_back(box):
    blank = Document(box.deck().target("repo:a"))
    patch = Patch.between(blank.holding(f"- a\n\n{TABLE}"), blank.holding("- a\n"))
    patch = patch._replace(old=patch.old._replace(entries=[TABLE.rstrip()]))
    assert patch.inverse().apply(blank.holding("- top\n- a\n")).text == f"- top\n- a\n\n{TABLE}"


def test_pairing_a_rewrite_compares_each_line_with_only_a_few(monkeypatch):
    compared = []

    class Counted(pairing.SequenceMatcher):
        def ratio(self):
            compared.append(self.a)
            return super().ratio()

    monkeypatch.setattr(pairing, "SequenceMatcher", Counted)
    old = [f"- the service{n} listens on port {n * 7}" for n in range(300)]
    pairs = pairing.pair_rewordings(old, [f"{line}." for line in reversed(old)])
    assert pairs == {n: 299 - n for n in range(300)}
    assert pairing.pair_rewordings(old, [f"{line}." for line in reversed(old)]) == pairs
    assert len(compared) <= 2 * len(old)


def test_history_counts_only_the_lines_of_an_entry_that_changed(box):
    changed_from_outside(box, "- a\n  b\n  c\n  d\n", "- a\n  d\n")
    assert "2 lines removed, 0 added" in box.run("history").out


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_undo_keeps_the_order_when_a_new_line_touches_what_returns(box, opened, newline):
    before = "# Shop\n\n## One\n\nFirst\n\n## Two\n\nSecond\n\n---\n\n## Three\n\nThird\n"
    deck, read = opened(before.replace("\n", newline))
    document = deck.view.snapshot[deck.entries(instructions=True)[0].source]
    first, _second, third = outline_of(document).top.children
    deck.commit(deck.plan("forget", [RemoveSection(first), RemoveSection(third)]))
    box.append("CLAUDE.md", f"Theirs{newline}")
    box.deck().undo()
    assert read() == f"{before}\nTheirs\n".replace("\n", newline)
