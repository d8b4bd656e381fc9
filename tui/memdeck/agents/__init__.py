"""One package for each agent: where its files are, and what its model receives of them."""

from importlib import import_module

from memdeck.agents.base import Agent, Site

# Imported by name, since a prompt hook has time for only the one that it needs.
_CLASSES = {
    "atomcode": "AtomCode",
    "claude": "Claude",
    "copilot": "Copilot",
    "hermes": "Hermes",
    "memories": "Memories",
}
NAMES = tuple(_CLASSES)


def create(name: str, site: Site) -> Agent:
    agent: Agent = getattr(import_module(f"{__name__}.{name}.agent"), _CLASSES[name])(site)
    return agent
