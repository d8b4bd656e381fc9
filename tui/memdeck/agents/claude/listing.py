"""Claude Code's skills, commands and subagents, and those of its plugins."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from memdeck.agents.claude.agent import Claude
from memdeck.agents.descriptions import one_line
from memdeck.agents.listing import Listing, ListingFolder
from memdeck.agents.listing_text import first_line, frontmatter
from memdeck.agents.load import Fate, Listed, Load, Meter, Unit, Verdict
from memdeck.agents.settings import positive, strings, value_at
from memdeck.agents.switches import Switch
from memdeck.base.i18n import _
from memdeck.store import git
from memdeck.store.document import Role, Scope
from memdeck.store.snapshot import Snapshot
from memdeck.text.encoding import utf16_length

_FOLDERS = {Role.SKILL: "skills", Role.COMMAND: "commands", Role.SUBAGENT: "agents"}
# Its own skills share the budget, and always keep their descriptions.
_BUILT_IN_CHARS = 6_450
# A model's window in characters, as Claude Code reckons it: tokens times characters a token.
_WINDOW, _OLD_WINDOW, _OLD_LONG_WINDOW = 1_000_000 * 3, 200_000 * 4, 1_000_000 * 4
_OLD_MODEL = re.compile(r"claude-(?:[a-z]+-)?[34]\b")
_FIRST_LINE_CHARS = 100


class ClaudeListing(Listing):
    required = ()
    description_chars = 1536
    knows_paths = True

    def __init__(self, agent: Claude) -> None:
        super().__init__(agent)
        self._site, self._home = agent.site, agent.home
        self._account_file, self._chats = agent.account_file, agent.transcripts()
        self._repository = git.main_worktree(agent.site.project) or agent.root
        own = agent.site.project / ".claude"
        self._user = self.settings_file(agent.home / "settings.json", Scope.GLOBAL)
        self._shared = self.settings_file(own / "settings.json", Scope.PROJECT)
        self._local = self.settings_file(own / "settings.local.json", Scope.PROJECT)
        self._layers = (self._local, self._shared, self._user)

    def find_folders(self) -> Iterator[ListingFolder]:
        site, root = self._site, self.agent.root
        top = site.nearest(".git") or site.home
        folders = site.down_from(top)[::-1] or [site.project]
        for role, name in _FOLDERS.items():
            project = [folder / ".claude" / name for folder in folders]
            # A worktree without such a folder of its own uses that of the main checkout.
            if self._repository not in folders and not os.path.isdir(root / ".claude" / name):
                project.append(self._repository / ".claude" / name)
            declared = [self.folder(folder, role, Scope.PROJECT) for folder in project]
            user = self.folder(self._home / name, role, Scope.GLOBAL)
            yield from [*declared, user] if role is Role.SUBAGENT else [user, *declared]
        for plugin, folder in self.plugins().items():
            manifest = self.agent.read_settings(folder / ".claude-plugin/plugin.json")
            for role, name in _FOLDERS.items():
                for written in dict.fromkeys([name, *strings(manifest.get(name))]):
                    path = Path(os.path.normpath(folder / written))
                    if path.is_relative_to(folder):
                        yield self.folder(path, role, Scope.GLOBAL, plugin=plugin)

    def plugins(self) -> dict[str, Path]:
        """Map each plugin that is installed here, and that the settings name, to its folder."""
        installed = self.agent.read_settings(self._home / "plugins/installed_plugins.json")
        named = (self.settings(layer).get("enabledPlugins") for layer in self._layers)
        here = (None, str(self._site.project), str(self._repository))
        found = {}
        for plugin in (name for table in named if isinstance(table, dict) for name in table):
            installs = value_at(installed, "plugins", plugin)
            for install in installs if isinstance(installs, list) else [installs]:
                paths = strings(value_at(install, "installPath"))
                if paths and value_at(install, "projectPath") in here:
                    found[plugin] = Path(paths[0])
        return found

    def name_of(self, item: Listed) -> str:
        name = super().name_of(item) if item.kind is Role.SUBAGENT else item.name
        return f"{item.plugin.partition('@')[0]}:{name}" if item.plugin else name

    def description_of(self, item: Listed) -> str:
        fields = frontmatter(item)
        description = fields.text("description")
        if item.kind is Role.SUBAGENT:
            return description.replace("\\n", "\n")
        if not description and len(description := first_line(item)) > _FIRST_LINE_CHARS:
            description = description[: _FIRST_LINE_CHARS - 3] + "..."
        whole = one_line(" - ".join(filter(None, [description, fields.text("when_to_use")])))
        return whole.replace("<", "&lt;").replace(">", "&gt;")

    def line(self, item: Listed) -> str:
        fields = frontmatter(item)
        if item.kind is Role.SUBAGENT:
            tools = fields.text("tools") or "All tools"
            if not fields.text("tools") and (banned := fields.text("disallowedTools")):
                tools += f" except {banned}"
            return f"- {item.name}: {item.description} (Tools: {tools})"
        label, title = item.name, fields.text("name")
        if item.kind is Role.SKILL and not item.plugin and title not in ("", label):
            label += f" ({title})"
        return f"- {label}: {item.description}" if item.description else f"- {label}"

    def switches(self, item: Listed) -> Iterator[Switch]:
        for file in self.nearest_first(self._layers, item):
            if item.plugin:
                yield Switch(file, ("enabledPlugins", item.plugin), False, on=True)
            elif item.kind is Role.SUBAGENT:
                for tool in ("Agent", "Task"):
                    yield Switch(file, ("permissions", "deny"), f"{tool}({item.name})", True)
            else:
                for value in ("off", "user-invocable-only", "name-only"):
                    yield Switch(file, ("skillOverrides", item.name), value)

    def switched_off(self, item: Listed, snapshot: Snapshot | None = None) -> Iterator[Switch]:
        """Yield the switches that are off. The nearest settings decide, but any denial counts."""
        for switch in super().switched_off(item, snapshot):
            if switch.in_list or self._setting(snapshot, *switch.keys) == switch.off:
                yield switch

    def exclusion(self, item: Listed, snapshot: Snapshot) -> Verdict | None:
        verdict = super().exclusion(item, snapshot)
        is_off = verdict is not None and verdict.fate is Fate.INACTIVE
        return None if is_off and self._is_name_only(item, snapshot) else verdict

    def fit(self, items: list[Listed], snapshot: Snapshot) -> tuple[list[Listed], Meter | None]:
        subagents = [item for item in items if item.kind is Role.SUBAGENT]
        subagents.sort(key=lambda item: item.name.lower())
        by_choice = Verdict(Fate.INACTIVE, _("the setting skillOverrides lists only its name"))
        skills = [
            self.sent(item, "", by_choice) if self._is_name_only(item, snapshot) else item
            for item in items
            if item.kind is not Role.SUBAGENT
        ]
        if not skills:
            return subagents, None
        limit, note = self._budget()
        wanted = _size(skills)
        if wanted > limit:
            skills = self._within(skills, limit)
        return [*subagents, *skills], self.meter(skills, wanted, limit, Unit.CHARS, note)

    def added_to(self, load: Load, snapshot: Snapshot) -> Load:
        """Add the listing, also to the meters of `MEMORY.md`, which count the whole prompt."""
        whole = super().added_to(load, snapshot)
        meters = [
            meter._replace(text=whole.full)
            if meter in load.meters and not meter.on_demand
            else meter
            for meter in whole.meters
        ]
        return whole._replace(meters=meters)

    def _within(self, skills: list[Listed], limit: int) -> list[Listed]:
        """Keep every name, and give the room that is left to the most used skills."""
        kept = [self.name_only(item, limit, Unit.CHARS) for item in skills]
        room, uses = limit - _size(kept), self._uses()
        for at in sorted(range(len(skills)), key=lambda at: -uses.get(skills[at].name, 0)):
            more = utf16_length(skills[at].text) - utf16_length(kept[at].text)
            if more <= room:
                kept[at], room = skills[at], room - more
        return kept

    def _uses(self) -> dict[str, int]:
        """Count each skill's uses. Its file is large, so it is read only past the budget."""
        usage = self.agent.read_settings(self._account_file).get("skillUsage")
        records = usage.items() if isinstance(usage, dict) else ()
        return {name: positive(value_at(record, "usageCount"), 0) for name, record in records}

    def _budget(self) -> tuple[int, str]:
        """Return the characters that the listing may take, and a note on the model."""
        chosen = self._variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")
        if chosen.isdecimal() and len(chosen) < 10 and int(chosen):
            return int(chosen), ""
        model, note = self._model
        window = _WINDOW
        if _OLD_MODEL.search(model):
            window = _OLD_LONG_WINDOW if "[1m]" in model else _OLD_WINDOW
        fraction = self._setting(None, "skillListingBudgetFraction")
        if not (isinstance(fraction, int | float) and 0 < fraction <= 1):
            fraction = 0.01
        return max(1, round(window * fraction)), note

    @cached_property
    def _model(self) -> tuple[str, str]:
        """The model's name, and a note unless the settings give it."""
        chosen = self._variable("ANTHROPIC_MODEL") or str(self._setting(None, "model") or "")
        if "claude-" in chosen:
            return chosen, ""
        # An alias such as `sonnet[1m]` has no version, which a chat with that model supplies.
        alias, bracket, option = chosen.removeprefix("default").partition("[")
        latest = self._chats.latest_model(self._site.project)
        if latest and alias in latest:
            return latest + bracket + option, _("model of the latest chat")
        return chosen, "" if alias else _("default model assumed")

    def _is_name_only(self, item: Listed, snapshot: Snapshot) -> bool:
        return any(switch.off == "name-only" for switch in self.switched_off(item, snapshot))

    def _variable(self, name: str) -> str:
        return str(self._setting(None, "env", name) or os.environ.get(name, ""))

    def _setting(self, snapshot: Snapshot | None, *keys: str) -> Any:
        values = (value_at(self.settings(layer, snapshot), *keys) for layer in self._layers)
        return next((value for value in values if value is not None), None)


def _size(skills: Sequence[Listed]) -> int:
    return _BUILT_IN_CHARS + sum(utf16_length(item.text) + 1 for item in skills)


LISTING = ClaudeListing
