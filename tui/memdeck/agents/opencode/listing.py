"""OpenCode's skills and subagents. It has no budget for them, and sends no commands."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from memdeck.agents.listing import Listing, ListingFolder
from memdeck.agents.listing_text import frontmatter, skill_element
from memdeck.agents.load import Fate, Listed, Verdict
from memdeck.agents.opencode.agent import OpenCode, is_set
from memdeck.agents.settings import value_at
from memdeck.agents.switches import Switch
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope
from memdeck.store.snapshot import Snapshot

_OWN = {"skills": Role.SKILL, "skill": Role.SKILL, "agents": Role.SUBAGENT, "agent": Role.SUBAGENT}
_PERMISSIONS = {Role.SKILL: "skill", Role.SUBAGENT: "task"}


class OpenCodeListing(Listing):
    skill_depth = 6
    required_of_subagent = ("description",)
    knows_manual = False

    def __init__(self, agent: OpenCode) -> None:
        super().__init__(agent)
        self._opencode = agent
        self._files = []
        for scope, folder in ((Scope.PROJECT, agent.site.project), (Scope.GLOBAL, agent.home)):
            commented = agent.depends_on(folder / "opencode.jsonc")
            path = commented if os.path.exists(commented) else folder / "opencode.json"
            self._files.append(self.settings_file(path, scope))

    def find_folders(self) -> Iterator[ListingFolder]:
        site = self._opencode.site
        folders = site.down_from(site.nearest(".git") or site.ancestors()[-1])[::-1]
        own = [(folder / ".opencode", Scope.PROJECT) for folder in folders]
        for folder, scope in [*own, (self._opencode.home, Scope.GLOBAL)]:
            for name, role in _OWN.items():
                yield self.folder(folder / name, role, scope)
        if is_set("OPENCODE_DISABLE_EXTERNAL_SKILLS"):
            return
        names = [".agents"] if is_set("OPENCODE_DISABLE_CLAUDE_CODE") else [".agents", ".claude"]
        for folder in [*folders, site.home]:
            scope = Scope.GLOBAL if folder == site.home else Scope.PROJECT
            for name in names:
                yield self.folder(folder / name / "skills", Role.SKILL, scope, borrowed=True)

    def line(self, item: Listed) -> str:
        if item.kind is Role.SUBAGENT:
            return f"- {item.name}: {item.description}"
        return skill_element(item, str(item.source.path), indent="  ")

    def switches(self, item: Listed) -> Iterator[Switch]:
        for file in self.nearest_first(self._files, item):
            yield Switch(file, ("permission", _PERMISSIONS[item.kind], item.name), "deny")

    def exclusion(self, item: Listed, snapshot: Snapshot) -> Verdict | None:
        if verdict := super().exclusion(item, snapshot):
            return verdict
        if item.kind is Role.SUBAGENT and frontmatter(item).get("mode") == "primary":
            return Verdict(Fate.ON_DEMAND, _("only a person can invoke it"))
        for file in self._files:
            rules = value_at(self.settings(file, snapshot), "permission", _PERMISSIONS[item.kind])
            if action := _last_match(rules, item.name):
                reason = _("it is switched off in {file}", file=file.name)
                return Verdict(Fate.INACTIVE, reason) if action == "deny" else None
        return None


def _last_match(rules: object, name: str) -> object:
    """Return what a permission says of a name. It is one word, or a table of patterns."""
    if not isinstance(rules, dict):
        return rules
    return next((rules[pattern] for pattern in reversed(rules) if fnmatchcase(name, pattern)), None)


LISTING = OpenCodeListing
