"""Every project, and which of them needs attention."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual import events
from textual.app import App, ComposeResult

from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.present import projects
from memdeck.present.lines import Line, crop, tail
from memdeck.project.survey import Summary
from memdeck.ui.background import Learned
from memdeck.ui.pages.page import Actions, Page, Question
from memdeck.ui.widgets.list_box import ListBox, Pointed


class ProjectsPage(Page):
    """The rows are there at once, and fill in from a thread."""

    GROUPS = ("moving", "projects")
    HINTS = ("go", "type_path", "search_again", "back")

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__()
        self._paths = paths
        self._summaries: dict[Path, Summary | None] = {}
        self._has_moved = False
        self.rows = ListBox[Path](self._row)
        self.rows.title = [(_("Projects"), "title")]

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.footer

    def on_mount(self) -> None:
        self.sync()
        threading.Thread(
            target=partial(self._survey, self.deck, self.app), name="survey", daemon=True
        ).start()

    @property
    def scrolling(self) -> ListBox[Path]:
        return self.rows

    def actions(self) -> Actions:
        return super().actions() | {"go": self._go, "type_path": self._type_path}

    def moved(self) -> None:
        self._has_moved = True

    def on_pointed(self, message: Pointed) -> None:
        if message.twice:
            self.app.post_message(events.Key(self.shell.keymap.keys("go")[0], None))

    def sync(self) -> None:
        def urgency(path: Path) -> tuple[float, ...]:
            return summary.urgency if (summary := self._summaries.get(path)) else ()

        was = self.rows.current if self._has_moved else None
        paths = sorted(
            (p for p in self._paths if self._summaries.get(p, True)), key=urgency, reverse=True
        )
        self.rows.show(paths, paths.index(was) if was in paths else 0)
        super().sync()

    def _survey(self, deck: Deck, app: App[Path]) -> None:
        for path in self._paths:
            with suppress(MemdeckError, OSError):
                self._summaries[path] = deck.projects.summary(path)
            if not self.is_attached:
                return
            app.post_message(Learned())

    def _row(self, path: Path, room: int) -> list[Line]:
        summary = self._summaries.get(path)
        # A project is known by the end of its path, so that is the part to keep.
        name_room = room if room < 100 else room // 3 - 8
        name: Line = [(tail(self.deck.projects.name_of(path), name_room), "strong")]
        standing = projects.standing(summary) if summary else [("…", "faint")]
        if room < 100:
            return [name, [("  ", ""), *standing]]
        return [[*crop(name, name_room, pad=True), (" ", ""), *standing]]

    async def _go(self) -> None:
        if (path := self.rows.current) is None:
            raise MemdeckError(_("No project is known yet."))
        if os.path.isdir(path):
            self._open(path)
            return

        async def attach(text: str) -> None:
            new = _folder(text)
            await self.work(_("Writing"), lambda: Deck(new).projects.attach(path))
            self._open(new)

        await self.ask(
            Question(
                _("Where is {path} now?", path=self.deck.projects.name_of(path)),
                attach,
                f"{path.parent}{os.sep}",
                hints=[("Enter", _("Carry over"))],
            )
        )

    async def _type_path(self) -> None:
        await self.ask(
            Question(
                _("Type a path"),
                lambda text: self._open(_folder(text)),
                hints=[("Enter", _("Open"))],
            )
        )

    def _open(self, path: Path) -> None:
        if path == self.deck.project:
            self.close()
        else:
            self.app.exit(path)


def _folder(text: str) -> Path:
    path = os.path.expanduser(text.strip())
    if not os.path.isdir(path):
        raise MemdeckError(_("{path} is not a folder.", path=text))
    return Path(path).resolve()
