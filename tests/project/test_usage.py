import json
import os
import time
from contextvars import copy_context

import pytest

from calls import DAY, call, chat, chats, ran, rows
from memdeck.agents import jsonl as transcripts
from memdeck.base.jobs import Job, StoppedError
from sandbox import bullets, jsonl, secret

NO_TURBO = "error: could not locate executable turbo"


def usage(box, **options):
    deck = box.deck()
    return deck.chats.usage(deck.refresh(), **options)


def used(box):
    return {use.text: use.tally.used for use in usage(box).uses}


def indexes(box):
    return box.files(box.own / "state/chats")


@pytest.mark.parametrize(
    ("written", "command", "counts"),
    [
        ("pnpm build", "cd web && CI=1 timeout 60 pnpm run build 2>&1 | tail", True),
        ("pnpm build", "pnpm --filter web build", True),
        ("pnpm build", "pnpm build:docs", False),
        ("pnpm build", "echo 'pnpm build'", False),
        ("pnpm build", "git commit -F - <<'EOF'\npnpm build\nEOF", False),
        ("pytest -x", "uv run pytest tests -x", True),
        ("pytest tests/unit/", "pytest tests/unit/test_cart.py", True),
        ("pytest tests/unit/", "pytest tests/slow", False),
        ("git push origin main", "git push origin fix; git checkout main", False),
        ("git checkout -b <name>", "git checkout -b refunds", True),
        ("--no-verify", "git commit --no-verify", True),
        ("docs/testing.md", "sed -n '1,80p' ./docs/testing.md", True),
        ("docs/testing.md", "cat /elsewhere/shop/docs/testing.md", True),
        ("docs/testing.md", "git add docs/testing.md", False),
        ("docs/", "cat docs/testing.md", True),
        ("README.md", "cat docs/README.md", False),
    ],
)
def test_a_command_counts_however_it_was_spelt(box, written, command, counts):
    box.write("docs/testing.md", "Tests\n")
    box.write("README.md", "Shop\n")
    box.write("CLAUDE.md", bullets(f"See `{written}` first"))
    chat(box, "one", ran(command))
    assert used(box) == {written: int(counts)}


def test_each_command_of_a_block_has_its_own_line_and_prose_has_none(box):
    text = (
        "Press `Open in browser` and keep `snake_case`.\n\n```bash\nmake  # all\nshop seed\n```\n"
    )
    box.write("CLAUDE.md", text)
    chat(box, "one", ran("make"), tokens=20_000)
    chat(box, "two", ran("make"), tokens=30_000)
    found = box.json("usage")
    uses = [(use["line"], use["text"], use["used"], use["chats"]) for use in found["uses"]]
    assert uses == [(4, "make", 2, 2), (5, "shop seed", 0, 2)]
    assert (found["chats"], found["start_tokens"], found["cached_tokens"]) == (2, 25_000, 15_000)
    assert "too few" in box.run("usage").out


def test_a_command_that_cannot_be_told_from_others_gets_no_count(box):
    box.write("CLAUDE.md", bullets("Clean up with `find logs -mtime +7 -delete`", "Prefer `rg`"))
    chat(box, "one", ran("find src -name x"), ran("rg x"))
    assert used(box) == {"rg": 1}


def test_only_chats_after_a_line_was_written_count(box):
    box.git("init", "-q")
    for days_ago, lines in ((30, "make test"), (10, "make test\nmake lint")):
        box.write("CLAUDE.md", f"```sh\n{lines}\n```\n")
        box.git("add", ".")
        box.git("commit", "-qm", "Rules", f"--date={int(time.time()) - days_ago * DAY} +0000")
    for days_ago in (40, 20, 5):
        chat(box, f"chat{days_ago}", ran("make test && make lint"), days_ago=days_ago)
    assert [use.tally[:2] for use in usage(box).uses] == [(2, 2), (1, 1)]
    assert usage(box, days=7).chats == 1


def test_a_subagents_work_counts_for_its_parent(box):
    box.write("CLAUDE.md", bullets("Run `make test`", "Run `make lint`"))
    parent = chat(box, "parent", ran("ls"))
    chat(box, "parent/subagents/agent-1", ran("make test"), sessionId="parent", tokens=90_000)
    inner = next(rows(box, [ran("make lint")]))
    box.append(parent, jsonl({"type": "progress", "data": {"message": inner}}))
    found = usage(box)
    assert (found.chats, found.usual_start().tokens) == (1, 20_000)
    assert used(box) == {"make test": 1, "make lint": 1}


