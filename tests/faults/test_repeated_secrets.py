"""A password that one entry labels is a secret in the file's other entries too."""

import pytest

from fake_model import FakeModel
from sandbox import bullets, jsonl, one

PASSWORD = "Zq8" + "vT3kLm92xWp"
REPEAT = f"Log in to staging as admin, and type {PASSWORD} twice"


@pytest.fixture(autouse=True)
def memory(box):
    entries = [f"password: {PASSWORD}", *(f"Rule {n}" for n in range(70)), REPEAT, "Use pnpm"]
    box.write(".atomcode/memory.md", bullets(*entries))
    box.git("init")
    box.git("add", "--force", ".")


@pytest.mark.parametrize(
    "command",
    [
        ("check", "--model"),
        ("tidy",),
        ("extract", "--model", "--transcript", "chat.jsonl"),
    ],
    ids=lambda command: command[0],
)
def test_it_is_not_sent_to_a_model(box, command):
    said = {"type": "user", "message": {"content": "Always log in to staging as admin, use pnpm"}}
    box.write("chat.jsonl", jsonl(said))
    FakeModel(box)
    requests = "".join(each["text"] for each in box.json(*command, "--dry-run")["requests"])
    assert "Use pnpm" in requests
    assert PASSWORD not in requests


def test_it_is_masked_in_the_diff_of_a_change(box):
    entry_id = one(box.deck(), REPEAT).id
    for command in (("forget", "--id", entry_id), ("move", entry_id, "global")):
        printed = box.run(*command, "--dry-run").out
        assert "Log in to staging" in printed
        assert PASSWORD not in printed


def test_it_is_masked_where_an_entry_is_quoted(box):
    box.write(box.repo / "deploy.md", bullets(f"password: {PASSWORD}", REPEAT))
    shorter, similar = "Log in to staging as admin, and type", REPEAT.replace(PASSWORD, "it")
    commands = [
        ("remember", shorter, "--dry-run"),
        ("sync", "--kind", "pitfall", "--topic", "deploy", similar),
        ("review",),
    ]
    for command in commands:
        printed = box.run(*command, code=None).out
        assert "type •" in printed, command
        assert PASSWORD not in printed, command


def test_fit_does_not_move_it_to_a_file_in_which_nothing_would_reveal_it(box):
    steps = [f"Step {n} of the deployment is described here at some length" for n in range(30)]
    text = f"- password: {PASSWORD}\n\n## Deployment\n\n{bullets(*steps, REPEAT)}"
    box.write("AGENTS.md", text)
    deck = box.deck()
    moving = [e.text for each in deck.room.fitting().candidates() for e in each.entries]
    assert {"Rule 1", steps[0]} <= set(moving)
    assert REPEAT not in moving
