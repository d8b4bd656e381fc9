"""How the cost of each agent's prompt has grown, and which change was behind each step."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from memdeck.agents.base import Agent
from memdeck.agents.load import Load
from memdeck.agents.registry import TREE
from memdeck.base import jobs
from memdeck.base.pacing import paced
from memdeck.project.past import Past
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.atomic import make_folder
from memdeck.store.history import Change
from memdeck.store.reading import below, read_bytes
from memdeck.store.state import expect_all
from memdeck.store.versions import Content, PastRevision
from memdeck.text.digest import digest
from memdeck.text.tokens import Tokenizer

Result = TypeVar("Result")

_QUICK_CHARS = 2_000_000
"""Taking back a change goes through its whole file. This much takes about a fifth of a second."""
_SEARCHES = 4
"""An old version may import a file whose own old version imports another, and so on."""


class Cost(NamedTuple):
    """What an agent received at the start of a chat."""

    tokens: int
    chars: int
    left_out: int
    needed: Mapping[str, int]
    """For each of its meters, by name: what it would read if nothing were left out."""


class CostStep(NamedTuple):
    at: float
    cost: Cost
    before: Cost | None
    revision: PastRevision | None
    """Both are `None` for the earliest known cost, whose cause is unknown."""


class Growth(NamedTuple):
    steps: Mapping[str, Sequence[CostStep]]
    """For each agent that ever received anything, oldest first. The last is today's cost."""
    notices: Sequence[str]


def growth(workspace: Workspace, view: View) -> Growth:
    """Load every known state of the files by each agent's rule. This is slow the first time."""
    agents = _agents(workspace, view)
    changes, known = workspace.history.recent(shared=True), _Cache(workspace)
    work = partial(_earlier_costs, agents, known)
    past, costs = _measure(workspace, view, changes, known.former_files, work, is_patient=True)
    known.save()
    steps = {}
    for agent in agents:
        today = _cost(view.loads[agent.name], workspace.tokenizer)
        if found := _steps([today, *costs[agent.name]], past.revisions):
            steps[agent.name] = found
    return Growth(steps, past.notices)


def tokens_at(workspace: Workspace, view: View, at: float) -> dict[str, int]:
    """Return each agent's tokens at one earlier time, if that is known and quick to tell."""
    changes = workspace.history.recent(shared=True)
    recent = [change for change in changes if change.at >= at]
    files = (view.snapshot.by_path.get(Path(p.path)) for change in recent for p in change.patches)
    if sum(len(file.text) for file in files if file) > _QUICK_CHARS:
        return {}
    # One older change shows that the history goes back far enough.
    older = [change for change in changes if change.at < at][:1]

    def count(past: Past) -> dict[str, int]:
        later = [revision for revision in past.revisions if revision.at >= at]
        if past.notices or not later or len(later) == len(past.revisions):
            return {}
        contents = dict(past.today)
        for revision in later:
            contents.update(revision.before)
        loads = {agent.name: past.load(agent, contents, at) for agent in _agents(workspace, view)}
        return {name: workspace.tokenizer.count(load.full) for name, load in loads.items()}

    return _measure(workspace, view, recent + older, set(), count, is_patient=False)[1]


def _agents(workspace: Workspace, view: View) -> list[Agent]:
    return [workspace.agent(name) for name in view.loads if name != TREE]


def _measure(
    workspace: Workspace,
    view: View,
    changes: Sequence[Change],
    former_files: set[Path],
    work: Callable[[Past], Result],
    *,
    is_patient: bool,
) -> tuple[Past, Result]:
    """Do some work on the past, and again if it met files that today's versions do not import.

    Those are added to `former_files`.
    """
    root = _root(workspace)
    for _search in range(_SEARCHES):
        past = Past(view, _agents(workspace, view), changes, former_files, is_patient=is_patient)
        result = work(past)
        in_project = {path for path in past.unknown_files if below(path, root)}
        if in_project <= former_files:
            break
        former_files |= in_project
    return past, result


def _root(workspace: Workspace) -> Path:
    return workspace.site.nearest(".git") or workspace.site.project


