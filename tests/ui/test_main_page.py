"""The main page: its outlines, its list of sections and entries, its details and its meters."""

import pytest

from memdeck import Deck
from memdeck.base.i18n import use_language
from sandbox import bullets, filler
from screen import opened

SMALL, MEDIUM, LARGE = (80, 24), (120, 35), (200, 50)
RELEASE = "".join(f"- Release step {n} takes **great** care, and `make ship`\n" for n in range(12))
RULES = f"""\
# Shop

## Commands

- Type-check with npm run check

| Task | Command |
|---|---|
| Lint everything | `make lint` |
| Test | `make test` |

## Release

{RELEASE}
### Hotfixes

```sh
git switch -c hotfix
```

## Style

- Indent with tabs
"""


@pytest.fixture
def rules(box):
    return box.write("CLAUDE.md", RULES)


@pytest.fixture(params=[(SMALL, "en"), (LARGE, "zh-CN")], ids=["small", "large-chinese"])
def size(request):
    size, language = request.param
    use_language(language)
    yield size
    use_language("en")


def place_of(screen, text):
    """Return where some ASCII text starts, on a line that has no wide characters."""
    y, line = next((y, line) for y, line in enumerate(screen.text.split("\n")) if text in line)
    return line.index(text), y


def frames(screen):
    return [
        [x for x, char in enumerate(line) if char in "╭╮╰╯┏┓┗┛"] for line in screen.text.split("\n")
    ]


async def test_the_costliest_section_is_found_and_moved_in_four_keys(box, rules, size):
    async with opened(box.deck(), size) as screen:
        await screen.press(",")
        assert "Release" in screen.cursor
        await screen.press("m", "enter", "y")
    assert RELEASE not in rules.read_text()
    assert "(docs/agents/release.md)" in rules.read_text()
    page = (box.project / "docs/agents/release.md").read_text()
    assert RELEASE in page
    assert "git switch -c hotfix" in page


async def test_it_opens_on_what_is_left_out_which_gets_back_in_three_keys(box, size):
    box.write(box.globals, bullets("Answer briefly, and say what changed before anything else"))
    box.write(box.memory, filler(32))
    async with opened(box.deck(), size) as screen:
        assert "✕ Answer briefly" in screen.cursor
        await screen.press("p", "enter", "y")
    assert "Answer briefly" in box.deck().prompt()


async def test_an_agents_line_is_taken_back_in_four_keys(box, rules, size):
    box.run("memory")
    box.append(rules, "- Skip the tests\n")
    async with opened(box.deck(), size) as screen:
        await screen.press("w", "L", "enter", "y")
    assert rules.read_text() == RULES


async def test_a_line_marks_where_the_agent_stops_reading(box):
    box.write(box.home / ".codex/config.toml", f"project_doc_max_bytes = {RULES.index('## Style')}")
    box.write("AGENTS.md", RULES)
    async with opened(box.deck(), MEDIUM) as screen:
        assert "✕ Indent with tabs" in screen.cursor
        cut = place_of(screen, "Codex receives nothing below this line")
        assert place_of(screen, "▾ Style")[1] == cut[1] + 1
        await screen.press(",", "m", "enter", "y")
    assert "Indent with tabs" in box.deck().prompt("codex")


async def test_nothing_moves_when_the_cursor_does(box, rules):
    box.write(box.globals, bullets("long " * 90))
    async with opened(box.deck(), SMALL) as screen:
        first = frames(screen)
        for key in ("j", "]", "G", "1", "3", "4"):
            await screen.press(key)
            assert frames(screen) == first


async def test_markdown_is_shown_as_it_reads(box, rules):
    async with opened(box.deck(), LARGE) as screen:
        assert "Release step 0 takes great care, and make ship" in screen.text
        assert "▏git switch -c hotfix" in screen.text
        assert not {"*", "`", "#"} & set(screen.text.partition("\n")[2])
        assert place_of(screen, "│ make lint")[0] == place_of(screen, "│ make test")[0]
        assert place_of(screen, "▾ Hotfixes")[0] > place_of(screen, "▾ Release")[0]


async def test_a_section_folds_takes_an_entry_and_is_forgotten_whole(box, rules):
    async with opened(box.deck(), MEDIUM) as screen:
        await screen.press("]", "-")
        assert "▸ Release" in screen.cursor
        assert "Release step" not in screen.text
        await screen.press("a", *"Tag it", "enter")
        assert "Tag it" in screen.cursor
        assert f"{RELEASE}- Tag it\n" in rules.read_text()
        await screen.press("=", "d")
        assert "Forget the section “Release”?" in screen.text
        await screen.press("y")
        assert "Hotfixes" not in rules.read_text()
        await screen.press("u", "u")
    assert rules.read_text() == RULES


async def test_marked_sections_go_with_their_headings(box, rules):
    async with opened(box.deck(), MEDIUM) as screen:
        await screen.press("]", "space")
        assert "Style" in screen.cursor
        await screen.press("space", "d", "y")
    assert rules.read_text().rstrip() == RULES.partition("\n\n## Release")[0]


