"""The command palette, and the menus of themes and projects."""

from functools import partial

from memdeck.agents import registry
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.ui.keys import GROUPS
from memdeck.ui.pages import saving
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.popups import YES, Choice, Dialog, Option, Picker

_NEED_AN_ENTRY = (
    "edit",
    "forget",
    "move",
    "shift_down",
    "shift_up",
    "pin",
    "mark",
    "mark_range",
    "copy",
)
_NOT_LISTED = ("down", "up", "top", "bottom", "page_down", "page_up", "back", "palette")


async def palette(page: MainPage) -> None:
    hidden = _NOT_LISTED + (() if page.pane.entry else _NEED_AN_ENTRY)
    actions = (
        action for group in ("views", "changing", "panes", "moving") for action in GROUPS[group][1]
    )
    options = [
        Option(
            [
                (_(action.label), ""),
                (f"  {_(action.help)}" if action.help != action.label else "", "dim"),
            ],
            partial(page.perform, action.id),
            page.shell.keymap.label(action.id),
        )
        for action in actions
        if action.id not in hidden
    ]
    await page.open(Picker(_("Command palette"), options + await _projects(page)))


async def switch_project(page: MainPage) -> None:
    if not (options := await _projects(page)):
        raise MemdeckError(_("No other project is known yet. Run memdeck in it once."))
    await page.open(Picker(_("Switch project"), options))


async def attach(page: MainPage) -> None:
    if (old := await page.work(_("Reading"), page.deck.former_folder)) is None:
        raise MemdeckError(_("No project that has gone looks like this one."))

    async def carry() -> None:
        await page.work(_("Writing"), lambda: page.deck.attach(old))
        await saving.catch_up(page)
        page.say(_("Carried over from {path}.", path=old))

    question = _("Carry over the history, proposals and archive of {path}?", path=old)
    choice = Choice(YES, _("Carry over"), carry)
    await page.open(Dialog(_("Renamed project"), [[(question, "")]], [choice]))


async def _projects(page: MainPage) -> list[Option]:
    return [
        Option(
            [(_("Open project {path}", path=page.deck.name_of(path)), "")],
            partial(page.app.exit, path),
        )
        for path in await page.work(_("Reading"), page.deck.known_projects)
    ]


async def theme(page: MainPage) -> None:
    def choose(name: str) -> None:
        page.shell.use_theme(name)
        page.deck.save_setting("theme", name)

    names = sorted(
        page.app.available_themes, key=lambda name: (name not in ("dark", "light"), name)
    )
    options = [
        Option([(name, "")], partial(choose, name), "●" * (name == page.app.theme))
        for name in names
    ]
    await page.open(Picker(_("Choose a theme"), options))


async def settle(page: MainPage) -> None:
    async def choose(option: str, value: str) -> None:
        await page.work(_("Writing"), lambda: page.deck.save_setting(option, value))
        page.app.exit(page.deck.project)  # Settings are read when a project is opened.

    options = [
        Option(
            [(f"{option} = {value}", "")],
            partial(choose, option, value),
            "●" * (value == page.deck.settings.options.get(option)),
        )
        for option in registry.options()
        for value in reversed(registry.choices(option))
    ]
    await page.open(Picker(_("Choose an agent's loading rules"), options))
