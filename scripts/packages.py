"""Install a wheel and a git URL outside the checkout, and run each one's demo: `make packages`."""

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
        term.wait_for("项待审")
        term.wait_for("项待查")
        if not any("1 全局" in line and "2 项目" in line for line in term.text().split("\n")):
            raise SystemExit(f"the panes are not side by side:\n{term.text()}")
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
