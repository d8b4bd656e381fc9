"""The table of actions and their default keys. Hints, help, the palette and the manual read it.

A key keeps one meaning on every page. An input method swallows lower-case letters, so each main
action also has a key that is not one. An action's name is a key in the settings, and never changes.
"""

from typing import NamedTuple

from memdeck.base.i18n import later


class KeyBinding(NamedTuple):
    """An action's name, its default keys, and its words for the footer and for help."""

    id: str
    keys: tuple[str, ...]
    label: str
    help: str
    is_rare: bool
    """The palette and the manual list it, but help on the screen does not."""


def _bind(
    name: str, keys: str, label: str, help_text: str = "", *, rare: bool = False
) -> KeyBinding:
    return KeyBinding(name, tuple(keys.split()), label, help_text or label, rare)


# These work on several pages.
_UNDO = _bind("undo", "u ctrl+z", later("Undo"))
_SHARE = _bind("share", "s", later("Share"), later("Give it to every agent in use"))
_REVIEW = _bind("review", "x f5", later("Review"), later("Review what chats taught"))
_FIT = _bind("fit", "F f7", later("Make room"), later("Move what need not be in every chat"))
_NEXT_AGENT = _bind("next_agent", "tab right", later("Next agent"))
_REJECTED = _bind(
    "rejected", "Z", later("Rejected"), later("List the rejected proposals, to take one back")
)

