"""Finding the chat that changed a file."""

from collections import Counter

from memdeck.agents import jsonl as json_lines
from memdeck.chats.authors import authors_of
from memdeck.chats.reading import ProjectChats
from memdeck.store.journal import OutsideChange
from memdeck.store.reading import read
from sandbox import jsonl


def test_more_changed_files_do_not_mean_more_reading_of_chats(box, monkeypatch):
    def wrote(name, text, **more):
        call = {"type": "tool_use", "name": "Write", "input": {"content": text}}
        row = {"type": "assistant", "message": {"content": [call]}, **more}
        box.write(box.claude / f"{name}.jsonl", jsonl(row))

    agent = box.deck().agents.get("claude")
    changes = []
    for number in range(40):
        source = agent.claim(box.write(box.claude / f"memory/t{number}.md", "- old\n"))
        before = read(source)
        box.write(source.path, f'- the "new" fact {number:02}\n')
        changes.append(OutsideChange(before, read(source), before.modified))
    wrote("c1", '- the "new" fact 01')
    wrote("c1/subagents/agent-a", '- the "new" fact 02')
    wrote("long-ago", '- the "new" fact 03', timestamp="2001-01-01T00:00:00Z")

    opened, open_plain = Counter(), json_lines.open_plain
    monkeypatch.setattr(
        json_lines, "open_plain", lambda p, _size: opened.update([p]) or open_plain(p)
    )
    authors = authors_of(ProjectChats([agent], box.project), changes)
    assert list(authors.values()) == ["", "claude c1", "claude agent-a"] + [""] * 37
    assert set(opened.values()) == {2}  # Once for the folder that it names, and once for its calls.
