"""The three ways to a model: an agent's own program, a server, or any command."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memdeck.agents.asking import Request
from memdeck.agents.registry import REGISTRY
from memdeck.base import programs, system
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.model.answers import list_in, quoted
from memdeck.model.completions import WindowFullError
from memdeck.store.settings import ModelSettings, Settings
from memdeck.text.display import excerpt
from memdeck.text.refusals import not_one_of
from memdeck.text.secrets import mask
from memdeck.text.tokens import estimate

# A local server often has a window of 4,096 tokens, and silently cuts a longer request.
_TOKENS_FOR_A_SERVER = 3200
_TOKENS_FOR_A_COMMAND = 6000
_TOKENS_FOR_AN_AGENT = 24_000
_LEAST_TOKENS = 2000


class Route:
    """The way to the model that the person chose."""

    def __init__(self, model: ModelSettings) -> None:
        self._model = model

    @classmethod
    def of(cls, settings: Settings) -> "Route":
        """Return the route that the settings choose, or raise an error that says how to set one."""
        if not (model := settings.model):
            raise MemdeckError(
                _(
                    "No model is set. Press x on the screen to choose one, "
                    "or add [model] to {file}.",
                    file=settings.path,
                )
            )
        if model.agent and model.agent not in (usable := usable_agents()):
            raise settings.mistake("agent", not_one_of(model.agent, usable))
        return cls(model)

    @property
    def recipient(self) -> str:
        """Say who gets the requests."""
        model = self._model
        if variable := self._billed_variable():
            title = REGISTRY[model.agent].title
            return _("{agent}, with the key in {variable}", agent=title, variable=variable)
        if model.agent:
            return _("{agent}, with your login", agent=REGISTRY[model.agent].title)
        if model.url:
            return _("{name} at {url}", name=model.name, url=re.sub("//[^/]*@", "//", model.url))
        return excerpt(mask(system.join_command(model.command)), 80)

    @property
    def warnings(self) -> list[str]:
        """Return what the person must be told before anything is sent."""
        variable = self._billed_variable()
        if not variable:
            return []
        warning = _(
            "{variable} is set, so {agent} will bill that key instead of your login.",
            variable=variable,
            agent=REGISTRY[self._model.agent].title,
        )
        return [warning]

    def _billed_variable(self) -> str | None:
        agent = self._model.agent
        return REGISTRY[agent].asking().billed_variable() if agent else None

    @property
    def request_tokens(self) -> int:
        """Return the most tokens that one request may take."""
        model = self._model
        if model.request_tokens:
            return max(model.request_tokens, _LEAST_TOKENS)
        if model.agent:
            return _TOKENS_FOR_AN_AGENT
        return _TOKENS_FOR_A_SERVER if model.url else _TOKENS_FOR_A_COMMAND

    def ask(self, request: Request, key: str) -> list[Any]:
        """Send a request, and return the list under `key` in the answer. It is untrusted."""
        return self.ask_for_lists(request, key)[0]

    def ask_for_lists(self, request: Request, *keys: str) -> list[list[Any]]:
        """Send a request, and return the list under each key. The answer may leave some out."""
        answer = self._ask_server(request) if self._model.url else self._ask_program(request)
        lists = [list_in(answer, key) for key in keys]
        if all(items is None for items in lists):
            raise MemdeckError(
                _(
                    "The model's answer is not the JSON that was asked for: {answer}",
                    answer=quoted(answer) or "∅",
                )
            )
        return [items or [] for items in lists]

    def _ask_server(self, request: Request) -> str:
        from memdeck.model import server  # The openai library is slow to import.

        try:
            return server.ask(self._model, request)
        except WindowFullError as error:
            if min(estimate(request.text), self.request_tokens) <= _LEAST_TOKENS:
                raise  # No setting of ours would make this request smaller.
            raise MemdeckError(
                _("{advice} A lower `request_tokens` also leaves more room.", advice=error)
            ) from None

    def _ask_program(self, request: Request) -> str:
        model = self._model
        start = [REGISTRY[model.agent].program] if model.agent else list(model.command)
        # From an empty folder, a program finds no project to load or to change.
        with tempfile.TemporaryDirectory(prefix="memdeck-", ignore_cleanup_errors=True) as name:

            def run(arguments: Sequence[str], given: str) -> programs.Finished:
                return programs.run([*start, *arguments], given, Path(name), model.timeout)

            if model.agent:
                done = REGISTRY[model.agent].asking().ask(request, model.name, Path(name), run)
            else:
                done = run([], request.text)
        if done.status:
            raise MemdeckError(
                _(
                    "{name} failed with status {status}: {cause}",
                    name=Path(start[0]).name,
                    status=done.status,
                    cause=quoted(_cause_of_failure(done)),
                )
            )
        return done.output


def _cause_of_failure(done: programs.Finished) -> str:
    """Return the last line that starts with "error", or else the last line."""
    lines = (done.errors.strip() or done.output).strip().split("\n")
    errors = [line for line in lines if line.lower().startswith("error")]
    return errors[-1] if errors else lines[-1]


def usable_agents() -> list[str]:
    """Return the agents whose program can serve as a plain model."""
    return [name for name, row in REGISTRY.items() if row.program]


def found_routes() -> list[ModelSettings]:
    """Return a route for each agent on the PATH. Nothing is run or contacted."""
    return [
        ModelSettings(agent=name)
        for name in usable_agents()
        if shutil.which(REGISTRY[name].program)
    ]
