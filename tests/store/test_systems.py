"""What macOS needs, as far as another system can show it."""

import os
import queue
import sys

import pytest
from watchdog.observers import Observer

from memdeck.store.atomic import replace_file
from memdeck.store.watch import Watcher
from sandbox import unix_only


@unix_only
@pytest.mark.parametrize("is_supported", [True, False])
def test_macos_flushes_a_file_and_its_folder_past_the_drives_cache(box, monkeypatch, is_supported):
    flushes = []

    def fcntl(_fd, request):
        if not is_supported:
            raise OSError
        flushes.append(request)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr("fcntl.F_FULLFSYNC", "full", raising=False)
        patch.setattr("fcntl.fcntl", fcntl)
        patch.setattr(os, "fsync", lambda _fd: flushes.append("plain"))
        replace_file(box.project / "a.md", None, b"text")
    assert flushes == (["full", "full"] if is_supported else ["plain", "plain"])


def test_the_home_folder_and_its_parents_are_never_watched(box, monkeypatch):
    watched, calls = [], queue.SimpleQueue()
    monkeypatch.setattr(Observer, "schedule", lambda _o, _h, path, **_: watched.append(path))
    (box.home / ".claude").mkdir()
    folders = [box.home, box.home / ".qwen/memories", box.home / ".claude/rules", box.root]
    watcher = Watcher(lambda: folders, calls.put)
    watcher.start()
    calls.get(timeout=30)
    watcher.stop()
    assert watched == [str(box.home / ".claude")]
