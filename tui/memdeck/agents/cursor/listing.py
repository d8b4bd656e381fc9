"""Cursor's skills and subagents, as its documentation describes them."""

from collections.abc import Iterator

from memdeck.agents.cursor.agent import CursorEditor
from memdeck.agents.listing import Listing, Place
from memdeck.agents.load import Listed
from memdeck.store.document import Role, Scope


class CursorListing(Listing):
    skill_depth = 6
    required = ("description",)
    required_of_subagent = ()

    def __init__(self, agent: CursorEditor) -> None:
        super().__init__(agent)
        self._site = agent.site

    def find_places(self) -> Iterator[Place]:
        for scope, base in ((Scope.PROJECT, self._site.project), (Scope.GLOBAL, self._site.home)):
            yield self.place(base / ".cursor/skills", Role.SKILL, scope)
            for name in (".agents", ".claude", ".codex"):
                yield self.place(base / name / "skills", Role.SKILL, scope, borrowed=True)
            yield self.place(base / ".cursor/agents", Role.SUBAGENT, scope)

    def line(self, item: Listed) -> str:
        return f"- {item.name}: {item.description}"


LISTING = CursorListing
