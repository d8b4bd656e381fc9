"""How often the prompt hook names the right notes, and what it adds to an unrelated prompt.

    python -m bench.prefetch CHATS.jsonl RELATED.jsonl FOLDER...

Each folder of notes becomes one project's repo tier. The `messages` of CHATS come from other
projects. A row of RELATED has a `prompt`, its `author`, the name of its `folder`, and the `files`
that would be right for it. Every prompt starts a new chat, so nothing is saved by being a repeat.
"""

import json
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from memdeck.agents.hooks import Event, EventKind, wrapped
from memdeck.api.hook_deck import HookDeck
from sandbox import Sandbox


def rows(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def measure(folder, unrelated, related):
    counts = Counter()
    with tempfile.TemporaryDirectory() as root, Sandbox(root).entered() as box:
        shutil.copytree(folder, box.repo, ignore=shutil.ignore_patterns("MEMORY.md"))
        deck = HookDeck("claude", box.project)

        def context(prompt, session):
            text = deck.respond(Event(EventKind.PROMPT, "UserPromptSubmit", session, prompt))
            return wrapped(text) if text else ""

        for number, prompt in enumerate(unrelated):
            text = context(prompt, f"u{number}")
            counts["unrelated"] += 1
            counts["unrelated, characters"] += len(text)
            counts["unrelated, given a name"] += bool(text)
            counts["unrelated, given text"] += "\n## " in text
        for number, row in enumerate(related):
            text = context(row["prompt"], f"r{number}")
            named = re.findall(r"- /memories/repo/(.+?\.md) \(", text)
            with_text = re.findall(r"^## .?/?memories/repo/(.+)", text, re.MULTILINE)
            group = f"related by {row['author']}"
            counts[group] += 1
            counts[f"{group}, right name"] += any(file in named for file in row["files"])
            counts[f"{group}, right text"] += any(file in with_text for file in row["files"])
    return counts


def report(title, counts):
    average = counts["unrelated, characters"] / max(1, counts["unrelated"])
    print(f"{title}: {average:.0f} characters for the average unrelated prompt")
    for name, count in sorted(counts.items()):
        print(f"  {name}: {count}")


if __name__ == "__main__":
    chats, related, *folders = sys.argv[1:]
    unrelated = [message for chat in rows(chats) for message in chat["messages"]]
    total = Counter()
    for folder in map(Path, folders):
        counts = measure(
            folder, unrelated, [row for row in rows(related) if row["folder"] == folder.name]
        )
        report(folder.name, counts)
        total.update(counts)
    report("all", total)
