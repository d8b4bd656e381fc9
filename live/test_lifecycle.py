"""A connected agent's chat becomes a proposal, and what is accepted reaches the next chat."""

import time

import pytest

from live import agents
from live.layouts import ALL

RULES = [
    "From now on always use pnpm, never npm.",
    "记住：这个项目的测试数据库端口是 5433",
    "Remember that staging runs Postgres 14.",
]
# In use, the person approves Codex's hooks in /hooks, which a headless run cannot.
FLAGS = {"codex": ["--dangerously-bypass-hook-trust"]}


def connect(box, agent, *level):
    box.git("init", "-q")
    box.write(
        box.home / ".codex/config.toml", f'[projects."{box.project}"]\ntrust_level = "trusted"\n'
    )
    box.run("connect", agent, *level, "--yes")


@pytest.mark.parametrize("level", [[], ["--user"]], ids=["project", "user"])
@pytest.mark.parametrize("agent", ALL)
def test_an_accepted_proposal_arrives_in_the_next_chat(box, agent, level):
    def chat(prompt):
        return agents.chat(agent, box, box.project, prompt, *FLAGS.get(agent, ()))

    connect(box, agent, *level)
    for rule in RULES:
        assert chat(rule).count("memdeck session:") == 1
    proposals = box.json("review")["proposals"]
    assert len(proposals) == len(RULES)
    assert "5433" not in chat("hello there")
    box.run("review", "--accept", next(p["id"] for p in proposals if "5433" in p["text"]), "--yes")
    request = chat("hello again")
    assert "5433" in request
    assert "pnpm, never" not in request
    assert box.json("check")["problems"] == []


@pytest.mark.parametrize("agent", ["claude", "qwen"])
def test_a_server_for_all_projects_writes_to_the_chats_own(box, agent):
    tool, calls = "mcp__memdeck__sync", []

    def reply(body):
        if agent == "claude" and tool not in str(body) and len(body["messages"]) < 40:
            time.sleep(0.5)  # Its first request does not wait for a slow server.
            return "Read", {"file_path": str(box.project / ".git/HEAD")}
        if calls or tool not in str(body):
            return "ok"
        calls.append(body)
        return tool, {"kind": "pitfall", "text": "The build needs libvips", "topic": "build"}

    connect(box, agent, "--user")
    allow = ["--allowedTools", tool] if agent == "claude" else ["--allowed-tools", tool]
    agents.chat(agent, box, box.project, "hello there", *allow, reply=reply)
    assert b"libvips" in b"".join(box.files(box.repo).values())
