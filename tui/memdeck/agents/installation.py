"""Recognising memdeck's hook commands in an agent's settings, and whether they can still run."""

import json
import os
import re
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memdeck.base import system
from memdeck.store.reading import read_text

HOOK_COMMAND = re.compile(r"\bmemdeck(?: --memories .+?)? hook (?:atomcode|claude|copilot)$")
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')


@lru_cache(maxsize=32)
def programs_in(settings: Path, _stamp: object) -> list[str]:
    programs = []
    for quoted in _STRING.findall(read_text(settings)):
        with suppress(ValueError):
            if "memdeck" in quoted and HOOK_COMMAND.search(command := json.loads(quoted)):
                programs.append(system.split_command(command)[0])
    return programs


def is_installed(program: str) -> bool:
    """A bare name is looked up on the agent's PATH, which cannot be known, and so is trusted."""
    if program == sys.executable or not os.path.isabs(program):
        return True
    environment = Path(program).parent.parent
    if "include-system-site-packages = false" not in read_text(environment / "pyvenv.cfg"):
        return os.path.exists(program)
    places = ("lib/*/site-packages/*memdeck*", "Lib/site-packages/*memdeck*")
    return os.path.exists(program) and any(any(environment.glob(place)) for place in places)
