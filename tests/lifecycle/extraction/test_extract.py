import pytest

import chats
from chats import RULES
from memdeck import Finding, MemdeckError
from sandbox import bullets, secret, texts

PATTERNS = [
    "Replay webhooks with make replay",
    "Fixtures live in tests/fixtures",
    "金额一律用整数分存储",
]


def notes(box, *lines, name="s"):
    box.write(box.session / f"notes-{name}.md", bullets(*lines))


def test_three_findings_are_needed_and_fewer_carry_over(box):
    deck = box.deck()
    notes(
        box,
        *(f"pattern: {text}" for text in PATTERNS[:2]),
        "progress: halfway",
        "correction: Use tabs",
    )
    first = deck.extract(session="s")
    assert (first.proposals, first.findings) == ([], 2)
    notes(box, f"模式：{PATTERNS[2]}", name="next")
    assert sorted(texts(deck.extract(session="next").proposals)) == sorted(PATTERNS)
    assert not box.repo.exists()
    assert not box.user.exists()


def test_a_session_is_extracted_without_another_open_ones_notes(box):
    notes(box, f"pattern: {PATTERNS[0]}")
    notes(box, f"pattern: {PATTERNS[1]}", name="other")
    assert texts(box.deck().extract(session="s", force=True).proposals) == PATTERNS[:1]


def test_targets_follow_the_table(box):
    deck = box.deck()
    deck.sync("correction", "Use pnpm, not npm")
    deck.sync("correction", "use pnpm, not npm.")
    deck.sync("pattern", PATTERNS[0], topic="payments")
    deck.sync("pattern", "In general, read the whole error before changing anything")
    deck.sync("deviation", "The review skill was skipped for a one-line fix")
    assert {p.target for p in deck.extract().proposals} == {
        box.user / "preferences.md",
        box.user / "patterns.md",
        box.repo / "payments-notes.md",
        box.repo / "skill-deviations.md",
    }


def test_a_correction_noted_once_is_no_finding_however_it_is_worded(box):
    deck = box.deck()
    deck.sync("correction", "Never use npm, always use pnpm")
    assert deck.extract(force=True).proposals == []


def test_nothing_remembered_queued_or_rejected_is_proposed(box):
    box.write(box.memory, bullets(PATTERNS[0]))
    notes(box, *(f"pattern: {text}" for text in PATTERNS))
    deck = box.deck()
    queued, rejected = deck.extract(force=True).proposals
    deck.reject([rejected])
    notes(box, *(f"pattern: {text}." for text in PATTERNS), name="later")
    assert deck.extract(force=True).proposals == []
    assert deck.proposals() == [queued]


def test_a_contradiction_proposes_to_replace_the_entry(box):
    box.write(box.memory, "- The dev server listens on port 3000\n")
    deck = box.deck()
    found = deck.extract(
        findings=[Finding("pitfall", "The dev server listens on port 8080")], force=True
    )
    deck.commit(deck.plan_accept(found.proposals))
    assert box.memory.read_text() == "- The dev server listens on port 8080\n"


def test_accepting_is_one_change_and_undoing_it_brings_the_proposals_back(box):
    notes(box, *(f"pattern: {text}" for text in PATTERNS))
    deck = box.deck()
    deck.commit(deck.plan_accept(deck.extract().proposals))
    assert deck.proposals() == []
    deck.undo()
    assert texts(deck.proposals()) == PATTERNS
    assert not box.repo.exists()


def test_copilots_own_notes_go_to_its_own_files(box):
    memories = box.copilot_workspace() / "memory-tool/memories"
    box.write(
        memories / "YWJj/plan.md", bullets(f"pattern: {PATTERNS[0]}", "I prefer short answers")
    )
    assert {p.target for p in box.deck().extract(force=True).proposals} == {
        memories / "repo/notes.md",
        box.copilot / "preferences.md",
    }


@pytest.mark.parametrize("shape", chats.SHAPES)
def test_each_agents_transcript_is_found_and_only_the_persons_words_are_read(box, shape):
    shape(box, "chat", RULES)
    proposals = box.json("extract")["proposals"]
    assert len(proposals) == 3
    assert all(p["evidence"][0] in RULES for p in proposals)
    assert not any("memdeck" in p["target"] or ".memories" in p["target"] for p in proposals)