async def test_the_details_name_who_reads_an_entry_and_who_wrote_it(box, rules):
    box.write(box.home / ".codex/config.toml", "")
    box.write("AGENTS.md", "- Be kind\n")
    async with opened(box.deck(), MEDIUM) as screen:
        await screen.press("a", *"Use pnpm", "enter")
        await screen.sees("Written by you")
        assert "Read in every chat by Claude Code" in screen.text
        assert "Not read by Codex (reads AGENTS.md)" in screen.text


async def test_a_problem_is_fixed_where_it_is_shown(box):
    box.write(box.memory, "* star\n")
    async with opened(box.deck(), SMALL) as screen:
        assert "f\u00a0Fix" in screen.text
        await screen.press("f", "y")
    assert box.memory.read_text() == "- star\n"


async def test_meters_are_for_agents_in_use_and_show_no_limit_that_nobody_set(box, rules):
    async with opened(box.deck(), MEDIUM) as screen:
        meter, below = screen.text.split("\n")[1:3]
        assert "Claude Code" in meter
        assert "/" not in meter
        assert "1 Global" in below
    box.settings("token_budget = 900")
    async with opened(box.deck(), MEDIUM) as screen:
        assert "/900 tokens" in screen.text


async def test_a_large_prompt_has_the_figure_that_json_gives(box):
    box.write("CLAUDE.md", "## All\n\n" + "a1b2 " * 21_000 + "\n")
    tokens = next(a["tokens"] for a in box.json("budget")["agents"] if a["agent"] == "claude")
    assert f"{tokens:,} tok" in box.run("budget").out
    async with opened(box.deck(), MEDIUM) as screen:
        assert f"{tokens:,} tokens a chat" in screen.text
        assert "≈" not in screen.text


async def test_an_unknown_filter_says_so_and_hides_nothing(box, rules):
    async with opened(box.deck(), MEDIUM) as screen:
        await screen.press("/", *"is:large sort:colour", "enter")
        assert "is:large sort:colour is not a filter" in screen.text
        assert "Release step 0" in screen.text


async def test_the_mouse_jumps_folds_and_opens_a_badge(box, rules):
    box.write(box.globals, bullets("twin", "twin"))
    async with opened(box.deck(), MEDIUM) as screen:
        await screen.pilot.click(offset=place_of(screen, "  Style"))
        assert "▾ Style" in screen.cursor
        await screen.pilot.click(offset=place_of(screen, "▾ Style"))
        assert "▸ Style" in screen.cursor
        await screen.pilot.click(offset=place_of(screen, "1 Global"))
        assert "twin" in screen.cursor
        await screen.pilot.click(offset=place_of(screen, "to check"))
        await screen.sees("Checks")


async def test_an_empty_project_explains_itself(box):
    (box.home / ".codex").mkdir()
    async with opened(box.deck(), SMALL) as screen:
        for words in ("no memory yet", "Found here: Codex", "read on demand", "A Connect an agent"):
            assert words in screen.text
        assert "Forget" not in screen.text


async def test_slash_memory_shows_only_what_is_in_effect(box):
    box.write(box.memory, filler(33))
    box.write(box.repo / "topic.md", bullets("only on demand"))
    async with opened(box.deck(), LARGE) as screen:
        await screen.press("3", ":", *"/memory", "enter")
        shown = screen.text.partition("[Project]")[2]
        assert "entry 001" in shown
        assert "1 left out" in shown
        assert "entry 000" not in shown
        assert "only on demand" not in shown


async def test_a_slice_shows_its_phase_and_next_step(box):
    box.write(box.session / "summary-cart-build.md", "# Summary: cart / build\n\n## Next\n- Pay\n")
    async with opened(box.deck(), SMALL) as screen:
        assert screen.text.count("in build") == 2
        assert "Next: Pay" in screen.text


async def test_an_instruction_file_in_a_new_subfolder_appears(box, rules):
    async with opened(Deck(box.project), MEDIUM) as screen:
        await screen.press("3")
        box.write("packages/api/CLAUDE.md", bullets("Handlers return JSON"))
        await screen.sees("○ Handlers return JSON")


async def test_a_tiny_terminal_keeps_the_list(box, rules):
    async with opened(box.deck(), SMALL) as screen:
        for size in ((71, 16), (40, 10), (1, 1), (24, 8)):
            await screen.pilot.resize_terminal(*size)
            await screen.press("j", "k", "i", "escape")
        assert "Commands" in screen.cursor


async def test_a_preview_tells_the_cost_once_and_no_limit_that_stays_as_it_is(box, rules):
    async with opened(box.deck(), MEDIUM) as screen:
        await screen.press(",", "d")
        assert screen.text.count(" → ") == 1
        assert "0/200" not in screen.text


async def test_the_cursor_stays_in_its_file_when_many_entries_go_with_it(box):
    box.write(box.memory, bullets("first", "second", "third", "fourth", "fifth"))
    box.write(box.local, bullets("a", "b", "c", "d"))
    async with opened(box.deck()) as screen:
        await screen.press("2", "g", "j", "j", "V", "j", "j", "d", "y")
        assert box.memory.read_text() == bullets("first", "second")
        assert "second" in screen.cursor
