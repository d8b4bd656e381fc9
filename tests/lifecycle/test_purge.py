import importlib
import json
import pkgutil

import pytest

import memdeck
from memdeck import Deck, Finding, MemdeckError
from memdeck.lifecycle.kinds import RECORD_KINDS
from memdeck.store.state import Records
from sandbox import bullets, filler, jsonl, one, secret, texts


def holding(box, text):
    forms = (text.encode(), json.dumps(text)[1:-1].encode())
    return [path.name for path, raw in box.files().items() if any(form in raw for form in forms)]


def propose(deck, *found):
    return deck.extract(findings=[Finding("pattern", text) for text in found], force=True).proposals


@pytest.fixture
def other(box):
    (box.root / "other").mkdir()
    return Deck(box.root / "other")


@pytest.mark.parametrize("keyword", ["target", "other", "waiting", "pattern"])
def test_a_keyword_is_not_looked_for_in_keys_or_paths(box, other, keyword):
    propose(other, "Use cents")
    other.remember("Maps bill by tile")
    box.write(box.memory, f"- The {keyword} is prod-eu-7\n")
    box.run("forget", "--purge", "--yes", keyword)
    assert (texts(other.proposals()), len(other.history())) == (["Use cents"], 1)


def test_a_short_entry_is_not_found_inside_other_words(box):
    deck = box.deck()
    deck.sync("progress", "The network is up")
    deck.remember("two")
    deck.forget([one(deck, "two")], purge=True)
    assert (texts(deck.entries()), len(deck.history())) == (["progress: The network is up"], 1)


def test_purge_reaches_summaries_the_log_and_what_was_noted_of_phases(box):
    box.run("sync", "--kind", "decision", "--session", "s1", "Zebulon is the client's code name")
    box.run("sync", "--kind", "progress", "--session", "s1", "The cart is done")
    box.hook("SessionEnd")
    box.run("forget", "--purge", "--yes", "zebulon")
    assert holding(box, "Zebulon") == []
    assert {"agent-log.jsonl", "summary-s1-chat.md"} < set(holding(box, "The cart is done"))


def test_purge_reaches_every_earlier_wording(box):
    deck = box.deck()
    deck.remember("The client is Zebulon")
    deck.remember("Unrelated")
    deck.edit(one(deck, "The client is Zebulon"), "Client: Zebulon, Berlin")
    deck.edit(one(deck, "Client: Zebulon, Berlin"), "The client is in Berlin")
    deck.forget([one(deck, "The client is in Berlin")], purge=True)
    assert holding(box, "Zebulon") == holding(box, "Berlin") == []
    assert len(deck.history()) == 1


def test_a_global_entry_is_purged_from_the_project_that_proposed_it(box, other):
    other.sync("correction", "Sign as Zebulon")
    other.sync("correction", "Sign as Zebulon")
    other.commit(other.plan_accept(other.extract(force=True).proposals))
    deck = box.deck()
    deck.forget([one(deck, "Sign as Zebulon")], purge=True)
    assert holding(box, "Zebulon") == []


def test_case_does_not_count_in_any_script(box):
    propose(box.deck(), "Der Kunde heißt ÄRZTE Müller")
    box.run("forget", "--purge", "--yes", "ärzte")
    assert holding(box, "ÄRZTE") == []


def test_a_file_without_entries_is_purged_too(box):
    file = box.write(box.repo / "a.md", "# Zebulon\n")
    box.run("forget", "--file", file)
    box.run("undo")
    box.run("forget", "--file", file, "--purge", "--yes")
    assert holding(box, "Zebulon") == []


def test_what_will_go_is_listed_before_the_question(box, other):
    propose(other, "Invoice Zebulon monthly")
    box.run("remember", "The client is Zebulon")
    box.run("memory")
    before = box.files()
    listed, question, _rest = box.run("forget", "--purge", "Zebulon", code=1).err.partition("Erase")
    assert question
    assert f"Invoice Zebulon monthly  Proposal ({other.project})" in listed
    assert "- The client is Zebulon  Change 1" in listed
    assert box.files() == before


@pytest.mark.parametrize(
    "layout",
    [
        "Test users (created via admin API): `desk-test`/`{0}` (Desk), `boss-test`/`{1}` (Boss)",
        "The password is {0} on staging, where the nightly job also runs. Production: {1}",
        "Passwords\n  - staging password: {0}\n  - the big box behind the gateway: {1}",
        "密码：张三 {0}，李四 {1}",
        "Test users: `desk`/`••••••` (Desk), `boss`/`{1}` (Boss)",
    ],
)
def test_every_password_of_an_entry_is_masked(box, layout):
    first, second = secret("password", 1), secret("password", 2)
    file = box.write(box.repo / "users.md", bullets(layout.format(first, second)))
    deck = box.deck()
    (problem,) = deck.check()
    deck.commit(deck.plan_fix(problem, 1))
    assert file.read_text() == bullets(layout.format("••••••", "••••••"))
    assert holding(box, first) == holding(box, second) == []


