"""Rules about the source as a whole, which the contracts in pyproject.toml cannot state."""

import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

from memdeck import Deck
from memdeck.api.agent_deck import AgentDeck
from memdeck.api.hook_deck import HookDeck

GROUPS = {
    "activity",
    "agents",
    "chats",
    "files",
    "model",
    "plans",
    "projects",
    "review",
    "room",
    "setup",
}


def public_names(deck_class):
    return {name for name in dir(deck_class) if not name.startswith("_")}


def test_no_modules_import_each_other_even_inside_functions_or_for_types():
    graph = grimp.build_graph("memdeck", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert imports["memdeck.api.deck"]
    TopologicalSorter(imports).prepare()  # Its `CycleError` names the modules.


def test_a_deck_has_the_documented_names_and_its_groups_and_no_more():
    manual = (Path(__file__).parents[1] / "docs/api.md").read_text("utf-8")
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", manual, re.MULTILINE))
    documented = set(re.findall(r"`(\w+)[(.]", first_cells))
    assert public_names(Deck) == documented | GROUPS | {"project", "settings", "target", "view"}


def test_an_agents_deck_cannot_commit_or_decide():
    deciding = {"commit", "plan_accept", "reject", "forget", "edit", "undo"}
    assert public_names(AgentDeck).isdisjoint(deciding | GROUPS)
    assert public_names(HookDeck) == {"respond"}


def test_importing_the_hook_loads_no_group_and_nothing_that_writes():
    code = "import sys, memdeck.connect.hook; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "memdeck.api.hook_deck" in loaded
    assert loaded.isdisjoint({"memdeck.api.queries", "memdeck.api.changes", "memdeck.store.commit"})
