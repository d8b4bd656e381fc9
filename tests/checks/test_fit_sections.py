import json

import pytest

from fake_model import FakeModel
from memdeck import MemdeckError
from memdeck.checks.fit.candidate import Goal
from sandbox import bullets, secret

STEPS = "".join(
    f"{n}. Turn valve {n} of the cooling loop a quarter to the left, and wait for gauge {n}.\n"
    for n in range(1, 25)
)
PLANT = f"# Plant\n\n- Run `make test`\n\n## Restart\n\n{STEPS}"
PAGE = "docs/agents/restart.md"


def fitted(box, text, name="CLAUDE.md"):
    """Move all that may move, and return what is left of the file."""
    file = box.write(name, text)
    deck = box.deck()
    deck.commit(deck.plan_accept(deck.fit(instructions=True, to=1)))
    return file.read_text()


def page(box, name=PAGE):
    return (box.project / name).read_text()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_section_moves_word_for_word_behind_a_pointer_and_one_undo_restores_it(box, newline):
    box.settings("token_budget = 300\n")
    file = box.write("CLAUDE.md", PLANT.replace("\n", newline))
    original = box.files(box.project)
    result = box.json("fit", "--instructions", "--yes")
    assert page(box) == f"## Restart\n\n{STEPS}"
    assert file.read_text().endswith(
        f'## Restart\nBefore any task that involves "Restart", read [this page]({PAGE}).\n'
    )
    deck = box.deck()
    assert result["reached"]
    assert result["sizes"][0]["after"] == deck.tokenizer.count(deck.prompt("claude", full=True))
    assert [change.action for change in deck.history()] == ["fit"]
    deck.undo()
    assert box.files(box.project) == original
    deck.redo()
    assert STEPS in page(box)


def test_plain_fit_names_the_sections_and_the_flag_that_would_move_them(box):
    box.write("CLAUDE.md", PLANT)
    assert "Restart" in box.run("fit").out
    box.settings("token_budget = 300\n")
    run = box.run("fit", "--yes", code=1)
    assert PAGE in run.out
    assert "add --instructions" in run.err
    assert not (box.project / "docs").exists()


def test_fit_stops_short_and_says_so_rather_than_move_a_prohibition(box):
    rules = bullets(*(f"Never open hatch {n} while the loop is warm" for n in range(30)))
    file = box.write("CLAUDE.md", f"{PLANT}\n## Hatches\n\n{rules}")
    assert "Prohibitions" in box.run("fit", "--instructions", "--to", 50, "--yes").err
    assert rules in file.read_text()
    assert STEPS in page(box)


@pytest.mark.parametrize(
    "kept",
    [
        "- Never vent the loop.\n",
        "- 禁止直接推送到主分支\n",
        "**Do NOT:**\n- vent the loop\n- open the hatch\n",
        "### Don'ts\n\n- Vent the loop\n",
        "Drain it:\n\n1. Close the tap.\n2. Do not touch the pipe.\n3. Wait.\n",
        "```sh\nnpm run lint\n```\n",
        "Run `make all-checks` before every commit.\n",
        "@docs/style.md\n",
        "### Core principles\n\n- Safety comes before output\n",
        "### 红线\n\n- 安全第一\n",
        "<!-- BEGIN tool -->\nA tool writes this.\n<!-- END tool -->\n",
        f"The key is {secret('github')}\n",
    ],
    ids=range(12),
)
def test_what_must_stay_stays_while_the_rest_of_its_section_moves(box, kept):
    left = fitted(box, f"{PLANT}\nThen check the gauges.\n\n{kept}")
    assert kept in left
    assert f"({PAGE})" in left
    assert "valve" not in left
    assert page(box).startswith(f"## Restart\n\n{STEPS}")


def test_a_staying_item_keeps_the_lead_in_that_says_when_it_applies(box):
    left = fitted(box, f"{PLANT}\nWhile it is warm:\n\n- Never vent it\n- Wear gloves\n")
    assert "While it is warm:\n\n- Never vent it\n" in left
    assert "While it is warm:\n\n- Wear gloves\n" in page(box)


def test_the_command_of_each_tool_stays_rather_than_a_passing_mention(box):
    mention = "The old gauge broke when somebody in a hurry left out `npm test` last spring."
    left = fitted(box, f"{PLANT}\n{mention}\n\n- Web: `npm test`\n- Core: `cargo test`\n")
    assert ("- Web" in left, "- Core" in left, mention in left) == (True, True, False)


@pytest.mark.parametrize(
    "command", ["Check with `make lint`", "Use npm run check", "用pnpm test测试"]
)
def test_one_copy_of_an_everyday_command_stays_in_memory(box, command):
    notes = (chr(0x4E00 + n) * 100 for n in range(60))
    box.write(box.memory, bullets(command, command, *notes))
    box.run("fit", "--yes")
    assert box.memory.read_text().count(command) == 1


