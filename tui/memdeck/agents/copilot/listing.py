"""The skills and subagents of Copilot in VS Code, as its documentation describes them."""

from collections.abc import Iterator

from memdeck.agents.copilot.agent import Copilot
from memdeck.agents.listing import Listing, ListingFolder
from memdeck.agents.listing_text import skill_element
from memdeck.agents.load import Listed
from memdeck.store.document import Role, Scope


class CopilotListing(Listing):
    required_of_subagent = ("description",)

    def __init__(self, agent: Copilot) -> None:
        super().__init__(agent)
        self._copilot = agent

    def find_folders(self) -> Iterator[ListingFolder]:
        site = self._copilot.site
        levels = (
            (Scope.PROJECT, site.project / ".github", site.project),
            (Scope.GLOBAL, self._copilot.home, site.home),
        )
        # Copilot CLI reads its folders too, so none of them shows that this agent is in use.
        for scope, own, base in levels:
            for folder in (own, base / ".agents", base / ".claude"):
                yield self.folder(folder / "skills", Role.SKILL, scope, borrowed=True)
            yield self.folder(own / "agents", Role.SUBAGENT, scope, borrowed=True)

    def name_of(self, item: Listed) -> str:
        return super().name_of(item).removesuffix(".agent")

    def line(self, item: Listed) -> str:
        return skill_element(item, str(item.source.path))


LISTING = CopilotListing
