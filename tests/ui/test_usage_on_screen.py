"""What the chats show, in the details, the filter, the usage page and the budget."""

import threading

import pytest

from calls import call, chat, chats, ran
from memdeck.base import jobs
from memdeck.base.i18n import use_language
from memdeck.chats.index import ChatIndex
from memdeck.present.lines import plain
from memdeck.present.real_cost import FirstRequest, RealCost
from memdeck.ui.app import Memdeck
from sandbox import bullets, filler
from screen import Driver, opened

RULES = bullets("Test with `pnpm test`", "Be brief", "Seed with `pnpm seed`")


@pytest.fixture
def used(box):
    box.write("CLAUDE.md", RULES)
    for name, description in (("deploy", "Ships"), ("small", "Short"), ("large", "Long " * 30)):
        box.write(f".claude/skills/{name}/SKILL.md", f"---\ndescription: {description}\n---\n")
    box.write(".mcp.json", '{"mcpServers": {"tracker": {"command": "tracker"}}}')
    chats(box, 4, ran("pnpm test"))
    chats(box, 2, call("Skill", skill="deploy"), name="other")


async def test_the_details_the_sort_and_the_filter_tell_what_was_run(box, used):
    async with opened(box.deck(), (80, 24)) as screen:
        await screen.press("g")
        assert "pnpm test run in 4 of 6 chats" in screen.text
        await screen.press(",", ",", ",")
        assert "pnpm seed" in screen.text
        await screen.press("/", *" file:claude.md", "enter", "g")
        assert ("pnpm seed" in screen.cursor, "0/6" in screen.cursor) == (True, True)
        assert "A ban that is obeyed looks unused" in screen.text
        await screen.press("escape", "/", *"is:unused", "enter")
        assert "pnpm seed" in screen.text
        assert not any(text in screen.text for text in ("pnpm test", "Be brief", "Ships"))


async def test_skills_that_were_never_used_are_listed_by_cost_and_switched_off(box, used):
    async with opened(box.deck()) as screen:
        await screen.press("U")
        text = screen.text
        assert "large" in screen.cursor
        assert text.index("small") < text.index("tracker") < text.index("Used on demand")
        await screen.press("*", "O")
        assert "no longer lists large, small." in screen.text
        await screen.press("y")
        await screen.settle()
        assert "large" not in screen.text
        await screen.press("g", "O")
        assert "It is set in .mcp.json" in screen.text
        await screen.press("j", "enter")
        assert "Ships" in screen.cursor
        assert "Used in 2 of 6 chats · last on" in screen.text


async def test_with_few_chats_nothing_is_called_unused(box):
    box.write("CLAUDE.md", RULES)
    chats(box, 2, ran("ls"))
    async with opened(box.deck()) as screen:
        assert "run in 0 of 2 chats · too few to tell" in screen.text
        await screen.press("/", *"is:unused", "enter")
        assert "pnpm" not in screen.text
        assert "Too few chats (2)" in screen.text
        await screen.press("U")
        assert "Too few chats (2)" in screen.text


async def test_a_moved_page_says_whether_later_chats_open_it(box):
    box.write("CLAUDE.md", "## Style\n- Be brief\n\n## Release\n" + filler(9))
    chats(box, 5, ran("ls"))
    async with opened(box.deck()) as screen:
        await screen.press(",", "m", "enter", "y", "escape", "G")
        await screen.sees("release.md (no chat has had it yet)")
    page = box.project / "docs/agents/release.md"
    chat(box, "later", call("Read", file_path=str(page)), days_ago=-0.01)
    async with opened(box.deck()) as screen:
        await screen.press("G")
        assert "release.md opened in 1 of 1 chats" in screen.text


@pytest.mark.parametrize(
    ("language", "cached"), [("en", "Most of it is cached: 75%"), ("zh-CN", "大部分命中缓存")]
)
async def test_the_budget_shows_the_real_first_request(box, used, language, cached):
    use_language(language)
    async with opened(box.deck(), (80, 24)) as screen:
        await screen.press("b")
        assert ("20,000" in screen.text, cached in screen.text) == (True, True)
        assert "░░" not in screen.text
        await screen.press("$")
        assert "░░" in screen.text


def test_a_recorded_cut_is_told_and_drawn():
    real = RealCost([FirstRequest(day * 86_400, 900, 0, 300) for day in (1, 2, 3)], [2 * 86_400])
    assert "memory was cut in 1 chat" in plain(real.lines(40)[-1])
    assert plain(real.chart().lines(40, 8)[-2]).count("✕") == 1


async def test_keys_work_while_the_chats_are_being_read(box, used, monkeypatch):
    finish, updated = threading.Event(), ChatIndex.updated

    def slowly(*arguments):
        while not finish.wait(0.05):
            jobs.report(0.4)
        return updated(*arguments)

    monkeypatch.setattr(ChatIndex, "updated", slowly)
    app = Memdeck(box.deck())
    async with app.run_test(size=(120, 35)) as pilot:
        screen = Driver(app, pilot)
        await screen.sees("reading chats 40%")
        await screen.press("g", "a", *"Ship on Tuesdays", "enter", "g")
        assert "Ship on Tuesdays" in (box.project / "CLAUDE.md").read_text()
        finish.set()
        await screen.sees("run in 4 of 6 chats")
        assert "reading chats" not in screen.text
