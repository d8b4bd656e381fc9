"""A command that stands in for a model, and keeps what it was sent."""

import json
import sys

_PROGRAM = """
import json, pathlib, sys, time
folder = pathlib.Path(sys.argv[1])
answers = json.loads((folder / "answers.json").read_bytes())
number = len(list(folder.glob("request-*")))
(folder / f"request-{number:03}").write_bytes(sys.stdin.buffer.read())
answer = answers[min(number, len(answers) - 1)]
if answer == "sleep":
    time.sleep(600)
if answer == "fail":
    sys.exit("out of credit")
sys.stdout.buffer.write(answer.encode())
"""


def finding(text, quote, **more):
    return {
        "text": text,
        "quote": quote,
        "kind": "pattern",
        "scope": "project",
        "sure": True,
    } | more


def answer(*findings):
    return json.dumps({"findings": findings})


class FakeModel:
    def __init__(self, box, *answers, more=""):
        """The last answer repeats."""
        self._folder = box.root / "model"
        box.write(self._folder / "answers.json", json.dumps(answers))
        self.command = [
            sys.executable,
            str(box.write(self._folder / "run.py", _PROGRAM)),
            str(self._folder),
        ]
        box.settings(f"[model]\ncommand = {json.dumps(self.command)}\n{more}")

    @property
    def requests(self):
        return [path.read_bytes().decode() for path in sorted(self._folder.glob("request-*"))]
