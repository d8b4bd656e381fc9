"""Install a wheel and a git URL outside the checkout, and run each one's demo: `make packages`."""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests/support"))

from sandbox import Sandbox  # noqa: E402
from terminal import Terminal  # noqa: E402


def try_out(requirement: str, folder: Path) -> None:
    folder.mkdir()
    venv.create(folder / "env", with_pip=True)
    pip(folder / "env/bin/python", "install", requirement)
    box = Sandbox(folder)
    env = box.env | {"LANG": "zh_CN.UTF-8"}
    with Terminal([folder / "env/bin/memdeck", "demo"], cwd=box.project, env=env) as term:
        # Between them: the translations, the sample, the styles and the tokenizer's vocabulary.
        term.wait_for("条提案")
        term.wait_for("个问题")
        term.wait_for("4 会话")
    # And the phrases and word lists, which hooks read.
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "Remember that payments use cents"}
    box.write(box.repo / "payments-notes.md", "- Webhooks can arrive twice\n")
    hook = [folder / "env/bin/memdeck", "hook", "claude"]
    given = json.dumps(event).encode()
    answer = subprocess.check_output(hook, input=given, cwd=box.project, env=env)
    if b"arrive twice" not in answer or (box.own / "state/hooks.log").exists():
        raise SystemExit(f"the hook failed: {answer!r}")
    print(f"ok: {requirement}")


def pip(python: Path | str, *arguments: Path | str) -> None:
    subprocess.run(
        [python, "-m", "pip", "-q", "--disable-pip-version-check", *arguments], check=True
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        try_out(str(next(folder.glob("*.whl"))), folder / "wheel")
        try_out(f"git+{ROOT.as_uri()}", folder / "git")


if __name__ == "__main__":
    main()
