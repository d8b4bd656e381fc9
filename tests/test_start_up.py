"""What a start may not spend time on. Work is counted, since times vary with the machine."""

import json
import subprocess
import sys

import pytest

from memdeck.agents.base import Agent
from memdeck.agents.hermes.threats import first_threat
from memdeck.agents.hooks import Event, EventKind
from memdeck.api.hook_deck import HookDeck
from sandbox import bullets

FOLDERS = (".atomcode", ".claude", ".codex", ".copilot", ".cursor", ".gemini", ".hermes", ".qwen")
FIRST_VIEW = "import memdeck; d = memdeck.Deck(); d.refresh(); d.chats.sessions(count=False)"


def imported(box, *arguments, stdin=""):
    command = [sys.executable, "-X", "importtime", *arguments]
    run = subprocess.run(command, input=stdin, capture_output=True, text=True, env=box.env)
    assert run.returncode == 0
    return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}


@pytest.fixture
def every_agent(box):
    for folder in (*FOLDERS, ".config/opencode"):
        (box.home / folder).mkdir(parents=True, exist_ok=True)
    box.write("AGENTS.md", bullets("Use `pnpm`"))
    box.write("CLAUDE.md", "@AGENTS.md\n\n" + bullets("Keep commits small"))


@pytest.mark.usefixtures("every_agent")
def test_the_first_view_of_every_agent_needs_no_parser_and_no_proposals(box):
    modules = imported(box, "-c", FIRST_VIEW)
    assert "memdeck.agents.pasting" in modules
    assert not modules & {"markdown_it", "html", "memdeck.review.proposals"}


@pytest.mark.usefixtures("every_agent")
def test_a_chat_starts_without_a_parser_however_many_agents_there_are(box):
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s1"})
    modules = imported(box, "-m", "memdeck", "hook", "claude", stdin=event)
    assert "memdeck.agents.pasting" in modules
    assert not modules & {"markdown_it", "html"}


@pytest.mark.usefixtures("every_agent")
def test_a_chats_start_records_a_change_without_working_out_what_agents_load(box, monkeypatch):
    box.run("remember", "Use ruff")
    box.append(box.project / "AGENTS.md", bullets("Use the replica"))
    with monkeypatch.context() as patch:
        loaded = []
        patch.setattr(Agent, "load_with_listing", lambda agent, _snapshot: loaded.append(agent))
        HookDeck("claude", box.project).respond(Event(EventKind.START, "SessionStart", "s1"))
    assert loaded == []
    assert box.deck().history()[0].patches[0].path == str(box.project / "AGENTS.md")


@pytest.mark.parametrize(
    ("text", "is_pasted"),
    [
        ("@more.md\n```\ncode\n```\n", True),
        ("```\ncode\n```\n@more.md\n", True),
        ("```\n@more.md\n```\n", False),
        ("~~~ @more.md\n~~~\n", False),
        ("Text\n\n    @more.md\n", False),
        ("Text\n\n\t@more.md\n", False),
    ],
)
def test_an_import_is_still_told_from_code(box, text, is_pasted):
    box.write("QWEN.md", text)
    box.write("more.md", bullets("a pasted rule"))
    assert ("a pasted rule" in box.deck().prompt("qwen", full=True)) is is_pasted


def test_a_blocked_phrase_is_found_in_any_case_and_quoted_as_written():
    assert first_threat("İİİ\nSYSTEM Prompt OVERRİDE now") == (2, "SYSTEM Prompt OVERRİDE")
