"""Work that is spread over several processes."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")

START = """
import os, time
from memdeck.base import parallel
os.cpu_count = lambda: 2
"""


def test_no_worker_outlives_a_command_that_is_killed():
    work = "parallel.mapped(lambda n: (os.write(1, b'working\\n'), time.sleep(60)), range(20))"
    command = [sys.executable, "-c", START + work]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == b"working\n"
        process.kill()
        try:
            process.communicate(timeout=20)  # It ends once no process holds the pipe.
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise


def test_the_work_is_done_in_one_process_where_a_sandbox_allows_no_semaphores():
    work = """
import _multiprocessing, multiprocessing.synchronize
def refuse(*arguments):
    raise PermissionError
_multiprocessing.SemLock = refuse
print(sum(parallel.mapped(abs, range(20))))
"""
    run = subprocess.run([sys.executable, "-c", START + work], capture_output=True, text=True)
    assert run.stdout == "190\n", run.stderr
