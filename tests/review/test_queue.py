import json
import time

import pytest

import chats
from memdeck import ConflictError, Deck, Finding
from memdeck.review.proposals import propose
from memdeck.review.queue import Queue
from memdeck.store.outline import outline_of
from memdeck.store.plan import Add, Create, Edit, MoveSection, RemoveSection
from sandbox import bullets, jsonl, one, secret, texts

GUIDE = "# Shop\n\n## Rules\n\n- Use pnpm\n\n## Release\n\n- Tag first\n- Then publish\n"
RULE = Finding("pattern", "Amounts are stored in cents", scope="project")


def offer(deck, *intents):
    return Queue(deck._workspace).offer([propose("tidy", intents)])[0]


def section(deck, title):
    outline = outline_of(deck.refresh().snapshot.by_path[deck.project / "CLAUDE.md"])
    return next(found for found in outline.sections if found.title == title)


def accept_all(deck):
    deck.commit(deck.plan_accept(deck.proposals()))


def test_a_section_moves_to_a_new_file_after_a_restart_and_a_rename(box):
    box.write("CLAUDE.md", GUIDE)
    deck = box.deck()
    target = deck._workspace.claim(box.project / ".claude/rules/release.md")
    header = '---\npaths: ["release/**"]\n---\n'
    moving = MoveSection(section(deck, "Release"), target, pointer="See the release rules.")
    offer(deck, Create(target, header), moving)
    deck = Deck(box.project.rename(box.root / "store"))
    deck.projects.attach(box.project)
    accept_all(deck)
    moved = (deck.project / ".claude/rules/release.md").read_text()
    assert moved.startswith(header)
    assert moved.endswith("- Tag first\n- Then publish\n")
    assert (deck.project / "CLAUDE.md").read_text().endswith("## Release\nSee the release rules.\n")
    deck.undo()
    assert ((deck.project / "CLAUDE.md").read_text(), len(deck.proposals())) == (GUIDE, 1)


def test_a_section_that_has_grown_is_not_removed_but_can_be_added_to(box):
    guide = box.write("CLAUDE.md", GUIDE)
    deck = box.deck()
    rules = section(deck, "Rules")
    removal = offer(deck, RemoveSection(rules))
    addition = offer(deck, Add(rules.source, "Lint first", rules))
    guide.write_text(GUIDE.replace("pnpm\n", "pnpm\n- Never push to main\n"))
    deck.refresh()
    with pytest.raises(ConflictError):
        deck.plan_accept([removal])
    assert "has changed" in box.run("review").out
    deck.commit(deck.plan_accept([addition]))
    assert "- Never push to main\n- Lint first\n\n## Release" in guide.read_text()


def test_a_correction_rewrites_its_entry(box):
    guide = box.write("CLAUDE.md", GUIDE)
    deck = box.deck()
    entry = one(deck, "Use pnpm")
    offer(deck, Edit(entry, "Use bun"))
    (listed,) = box.json("review")["proposals"]
    assert (listed["action"], listed["replaces"]) == ("replace", entry.id)
    accept_all(deck)
    assert guide.read_text() == GUIDE.replace("pnpm", "bun")


def test_a_rejection_is_listed_and_taken_back(box):
    (proposal,) = box.deck().extract(findings=[RULE], force=True).proposals
    assert "Nothing has been rejected" in box.run("review", "--rejected").out
    assert "No rejected proposal" in box.run("review", "--restore", proposal.id, code=1).err
    box.run("review", "--reject", proposal.id)
    assert RULE.text in box.run("review", "--rejected").out
    box.run("review", "--restore", proposal.id, "--accept-all", code=2)
    box.run("review", "--restore", proposal.id, "--dry-run")
    assert [p["id"] for p in box.json("review", "--rejected")["proposals"]] == [proposal.id]
    box.run("review", "--restore", proposal.id)
    assert (box.deck().proposals(), box.deck().review.rejected()) == ([proposal], [])


