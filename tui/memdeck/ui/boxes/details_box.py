"""The frame that shows the details of what is under the cursor. Its size never follows its text."""

from collections.abc import Callable

from memdeck.base.i18n import _
from memdeck.present.lines import Line, crop, tail, wrap_all
from memdeck.present.markdown import first_lines
from memdeck.present.skills import KINDS
from memdeck.ui import details
from memdeck.ui.board import Board
from memdeck.ui.boxes.frames import frame
from memdeck.ui.details import Subject
from memdeck.ui.pane_rows import ListingRow


class DetailsBox:
    def __init__(self, board: Board, subject: Callable[[], Subject | ListingRow | None]) -> None:
        self._board, self._subject = board, subject

    def draw(self, room: int, height: int) -> list[Line]:
        subject = self._subject()
        inner, tall = max(2, room - 4), max(1, height - 2)
        if subject is None:
            return frame([], (room, height), [], [], active=False)
        if isinstance(subject, ListingRow):
            name = _(KINDS[subject.kind])
            lines, more = details.of_listing(self._board, subject.documents), Line()
        else:
            name = details.title(subject)
            lines, more = self._fitted(subject, inner, tall)
        rows = [[(" ", ""), *crop(line, inner, pad=True), (" ", "")] for line in lines[:tall]]
        return frame(rows, (room, height), [(tail(name, room - 6), "dim")], more, active=False)

    def _fitted(self, subject: Subject, inner: int, tall: int) -> tuple[list[Line], Line]:
        """Return a subject's text and notes, and the key that shows more if they do not fit."""
        text = wrap_all(details.text(subject), inner)
        notes = wrap_all(details.notes(subject), inner)
        more: Line = []
        if len(text) + len(notes) > tall:
            # The list shows the start of the text already, so the notes get the larger share.
            most = max(tall // 2 if tall > 4 else 1, tall - len(notes))
            text = first_lines(text, most, inner)
            more = subject.offer("details", _("more"))[1:]
        lines = [*text, [], *notes] if len(text) + len(notes) + 1 < tall else [*text, *notes]
        if len(lines) + 4 < tall:
            lines += [[], *details.excerpts(subject)]
        return lines, more