def test_what_is_never_used_is_listed_by_cost_once_there_are_enough_chats(box):
    for name, words in (("ship", 3), ("typed", 3), ("short", 2), ("long", 40)):
        text = f"---\nname: {name}\ndescription: {'Does things. ' * words}\n---\nBody\n"
        box.write(f".claude/skills/{name}/SKILL.md", text)
    box.write(".claude/agents/critic.md", "---\nname: critic\ndescription: Reviews\n---\nBody\n")
    box.write(".mcp.json", json.dumps({"mcpServers": {"bug-db": {}, "maps": {}}}))
    box.write(box.claude / "memory/MEMORY.md", bullets("[Tax](tax.md)", "[Mail](mail.md)"))
    for name in ("tax", "mail"):
        box.write(box.claude / f"memory/{name}.md", bullets("A fact"))
    first = chat(
        box,
        "first",
        call("Skill", skill="ship"),
        call("mcp__bug-db__search"),
        call("Read", file_path=str(box.claude / "memory/tax.md")),
        call("Read", file_path=str(box.project / ".claude/agents/critic.md")),
    )
    typed = {"content": "<command-name>/typed</command-name>"}
    box.append(first, jsonl({"type": "user", "message": typed}))
    assert usage(box).unused == []
    chats(box, 4, ran("ls"))
    unused = box.json("usage")["unused"]
    assert {each["name"] for each in unused} == {"long", "short", "critic", "mail.md", "maps"}
    assert (unused[0]["name"], unused[-1]["name"], unused[-1]["tokens"]) == ("long", "maps", None)


def test_a_recorded_cut_is_shown(box):
    files = [{"path": "MEMORY.md", "content": "- A\n\n> WARNING: MEMORY.md is 300 lines"}]
    record = {"type": "attachment", "attachment": {"type": "instructions", "files": files}}
    box.append(chat(box, "one", ran("ls")), jsonl(record))
    assert "memory was cut in 1 chat" in box.run("usage").out


# Failures


def test_an_error_of_three_chats_is_shown_with_what_then_worked(box):
    steps = (ran("bun run lint | tail", NO_TURBO), ran("bun install"), ran("bun run lint"))
    chats(box, 2, *steps)
    (box.claude / "fork.jsonl").write_bytes((box.claude / "chat0.jsonl").read_bytes())
    assert usage(box).failures == []
    chat(box, "third", *steps)
    [failure] = box.json("usage")["failures"]
    assert (failure["text"], failure["chats"], failure["entry"]) == (NO_TURBO, 3, None)
    assert failure["worked"] == "bun install && bun run lint"


@pytest.mark.parametrize(
    "step",
    [
        ran("pytest", "FAILED tests/test_a.py::test_b - AssertionError\n1 failed in 2s", True),
        ran("tsc", "src/a.ts(3,1): error TS2304: Cannot find name 'x'.", True),
        ran("bun run lint", 'error: script "lint" exited with code 1', True),
        ran("bun test | tail", "error: Database connection failed\n 31 pass"),
        ran("git commit", "Error: the payment was declined\n2 failed, 9 passed", True),
        ran("bun test", "error: Cannot find module '../gone' from 'a.ts'", True),
        ran("bun run lint", "$ biome check --error-on-warnings", True),
        ran("git log | grep x || echo 'No matches found'", "No matches found"),
        ran("git commit", "husky - pre-commit script failed (code 1)", True),
        ran("cat notes.txt", "cat: notes.txt: No such file or directory", True),
        ran("cat build.log | tail", NO_TURBO),
        call("Edit", "File has not been read yet.", True, file_path="a.py"),
        call("Read", "File does not exist.", True, file_path="a.py"),
    ],
)
def test_ordinary_failures_are_left_out(box, step):
    chats(box, 3, step)
    assert usage(box).failures == []


def test_a_test_run_counts_for_its_set_up_and_is_not_put_right_by_other_tests(box):
    failed = ran("bun test a.test.ts", "error: DB_URL is not set\n 0 pass", True)
    chats(
        box, 3, failed, ran("bun test b.test.ts"), ran("DB_URL=x doppler run -- bun test a.test.ts")
    )
    [failure] = usage(box).failures
    assert failure.text == "error: DB_URL is not set"
    assert failure.worked == "DB_URL=x doppler run -- bun test a.test.ts"


@pytest.mark.parametrize(
    ("step", "text"),
    [
        (ran("pnpm test", "zsh:1: command not found: pnpm", True), "command not found: pnpm"),
        (call("Skill", "Unknown skill: ship", True, skill="ship"), "Skill: Unknown skill: ship"),
        (call("mcp__db__ask", "Access denied. Log in", True), "mcp__db__ask: Access denied"),
    ],
)
def test_a_program_a_skill_or_a_server_that_is_not_there_is_shown(box, step, text):
    chats(box, 3, step)
    assert [failure.text for failure in usage(box).failures] == [text]


def test_an_instruction_that_fails_is_a_problem_on_its_entry(box):
    box.write(
        "CLAUDE.md", bullets("Check with `make lint`", "Never run `make all`", "See `a/b.md`")
    )
    missing = call("Read", "File does not exist.", True, file_path=str(box.project / "a/b.md"))
    banned = ran("make all", "fatal: the disk is full", True)
    chats(box, 3, ran("make lint", NO_TURBO, True), banned, missing)
    problems = [p for p in box.json("check")["problems"] if p["kind"] == "failing"]
    assert len(problems) == 2
    assert any(NO_TURBO in problem["message"] for problem in problems)
    assert {f.cause and f.cause.line for f in usage(box).failures} == {1, None, 3}
    chats(box, 4, ran("make lint"), name="fine")
    assert {f.cause and f.cause.line for f in usage(box).failures} == {None, 3}


