"""Slow work that a person can watch and stop. Outside a job, these calls do nothing."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _

Result = TypeVar("Result")


class StoppedError(MemdeckError):
    def __init__(self) -> None:
        super().__init__(_("Stopped."))


class Job:
    def __init__(
        self, on_progress: Callable[[float], None] | None = None, *, is_awaited: bool = True
    ) -> None:
        self.is_awaited = is_awaited
        """Whether the person waits for it. Otherwise it gives way to their keys."""
        self.on_progress = on_progress
        self.share: float | None = None
        """How much is done, if the work can tell."""
        self.stopped = False
        self.is_writing = False
        self._deciding = threading.Lock()

    def run(self, work: Callable[[], Result]) -> Result:
        """Do the work in the calling thread, as this job."""
        _current.set(self)
        return work()

    def stop(self) -> bool:
        """Ask the work to stop, and return whether it will. Work that is writing has to finish."""
        with self._deciding:
            self.stopped = not self.is_writing
        return self.stopped

    def begin_writing(self) -> None:
        with self._deciding:
            if self.stopped:
                raise StoppedError
            self.is_writing = True


_current: ContextVar[Job | None] = ContextVar("job", default=None)


def is_awaited() -> bool:
    job = _current.get()
    return job is not None and job.is_awaited


def check() -> None:
    """Raise if the person has stopped the current job. Call it where work can be given up."""
    if (job := _current.get()) and job.stopped:
        raise StoppedError


def report(share: float) -> None:
    check()
    if job := _current.get():
        job.share = share
        if job.on_progress:
            job.on_progress(share)


def begin_writing() -> None:
    """Mark the point after which the current job can no longer be stopped."""
    if job := _current.get():
        job.begin_writing()
