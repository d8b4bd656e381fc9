"""Each entry that memdeck calls loaded arrives, in order, and no other does."""

import json

import pytest

from live import agents, outcomes
from live.layouts import LAYOUTS, MARK
from memdeck import Deck

RUNS = {
    f"{layout.name} ({agent})": (layout, agent) for layout in LAYOUTS for agent in layout.agents
}


@pytest.mark.parametrize(("layout", "agent"), RUNS.values(), ids=RUNS)
def test_the_meter_is_the_truth(box, layout, agent):
    cwd = layout.build(box)
    arrived = MARK.findall(agents.chat(agent, box, cwd, "hello there"))
    row = {
        "layout": layout.name,
        "agent": agent,
        "version": agents.VERSIONS[agent],
        "fingerprint": layout.fingerprint,
        "arrived": outcomes.pack(arrived),
    }
    box.append(agents.FOLDER / "outcomes.jsonl", json.dumps(row) + "\n")
    with box.entered():
        assert list(outcomes.disagreements(cwd, agent, arrived)) == []
        has_files = bool(Deck(cwd).agents.load(agent).text)  # A listing alone is not compared.
    if agent in ("claude", "codex", "gemini", "copilot-cli") and arrived and has_files:
        assert not box.json("prompt", "--sent", "--agent", agent, cwd=cwd)["differs"]
