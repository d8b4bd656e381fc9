"""Which chats are a project's, and reading one from where the last reading stopped."""

import sqlite3
from contextlib import closing

import pytest

import chats
import toy
from memdeck.agents import registry
from memdeck.agents.events import Message, Speaker
from memdeck.agents.site import slug
from memdeck.agents.transcripts import Chat, Cursor, Transcripts
from memdeck.base import limits
from memdeck.chats.reading import ProjectChats
from sandbox import jsonl
from toy.agent import Toy


def chats_of(box):
    deck = box.deck()
    return ProjectChats(map(deck.agents.get, registry.REGISTRY), box.project)


def claude_row(text, folder):
    return {"type": "user", "cwd": str(folder), "message": {"content": text}}


def qwen_row(text, folder):
    return {"type": "user", "cwd": str(folder), "message": {"parts": [{"text": text}]}}


@pytest.mark.parametrize(
    ("place", "row"),
    [(".claude/projects/{}", claude_row), (".qwen/projects/{}/chats", qwen_row)],
)
def test_a_folder_with_the_same_slug_keeps_its_chats(box, place, row):
    twin = box.project.parent.with_name(f"{box.project.parent.name}_{box.project.name}")
    assert slug(twin) == slug(box.project)
    store, preamble = box.home / place.format(slug(twin)), [{"type": "summary"}] * 300
    box.write(store / "ours.jsonl", jsonl(row("ours", box.project)))
    box.write(store / "below.jsonl", jsonl(row("ours", box.project / "src")))
    box.write(store / "theirs.jsonl", jsonl(*preamble, row("theirs", twin)))
    assert {chat.id for chat in chats_of(box).all()} == {"ours", "below"}


def test_subagents_and_worktrees_are_listed_but_are_not_the_persons_own(box):
    live, removed = box.root / "feature", box.project / ".claude/worktrees/gone"
    box.git("init")
    box.git("commit", "--allow-empty", "-m", "start")
    box.git("worktree", "add", str(live))
    for name, folder in (("main", box.project), ("live", live), ("removed", removed)):
        chat = box.claude.with_name(slug(folder)) / f"{name}.jsonl"
        box.write(chat, jsonl(claude_row("hello", folder)))
    box.write(box.claude / "main/subagents/agent-1.jsonl", jsonl(claude_row("go", box.project)))

    found = chats_of(box)
    assert {(chat.id, chat.folder, chat.is_subagent) for chat in found.all()} == {
        ("main", box.project, False),
        ("agent-1", box.project, True),
        ("live", live, False),
        ("removed", removed, False),
    }
    assert [chat.id for chat in found.own()] == ["main"]
    assert [text for chat in found.all() for text in found.said(chat)] == ["hello"] * 3


def test_a_codex_chat_is_found_by_its_session_or_its_file(box):
    said = {"type": "user_message", "message": chats.RULES[0]}
    rows = jsonl(
        {"type": "session_meta", "payload": {"id": "0199-aa", "cwd": str(box.project)}},
        {"type": "event_msg", "payload": said},
    )
    chat = box.write(box.home / ".codex/sessions/2026/01/01/rollout-T00-0199-aa.jsonl", rows)
    for name in ("0199-aa", chat.stem):
        assert box.deck().extract(session=name, force=True, dry_run=True).proposals


def test_a_cursor_resumes_counts_damaged_lines_and_waits_for_a_half_written_one(box, monkeypatch):
    monkeypatch.setattr(limits, "TRANSCRIPT_ROW_BYTES", 1000)
    first, long, last = (jsonl(claude_row(t, box.project)) for t in ("one", "x" * 2500, "two"))
    whole = f"{first}not JSON\n\n{long}"
    path = box.write(box.claude / "c.jsonl", whole + last[:20])
    found, cursor = chats_of(box), Cursor()
    (chat,) = found.own()
    assert list(found.said(chat, cursor)) == ["one"]
    assert (cursor.position, cursor.skipped) == (len(whole.encode()), 3)

    box.append(path, last[20:])
    assert list(found.said(chat, cursor)) == ["two"]
    assert list(found.said(chat, cursor)) == []
    box.write(path, first)
    assert list(found.said(chat, cursor)) == ["one"]


class Database(Transcripts):
    def __init__(self, path):
        self.path = path

    def _select(self, query, *values):
        with closing(sqlite3.connect(self.path)) as db:
            return db.execute(query, values).fetchall()

    def chats(self, folders, since=0):
        for name, at in self._select("SELECT chat, max(rowid) FROM said GROUP BY chat"):
            yield Chat(name, self.path, at, shares_path=True)

    def read(self, chat, cursor):
        query = "SELECT rowid, text FROM said WHERE chat = ? AND rowid > ?"
        for number, text in self._select(query, chat.id, cursor.position):
            cursor.position = number
            yield Message(None, Speaker.PERSON, text)


def test_chats_may_share_a_database(box, monkeypatch):
    path = box.home / "chats.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE said (chat, text)")
        db.executemany("INSERT INTO said VALUES (?, ?)", zip("abc", chats.RULES, strict=True))
    monkeypatch.setitem(registry.REGISTRY, "toy", toy.ROW)
    monkeypatch.setattr(Toy, "transcripts", lambda _agent: Database(path))
    deck = box.deck()
    proposals = deck.extract(transcripts=deck.chats.recent()).proposals
    assert {proposal.session for proposal in proposals} == {"a", "b", "c"}
