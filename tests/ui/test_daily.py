"""The jobs that people open memdeck for, each within six keys."""

import re

import pytest

from memdeck import Deck
from sandbox import bullets, jsonl
from screen import opened

SMALL = (80, 24)


@pytest.fixture
def blog(box):
    project = box.root / "blog"
    box.write(project / ".atomcode/memory.md", bullets("Covers are in WebP", "The feed is Atom"))
    box.run("memory", cwd=project)
    return project


@pytest.fixture
def topics(box):
    memory = box.claude / "memory"
    box.write(memory / "MEMORY.md", bullets(*(f"[T{n}](topic-{n}.md)" for n in range(9))))
    for n in range(9):
        box.write(
            memory / f"topic-{n}.md", f"---\ndescription: About {n}\n---\nDetail of\nnumber {n}\n"
        )


async def test_it_opens_with_a_count_and_one_line_can_be_taken_back(box):
    box.write(box.memory, bullets("apples", "pears"))
    box.run("memory")
    box.write(box.memory, bullets("pears", "trains"))
    async with opened(box.deck(), SMALL) as screen:
        assert "1 changed" in screen.text
        await screen.press("w")
        assert "- • apples" in screen.text
        await screen.press("L", "enter", "y")
    assert box.memory.read_text() == bullets("apples", "pears", "trains")
    async with opened(box.deck(), SMALL) as screen:
        assert "1 changed" not in screen.text


async def test_the_home_folder_opens_on_the_projects(box, blog):
    async with opened(Deck(box.home), SMALL) as screen:
        await screen.sees("AtomCode")
        await screen.sees("blog")
        await screen.press("enter")
    assert screen.app.return_value == blog


async def test_a_typed_path_opens_and_a_gone_project_is_attached(box):
    gone = box.root / "gone"
    store = box.claude.with_name(re.sub("[^a-zA-Z0-9]", "-", str(gone)))
    box.write(store / "c.jsonl", jsonl({"cwd": str(gone)}))
    box.write(store / "memory/MEMORY.md", bullets("kept"))
    async with opened(box.deck()) as screen:
        await screen.press("P")
        await screen.sees("the folder has gone")
        await screen.press("enter", *"shop", "enter")
        await screen.sees("kept")
        await screen.press("P", "/", *str(box.root), "enter")
    assert screen.app.return_value == box.root


async def test_a_search_opens_the_other_project_on_the_entry(box, blog):
    async with opened(box.deck(), SMALL) as screen:
        await screen.press("S", *"atom", "enter")
        assert "The feed is Atom" in screen.text
        await screen.press("enter")
    assert (screen.app.return_value, screen.app.wanted_entry) == (blog, Deck(blog).entries()[1].id)


async def test_an_entry_is_shared_on_one_key_and_its_copies_are_offered(box):
    box.write(box.globals, bullets("Be brief"))
    claude = box.write(box.home / ".claude/CLAUDE.md", "")
    async with opened(box.deck(), SMALL) as screen:
        await screen.press("s", "y", "e", *" now", "enter", "y")
        assert claude.read_text() == "- Be brief now\n"
        await screen.press("d", "a", "y")
    assert (box.globals.read_text(), claude.read_text()) == ("", "")


async def test_many_files_start_folded_and_a_link_is_followed_and_left(box, topics):
    async with opened(box.deck(), SMALL) as screen:
        assert "claude:memory/MEMORY.md" in screen.text
        await screen.press("j", "l")
        assert "Detail of number 1" in screen.cursor
        await screen.press("]")
        assert all(part in screen.cursor for part in ("topic-2.md", "About 2"))
        await screen.press("enter")
        assert "number 2" in screen.cursor
        await screen.press("-", "h")
        assert "T1" in screen.cursor
        await screen.press("/", *"file:c-7", "enter")
        assert "number 7" in screen.cursor


async def test_a_small_screen_shows_ten_chinese_entries_and_all_four_panes(box):
    box.write(box.memory, bullets(*(f"第{n}条{'规则' * 7}完" for n in range(16))))
    async with opened(box.deck(), SMALL) as screen:
        assert all(name in screen.text for name in ("Global", "Project", "Repo", "Session"))
        assert screen.text.count("完") > 10
        await screen.press("a", *"see " + "很长的句子" * 10)
        assert "see 很长" in screen.text


async def test_a_choice_takes_a_click_and_an_agent_is_connected_from_the_palette(box, topics):
    async with opened(box.deck(), SMALL) as screen:
        await screen.press("ctrl+p", *"connect an", "enter", "enter")
        y, line = next(
            (y, line) for y, line in enumerate(screen.text.split("\n")) if "y/Enter" in line
        )
        await screen.pilot.click(offset=(line.index("Connect"), y))
        await screen.sees("Start a new chat")
        await screen.press("c", "ctrl+p")
        assert "Mark its kind" in screen.text
    assert box.deck().refresh().connected == ("claude",)
