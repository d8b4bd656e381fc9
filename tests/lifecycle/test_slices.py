"""A slice outlives its chats."""

import os

import pytest

from mcp_client import connected
from memdeck.agents.hooks import Event, EventKind
from memdeck.api.hook_deck import HookDeck
from sandbox import bullets, filler, texts

DECISION, QUESTION = "退款单号用日期加流水号", "手续费由谁承担"


def hook(box, kind, session, prompt="", cause=""):
    event = Event(EventKind[kind], kind, session, prompt, cause=cause)
    return HookDeck("atomcode", box.project).respond(event)


def slices(box):
    deck = box.deck()
    return {each.name: each for each in deck.chats.slices()}


async def test_a_slice_lives_four_days_through_hooks_and_mcp(box):
    async with connected(box, "claude-code") as (_client, call):
        box.hook("SessionStart", session="mon")
        await call("prefetch", slice="refund", session="mon")
        await call("sync", kind="decision", text=DECISION, session="mon")
        summary = f"done: 表结构已定\nopen: {QUESTION}"
        await call("checkpoint", slice="refund", phase="design", summary=summary, session="mon")
        box.hook("SessionEnd", session="mon")

        tuesday = box.hook("SessionStart", session="tue")
        assert all(said in tuesday for said in ("refund (phase design", DECISION, QUESTION))
        summary = "done: 全额退款接口写完\nopen: 跨境订单的汇率"
        await call("checkpoint", slice="refund", phase="api", summary=summary, session="tue")
        await call("sync", kind="progress", text="部分退款还没做", session="tue")
        box.hook("SessionEnd", session="tue")

        wednesday = box.hook("SessionStart", session="wed")
        state = ("refund (phase api", DECISION, QUESTION, "跨境订单的汇率", "部分退款还没做")
        assert [said for said in state if said not in wednesday] == []
        assert "表结构已定" not in wednesday
        await call("sync", kind="decision", text="手续费由商家承担", session="wed")
        box.hook("PreCompact", session="wed")
        compacted = box.hook("SessionStart", session="wed", source="compact")
        assert ("手续费由商家承担" in compacted, QUESTION in compacted) == (True, False)
        await call("sync", kind="progress", text="部分退款已上线", session="wed")
        done = await call("checkpoint", slice="refund", phase="ship", close=True, session="wed")
        assert done["closed"]
        box.hook("SessionEnd", session="wed")

    assert "MEMORY" not in box.hook("SessionStart", session="thu")
    assert DECISION in (box.project / ".memories/archive/agent-log.jsonl").read_text("utf-8")


def test_a_chat_that_only_resumed_a_slice_continues_it(box):
    box.deck().checkpoint("refund", "api", summary=f"open: {QUESTION}", session="mon")
    hook(box, "START", "tue")
    box.deck().sync("progress", "部分退款还没做", session="tue")
    hook(box, "END", "tue")
    (refund,) = slices(box).values()
    assert (refund.name, refund.phase, refund.is_open) == ("refund", "api", True)
    assert (texts(refund.open_items), texts(refund.progress)) == ([QUESTION], ["部分退款还没做"])


def test_a_chat_that_never_ended_still_reaches_the_next(box):
    box.deck().prefetch([], slice="refund", session="mon")
    box.deck().sync("decision", DECISION, session="mon")
    assert DECISION in hook(box, "START", "tue")


def test_a_chat_that_ends_after_another_closed_its_slice_does_not_open_it_again(box):
    deck = box.deck()
    deck.checkpoint("refund", "api", summary="begun", session="a")
    deck.sync("progress", "部分退款还没做", session="a")
    deck.checkpoint("refund", "ship", close=True, session="b")
    hook(box, "END", "a")
    assert "MEMORY" not in hook(box, "START", "c")


def test_what_a_hook_summarised_before_the_slice_was_named_joins_it(box):
    box.deck().sync("decision", DECISION, session="mon")
    hook(box, "COMPACTION", "mon")
    box.deck().checkpoint("refund", "design", session="mon")
    assert [name for name, each in slices(box).items() if each.is_open] == ["refund"]
    assert DECISION in hook(box, "START", "tue")


