"""Skills, commands and subagents: what is listed, what it costs, and what is lost."""

import json
import os

import pytest

from memdeck import MemdeckError
from sandbox import jsonl

SKILL = ".claude/skills/refund/SKILL.md"
BODY = "# Refunds\n\n- Open the ledger\n- Open the ledger\n- Read `gone/away.py`\n"


def skill(name, description="Handles refunds", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n{BODY}"


def many(box, count, folder=".claude"):
    for n in range(count):
        about = f"Prepares billing report number {n} for audit. " * 20
        box.write(f"{folder}/skills/job{n:02}/SKILL.md", skill(f"job{n:02}", about))


def fates(box, agent="claude"):
    listed = box.deck().agents.load(agent).listed
    return {item.name: item.verdict.fate for item in listed}


def test_only_the_description_is_an_entry_and_only_the_full_prompt_holds_it(box):
    box.write(SKILL, skill("refund"))
    deck = box.deck()
    assert deck.entries() == []
    assert [entry.text for entry in deck.entries(instructions=True)] == ["Handles refunds"]
    load = deck.agents.load("claude")
    assert (load.text, load.full) == ("", "- refund: Handles refunds")
    assert deck.check() == []


@pytest.mark.parametrize(
    "field",
    [
        "description: Use when: money goes back",
        'description: "Use when: money goes back"',
        "description: >-\n  Use when:\n  money goes back\n\n# a comment",
        "description: |\n  Use when: money\n\n  goes back",
        "description:\n  'Use when: money\n  goes back'",
    ],
)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_description_is_edited_however_it_is_written(box, field, start, newline):
    def text(field):
        return start + f"---\n{field}\ntools: Read\n---\n{BODY}".replace("\n", newline)

    path = box.write(SKILL, text(field).encode())
    deck = box.deck()
    [entry] = deck.entries(instructions=True)
    assert entry.text == "Use when: money goes back"
    deck.commit(deck.plans.edit(entry, '退款: "now" # or never'))
    comment = "\n\n# a comment" if "comment" in field else ""
    assert path.read_bytes().decode() == text(f'description: "退款: \\"now\\" # or never"{comment}')
    deck.undo()
    assert path.read_bytes().decode() == text(field)


@pytest.mark.parametrize("head", ["", "---\nname: ship\n---\n"])
def test_editing_a_first_line_that_stands_in_gives_the_file_a_description(box, head):
    path = box.write(".claude/commands/ship.md", head + BODY)
    deck = box.deck()
    [entry] = deck.entries(instructions=True)
    assert entry.text == "Refunds"
    deck.commit(deck.plans.edit(entry, "Ships a release"))
    assert path.read_text().endswith(f"description: Ships a release\n---\n{BODY}")
    assert deck.agents.load("claude").full == "- ship: Ships a release"


def test_a_description_that_yaml_cannot_hold_is_refused(box):
    path = box.write(SKILL, f"---\ndescription: Refunds\n---\n{BODY}")
    deck = box.deck()
    [entry] = deck.entries(instructions=True)
    with pytest.raises(MemdeckError, match="control characters"):
        deck.edit(entry, "Re\x7ffunds")
    assert "description: Refunds" in path.read_text("utf-8")


def test_a_description_is_neither_forgotten_nor_moved(box):
    path = box.write(SKILL, skill("refund"))
    deck = box.deck()
    [entry] = deck.entries(instructions=True)
    for plan in (deck.plans.forget([entry]), deck.plans.move(entry, "archive")):
        with pytest.raises(MemdeckError, match="switch it off"):
            deck.commit(plan)
    assert path.read_text() == skill("refund")


def test_dropped_descriptions_are_one_problem_and_fit_leaves_them_alone(box):
    many(box, 40)
    assert list(fates(box).values()).count("left_out") == 14
    [problem] = box.deck().check()
    assert (problem.kind, len(problem.entries)) == ("over_limit", 14)
    assert "memdeck skills" in box.run("budget", "--check", code=1).stderr.decode()
    assert box.deck().fit(instructions=True) == []


def test_the_most_used_skill_keeps_its_description(box):
    many(box, 40)
    box.write(box.home / ".claude.json", json.dumps({"skillUsage": {"job39": {"usageCount": 3}}}))
    assert fates(box)["job39"] == "loaded"


@pytest.mark.parametrize(
    ("settings", "limit", "note"),
    [
        ({}, 30_000, "default model assumed"),
        ({"model": "claude-sonnet-4-5"}, 8_000, ""),
        ({"model": "haiku", "skillListingBudgetFraction": 0.02}, 60_000, ""),
        ({"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "20000"}}, 20_000, ""),
        ({"model": "opus", "skillListingBudgetFraction": "half", "env": 3}, 30_000, ""),
    ],
)
def test_claudes_budget_follows_the_model_and_the_settings(box, settings, limit, note):
    box.write(SKILL, skill("refund"))
    box.write(".claude/settings.json", json.dumps(settings))
    meter = box.deck().agents.load("claude").meters[-1]
    assert (meter.name, meter.limit, meter.note) == ("skills", limit, note)


@pytest.mark.parametrize(
    ("chosen", "limit", "note"),
    [
        (None, 8_000, "model of the latest chat"),
        ("sonnet[1m]", 40_000, "model of the latest chat"),
        ("opus", 30_000, ""),
        ("claude-sonnet-5", 30_000, ""),
    ],
)
def test_the_latest_chat_gives_the_model_that_the_settings_leave_open(box, chosen, limit, note):
    def answer(model, **more):
        return {"type": "assistant", "message": {"model": model, "content": []}, **more}

    box.write(SKILL, skill("refund"))
    box.write(".claude/settings.json", json.dumps({"model": chosen}))
    others = [answer("<synthetic>"), answer("claude-haiku-5", isSidechain=True)]
    chats = [[answer("claude-opus-5")], [answer("claude-sonnet-4-5"), *others], [{"type": "user"}]]
    for at, rows in enumerate(chats, 1):
        os.utime(box.write(box.claude / f"{at}.jsonl", jsonl(*rows)), (at, at))
    meter = box.deck().agents.load("claude").meters[-1]
    assert (meter.limit, meter.note) == (limit, note)


@pytest.mark.parametrize("wrong", ["refund.md", "refund/skill.md"])
def test_a_misplaced_skill_is_reported_and_moved(box, wrong):
    box.write(f".claude/skills/{wrong}", skill("refund"))
    box.write(".claude/skills/README.md", "About these skills\n")
    deck = box.deck()
    [problem] = deck.check()
    assert "never listed" in problem.message
    deck.commit(deck.plan_fix(problem))
    assert fates(box) == {"refund": "loaded"}
    assert (box.project / SKILL).read_text() == skill("refund")


def test_frontmatter_that_is_too_long_to_read_is_reported(box):
    box.write(SKILL, skill("refund", "word " * 5000))
    assert any("20,000 characters" in problem.message for problem in box.deck().check())


def test_a_skill_that_moves_into_a_folder_keeps_its_links(box):
    box.write("docs/refunds.md", "Ask first\n")
    body = "\n## Steps\n\nSee [this]({}docs/refunds.md) and [these](#steps).\n"
    box.write(".claude/skills/refund.md", skill("refund") + body.format("../../"))
    deck = box.deck()
    [problem] = deck.check()
    deck.commit(deck.plan_fix(problem))
    assert (box.project / SKILL).read_text() == skill("refund") + body.format("../../../")


def test_a_nested_skill_is_reported_but_a_skills_own_files_are_not(box):
    box.write(".claude/skills/money/refund/SKILL.md", skill("refund"))
    box.write(".claude/skills/ship/SKILL.md", skill("ship"))
    box.write(".claude/skills/ship/examples/one/SKILL.md", skill("one"))
    [problem] = box.deck().check()
    assert SKILL in problem.message
    assert not problem.fixes


def test_a_linked_skill_is_one_file_and_a_loop_of_links_ends(box):
    box.write(box.home / ".codex/config.toml", "")
    box.write(".agents/skills/refund/SKILL.md", skill("refund"))
    (box.project / ".claude/skills").mkdir(parents=True)
    (box.project / ".claude/skills/refund").symlink_to("../../.agents/skills/refund")
    (box.project / ".claude/skills/loop").symlink_to(".")
    deck = box.deck()
    [entry] = deck.entries(instructions=True)
    assert set(deck.view.readers(entry)) == {"claude", "codex"}


def test_an_imported_skill_is_sent_whole_and_listed(box):
    box.write(SKILL, skill("refund"))
    box.write("CLAUDE.md", f"@{SKILL}\n")
    full = box.deck().agents.load("claude").full
    assert "Open the ledger" in full
    assert full.endswith("- refund: Handles refunds")


def test_a_description_is_searched_and_journaled(box):
    path = box.write(SKILL, skill("refund"))
    assert [e["text"] for e in box.json("search", "refunds")["entries"]] == ["Handles refunds"]
    path.write_text(skill("refund", "Handles chargebacks"))
    [change] = box.json("history")["changes"]
    box.run("revert", str(change["id"]))
    assert path.read_text() == skill("refund")


def test_servers_are_named_and_never_started(box):
    box.write(SKILL, skill("refund"))
    server = {"command": "touch", "args": [str(box.project / "started")]}
    box.write(".mcp.json", json.dumps({"mcpServers": {"tickets": server}}))
    found = box.json("skills", "--agent", "claude")["servers"]
    assert [server["name"] for server in found] == ["tickets"]
    assert "tickets" in box.run("budget").stdout.decode()
    assert not (box.project / "started").exists()


def test_hermes_lists_the_start_of_a_description(box):
    box.write(box.home / ".hermes/skills/money/refund/SKILL.md", skill("refund", "x" * 61))
    assert box.deck().agents.load("hermes").full == f"    - refund: {'x' * 57}..."


def test_atomcodes_descriptions_share_its_room(box):
    many(box, 20, ".atomcode")
    assert set(fates(box, "atomcode").values()) == {"shortened"}
    assert 7_950 < len(box.deck().agents.load("atomcode").full) <= 8_000


SWITCHES = {
    "claude": (".claude", ".claude/settings.local.json", '{\n  "model": "opus"\n}\n'),
    "codex": (".codex", "~/.codex/config.toml", "# Mine\nmodel = 'o'\n"),
    "qwen": (".qwen", ".qwen/settings.json", '{"skills": {"disabled": ["other"]}}'),
    "gemini": (".gemini", ".gemini/settings.json", '{\n  // Mine\n  "ui": {}\n}\n'),
    "opencode": (".opencode", "opencode.json", '{"permission": {"skill": {"*": "allow"}}}'),
    "copilot-cli": (".github", "~/.copilot/settings.json", '{"theme": "dark"}'),
    "cursor": (".cursor", ".cursor/skills/refund/SKILL.md", skill("refund")),
}


@pytest.mark.parametrize("agent", SWITCHES)
def test_a_skill_is_switched_off_and_on_in_the_agents_own_way(box, agent, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    folder, file, before = SWITCHES[agent]
    box.write(f"{folder}/skills/refund/SKILL.md", skill("refund"))
    path = box.write(box.home / file[2:] if file.startswith("~") else file, before)
    deck = box.deck()
    [item] = deck.agents.load(agent).listed
    plan = deck.plans.switch([item.source], agent=agent)
    assert deck.preview(plan).after.loads[agent].full == ""
    assert path.read_text() == before
    deck.commit(plan)
    assert deck.agents.load(agent).full == ""
    off = path.read_text()
    deck.commit(deck.plans.switch([item.source], on=True, agent=agent))
    assert (path.read_text(), deck.agents.load(agent).full) == (before, item.text)
    deck.undo()
    assert path.read_text() == off
    deck.undo()
    assert path.read_text() == before


def test_switching_off_shows_what_gets_back_in_and_keeps_no_copy_of_the_settings(box):
    many(box, 27)
    box.write(
        ".claude/settings.local.json",
        '{\n"env": {"WORD": "plover"},\n' + '"a": 1,\n' * 9 + '"b": 2\n}',
    )
    shown = box.run("skills", "--off", "job00", "--yes").stdout.decode()
    assert "no longer lists job00" in shown
    assert "1 entry gets back in" in shown
    assert fates(box)["job00"] == "inactive"
    stored = (path for path in box.home.rglob("*") if path.is_file())
    assert not any(b"plover" in path.read_bytes() for path in stored)


def test_a_plugins_skill_is_not_edited_and_goes_off_with_its_plugin(box):
    folder = box.home / ".claude/plugins/cache/market/pay/1"
    box.write(folder / "skills/refund/SKILL.md", skill("refund"))
    box.write(folder / "agents/clerk.md", skill("clerk"))
    installed = {"plugins": {"pay@market": [{"installPath": str(folder)}]}}
    box.write(box.home / ".claude/plugins/installed_plugins.json", json.dumps(installed))
    box.write(box.home / ".claude/settings.json", '{"enabledPlugins": {"pay@market": true}}')
    entry_id = box.json("skills", "pay:refund")["skills"][0]["id"]
    assert "plugin" in box.run("edit", entry_id, "Other", code=1).stderr.decode()
    assert (
        "pay:clerk, pay:refund" in box.run("skills", "--off", "pay:refund", "--yes").stdout.decode()
    )
    box.run("skills", "--on", "pay:refund", "pay:clerk", "--yes")
    assert set(fates(box).values()) == {"loaded"}


@pytest.mark.parametrize("settings", ["{oops", '{"skillOverrides": 3}', "[]"])
def test_settings_that_cannot_take_a_switch_are_left_as_they_are(box, settings):
    box.write(SKILL, skill("refund"))
    path = box.write(".claude/settings.local.json", settings)
    assert (
        "settings.local.json"
        in box.run("skills", "--off", "refund", "--yes", code=1).stderr.decode()
    )
    assert path.read_text() == settings


def test_an_agent_without_a_switch_says_so(box):
    box.write(".atomcode/skills/refund/SKILL.md", skill("refund"))
    assert "no way" in box.run("skills", "--off", "refund", "--yes", code=1).stderr.decode()
    assert "Nothing is called" in box.run("skills", "--off", "other", code=1).stderr.decode()


def test_a_description_in_another_encoding_is_reported(box):
    box.write(SKILL, skill("refund", "处理退款，以及客户提出的发票问题").encode("gbk"))
    [problem] = box.deck().check()
    assert "UTF-8" in problem.fixes[0].label


def test_the_first_meter_counts_the_listing_too(box):
    box.write(SKILL, skill("refund"))
    budget = box.json("budget", "--agent", "claude")
    assert budget["meters"][0]["tokens"] == budget["agents"][0]["parts"]["skills"] > 0


def test_a_page_beside_subagents_is_no_problem_but_a_nameless_subagent_is(box):
    box.write(".claude/agents/references/style.md", BODY)
    box.write(".claude/agents/clerk.md", "---\ndescription: Files invoices\n---\n")
    [problem] = box.deck().check()
    assert problem.source.name == ".claude/agents/clerk.md"
