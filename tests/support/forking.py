"""Run a memdeck command in a process forked from one that has imported memdeck already.

Imports are most of a command's time, and the tests run thousands of commands.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import memdeck
from memdeck.__main__ import main

IS_AVAILABLE = sys.platform == "linux"
_TIMEOUT = 120
_SOURCE = Path(memdeck.__file__).parent
# The screen and the server are slow to import, and few commands need them.
_LEFT_OUT = ("memdeck.ui", "memdeck.connect.server", "memdeck.connect.clients")
_STREAMS = ("stdin", "stdout", "stderr")


def _modules():
    files = sorted(path.relative_to(_SOURCE.parent) for path in _SOURCE.rglob("*.py"))
    names = (".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files)
    return [name for name in names if not name.startswith(_LEFT_OUT)]


if IS_AVAILABLE:
    _CONTEXT = multiprocessing.get_context("forkserver")
    _CONTEXT.set_forkserver_preload([__name__, *_modules()])


def run(arguments, cwd, env, stdin):
    """Return what `subprocess.run` would for `memdeck ARGUMENTS`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for stream, content in zip(_STREAMS, (stdin, b"", b""), strict=True):
            (folder / stream).write_bytes(content)
        process = _CONTEXT.Process(target=_become_memdeck, args=(arguments, cwd, env, folder))
        process.start()
        process.join(_TIMEOUT)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(arguments, _TIMEOUT)
        stdout, stderr = (folder / "stdout").read_bytes(), (folder / "stderr").read_bytes()
    return subprocess.CompletedProcess(arguments, process.exitcode, stdout, stderr)


def _become_memdeck(arguments, cwd, env, folder):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for descriptor, stream in enumerate(_STREAMS):
        os.dup2(os.open(folder / stream, os.O_RDWR), descriptor)
    sys.stdin = os.fdopen(0, encoding="utf-8", errors="surrogateescape")
    sys.argv = ["memdeck", *arguments]
    main()
