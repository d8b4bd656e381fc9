import re

from memdeck import Deck
from memdeck.api.agent_deck import AgentDeck
from memdeck.base.i18n import sentences, use_language
from memdeck.demo import sample
from sandbox import bullets, filler, secret
from screen import opened


async def test_the_prompt_opens_at_the_entry_under_the_cursor(box):
    box.write("CLAUDE.md", filler(100, 40) + bullets("entry"))
    async with opened(box.deck(), (80, 24)) as screen:
        await screen.press("G", "v")
        assert screen.cursor.startswith("- entry  ")
        await screen.press("escape", "k", "k", "v")
        assert "entry 098" in screen.cursor


async def test_the_prompt_points_at_an_entry_that_is_left_out(box):
    box.write(box.memory, filler(40))
    async with opened(box.deck(), (80, 24)) as screen:
        await screen.press("v")
        assert "✕ entry 00" in screen.cursor


async def test_the_prompt_is_searched_in_any_case_and_round_its_end(box):
    box.write("CLAUDE.md", filler(50, 40) + "- 用 Pnpm [a\n" + filler(50, 40) + "- pnpm [again\n")
    async with opened(box.deck(), (80, 24)) as screen:
        await screen.press("v", "/", *"pnpm [a", "enter")
        assert "用 Pnpm" in screen.cursor
        await screen.press("n")
        assert "again" in screen.cursor
        assert "match 2 of 2" in screen.text
        await screen.press("n")
        assert "用 Pnpm" in screen.cursor
        await screen.press("N")
        assert "again" in screen.cursor
        await screen.press("/", *"zebra", "enter")
        assert "no match" in screen.text
        await screen.press("escape")
        assert "o200k_base" in screen.text


async def test_what_changed_counts_lines_and_leaves_out_a_sessions_notes(box):
    box.write(box.memory, bullets("one", "two"))
    box.run("memory")
    box.write(box.memory, bullets("three", "four", "five", "two"))
    agent = AgentDeck.open().acting_for("claude")
    agent.sync("progress", "The cart is done", session="s1")
    agent.checkpoint("cart", "build", summary="next: refunds", session="s1")
    async with opened(box.deck()) as screen:
        await screen.sees("1 changed")
        await screen.press("w")
        assert "+3 -1" in screen.cursor
        assert "cart" not in screen.text
        await screen.press("escape", "H")
        assert "The cart is done" in screen.text


async def test_checks_mask_a_key_that_spans_entries(box):
    body = secret("github")[4:] * 2
    begin, end = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))
    key = f"{begin}\nProc-Type: 4,ENCRYPTED\n\n{body}\n{body}\n{end}\n"
    box.write(box.repo / "a.md", f"{key}\n{key}")
    async with opened(box.deck()) as screen:
        await screen.press("c")
        assert "duplicate" in screen.text
        for _problem in screen.app.board.problems:
            assert body[:12] not in screen.text
            await screen.press("j")


def test_no_space_follows_a_chinese_full_stop():
    assert sentences("已连接。", "", "Start a chat.", "好") == "已连接。Start a chat. 好"


async def test_no_page_of_the_demo_has_a_space_after_a_chinese_full_stop():
    use_language("zh-CN")
    with sample() as project:
        async with opened(Deck(project), (160, 50)) as screen:
            for key in ["space", "escape", "x", "j", "j", "escape", "c", "j", "F", "W", "y"]:
                await screen.press(key)
                assert not re.search(r"。 [^ │┃]", screen.text)
