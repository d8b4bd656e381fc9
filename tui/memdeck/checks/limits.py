"""What is over a limit. `budget --check`, `check` and `fit` all go by this."""

from collections.abc import Iterator

from memdeck.agents.load import Meter, Unit
from memdeck.project.view import View
from memdeck.project.workspace import Workspace

TOKEN_BUDGET = "token_budget"


def gauges(workspace: Workspace, view: View, agent: str) -> Iterator[Meter]:
    """The agent's own meters, and the person's budget as one more."""
    load = view.loads[agent]
    yield from load.meters
    if allowed := workspace.site.settings.budget_for(agent):
        sent = [d for d, fates in load.verdicts.items() if any(v.fate.is_received for v in fates)]
        used = workspace.tokenizer.count(load.full)
        yield Meter(agent, TOKEN_BUDGET, used, allowed, Unit.TOKENS, load.full, sent)


def overruns(workspace: Workspace, view: View) -> list[Meter]:
    return [m for agent in view.loads for m in gauges(workspace, view, agent) if m.is_over]
