import json

import pytest

from memdeck import Finding

LINE = "2 proposals wait for your review. Run: memdeck review"


@pytest.fixture
def waiting(box):
    found = ("Reports are built at two in the morning", "Start the fake gateway with make stub")
    box.deck().extract(findings=[Finding("pattern", text) for text in found], force=True)


def answer(box, agent, event, session="chat", env=None, **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(box.project)} | fields
    out = box.run("hook", agent, stdin=json.dumps(payload), env=env).out
    reply = json.loads(out or "{}")
    return reply.get("hookSpecificOutput", {}).get("additionalContext", ""), reply.get(
        "systemMessage"
    )


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot"])
def test_an_agent_that_can_show_a_line_shows_it_at_a_start_and_a_sign_off(box, waiting, agent):
    context, shown = answer(box, agent, "SessionStart")
    assert (shown, "2 proposals wait" in context, "Tell them" in context) == (LINE, True, False)
    assert answer(box, agent, "UserPromptSubmit", prompt="Rename the button") == ("", None)
    assert answer(box, agent, "UserPromptSubmit", prompt="done for today")[1] == LINE


@pytest.mark.parametrize("agent", ["atomcode", "qwen"])
def test_elsewhere_the_model_is_asked_to_pass_it_on(box, waiting, agent):
    for event in ("SessionStart", "UserPromptSubmit"):
        context, shown = answer(box, agent, event, prompt="下次再说")
        assert (shown, "2 proposals wait" in context, "Tell them" in context) == (None, True, True)


def test_a_sign_off_counts_what_its_own_chat_found_and_is_announced_once(box):
    for rule in ("amounts are in cents", "staging needs the VPN", "fonts come from the CDN"):
        answer(box, "claude", "UserPromptSubmit", prompt=f"Remember that {rule}")
    assert answer(box, "claude", "UserPromptSubmit", prompt="完成")[1].startswith("3 proposals")
    assert answer(box, "copilot", "UserPromptSubmit", prompt="完成") == ("", None)


def test_nothing_is_shown_after_compaction_or_when_nothing_waits(box, waiting):
    assert answer(box, "claude", "SessionStart", source="compact")[1] is None
    deck = box.deck()
    assert deck.initialize().waiting == 2
    deck.reject(deck.proposals())
    context, shown = answer(box, "claude", "SessionStart", session="next")
    assert (shown, "proposal" in context) == (None, False)


def test_the_person_reads_it_in_their_own_language(box, waiting):
    context, shown = answer(box, "claude", "SessionStart", env={"LANGUAGE": "zh_CN"})
    assert ("2 项提案" in shown, "2 proposals wait" in context) == (True, True)
