import json
import os
import re

from fake_model import FakeModel
from sandbox import bullets, one
from screen import opened


async def test_suggestions_are_not_counted_and_marked_problems_are_fixed_together(box):
    similar = ("Never push to main", "Never push to main on Fridays")
    box.write(
        box.memory, bullets(f"{'Padding. ' * 45}See [[apples]]", "Trains: [[rails]]", *similar)
    )
    async with opened(box.deck(), size=(80, 24)) as screen:
        assert "2 to check" in screen.text
        await screen.press("c")
        assert "See [[apples]]" in screen.text
        await screen.press("V")
        assert "2 marked" in screen.text
        await screen.press("f", "y")
        await screen.settle()
        assert "Keep #1, archive the rest" in screen.text
        assert "[[" not in box.memory.read_text()
        await screen.press("u")
    assert box.memory.read_text().count("[[") == 2


async def test_a_saving_has_its_unit_and_an_empty_list_offers_no_fix(box):
    box.write(box.memory, bullets("Ship on Tuesdays", "Ship on Tuesdays"))
    async with opened(box.deck(), size=(80, 24)) as screen:
        await screen.press("c")
        assert re.search(r"duplicate +-\d+ chars", screen.cursor)
        await screen.press("f", "y")
        await screen.sees("Nothing to prune.")
        await screen.press("j")
        assert ("t Tidy" in screen.text, "f Fix" in screen.text) == (True, False)


async def test_entries_show_their_age_and_are_filtered_by_it(box):
    os.utime(box.write(box.memory, bullets("an old fact")), (1e9, 1e9))
    box.write(box.local, bullets("a new fact"))
    async with opened(box.deck()) as screen:
        assert " y " in screen.cursor
        assert "Written 2001-09-" in screen.text
        await screen.press("/", *"older:30d", "enter")
        assert ("an old fact" in screen.text, "a new fact" in screen.text) == (True, False)
    box.append(box.memory, "- a later fact\n")
    assert [entry["text"] for entry in box.json("memory", "--older", "9")["entries"]] == [
        "an old fact"
    ]


async def test_tidy_shows_what_it_sends_and_ends_in_review(box):
    box.write(box.memory, bullets("The cart sprint is over"))
    retire = {"op": "retire", "ids": [one(box.deck(), "The cart sprint is over").id]}
    FakeModel(box, json.dumps({"operations": [retire]}))
    async with opened(box.deck()) as screen:
        await screen.press("c", "t")
        assert "Send this to a model?" in screen.text
        await screen.press("y", "a", "W", "y")
    assert box.memory.read_text() == ""


async def test_the_checks_follow_a_linked_page_as_it_changes(box):
    box.write("AGENTS.md", "Read [this page](docs/agents/db.md) first.\n")
    page = box.write("docs/agents/db.md", bullets("Keep this", "See [a](missing.md)"))
    async with opened(box.deck()) as screen:
        await screen.press("c", "e", *"X", "enter")
        await screen.settle()
        assert "missing.md)X" in page.read_text()
        await screen.sees("missing.md)X")
        page.write_text(bullets("Keep this"))
        await screen.sees("Nothing to prune.")
