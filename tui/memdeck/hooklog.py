"""A hook must never fail aloud, so it leaves its failures here for `check` to show."""

import time
from contextlib import suppress
from pathlib import Path

from memdeck.settings import Folders
from memdeck.store.reading import read_text
from memdeck.text.display import excerpt, visible
from memdeck.text.secrets import mask

_KEPT = 50
_SHOWN_DAYS = 7
_TIME = "%Y-%m-%d %H:%M"


def path(folders: Folders) -> Path:
    return folders.state / "hooks.log"


def record(folders: Folders, message: str) -> None:
    line = f"{time.strftime(_TIME)} {visible(excerpt(mask(message[:2000]), 300))}"
    with suppress(OSError):
        folders.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        path(folders).touch(mode=0o600)
        lines = [*read_text(path(folders)).splitlines()[1 - _KEPT :], line, ""]
        path(folders).write_text("\n".join(lines), "utf-8")


def recent(folders: Folders) -> list[str]:
    since = time.strftime(_TIME, time.localtime(time.time() - _SHOWN_DAYS * 86_400))
    return [line for line in read_text(path(folders)).splitlines() if line >= since]
