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
from memdeck.store.settings import ModelSettings, Settings
from memdeck.text.display import excerpt
from memdeck.text.refusals import not_one_of
from memdeck.text.secrets import mask

# A local server often has a window of 4,096 tokens, and cuts a longer request without a word.
_TOKENS_FOR_A_SERVER, _TOKENS_FOR_A_COMMAND, _TOKENS_FOR_AN_AGENT = 3200, 6000, 24_000
_LEAST_TOKENS = 2000


class Route:
    def __init__(self, model: ModelSettings) -> None:
        self._model = model

    @classmethod
    def of(cls, settings: Settings) -> "Route":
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
        """Who gets what is sent."""
        model = self._model
        if model.agent:
            return _("{agent}, with your login", agent=REGISTRY[model.agent].title)
        if model.url:
            return _("{name} at {url}", name=model.name, url=re.sub("//[^/]*@", "//", model.url))
        return excerpt(mask(system.join_command(model.command)), 80)

    @property
    def request_tokens(self) -> int:
        model = self._model
        usual = _TOKENS_FOR_A_SERVER if model.url else _TOKENS_FOR_A_COMMAND
        return max(
            _LEAST_TOKENS, model.request_tokens or (_TOKENS_FOR_AN_AGENT if model.agent else usual)
        )

    def ask(self, request: Request, key: str) -> list[Any]:
        """The list under `key` in the answer. Nothing in it is to be trusted."""
        if self._model.url:
            from memdeck.model.server import ask

            answer = ask(self._model, request)
        else:
            answer = self._run(request)
        if (items := list_in(answer, key)) is None:
            raise MemdeckError(
                _(
                    "The model's answer is not the JSON that was asked for: {answer}",
                    answer=quoted(answer) or "∅",
                )
            )
        return items

    def _run(self, request: Request) -> str:
        model = self._model
        start = [REGISTRY[model.agent].program] if model.agent else list(model.command)
        # From an empty folder, a program finds no project to load or to change.
        with tempfile.TemporaryDirectory(prefix="memdeck-", ignore_cleanup_errors=True) as name:

            def run(arguments: Sequence[str], given: str) -> programs.Finished:
                return programs.run([*start, *arguments], given, Path(name), model.timeout)

            if model.agent:
                done = REGISTRY[model.agent].asking()(request, model.name, Path(name), run)
            else:
                done = run([], request.text)
        if done.status:
            lines = (done.errors.strip() or done.output).strip().split("\n")
            errors = (line for line in lines[::-1] if re.match("(?i)error", line))
            said = quoted(next(errors, lines[-1]))
            facts = {"name": Path(start[0]).name, "status": done.status, "cause": said}
            raise MemdeckError(_("{name} failed with status {status}: {cause}", **facts))
        return done.output


def usable_agents() -> list[str]:
    return [name for name, row in REGISTRY.items() if row.program]


def found_routes() -> list[ModelSettings]:
    """Those that need nothing typed. Only the PATH is looked at: nothing is run or contacted."""
    return [
        ModelSettings(agent=name)
        for name in usable_agents()
        if shutil.which(REGISTRY[name].program)
    ]
