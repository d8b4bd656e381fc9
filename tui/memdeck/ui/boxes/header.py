"""The lines at the top of a page: the project, what is waiting, and a meter for each agent."""

from memdeck.base.i18n import _
from memdeck.present.dashboard import Dashboard
from memdeck.present.lines import Line, joined, spread, tail, width
from memdeck.ui.board import Board
from memdeck.ui.keys import Keymap


class HeaderLines:
    """Draws the header. With a `keymap`, as on the main page, its badges name their keys."""

    def __init__(self, board: Board, keymap: Keymap | None = None) -> None:
        self._board, self._keymap = board, keymap
        self._meters: list[Line] = []
        self._meters_made_for: object = None

    def draw(self, room: int, screen_height: int) -> list[Line]:
        deck = self._board.deck
        badges: Line = [*joined(self._badges(), "   "), (" ", "")]
        project = tail(deck.projects.name_of(deck.project), room - width(badges) - 12)
        title: Line = [(" memdeck ", "title"), (f" {project}", "dim")]
        return [
            spread(title, badges, room),
            *([(" ", ""), *row] for row in self._meter_lines(room, screen_height)),
        ]

    def _meter_lines(self, room: int, screen_height: int) -> list[Line]:
        board, deck = self._board, self._board.deck
        inputs = board.syncs, board.draft, room, screen_height
        if inputs != self._meters_made_for:
            self._meters_made_for = inputs
            view, before = (board.draft.after, board.view) if board.draft else (board.view, None)
            dashboard = Dashboard(view, deck.tokenizer, deck.settings, board.earlier_tokens, before)
            self._meters = dashboard.lines(room - 2, _meter_rows(screen_height))
        return self._meters

    def _badges(self) -> list[Line]:
        board, badges = self._board, list[Line]()
        if self._keymap and board.query.text:
            badges.append([(f"/{board.query.text}", "warn" if board.query.unknown else "accent")])
        if (share := board.share_of_chats_read) is not None:
            badges.append([(_("reading chats {share}", share=f"{share:.0%}"), "dim")])
        if board.marks:
            badges.append([(_("{count} marked", count=len(board.marks)), "accent")])
        if waiting := len(board.proposals):
            badges.append(self._badge("review", _("{count} to review", count=waiting), "accent"))
        if problems := sum(not problem.kind.is_suggestion for problem in board.problems or ()):
            label = _("{count} to check", count=f"{problems:,}")
            badges.append(self._badge("checks", label, "warn"))
        if board.news:
            badges.append(self._badge("news", _("{count} changed", count=board.news), "good"))
        return badges

    def _badge(self, action: str, label: str, role: str) -> Line:
        if self._keymap is None:
            return [(label, role)]
        return [(self._keymap.label(action), "key"), (f" {label}", role)]


def _meter_rows(screen_height: int) -> int:
    if screen_height < 18:
        return 1
    return 3 if screen_height < 32 else 4 if screen_height < 44 else 6