def test_any_other_failure_goes_to_extract_with_its_count(box):
    chats(box, 4, ran("gh pr diff --stat", "unknown flag: --stat", True), ran("gh pr diff"))
    box.settings('[model]\ncommand = ["never-run"]\n')
    assert "failed in 4 chats: gh pr diff --stat" in box.run("extract", "--model", "--dry-run").out
    assert not indexes(box)
    for _again in range(2):
        box.run("extract")
    [proposal] = box.deck().review.maybe()
    assert "unknown flag: --stat" in proposal.text
    assert proposal.by_tool


# The index


def test_only_what_is_new_is_read_and_a_call_may_end_later(box, monkeypatch):
    for number in range(3):
        path = chat(box, f"chat{number}", *[ran("ls")] * 50)
    asked, answered = rows(box, [ran("make", NO_TURBO, True)])
    box.append(path, jsonl(asked) + jsonl(answered)[:30])
    chats(box, 2, ran("make", NO_TURBO, True), name="other")
    assert (usage(box).damaged, usage(box).failures) == (1, [])
    box.append(path, jsonl(answered)[30:])
    parsed, parse = [], transcripts._parsed
    monkeypatch.setattr(transcripts, "_parsed", lambda line: parsed.append(line) or parse(line))
    found = usage(box)
    assert (found.damaged, found.failures[0].chats) == (0, 3)
    assert len(parsed) < 15


def test_an_unchanged_chat_is_not_opened_again_even_of_a_removed_worktree(box, monkeypatch):
    worktree = box.project / ".claude/worktrees/fix"
    store = box.claude.with_name(f"{box.claude.name}--claude-worktrees-fix")
    box.write(store / "old.jsonl", jsonl(*rows(box, [ran("ls")], cwd=str(worktree))))
    chats(box, 3, ran("make", NO_TURBO, True))
    chat(box, "chat0/subagents/agent-1", ran("ls"), sessionId="chat0")
    first = usage(box)
    monkeypatch.delattr(transcripts, "open_plain")
    assert (first.chats, len(first.failures)) == (4, 1)
    assert usage(box) == first


def test_a_chat_that_is_replaced_or_deleted_stops_counting(box):
    box.write("CLAUDE.md", bullets("Run `make test`"))
    chats(box, 2, ran("make test"), ran("ls"))
    assert used(box) == {"make test": 2}
    chat(box, "chat0", ran("ls"))
    os.unlink(box.claude / "chat1.jsonl")
    assert used(box) == {"make test": 0}
    assert usage(box, read_new=False).chats == 1


def test_damage_to_a_chat_is_counted_and_a_damaged_index_is_built_again(box):
    chat(box, "whole", ran("ls"))
    box.write(box.claude / "broken.jsonl", b"\xff\x00{{{\n")
    assert "1 chat is damaged" in box.run("usage").err
    [index] = indexes(box)
    index.write_bytes(b"not a database" * 100)
    assert usage(box).chats == usage(box, read_new=False).chats == 1


def test_a_reading_that_is_stopped_goes_on_from_there(box):
    chats(box, 4, ran("ls"))
    job = Job(on_progress=lambda share: share > 0.4 and job.stop())
    with pytest.raises(StoppedError):
        copy_context().run(job.run, lambda: usage(box))
    assert 0 < usage(box, read_new=False).chats < 4 == usage(box).chats


def test_the_index_keeps_no_secret_and_only_the_text_that_is_shown(box):
    key = secret("github")
    chats(box, 3, ran(f"deploy --token {key}", f"error: bad credentials {key}", True))
    chat(box, "once", ran("frobnicate zebra.txt", "error: unheard of", True))
    assert key not in box.run("usage").out
    [stored] = indexes(box).values()
    assert b"bad credentials" in stored
    assert not any(text.encode() in stored for text in (key, "zebra", "frobnicate", "unheard"))


def test_the_index_keeps_a_missing_file_only_while_an_entry_names_it(box):
    chats(box, 3, ran("cat docs/zebra.md", "cat: docs/zebra.md: No such file or directory", True))
    for rule, is_shown in (("Be brief", False), ("Read `docs/zebra.md`", True), ("Be kind", False)):
        box.write("CLAUDE.md", bullets(rule))
        assert bool(usage(box).failures) == is_shown
        [stored] = indexes(box).values()
        assert (b"zebra" in stored) == is_shown


def test_a_purge_reaches_the_index_and_the_text_does_not_come_back(box):
    box.write(box.memory, bullets("The host is zanzibar"))
    chats(box, 3, ran("deploy | tail", "error: cannot reach zanzibar"))
    assert "zanzibar" in box.run("usage").out
    box.run("forget", "zanzibar", "--purge", "--yes")
    assert "zanzibar" not in box.run("usage").out
    assert not any(b"zanzibar" in content for content in box.files(box.own).values())


def test_no_hook_builds_the_index(box):
    chats(box, 3, ran("make", NO_TURBO, True))
    for event in ("SessionStart", "SessionEnd"):
        box.hook(event, session="chat0", transcript_path=str(box.claude / "chat0.jsonl"))
    assert not indexes(box)
