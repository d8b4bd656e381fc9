"""Running another program, within a time limit, so that a person can stop it."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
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
    """With `given` on its stdin. Files stand in for pipes, which a child of its could hold open."""
    name = os.path.basename(words[0])
    if not (program := shutil.which(os.path.expanduser(words[0]))):
        raise MemdeckError(_("There is no program named {name}.", name=words[0]))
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
        deadline = time.monotonic() + seconds
        try:
            while process.poll() is None:
                jobs.check()
                if time.monotonic() > deadline:
                    raise timed_out(name, seconds)
                if any(
                    os.fstat(f.fileno()).st_size > limits.ANSWER_BYTES for f in (output, errors)
                ):
                    raise MemdeckError(_("{name} printed too much.", name=name))
                time.sleep(_POLL_SECONDS)
        except BaseException:
            system.kill_tree(process.pid)
            process.wait()
            raise
        return Finished(process.returncode, _text(output), _text(errors))


def timed_out(name: str, seconds: float) -> MemdeckError:
    return MemdeckError(
        _("{name} timed out: no answer within {seconds} s.", name=name, seconds=f"{seconds:g}")
    )


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(limits.ANSWER_BYTES).decode(errors="replace")
