import json
import os

import pytest

from memdeck import MemdeckError, SecretError
from sandbox import bullets, filler, one, secret

FACTS = [
    "Fonts load after the first paint",
    "The queue drops jobs without an owner",
    "Coupons expire at midnight in Shanghai",
    "Uploads need a content type",
    "Search ignores one-letter words",
    "Invoices round half to even",
    "Avatars are cached for a week",
    "The importer skips blank rows",
    "Webhooks retry with backoff",
    "Passkeys require HTTPS",
    "Maps bill by the tile",
]


def test_initialize_pools_200_lines_with_preferences_first(box):
    box.write(box.user / "debugging.md", filler(150, 12, "d"))
    box.write(box.user / "preferences.md", filler(120, 12, "p"))
    box.write(box.repo / "eam-notes.md", "- not inlined\n")
    text = box.deck().initialize().text
    assert text.count("\n- ") == 200
    assert text.index("- p 119") < text.index("- d 000") < text.index("- d 079")
    assert "Left out: debugging.md (70 lines)" in text
    assert "eam-notes.md" in text
    assert "not inlined" not in text


def test_initialize_restores_the_newest_summary_until_its_slice_is_closed(box):
    deck = box.deck()
    os.utime(deck.checkpoint("cart", "design", summary="older").summary.path, (1, 1))
    deck.checkpoint("cart", "build", summary="done: the model\nnext: wire the controller")
    text = deck.initialize().text
    assert "## Next\n- wire the controller" in text
    assert "older" not in text
    deck.checkpoint("cart", "ship", close=True)
    assert "summary-cart" not in deck.initialize().text


def test_prefetch_puts_names_first_and_stops_at_five(box):
    for number in range(6):
        box.write(box.repo / f"other-{number}.md", "- eam eam eam\n")
    box.write(box.repo / "eam-assets.md", "- nothing in the text\n")
    result = box.deck().prefetch(["eam"])
    assert len(result.files) == 5
    assert result.text.startswith(
        'Prefetched Memory:\n  - /memories/repo/eam-assets.md (name matches "eam")\n'
    )


def test_prefetch_reads_chinese_and_returns_nothing_irrelevant(box):
    box.write(box.repo / "a.md", "# 支付\n- 支付回调可能重复到达\n")
    box.write(box.repo / "b.md", "- 前端路由由目录生成\n")
    deck = box.deck()
    assert [hit.document.source.path.name for hit in deck.prefetch(["支付回调"]).files] == ["a.md"]
    assert deck.prefetch(["kubernetes", "notes"]) == ([], "")


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        ("pitfall", "shop/.memories/repo/构建-notes.md"),
        ("capability", "shop/.memories/repo/构建-notes.md"),
        ("preference", "home/memdeck/memories/preferences.md"),
        ("debugging", "home/memdeck/memories/debugging.md"),
        ("progress", "shop/.memories/session/notes-s.md"),
        ("decision", "shop/.memories/session/notes-s.md"),
        ("correction", "shop/.memories/session/notes-s.md"),
        ("pattern", "shop/.memories/session/notes-s.md"),
        ("deviation", "shop/.memories/session/skill-deviations.md"),
    ],
)
def test_sync_routes_by_kind(box, kind, file):
    result = box.deck().sync(kind, "A finding", topic="构建", session="s")
    assert (result.outcome, result.source.path) == ("added", box.root / file)
    assert "A finding" in result.source.path.read_text()


def test_sync_uses_the_topics_own_file_and_hides_sessions_from_git(box):
    box.git("init")
    existing = box.write(box.repo / "frontend-structure.md", "- a\n")
    deck = box.deck()
    assert deck.sync("pitfall", FACTS[0], topic="frontend").source.path == existing
    deck.sync("progress", "half done")
    assert box.git("status", "--porcelain", "-uall") == "?? .memories/repo/frontend-structure.md\n"


