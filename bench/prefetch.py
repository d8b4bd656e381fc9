"""How often the prompt hook brings in the right notes, and how often any for another's prompt.

    python -m bench.prefetch CHATS.jsonl RELATED.jsonl FOLDER...

Each folder of notes becomes one project's repo tier. The messages of CHATS come from other
projects. A row of RELATED has a `prompt`, the `files` that would be right for it, and a word
from the path of their `folder`.
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import mean

from memdeck.agents.hooks import Event, EventKind
from memdeck.api.hook_deck import HookDeck
from sandbox import Sandbox


def rows(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def measure(folder, unrelated, related):
    with tempfile.TemporaryDirectory() as root, Sandbox(root).entered() as box:
        shutil.copytree(folder, box.repo, ignore=shutil.ignore_patterns("MEMORY.md"))
        related = [row for row in related if row["folder"] in str(folder)]
        deck = HookDeck("claude", box.project)

        def added(prompts, name):
            events = (
                Event(EventKind.PROMPT, "UserPromptSubmit", f"{name}{n}", p)
                for n, p in enumerate(prompts)
            )
            return list(map(deck.respond, events))

        noise = list(filter(None, added(unrelated, "u")))
        texts = added([row["prompt"] for row in related], "r")
        names = (re.findall(r"- /memories/repo/(.+?\.md) \(", text) for text in texts)
        right = sum(not set(n).isdisjoint(r["files"]) for n, r in zip(names, related, strict=True))
        print(
            f"{folder}: unrelated {len(noise)}/{len(unrelated)}, right {right}/{len(related)}, "
            f"{mean(map(len, filter(None, noise + texts))):.0f} characters when it adds any"
        )


if __name__ == "__main__":
    chats, related, *folders = sys.argv[1:]
    for folder in folders:
        measure(folder, [text for chat in rows(chats) for text in chat["messages"]], rows(related))
