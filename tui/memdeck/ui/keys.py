"""The one registry of actions. Keys, hints, help, the palette and the manual all come from it.

An input method swallows letters, so each main action also has a key that is not one.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from textual.keys import Keys

from memdeck.base.i18n import _, later
from memdeck.store.settings import Settings


class Action(NamedTuple):
    id: str
    keys: tuple[str, ...]
    label: str
    help: str


def _action(name: str, keys: str, label: str, help_text: str = "") -> Action:
    return Action(name, tuple(keys.split()), label, help_text or label)


GROUPS: dict[str, tuple[str, tuple[Action, ...]]] = {
    "moving": (
        later("Everywhere"),
        (
            _action("down", "down j", later("Down")),
            _action("up", "up k", later("Up")),
            _action("top", "home g", later("First")),
            _action("bottom", "end G", later("Last")),
            _action("page_down", "pagedown", later("Page down")),
            _action("page_up", "pageup", later("Page up")),
            _action("help", "? ？ f1", later("Help")),
            _action("palette", "ctrl+p", later("Command palette")),
            _action("back", "escape", later("Back"), later("Go back, or clear marks and filter")),
            _action("quit", "q", later("Quit"), later("Close this screen, or quit")),
        ),
    ),
    "panes": (
        later("Panes"),
        (
            _action("next_pane", "tab right", later("Next pane")),
            _action("previous_pane", "shift+tab left", later("Previous pane")),
            _action("pane_global", "1", later("Global pane")),
            _action("pane_project", "2", later("Project pane")),
            _action("pane_repo", "3", later("Repo pane")),
            _action("pane_session", "4", later("Session pane")),
            _action("fold", "-", later("Fold"), later("Fold or open the file")),
            _action("fold_all", "=", later("Fold or open every file")),
            _action("next_file", "] 】", later("Next file")),
            _action("previous_file", "[ 【", later("Previous file")),
            _action("follow", "l", later("Follow"), later("Follow the entry's link")),
            _action("return", "h backspace", later("Return"), later("Come back from a link")),
            _action("zoom", "z f9", later("Zoom"), later("Zoom the pane and wrap its rows")),
            _action(
                "filter",
                "/ 、",
                later("Filter"),
                later("Filter by text, is:left-out or agent:NAME"),
            ),
            _action(
                "mark",
                "space",
                later("Mark"),
                later("Mark an entry, and see what forgetting frees"),
            ),
            _action("mark_range", "V", later("Mark a range")),
            _action("copy", "y", later("Copy"), later("Copy the entry to the clipboard")),
        ),
    ),
    "changing": (
        later("Changing memory"),
        (
            _action("add", "a insert", later("Add"), later("Add an entry")),
            _action("edit", "e enter", later("Edit"), later("Edit the entry")),
            _action("open", "o", later("Open"), later("Open the file in $EDITOR")),
            _action(
                "forget", "d delete", later("Forget"), later("Forget the entry, or the marked ones")
            ),
            _action("forget_keyword", "f f8", later("Forget by keyword")),
            _action("forget_file", "D", later("Forget the whole file")),
            _action("move", "m f6", later("Move"), later("Move or copy to another file")),
            _action("share", "s", later("Share"), later("Give the entry to every agent in use")),
            _action("shift_down", "J shift+down", later("Move the entry down")),
            _action("shift_up", "K shift+up", later("Move the entry up")),
            _action("pin", "p", later("Pin, expire or retire")),
            _action("undo", "u ctrl+z", later("Undo")),
            _action("redo", "ctrl+r", later("Redo")),
            _action(
                "command", ": ：", later("Command"), later("Type /remember, /forget or /memory")
            ),
        ),
    ),
    "views": (
        later("Other screens"),
        (
            _action(
                "review",
                "x f5",
                later("Review"),
                later("EXTRACT what is worth keeping from chats, and review it"),
            ),
            _action(
                "prompt", "v f3", later("Prompt"), later("The exact text that the model receives")
            ),
            _action("checks", "c f4", later("Check"), later("What deserves pruning")),
            _action("fit", "F f7", later("Fit"), later("Fit to budget")),
            _action(
                "news", "w", later("What changed"), later("What agents and others have changed")
            ),
            _action("history", "H", later("History")),
            _action(
                "prefetch",
                "t",
                later("Try a PREFETCH query"),
                later("PREFETCH: see which notes some words would bring in"),
            ),
            _action(
                "checkpoint",
                "C",
                later("Take a checkpoint"),
                later("CHECKPOINT: sum up a step of the work"),
            ),
            _action("clear_sessions", "X", later("Clear old sessions")),
            _action(
                "switch_project",
                "P",
                later("Projects"),
                later("Every project, and which needs attention"),
            ),
            _action("search", "S", later("Search"), later("Search every project")),
            _action("connect", "A", later("Connect an agent")),
            _action("attach", "R", later("Carry over a renamed project's history")),
            _action("settle", "W", later("Choose an agent's loading rules")),
            _action("theme", "T", later("Choose a theme")),
        ),
    ),
    "review": (
        later("In review"),
        (
            _action(
                "accept",
                "a space y",
                later("Accept"),
                later("Accept the proposal; nothing is written yet"),
            ),
            _action("accept_all", "A", later("Accept all")),
            _action(
                "reject",
                "r delete d",
                later("Reject"),
                later("Reject it, never to be proposed again"),
            ),
            _action("maybe", "z tab", later("Maybe"), later("Show or fold the unsure findings")),
            _action("revise", "e f2", later("Edit"), later("Edit its text")),
            _action("retarget", "t m f6", later("Retarget"), later("Send it to another file")),
            _action("later", "l backspace", later("Later"), later("Leave it for later")),
            _action(
                "write",
                "w ctrl+s",
                later("Write"),
                later("Write the accepted ones, and drop the rejected"),
            ),
        ),
    ),
    "checks": (
        later("In checks"),
        (
            _action(
                "fix",
                "f enter 1",
                later("Fix"),
                later("Preview the first fix; 2 to 8 choose another"),
            ),
            _action(
                "merge",
                "e f2",
                later("Edit"),
                later("Edit the entry, or merge the entries by hand"),
            ),
            _action(
                "keep",
                "d delete",
                later("Dismiss"),
                later("Keep things as they are, and stop listing it"),
            ),
            _action(
                "mark_problem",
                "space",
                later("Mark"),
                later("Mark it, to fix or dismiss several together"),
            ),
            _action(
                "mark_kind", "A", later("Mark its kind"), later("Mark every problem of this kind")
            ),
            _action(
                "mark_all",
                "*",
                later("Mark all"),
                later("Mark all but suggestions and contradictions"),
            ),
            _action(
                "tidy", "t", later("Tidy"), later("Have your model propose merges and retirements")
            ),
            _action("locate", "o", later("Go to"), later("Go to the entry")),
            _action("undo", "u ctrl+z", later("Undo")),
            _action("fit", "F f7", later("Fit"), later("Fit to budget")),
        ),
    ),
    "history": (
        later("In history"),
        (
            _action("undo", "u ctrl+z", later("Undo")),
            _action("revert", "r enter", later("Revert"), later("Take back this one change")),
            _action("revert_line", "l", later("One line"), later("Take back one line of it")),
        ),
    ),
    "projects": (
        later("In projects and search results"),
        (
            _action(
                "go", "enter o", later("Open"), later("Open it, or attach a project that has gone")
            ),
            _action("type_path", "/ 、", later("Type a path")),
            _action("search_again", "S", later("Search"), later("Search every project")),
        ),
    ),
    "prompt": (
        later("In the prompt view"),
        (
            _action("next_agent", "tab right", later("Next agent")),
            _action(
                "sent",
                "s f2",
                later("Really sent"),
                later("What the latest chat was sent, and how today's differs"),
            ),
        ),
    ),
}
ACTIONS = {action.id: action for _title, actions in GROUPS.values() for action in actions}

_NAMES = {
    "escape": "Esc",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "delete": "Del",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
}
_NAMED_KEYS = {key.value for key in Keys} | {"space", "backspace"}


class Keymap:
    """The default keys, with the person's in place of some."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._chosen = _chosen(settings) if settings else {}

    def keys(self, action: str) -> tuple[str, ...]:
        return self._chosen.get(action) or ACTIONS[action].keys

    def label(self, action: str) -> str:
        return key_name(self.keys(action)[0])

    def lookup(self, groups: Iterable[str]) -> Mapping[str, str]:
        """Each key's action. A key that the person chose beats a default."""
        actions = [action.id for group in groups for action in GROUPS[group][1]]
        actions.sort(key=self._chosen.__contains__)
        return {key: action for action in actions for key in self.keys(action)}


def key_name(key: str) -> str:
    parts = key.split("+")
    return key if len(key) == 1 else "+".join(_NAMES.get(part, part.title()) for part in parts)


def key_named(label: str) -> str | None:
    """The reverse of `key_name`, for a click on a hint. Of several keys, the first."""
    name = label if len(label) == 1 else label.partition("/")[0]
    key = {shown: key for key, shown in _NAMES.items()}.get(name) or (
        name if len(name) == 1 else name.lower()
    )
    return key if len(key) == 1 or key in _NAMED_KEYS else None


def _chosen(settings: Settings) -> dict[str, tuple[str, ...]]:
    chosen = {}
    for action, text in settings.keys.items():
        if action not in ACTIONS:
            raise settings.mistake(
                action, _("`{key}` is not an action. See docs/keys.md.", key=action)
            )
        keys = [text] if len(text) == 1 else [key.strip() for key in text.split(",")]
        chosen[action] = tuple(key if len(key) == 1 else key.lower() for key in keys)
        for key in chosen[action]:
            if len(key) != 1 and key not in _NAMED_KEYS and not key.startswith("alt+"):
                raise settings.mistake(action, _("`{key}` is not the name of a key.", key=key))
    return chosen
