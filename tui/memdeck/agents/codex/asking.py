"""Codex as a plain model. It still sends the person's global `AGENTS.md`."""

import re
from contextlib import suppress
from pathlib import Path

from memdeck.agents.asking import Request, Run
from memdeck.agents.base import folder_from
from memdeck.agents.settings import read_settings
from memdeck.base.programs import Finished
from memdeck.store.reading import read_text
from memdeck.text.terms import word_set

_FLAGS = ("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
_FEATURES = word_set("""
    shell_tool unified_exec view_image apps plugins hooks memories multi_agent multi_agent_v2
    image_generation code_mode goals tool_suggest
""")


def ask(request: Request, model: str, folder: Path, run: Run) -> Finished:
    schema, answer = folder / "schema.json", folder / "answer.json"
    schema.write_text(request.schema_text, encoding="utf-8")
    settings = [
        "project_doc_max_bytes=0",
        'web_search="disabled"',
        "notify=[]",
        *(f"features.{feature}=false" for feature in sorted(_FEATURES)),
        *(f"mcp_servers.{server}.enabled=false" for server in _servers()),
    ]
    files = ["--output-schema", str(schema), "--output-last-message", str(answer)]
    chosen = [f"--model={model}"] if model else []
    overrides = (word for setting in settings for word in ("-c", setting))
    done = run([*_FLAGS, *files, *chosen, *overrides, "-"], request.text)
    return done._replace(output=read_text(answer))


def _servers() -> list[str]:
    with suppress(ValueError):
        settings = read_settings(folder_from("CODEX_HOME", Path.home() / ".codex") / "config.toml")
        if isinstance(servers := settings.get("mcp_servers"), dict):
            return [name for name in servers if re.fullmatch(r"[^.=]+", name)]
    return []