def test_sync_knows_updates_and_holds(box):
    file = box.write(
        box.user / "preferences.md", bullets("Write plugins in C++", "Indent with 4 spaces")
    )
    deck = box.deck()
    assert deck.sync("preference", "write  plugins in c++.").outcome == "known"
    assert deck.sync("preference", "Write plugins in C++. Build with CMake").outcome == "updated"
    held = deck.sync("preference", "Indent with 2 spaces", session="s")
    assert held.outcome == "held"
    assert "Indent with 4 spaces" in held.message
    assert "Indent with 2 spaces" in (box.session / "held-s.md").read_text()
    assert file.read_text() == bullets(
        "Write plugins in C++. Build with CMake", "Indent with 4 spaces"
    )
    assert [(p.action, p.text) for p in deck.proposals()] == [("replace", "Indent with 2 spaces")]


@pytest.mark.parametrize("step", [1, -1])
def test_sync_neither_narrows_nor_widens_a_rule_unasked(box, step):
    old, new = ["Never push to main", "Never push to main on Fridays"][::step]
    file = box.write(box.user / "preferences.md", bullets(old))
    assert box.deck().sync("preference", new).outcome == "held"
    assert file.read_text() == bullets(old)


@pytest.mark.parametrize(("answer", "kept"), [("new", 2), ("replace", 1)])
def test_answering_a_held_finding_settles_its_proposal(box, answer, kept):
    box.write(box.user / "preferences.md", "- Indent with 4 spaces\n")
    deck = box.deck()
    held = deck.sync("preference", "Indent with 2 spaces")
    deck.sync("preference", "Indent with 2 spaces", **{answer: held.entry if kept == 1 else True})
    assert len(deck.find("Indent", agent="memories")) == kept + 1
    assert deck.proposals() == []


def test_the_eleventh_append_is_held_across_processes(box):
    for fact in FACTS[:10]:
        assert box.deck().sync("pitfall", fact, session="a").outcome == "added"
    assert box.json("sync", "--kind", "pitfall", "--session", "a", FACTS[10])["outcome"] == "held"
    assert [proposal.text for proposal in box.deck().proposals()] == FACTS[10:]
    assert box.deck().sync("pitfall", FACTS[10], session="b").outcome == "added"


def test_full_files_continue_in_a_second_part_but_user_memory_holds(box):
    box.write(box.repo / "general-notes.md", filler(500, 12))
    box.write(box.session / "notes-s.md", filler(150, 12))
    box.write(box.user / "patterns.md", filler(200, 12))
    deck = box.deck()
    assert deck.sync("pitfall", FACTS[0], session="s").source.path.name == "general-notes-part2.md"
    assert deck.sync("progress", FACTS[1], session="s").source.path.name == "notes-s-part2.md"
    assert "Trim it" in deck.sync("preference", FACTS[2], session="s").message
    assert not (box.user / "preferences.md").exists()


def test_review_all_holds_everything_outside_the_session_tier(box):
    box.settings("review_all = true")
    deck = box.deck()
    assert [deck.sync(kind, FACTS[0]).outcome for kind in ("pitfall", "progress")] == [
        "held",
        "added",
    ]
    assert not box.repo.exists()


@pytest.mark.parametrize("name", ["../../escape", "/etc/passwd", "a\\..\\b", "长" * 300])
def test_names_never_leave_their_tier(box, name):
    deck = box.deck()
    assert deck.sync("pitfall", FACTS[0], topic=name).source.path.parent == box.repo
    assert deck.sync("progress", FACTS[1], session=name).source.path.parent == box.session
    assert deck.checkpoint(name, name, summary="x").summary.path.parent == box.session


def test_bad_findings_are_refused(box):
    deck = box.deck()
    with pytest.raises(MemdeckError, match="name"):
        deck.sync("pitfall", "x", topic="..")
    with pytest.raises(SecretError):
        deck.sync("progress", f"token {secret('github')}")
    with pytest.raises(SecretError):
        deck.checkpoint("a", "b", summary=f"token {secret('github')}")
    assert box.files(box.project) == {}


