"""Which project a call to the MCP server is about."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote

from memdeck.api.agent_deck import AgentDeck
from memdeck.base import system
from memdeck.store.reading import real_path

_FILE_URI = re.compile(r"file:(?://(?P<host>[^/]*))?(?P<path>/.*)", re.IGNORECASE)


class Projects:
    """Finds each call's project, and keeps a deck open for it."""

    def __init__(self, open_deck: Callable[[Path], AgentDeck], fixed: Path | None) -> None:
        """A server with a `fixed` project serves only that one."""
        self._open_deck = open_deck
        self._fixed = fixed
        self._decks: dict[Path, AgentDeck] = {}

    def known(self, session: str | None) -> Path | None:
        """Return the project if it can be told without asking the client for its roots."""
        if self._fixed:
            return self._fixed
        folder = self.deck(None).project_of(session) if session else None
        return folder if folder and _can_be_project(folder) else None

    def deck(self, project: Path | None) -> AgentDeck:
        """Return a project's deck, or the home folder's for `None`.

        It is opened again when the settings change, so that `review_all` needs no restart.
        """
        project = project or Path.home()
        if project not in self._decks or self._decks[project].is_outdated():
            self._decks[project] = self._open_deck(project)
        return self._decks[project]


def only_project(roots: Sequence[str]) -> Path | None:
    """Return the one usable folder among a client's root URIs, or `None` if it has none or more."""
    folders = (_local_path(uri) for uri in roots)
    usable = {real_path(folder) for folder in folders if folder and _can_be_project(folder)}
    return usable.pop() if len(usable) == 1 else None


def _can_be_project(folder: Path) -> bool:
    if not os.path.isdir(folder):
        return False
    real = real_path(folder)
    return real not in (real_path(Path.home()), Path(real.anchor))


def _local_path(uri: str) -> Path | None:
    """Return the path that a URI names, or `None` if it names none on this machine."""
    found = _FILE_URI.fullmatch(uri)
    if found is None:
        return None
    host, path = found["host"], unquote(found["path"])
    if host and host != "localhost":
        return Path(f"//{host}{path}") if system.IS_WINDOWS else None
    return Path(re.sub(r"^/(?=[A-Za-z]:)", "", path))
