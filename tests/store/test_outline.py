import pytest

from memdeck.store.outline import outline_of
from sandbox import texts

GUIDE = """\
---
name: guide
---
# Shop

Intro.

Backend
-------

### Commands ###

Run these:

- make test
- make lint

| Task | Command |
|---|---|
| Ship | make ship |

## Frontend
### Commands
- npm test
#### C#
"""


@pytest.fixture
def guide(box):
    box.write("CLAUDE.md", GUIDE)
    deck = box.deck()
    return deck.view.snapshot[deck.target("CLAUDE.md")]


def test_sections_form_a_tree(guide):
    outline = outline_of(guide)
    assert [(s.title, s.level, s.line, s.last_line) for s in outline.sections] == [
        ("Shop", 1, 4, 25),
        ("Backend", 2, 8, 20),
        ("Commands", 3, 11, 20),
        ("Frontend", 2, 22, 25),
        ("Commands", 3, 23, 25),
        ("C#", 4, 25, 25),
    ]
    assert [section.title for section in outline.top.children] == ["Backend", "Frontend"]
    assert outline.sections[3].text == GUIDE[GUIDE.index("## Frontend") :]
    assert texts(outline.top.own_entries) == ["Intro."]
    assert len({section.id for section in outline.sections}) == 6


def test_an_entry_knows_its_headings(guide):
    entry = guide.find("npm test")
    assert (entry.heading, entry.headings) == ("Commands", ("Shop", "Frontend", "Commands"))
    assert outline_of(guide).section_of(entry).entries == (entry,)


def test_a_lead_in_and_a_table_head_belong_to_their_passages(guide):
    steps, table = outline_of(guide).sections[2].passages
    assert (steps.lead_in.text, texts(steps.members)) == ("Run these:", ["make test", "make lint"])
    assert (table.lead_in, texts(table.members)) == (None, ["| Ship | make ship |"])
    assert table.table_head.text == "| Task | Command |\n|---|---|"


def test_a_line_format_has_sections_too(box):
    box.write(box.memory, "# Memory\n## Build\n- use pnpm\n")
    deck = box.deck()
    sections = outline_of(deck.view.snapshot[deck.target("project")]).sections
    assert [(s.headings, texts(s.own_entries)) for s in sections] == [
        (("Memory",), []),
        (("Memory", "Build"), ["use pnpm"]),
    ]


def test_a_sections_id_outlasts_changes_to_its_text_but_passes_to_no_twin(box):
    def ids(text):
        box.write("CLAUDE.md", text)
        deck = box.deck()
        return [s.id for s in outline_of(deck.view.snapshot[deck.target("CLAUDE.md")]).sections]

    assert ids("## A\n- one\n") == ids("## B\n## A\n- two\n")[1:]
    assert set(ids("## A\n## A\n")).isdisjoint(ids("## A\n"))
