"""A team's settings: `.memdeck.toml` at the project's root.

The file comes with a clone, so it can only set a budget and name agents.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.registry import REGISTRY, TREE
from memdeck.agents.site import Site
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.reading import escape
from memdeck.store.settings import load_team_settings
from memdeck.text.refusals import not_one_of

TEAM_FILE = ".memdeck.toml"


class Team(NamedTuple):
    root: Path
    token_budget: int | Mapping[str, int] | None = None
    agents: tuple[str, ...] = ()
    """The agents that the team uses, whether or not they are installed here."""
    error: str = ""
    """What is wrong with the file, which then counts as empty."""

    def budget_for(self, agent: str) -> int | None:
        """Return the most tokens that the repository's files may cost this agent, if limited."""
        if isinstance(self.token_budget, Mapping):
            return self.token_budget.get(agent)
        applies = agent in self.agents if self.agents else agent != TREE
        return self.token_budget if applies else None


def read_team(site: Site) -> Team:
    """Read the nearest team file that is not above the repository's root."""
    root = site.nearest(TEAM_FILE, ".git") or site.project
    if escape(path := root / TEAM_FILE, root):
        cause = _("it links outside the project, so it is not followed")
        return Team(root, error=f"{path}: {cause}")
    try:
        settings = load_team_settings(path)
        budgeted = settings.token_budget if isinstance(settings.token_budget, Mapping) else {}
        for name in (*settings.agents, *budgeted):
            if name not in REGISTRY:
                key = name if name in budgeted else "agents"
                raise settings.mistake(key, not_one_of(name, REGISTRY))
    except MemdeckError as error:
        return Team(root, error=str(error))
    return Team(root, settings.token_budget, tuple(dict.fromkeys([*settings.agents, *budgeted])))
