"""Switching a skill, a command or a subagent off or on, in each agent's own way."""

from collections.abc import Collection, Iterator

from memdeck.agents.descriptions import MANUAL, with_field
from memdeck.agents.listing_text import frontmatter
from memdeck.agents.load import Listed
from memdeck.agents.switches import Switch
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Role, Source
from memdeck.store.plan import Action, Plan, Rewrite
from memdeck.store.reading import read
from memdeck.text.refusals import cannot_read


def plan_switch(
    workspace: Workspace, sources: Collection[Source], *, on: bool, agent: str | None = None
) -> Plan:
    """Return the plan that switches these files for one agent, or for each that reads them."""
    view = workspace.refresh()
    documents = {view.snapshot[source] for source in sources}
    switches: list[Switch] = []
    rewrites: dict[Source, Rewrite] = {}
    lacking = []
    for name, load in view.loads.items():
        listing = workspace.agent(name).listing
        if listing is None or agent not in (None, name):
            continue
        for item in (item for item in load.listed if item.document in documents):
            if own := list(listing.switches(item)):
                if on:
                    switches += listing.switched_off(item)
                elif item.is_wanted:
                    switches.append(own[0])
            elif listing.knows_manual and item.kind is not Role.SUBAGENT and not item.plugin:
                if rewrite := _in_frontmatter(item, on=on):
                    rewrites[item.document.source] = rewrite
            elif item.is_wanted and not on:
                lacking.append(load.title)
    intents = (*_in_settings(workspace, switches, on=on), *rewrites.values())
    if intents:
        return Plan(Action.SWITCH, intents)
    if lacking:
        raise MemdeckError(_("memdeck knows no way to switch it off in {agent}.", agent=lacking[0]))
    raise MemdeckError(_("No setting switches it off.") if on else _("No agent lists it now."))


def _in_frontmatter(item: Listed, *, on: bool) -> Rewrite | None:
    """Switch a skill by its own file, for an agent that has no setting for it."""
    document = item.document
    if on and frontmatter(item).get(MANUAL) is True:
        return Rewrite(document, with_field(document, MANUAL, None))
    if not on and item.is_wanted:
        return Rewrite(document, with_field(document, MANUAL, f"{MANUAL}: true"))
    return None


def _in_settings(workspace: Workspace, switches: list[Switch], *, on: bool) -> Iterator[Rewrite]:
    """Yield one change for each settings file."""
    for file in dict.fromkeys(switch.file for switch in switches):
        document = read(file, confined=workspace.confined)
        if document.error:
            raise cannot_read(file.name, document.error)
        yield Rewrite(document, _turned(document, [s for s in switches if s.file == file], on=on))


def _turned(document: Document, switches: list[Switch], *, on: bool) -> str:
    text = document.text
    try:
        for switch in switches:
            text = switch.turned(text, on=on)
    except ValueError as error:
        raise cannot_read(document.source.name, str(error)) from None
    return text
