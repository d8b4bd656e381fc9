"""What every deck has: a project, its settings, and a caller."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from memdeck.lifecycle.sessions import Caller
from memdeck.project.site import open_site
from memdeck.project.workspace import Workspace
from memdeck.store.settings import Settings
from memdeck.store.state import PERSON

if TYPE_CHECKING:
    from memdeck.review.queue import Queue


class BaseDeck:
    _CONFINED: ClassVar[bool] = False
    """Whether it acts for an agent, and so follows no link out of the project."""
    _ACTOR: ClassVar[str] = PERSON

    def __init__(
        self,
        project: Path | str = ".",
        *,
        memories: Path | str | None = None,
        atomcode_rules: str | None = None,
    ) -> None:
        site = open_site(project, memories, atomcode_rules=atomcode_rules)
        self._workspace, self._caller = (
            Workspace(site, confined=self._CONFINED),
            Caller(self._ACTOR),
        )

    @property
    def project(self) -> Path:
        return self._workspace.site.project

    @property
    def settings(self) -> Settings:
        return self._workspace.site.settings

    @cached_property
    def _queue(self) -> Queue:
        from memdeck.review.queue import Queue

        return Queue(self._workspace)
