"""Spreading slow work over the machine's cores, where a process can be copied safely."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_PER_PROCESS = 10
_MOST_PROCESSES = 8
_work: Callable[[Any], Any]


def mapped(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return `work(item)` for each item. Both items and results must be fit to pickle."""
    count = min(os.cpu_count() or 1, len(items) // _ITEMS_PER_PROCESS, _MOST_PROCESSES)
    # A fresh process would take longer to start than it saves. Only Linux can fork safely, and
    # only while no other thread may be holding a lock.
    if count < 2 or sys.platform != "linux" or threading.active_count() > 1:
        return list(map(work, items))
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    try:
        pool = ProcessPoolExecutor(count, get_context("fork"), _start_worker, (work,))
    except (OSError, NotImplementedError):  # A sandbox may allow no shared memory.
        return list(map(work, items))
    with pool:
        return list(pool.map(_run, items, chunksize=_ITEMS_PER_PROCESS // 2))


def _start_worker(work: Callable[[Any], Any]) -> None:
    """Keep the work in a forked process, which inherits it. A closure cannot be pickled."""
    global _work
    _work = work
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """End this worker once its parent is killed. It would else wait for more work forever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(item: object) -> Any:
    return _work(item)
