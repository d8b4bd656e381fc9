import os
import time

import pytest

import chats
from memdeck import Finding
from sandbox import bullets, texts
from screen import opened

RULES = ["Amounts are stored in cents", "Maps bill by tile", "路由由目录生成"]


@pytest.fixture
def waiting(box):
    box.write(box.memory, bullets("Ship on Tuesdays"))
    findings = [Finding("pattern", text, scope="project") for text in RULES]
    box.deck().extract(findings=findings)


async def test_three_proposals_are_written_in_six_keys_after_one_combined_diff(box, waiting):
    chats.claude(box, "chat", ["Rename the button"])
    async with opened(box.deck(), (80, 24)) as screen:
        await screen.press("x", "a", "a", "a", "W")
        assert all(f"+ • {rule}" in screen.text for rule in RULES)
        assert box.memory.read_text("utf-8") == bullets("Ship on Tuesdays")
        await screen.press("y")
    assert box.memory.read_text("utf-8") == bullets("Ship on Tuesdays", *RULES)


async def test_undo_takes_back_a_decision_and_then_a_write_with_its_rejections(box, waiting):
    async with opened(box.deck()) as screen:
        await screen.press("x", "a", "a", "u")
        assert ("Write 1" in screen.text, RULES[1] in screen.cursor) == (True, True)
        await screen.press("r", "W", "y")
        assert texts(box.deck().proposals()) == RULES[2:]
        await screen.press("u")
        assert all(rule in screen.text for rule in RULES)
        await screen.press("r", "W", "u")
    assert box.memory.read_text("utf-8") == bullets("Ship on Tuesdays")
    assert texts(box.deck().proposals()) == RULES


async def test_a_rejection_is_listed_and_restored(box, waiting):
    deck = box.deck()
    deck.reject(deck.proposals())
    async with opened(box.deck()) as screen:
        await screen.press("Z")
        assert RULES[2] in screen.cursor
        await screen.press("enter", "escape", "x", "Z", "enter", "enter")
        assert "Evidence" in screen.text
        await screen.press("Z")
        assert "Nothing has been rejected" in screen.text
    assert texts(deck.proposals()) == RULES


async def test_a_rule_is_given_to_every_agent_or_kept_to_one_file(box, waiting):
    agents = box.write("AGENTS.md", bullets("Be brief"))
    box.write(box.home / ".codex/config.toml", "")
    async with opened(box.deck()) as screen:
        await screen.press("x", "s")
        assert "+ AGENTS.md" in screen.text
        await screen.press("a", "s", "s", "a", "W", "y")
    assert agents.read_text() == bullets("Be brief", RULES[0])
    assert box.memory.read_text() == bullets("Ship on Tuesdays", *RULES[:2])


async def test_a_proposal_that_its_file_already_holds_is_settled(box, waiting):
    box.append(box.memory, bullets(RULES[0]))
    async with opened(box.deck()) as screen:
        await screen.press("x", "a", "W")
    assert texts(box.deck().proposals()) == RULES[1:]


async def test_more_is_found_from_inside_review_in_recent_chats_alone(box, waiting):
    long_ago = time.time() - 60 * 86400
    os.utime(chats.claude(box, "old", ["Remember that fonts come from the CDN"]), (long_ago,) * 2)
    facts = ["staging needs the VPN", "invoices are sent on Mondays", "the cache lives in Redis"]
    chats.claude(box, "new", [f"Remember that {fact}" for fact in facts])
    async with opened(box.deck()) as screen:
        await screen.press("x", "x", *"24 hours", "enter")
        assert ("staging" in screen.text, "fonts" in screen.text) == (True, False)
        await screen.press("enter")
        assert "Redis" in screen.text
        await screen.press("escape")
        assert "Evidence" not in screen.text
    assert len(box.deck().proposals()) == 6