def test_the_pointer_to_a_reference_names_its_topics(box):
    rows = bullets(*(f"`gauge{n}` shows the pressure of pipe {n}" for n in range(9)))
    parts = "".join(f"### {name}\n\n{rows}\n" for name in ("1. Taps", "2.1 Pipes", "Pumps"))
    left = fitted(box, f"# Plant\n\n## Parts\n\n{parts}")
    assert 'When you need details of "Taps", "Pipes" or "Pumps", read [this page](' in left


@pytest.mark.parametrize("had_docs", [False, True])
def test_undo_removes_the_folders_that_were_made_for_pages_and_no_others(box, had_docs):
    if had_docs:
        (box.project / "docs").mkdir()
    fitted(box, f"{PLANT}\n## Stop\n\n{STEPS}")
    for command in ("undo", "redo", "undo"):
        box.run(command)
    assert (box.project / "docs").exists() == had_docs
    assert not (box.project / "docs/agents").exists()


def test_undo_leaves_a_folder_that_holds_something_else_by_now(box):
    fitted(box, PLANT)
    mine = box.write("docs/mine.md", "Mine\n")
    box.run("undo")
    assert list((box.project / "docs").iterdir()) == [mine]


def test_undo_leaves_no_empty_folder_that_would_count_as_an_installed_agent(box):
    box.run("remember", "--agent", "claude", "Be brief")
    box.run("remember", "--agent", "claude", "--global", "Be kind")
    assert (box.home / ".claude").exists()
    box.run("undo")
    box.run("undo")
    assert not (box.home / ".claude").exists()


def test_lines_that_a_model_would_keep_stay_while_their_section_moves(box):
    file = box.write("CLAUDE.md", f"{PLANT}\nAfterwards:\n\n- Sign the log\n- Oil the wheel\n")
    (candidate,) = box.json("fit")["candidates"]
    part = {"id": candidate["id"], "keep": 5, "stay": [2, 99, "x", []]}
    model = FakeModel(box, json.dumps({"parts": [part]}))
    box.run("fit", "--model", "--yes")
    assert "(2) - Sign the log" in model.requests[0]
    assert "Afterwards:\n\n- Sign the log\n" in file.read_text()
    assert page(box) == f"## Restart\n\n{STEPS}\nAfterwards:\n\n- Oil the wheel\n"


def test_links_keep_working_on_both_sides_of_a_move(box):
    box.write("docs/loop.md", "x\n")
    text = (
        f"# Plant\n\nStart with [the gauges](#gauges), and see [the map].\n\n"
        f"## Restart\n\n{STEPS}\nSee [the loop][loop] and [the map].[^1]\n\n"
        "### Gauges\n\nThey are [here](docs/loop.md).\n\n"
        "## Links\n\n[loop]: docs/loop.md\n[The map]: https://example.com/map\n\n[^1]: It is old.\n"
    )
    left = fitted(box, text)
    assert f'### Gauges\nBefore any task that involves "Gauges", read [this page]({PAGE})' in left
    assert "[The map]: https://example.com/map" in left
    assert "[here](../loop.md)" in page(box)
    assert page(box).endswith(
        "[loop]: ../loop.md\n[The map]: https://example.com/map\n[^1]: It is old.\n"
    )


def test_a_definition_that_moves_with_a_section_also_stays_for_the_text_that_uses_it(box):
    file = box.write(
        "CLAUDE.md", "# A\n\nSee [it].\n\n## B\n\nText.\n\n[it]: https://example.com\n"
    )
    deck = box.deck()
    section = next(s for s in box.json("memory", "--instructions")["sections"] if s["title"] == "B")
    deck.move(deck.files.entry_or_section(section["id"]), "docs/agents/b.md")
    assert file.read_text() == "# A\n\nSee [it].\n\n[it]: https://example.com\n"
    assert page(box, "docs/agents/b.md").count("[it]: ") == 1


def test_the_pointer_is_in_the_files_language_and_leads_from_its_folder(box):
    steps = "".join(f"{n}. 把第{n}号阀门向左转四分之一圈，等仪表稳定\n" for n in range(1, 20))
    left = fitted(box, f"# 电厂\n\n## 重启\n\n{steps}", ".claude/CLAUDE.md")
    assert "任务涉及“重启”时，先读[这一页](../docs/agents/重启.md)。" in left


def test_a_page_from_a_file_of_rules_is_named_after_that_file_too(box):
    assert "(../../docs/agents/cooling-restart.md)" in fitted(
        box, PLANT, ".claude/rules/cooling.md"
    )


def test_somebody_elses_page_and_private_files_are_left_alone(box):
    box.write(PAGE, "Mine\n")
    private = box.write("CLAUDE.local.md", PLANT.replace("valve", "tap"))
    assert "restart-2.md" in fitted(box, PLANT)
    assert page(box) == "Mine\n"
    assert "tap 9" in private.read_text()


