"""A connected agent's chat becomes a proposal, and what is accepted reaches the next chat."""

import json
import re
import time

import pytest

from live import agents
from memdeck.agents import registry

WITH_HOOKS = [agent for agent in agents.VERSIONS if agent in registry.with_hooks()]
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
    box.write(box.home / ".copilot/config.json", json.dumps({"trustedFolders": [str(box.project)]}))
    box.run("connect", agent, *level, "--yes")


@pytest.mark.parametrize("level", [[], ["--user"]], ids=["project", "user"])
@pytest.mark.parametrize("agent", WITH_HOOKS)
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


# How each agent names memdeck's `sync`, and the flags that let a headless run call it.
SYNC_TOOLS = {
    "claude": ("mcp__memdeck__sync", ["--allowedTools", "mcp__memdeck__sync"]),
    "qwen": ("mcp__memdeck__sync", ["--allowed-tools", "mcp__memdeck__sync"]),
    "gemini": ("mcp_memdeck_sync", ["--allowed-tools", "mcp_memdeck_sync"]),
    "copilot-cli": ("memdeck-sync", ["--allow-tool", "memdeck"]),
    "opencode": ("memdeck_sync", []),
}


@pytest.mark.parametrize("agent", SYNC_TOOLS)
def test_a_server_for_all_projects_writes_to_the_chats_own(box, agent):
    (tool, allow), calls = SYNC_TOOLS[agent], []

    def reply(body):
        if agent == "claude" and tool not in str(body) and len(body["messages"]) < 40:
            time.sleep(0.5)  # Its first request does not wait for a slow server.
            return "Read", {"file_path": str(box.project / ".git/HEAD")}
        if calls or tool not in str(body):
            return "ok"
        calls.append(body)
        arguments = {"kind": "pitfall", "text": "The build needs libvips", "topic": "build"}
        if agent == "copilot-cli":
            # It tells a server no folder, so its model passes the id that the start hook gave.
            arguments["session"] = re.search(r"memdeck session: (\S+)", str(body))[1]
        return tool, arguments

    connect(box, agent, "--user")
    agents.chat(agent, box, box.project, "hello there", *allow, reply=reply)
    assert b"libvips" in b"".join(box.files(box.repo).values())


@pytest.mark.parametrize("agent", agents.VERSIONS)
def test_a_chat_is_found_and_read_without_hooks(box, agent):
    box.git("init", "-q")
    agents.chat(agent, box, box.project, RULES[0])
    (proposal,) = box.json("extract", "--force")["proposals"]
    assert "pnpm" in proposal["text"]
