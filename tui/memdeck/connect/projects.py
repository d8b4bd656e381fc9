"""Which project a call to the MCP server is about."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from memdeck.api.agent_deck import AgentDeck


class Projects:
    def __init__(self, open_deck: Callable[[Path], AgentDeck], own: Path | None) -> None:
        """Without a project of its `own`, the server serves whichever each call points to."""
        self._open_deck, self.own = open_deck, own
        self._decks: dict[Path, AgentDeck] = {}

    def find(self, session: str | None, roots: Sequence[str]) -> Path | None:
        if self.own:
            return self.own
        of_session = self.deck(None).project_of(session) if session else None
        folders = (folder for folder in (of_session, *map(_folder, roots)) if folder)
        return next((f for f in folders if os.path.isdir(f) and f != Path.home()), None)

    def deck(self, project: Path | None) -> AgentDeck:
        """Made again when the settings change, so that turning on `review_all` needs no restart."""
        project = project or Path.home()
        if project not in self._decks or self._decks[project].is_outdated():
            self._decks[project] = self._open_deck(project)
        return self._decks[project]


def _folder(uri: str) -> Path | None:
    address = urlsplit(uri)
    path = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(address.path))
    return Path(path) if address.scheme == "file" and "\0" not in path else None
