import json

import pytest

import chats
from fake_model import FakeModel
from memdeck.checks.tidy import lost_from
from sandbox import bullets, one, secret, texts

ENTRIES = [
    "Always reply in Chinese",
    "总是用中文回复",
    "When you want to run the tests, the command to use is `make test` on port 5433",
    "The dev server is on port 3000",
    "The dev server is on port 8080",
    "The cart sprint is over",
]


def answering(box, *operations):
    rows = [
        {
            "op": op,
            "ids": [one(box.deck(), ENTRIES[n]).id for n in numbers],
            "text": text,
            "why": "",
        }
        for op, numbers, text in operations
    ]
    return FakeModel(
        box, json.dumps({"operations": [*rows, {"op": "retire", "ids": ["made-up"]}, 7]})
    )


def test_operations_go_through_review_as_one_change_and_a_loss_is_shown(box):
    password = secret("password")
    original = box.write(box.memory, bullets(*ENTRIES, f"the password is {password}")).read_text()
    model = answering(
        box,
        ("merge", [0, 1], "用中文回复"),
        ("shorten", [2], "Test with `make test`"),
        ("contradiction", [4, 3], ""),
        ("retire", [5], ""),
        ("shorten", [0], "An id is used once"),
    )
    box.run("tidy", "--dry-run")
    assert model.requests == []
    assert [proposal["lost"] for proposal in box.json("tidy")["proposals"]] == [
        [],
        ["5433"],
        [],
        [],
    ]
    assert (box.memory.read_text(), password in model.requests[0]) == (original, False)
    assert "leaves out: 5433" in box.run("review").out
    box.run("review", "--accept-all", "--yes")
    assert texts(box.deck().entries())[:3] == ["用中文回复", "Test with `make test`", ENTRIES[4]]
    assert texts(box.deck().entries())[-2:] == [ENTRIES[3], ENTRIES[5]]
    box.run("undo")
    assert box.memory.read_text() == original


def test_entries_that_are_retired_together_are_one_proposal(box):
    box.write(box.memory, bullets(*ENTRIES))
    answering(box, ("retire", [3, 4, 5], ""))
    assert "3 entries" in box.run("tidy").out
    deck = box.deck()
    (proposal,) = deck.proposals()
    deck.commit(deck.plan_accept([deck.review.revise(proposal, target=box.local)]))
    assert box.memory.read_text() == bullets(*ENTRIES[:3])
    assert box.local.read_text() == bullets(*ENTRIES[3:])


def test_a_rejected_operation_does_not_come_back(box):
    box.write(box.memory, bullets(*ENTRIES))
    answering(box, ("retire", [5], ""))
    (proposal,) = box.json("tidy")["proposals"]
    box.run("review", "--reject", proposal["id"])
    assert box.json("tidy")["proposals"] == []


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("Never edit src/api.gen.ts", "不要改 src/api.gen.ts", []),
        ("Never edit src/api.gen.ts", "Edit src/api.ts", ["src/api.gen.ts", "Never"]),
        ("Never push. Do not skip tests", "Push. Do not skip tests", ["Never"]),
        ("Run npm run build --force 30 times", "Run npm run build 300 times", ["--force", "30"]),
    ],
)
def test_what_a_new_text_loses(old, new, lost):
    assert lost_from(old, new) == lost


def test_a_password_that_only_its_neighbour_gives_away_is_not_sent(box):
    first, second = secret("password", 1), secret("password", 2)
    box.write(
        box.memory,
        bullets(f"Staging password: {first}", f"Production: {second}") + "\n- Be brief\n",
    )
    FakeModel(box, "")
    chats.claude(box, "chat", ["about staging and production"])
    for command in (["tidy"], ["extract", "--model"]):
        shown = box.run(*command, "--dry-run").out
        assert ("Be brief" in shown, second in shown) == (True, False)


def test_private_and_shared_entries_are_not_merged(box):
    box.write(box.memory, bullets(ENTRIES[0]))
    box.write(box.local, bullets(ENTRIES[1]))
    answering(box, ("merge", [0, 1], "用中文回复"))
    assert box.json("tidy")["proposals"] == []


def test_an_entry_that_is_too_long_to_send_is_mentioned(box):
    box.write(box.memory, bullets("Be brief", "Long. " * 400))
    FakeModel(box, "")
    result = box.run("tidy", "--dry-run")
    assert "Long." not in result.out
    assert "1 entry is longer than 2,000 characters" in result.out + result.err


def test_a_number_inside_a_word_is_lost_only_if_it_has_gone():
    assert lost_from("P2级的任务优先级较低", "P2级任务靠后") == []
    assert lost_from("P2级的任务优先级较低", "任务靠后") == ["2"]
