"""Help for the screen beneath, generated from the registry of actions."""

from collections.abc import Iterator, Sequence

from memdeck.agents.load import Fate
from memdeck.base.i18n import _, later
from memdeck.present.entries import FATES, PINNED
from memdeck.present.lines import Line, padded
from memdeck.ui.keys import GROUPS, Keymap, key_name
from memdeck.ui.pages.page import Actions
from memdeck.ui.pages.popups import Dialog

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
    "≈": later("An estimate, until the exact count is ready."),
    "?": later("After an agent's name: its rule is assumed or unverified."),
}


class HelpPage(Dialog):
    def __init__(self, groups: Sequence[str]) -> None:
        super().__init__(_("Help"), [])
        # What is special to the screen comes first, and moving about last.
        ordered = sorted(groups, key=lambda group: (group == "moving", group == "panes"))
        lines = list(_lines(self.shell.keymap, ordered))
        self.text_box.show(lambda _room: lines)

    def actions(self) -> Actions:
        return super().actions() | {"help": self.close}


def _lines(keymap: Keymap, groups: Sequence[str]) -> Iterator[Line]:
    for title, actions in (GROUPS[group] for group in groups):
        yield [(_(title), "title")]
        for action in (action for action in actions if not action.is_rare):
            keys = " ".join(map(key_name, keymap.keys(action.id)))
            yield [(f"  {padded(keys, 15)} ", "key"), (_(action.help), "")]
        yield []
    yield [
        (_("{key} lists every command, the rarer ones too.", key=keymap.label("palette")), "dim")
    ]
    yield []
    yield [(_("Signs"), "title")]
    for fate, (symbol, role, name) in FATES.items():
        yield [(f"  {symbol} {padded(_(name), 13)} ", role), (_(MEANINGS[fate]), "")]
    for symbol, meaning in SIGNS.items():
        yield [(f"  {padded(symbol, 15)} ", "accent"), (_(meaning), "")]
