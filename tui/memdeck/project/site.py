"""Opening a project: its folder, and the settings that hold for it."""

import os
from pathlib import Path

from memdeck.agents import registry
from memdeck.agents.site import Site
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.reading import real_path
from memdeck.store.settings import Folders, absolute, load_settings
from memdeck.text.refusals import not_one_of


def open_site(project: Path | str, memories: Path | str | None, **options: str | None) -> Site:
    """Return a project's site. The arguments override the settings file."""
    for folder in (project, memories):
        if folder is not None and not os.path.isdir(absolute(folder)):
            raise MemdeckError(_("{path} is not a folder.", path=folder))
    given = {key: value for key, value in options.items() if value is not None}
    for key, value in given.items():
        if (choices := registry.choices(key)) and value not in choices:
            raise MemdeckError(f"{key}: {not_one_of(value, choices)}")
    folders = Folders.find()
    settings = load_settings(folders.settings, registry.options())
    budgets = settings.token_budget if isinstance(settings.token_budget, dict) else {}
    agent_by_key = {"default_agent": settings.default_agent} | {name: name for name in budgets}
    for key, name in agent_by_key.items():
        if name and name not in registry.REGISTRY:
            raise settings.mistake(key, not_one_of(name, registry.REGISTRY))
    settings = settings._replace(
        memories=real_path(Path(memories)) if memories else settings.memories,
        options={**settings.options, **given},
    )
    return Site(real_path(Path(project)), settings, folders, Path.home(), {})