def _earlier_costs(agents: Sequence[Agent], known: "_Cache", past: Past) -> dict[str, list[Cost]]:
    """Return each agent's cost before each revision, newest first."""
    contents = dict(past.today)
    fingerprint = cache(digest)
    costs: dict[str, list[Cost]] = {agent.name: [] for agent in agents}
    for done, revision in enumerate(paced(past.revisions)):
        jobs.report(done / len(past.revisions))
        contents.update(revision.before)
        files = [fingerprint(*file) for file in contents.items() if file[1] != Content()]
        state = digest(*sorted(files))
        for agent in agents:
            load = partial(past.load, agent, contents, revision.at)
            costs[agent.name].append(known.cost(agent.name, state, load))
    return costs


def _cost(load: Load, tokenizer: Tokenizer) -> Cost:
    meters = [meter for meter in load.meters if not meter.on_demand]
    # Two limits on the same files count the same entries.
    by_files = {tuple(m.covers): m.left_out for m in sorted(meters, key=lambda m: m.left_out)}
    left_out = sum(by_files.values())
    needed = {meter.name: max(meter.used, meter.wanted) for meter in meters}
    return Cost(tokenizer.count(load.full), len(load.full), left_out, needed)


def _steps(costs: Sequence[Cost], revisions: Sequence[PastRevision]) -> list[CostStep]:
    """Pair each revision with the costs on either side, and keep those that changed the cost."""
    steps = [
        CostStep(revision.at, after, before, revision)
        for revision, after, before in zip(revisions, costs, costs[1:], strict=False)
        if after != before
    ]
    if costs[-1].tokens:
        at = steps[-1].at - 1 if steps else time.time()
        steps.append(CostStep(at, costs[-1], None, None))
    return steps[::-1]


class _Cache:
    """The costs that were worked out before, in a file that holds only figures and file names.

    The file may be deleted at any time.
    """

    def __init__(self, workspace: Workspace) -> None:
        site = workspace.site
        self._root = _root(workspace)
        self.former_files: set[Path] = set()
        self._tokenizer = workspace.tokenizer
        self._path = site.folders.state / "cache" / f"budget-{digest(site.project)}.json"
        self._rules = digest(site.settings, workspace.view.connected)
        self._stored: dict[str, dict[str, Cost]] = {}
        self._used: dict[str, dict[str, Cost]] = {}
        self._verified: set[str] = set()
        with suppress(OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
            self._read()

    def cost(self, agent: str, state: str, load: Callable[[], Load]) -> Cost:
        """Return an agent's cost for one state of the files. `load` is called if it is unknown."""
        used = self._used.setdefault(agent, {})
        if state not in used:
            stored = self._stored.get(agent, {}).get(state)
            is_verified = agent in self._verified
            used[state] = stored if stored and is_verified else _cost(load(), self._tokenizer)
            # The agent's rule or settings may have changed, so its first stored cost is tested.
            if stored == used[state]:
                self._verified.add(agent)
            elif stored:
                del self._stored[agent]
        return used[state]

    def save(self) -> None:
        """Keep the costs that this run used. The history is still shown if that fails."""
        if self._used == self._stored:
            return
        names = sorted(below(path, self._root) or "" for path in self.former_files)
        data = {"rules": self._rules, "former_files": names, "costs": self._used}
        with suppress(OSError):
            make_folder(self._path.parent)
            self._path.write_text(json.dumps(data), "ascii")

    def _read(self) -> None:
        data = json.loads(read_bytes(self._path))
        if data["rules"] == self._rules:
            self._stored = {
                agent: {state: _read_cost(*fields) for state, fields in costs.items()}
                for agent, costs in data["costs"].items()
            }
            self.former_files = {
                self._root / name for name in expect_all(data["former_files"], str)
            }


def _read_cost(tokens: Any, chars: Any, left_out: Any, needed: Any) -> Cost:
    expect_all([tokens, chars, left_out, *needed.values()], int)
    return Cost(tokens, chars, left_out, needed)
