"""Hermes's skills. It looks for them only in its home, and lists the start of a description."""

import sys
from collections.abc import Iterator

from memdeck.agents.hermes.agent import Hermes
from memdeck.agents.listing import Listing, ListingFolder
from memdeck.agents.listing_text import frontmatter
from memdeck.agents.load import Fate, Listed, Verdict
from memdeck.agents.settings import strings, value_at
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope
from memdeck.store.snapshot import Snapshot

_SYSTEMS = {"darwin": "macos", "win32": "windows"}


class HermesListing(Listing):
    skill_depth = 6
    required = ()
    description_chars = 60
    ellipsis = "..."
    knows_manual = False

    def __init__(self, agent: Hermes) -> None:
        super().__init__(agent)
        self._home = agent.home
        # memdeck writes no YAML, so this file has no `Switch`.
        self._config = self.settings_file(agent.home / "config.yaml", Scope.GLOBAL)

    def find_folders(self) -> Iterator[ListingFolder]:
        yield self.folder(self._home / "skills", Role.SKILL, Scope.GLOBAL)

    def description_of(self, item: Listed) -> str:
        return frontmatter(item).text("description")

    def line(self, item: Listed) -> str:
        return f"    - {item.name}: {item.description}".removesuffix(": ")

    def exclusion(self, item: Listed, snapshot: Snapshot) -> Verdict | None:
        if item.name in strings(value_at(self.settings(self._config), "skills", "disabled")):
            return Verdict(Fate.INACTIVE, _("it is switched off in {file}", file=self._config.name))
        systems = strings(frontmatter(item).get("platforms"))
        if systems and _SYSTEMS.get(sys.platform, sys.platform) not in systems:
            return Verdict(Fate.INACTIVE, _("it is for another operating system"))
        return None


LISTING = HermesListing
