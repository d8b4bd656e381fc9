"""Long loops in the background stand still while the screen answers a key or shows a write.

Python runs one thread at a time, so they would otherwise double every keystroke's delay.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from memdeck.base import jobs

Item = TypeVar("Item")

_SECONDS = 0.08
_resume_at = 0.0


def hold_back() -> None:
    """Pause the background loops for a moment."""
    global _resume_at
    _resume_at = time.monotonic() + _SECONDS


def give_way() -> None:
    """Wait until the pause that `hold_back` asked for is over."""
    if (wait := _resume_at - time.monotonic()) > 0:
        time.sleep(wait)


def paced(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items, pausing after `hold_back` and raising if the job is stopped."""
    in_background = threading.current_thread().daemon and not jobs.is_awaited()
    for item in items:
        jobs.check()
        if in_background:
            give_way()
        yield item