def test_undo_after_a_purge_never_takes_back_half_of_a_move(box):
    box.write(box.claude / "memory/MEMORY.md", filler(210, 20))
    deck = box.deck()
    deck.commit(deck.plan_accept(deck.fit()))
    deck.forget([e for e in deck.entries() if "more-notes" in e.source.name][:1], purge=True)
    with pytest.raises(MemdeckError, match="Nothing to undo"):
        deck.undo()
    assert sum(text.startswith("entry") for text in texts(deck.entries())) == 209


def test_a_short_entry_is_not_purged_out_of_longer_ones_that_were_set_aside(box, other):
    deck, longer = box.deck(), "Never use pnpm in CI"
    for each in (deck, other):
        for text in (longer, "Use pnpm"):
            each.move(each.remember(text).added[0], "archive")
    deck.forget(deck.remember("Use pnpm").added, purge=True)
    assert [texts(each.entries()) for each in (deck, other)] == [[longer], [longer]]
    assert len(other.history()) == 2


def test_a_purge_reaches_an_index_line_that_quoted_only_the_start(box):
    text = "Zanzibar is leaving next quarter, " + "and more follows " * 12 + "end"
    deck = box.deck()
    deck.remember(text, agent="qwen")
    deck.forget([one(deck, text)], purge=True)
    assert holding(box, "Zanzibar") == []


def test_purge_reaches_the_notes_to_codex(box):
    box.write(box.home / ".codex/config.toml", "[features]\nmemories = true\n")
    box.write(box.home / ".codex/memories/memory_summary.md", bullets("Zebulon pays", "Keep this"))
    deck = box.deck()
    deck.forget([one(deck, "Zebulon pays")])
    assert len(holding(box, "Zebulon")) == 2
    box.run("forget", "--all", "--purge", "--yes", "Zebulon")
    assert holding(box, "Zebulon") == []


@pytest.mark.parametrize("by_keyword", [False, True])
@pytest.mark.parametrize("forgotten_first", [False, True])
@pytest.mark.parametrize("more", ["", "- Another fact\n"])
def test_purge_reaches_qwens_frontmatter_and_index(box, by_keyword, forgotten_first, more):
    deck, text = box.deck(), "Zebulon is the code name of the client"
    deck.remember(text, agent="qwen", scope="global")
    entry = one(deck, text)
    box.append(entry.source.path, more)
    if forgotten_first:
        deck.forget([entry])
        assert "Zebulon" not in deck.prompt("qwen")
        if not by_keyword:
            deck.undo()
    chosen = ["--all", "Zebulon"] if by_keyword else ["--id", entry.id]
    box.run("forget", *chosen, "--purge", "--yes")
    assert holding(box, "Zebulon") == []
    assert ("Another fact" in texts(deck.entries())) == bool(more)


def test_purged_text_is_not_proposed_from_an_old_chat_but_may_be_said_again(box):
    def chat(name, **more):
        said = {"role": "user", "content": "Remember that the client code name is Zebulon"}
        return box.write(box.claude / name, jsonl({"type": "user", "message": said, **more}))

    chat("c1.jsonl")
    box.run("extract", "--force")
    box.run("review", "--accept-all", "--yes")
    deck = box.deck()
    deck.forget(deck.find("Zebulon", everywhere=True), purge=True)
    box.run("extract", "--force")
    assert holding(box, "Zebulon") == ["c1.jsonl"]
    chat("c2.jsonl", timestamp="2100-01-01T00:00:00Z")
    assert len(box.json("extract", "--force")["proposals"]) == 1


def test_every_kind_of_record_with_text_or_paths_is_listed():
    modules = (info.name for info in pkgutil.walk_packages(memdeck.__path__, "memdeck."))
    values = (value for name in modules for value in vars(importlib.import_module(name)).values())
    kinds = {value for value in values if isinstance(value, Records)}
    assert {kind for kind in kinds if kind.texts or kind.relocated} == set(RECORD_KINDS)
    # A new kind must either say what a purge searches, or hold no more than these do.
    only_names_digests_and_times = {
        *("ages", "attached", "clean text", "dismissed", "judged", "line times", "purged", "seen"),
        *("session", "settings", "token counts", "visited", "watched"),
    }
    assert {kind.name for kind in kinds - set(RECORD_KINDS)} == only_names_digests_and_times
