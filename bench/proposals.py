"""Precision and recall of what EXTRACT proposes for real chats.

    python -m bench.proposals CHATS.jsonl [--answers FOLDER] [-v]

A row is a chat: `author`, `messages`, and `facts` and `borderline`, each with a `key` and `any` of
some words. An author gets one home and one project. A proposal is right if its text or evidence
holds such words. A borderline match counts for precision, and not for recall.

With `--answers`, the chats go through the `command` route. A first run leaves each request there as
NAME.txt. Have a model write NAME.json beside it, and run again.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from memdeck.text.digest import digest
from sandbox import Sandbox, jsonl

REPLAY = """
import pathlib, sys
from memdeck.text.digest import digest
request = sys.stdin.buffer.read().decode()
sys.stdout.buffer.write(pathlib.Path(sys.argv[1], digest(request) + ".json").read_bytes())
"""


def proposed(chats, answers):
    """The sure proposals and the unsure ones. None while a request has no answer."""
    with tempfile.TemporaryDirectory() as folder, Sandbox(folder).entered() as box:
        rows = ([{"turn_id": 1, "user": text} for text in chat["messages"]] for chat in chats)
        files = [box.write(f"{n}.jsonl", jsonl(*chat)) for n, chat in enumerate(rows)]
        deck = box.deck()
        if not answers:
            for file in files:
                deck.extract(transcripts=[file], force=True)
            return deck.proposals(), deck.maybe()
        deck.setup.save_setting("model", {"command": [sys.executable, "-c", REPLAY, str(answers)]})
        consultation = deck.model.prepare_extract(files)
        requests = {digest(b.request.text): b.request.text for b in consultation.batches}
        for name, text in requests.items():
            box.write(answers / f"{name}.txt", text)
        if not all((answers / f"{name}.json").exists() for name in requests):
            return None
        deck.model.extract(consultation, force=True)
        return deck.proposals(), deck.maybe()


def keys_in(proposal, chats, label):
    said = " ".join([proposal.text, *proposal.evidence]).casefold()
    facts = (fact for chat in chats for fact in chat[label])
    return {fact["key"] for fact in facts if any(w.casefold() in said for w in fact["any"])}


def score(chats, proposals, verbose):
    count, found = Counter(), set()
    for proposal in proposals:
        found |= (keys := keys_in(proposal, chats, "facts"))
        is_right = bool(keys or keys_in(proposal, chats, "borderline"))
        count.update(proposed=1, right=is_right)
        if verbose:
            print(
                "right" if is_right else "wrong",
                "sure" if proposal.sure else "maybe",
                proposal.target.name,
                proposal.text,
            )
    facts = {fact["key"] for chat in chats for fact in chat["facts"]}
    count.update(
        found=len(found), facts=len(facts), messages=sum(len(c["messages"]) for c in chats)
    )
    return count


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("chats", type=Path)
    parser.add_argument("--answers", type=lambda name: Path(name).resolve())
    parser.add_argument("-v", "--verbose", action="store_true", help="list the proposals")
    arguments = parser.parse_args()
    authors = defaultdict(list)
    for chat in map(json.loads, arguments.chats.read_bytes().splitlines()):
        authors[chat["author"]].append(chat)
    results = [proposed(chats, arguments.answers) for chats in authors.values()]
    if None in results:
        sys.exit(f"Some requests in {arguments.answers} have no answer yet.")
    for name, pick in (("sure", lambda sure, _: sure), ("with maybe", list.__add__)):
        verbose, pairs = (
            arguments.verbose and name != "sure",
            zip(authors.values(), results, strict=True),
        )
        n = sum((score(chats, pick(*result), verbose) for chats, result in pairs), Counter())
        print(
            f"{name}: precision {n['right'] / max(1, n['proposed']):.2f} "
            f"({n['right']}/{n['proposed']}), recall {n['found'] / max(1, n['facts']):.2f} "
            f"({n['found']}/{n['facts']}), "
            f"{100 * n['proposed'] / n['messages']:.1f} per 100 messages"
        )


if __name__ == "__main__":
    main()