@pytest.fixture
def two(box):
    deck = box.deck()
    older = deck.checkpoint("refund", "api", summary=f"open: {QUESTION}", session="a")
    os.utime(older.summary.path, (1e9, 1e9))
    deck.checkpoint("dark-mode", "build", summary="open: chart colours", session="b")


def test_of_two_open_slices_the_newest_is_given_and_the_other_named(box, two):
    text = hook(box, "START", "c")
    assert ("chart colours" in text, "refund (phase api" in text) == (True, True)
    assert QUESTION not in text
    assert QUESTION in hook(box, "START", "a", cause="resume")
    box.deck().checkpoint("dark-mode", "build", close=True, session="b")
    assert QUESTION in hook(box, "START", "d")


@pytest.mark.parametrize("by", ["person", "agent"])
def test_a_chat_turns_to_the_slice_that_is_named(box, two, by):
    hook(box, "START", "c")
    if by == "person":
        assert hook(box, "PROMPT", "c", "see src/refund/ for the refunded orders") == ""
        assert QUESTION in hook(box, "PROMPT", "c", "继续做refund吧")
    else:
        assert QUESTION in box.deck().prefetch([], slice="Refund API", session="c").text
        assert hook(box, "PROMPT", "c", "it must work in dark mode") == ""
    box.deck().sync("progress", "Partial refunds work", session="c")
    hook(box, "END", "c")
    assert texts(slices(box)["refund"].progress) == ["Partial refunds work"]
    assert slices(box)["dark-mode"].progress == []


@pytest.mark.parametrize(
    ("later", "stays_open"),
    [
        ("decided: The merchant pays the fee", False),
        ("done: who pays the fee", False),
        ("done: Asked finance who pays the fee, with no answer yet", True),
        ("decided: The fee is rounded down", True),
        ("open: Which currency?", True),
    ],
)
def test_a_question_stays_open_until_it_is_answered(box, later, stays_open):
    box.deck().checkpoint("refund", "design", summary="open: Who pays the fee?")
    box.deck().checkpoint("refund", "api", summary=later)
    assert ("Who pays the fee?" in texts(slices(box)["refund"].open_items)) == stays_open


def test_a_settled_question_can_be_raised_again_or_ticked_by_hand(box):
    for line in ("open: Who pays the fee?", "decided: We pay the fee", "open: Who pays the fee?"):
        path = box.deck().checkpoint("refund", "api", summary=line).summary.path
    assert texts(slices(box)["refund"].open_items) == ["Who pays the fee?"]
    path.write_text(path.read_text().replace("- Who", "- [x] Who"))
    assert slices(box)["refund"].open_items == []


def test_a_summary_written_by_hand_is_given_with_its_own_headings(box):
    text = "\ufeff# 退款\r\n## 决策\r\n- 用分\r\n## 风险\r\n- 网关限流"
    box.write(box.session / "summary-退款-设计.md", text)
    start = box.deck().initialize().text
    assert all(s in start for s in ("退款 (phase 设计", "Decided\n- 用分", "风险\n- 网关限流"))


def test_under_the_cap_each_part_of_the_state_keeps_its_share(box):
    box.write(box.user / "preferences.md", filler(200))
    done, decided = filler(60, name="step"), filler(60, name="choice")
    summary = f"## Done\n{done}## Decided\n{decided}## Open\n{bullets(QUESTION)}"
    box.write(box.session / "summary-refund-api.md", summary)
    text = hook(box, "START", "s")
    assert len(text) < 10_000
    assert all(said in text for said in ("step 059", "choice 000", QUESTION))
    assert "summary-refund-api.md (" in text.partition("Left out:")[2]


def test_an_open_slice_is_not_folded_away_with_old_sessions(box):
    first = box.deck().checkpoint("refund", "design", summary=f"decided: {DECISION}", session="old")
    os.utime(first.summary.path, (1, 1))
    for number in range(45):
        os.utime(box.write(box.session / f"notes-c{number}.md", "- progress: work\n"), (2, 2))
    box.deck().checkpoint("refund", "api", summary="half done", session="new")
    hook(box, "END", "new")
    assert len(list(box.session.glob("notes-*"))) < 45
    assert DECISION in hook(box, "START", "next")


def test_the_prefetch_command_prints_a_slices_state(box, two):
    assert QUESTION in box.run("prefetch", "--slice", "refund", "--session", "a").out
    assert "--slice" in box.run("prefetch", code=2).err
