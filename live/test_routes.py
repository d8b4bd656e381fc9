"""Each route to a model, against the mock: a good answer, and each way of failing."""

import json
import re
import subprocess
import time
from http import HTTPStatus

import pytest

import chats
from fake_model import answer, finding
from live import agents
from live.mock_model import MockModel
from sandbox import PROGRAM, bullets

ROUTES = ["claude", "codex", "server"]
GOOD = answer(finding("Money is stored in cents", "the money is in cents"))
FAILURES = {
    "slow": (lambda _: time.sleep(60), "timed out"),
    "refused": (lambda _: HTTPStatus.FORBIDDEN, "403"),
    # An agent retries for longer than memdeck waits.
    "rate-limited": (lambda _: HTTPStatus.TOO_MANY_REQUESTS, "429|timed out"),
    "declined": (lambda _: "I cannot help with that.", "cannot help|structured"),
    "malformed": (lambda _: GOOD[:30], "not the JSON|structured"),
}


def good(body):
    """Claude Code takes a structured answer through a tool of its own."""
    is_asked = "StructuredOutput" in str(body.get("tools")) and "tool_result" not in str(
        body["messages"]
    )
    return ("StructuredOutput", json.loads(GOOD)) if is_asked else GOOD


def extract(box, route, reply):
    with MockModel(reply) as model:
        table = (
            f'url = "{model.url}/v1"\nname = "mock"' if route == "server" else f'agent = "{route}"'
        )
        box.settings(f"[model]\n{table}\ntimeout = 20\n")
        box.write(box.home / ".codex/config.toml", "\n".join(agents.codex_settings(model.url)))
        for agent in ("claude", "codex"):
            box.run("connect", agent, "--user", "--yes")
        done = subprocess.run(
            [*PROGRAM, "extract", "--model", "--force", "--json"],
            cwd=box.project,
            env=agents.environment(box, model.url),
            capture_output=True,
            text=True,
        )
    return done, model


@pytest.fixture(autouse=True)
def chat(box):
    return chats.atomcode_52(box, "chat", ["the money is in cents, fix the total"])


@pytest.mark.parametrize("route", ROUTES)
def test_the_model_gets_no_tools_starts_no_hook_and_leaves_no_chat(box, route):
    box.write(box.user / "preferences.md", bullets("Be brief"))
    done, model = extract(box, route, good)
    assert [p["text"] for p in json.loads(done.stdout)["proposals"]] == ["Money is stored in cents"]
    tools = {tool.get("name") for body in model.requests for tool in body.get("tools") or ()}
    assert tools <= {"StructuredOutput", "DeferredToolPlaceholder", "message_user"}
    assert "memdeck session" not in model.sent()
    assert not [*box.home.glob(".claude/projects/*/*.jsonl"), *box.home.glob(".codex/sessions/*")]


@pytest.mark.parametrize("route", ["claude", "codex"])
def test_the_persons_skills_stay_out_of_the_request(box, route):
    for folder in (".agents", ".codex", ".claude"):
        skill = f"---\nname: dunning{folder[1:]}\ndescription: Writes dunning letters\n---\nSteps\n"
        box.write(box.home / folder / f"skills/dunning{folder[1:]}/SKILL.md", skill)
    done, model = extract(box, route, good)
    assert done.returncode == 0
    assert "dunning" not in model.sent()


def test_claude_codes_verbose_setting_does_not_hide_the_answer(box):
    box.write(box.home / ".claude.json", '{"verbose": true}')
    box.write(box.home / ".claude/settings.json", '{"verbose": true}')
    done, _model = extract(box, "claude", good)
    assert [p["text"] for p in json.loads(done.stdout)["proposals"]] == ["Money is stored in cents"]


@pytest.mark.parametrize(("reply", "cause"), FAILURES.values(), ids=FAILURES)
@pytest.mark.parametrize("route", ROUTES)
def test_a_failure_names_its_cause_and_leaves_the_chat_unread(box, route, reply, cause):
    done, _model = extract(box, route, reply)
    assert done.returncode == 1
    assert re.search(cause, done.stderr + done.stdout)
    assert box.json("extract", "--model", "--dry-run")["requests"]
