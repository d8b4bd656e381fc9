"""The one text input."""

import re

from rich.text import Text
from textual import _wrap, events
from textual.binding import Binding
from textual.widgets import TextArea

from memdeck.base import limits
from memdeck.text.display import hides
from memdeck.text.terms import HAN

_ACTIONS = {key.key: key.action for key in Binding.make_bindings(TextArea.BINDINGS)}
# Textual wraps at spaces alone, which sends a whole Chinese sentence to the next line. It has no
# setting for that, so a test watches this private name.
_wrap.re_chunk = re.compile(rf"[{HAN}][，。；：、！？]*\s*|[^\s{HAN}]+\s*|\s+")


class Field(TextArea, inherit_bindings=False):
    """Its page hands it each key in turn, so that typing ahead can never overtake Enter."""

    def __init__(self) -> None:
        super().__init__(soft_wrap=True, highlight_cursor_line=False)
        self.cursor_blink = False  # Blinking would keep an idle screen busy.

    def start(self, text: str) -> None:
        self.load_text(text)
        self.move_cursor(self.document.end)

    async def take(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Paste):
            self._type(re.sub(r"\r\n?", "\n", event.text[: 2 * limits.ENTRY_CHARS]))
        elif event.key == "ctrl+j":
            self._type("\n")
        elif event.key == "ctrl+u":  # The whole line, however it happens to wrap.
            self.delete((self.cursor_location[0], 0), self.cursor_location)
        elif event.is_printable and event.character:
            self._type(event.character)
        elif event.key in _ACTIONS:
            if _ACTIONS[event.key] in ("undo", "redo"):
                # TextArea measures the cursor's old line first, and raises if that line is gone.
                self.move_cursor((0, 0))
            await self.run_action(_ACTIONS[event.key])

    def get_line(self, line_index: int) -> Text:
        """Control characters stay in the text, but are drawn as one harmless cell each."""
        line = self.document.get_line(line_index)
        if not line.isprintable():
            line = "".join(
                "\ufffd" if c != "\t" and hides(line, at) else c for at, c in enumerate(line)
            )
        return Text(line, end="", no_wrap=True)

    def _type(self, text: str) -> None:
        self.replace(text, *self.selection, maintain_selection_offset=False)
