"""A throwaway home and project, and ways to run memdeck in them."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest import mock

import pytest

import forking
from fake_secrets import fill
from memdeck import Deck

PROGRAM = [sys.executable, "-m", "memdeck"]
WINDOWS = sys.platform == "win32"
# The whole PATH of a test, so that no agent on this machine can be started.
TOOLS = {name: found for name in ("git", "sed") if (found := shutil.which(name))}
BASH, CMD, POWERSHELL = map(shutil.which, ("bash", "cmd", "pwsh"))
unix_only = pytest.mark.skipif(WINDOWS, reason="needs Unix modes, links or signals")
STRESS = bool(os.environ.get("MEMDECK_STRESS"))
OUTSIDE = re.compile(
    r"ATOMCODE_|CLAUDE_|CODEX_|QWEN_|TOY_|COPILOT_|HERMES_|MEMDECK_|XDG_|GIT_|LC_|LANGUAGE|NO_COLOR|VISUAL|EDITOR"
    r"|GEMINI_|OPENCODE_|CURSOR_|ANTHROPIC_|OPENAI_|PYTHONDONTWRITEBYTECODE"
)


def secret(kind, seed=1):
    return fill(f"{{{kind}}}", seed)


def bullets(*texts):
    return "".join(f"- {text}\n" for text in texts)


def filler(count, length=100, name="entry"):
    return bullets(*(f"{name} {n:03} ".ljust(length, "x") for n in range(count)))


def metadata(**keys):
    return f" <!-- atomcode-memory:v1 {json.dumps(keys, separators=(',', ':'))} -->"


def jsonl(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


class Sandbox:
    def __init__(self, root, *, forks=False):
        """With `forks`, `run` saves Python's start. Benchmarks must not, since they measure it."""
        self.forks = forks
        self.root = Path(root).resolve()
        self.home, self.project = self.root / "home", self.root / "shop"
        self.home.mkdir()
        self.project.mkdir()
        self.bin = self.root / "bin"
        self.bin.mkdir()
        if WINDOWS:
            # A link needs privileges there, and a program looks for its libraries beside itself.
            self.path = os.pathsep.join([str(self.bin), *map(os.path.dirname, TOOLS.values())])
        else:
            self.path = str(self.bin)
            for name, program in TOOLS.items():
                (self.bin / name).symlink_to(program)
        self.own = self.home / "memdeck"
        self.state = self.own / "state/state.db"
        self.globals = self.home / ".atomcode/memory.md"
        self.memory = self.project / ".atomcode/memory.md"
        self.local = self.project / ".atomcode/local/memory.md"
        self.user = self.own / "memories"
        self.repo = self.project / ".memories/repo"
        self.session = self.project / ".memories/session"
        self.hermes = self.home / ("hermes" if WINDOWS else ".hermes") / "memories/MEMORY.md"
        self.claude = (
            self.home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(self.project))
        )
        code = {"darwin": "Library/Application Support", "win32": ""}.get(sys.platform, ".config")
        self.code = self.home / code / "Code/User"
        self.copilot = self.code / "globalStorage/github.copilot-chat/memory-tool/memories"

    @property
    def env(self):
        kept = {name: value for name, value in os.environ.items() if not OUTSIDE.match(name)}
        homes = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.home))
        own = {"MEMDECK_HOME": str(self.own), "MEMDECK_CEILING": str(self.root)}
        return kept | homes | own | {"LANG": "C.UTF-8", "PATH": self.path}

    @contextmanager
    def entered(self):
        """This process, too, lives in the sandbox."""
        with mock.patch.dict(os.environ, self.env, clear=True), chdir(self.project):
            yield self

    def write(self, path, content):
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def append(self, path, text):
        with open(path, "ab") as file:
            file.write(text.encode())

    def settings(self, text):
        self.write(self.own / "settings.toml", text)

    def copilot_workspace(self):
        storage = self.code / "workspaceStorage/3fa2"
        self.write(storage / "workspace.json", json.dumps({"folder": self.project.as_uri()}))
        return storage / "GitHub.copilot-chat"

    def git(self, *arguments):
        if "git" not in TOOLS:
            pytest.skip("needs git")
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        run = subprocess.run(
            ["git", *identity, *arguments],
            cwd=self.project,
            env=self.env,
            capture_output=True,
            check=True,
        )
        return run.stdout.decode()

    def deck(self, rules="5.2"):
        return Deck(self.project, atomcode_rules=rules)

    def run(self, *arguments, stdin="", code=0, env=None, cwd=None, **options):
        arguments = [str(argument) for argument in arguments]
        cwd = cwd or self.project
        stdin = stdin if isinstance(stdin, bytes) else stdin.encode()
        # Python reads some variables only as it starts, so a test that sets one gets a new Python.
        if self.forks and not (env or options):
            result = forking.run(arguments, cwd, self.env, stdin)
        else:
            result = subprocess.run(
                [*PROGRAM, *arguments],
                cwd=cwd,
                env=self.env | (env or {}),
                input=stdin,
                capture_output=True,
                timeout=120,
                **options,
            )
        result.out = result.stdout.decode(errors="replace").replace(os.linesep, "\n")
        result.err = result.stderr.decode()
        assert "Traceback" not in result.err, result.err
        assert code is None or result.returncode == code, result.out + result.err
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).out)

    def hook(self, event, agent="claude", session="s1", **fields):
        """The context that the hook adds."""
        payload = {
            "hook_event_name": event,
            "session_id": session,
            "cwd": str(self.project),
            **fields,
        }
        out = self.run("hook", agent, stdin=json.dumps(payload)).out
        return json.loads(out)["hookSpecificOutput"]["additionalContext"] if out else ""

    def files(self, folder=None):
        paths = (folder or self.root).rglob("*")
        return {
            path: path.read_bytes() for path in paths if path.is_file() and path.parent != self.bin
        }


def texts(entries):
    return [entry.text for entry in entries]


def fates(deck):
    view = deck.refresh()
    return {entry.text: view.verdict(entry).fate for entry in view.entries}


def one(deck, text):
    (entry,) = (entry for entry in deck.entries(instructions=True) if entry.text == text)
    return entry
