"""Gemini CLI's skills and subagents, and those of its extensions. It has no budget for them."""

from collections.abc import Iterator

from memdeck.agents.gemini.agent import Gemini
from memdeck.agents.listing import Listing, ListingFolder
from memdeck.agents.listing_text import skill_element
from memdeck.agents.load import Fate, Listed, Verdict
from memdeck.agents.switches import Switch
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope
from memdeck.store.snapshot import Snapshot


class GeminiListing(Listing):
    knows_manual = False

    def __init__(self, agent: Gemini) -> None:
        super().__init__(agent)
        self._gemini = agent
        self._files = [
            self.settings_file(agent.site.project / ".gemini/settings.json", Scope.PROJECT),
            self.settings_file(agent.home / "settings.json", Scope.GLOBAL),
        ]

    def find_folders(self) -> Iterator[ListingFolder]:
        agent = self._gemini
        for scope, own in (
            (Scope.PROJECT, agent.site.project / ".gemini"),
            (Scope.GLOBAL, agent.home),
        ):
            yield self.folder(own.parent / ".agents/skills", Role.SKILL, scope, borrowed=True)
            yield self.folder(own / "skills", Role.SKILL, scope)
            yield self.folder(own / "agents", Role.SUBAGENT, scope)
        for folder in agent.extensions:
            for role, name in ((Role.SKILL, "skills"), (Role.SUBAGENT, "agents")):
                yield self.folder(folder / name, role, Scope.GLOBAL, plugin=folder.name)

    def line(self, item: Listed) -> str:
        if item.kind is Role.SUBAGENT:
            return f"- {item.name} -> {item.description}"
        return skill_element(item, str(item.source.path), indent="  ")

    def switches(self, item: Listed) -> Iterator[Switch]:
        for file in self.nearest_first(self._files, item):
            if item.kind is Role.SUBAGENT:
                yield Switch(file, ("agents", "overrides", item.name, "enabled"), False)
            else:
                yield Switch(file, ("skills", "disabled"), item.name, in_list=True)

    def exclusion(self, item: Listed, snapshot: Snapshot) -> Verdict | None:
        if (verdict := super().exclusion(item, snapshot)) or item.source.scope is Scope.GLOBAL:
            return verdict
        if not self._gemini.is_trusted:
            return Verdict(Fate.INACTIVE, _("Gemini CLI lists it only in a folder that you trust"))
        if item.kind is Role.SUBAGENT:
            return Verdict(Fate.ON_DEMAND, _("Gemini CLI lists it once you have approved it"))
        return None


LISTING = GeminiListing