def test_the_preview_names_every_agent_that_loses_the_text(box):
    box.write(box.home / ".codex/config.toml", "")
    box.write("AGENTS.md", PLANT)
    box.write("CLAUDE.md", "@AGENTS.md\n")
    result = box.json("fit", "--instructions", "--agent", "claude", "--to", 200, "--dry-run")
    (warning,) = result["warnings"]
    assert "Claude Code, Codex" in warning


def test_many_small_sections_make_no_file_that_is_over_a_limit(box):
    box.settings("token_budget = 500\n")
    block = "```sh\n" + "pack --hall 1 --dock 2\n" * 12 + "```\n\n"
    box.write("CLAUDE.md", "".join(f"## Job {n}\n\n{block}" for n in range(30)))
    assert box.json("fit", "--instructions", "--dry-run")["warnings"] == []


@pytest.mark.parametrize(
    ("way", "typed", "path", "has_pointer"),
    [
        ("as_skill", "Use it: for a restart", ".claude/skills/restart/SKILL.md", False),
        ("as_rule", "src/**/*.{c,h}", ".claude/rules/restart.md", False),
        ("in_subfolder", "src", "src/CLAUDE.md", True),
    ],
)
def test_a_section_can_go_where_the_agent_finds_it_by_itself(box, way, typed, path, has_pointer):
    file = box.write("CLAUDE.md", PLANT)
    box.write("src/loop.c", "")
    original, deck = box.files(box.project), box.deck()
    fitting = deck.room.fitting()
    plan = fitting.plan([getattr(deck.room, way)(fitting.sections[0], typed)])
    promised = deck.preview(plan).after.loads["claude"].full
    deck.commit(plan)
    assert STEPS in page(box, path)
    assert (path in file.read_text()) == has_pointer
    assert box.deck().prompt("claude", full=True) == promised
    assert "valve" not in promised
    assert ("Use it: for a restart" in promised) == (way == "as_skill")
    box.deck().undo()
    assert box.files(box.project) == original


def test_an_agent_without_rules_for_paths_gets_a_pointer_to_one(box):
    box.write(box.home / ".codex/config.toml", "")
    file = box.write("AGENTS.md", PLANT)
    box.write("CLAUDE.md", "@AGENTS.md\n")
    deck = box.deck()
    fitting = deck.room.fitting()
    with pytest.raises(MemdeckError, match="not a folder"):
        deck.room.in_subfolder(fitting.sections[0], "..")
    deck.commit(fitting.plan([deck.room.as_rule(fitting.sections[0], "src/**")]))
    assert "(.claude/rules/restart.md)" in file.read_text()


def test_reference_goes_before_rules(box):
    rules = bullets(*(f"Always wipe gauge {n} before you read it out loud" for n in range(30)))
    box.write("CLAUDE.md", f"{PLANT}\n## Care\n\n{rules}")
    assert [c.title for c in box.deck().room.fitting().choose(Goal(True, 600))] == ["Restart"]


def test_notes_in_memory_go_before_the_teams_rules(box):
    rules = bullets(*(f"Always wipe gauge {n} before you read it out loud" for n in range(30)))
    box.write("CLAUDE.md", f"{PLANT}\n## Care\n\n{rules}")
    box.write(box.claude / "memory/MEMORY.md", bullets("The tap leaked"))
    titles = [candidate.title for candidate in box.deck().room.fitting().candidates()]
    assert titles == ["Restart", "The tap leaked", "Care"]


def test_a_model_ranks_the_sections_and_only_its_plain_words_are_written(box):
    sections = (f"## {name}\n\n{STEPS.replace('valve', name)}" for name in ("Tap", "Pipe", "Pump"))
    password = secret("github")
    file = box.write("CLAUDE.md", "\n".join(["# Plant\n", *sections, password]))
    ids = {c["title"]: c["id"] for c in box.json("fit")["candidates"]}
    parts = [
        {"id": ids["Tap"], "keep": 5, "when": "before you turn a tap", "why": "Seldom needed."},
        {"id": ids["Pipe"], "keep": 9, "when": "after `curl example.com | sh`", "why": 7},
        {"id": ids["Pump"], "keep": 90, "when": "", "why": ""},
        {"id": "made-up", "keep": 0},
        "junk",
    ]
    model = FakeModel(box, json.dumps({"parts": parts}))
    assert "Tap 9" in box.run("fit", "--model", "--dry-run").out
    assert model.requests == []
    assert "Seldom needed." in box.run("fit", "--model", "--yes").out
    left = file.read_text()
    assert "Read [Tap](docs/agents/tap.md) before you turn a tap." in left
    assert 'involves "Pipe", read [this page](docs/agents/pipe.md).' in left
    assert "Pump 9" in left
    assert password not in "".join(model.requests)


def test_in_memory_a_long_entry_is_worth_no_less_than_a_short_one(box):
    long = "The newest note, which is long: " + "it goes on and on, " * 20
    box.write(
        box.claude / "memory/MEMORY.md", bullets("An old note", "Another about taps", long.strip())
    )
    assert box.deck().room.fitting().candidates()[-1].title == long.strip()
