import shlex

import chats
from fake_model import FakeModel, answer, finding
from sandbox import bullets, texts
from screen import opened

SAID = ["the money is in cents, and maybe use tabs"]
FOUND = answer(
    finding("Money is in cents", "money is in cents"),
    finding("Indent with tabs", "use tabs", sure=False),
)


async def test_a_route_is_chosen_and_saved_and_nothing_goes_before_a_yes(box):
    model = FakeModel(box, FOUND)
    box.settings("")
    (box.bin / "codex").symlink_to(box.bin / "sed")
    chats.claude(box, "chat", SAID)
    async with opened(box.deck()) as screen:
        await screen.press("x", *"a model", "enter")
        assert ("Codex, with your login" in screen.text, "Claude Code, with" in screen.text) == (
            True,
            False,
        )
        await screen.press(*"command", "enter", *shlex.join(model.command), "enter")
        assert "Requests: 1" in screen.text
        assert SAID[0] in screen.text
        await screen.press("enter", "escape")
        assert model.requests == []
        await screen.press("x", *"the model", "enter", "y")
        assert "Money is in cents" in screen.text
        assert "Indent with tabs" not in screen.text
        await screen.press("-", "*", "W", "y")
        assert "Indent with tabs" in screen.text
    assert (box.claude / "memory/MEMORY.md").read_text() == bullets("Money is in cents")
    assert texts(box.deck().maybe()) == ["Indent with tabs"]
    assert list(box.deck().settings.model.command) == model.command


async def test_escape_stops_a_slow_model_and_the_chat_stays_unread(box):
    FakeModel(box, "sleep")
    chats.claude(box, "chat", SAID)
    async with opened(box.deck()) as screen:
        await screen.press("x", *"the model", "enter")
        screen.post("y")
        await screen.sees("Asking the model")
        screen.post("escape")
        await screen.sees("Stopped")
    assert box.deck().model.prepare_extract().batches


async def test_an_entry_names_its_readers_and_the_prompt_view_what_was_sent(box):
    (box.home / ".codex").mkdir()
    box.write("CLAUDE.md", bullets("own rule"))
    box.write("AGENTS.md", bullets("shared rule"))
    async with opened(box.deck()) as screen:
        await screen.press("/", *"is:instructions shared", "enter")
        assert "CLAUDE.md is read instead" in screen.text
        await screen.press("v", "E")
        assert "recorded what it sent" in screen.text
