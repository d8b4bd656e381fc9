"""A signal ends the screen and gives the terminal back, however early it comes."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from sandbox import PROGRAM

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="drives a Linux pty")

FIRST_FRAME = b"apples"
APP_STARTS = b"\x1b[?1004h"  # Textual asks for focus events as soon as it has set raw mode.
LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049l"


@contextmanager
def screen_showing(box, marker):
    """Yield the process and its terminal, as soon as it has written `marker`."""
    box.write(box.memory, "- apples\n")
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(PROGRAM, cwd=box.project, env=box.env, **streams)
    os.close(theirs)
    with process, open(ours, "rb", buffering=0) as terminal:
        try:
            output = b""
            while marker not in output:
                output += terminal.read(65536)
            yield process, terminal
        finally:
            process.kill()


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("marker", [FIRST_FRAME, APP_STARTS])
def test_a_signal_restores_the_terminal(box, name, marker):
    import termios

    with screen_showing(box, marker) as (process, terminal):
        process.send_signal(signal.Signals[name])
        output = b""
        with suppress(OSError):  # Linux reports the end of a pty as an error.
            while chunk := terminal.read(65536):
                output += chunk
        assert process.wait(30) == 128 + signal.Signals[name]
        assert LEAVE_ALTERNATE_SCREEN in output
        local_modes = termios.tcgetattr(terminal)[3]
        assert local_modes & termios.ECHO
        assert local_modes & termios.ICANON


def test_the_process_does_not_outlive_its_terminal(box):
    with screen_showing(box, APP_STARTS) as (process, terminal):
        terminal.close()
        process.send_signal(signal.SIGHUP)
        assert process.wait(30) != 0
