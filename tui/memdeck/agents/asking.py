"""An agent's program as a plain model: no tools, no hooks, no memory, and no chat left behind."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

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
Ask = Callable[[Request, str, Path, Run], Finished]
"""Takes the model's name, if one is set, and an empty folder. The output is the bare answer."""
