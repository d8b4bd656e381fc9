import tempfile

import pytest

from live import agents
from sandbox import Sandbox


@pytest.fixture(autouse=True)
def box():
    if not agents.is_isolated():
        pytest.exit("Run these through `make live`, which takes the network away first.")
    # Agents make folder names of a project's path, so it is kept short.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Sandbox(folder)
