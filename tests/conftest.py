import os

import pytest
from hypothesis import HealthCheck, settings

import forking
from memdeck.base.i18n import use_language
from sandbox import STRESS, Sandbox

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=2000 if STRESS else 100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a lock or the screen."""
    return min(os.cpu_count() or 1, 8) + 1


@pytest.fixture(autouse=True)
def box(tmp_path):
    """Every test runs in a throwaway home, with the agents' own path variables unset."""
    with Sandbox(tmp_path, forks=forking.IS_AVAILABLE and not STRESS).entered() as sandbox:
        yield sandbox
    use_language("en")
