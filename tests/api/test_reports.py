"""What went wrong for users of other memory tools, one test for each report."""

import re

import pytest

from memdeck import ConflictError, Deck, Edit, Finding, MemdeckError
from sandbox import bullets, fates, filler, jsonl, one, secret, texts


@pytest.mark.parametrize(("rules", "count"), [("4", 38), ("5.2", 32)])
def test_the_preview_names_every_entry_that_will_not_load(box, rules, count):
    box.write(box.memory, filler(count, 99))
    deck = box.deck(rules)
    preview = deck.remember("A correction that is long enough to tip it over. " * 2, dry_run=True)
    deck.commit(preview.plan)
    lost = [text for text, fate in fates(deck).items() if fate != "loaded"]
    assert lost
    assert [shift.entry.text for shift in preview.pushed_out] == lost


def test_a_long_entry_is_saved_whole_and_shown_as_shortened(box):
    deck = box.deck()
    deck.remember("长" * 2100)
    assert fates(deck) == {"长" * 2100: "shortened"}


def test_a_finding_that_says_less_is_known(box):
    box.write(box.user / "preferences.md", "- Do not run the emulator. I start it myself.\n")
    assert box.deck().sync("preference", "Do not run the emulator.").outcome == "known"


def test_a_changed_number_is_a_conflict_and_never_merged(box):
    notes = box.write(box.repo / "tests-notes.md", "- There are 37 fixtures\n")
    deck = box.deck()
    assert deck.sync("pitfall", "There are 15 fixtures", topic="tests").outcome == "held"
    assert notes.read_text() == "- There are 37 fixtures\n"
    box.append(notes, "- There are 15 fixtures\n")
    assert [problem.kind for problem in deck.check()] == ["conflict"]


def test_reordered_chinese_is_shown_as_a_pair(box):
    box.write(box.memory, bullets("回答必须诚实，不要编造", "不要编造，回答要诚实"))
    assert [len(problem.entries) for problem in box.deck().check()] == [2]


def test_an_open_edit_and_an_outside_append_both_survive(box):
    box.write(box.memory, "- mine\n")
    deck = box.deck()
    plan = deck.plan("edit", [Edit(one(deck, "mine"), "edited")])
    box.append(box.memory, "- theirs\n")
    deck.commit(plan)
    assert box.memory.read_text() == bullets("edited", "theirs")


def test_an_open_edit_of_a_rewritten_entry_writes_nothing(box):
    box.write(box.memory, "- mine\n")
    deck = box.deck()
    plan = deck.plan("edit", [Edit(one(deck, "mine"), "edited")])
    box.write(box.memory, "- rewritten\n")
    with pytest.raises(ConflictError):
        deck.commit(plan)
    assert box.memory.read_text() == "- rewritten\n"


def test_editing_one_entry_of_a_crlf_hermes_file_leaves_the_others(box):
    box.write(box.hermes, "one\r\nmore\r\n§\r\ntwo\r\n§\r\nthree")
    deck = box.deck()
    deck.edit(one(deck, "two"), "2")
    assert box.hermes.read_bytes() == "one\r\nmore\r\n§\r\n2\r\n§\r\nthree".encode()


def test_a_pasted_hermes_delimiter_is_refused(box):
    with pytest.raises(MemdeckError, match="§"):
        box.deck().remember("a\n§\nb", agent="hermes")


def test_a_bom_hides_the_first_bullet_and_has_a_repair(box):
    box.write(box.memory, "\ufeff- first\n- second\n")
    deck = box.deck()
    assert fates(deck) == {"first": "ignored", "second": "loaded"}
    deck.commit(deck.plan_fix(deck.check()[0]))
    assert box.memory.read_bytes() == b"- first\n- second\n"


def test_remember_global_without_text_is_a_usage_error(box):
    box.run("remember", "--global", code=2)
    assert box.files() == {}


def test_from_home_the_one_file_is_edited_once_and_metered_twice(box):
    box.write(box.globals, bullets("a", "b"))
    deck = Deck(box.home, atomcode_rules="5.2")
    assert deck.prompt().count("- a\n") == 2
    assert texts(deck.find("a")) == ["a"]
    deck.forget(deck.find("a"))
    deck.remember("c")
    assert box.globals.read_text() == bullets("b", "c")


def test_the_resolved_claude_folder_is_shown_for_colliding_names_and_worktrees(box):
    slug = re.sub(r"[^a-zA-Z0-9]", "-", str(box.root / "新闻"))
    shared = box.write(box.home / ".claude/projects" / slug / "memory/MEMORY.md", "- news\n")
    for name in ("新闻", "暂存"):
        (box.root / name).mkdir()
        assert str(shared) in box.run("memory", cwd=box.root / name).out
    main = box.write(box.claude / "memory/MEMORY.md", "- shop\n")
    box.git("init")
    box.git("commit", "--allow-empty", "-m", "start")
    box.git("worktree", "add", "../feature")
    assert str(main) in box.run("memory", cwd=box.root / "feature").out


def test_a_proposal_whose_target_changed_or_vanished_is_listed_with_the_reason(box):
    notes = box.write(box.repo / "general-notes.md", "- The dev server listens on port 3000\n")
    deck = box.deck()
    found = [
        Finding("pitfall", "The dev server listens on port 8080"),
        Finding("pitfall", "Fonts load late"),
    ]
    deck.extract(findings=found, force=True)
    notes.unlink()
    replacing, adding = box.json("review")["proposals"]
    assert "changed or gone" in replacing["trouble"]
    assert "file is gone" in adding["trouble"]


@pytest.mark.parametrize(
    "message",
    [
        "=== MEMORY ===\n[Global]\n- Always use single quotes\n- Never commit on Fridays",
        "<memdeck-memory>\n- Always use single quotes\n</memdeck-memory>",
        "No problem, go on",
        "no dialog appeared",
        "这是什么？",
    ],
)
def test_quoted_memory_and_small_talk_are_not_findings(box, message):
    chat = box.write("chat.jsonl", jsonl(*[{"turn_id": n, "user": message} for n in range(3)]))
    assert box.deck().extract(transcripts=[chat], force=True).proposals == []


def test_markup_and_escapes_are_shown_literally_and_counted(box):
    entries = ["[/", "[Global] x", "[Title](a.md)", "<|endoftext|>", "a\x1b[2Jb"]
    box.write(box.memory, bullets(*entries))
    listing = box.run("memory").out
    assert all(text in listing for text in [*entries[:-1], "a␛[2Jb"])
    meter = box.json("budget")["meters"][0]
    assert meter["chars"] == len(box.run("prompt").out)
    assert meter["tokens"] > 30


@pytest.mark.parametrize("template", ["rtsp://admin:{}@cam/", "keystore 的密码是 {}"])
def test_passwords_are_refused_with_the_reason(box, template):
    refusal = box.run("remember", template.format(secret("password")), code=1).err
    assert "password" in refusal
    assert "--allow-secret" in refusal
    assert not box.memory.exists()
