"""Codex's skills, which it lists with their paths."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memdeck.agents.codex.agent import Codex
from memdeck.agents.descriptions import one_line
from memdeck.agents.listing import Listing, ListingFolder
from memdeck.agents.listing_text import frontmatter, longest_that_fits
from memdeck.agents.load import Fate, Listed, Meter, Unit, Verdict
from memdeck.agents.settings import positive, read_settings, value_at
from memdeck.agents.switches import Switch
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope
from memdeck.store.reading import below, listing, modified, real_path
from memdeck.store.snapshot import Snapshot

_WINDOW_TOKENS = 272_000
# Its limit is in tokens, but it counts them from the bytes. So the meter shows bytes.
_TOKEN_BYTES = 4
# Its own skills share the budget. These are the lengths of each one's description and the rest.
_BUILT_IN = ((570, 41), (624, 47), (106, 51), (225, 55))


class CodexListing(Listing):
    skill_depth = 6
    required = ("description",)
    description_chars = 1024
    ellipsis = "..."
    knows_manual = False
    shares_names = True

    def __init__(self, agent: Codex) -> None:
        super().__init__(agent)
        self._codex = agent
        self._config = self.settings_file(agent.home / "config.toml", Scope.GLOBAL)

    def find_folders(self) -> Iterator[ListingFolder]:
        agent = self._codex
        for folder in agent.folders:
            yield self.folder(folder / ".agents/skills", Role.SKILL, Scope.PROJECT, borrowed=True)
            yield self.folder(folder / ".codex/skills", Role.SKILL, Scope.PROJECT)
        shared = agent.site.home / ".agents/skills"
        yield self.folder(shared, Role.SKILL, Scope.GLOBAL, borrowed=True)
        yield self.folder(agent.home / "skills", Role.SKILL, Scope.GLOBAL)
        plugins = self.settings(self._config).get("plugins")
        if isinstance(plugins, dict) and agent.setting("features", "plugins") is not False:
            for plugin in plugins:
                name, _at, market = plugin.partition("@")
                cache = agent.depends_on(agent.home / "plugins/cache" / market / name)
                if newest := max(listing(cache), key=modified, default=None):
                    yield self.folder(
                        Path(newest, "skills"), Role.SKILL, Scope.GLOBAL, plugin=plugin
                    )

    def name_of(self, item: Listed) -> str:
        name = super().name_of(item)
        return f"{item.plugin.partition('@')[0]}:{name}" if item.plugin else name

    def description_of(self, item: Listed) -> str:
        return one_line(frontmatter(item).text("description"))

    def line(self, item: Listed) -> str:
        # Each folder of skills has a short name. Its number depends on folders that do not matter.
        file = f"(file: r1/{below(item.source.path, item.folder)})"
        return " ".join(filter(None, [f"- {item.name}:", item.description, file]))

    def switches(self, item: Listed) -> Iterator[Switch]:
        if item.plugin:
            yield Switch(self._config, ("plugins", item.plugin, "enabled"), False, on=True)
        names = [{"path": str(path)} for path in (real_path(item.source.path), item.source.path)]
        for name in [*names, {"name": item.name}]:
            yield Switch(self._config, ("skills", "config"), name | {"enabled": False}, True)

    def exclusion(self, item: Listed, snapshot: Snapshot) -> Verdict | None:
        if item.document.codec.bom:
            return Verdict(Fate.IGNORED, _("a byte order mark hides its frontmatter"))
        if verdict := super().exclusion(item, snapshot):
            return verdict
        if self._codex.setting("skills", "include_instructions") is False:
            return Verdict(Fate.INACTIVE, _("the setting skills.include_instructions is off"))
        with suppress(ValueError):
            file = self._codex.depends_on(item.source.path.parent / "agents/openai.yaml")
            if value_at(read_settings(file), "policy", "allow_implicit_invocation") is False:
                return Verdict(Fate.ON_DEMAND, _("only a person can invoke it"))
        return None

    def fit(self, items: list[Listed], snapshot: Snapshot) -> tuple[list[Listed], Meter | None]:
        """Cut all descriptions to one length, and then leave out the last skills."""
        items = sorted(items, key=lambda item: (item.source.scope is Scope.GLOBAL, item.name))
        setting = self._codex.setting
        window = positive(setting("model_context_window"), _WINDOW_TOKENS)
        tokens = positive(setting("skills", "max_context_tokens"), max(1, window // 50))
        limit = tokens * _TOKEN_BYTES
        longest = self.description_chars
        if setting("features", "omit_skill_descriptions") is not False:
            unsent = Verdict(Fate.ON_DEMAND, _("Codex lists only its name and path"))
            items, longest = [self.sent(item, "", unsent) for item in items], 0
        wanted = self._size(items, longest)
        if wanted > limit:
            items = self._within(items, limit, longest)
        return items, self.meter(items, wanted, limit, Unit.BYTES)

    def _within(self, items: list[Listed], limit: int, longest: int) -> list[Listed]:
        kept = longest_that_fits(longest, lambda chars: self._size(items, chars) <= limit)
        count = longest_that_fits(len(items), lambda n: self._size(items[:n], 0) <= limit)
        items = self.cut_evenly(items, kept, limit, Unit.BYTES)
        return [*items[:count], *(self.dropped(item, limit, Unit.BYTES) for item in items[count:])]

    def _size(self, items: Sequence[Listed], chars: int) -> int:
        """Return the bytes in whole tokens for each line, with each description cut to `chars`."""
        lines = (self.line(item._replace(description=item.description[:chars])) for item in items)
        sizes = [len(line.encode(errors="replace")) for line in lines]
        sizes += (min(description, chars) + rest for description, rest in _BUILT_IN)
        return _TOKEN_BYTES * sum(size // _TOKEN_BYTES + 1 for size in sizes)


LISTING = CodexListing
