"""How an agent's program serves as a plain model, without tools, hooks, memory or a saved chat."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from memdeck.base.programs import Finished


class Request(NamedTuple):
    instructions: str
    material: str
    schema: Mapping[str, object]

    @property
    def text(self) -> str:
        return f"{self.instructions}\n\n{self.material}\n"

    @property
    def schema_text(self) -> str:
        return json.dumps(self.schema, separators=(",", ":"))


Run = Callable[[Sequence[str], str], Finished]
"""Runs the program with these arguments and this stdin, in the empty folder."""


class Asking(Protocol):
    """What an agent's `asking` module defines."""

    def ask(self, request: Request, model: str, folder: Path, run: Run, /) -> Finished:
        """Run the program, and return the bare answer as its output.

        `model` is empty for the program's default. `folder` is empty, and is deleted afterwards.
        """

    def billed_variable(self) -> str | None:
        """Return the variable whose key the program would use in place of the person's login."""
