"""The skills, commands and subagents whose descriptions an agent sends in every chat."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from memdeck.agents.descriptions import DESCRIBED, MANUAL, one_line
from memdeck.agents.listing_text import first_line, frontmatter
from memdeck.agents.load import (
    LOADED,
    Fate,
    LineWarning,
    Listed,
    Load,
    Meter,
    Part,
    Unit,
    Verdict,
    all_of,
    encoding_fault,
    unit_name,
)
from memdeck.agents.mistakes import Mistake, renaming
from memdeck.agents.prompt import frontmatter_warning
from memdeck.agents.settings import Table, parse_settings
from memdeck.agents.switches import SETTINGS, Switch
from memdeck.base.i18n import _, later
from memdeck.store.document import Document, Format, Role, Scope, Source
from memdeck.store.reading import below
from memdeck.store.shelf import SKILL_FILE, Shelf, SkillShelf
from memdeck.store.snapshot import Snapshot

METER = "skills"
_FROM_A_PLUGIN = later("it belongs to a plugin, whose next update would undo the change")


class Owner(Protocol):
    """What a listing needs of its agent."""

    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def root(self) -> Path: ...

    def source(
        self, path: Path, scope: Scope, role: Role, form: Format = ..., **traits: Any
    ) -> Source: ...

    def read_settings(self, path: Path) -> Table: ...


class ListingFolder(NamedTuple):
    """A folder of skills, commands or subagents."""

    shelf: Shelf
    plugin: str = ""


class Listing(ABC):
    """One agent's rule for listing. A subclass overrides the steps in which its agent differs."""

    skill_depth: ClassVar[int] = 1
    """How many folders may stand between a folder of skills and a `SKILL.md`."""
    required: ClassVar[tuple[str, ...]] = ("name", "description")
    """The fields without which a skill is not listed."""
    required_of_subagent: ClassVar[tuple[str, ...]] = ("name", "description")
    description_chars: ClassVar[int] = 0
    """If set, the length at which a description is cut."""
    ellipsis: ClassVar[str] = "…"
    knows_manual: ClassVar[bool] = True
    """Whether `disable-model-invocation` keeps a skill from the model."""
    knows_paths: ClassVar[bool] = False
    """Whether `paths` holds a skill back until a file that matches is read."""
    shares_names: ClassVar[bool] = False
    """Whether several skills of one name are all listed."""

    def __init__(self, agent: Owner) -> None:
        self.agent = agent
        self.settings_sources: dict[Path, Source] = {}
        """The settings files that hold its switches."""
        self._settings: dict[Path, Table] = {}

    # What an agent declares

    @abstractmethod
    def find_folders(self) -> Iterable[ListingFolder]:
        """Return its folders. Of two files with one name, the earlier is listed."""

    @abstractmethod
    def line(self, item: Listed) -> str:
        """Return what is sent for one item."""

    def name_of(self, item: Listed) -> str:
        """Return the name by which the model knows an item. It arrives named after its path."""
        name = frontmatter(item).text("name") if item.kind is not Role.COMMAND else ""
        return name or item.name

    def description_of(self, item: Listed) -> str:
        """Return the text that describes an item, before any limit."""
        return frontmatter(item).text("description") or first_line(item)

    def switches(self, item: Listed) -> Iterable[Switch]:
        """Return each setting that would switch an item off. memdeck writes the first."""
        return ()

    def exclusion(self, item: Listed, snapshot: Snapshot) -> Verdict | None:
        """Return why an item is not listed, if its own file or a setting says so."""
        fields = frontmatter(item)
        if item.kind is Role.SUBAGENT and self.required_of_subagent and not fields.fields:
            # People keep their subagents' reference pages in the same folder.
            return Verdict(Fate.ON_DEMAND, _("it has no frontmatter, so it is an ordinary page"))
        required = {Role.SKILL: self.required, Role.SUBAGENT: self.required_of_subagent}
        if missing := [key for key in required.get(item.kind, ()) if not fields.text(key)]:
            return Verdict(Fate.IGNORED, _("its frontmatter has no {key}", key=missing[0]))
        if switch := next(self.switched_off(item, snapshot), None):
            return Verdict(Fate.INACTIVE, _("it is switched off in {file}", file=switch.file.name))
        if item.kind is Role.SUBAGENT:
            return None
        if self.knows_manual and fields.get(MANUAL) is True:
            return Verdict(Fate.ON_DEMAND, _("only a person can invoke it"))
        if self.knows_paths and (paths := fields.text("paths")) and paths != "**":
            reason = _("it is listed once a file that matches {paths} is read", paths=paths)
            return Verdict(Fate.ON_DEMAND, reason)
        return None

    def fit(self, items: list[Listed], snapshot: Snapshot) -> tuple[list[Listed], Meter | None]:
        """Return the listed items as the agent's budget leaves them, and its meter if any."""
        return items, None

    # For declaring it

    def folder(
        self, folder: Path, role: Role, scope: Scope, *, plugin: str = "", borrowed: bool = False
    ) -> ListingFolder:
        """Declare a folder of one kind of file."""
        traits = self._traits(folder, scope)
        traits["borrowed"] = borrowed
        if plugin:
            traits["refusal"] = _FROM_A_PLUGIN
        describe = partial(self.agent.source, scope=scope, role=role, form=DESCRIBED, **traits)
        if role is Role.SKILL:
            return ListingFolder(SkillShelf(folder, describe), plugin)
        return ListingFolder(Shelf(folder, describe, depth=4), plugin)

    def settings_file(self, path: Path, scope: Scope) -> Source:
        """Declare a settings file that holds switches, and return its source."""
        traits = self._traits(path, scope)
        source = self.agent.source(path, scope, Role.SETTINGS, SETTINGS, **traits)
        self._settings[path] = self.agent.read_settings(path)
        return self.settings_sources.setdefault(path, source)

    def settings(self, file: Source, snapshot: Snapshot | None = None) -> Table:
        """Return a settings file's content. Only the snapshot of a preview holds its own."""
        if snapshot is not None and (document := snapshot.by_path.get(file.path)):
            try:
                return parse_settings(document.text, file.path.suffix)
            except ValueError:
                return {}
        return self._settings[file.path]

    def nearest_first(self, files: Sequence[Source], item: Listed) -> list[Source]:
        """Sort settings files, so that a Global item is switched off for every project."""
        return sorted(files, key=lambda file: file.scope is not item.source.scope)

    def sent(self, item: Listed, description: str, verdict: Verdict) -> Listed:
        """Return an item as it is sent with this description."""
        item = item._replace(description=description, verdict=verdict)
        return item._replace(text=self.line(item))

    def cut_evenly(
        self, items: Sequence[Listed], chars: int, limit: int, unit: Unit
    ) -> list[Listed]:
        """Cut each description to `chars`, because the listing exceeds a limit."""
        if not chars:
            return [self.name_only(item, limit, unit) for item in items]
        reason = _(
            "{agent} lists {limit} {unit} of skills, so it cuts descriptions at {chars} characters",
            chars=f"{chars:,}",
            **self._facts(limit, unit),
        )
        cut = Verdict(Fate.SHORTENED, reason)
        return [
            self.sent(item, item.description[:chars], cut)
            if len(item.description) > chars
            else item
            for item in items
        ]

    def name_only(self, item: Listed, limit: int, unit: Unit) -> Listed:
        """Drop an item's description, because the listing exceeds a limit."""
        reason = _(
            "{agent} lists {limit} {unit} of skills, so only its name is sent",
            **self._facts(limit, unit),
        )
        return self.sent(item, "", Verdict(Fate.LEFT_OUT, reason)) if item.description else item

    def dropped(self, item: Listed, limit: int, unit: Unit) -> Listed:
        """Drop a whole item, because the listing exceeds a limit."""
        reason = _(
            "{agent} lists {limit} {unit} of skills, and has no room for this one",
            **self._facts(limit, unit),
        )
        return item._replace(description="", text="", verdict=Verdict(Fate.LEFT_OUT, reason))

    def _facts(self, limit: int, unit: Unit) -> dict[str, str]:
        return {"agent": self.agent.title, "limit": f"{limit:,}", "unit": unit_name(unit)}

    def meter(
        self, items: Sequence[Listed], wanted: int, limit: int, unit: Unit, note: str = ""
    ) -> Meter:
        """Return the meter of a budget. `wanted` is what the listing needs if nothing is lost."""
        return Meter(
            self.agent.name,
            METER,
            wanted,
            limit,
            unit,
            "\n".join(item.text for item in items if item.text),
            [item.document for item in items],
            left_out=sum(item.verdict.fate is Fate.LEFT_OUT for item in items),
            note=note,
        )

    def _traits(self, path: Path, scope: Scope) -> dict[str, Any]:
        """Return a source's traits. A cloned file's links must stay inside its repository."""
        if scope is not Scope.GLOBAL and below(path, self.agent.root):
            return {"private": False, "boundary": self.agent.root}
        return {}

    # What follows from it

    @cached_property
    def folders(self) -> list[ListingFolder]:
        """Its folders, each once. In the home folder, a project's folder is the user's own."""
        by_path: dict[Path, ListingFolder] = {}
        for folder in self.find_folders():
            shelf = folder.shelf
            if shelf.folder not in by_path or shelf.source("").scope is Scope.GLOBAL:
                by_path[shelf.folder] = folder
        return list(by_path.values())

    def switched_off(self, item: Listed, snapshot: Snapshot | None = None) -> Iterator[Switch]:
        """Yield the switches that are off for an item."""
        for switch in self.switches(item):
            if switch.is_off(self.settings(switch.file, snapshot)):
                yield switch

    def added_to(self, load: Load, snapshot: Snapshot) -> Load:
        """Return a load with the listing after its other parts."""
        found = self._judged(snapshot)
        if not found:
            return load
        shown = [item for item in found if item.text]
        fitted, meter = self.fit(shown, snapshot) if shown else ([], None)
        items = [*fitted, *(item for item in found if not item.text)]
        parts = [Part(item.source.path, item.text, "\n") for item in items if item.text]
        if parts:
            parts[0] = parts[0]._replace(separator="\n\n")
        verdicts = {item.document: all_of(item.document, *item.verdict) for item in items}
        return load._replace(
            parts=[*load.parts, *parts],
            # A file that is also imported is sent whole, whatever the listing does with it.
            verdicts={**verdicts, **load.verdicts},
            meters=[*load.meters, meter] if meter else load.meters,
            line_warnings=[*load.line_warnings, *_warnings(items)],
            listed=items,
        )

    def _judged(self, snapshot: Snapshot) -> list[Listed]:
        """Return every item with its verdict before the budget. Those that are listed have text."""
        items: dict[Document, Listed] = {}
        by_name: dict[tuple[bool, str], Listed] = {}
        for item in self._found(snapshot):
            if item.document in items:
                continue  # Two folders lead to one file.
            verdict = self._misplacement(item) or self.exclusion(item, snapshot)
            if not self.shares_names and (not verdict or verdict.fate is not Fate.IGNORED):
                first = by_name.setdefault((item.kind is Role.SUBAGENT, item.name), item)
                if first is not item and not verdict:
                    verdict = _hidden(item, first)
            items[item.document] = item._replace(verdict=verdict) if verdict else self._cut(item)
        return list(items.values())

    def _found(self, snapshot: Snapshot) -> Iterator[Listed]:
        own = {source.path for source in snapshot.sources[self.agent.name]}
        for folder in self.folders:
            for source in snapshot.on(folder.shelf):
                document = snapshot[source]
                if source.path in own and document.raw is not None:
                    name = _name_by_path(source, folder.shelf.folder)
                    item = Listed(source, document, name, folder.shelf.folder, folder.plugin)
                    yield item._replace(name=one_line(self.name_of(item)))

    def _misplacement(self, item: Listed) -> Verdict | None:
        is_placed = item.source.path.name == SKILL_FILE and 1 <= _depth(item) <= self.skill_depth
        if is_placed or item.kind is not Role.SKILL:
            return None
        path = self._proper_source(item).name
        reason = _("{agent} lists a skill only as {path}", agent=self.agent.title, path=path)
        return Verdict(Fate.IGNORED, reason)

    def _cut(self, item: Listed) -> Listed:
        description, limit = self.description_of(item), self.description_chars
        if not description.isascii() and (fault := encoding_fault(item.document)):
            return self.sent(item, description, Verdict(Fate.IGNORED, fault))
        if not limit or len(description) <= limit or item.kind is Role.SUBAGENT:
            return self.sent(item, description, LOADED)
        reason = _(
            "{agent} cuts a description at {limit} characters",
            agent=self.agent.title,
            limit=f"{limit:,}",
        )
        kept = description[: limit - len(self.ellipsis)] + self.ellipsis
        return self.sent(item, kept, Verdict(Fate.SHORTENED, reason))

    def mistakes(self, load: Load) -> Iterator[Mistake]:
        """Yield each skill that the agent never lists because of its file's name or place."""
        for item in load.listed:
            if not (verdict := self._misplacement(item)):
                continue
            message = _(
                "{file} is never listed: {cause}", file=item.source.name, cause=verdict.reason
            )
            target, document = self._proper_source(item), item.document
            # A skill in a folder of folders has more files than this one, so a person moves it.
            if _depth(item) > 1 or item.plugin or document.outside or os.path.lexists(target.path):
                yield Mistake(document.source, message)
            else:
                repair = _("Save it as {name}", name=target.name)
                yield Mistake(
                    document.source, message, repair, renaming(document, target, document.text)
                )

    def _proper_source(self, item: Listed) -> Source:
        shelf = next(folder.shelf for folder in self.folders if folder.shelf.folder == item.folder)
        return shelf.source(f"{_name_by_path(item.source, item.folder)}/{SKILL_FILE}")


def _warnings(items: Iterable[Listed]) -> Iterator[LineWarning]:
    for item in items:
        if not frontmatter(item).fields and (message := frontmatter_warning(item.document)):
            yield LineWarning(item.document, 1, message)


def _name_by_path(source: Source, folder: Path) -> str:
    if source.role is not Role.SKILL:
        return (below(source.path, folder) or "")[: -len(".md")].replace("/", ":")
    return source.own_name.removesuffix(".md")


def _depth(item: Listed) -> int:
    """Count the folders between an item's file and the folder of skills."""
    return (below(item.source.path, item.folder) or "").count("/")


def _hidden(item: Listed, by: Listed) -> Verdict:
    """Judge an item whose name is taken. Nothing is lost if it is a mere copy."""
    fate = Fate.INACTIVE if item.document.text == by.document.text else Fate.IGNORED
    return Verdict(fate, _("{file} is read instead", file=by.source.name))
