"""The handler of each action in `ui/keys.py` that a page does not deal with itself."""

from collections.abc import Callable, Mapping

from memdeck.ui.actions import (
    browsing,
    consulting,
    editing,
    extracting,
    menus,
    pruning,
    sessions,
    views,
)
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Outcome, Page

ON_ANY_PAGE: Mapping[str, Callable[[Page], Outcome]] = {
    "help": views.show_help,
    "fit": views.fit,
    "undo": editing.undo,
    "palette": menus.palette,
    "search_again": menus.search,
    "tidy": consulting.tidy,
    "review": extracting.review,
    "rejected": extracting.rejected,
}
ON_THE_MAIN_PAGE: Mapping[str, Callable[[MainPage], Outcome]] = {
    "add": editing.add,
    "edit": editing.edit,
    "open": editing.open_in_editor,
    "command": editing.command,
    "redo": editing.redo,
    "forget": pruning.forget,
    "forget_keyword": pruning.forget_keyword,
    "forget_file": pruning.forget_file,
    "move": pruning.move,
    "shift_down": pruning.shift_down,
    "shift_up": pruning.shift_up,
    "pin": pruning.pin,
    "prefetch": sessions.prefetch,
    "checkpoint": sessions.checkpoint,
    "clear_sessions": sessions.clear_sessions,
    "budget": views.budget,
    "checks": views.checks,
    "history": views.history,
    "prompt": views.prompt,
    "search": menus.search,
    "news": views.news,
    "connect": menus.connect,
    "share": pruning.share,
    "fix_here": pruning.fix,
    "fold": browsing.fold,
    "fold_all": browsing.fold_all,
    "next_file": browsing.next_heading,
    "previous_file": browsing.previous_heading,
    "follow": browsing.follow,
    "return": browsing.come_back,
    "details": browsing.show_details,
    "copy": browsing.copy,
    "sort": browsing.sort,
    "filter": browsing.ask_filter,
    "mark": browsing.mark,
    "mark_range": browsing.mark_range,
    "theme": menus.theme,
    "switch_project": menus.switch_project,
    "settle": menus.settle,
    "attach": menus.attach,
}