GROUPS: dict[str, tuple[str, tuple[KeyBinding, ...]]] = {
    "moving": (
        later("Everywhere"),
        (
            _bind("down", "down j", later("Down")),
            _bind("up", "up k", later("Up")),
            _bind("top", "home g", later("First")),
            _bind("bottom", "end G", later("Last")),
            _bind("page_down", "pagedown", later("Page down")),
            _bind("page_up", "pageup", later("Page up")),
            _bind("help", "? ？ f1", later("Help")),
            _bind("palette", "ctrl+p", later("All commands")),
            _bind("back", "escape", later("Back"), later("Go back, or clear marks and filter")),
            _bind("quit", "q", later("Quit"), later("Close this screen, or quit")),
        ),
    ),
    "panes": (
        later("Panes"),
        (
            _bind("next_pane", "tab right", later("Next pane")),
            _bind("previous_pane", "shift+tab left", later("Previous pane")),
            _bind("pane_global", "1", later("Global pane")),
            _bind("pane_project", "2", later("Project pane")),
            _bind("pane_repo", "3", later("Repo pane")),
            _bind("pane_session", "4", later("Session pane")),
            _bind("fold", "-", later("Fold"), later("Fold or open the section or file")),
            _bind("fold_all", "=", later("Fold or open everything")),
            _bind("next_file", "] 】", later("Next section or file")),
            _bind("previous_file", "[ 【", later("Previous section or file")),
            _bind("sort", ", ，", later("Sort"), later("Sort by size, age or use, or as written")),
            _bind("details", "i", later("Details"), later("Show the details in full")),
            _bind("follow", "l", later("Follow"), later("Follow the entry's link")),
            _bind("return", "h backspace", later("Return"), later("Come back from a link")),
            _bind("zoom", "z f9", later("Zoom"), later("Give the list the screen, and wrap it")),
            _bind(
                "filter",
                "/ 、",
                later("Filter"),
                later("Filter by text, is:left-out or agent:NAME"),
            ),
            _bind(
                "mark",
                "space",
                later("Mark"),
                later("Mark it, and see what forgetting frees"),
            ),
            _bind("mark_range", "V", later("Mark a range")),
            _bind("copy", "y", later("Copy"), later("Copy the entry to the clipboard")),
        ),
    ),
    "changing": (
        later("Changing memory"),
        (
            _bind("add", "a insert", later("Add"), later("Add an entry")),
            _bind("edit", "e enter", later("Edit"), later("Edit the entry, or open a fold")),
            _bind("open", "o", later("Open"), later("Open the file in $EDITOR")),
            _bind(
                "forget", "d delete", later("Forget"), later("Forget the entry, section or marks")
            ),
            _bind("fix_here", "f", later("Fix"), later("Fix the problem under the cursor")),
            _bind("forget_keyword", "f8", later("Forget by keyword"), rare=True),
            _bind("forget_file", "D", later("Forget the whole file"), rare=True),
            _bind("move", "m f6", later("Move"), later("Move or copy to another file")),
            _SHARE,
            _bind("shift_down", "J shift+down", later("Move the entry down")),
            _bind("shift_up", "K shift+up", later("Move the entry up")),
            _bind("switch", "O", later("Off or on"), later("Switch a skill off or on")),
            _bind("pin", "p", later("Pin, expire or retire")),
            _UNDO,
            _bind("redo", "ctrl+r", later("Redo")),
            _bind("command", ": ：", later("Command"), later("Type /remember, /forget or /memory")),
        ),
    ),
    "views": (
        later("Other screens"),
        (
            _REVIEW,
            _REJECTED,
            _bind(
                "prompt", "v f3", later("Prompt"), later("The exact text that the model receives")
            ),
            _bind(
                "budget", "b f10", later("Budget"), later("What costs most, and how the cost grew")
            ),
            _bind("usage", "U f12", later("Usage"), later("What the chats use, and never use")),
            _bind("checks", "c f4", later("Check"), later("What deserves pruning")),
            _FIT,
            _bind("news", "w", later("What changed"), later("What agents and others have changed")),
            _bind("history", "H", later("History")),
            _bind(
                "prefetch",
                "Q",
                later("Try a query"),
                later("See which notes some words would bring in"),
                rare=True,
            ),
            _bind(
                "checkpoint",
                "C",
                later("Take a checkpoint"),
                later("Sum up a step of the work"),
                rare=True,
            ),
            _bind("clear_sessions", "X", later("Clear old sessions"), rare=True),
            _bind(
                "switch_project",
                "P",
                later("Projects"),
                later("Every project, and which needs attention"),
            ),
            _bind("search", "S", later("Search"), later("Search every project")),
            _bind("connect", "A", later("Connect an agent")),
            _bind("attach", "R", later("Carry over a renamed project's history"), rare=True),
            _bind("settle", "I", later("Choose an agent's loading rules"), rare=True),
            _bind("theme", "T", later("Choose a theme"), rare=True),
        ),
    ),
    "review": (
        later("In review"),
        (
            _bind(
                "accept",
                "a space",
                later("Accept"),
                later("Accept the proposal; nothing is written yet"),
            ),
            _bind("accept_all", "*", later("Accept all")),
            _bind(
                "reject",
                "r delete d",
                later("Reject"),
                later("Reject it, never to be proposed again"),
            ),
            _bind("maybe", "-", later("Maybe"), later("Show or fold the unsure findings")),
            _bind("revise", "e f2", later("Edit"), later("Edit its text")),
            _bind("retarget", "m f6", later("Retarget"), later("Send it to another file")),
            _bind("later", "backspace", later("Later"), later("Leave it for later")),
            _bind(
                "write",
                "W ctrl+s",
                later("Write"),
                later("Write the accepted ones, and drop the rejected"),
            ),
            _SHARE,
            _UNDO,
            _REVIEW,
            _REJECTED,
        ),
    ),
    "rejected": (
        later("Among the rejected"),
        (_bind("restore", "enter", later("Restore"), later("Let it wait for review again")),),
    ),
    "checks": (
        later("In checks"),
        (
            _bind(
                "fix",
                "f enter 1",
                later("Fix"),
                later("Preview the first fix; 2 to 8 choose another"),
            ),
            _bind(
                "merge",
                "e f2",
                later("Edit"),
                later("Edit the entry, or merge the entries by hand"),
            ),
            _bind(
                "keep",
                "d delete",
                later("Dismiss"),
                later("Keep things as they are, and stop listing it"),
            ),
            _bind(
                "mark_problem",
                "space",
                later("Mark"),
                later("Mark it, to fix or dismiss several together"),
            ),
            _bind(
                "mark_kind", "V", later("Mark its kind"), later("Mark every problem of this kind")
            ),
            _bind(
                "mark_all",
                "*",
                later("Mark all"),
                later("Mark all but suggestions and contradictions"),
            ),
            _bind(
                "tidy", "t", later("Tidy"), later("Have your model propose merges and retirements")
            ),
            _bind(
                "verify",
                "M",
                later("Verify"),
                later("Have your model compare the entries with the code"),
            ),
            _bind("locate", "o", later("Go to"), later("Go to the entry")),
            _UNDO,
            _FIT,
        ),
    ),
    "fit": (
        later("In making room"),
        (
            _bind("tick", "space", later("Tick"), later("Tick it; nothing is written yet")),
            _bind("tick_all", "*", later("All or none"), later("Tick all, or none")),
            _bind("aim", "#", later("Size"), later("Tick enough to reach a size")),
            _bind("destination", "m f6", later("Where to"), later("Choose where it goes")),
            _bind("rank", "M", later("Model"), later("Have your model rank the sections")),
            _bind(
                "write_ticked",
                "W ctrl+s enter",
                later("Write"),
                later("Show one diff, and write it"),
            ),
        ),
    ),
    "history": (
        later("In history"),
        (
            _UNDO,
            _bind("revert", "r enter", later("Revert"), later("Take back this one change")),
            _bind("revert_line", "L", later("One line"), later("Take back one line of it")),
        ),
    ),
    "projects": (
        later("In projects and search results"),
        (
            _bind(
                "go", "enter o", later("Open"), later("Open it, or attach a project that has gone")
            ),
            _bind("type_path", "/ 、", later("Type a path")),
            _bind("search_again", "S", later("Search"), later("Search every project")),
        ),
    ),
    "budget": (
        later("In the budget"),
        (
            _NEXT_AGENT,
            _bind("show_step", "enter", later("The change"), later("Show the change in full")),
            _bind("sort_steps", ", ，", later("Sort"), later("Sort the steps by rise, or by time")),
            _bind(
                "real_cost", "$ ￥", later("Real cost"), later("Chart the chats' first requests")
            ),
            _bind("spending", "i", later("Details"), later("Show all of today's costs")),
        ),
    ),
    "usage": (
        later("In usage"),
        (
            _bind("switch_off", "O delete d", later("Switch off"), later("Switch it off")),
            _bind("mark_offer", "space", later("Mark"), later("Mark it, to switch off several")),
            _bind("mark_unused", "*", later("All or none"), later("Mark all never used, or none")),
            _bind("go_to_use", "enter o", later("Go to"), later("Go to the entry")),
            _UNDO,
        ),
    ),
    "prompt": (
        later("In the prompt view"),
        (
            _NEXT_AGENT,
            _bind("find", "/ 、", later("Search"), later("Search the prompt")),
            _bind("next_match", "n enter", later("Next match")),
            _bind("previous_match", "N", later("Previous match")),
            _bind(
                "sent",
                "E",
                later("Really sent"),
                later("What the latest chat was sent, and how today's differs"),
            ),
        ),
    ),
}
ACTIONS = {action.id: action for _title, actions in GROUPS.values() for action in actions}
