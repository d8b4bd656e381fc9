"""Copilot CLI's skills, commands and subagents, and those of its plugins."""

from collections.abc import Iterator
from pathlib import Path

from memdeck.agents.copilot_cli.agent import CopilotCli
from memdeck.agents.descriptions import one_line
from memdeck.agents.listing import Listing, ListingFolder
from memdeck.agents.listing_text import frontmatter, longest_that_fits, skill_element, xml_escaped
from memdeck.agents.load import Fate, Listed, Meter, Unit, Verdict
from memdeck.agents.settings import split_frontmatter
from memdeck.agents.switches import Switch
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope
from memdeck.store.reading import listing
from memdeck.store.snapshot import Snapshot

_CHARS = 15_000
_LONGEST_DESCRIPTION = 1024
_IN_A_PROJECT = {
    ".github/skills": Role.SKILL,
    ".agents/skills": Role.SKILL,
    ".claude/skills": Role.SKILL,
    ".github/agents": Role.SUBAGENT,
    ".claude/agents": Role.SUBAGENT,
}
_IN_A_HOME = {"skills": Role.SKILL, "agents": Role.SUBAGENT}


class CopilotCliListing(Listing):
    skill_depth = 6
    required = ()
    required_of_subagent = ("description",)

    def __init__(self, agent: CopilotCli) -> None:
        super().__init__(agent)
        self._copilot = agent
        self._file = self.settings_file(agent.home / "settings.json", Scope.GLOBAL)

    def find_folders(self) -> Iterator[ListingFolder]:
        agent = self._copilot
        folders = agent.site.down_from(agent.root)[::-1]
        for folder in folders:
            for name, role in _IN_A_PROJECT.items():
                borrowed = not name.startswith(".github")
                yield self.folder(folder / name, role, Scope.PROJECT, borrowed=borrowed)
        for name, role in _IN_A_HOME.items():
            yield self.folder(agent.home / name, role, Scope.GLOBAL)
        shared = agent.site.home / ".agents/skills"
        yield self.folder(shared, Role.SKILL, Scope.GLOBAL, borrowed=True)
        for market in listing(agent.depends_on(agent.home / "installed-plugins")):
            for plugin in listing(agent.depends_on(Path(market))):
                for name, role in _IN_A_HOME.items():
                    yield self.folder(Path(plugin, name), role, Scope.GLOBAL, plugin=plugin.name)
        for folder in folders:
            commands = folder / ".claude/commands"
            yield self.folder(commands, Role.COMMAND, Scope.PROJECT, borrowed=True)

    def name_of(self, item: Listed) -> str:
        return super().name_of(item).removesuffix(".agent")

    def description_of(self, item: Listed) -> str:
        body = one_line(split_frontmatter(item.document.text)[1])
        return frontmatter(item).text("description") or body[:_LONGEST_DESCRIPTION]

    def line(self, item: Listed) -> str:
        if item.kind is Role.SUBAGENT:
            return f"- **{item.name}**: {item.description}"
        if not item.description:
            return item.name
        level = "user" if item.source.scope is Scope.GLOBAL else "project"
        escaped = item._replace(description=xml_escaped(item.description))
        return skill_element(escaped, "plugin" if item.plugin else level)

    def switches(self, item: Listed) -> Iterator[Switch]:
        if item.kind is not Role.SUBAGENT:
            yield Switch(self._file, ("disabledSkills",), item.name, in_list=True)

    def exclusion(self, item: Listed, snapshot: Snapshot) -> Verdict | None:
        fields = frontmatter(item)
        if item.kind is not Role.SUBAGENT:
            if not fields.fields or not fields.is_valid:
                return Verdict(Fate.IGNORED, _("its frontmatter is missing, or is not valid YAML"))
            if len(fields.text("description")) > _LONGEST_DESCRIPTION:
                reason = _("Copilot CLI refuses a description of more than 1,024 characters")
                return Verdict(Fate.IGNORED, reason)
        return super().exclusion(item, snapshot)

    def fit(self, items: list[Listed], snapshot: Snapshot) -> tuple[list[Listed], Meter | None]:
        """Describe the first skills that fit, and only name the others."""
        subagents = [item for item in items if item.kind is Role.SUBAGENT]
        skills = [item for item in items if item.kind is not Role.SUBAGENT]
        if not skills:
            return subagents, None
        sizes = [len(item.text) + 1 for item in skills]
        count = longest_that_fits(len(skills), lambda count: sum(sizes[:count]) <= _CHARS)
        skills[count:] = (self.name_only(item, _CHARS, Unit.CHARS) for item in skills[count:])
        return [*skills, *subagents], self.meter(skills, sum(sizes), _CHARS, Unit.CHARS)


LISTING = CopilotCliListing
