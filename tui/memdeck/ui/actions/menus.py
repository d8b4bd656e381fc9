"""The command palette, and the menus: projects, search, agents and themes."""

from functools import partial
from typing import cast

from memdeck.agents import registry
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, sentences
from memdeck.present.lines import Line, cells, padded
from memdeck.ui.bindings import GROUPS
from memdeck.ui.pages import saving
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Page, Question
from memdeck.ui.pages.popups import YES, Choice, Dialog, Option, Picker
from memdeck.ui.pages.projects import ProjectsPage
from memdeck.ui.pages.search import SearchPage

_NEED_AN_ENTRY = ("edit", "shift_down", "shift_up", "follow")
_NEED_AN_ENTRY_OR_SECTION = ("move", "pin", "share", "mark", "mark_range", "copy")
_NOT_LISTED = ("down", "up", "top", "bottom", "page_down", "page_up", "back", "palette")


async def palette(page: Page) -> None:
    hidden = set(_NOT_LISTED)
    if isinstance(page, MainPage) and not page.pane.entry:
        hidden.update(_NEED_AN_ENTRY)
        if not page.pane.section:
            hidden.update(_NEED_AN_ENTRY_OR_SECTION)
    actions = (action for group in reversed(page.GROUPS) for action in GROUPS[group][1])
    listed = [action for action in actions if action.id not in hidden]
    described = [action for action in listed if action.help != action.label]
    room = max((cells(_(action.label)) for action in described), default=0)
    options = []
    for action in listed:
        line: Line = [(padded(_(action.label), room), "")]
        if action in described:
            line.append((f"  {_(action.help)}", "dim"))
        key = page.shell.keymap.label(action.id)
        options.append(Option(line, partial(page.perform, action.id), key))
    await page.open(Picker(_("All commands"), options))


async def switch_project(page: MainPage) -> None:
    await page.open(ProjectsPage(await page.work(_("Reading"), page.deck.projects.known)))


async def search(page: Page) -> None:
    main = cast(MainPage, page.shell.pages[0])

    async def find(text: str) -> None:
        if not (
            matches := await page.work(
                _("Search"), partial(page.deck.projects.search, text.split())
            )
        ):
            raise MemdeckError(_("Nothing was found."))
        page.answered()
        await page.open(SearchPage(text.split(), matches, main.reveal))

    await page.ask(Question(_("Search every project"), find, hints=[("Enter", _("Search"))]))


async def connect(page: MainPage) -> None:
    from memdeck.connect import wiring

    deck = page.deck

    async def show(name: str, *, user: bool) -> None:
        edits = await page.work(_("Reading"), partial(wiring.connect, deck, name, user=user))
        if leaves := not edits:
            edits = await page.work(_("Reading"), partial(wiring.disconnect, deck, name, user=user))

        async def write() -> None:
            await page.work(_("Writing"), partial(wiring.write, deck, edits))
            await saving.catch_up(page)
            steps = (
                _("Connected. Start a new chat."),
                deck.agents.get(name).after_connecting(user=user),
            )
            done = _("Disconnected.") if leaves else sentences(*steps)
            page.say(done if edits else _("Nothing to change."))

        label = _("Disconnect") if leaves else _("Connect")
        lines = [line for edit in edits for line in wiring.described(edit)]
        notices = wiring.wrapper_notices(deck, name, user=user)
        lines += await page.work(_("Reading"), partial(list, notices))
        await page.open(
            Dialog(f"{label} {deck.agents.get(name).title}", lines, [Choice(YES, label, write)])
        )

    names = sorted(registry.with_hooks(), key=lambda name: name != deck.agents.used_here().name)
    room = max(cells(deck.agents.get(name).title) for name in names)
    options = [
        Option(
            [(padded(deck.agents.get(name).title, room), ""), (f"  {reach}", "dim")],
            partial(show, name, user=user),
            _("connected") if deck.agents.get(name).is_connected(user=user) else "",
        )
        for name in names
        for user, reach in ((False, _("this project")), (True, _("every project")))
    ]
    await page.open(Picker(_("Connect an agent"), options))


async def attach(page: MainPage) -> None:
    if (old := await page.work(_("Reading"), page.deck.projects.former_folder)) is None:
        raise MemdeckError(_("No project that has gone looks like this one."))

    async def carry() -> None:
        await page.work(_("Writing"), lambda: page.deck.projects.attach(old))
        await saving.catch_up(page)
        page.say(_("Carried over from {path}.", path=old))

    question = _("Carry over the history, proposals and archive of {path}?", path=old)
    choice = Choice(YES, _("Carry over"), carry)
    await page.open(Dialog(_("Renamed project"), [[(question, "")]], [choice]))


async def theme(page: MainPage) -> None:
    def choose(name: str) -> None:
        page.shell.use_theme(name)
        page.deck.setup.save_setting("theme", name)

    names = sorted(
        page.app.available_themes, key=lambda name: (name not in ("dark", "light"), name)
    )
    options = [
        Option([(name, "")], partial(choose, name), "●" if name == page.app.theme else "")
        for name in names
    ]
    await page.open(Picker(_("Choose a theme"), options))


async def settle(page: MainPage) -> None:
    async def choose(option: str, value: str) -> None:
        await page.work(_("Writing"), lambda: page.deck.setup.save_setting(option, value))
        page.app.exit(page.deck.project)  # Settings are read when a project is opened.

    options = [
        Option(
            [(f"{option} = {value}", "")],
            partial(choose, option, value),
            "●" if value == page.deck.settings.options.get(option) else "",
        )
        for option in registry.options()
        for value in reversed(registry.choices(option))
    ]
    await page.open(Picker(_("Choose an agent's loading rules"), options))
