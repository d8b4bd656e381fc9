"""memdeck still agrees with what the real agents sent when `make live` last ran."""

import pytest

from live import outcomes
from live.agents import VERSIONS
from live.layouts import LAYOUTS

RECORDED = outcomes.recorded()


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.name)
def test_each_loaded_entry_arrived_in_order_and_no_other(box, layout):
    cwd = layout.build(box)
    for agent in layout.agents:
        row = RECORDED[layout.name, agent]
        assert (row["fingerprint"], row["version"]) == (layout.fingerprint, VERSIONS[agent])
        arrived = outcomes.unpack(row["arrived"])
        assert list(outcomes.disagreements(cwd, agent, arrived, same_disk=False)) == []
