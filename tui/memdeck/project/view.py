"""A snapshot as the agents see it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from memdeck.agents.load import (
    Fate,
    LineWarning,
    Listed,
    Load,
    Meter,
    Unit,
    Verdict,
    all_of,
    joined,
)
from memdeck.base.i18n import _
from memdeck.project.team import TEAM_FILE, Team
from memdeck.store.document import Document, Entry, Source
from memdeck.store.masking import Masker
from memdeck.store.reading import below, read, stamp
from memdeck.store.snapshot import Snapshot

TOKEN_BUDGET = "token_budget"
"""The name of the meter for the person's own budget."""

# The fate that stands for all readers of an instruction file: a loss, else the best.
_NOTABLE_FIRST = (
    Fate.LEFT_OUT,
    Fate.SHORTENED,
    Fate.LOADED,
    Fate.ON_DEMAND,
    Fate.INACTIVE,
    Fate.IGNORED,
)


@dataclass(frozen=True, eq=False)
class View:
    snapshot: Snapshot
    loads: Mapping[str, Load]
    """By agent, for those in use and the default one."""
    default: str
    connected: tuple[str, ...]
    """The agents whose hooks run memdeck."""
    team: Team
    is_default_idle: bool = False
    """Whether nothing shows that anyone here uses the default agent."""
    linked_pages: tuple[Document, ...] = ()
    """Those of its files that no agent loads. Only `with_linked_pages` adds them."""
    _shared: dict[Document, Sequence[Verdict]] = field(default_factory=dict)
    _maskers: dict[Document, Masker] = field(default_factory=dict)

    @cached_property
    def entries(self) -> list[Entry]:
        return list(self.snapshot.entries())

    @cached_property
    def in_use(self) -> list[str]:
        return [name for name in self.loads if name != self.default or not self.is_default_idle]

    @cached_property
    def meters(self) -> list[Meter]:
        return [meter for load in self.loads.values() for meter in load.meters]

    def budgets(self, agent: str, own: int | None, count: Callable[[str], int]) -> list[Meter]:
        """Return a meter for the person's `own` token budget and one for the team's, where set.

        The person's is for all that the agent is sent, and the team's for the repository's files.
        """
        load, limited = self.loads[agent], []
        if own:
            limited.append((TOKEN_BUDGET, own, load.full, list(load.verdicts)))
        if allowed := self.team.budget_for(agent):
            paths = {
                source.path
                for source in self.snapshot.sources[agent]
                if not source.private and below(source.path, self.team.root)
            }
            text = joined([part for part in load.parts if part.path in paths])
            documents = {self.snapshot.by_path[path] for path in paths}
            limited.append((TEAM_FILE, allowed, text, [d for d in load.verdicts if d in documents]))
        meters = []
        for name, limit, text, files in limited:
            sent = [d for d in files if any(v.fate.is_received for v in load.verdicts[d])]
            meters.append(Meter(agent, name, count(text), limit, Unit.TOKENS, text, sent))
        return meters

    def masked(self, entry: Entry) -> str:
        """Return an entry's text without secrets, even one that only its whole file reveals."""
        source = entry.source
        document = self.snapshot.by_path.get(source.path) or _from_disk(source, stamp(source.path))
        if document not in self._maskers:
            self._maskers[document] = Masker([document])
        return self._maskers[document].mask(entry.text)

    def verdict(self, entry: Entry) -> Verdict:
        """Return an entry's fate with the agent that owns it. `readers` has every agent's."""
        return self.verdicts(self.snapshot[entry.source])[entry.position]

    def verdicts(self, document: Document) -> Sequence[Verdict]:
        owner = self.loads.get(document.source.agent)
        if owner and document in owner.verdicts and not document.source.is_instructions:
            return owner.verdicts[document]
        if document not in self._shared:
            each = [load.verdicts[document] for load in self._loads_of(document).values()]
            each = each or [all_of(document, Fate.IGNORED, _("no agent reads this file"))]
            self._shared[document] = [
                min(fates, key=lambda verdict: _NOTABLE_FIRST.index(verdict.fate))
                for fates in zip(*each, strict=True)
            ]
        return self._shared[document]

    def readers(self, entry: Entry) -> dict[str, Verdict]:
        """Return an entry's fate with each agent that reads its file, or passes over it."""
        document = self.snapshot[entry.source]
        loads = self._loads_of(document).items()
        return {name: load.verdicts[document][entry.position] for name, load in loads}

    def _loads_of(self, document: Document) -> dict[str, Load]:
        return {name: load for name, load in self.loads.items() if document in load.verdicts}

    def judged(
        self, document: Document, agent: str | None = None
    ) -> Iterator[tuple[Entry, Verdict]]:
        """Yield each entry of a file with its verdict, or with one agent's verdict."""
        own = self.loads[agent].verdicts.get(document, ()) if agent else self.verdicts(document)
        return zip(document.entries, own, strict=False)

    def label(self, meter: Meter) -> str:
        """Return a meter's name for people. An agent's main meter has the agent's name."""
        load = self.loads[meter.agent]
        if meter.on_demand:
            return meter.name
        name = {"size": _("size"), "skills": _("skills")}.get(meter.name, meter.name)
        return load.title if meter.name in ("memory", "user") else f"{load.title} {name}"

    def listed(self, document: Document) -> Mapping[str, Listed]:
        """Return a skill, a command or a subagent as each agent that looks at it has it."""
        return self._listed.get(document, {})

    @cached_property
    def _listed(self) -> dict[Document, dict[str, Listed]]:
        found: dict[Document, dict[str, Listed]] = {}
        for agent, load in self.loads.items():
            for item in load.listed:
                found.setdefault(item.document, {})[agent] = item
        return found

    def gauge(self, document: Document) -> Meter | None:
        """Return the meter of a file that is read on demand, if it has one."""
        return self._gauges.get(document)

    @cached_property
    def _gauges(self) -> dict[Document, Meter]:
        return {meter.covers[0]: meter for meter in self.meters if meter.on_demand}

    def fault(self, document: Document) -> str | None:
        """Return the reason why memdeck or an agent reads nothing from a file, if any."""
        faults = (load.faults.get(document) for load in self.loads.values())
        return document.error or next(filter(None, faults), None)

    def line_warnings(self, document: Document) -> list[LineWarning]:
        found = (warning for load in self.loads.values() for warning in load.line_warnings)
        return list(dict.fromkeys(warning for warning in found if warning.document is document))

    def receivers(self, document: Document) -> list[str]:
        """Return the agents that get some of a file, now or on demand."""
        unread = (Fate.IGNORED, Fate.INACTIVE)
        return [
            name
            for name, load in self._loads_of(document).items()
            if any(verdict.fate not in unread for verdict in load.verdicts[document])
        ]

    def warnings(self, document: Document) -> list[str]:
        """Return every warning about a file."""
        notes = []
        if fault := self.fault(document):
            notes.append(fault)
        if run_together := document.source.format.run_together(document.text):
            cause, _repaired = run_together
            notes.append(cause)
        for warning in self.line_warnings(document):
            notes.append(_("line {line}: {cause}", line=warning.line, cause=warning.message))
        if document.read_only:
            notes.append(_("read-only"))
        if document.outside:
            notes.append(_("leads outside the project, to {path}", path=document.outside))
        return notes


@lru_cache(maxsize=64)
def _from_disk(source: Source, _stamp: object) -> Document:
    """Read a file that a view lacks, such as a linked page, again whenever its stamp differs."""
    return read(source, confined=True)
