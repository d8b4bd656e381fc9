"""An agent is shown, and its package imported, only where it has left a trace."""

import shutil
import subprocess
import sys

import pytest

from memdeck.agents.registry import REGISTRY
from memdeck.store import shelf
from sandbox import bullets, jsonl

WITH_TRACES = [name for name, row in REGISTRY.items() if row.traces]
OPEN_AND_LIST_MODULES = """
import sys
from memdeck import Deck
deck = Deck(".")
deck.view, deck.chats.recent()
print(*sys.modules)
"""


def test_an_agent_without_a_trace_is_not_imported(box):
    box.write("AGENTS.md", bullets("a rule"))
    command = [sys.executable, "-c", OPEN_AND_LIST_MODULES]
    modules = subprocess.check_output(command, env=box.env, cwd=box.project, text=True).split()
    assert REGISTRY["claude"].package in modules
    assert [name for name in WITH_TRACES if REGISTRY[name].package in modules] == []


@pytest.mark.parametrize("agent", WITH_TRACES)
def test_every_file_of_an_agents_own_is_a_trace(box, agent):
    loader = box.deck().agents.get(agent)
    own = [source.path for source in loader.files.values() if not source.borrowed]
    samples = (shelf.source("a.md") for shelf in loader.shelves if shelf.folder != box.project)
    own += [source.path for source in samples if not source.borrowed]
    folders = (box.project, *box.project.parents)
    traces = [
        box.home / trace[2:] if trace.startswith("~") else folder / trace
        for trace in REGISTRY[agent].traces
        for folder in folders
    ]
    traces.append(box.hermes.parents[1])  # On Windows, a variable names it.
    assert [path for path in own if not any(map(path.is_relative_to, traces))] == []


@pytest.mark.parametrize("agent", ["copilot-cli", "opencode", "cursor"])
def test_an_open_deck_shows_an_agent_once_it_is_installed(box, agent):
    box.write("AGENTS.md", bullets("a rule"))
    deck = box.deck()
    assert agent not in deck.view.loads
    (box.home / REGISTRY[agent].traces[0][2:]).mkdir(parents=True)
    assert "a rule" in deck.refresh().loads[agent].full


def test_an_agent_that_the_team_names_needs_no_trace(box):
    box.write("AGENTS.md", bullets("a rule"))
    box.write(".memdeck.toml", 'agents = ["opencode"]\n')
    assert "a rule" in box.deck().view.loads["opencode"].full


def test_an_absent_agents_file_can_be_made_and_its_transcript_read(box):
    rows = [{"sessionId": "a", "projectHash": "0"}]
    rows.append({"id": "1", "type": "user", "content": "From now on always use pnpm, never npm."})
    chat = box.write(box.root / "chat.jsonl", jsonl(*rows))
    assert box.json("extract", "--force", "--dry-run", "--transcript", str(chat))["proposals"]
    assert box.deck().target("GEMINI.md").path == box.project / "GEMINI.md"


def test_one_search_of_the_subfolders_serves_every_agent(box, monkeypatch):
    for folder in (".claude", ".gemini", ".cursor", ".config/opencode"):
        (box.home / folder).mkdir(parents=True)
    file, listed, listing = box.write("web/AGENTS.md", bullets("a rule")), [], shelf.listing
    monkeypatch.setattr(shelf, "listing", lambda f, **more: listed.append(f) or listing(f, **more))
    snapshot = box.deck().view.snapshot
    readers = {source.agent for source in snapshot.readers(snapshot.by_path[file].source)}
    assert readers >= {"opencode", "cursor"}
    assert listed.count(str(file.parent)) == 1


def test_a_write_that_was_undone_does_not_make_an_agent_installed(box):
    shutil.rmtree(box.home / ".atomcode", ignore_errors=True)
    box.run("remember", "--global", "Use pnpm")
    box.deck().undo()
    assert (box.home / ".atomcode/.memory-locks").is_dir()
    assert not box.deck().agents.get("atomcode").is_installed
