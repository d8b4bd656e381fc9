"""Uses Claude Code as a plain model."""

import json
import os
from pathlib import Path

from memdeck.agents.asking import Request, Run
from memdeck.agents.settings import read_settings, strings, value_at
from memdeck.agents.site import folder_from
from memdeck.base.programs import Finished

# --bare would lose the login.
_FLAGS = ("-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--output-format", "json")
_SYSTEM = "Follow the instructions at the start of the message."
# In the order in which Claude Code prefers them. With -p it uses them without asking.
_KEY_VARIABLES = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY")


def ask(request: Request, model: str, _folder: Path, run: Run) -> Finished:
    chosen = [f"--model={model}"] if model else []
    done = run(
        [*_FLAGS, "--json-schema", request.schema_text, "--system-prompt", _SYSTEM, *chosen],
        request.text,
    )
    result = _result_in(done.output)
    match result:
        case {"is_error": True}:
            errors = "; ".join(strings(result.get("errors")))
            cause = result.get("result") or errors or result.get("subtype") or done.errors
            return Finished(done.status or 1, "", str(cause))
        case {"structured_output": {} as answer}:
            return done._replace(output=json.dumps(answer))
        case {"result": str(text)}:
            return done._replace(output=text)
    return done


def billed_variable() -> str | None:
    """Return the variable that holds a key. The `env` of Claude Code's settings can set it too."""
    home = folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    try:
        settings = read_settings(home / "settings.json")
    except ValueError:
        settings = {}
    for name in _KEY_VARIABLES:
        from_settings = value_at(settings, "env", name)
        key = os.environ.get(name) if from_settings is None else from_settings
        if key:
            return name
    return None


def _result_in(output: str) -> dict[str, object]:
    """Return the result. With `verbose` set, it is the last of an array of all the messages."""
    try:
        printed = json.loads(output)
    except (ValueError, RecursionError):
        return {}
    if isinstance(printed, list):
        results = [message for message in printed if value_at(message, "type") == "result"]
        printed = results[-1] if results else {}
    return printed if isinstance(printed, dict) else {}
