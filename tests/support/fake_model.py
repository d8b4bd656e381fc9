"""A command, a server and an agent that stand in for a model, and keep what they were sent."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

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
_AGENT = """
import json, pathlib, sys
pathlib.Path(sys.argv[0] + ".arguments").write_text(json.dumps(sys.argv[1:]))
printed = pathlib.Path(sys.argv[0] + ".printed").read_text()
if "--output-last-message" in sys.argv:
    pathlib.Path(sys.argv[sys.argv.index("--output-last-message") + 1]).write_text(printed)
print(printed)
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


class FakeAgent:
    """A script with an agent's name, which is chosen as the model and prints a fixed text."""

    def __init__(self, box, name, printed):
        box.write(box.bin / name, f"#!{sys.executable}{_AGENT}").chmod(0o755)
        box.write(box.bin / f"{name}.printed", printed)
        box.settings(f'[model]\nagent = "{name}"\n')
        self._arguments = box.bin / f"{name}.arguments"

    @property
    def arguments(self):
        """Those of its last run, or `None` if it never ran."""
        return json.loads(self._arguments.read_text()) if self._arguments.exists() else None


class Reply(NamedTuple):
    body: object
    """Bytes are sent as they are, and anything else as JSON."""
    status: int = 200
    headers: tuple = ()


class FakeServer:
    """A server on loopback that gives its replies in turn, and then repeats the last."""

    def __init__(self, *replies):
        self.headers, self.bodies = [], []
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body, status, headers = replies[min(len(owner.bodies), len(replies) - 1)]
                owner.headers.append(self.headers)
                owner.bodies.append(
                    json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                )
                self.send_response(status)
                for name, value in headers:
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

            def log_message(self, *_arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # A client may hang up on a large answer.
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_error):
        self._server.shutdown()
        self._server.server_close()