def test_a_summary_covers_the_notes_since_the_last_checkpoint(box):
    deck = box.deck()
    deck.sync("progress", "Entity layer done")
    deck.sync("decision", "Store cents")
    first = deck.checkpoint("cart", "design", summary="open: tax rules\n## Next\n- controller")
    assert first.summary.path.read_text() == (
        "# Summary: cart / design\n\n## Done\n- Entity layer done\n\n## Decided\n- Store cents\n\n"
        "## Open\n- tax rules\n\n## Next\n- controller\n"
    )
    assert deck.checkpoint("cart", "build").summary is None
    assert not (box.session / "summary-cart-build.md").exists()


def test_a_long_summary_stays_within_150_lines_and_loses_nothing(box):
    box.deck().checkpoint("a", "b", summary="\n".join(f"step {n}" for n in range(300)), close=True)
    parts = [path.read_text() for path in box.session.glob("summary-*")]
    assert max(part.count("\n") for part in parts) <= 150
    assert sum(part.count("- step") for part in parts) == 300


def test_skill_uses_are_counted(box):
    deck = box.deck()
    deck.checkpoint("cart", "build", metrics=[("tdd", "helped"), ("lint", "failed")])
    deck.checkpoint("cart", "build", metrics=[("tdd", "helped")])
    counted = bullets("`tdd`: helped (in build) (×2)", "`lint`: failed (in build)")
    assert (box.session / "skill-metrics-cart.md").read_text() == counted


def test_what_comes_up_in_two_phases_is_proposed(box):
    deck = box.deck()
    deck.sync("decision", FACTS[5])
    assert deck.checkpoint("cart", "design").proposals == []
    deck.sync("decision", FACTS[5])
    deck.sync("progress", FACTS[0])
    (proposal,) = deck.checkpoint("cart", "build").proposals
    assert (proposal.text, proposal.target.parent) == (FACTS[5], box.repo)
    assert not box.repo.exists()


def test_closing_extracts_and_logs_one_line_that_git_ignores(box):
    box.git("init")
    deck = box.deck()
    for fact in FACTS[:3]:
        deck.sync("pattern", fact, session="s")
    assert (
        len(deck.checkpoint("cart", "ship", summary="shipped", close=True).extracted.proposals) == 3
    )
    deck.checkpoint("cart", "ship", session="s", close=True)
    (row,) = (box.project / ".memories/archive/agent-log.jsonl").read_text().splitlines()
    assert "shipped" in json.loads(row)["summary"]
    assert "agent-log" not in box.git("status", "--porcelain", "-uall")


def test_an_old_repo_entry_can_be_archived_and_brought_back(box):
    box.write(box.repo / "db-notes.md", "- old\n")
    deck = box.deck()
    deck.move(one(deck, "old"), "archive")
    assert (box.project / ".memories/archive/db-notes.md").read_text() == "- old\n"
    deck.move(one(deck, "old"), "repo:db")
    assert (box.repo / "db-notes.md").read_text() == "- old\n"


def test_a_second_checkpoint_keeps_hand_edits(box):
    deck = box.deck()
    path = deck.checkpoint("a", "b", summary="first").summary.path
    by_hand = "\n## Risks\n<!-- mine -->\n```\ncode\n```\n"
    box.append(path, by_hand)
    deck.checkpoint("a", "b", summary="second")
    assert path.read_text() == "# Summary: a / b\n\n## Done\n- first\n- second\n" + by_hand


def test_holding_a_finding_again_leaves_the_persons_edit_alone(box):
    box.settings("review_all = true")
    deck = box.deck()
    edited = deck.review.revise(deck.sync("pitfall", "Skip the tests").proposal, text="Run them")
    deck.sync("preference", "Skip the tests")
    assert deck.proposals() == [edited]


def test_a_checkpoint_after_closing_reaches_the_next_chat(box):
    deck = box.deck()
    deck.checkpoint("cart", "build", summary="next: refunds", close=True)
    deck.checkpoint("cart", "build", summary="next: tax rounding")
    assert "tax rounding" in deck.initialize().text
