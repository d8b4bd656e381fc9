"""No command prints a key that is in a file, apart from the two whose output must be exact."""

import pytest
from click.testing import CliRunner

from memdeck.cli.root import memdeck
from memdeck.project import view
from memdeck.store.masking import Masker
from sandbox import bullets, filler, one, secret

KEY = secret("github")
ENTRY = f"The deploy job signs in to the registry with {KEY}"
BODY = KEY[4:] * 2
BEGIN, END = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))
# The blank line makes two entries of it.
SPLIT_KEY = f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{BODY}\n{BODY}\n{END}\n"


@pytest.fixture
def run(box):
    def run(*arguments):
        result = CliRunner().invoke(memdeck, list(map(str, arguments)), catch_exceptions=False)
        return result.output

    return run


@pytest.mark.parametrize("flags", [[], ["--json"]], ids=["text", "json"])
def test_commands_mask_a_key(box, run, flags):
    box.write(box.memory, bullets(ENTRY, f"{ENTRY} on Fridays", "one"))
    box.write(box.repo / "deploy.md", bullets(ENTRY))
    box.write(box.user / "preferences.md", bullets(ENTRY))
    (box.home / ".claude").mkdir()
    entry = one(box.deck(), f"{ENTRY} on Fridays")
    commands = [
        ["memory", "--older", "0"] if not flags else ["budget"],
        ["memory"] if not flags else ["projects"],
        ["search", "deploy"],
        ["check"],
        ["initialize"],
        ["prefetch", "deploy"],
        ["sync", "--kind", "preference", "The deploy job signs in to the registry"],
        ["review"],
        ["remember", "The deploy job signs in to the registry"],
        ["move", entry.id, "local", "--dry-run"],
        ["share", entry.id, "--dry-run"],
        ["edit", entry.id, "two", "--dry-run"],
        ["forget", "Fridays"],
        ["undo"],
        ["redo"],
        ["history", "--diff"],
    ]
    for command in commands:
        assert KEY[:12] not in run(*command, *flags), command
    change = box.deck().history()[0].id
    assert "•••" in (shown := run("revert", change, *flags))
    assert KEY[:12] not in shown


def test_a_key_that_is_pushed_out_or_let_in_is_masked(box, run):
    box.write(box.memory, bullets(ENTRY) + filler(38))
    shown = run("--atomcode-rules", "4", "remember", "x" * 400, "--json")
    shown += run("--atomcode-rules", "4", "undo", "--json")
    assert KEY[:12] not in shown


def test_a_key_of_several_lines_is_masked_in_a_diff(box, run):
    lines = [secret("github", seed)[4:] + "AbCd" * 7 for seed in range(3)]
    marks = [f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END")]
    box.write(box.repo / "a.md", "\n".join(["```", marks[0], *lines, marks[1], "```", "", "- a\n"]))
    shown = run("forget", "--all", "BEGIN", "--dry-run") + run("forget", "--all", "BEGIN")
    shown += run("history", "--diff") + run("undo")
    assert "•••" in shown
    assert not [line for line in lines if line in shown]


@pytest.mark.parametrize(
    "command",
    [
        "memory",
        "memory --older 0",
        "search END",
        "search END --json",
        "check",
        "check --json",
        "forget --all END",
        "forget --all END --json",
        "forget --all END --dry-run",
        "forget --all END --purge",
        "forget --all END --purge --yes --json",
    ],
)
def test_a_key_that_spans_entries_is_masked(box, run, command):
    box.write(box.repo / "a.md", f"{SPLIT_KEY}\n{SPLIT_KEY}")
    shown = run(*command.split())
    assert "•••" in shown
    assert BODY[:12] not in shown


@pytest.mark.parametrize("flags", [[], ["--json"]], ids=["text", "json"])
def test_a_key_that_spans_entries_is_masked_in_history(box, run, flags):
    box.write(box.repo / "a.md", "- a\n")
    run("memory")
    box.write(box.repo / "a.md", f"- a\n\n{SPLIT_KEY}")
    run("forget", "--file", box.repo / "a.md")
    for command in (["history", "--diff"], ["undo"]):
        shown = run(*command, *flags)
        assert "•••" in shown
        assert BODY[:12] not in shown, command


def test_a_listing_looks_through_each_file_for_secrets_once(box, run, monkeypatch):
    built = []
    monkeypatch.setattr(view, "Masker", lambda files: built.append(files) or Masker(files))
    box.write(box.repo / "a.md", bullets(*(f"{ENTRY} on day {day}" for day in range(30))))
    assert run("memory", "--older", "0").count("•••••• on day") == 30
    assert len(built) == 1


def test_a_refusal_masks_the_entry_that_it_quotes(box, run):
    box.write(box.memory, bullets("one"))
    run("memory")
    box.write(box.memory, bullets("one", f"Use {KEY}"))
    run("memory")
    box.write(box.memory, bullets("two"))
    shown = run("revert", box.deck().history()[-1].id)
    assert "has changed or gone" in shown
    assert KEY[:12] not in shown


@pytest.mark.parametrize("command", [["memory", "--json"], ["prompt"], ["prompt", "--json"]])
def test_what_programs_take_for_the_real_text_is_exact(box, run, command):
    box.write(box.memory, bullets(ENTRY))
    assert ENTRY in run(*command)
