"""What a search of every project found."""

import os
from collections.abc import Callable, Sequence

from textual.app import ComposeResult

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.present import projects
from memdeck.present.lines import Line, cells
from memdeck.project.survey import Match
from memdeck.store.document import Entry, Scope
from memdeck.ui.pages.page import Actions, Page
from memdeck.ui.widgets.list_box import ListBox


class SearchPage(Page):
    GROUPS = ("moving", "projects")
    HINTS = ("go", "search_again", "back")

    def __init__(
        self, words: Sequence[str], matches: Sequence[Match], reveal: Callable[[Entry], None]
    ) -> None:
        super().__init__()
        self._words, self._reveal = words, reveal
        self.rows = ListBox[Match](self._row)
        self.rows.title = [(_("Search"), "title"), (f"  {' '.join(words)}", "accent")]
        self.rows.show(matches)

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.footer

    @property
    def scrolling(self) -> ListBox[Match]:
        return self.rows

    def actions(self) -> Actions:
        return super().actions() | {
            "go": self._go,
            "type_path": lambda: self.perform("search_again"),
        }

    def _row(self, match: Match, room: int) -> list[Line]:
        start = match.entry.text[:500]
        is_global = match.entry.source.scope is Scope.GLOBAL
        project = _("Global") if is_global else self.deck.projects.name_of(match.project)
        return [
            projects.matched(match, self._words, room * len(start) // max(1, cells(start))),
            [(f"  {project}", "accent"), (f"  {match.entry.place}", "dim")],
        ]

    def _go(self) -> None:
        if match := self.rows.current:
            if match.project == self.deck.project:
                for _page in self.shell.pages[1:]:
                    self.close()
                self._reveal(match.entry)
            elif os.path.isdir(match.project):
                self.shell.wanted_entry = match.entry.id
                self.app.exit(match.project)
            else:
                raise MemdeckError(_("{path} is not a folder.", path=match.project))
