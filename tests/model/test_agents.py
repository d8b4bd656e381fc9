"""Programs as the model. Scripts stand in for the agents; `make live` runs the real ones."""

import json
import tomllib

import pytest

import chats
from fake_model import FakeAgent, FakeModel, answer, finding
from memdeck import MemdeckError
from memdeck.base import limits
from sandbox import bullets, texts, unix_only
from screen import opened

pytestmark = unix_only

SAID = "the money is in cents, so run $fix-totals and [$shop:ship](a/SKILL.md) in $HOME for $5"
ANSWER = answer(finding("Money is stored in cents", "the money is in cents"))
RESULT = {"type": "result", "is_error": False, "structured_output": json.loads(ANSWER)}
START = {"type": "system", "subtype": "init"}


@pytest.fixture(autouse=True)
def chat(box):
    chats.claude(box, "chat", [SAID])


def consult(box):
    deck = box.deck()
    return texts(deck.model.extract(deck.model.prepare_extract(), force=True).proposals)


@pytest.mark.parametrize(
    "printed", [RESULT, [START, RESULT], [START, {"type": "result", "result": ANSWER}, START]]
)
def test_claude_codes_answer_is_read_with_or_without_verbose(box, printed):
    FakeAgent(box, "claude", json.dumps(printed))
    assert consult(box) == ["Money is stored in cents"]


@pytest.mark.parametrize("said", [{"result": "Not logged in"}, {"errors": ["Not logged in"]}])
def test_claude_codes_verbose_failure_names_its_cause(box, said):
    FakeAgent(box, "claude", json.dumps([START, {"type": "result", "is_error": True, **said}]))
    with pytest.raises(MemdeckError, match=r": Not logged in$"):
        consult(box)


def test_codex_neither_lists_skills_nor_loads_those_that_a_chat_mentions(box):
    codex = FakeAgent(box, "codex", ANSWER)
    assert consult(box) == ["Money is stored in cents"]
    settings = [word for word in codex.arguments if word.startswith("skills.")]
    assert tomllib.loads("\n".join(settings))["skills"] == {
        "include_instructions": False,
        "config": [{"name": name, "enabled": False} for name in ("fix-totals", "shop:ship")],
    }


def test_a_program_that_prints_too_much_at_once_is_refused_and_not_cut(box):
    FakeModel(box, ANSWER.ljust(limits.ANSWER_BYTES + 1))
    with pytest.raises(MemdeckError, match="larger than 4 MiB"):
        consult(box)


@pytest.mark.parametrize(
    ("agent", "variable", "is_billed"),
    [
        ("claude", "ANTHROPIC_API_KEY", True),
        ("claude", "ANTHROPIC_AUTH_TOKEN", True),
        ("claude", "CODEX_API_KEY", False),
        ("codex", "CODEX_API_KEY", True),
        ("codex", "OPENAI_API_KEY", False),
    ],
)
def test_the_recipient_names_a_key_that_replaces_the_login(
    box, monkeypatch, agent, variable, is_billed
):
    FakeAgent(box, agent, ANSWER)
    monkeypatch.setenv(variable, "")
    assert "your login" in box.deck().model.route().recipient
    monkeypatch.setenv(variable, "sesame")
    assert (variable if is_billed else "your login") in box.deck().model.route().recipient


def test_a_key_that_the_agents_own_settings_choose_is_named_too(box, monkeypatch):
    box.write(box.home / ".claude/settings.json", '{"env": {"ANTHROPIC_AUTH_TOKEN": "sesame"}}')
    FakeAgent(box, "claude", ANSWER)
    assert "ANTHROPIC_AUTH_TOKEN" in box.deck().model.route().recipient
    provider = 'model_provider = "relay"\n[model_providers.relay]\nenv_key = "RELAY_KEY"\n'
    box.write(box.home / ".codex/config.toml", provider)
    monkeypatch.setenv("RELAY_KEY", "sesame")
    FakeAgent(box, "codex", ANSWER)
    assert "RELAY_KEY" in box.deck().model.route().recipient


@pytest.mark.parametrize("command", ["extract --model", "extract --model --dry-run", "tidy --json"])
def test_a_command_warns_of_the_bill(box, command):
    box.write(box.memory, bullets("Use pnpm", "Prefer pnpm"))
    FakeAgent(box, "codex", '{"findings": [], "operations": []}')
    done = box.run(*command.split(), env={"CODEX_API_KEY": "sesame"})
    assert "CODEX_API_KEY is set, so Codex will bill that key" in done.err
    assert "sesame" not in done.out + done.err


async def test_the_screen_warns_of_the_bill_before_anything_is_sent(box, monkeypatch):
    claude = FakeAgent(box, "claude", json.dumps(RESULT))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sesame")
    async with opened(box.deck()) as screen:
        await screen.press("x", *"the model", "enter")
        assert "ANTHROPIC_API_KEY is set, so Claude Code will bill" in screen.text
    assert claude.arguments is None
