import time
from unittest import mock

import pytest

from memdeck.base.i18n import use_language
from memdeck.present.chart import Chart, Point
from memdeck.present.lines import plain, width
from sandbox import bullets, filler, secret
from screen import opened

DAY = 86_400


def commit(box, text, message, days_ago):
    if not (box.project / ".git").exists():
        box.git("init", "-q")
    box.write("CLAUDE.md", text)
    box.git("add", "-A")
    date = {"GIT_COMMITTER_DATE": f"{int(time.time() - days_ago * DAY)} +0000"}
    with mock.patch.object(type(box), "env", box.env | date):
        box.git("commit", "-q", "-m", message)


def grow(box):
    start = "## Commands\n" + filler(3)
    runbook = "## Release\n- Tag the zebra first\n" + filler(20, name="step")
    commit(box, start, "Start", 300)
    commit(box, start + bullets("Use pnpm"), "Name pnpm", 200)
    commit(box, start + bullets("Use pnpm") + runbook, "Paste [/] the runbook", 100)
    commit(box, start + runbook, "Drop pnpm", 10)


@pytest.mark.parametrize(
    ("size", "language"), [((80, 24), "zh-CN"), ((120, 35), "en"), ((200, 50), "en")]
)
async def test_one_key_shows_when_the_cost_jumped_and_why(box, size, language):
    use_language(language)
    grow(box)
    day = time.strftime("%Y-%m-%d", time.localtime(time.time() - 100 * DAY))
    async with opened(box.deck(), size) as screen:
        await screen.press("b")
        for part in (day, "Paste [/] the runbook", "+ • Tag the zebra first", "▲", "§ Release"):
            assert part in screen.text


async def test_the_steps_sort_and_the_page_survives_a_tiny_screen(box):
    grow(box)
    async with opened(box.deck()) as screen:
        await screen.press("b", "g")
        assert "Drop pnpm" in screen.cursor
        await screen.press(",")
        assert "Paste" in screen.cursor
        await screen.press("enter")
        assert "The change behind it" in screen.text
        await screen.pilot.resize_terminal(14, 6)
        await screen.press("escape", "j", "tab", "i", "escape", "escape")
        assert len(screen.app.pages) == 1


async def test_the_header_says_how_the_cost_has_changed_in_30_days(box):
    commit(box, filler(10), "Start", 40)
    commit(box, filler(15), "Grow", 20)
    async with opened(box.deck(), (120, 35)) as screen:
        await screen.sees("+50% in 30 days")


async def test_a_full_store_is_charted_against_its_limit(box):
    box.write(box.memory, filler(20))
    async with opened(box.deck(), (80, 24)) as screen:
        box.append(box.memory, filler(20, name="later"))
        await screen.sees("left out")
        await screen.press("b")
        for part in ("limit 3,333", "2,060 → 4,120 chars", "0 → 8", "+ • later 000"):
            assert part in screen.text


async def test_the_page_follows_the_files_and_keeps_its_step(box):
    grow(box)
    async with opened(box.deck()) as screen:
        await screen.press("b")
        box.append("CLAUDE.md", "## Deploy\n" + filler(30, name="stage"))
        await screen.sees("§ Deploy")
        assert "Paste" in screen.cursor


async def test_an_empty_project_has_no_budget_to_show(box):
    async with opened(box.deck()) as screen:
        await screen.press("b")
        assert "No agent has received anything" in screen.text


async def test_a_secret_in_an_old_commit_stays_masked(box):
    key = secret("github")
    commit(box, filler(1), "Start", 9)
    commit(box, filler(1) + bullets(f"Use {key}"), f"Add {key}", 8)
    commit(box, filler(1), "Remove it", 7)
    async with opened(box.deck()) as screen:
        await screen.press("b")
        assert "+ • Use " in screen.text
        assert key[8:20] not in screen.text
    assert key not in box.run("budget", "--history").out + str(box.json("budget", "--history"))


def test_a_preview_gives_the_same_token_figure_as_the_budget(box):
    box.write(box.memory, filler(3))
    box.write("AGENTS.md", filler(5, name="rule"))
    tokens = box.json("budget")["agents"][0]["tokens"]
    assert f"{tokens:,} → " in box.run("remember", "Use pnpm", "--dry-run").out


def test_a_preview_that_asks_nothing_has_no_estimates_either(box):
    box.write(".claude/skills/deploy/SKILL.md", "---\ndescription: Deploys the shop\n---\n")
    printed = box.run("skills", "deploy", "--off", "--yes").out
    assert " tok" in printed
    assert "≈" not in printed


def test_the_history_ends_in_todays_figure_and_days_shorten_it(box):
    grow(box)
    found = box.json("budget", "--history")
    history = [step for step in found["history"] if step["agent"] == "claude"]
    (today,) = (agent for agent in found["agents"] if agent["agent"] == "claude")
    assert [step["subject"][:5] for step in history] == ["Start", "Name ", "Paste", "Drop "]
    assert history[-1]["tokens"] == today["tokens"] == sum(today["parts"].values())
    assert f"{today['tokens']:,}  Drop pnpm" in box.run("budget", "--history").out
    assert box.json("budget", "--history", "--days", 150)["history"] == history[2:]
    (quiet,) = box.json("budget", "--days", 5)["history"]
    assert (quiet["tokens"], quiet["commit"]) == (today["tokens"], None)


@pytest.mark.parametrize(("room", "height"), [(30, 5), (80, 12)])
def test_a_chart_fills_its_room_and_keeps_a_short_peak(room, height):
    points = [Point(0, 10), Point(50 * DAY, 1000), Point(50 * DAY + 1, 10)]
    lines = Chart(points, 100 * DAY, limit=500).lines(room, height)
    assert (len(lines), max(map(width, lines))) == (height, room)
    assert plain(lines[0]).count("█") == 1
    assert any("500 ┤╌" in plain(line) for line in lines)


def test_a_chart_ends_at_the_value_of_today():
    points = [Point(0, 1000), Point(100 * DAY - 2, 990), Point(100 * DAY - 1, 100)]
    top_row = plain(Chart(points, 100 * DAY).lines(40, 8)[0])
    assert top_row.endswith("█ ")


async def test_a_full_file_with_no_past_does_not_hide_how_the_others_grew(box):
    grow(box)
    box.write(box.claude / "memory/MEMORY.md", filler(180, length=40))
    async with opened(box.deck(), (80, 24)) as screen:
        assert "MEMORY.md 180/200 lines" in screen.text
        await screen.press("b")
        assert "Paste [/] the runbook" in screen.text
        assert "limit 200" not in screen.text
