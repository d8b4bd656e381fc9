"""Lets a model answer the product's requests at its leisure, through the `command` route.

A first run leaves each request in a folder as NAME.request.txt. Have a model write
NAME.answer.txt beside it, and run again.
"""

import sys

_PROGRAM = """
import pathlib, sys
request = sys.stdin.buffer.read()
files = pathlib.Path(sys.argv[1]).glob("*.request.txt")
asked = next(file for file in files if file.read_bytes() == request)
sys.stdout.buffer.write(asked.with_name(asked.name.replace(".request.", ".answer.")).read_bytes())
"""


def use_answers(deck, folder):
    command = [sys.executable, "-c", _PROGRAM, str(folder)]
    deck.setup.save_setting("model", {"command": command, "request_tokens": 24_000})


def is_answered(consultation, folder, name):
    """Write down each request that is new, and tell whether all of them have an answer."""
    names = [f"{name}-{number}" for number in range(len(consultation.batches))]
    folder.mkdir(parents=True, exist_ok=True)
    for each, batch in zip(names, consultation.batches, strict=True):
        if not (folder / f"{each}.request.txt").exists():
            (folder / f"{each}.request.txt").write_bytes(batch.request.text.encode())
    return all((folder / f"{each}.answer.txt").exists() for each in names)
