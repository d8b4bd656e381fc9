"""A linked page is in no ordinary view, and yet it is treated like the file that it left."""

import pytest

from sandbox import bullets

PASSWORD = "Zq8" + "vT3kLm92xWp"
PAGE = "docs/agents/db.md"


@pytest.fixture(autouse=True)
def instructions(box):
    box.write("AGENTS.md", f"Read [this page]({PAGE}) first.\n")


def checked_files(box):
    return {p.source.name for p in box.deck().check() if p.kind == "secret"}


@pytest.mark.parametrize(
    ("file", "text", "is_linked"),
    [
        ("CLAUDE.md", "[a](docs/agents/notes.md#top)", True),
        ("CLAUDE.md", '[a](./docs/agents/notes.md "Notes")', True),
        ("CLAUDE.md", "[a](/docs/agents/notes.md)", True),
        (".claude/CLAUDE.md", "[a](../docs/agents/notes.md)", True),
        (".claude/CLAUDE.md", "[a](docs/agents/notes.md)", True),
        ("CLAUDE.md", "[a](docs/agents/release-notes.md)", False),
        ("CLAUDE.md", "[a](wiki/notes.md)", False),
        ("CLAUDE.md", "[a](https://example.com/docs/agents/notes.md)", False),
    ],
)
def test_a_page_counts_only_if_a_link_leads_to_it(box, file, text, is_linked):
    box.write(file, f"See {text}.\n")
    box.write("docs/agents/notes.md", bullets(f"password: {PASSWORD}"))
    assert checked_files(box) == ({"docs/agents/notes.md"} if is_linked else set())


def test_a_secret_that_only_the_whole_page_reveals_is_masked(box):
    box.write(PAGE, bullets(f"password: {PASSWORD}", f"See [a](missing.md) and use {PASSWORD}"))
    for options in ((), ("--json",)):
        printed = box.run("check", *options, code=1).out
        assert "missing.md" in printed
        assert PASSWORD not in printed


def test_an_entry_of_a_page_is_forgotten_by_the_id_that_check_prints(box):
    page = box.write(PAGE, bullets("Keep this", "See [a](missing.md)"))
    (problem,) = (p for p in box.json("check")["problems"] if p["kind"] == "stale")
    (removed,) = box.json("forget", "--id", problem["entries"][0])["removed"]
    assert (removed["text"], page.read_text()) == ("See [a](missing.md)", bullets("Keep this"))


def test_a_whole_page_is_forgotten_and_restored(box):
    page = box.write(PAGE, bullets("One", "Two"))
    assert len(box.json("forget", "--file", PAGE)["removed"]) == 2
    assert not page.exists()
    box.run("undo")
    assert page.read_text() == bullets("One", "Two")
