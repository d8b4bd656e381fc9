import pytest

from sandbox import bullets, fates, filler, metadata, texts

EXPIRED = metadata(id="m-1", expires_at="2001-01-01T00:00:00Z")


@pytest.mark.parametrize("rules", ["4", "5.0", "5.2"])
def test_fit_leaves_nothing_out_deletes_no_unique_text_and_keeps_private_text_private(box, rules):
    pinned = "p" * 400
    box.write(box.globals, filler(25, 200, "global"))
    box.write(
        box.memory,
        bullets(pinned + metadata(id="m-2", pinned=True), "twin", "twin", "old" + EXPIRED)
        + filler(20, 200),
    )
    deck = box.deck(rules)
    before, original = set(texts(deck.entries())), box.files(box.project)
    steps = deck.fit()
    assert [(step.action, step.text) for step in steps[:2]] == [("forget", "twin"), ("move", "old")]
    deck.commit(deck.plan_accept(steps))
    assert not any(meter.is_over for meter in deck.meters())
    assert set(texts(deck.entries())) == before
    assert fates(deck)[pinned] == "loaded"
    assert not any(b"global 0" in raw for raw in box.files(box.project).values())
    deck.undo()
    assert box.memory.read_bytes() == original[box.memory]


def test_fit_frees_a_tenth_and_no_more(box):
    box.write(box.memory, bullets(*(chr(0x4E00 + n) * 100 for n in range(33))))
    deck = box.deck()
    deck.commit(deck.plan_accept(deck.fit()))
    assert 0.85 < deck.meters()[0].used / deck.meters()[0].limit <= 0.9


def test_fit_serves_every_kind_of_meter(box):
    box.write(box.hermes, "\n§\n".join(chr(0x4E00 + n) * 100 for n in range(30)))
    for path, count in (
        (box.claude / "memory/MEMORY.md", 210),
        (box.copilot / "a.md", 210),
        (box.user / "a.md", 210),
        (box.repo / "a.md", 510),
    ):
        box.write(path, filler(count, 12))
    assert "Over budget" in box.run("budget", "--check", code=1).err
    box.run("fit", "--yes")
    box.run("budget", "--check")


def test_fit_archives_what_only_looks_like_a_repeat(box):
    box.write(box.memory, bullets("grep -l", "grep -L") + filler(40))
    assert "forget" not in {step.action for step in box.deck().fit()}


def test_what_leaves_claudes_index_stays_within_its_reach_links_last(box):
    memory = box.claude / "memory"
    box.write(memory / "topic.md", "Detail\n")
    box.write(memory / "MEMORY.md", "- [Topic](topic.md)\n" + filler(230, 12))
    assert box.json("fit", "--yes")["warnings"] == []
    index = (memory / "MEMORY.md").read_text()
    assert (index.count("\n"), "(topic.md)" in index, "(more-notes.md)" in index) == (
        180,
        True,
        True,
    )
    assert (index + (memory / "more-notes.md").read_text()).count("- entry ") == 230
    assert {"orphan", "over_limit"}.isdisjoint(problem.kind for problem in box.deck().check())


def test_fit_says_when_the_agent_will_lose_sight_of_something(box):
    box.write(box.memory, filler(45))
    assert "will lose sight of" in box.json("fit", "--dry-run")["warnings"][0]
    box.run("connect", "atomcode", "--yes")
    assert box.json("fit", "--dry-run")["warnings"] == []


def test_budget_check_and_fit_agree_about_a_token_budget(box):
    box.settings("token_budget = 300\n")
    box.write(box.claude / "memory/MEMORY.md", filler(90, 12))
    box.run("budget", "--check", code=1)
    assert box.deck().check()[0].kind == "over_limit"
    box.run("fit", "--yes")
    box.run("budget", "--check")
    box.write("CLAUDE.md", filler(90, 12, "rule"))
    before = box.files(box.claude)
    assert "instruction file" in box.run("fit", "--yes", code=1).err
    assert box.files(box.claude) == before


def test_a_document_keeps_its_overview_and_a_long_section_moves_with_its_heading(box):
    sections = {"Overview": 1, **{f"Part {n}": 9 for n in range(16)}, "Detail": 26}
    original = "\n".join(f"## {name}\n{filler(n, 20, name)}" for name, n in sections.items())
    index = box.write(box.claude / "memory/MEMORY.md", original)
    deck = box.deck()
    deck.commit(deck.plan_accept(deck.fit()))
    assert "## Overview\n- Overview 000" in index.read_text()
    assert "Detail" not in index.read_text()
    assert f"## Detail\n{filler(26, 20, 'Detail')}" in index.with_name("more-notes.md").read_text()
    deck.undo()
    assert index.read_text() == original


def test_a_fit_that_succeeds_does_not_say_that_it_failed(box):
    box.write(box.claude / "memory/MEMORY.md", filler(210, 20))
    assert box.run("fit", "--yes").err == ""
