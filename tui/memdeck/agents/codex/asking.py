"""Uses Codex as a plain model. It still sends the person's global `AGENTS.md`."""

import os
import re
from pathlib import Path

from memdeck.agents.asking import Request, Run
from memdeck.agents.settings import Table, read_settings, value_at
from memdeck.agents.site import folder_from
from memdeck.base.programs import Finished
from memdeck.store.reading import read_text
from memdeck.text.terms import word_set

_FLAGS = ("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
_FEATURES = word_set("""
    shell_tool unified_exec view_image apps plugins hooks memories multi_agent multi_agent_v2
    image_generation code_mode goals tool_suggest
""")
# A skill's name has small letters, which tells it from a shell variable or a price.
_MENTION = re.compile(r"\$(?=[\w:-]{0,128}[a-z])([\w:-]{1,128})", re.ASCII)


def ask(request: Request, model: str, folder: Path, run: Run) -> Finished:
    schema, answer = folder / "schema.json", folder / "answer.json"
    schema.write_text(request.schema_text, encoding="utf-8")
    settings = [
        "project_doc_max_bytes=0",
        'web_search="disabled"',
        "notify=[]",
        *_without_skills(request.text),
        *(f"features.{feature}=false" for feature in sorted(_FEATURES)),
        *(f"mcp_servers.{server}.enabled=false" for server in _servers()),
    ]
    files = ["--output-schema", str(schema), "--output-last-message", str(answer)]
    chosen = [f"--model={model}"] if model else []
    overrides = (word for setting in settings for word in ("-c", setting))
    done = run([*_FLAGS, *files, *chosen, *overrides, "-"], request.text)
    return done._replace(output=read_text(answer))


def billed_variable() -> str | None:
    """Return the variable that holds a key: the chosen provider's own, or else Codex's."""
    settings = _settings()
    provider = str(settings.get("model_provider"))
    providers_variable = value_at(settings, "model_providers", provider, "env_key")
    # `codex exec` prefers CODEX_API_KEY to the login, but not OPENAI_API_KEY.
    for name in (providers_variable, "CODEX_API_KEY"):
        if isinstance(name, str) and os.environ.get(name, "").strip():
            return name
    return None


def _without_skills(text: str) -> list[str]:
    """Return the settings that keep the person's skills out of a request.

    Even without the listing, Codex adds the whole of any skill that the text mentions as `$name`.
    """
    settings = ["skills.include_instructions=false"]
    if names := sorted(set(_MENTION.findall(text))):
        rules = ",".join(f"{{name='{name}',enabled=false}}" for name in names)
        settings.append(f"skills.config=[{rules}]")
    return settings


def _servers() -> list[str]:
    """Return the names of the person's MCP servers, less those that `-c` cannot spell."""
    servers = _settings().get("mcp_servers")
    if not isinstance(servers, dict):
        return []
    return [name for name in servers if re.fullmatch(r"[^.=]+", name)]


def _settings() -> Table:
    try:
        return read_settings(folder_from("CODEX_HOME", Path.home() / ".codex") / "config.toml")
    except ValueError:
        return {}
