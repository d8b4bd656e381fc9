"""The stages also cover Copilot's `/memories/`, and offer a tree that a project has checked in."""

import pytest

from memdeck.api.agent_deck import AgentDeck
from sandbox import filler

NOTE = "红字发票必须关联原发票号"


@pytest.fixture
def store(box):
    folder = box.copilot_workspace() / "memory-tool/memories"
    box.write(folder / "repo/invoice-notes.md", f"- {NOTE}\n")
    box.write(box.copilot / "preferences.md", "- 先说结论\n")
    return folder


def test_a_persons_stages_read_all_three_tiers(box, store):
    box.write(store / "chat1/summary-tax-design.md", "## Open\n- Which rate?\n")
    start = box.deck().initialize().text
    expected = (
        "先说结论",
        f"({store / 'repo'})\ninvoice-notes.md",
        "tax (phase design",
        "Which rate?",
    )
    assert [said for said in expected if said not in start] == []
    assert f"## {store / 'repo/invoice-notes.md'}\n- {NOTE}" in box.deck().prefetch(["发票"]).text


def test_copilots_chat_gets_paths_that_it_can_open_and_its_user_memory_only_once(box, store):
    box.write(box.repo / "invoice-layout.md", "- Two columns\n")
    start = box.hook("SessionStart", "copilot")
    assert ("invoice-notes.md" in start, "preferences.md" in start) == (True, True)
    assert "先说结论" not in start
    context = box.hook("UserPromptSubmit", "copilot", prompt="the invoice layout is wrong")
    listed = [line[4:].partition(" (")[0] for line in context.split("\n") if line[:4] == "  - "]
    assert [(box.project / path).is_file() for path in listed] == [True, True]
    assert NOTE in context


def test_another_agent_gets_none_of_it(box, store):
    assert "invoice" not in box.hook("SessionStart")
    assert box.hook("UserPromptSubmit", prompt="invoice") == ""
    claude = AgentDeck.open(box.project).acting_for("claude")
    assert claude.sync("pitfall", "Totals round up", topic="invoice").source.path.parent == box.repo


def test_a_finding_joins_its_file_there_and_is_known_there(box, store):
    copilot = AgentDeck.open(box.project).acting_for("copilot")
    assert copilot.sync("pitfall", NOTE).outcome == "known"
    copilot.sync("pitfall", "Totals round up", topic="invoice")
    assert (store / "repo/invoice-notes.md").read_text("utf-8") == f"- {NOTE}\n- Totals round up\n"
    assert copilot.sync("preference", "Use tabs").source.path == box.copilot / "preferences.md"
    copilot.sync("pattern", "Void with make void", topic="invoice")
    (proposal,) = copilot.extract(force=True).proposals
    assert proposal.target == store / "repo/invoice-notes.md"


def test_its_files_have_the_tiers_line_limits(box, store):
    box.write(store / "repo/invoice-notes.md", filler(500, 12))
    box.write(store / "chat1/plan.md", filler(151, 12))
    box.write(box.copilot / "preferences.md", filler(200, 12))
    deck = box.deck()
    added = deck.sync("pitfall", "Totals round up", topic="invoice")
    assert added.source.path == store / "repo/invoice-notes-part2.md"
    assert deck.sync("preference", "Use tabs").outcome == "held"
    over = {(meter.name, meter.limit) for meter in deck.meters() if meter.is_over}
    assert ("copilot:/memories/chat1/plan.md", 150) in over


def test_a_checked_in_tree_is_offered_until_one_is_in_use(box):
    box.write("memories/holiday.md", "- not a tree\n")
    assert box.run("memory").err == ""
    box.write("memories/repo/invoice-notes.md", f"- {NOTE}\n")
    assert "memdeck --memories memories" in box.run("memory").err
    used = box.run("--memories", "memories", "memory")
    assert (NOTE in used.out, used.err) == (True, "")