def test_evidence_has_its_date_and_the_words_around_it(box):
    key = secret("github")
    message = f"The push with {key} failed. Remember that staging needs the VPN. Now retry it."
    row = {"type": "user", "timestamp": "2026-03-04T12:00:00Z", "message": {"content": message}}
    chat = box.write(box.claude / "chat.jsonl", jsonl(row))
    box.run("extract", "--transcript", chat, "--force")
    shown = box.run("review").out
    assert time.strftime("%Y-%m-%d", time.localtime(1772625600)) in shown
    assert "failed. Remember that staging needs the VPN. Now retry it." in shown
    assert key.encode() not in box.state.read_bytes()
    (quote,) = box.json("review")["proposals"][0]["quotes"]
    assert (quote["at"], quote["after"]) == (1772625600, " Now retry it.")


def test_a_purge_leaves_no_part_of_its_text_around_another_quotation(box):
    private = "Zebulon pays late" + " and argues about each invoice" * 5
    chat = chats.claude(
        box, "chat", [f"Remember that staging needs the VPN. Remember that {private}."]
    )
    deck = box.deck()
    found = deck.extract(transcripts=[chat], force=True).proposals
    deck.commit(deck.plan_accept([p for p in found if "Zebulon" in p.text]))
    deck.forget([one(deck, private)], purge=True)
    assert b"Zebulon" not in box.state.read_bytes()
    assert [p.evidence for p in deck.proposals()] == [("Remember that staging needs the VPN.",)]


@pytest.fixture
def three_agents(box):
    box.write(box.memory, bullets("Ship on Tuesdays"))
    box.write(box.home / ".codex/config.toml", "")
    box.write("AGENTS.md", bullets("Be brief"))
    box.write("CLAUDE.md", "@AGENTS.md\n")


def test_a_standing_rule_reaches_every_agent_in_use_once_and_its_copies_are_linked(
    box, three_agents
):
    deck = box.deck()
    deck.extract(findings=[RULE, Finding("pitfall", "Webhooks can arrive twice")], force=True)
    rule, pitfall = box.json("review")["proposals"]
    assert rule["targets"] == [str(box.memory), str(box.project / "AGENTS.md")]
    assert len(pitfall["targets"]) == 1
    deck.review.revise(deck.proposals()[0], text="Amounts are in fen")
    accept_all(deck)
    for agent in ("atomcode", "claude", "codex"):
        assert "Amounts are in fen" in deck.prompt(agent)
    assert texts(deck.plans.linked(deck.find("in fen"))) == ["Amounts are in fen"]


@pytest.mark.parametrize("order", [1, -1])
def test_each_rule_is_copied_only_for_the_agents_that_lack_it(box, three_agents, order):
    deck = box.deck()
    target = one(deck, "Ship on Tuesdays").source
    rules = [propose("pattern", [Add(target, text)]) for text in ("Be brief", RULE.text)]
    shared = Queue(deck._workspace).for_every_agent(rules[::order])
    assert {rule.text: rule.targets for rule in shared} == {
        "Be brief": [box.memory],
        RULE.text: [box.memory, box.project / "AGENTS.md"],
    }


def test_a_standing_rule_can_be_kept_to_one_file(box, three_agents):
    box.deck().extract(findings=[RULE], force=True)
    box.run("review", "--accept-all", "--no-share", "--yes")
    assert RULE.text in box.memory.read_text()
    assert (box.project / "AGENTS.md").read_text() == bullets("Be brief")


def test_every_file_of_a_proposal_follows_a_renamed_project(box, three_agents):
    deck = box.deck()
    deck.extract(
        findings=[RULE, Finding("pattern", "Ship on Tuesdays. Never at night")], force=True
    )
    deck = Deck(box.project.rename(box.root / "store"))
    deck.projects.attach(box.project)
    listed = json.dumps(box.json("review", cwd=deck.project))
    assert json.dumps(str(box.project))[1:-1] not in listed
    accept_all(deck)
    assert RULE.text in deck.prompt("codex")
    assert "Never at night" in deck.prompt("atomcode")
