"""Cursor's skills and subagents, as its documentation describes them."""

from collections.abc import Iterator

from memdeck.agents.cursor.agent import CursorEditor
from memdeck.agents.listing import Listing, ListingFolder
from memdeck.agents.load import Listed
from memdeck.store.document import Role, Scope


class CursorListing(Listing):
    skill_depth = 6
    required = ("description",)
    required_of_subagent = ()

    def __init__(self, agent: CursorEditor) -> None:
        super().__init__(agent)
        self._site = agent.site

    def find_folders(self) -> Iterator[ListingFolder]:
        for scope, base in ((Scope.PROJECT, self._site.project), (Scope.GLOBAL, self._site.home)):
            yield self.folder(base / ".cursor/skills", Role.SKILL, scope)
            for name in (".agents", ".claude", ".codex"):
                yield self.folder(base / name / "skills", Role.SKILL, scope, borrowed=True)
            yield self.folder(base / ".cursor/agents", Role.SUBAGENT, scope)

    def line(self, item: Listed) -> str:
        return f"- {item.name}: {item.description}"


LISTING = CursorListing
