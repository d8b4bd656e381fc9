"""Help for the screen beneath, generated from the registry of actions."""

import math
from collections.abc import Iterator, Sequence

from memdeck.agents.load import Fate
from memdeck.base.i18n import _, later
from memdeck.present.entries import FATES, PINNED
from memdeck.present.lines import Line, crop, padded, width
from memdeck.ui.bindings import GROUPS, KeyBinding
from memdeck.ui.keys import Keymap, key_name
from memdeck.ui.pages.page import Actions
from memdeck.ui.pages.popups import Dialog

_ROOM_FOR_TWO_COLUMNS = 72
_KEY_CELLS = 12
MEANINGS = {
    Fate.LOADED: later("The model receives it."),
    Fate.SHORTENED: later("The model receives only its start."),
    Fate.LEFT_OUT: later("It is over a limit."),
    Fate.ON_DEMAND: later("It is read only when asked for."),
    Fate.INACTIVE: later("It is retired, expired or archived."),
    Fate.IGNORED: later("The agent cannot see it as it is written."),
}
SIGNS = {
    PINNED: later("Pinned."),
    "✓": later("Marked."),
    "+": later("New since you last looked."),
    "!": later("A check found a problem."),
    "↻": later("How many chats used it."),
    "≈": later("An estimate, until the exact count is ready."),
    "?": later("After an agent's name: its rule is assumed or unverified."),
}


class HelpPage(Dialog):
    def __init__(self, groups: Sequence[str]) -> None:
        super().__init__(_("Help"), [])
        # What is special to the screen comes first, and moving about last.
        ordered = sorted(groups, key=lambda group: (group == "moving", group == "panes"))
        self.text_box.show(lambda room: list(_lines(self.shell.keymap, ordered, room)))

    def actions(self) -> Actions:
        return super().actions() | {"help": self.close}


def _lines(keymap: Keymap, groups: Sequence[str], room: int) -> Iterator[Line]:
    columns = 2 if room >= _ROOM_FOR_TWO_COLUMNS else 1
    for title, bindings in (GROUPS[group] for group in groups):
        yield [(_(title), "title")]
        cells = [_cell(keymap, each, room // columns) for each in bindings if not each.is_rare]
        height = math.ceil(len(cells) / columns)
        for row in range(height):
            yield [span for cell in cells[row::height] for span in cell]
        yield []
    palette = keymap.label("palette")
    yield [(_("{key} lists every command, the rarer ones too.", key=palette), "dim")]
    yield []
    yield [(_("Signs"), "title")]
    for fate, (symbol, role, name) in FATES.items():
        yield [(f" {symbol} {padded(_(name), 11)} ", role), (_(MEANINGS[fate]), "")]
    for symbol, meaning in SIGNS.items():
        yield [(f" {padded(symbol, 13)} ", "accent"), (_(meaning), "")]


def _cell(keymap: Keymap, binding: KeyBinding, room: int) -> Line:
    """Return an action's keys with its description, or with its name if that is too long."""
    first, *others = map(key_name, keymap.keys(binding.id))
    keys: Line = [(f" {first}", "key"), (f" {' '.join(others)}", "dim")]
    keys = crop(keys if width(keys) < _KEY_CELLS else keys[:1], _KEY_CELLS, pad=True)
    described: Line = [*keys, (_(binding.help), "")]
    cell = described if width(described) < room else [*keys, (_(binding.label), "")]
    return crop(cell, room, pad=True)
