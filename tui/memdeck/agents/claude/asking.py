"""Claude Code as a plain model."""

import json
from pathlib import Path

from memdeck.agents.asking import Request, Run
from memdeck.base.programs import Finished

# --bare would lose the login.
_FLAGS = ("-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--output-format", "json")
_SYSTEM = "Follow the instructions at the start of the message."


def ask(request: Request, model: str, _folder: Path, run: Run) -> Finished:
    chosen = [f"--model={model}"] if model else []
    done = run(
        [*_FLAGS, "--json-schema", request.schema_text, "--system-prompt", _SYSTEM, *chosen],
        request.text,
    )
    try:
        result = json.loads(done.output)
    except (ValueError, RecursionError):
        return done
    match result:
        case {"is_error": True}:
            return Finished(done.status or 1, "", str(result.get("result") or result.get("errors")))
        case {"structured_output": {} as answer}:
            return done._replace(output=json.dumps(answer))
        case {"result": str(text)}:
            return done._replace(output=text)
    return done