def test_another_projects_chats_are_not_offered(box):
    chats.atomcode_52(box, "chat", RULES)
    assert [chat.title for chat in box.deck().chats.recent()] == RULES[:1]
    assert box.json("extract", cwd=box.root)["proposals"] == []


def test_a_correction_in_each_of_two_chats_counts_twice_but_a_fork_or_a_rereading_does_not(box):
    said = ["No, use pnpm instead of npm"]
    deck, first = box.deck(), chats.atomcode_52(box, "first", said)
    for chat in (first, first, chats.atomcode_52(box, "fork", said, inherited=1)):
        assert deck.extract(transcripts=[chat], force=True).proposals == []
    (proposal,) = deck.extract(
        transcripts=[chats.atomcode_52(box, "second", said)], force=True
    ).proposals
    assert "pnpm" in proposal.text
    assert proposal.target == box.globals


def test_a_cut_off_row_is_counted_as_skipped_and_an_unknown_one_is_ordinary(box):
    chat = chats.claude(box, "chat", RULES)
    box.append(chat, '{"type": "from-the-future"}\n{"type": "user", "mess')
    result = box.deck().extract(transcripts=[chat])
    assert (len(result.proposals), result.skipped) == (3, 1)


def test_a_file_that_is_no_transcript_is_refused(box):
    with pytest.raises(MemdeckError, match="not a transcript"):
        box.deck().extract(transcripts=[box.write("notes.txt", "hello\n")])


def test_no_secret_reaches_a_proposal_or_the_state_file(box):
    password, key = secret("password"), secret("github")
    chat = chats.claude(
        box,
        "chat",
        [
            f"Remember that the db password is {password}",
            f"记住：token 用 {key}",
            f"测试库密码是 {password}，记住以后都用这个",
            *RULES,
        ],
    )
    notes(box, f"pattern: deploy with {key}")
    assert len(box.deck().extract(transcripts=[chat]).proposals) == 3
    assert password.encode() not in box.state.read_bytes()
    assert key.encode() not in box.state.read_bytes()


def test_a_projects_finding_never_replaces_a_global_entry(box):
    box.write(box.globals, "- Indent with 4 spaces\n")
    finding = Finding("pattern", "Indent with 2 spaces", scope="project")
    (proposal,) = box.deck().extract(findings=[finding], force=True).proposals
    assert (proposal.action, proposal.evidence[-1]) == ("add", "Indent with 4 spaces")
    assert proposal.target != box.globals


def test_a_rule_after_a_long_paste_is_found_and_the_cut_is_mentioned(box):
    paste = "```\n" + "Always use tabs\n" * 5000 + "```\n" + "12:00:00 a line of a log\n" * 5000
    chat = chats.claude(box, "chat", [f"{paste}\n{RULES[0]}"])
    result = box.deck().extract(transcripts=[chat], force=True)
    assert [proposal.evidence for proposal in result.proposals] == [(RULES[0],)]
    assert "read only at both ends: 1" in result.message


def test_a_message_that_is_edited_and_sent_again_was_said_once(box):
    first = "Don't mock the database. Fix the login test"
    chat = chats.claude(box, "chat", [first, f"{first} and the signup test"])
    result = box.deck().extract(transcripts=[chat], force=True)
    assert (result.proposals, texts(result.maybe)) == ([], ["Don't mock the database"])


@pytest.mark.parametrize("space", ["\u00a0", "\u202f"])
def test_a_no_break_space_counts_as_a_space(box, space):
    password = secret("password")
    said = [*RULES, f"Remember that the db password is {password}"]
    typed = chats.claude(box, "typed", [message.replace(" ", space) for message in said])
    plain = chats.claude(box, "plain", said)
    expected = box.deck().extract(transcripts=[plain], dry_run=True).proposals
    proposals = box.deck().extract(transcripts=[typed]).proposals
    assert len(proposals) == 3
    assert [(p.text, p.target) for p in proposals] == [(p.text, p.target) for p in expected]
    assert password.encode() not in box.state.read_bytes()


def test_a_prompt_that_is_copied_into_each_chat_was_said_once(box):
    prompt = (
        "List the open pull requests with their authors and their age in days. Do not add links."
    )
    copies = [chats.claude(box, name, [prompt]) for name in ("first", "second", "third")]
    result = box.deck().extract(transcripts=copies, force=True)
    assert (result.proposals, texts(result.maybe)) == ([], ["Do not add links"])
