"""The folders of the lifecycle tree, and the names of its files.

They stand apart from the agent, because they are all that a prompt hook needs of it.
"""

import re
import unicodedata
from functools import partial
from pathlib import Path
from typing import Any

from memdeck.agents.parts import REPO_LINES, SESSION_LINES
from memdeck.agents.registry import TREE
from memdeck.agents.site import Site
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope, Source
from memdeck.store.shelf import Shelf
from memdeck.text.digest import digest
from memdeck.text.display import visible
from memdeck.text.secrets import mask

_NAME_BYTES = 100


class TreeFolders:
    """Holds the shelf of each tier of the tree, and of each archive."""

    def __init__(self, site: Site) -> None:
        self._site = site
        chosen = site.settings.memories
        tree = chosen or site.project / ".memories"
        here = {"private": False, "boundary": None if chosen else site.project}
        self.roots = roots_of(site, site.project)
        self.user = self._shelf(chosen or site.folders.data / "memories", Scope.GLOBAL, Role.MEMORY)
        self.repo = self._shelf(
            tree / "repo", Scope.REPO, Role.TOPIC, line_limit=REPO_LINES, **here
        )
        self.session = self._shelf(
            tree / "session",
            Scope.SESSION,
            Role.SESSION,
            line_limit=SESSION_LINES,
            git_ignored=True,
            **here,
        )
        self.archive = self._shelf(tree / "archive", Scope.REPO, Role.ARCHIVE, **here)
        self.global_archive = self._shelf(site.folders.data / "archive", Scope.GLOBAL, Role.ARCHIVE)
        self.private_archive = self._shelf(self.roots[TREE], Scope.REPO, Role.ARCHIVE)

    def _shelf(self, folder: Path, scope: Scope, role: Role, **traits: Any) -> Shelf:
        source = partial(self._site.source, TREE, self.roots, scope=scope, role=role, **traits)
        return Shelf(folder, source)


def roots_of(site: Site, project: Path) -> dict[str, Path]:
    """Return the folder outside a project that holds the archives of its private files."""
    return {TREE: site.folders.data / "archive" / digest(project)}


def safe_name(name: str) -> str:
    """Return a topic, slice or session as part of a file name, with no separator in it."""
    words = re.sub(r"[^\w.+#-]+", "-", unicodedata.normalize("NFC", name))
    safe = re.sub(r"\.{2,}", ".", words).strip(".-")
    if not safe:
        raise MemdeckError(
            _("“{name}” cannot be used as a name. Use letters or digits.", name=name)
        )
    if len(safe.encode()) > _NAME_BYTES:
        return safe.encode()[: _NAME_BYTES - 11].decode(errors="ignore") + f"-{digest(safe)}"
    return safe


def path_for_model(source: Source) -> str:
    """Return a path that a model can open."""
    return visible(mask(source.name if source.agent == TREE else str(source.path)))
