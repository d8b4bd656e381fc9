"""A real agent works on one slice for four days, and each day's request holds the slice's state."""

import re
import time

import pytest

from live import agents
from live.mock_model import strings
from live.test_lifecycle import connect
from memdeck.agents.hooks import TAG

DECISION, QUESTION = "退款单号用日期加流水号", "Who pays the refund fee"
HALF_DONE, ANSWER = "Partial refunds are not built yet", "The merchant pays the refund fee"
TOOLS = ["mcp__memdeck__prefetch", "mcp__memdeck__sync", "mcp__memdeck__checkpoint"]


def script(box, agent, calls):
    """Return a mock model's `reply` that makes these tool calls, taking them off the list."""

    def reply(body):
        if not calls:
            return "ok"
        if TOOLS[0] not in str(body):
            if agent == "claude" and body.get("tools") and len(body["messages"]) < 40:
                time.sleep(0.5)  # Its first request does not wait for a slow server.
                return "Read", {"file_path": str(box.project / ".git/HEAD")}
            return "ok"
        # Like a real model, it passes on the session id that the start hook gave it.
        session = re.search(r"memdeck session: (\S+) \(", "\n".join(strings(body)))
        if not session:
            return "ok"
        tool, arguments = calls.pop(0)
        return f"mcp__memdeck__{tool}", arguments | {"session": session[1]}

    return reply


def checkpoint(phase, **arguments):
    return "checkpoint", {"slice": "refund", "phase": phase, **arguments}


# The mock cannot make Codex call a tool.
@pytest.mark.parametrize("agent", ["claude", "qwen"])
def test_a_slice_lives_four_days(box, agent):
    def day(prompt, *calls):
        """Return what the start hook added to the day's request."""
        pending = list(calls)
        allow = ["--allowedTools" if agent == "claude" else "--allowed-tools", *TOOLS]
        reply = script(box, agent, pending)
        request = agents.chat(agent, box, box.project, prompt, *allow, reply=reply)
        assert pending == []
        # The request may also holds the day's own tool calls, which must not count as context.
        before, found, _after = request.partition("memdeck session: ")
        assert found
        assert TAG in before
        return before.rpartition(TAG)[2]

    # At the user's level, neither agent asks before it starts the server.
    connect(box, agent, "--user")
    first = day(
        "hello on day one",
        ("prefetch", {"slice": "refund"}),
        ("sync", {"kind": "decision", "text": DECISION}),
        checkpoint("design", summary=f"open: {QUESTION}"),
    )
    assert "refund" not in first

    # The last note comes after the checkpoint, so only a hook can carry it over.
    second = day(
        "hello on day two",
        checkpoint("api", summary="done: Full refunds work"),
        ("sync", {"kind": "progress", "text": HALF_DONE}),
    )
    assert [said for said in ("phase design", DECISION, QUESTION) if said not in second] == []

    third = day(
        "hello on day three",
        ("sync", {"kind": "decision", "text": ANSWER}),
        checkpoint("ship", summary="done: Partial refunds work", close=True),
    )
    state = ("phase api", DECISION, QUESTION, HALF_DONE)
    assert [said for said in state if said not in third] == []

    fourth = day("hello on day four")
    assert [said for said in ("refund", DECISION, HALF_DONE) if said in fourth] == []
