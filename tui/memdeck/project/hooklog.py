"""The log of hooks' failures, which `check` shows. A hook must not disturb the chat."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memdeck.store.reading import read_text
from memdeck.store.settings import Folders
from memdeck.text.display import excerpt, visible
from memdeck.text.refusals import writing
from memdeck.text.secrets import mask

_KEPT_LINES = 50
_SHOWN_DAYS = 7
_TIME = "%Y-%m-%d %H:%M"


def path(folders: Folders) -> Path:
    return folders.state / "hooks.log"


def lines(folders: Folders) -> list[str]:
    return read_text(path(folders)).splitlines()


def record(folders: Folders, message: str) -> None:
    line = f"{time.strftime(_TIME)} {visible(excerpt(mask(message[:2000]), 300))}"
    with suppress(OSError):
        folders.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        path(folders).touch(mode=0o600)
        _write(folders, [*lines(folders), line][-_KEPT_LINES:])


def recent(folders: Folders) -> list[str]:
    since = time.strftime(_TIME, time.localtime(time.time() - _SHOWN_DAYS * 86_400))
    return [line for line in lines(folders) if line >= since]


def erase(folders: Folders, is_purged: Callable[[str], bool]) -> None:
    logged = lines(folders)
    kept = [line for line in logged if not is_purged(line)]
    if kept != logged:
        with writing(path(folders)):
            _write(folders, kept)


def _write(folders: Folders, kept: list[str]) -> None:
    path(folders).write_text("".join(f"{line}\n" for line in kept), "utf-8")
