"""Install the agents, take the network away, run the tests here and record the outcomes.

Arguments go to pytest. Only a whole run is recorded.
"""

import json
import sys
from pathlib import Path

import pytest

from live import agents, outcomes

if not agents.is_isolated():
    agents.install()
agents.isolate()
log = agents.FOLDER / "outcomes.jsonl"
log.write_text("")
status = pytest.main([str(Path(__file__).parent), "-n", "auto", *sys.argv[1:]])
if len(sys.argv) == 1:
    rows = map(json.loads, log.read_text().splitlines())
    outcomes.record(sorted(rows, key=lambda row: (row["layout"], row["agent"])))
sys.exit(status)
