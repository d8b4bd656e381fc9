"""Qwen Code's skills, commands and subagents, and those of its extensions."""

from collections.abc import Iterator
from pathlib import Path

from memdeck.agents.listing import Listing, ListingFolder
from memdeck.agents.listing_text import frontmatter, xml_escaped
from memdeck.agents.load import Fate, Listed, Meter, Verdict
from memdeck.agents.qwen.agent import Qwen
from memdeck.agents.switches import Switch
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope
from memdeck.store.reading import listing
from memdeck.store.snapshot import Snapshot

_FOLDERS = {Role.SKILL: "skills", Role.COMMAND: "commands", Role.SUBAGENT: "agents"}
_SWITCHES = {Role.SKILL: ("skills", "disabled"), Role.COMMAND: ("slashCommands", "disabled")}
_SOFT_LIMIT = 8_000
_BUILT_IN_CHARS = 5_850


class QwenListing(Listing):
    knows_paths = True

    def __init__(self, agent: Qwen) -> None:
        super().__init__(agent)
        self._qwen = agent
        self._files = [
            self.settings_file(agent.site.project / ".qwen/settings.json", Scope.PROJECT),
            self.settings_file(agent.home / "settings.json", Scope.GLOBAL),
        ]

    def find_folders(self) -> Iterator[ListingFolder]:
        agent, site = self._qwen, self._qwen.site
        levels = (
            (Scope.PROJECT, site.project / ".qwen", site.project / ".agents"),
            (Scope.GLOBAL, agent.home, site.home / ".agents"),
        )
        for role, name in _FOLDERS.items():
            for scope, own, shared in levels:
                yield self.folder(own / name, role, scope)
                if role is Role.SKILL:
                    yield self.folder(shared / name, role, scope, borrowed=True)
            for extension in listing(agent.depends_on(agent.home / "extensions")):
                if extension.is_dir():
                    folder = Path(extension, name)
                    yield self.folder(folder, role, Scope.GLOBAL, plugin=extension.name)

    def name_of(self, item: Listed) -> str:
        name = super().name_of(item)
        return f"{item.plugin}:{name}" if item.plugin and item.kind is Role.SKILL else name

    def description_of(self, item: Listed) -> str:
        parts = (super().description_of(item), frontmatter(item).text("when_to_use"))
        return " — ".join(filter(None, parts))

    def line(self, item: Listed) -> str:
        if item.kind is Role.SUBAGENT:
            return f"- **{item.name}**: {item.description}"
        fields = {"name": item.name, "description": item.description}
        if item.kind is Role.SKILL:
            level = "user" if item.source.scope is Scope.GLOBAL else "project"
            fields["location"] = "extension" if item.plugin else level
            fields["description"] += f" ({fields['location']})"
        elif item.plugin:
            fields["description"] = f"[{item.plugin}] {item.description}"
        inner = "".join(f"<{tag}>\n{xml_escaped(text)}\n</{tag}>\n" for tag, text in fields.items())
        return f"<skill>\n{inner}</skill>"

    def switches(self, item: Listed) -> Iterator[Switch]:
        if keys := _SWITCHES.get(item.kind):
            for file in self.nearest_first(self._files, item):
                yield Switch(file, keys, item.name, in_list=True)

    def fit(self, items: list[Listed], snapshot: Snapshot) -> tuple[list[Listed], Meter | None]:
        """Past its limit every skill stays, with a shorter description. So there is no meter."""
        size = sum(len(item.text) for item in items if item.kind is Role.SKILL)
        if _BUILT_IN_CHARS + size <= _SOFT_LIMIT:
            return items, None
        return [self._shortened(item) if item.kind is Role.SKILL else item for item in items], None

    def _shortened(self, item: Listed) -> Listed:
        first, _break, rest = frontmatter(item).text("description").partition("\n")
        reason = _("past 8,000 characters of skills, Qwen Code keeps a description's first line")
        return self.sent(item, first, Verdict(Fate.SHORTENED, reason) if rest else item.verdict)


LISTING = QwenListing
