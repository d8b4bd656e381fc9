"""Exclusive file locks: `flock` on Unix, on a file that is never deleted, as the agents do."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from memdeck.base import jobs, system
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _

AGENT_SECONDS = 5.0
# Long enough to queue behind several processes that are each waiting for an agent.
MEMDECK_SECONDS = 30.0


@contextmanager
def locked(lock: Path, guards: str, seconds: float, mode: int = 0o666) -> Iterator[None]:
    flags = os.O_RDWR | os.O_CREAT | system.OPEN_PLAIN | system.OPEN_NO_FOLLOW
    fd = os.open(lock, flags, mode)
    try:
        wait(lambda: system.try_lock(fd), lock, guards, seconds)
        yield
    finally:
        os.close(fd)


def wait(take: Callable[[], bool], lock: Path, guards: str, seconds: float) -> None:
    """Try to take a lock until it works, or the time is up."""
    deadline = time.monotonic() + seconds
    jobs.check()
    while not take():
        jobs.check()
        if time.monotonic() > deadline:
            raise MemdeckError(
                _(
                    "{file} is locked by another program ({lock}). Try again in a moment.",
                    file=guards,
                    lock=lock,
                )
            )
        time.sleep(0.002)
