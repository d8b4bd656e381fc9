"""Runs another program within limits of time and output, so that a person can stop it."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from memdeck.base import jobs, limits, system
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _

_POLL_SECONDS = 0.05


class Finished(NamedTuple):
    status: int
    output: str
    errors: str


def run(words: Sequence[str], given: str, folder: Path, seconds: float) -> Finished:
    """Run a program in `folder`, with `given` on its stdin."""
    name = os.path.basename(words[0])
    if not (program := shutil.which(os.path.expanduser(words[0]))):
        raise MemdeckError(_("There is no program named {name}.", name=words[0]))
    # Files stand in for pipes, which the program's own children could hold open after it ends.
    with (
        tempfile.TemporaryFile() as stdin,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        stdin.write(given.encode(errors="replace"))
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [os.path.abspath(program), *words[1:]],
                stdin=stdin,
                stdout=output,
                stderr=errors,
                cwd=folder,
                env=os.environ | {system.NO_HOOKS: "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise MemdeckError(
                _("{name} could not start: {cause}", name=name, cause=error.strerror)
            ) from None

        def has_finished() -> bool:
            status = process.poll()
            # Measured after the poll, so that what it wrote just before it ended counts too.
            for file in (output, errors):
                if os.fstat(file.fileno()).st_size > limits.ANSWER_BYTES:
                    raise answer_too_large()
            return status is not None

        try:
            wait_until(has_finished, name, seconds)
        except BaseException:
            system.kill_tree(process.pid)
            process.wait()
            raise
        return Finished(process.returncode, _text(output), _text(errors))


def wait_until(is_done: Callable[[], bool], name: str, seconds: float) -> None:
    """Wait for the work called `name`. Raise if the person stops it or the time runs out."""
    deadline = time.monotonic() + seconds
    while not is_done():
        jobs.check()
        if time.monotonic() > deadline:
            raise timed_out(name, seconds)
        time.sleep(_POLL_SECONDS)


def answer_too_large() -> MemdeckError:
    limit = limits.ANSWER_BYTES // limits.MIB
    return MemdeckError(_("The model's answer is larger than {limit} MiB.", limit=limit))


def timed_out(name: str, seconds: float) -> MemdeckError:
    return MemdeckError(
        _("{name} timed out: no answer within {seconds} s.", name=name, seconds=f"{seconds:g}")
    )


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(limits.ANSWER_BYTES).decode(errors="replace")
