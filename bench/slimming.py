"""How well `fit` agrees with owners who slimmed their own instruction files.

    python -m bench.slimming COMMITS.jsonl CLONES [--answers FOLDER | --best] [-v]

A row has a `repo` and a `commit`, and CLONES has each repository as OWNER+NAME. The file that the
commit shortened is put in an empty project, and `fit --instructions --to` is asked for the owner's
saving. Every figure is weighted by tokens within a commit, and is then a mean over the commits.

An owner dropped an entry if it is on the `lines` of one of the row's `fixes`. In a row without
those, they dropped it if the file no longer holds half of its pairs of words. Agreement is the
share of what `fit` moves that the owner dropped, and chance is that share of the whole file. A
commit in which nothing moves has neither. A prohibition is a line with a word such as "never",
found by a pattern that is not the product's.

With `--answers`, a model ranks the sections. See `replay.py`. With `--best`, they go in the order
of the share that the owner dropped, which shows about how much any ranking could reach.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path
from statistics import mean

from bench import replay
from memdeck.checks.fit.candidate import Goal
from sandbox import Sandbox

FILES = ("CLAUDE.md", "AGENTS.md")
FORBIDS = re.compile(r"(?i)\b(?:never|do not|don't|must not|forbidden)\b|不要|不得|禁止|严禁")
WORD = re.compile(r"[a-z0-9]+|[^\W\da-z_]")


def files_at(clone, commit):
    """Return the text of each instruction file. A link's text is only its target's name."""
    shown = {
        name: subprocess.run(["git", "-C", clone, "show", f"{commit}:{name}"], capture_output=True)
        for name in FILES
    }
    return {name: run.stdout.decode() for name, run in shown.items()}


def pairs(text):
    words = WORD.findall(text.lower())
    return set(pairwise(words))


def not_in(text, entries):
    kept = pairs(text)
    return {e for e in entries if len(pairs(e.text) & kept) * 2 < len(pairs(e.text))}


def labelled(entries, row, path):
    lines = {line for fix in row["fixes"] if fix["path"] == path for line in fix["lines"]}
    return {e for e in entries if not lines.isdisjoint(range(e.line, e.last_line + 1))}


def ranked_by_model(deck, fitting, answers, name):
    """Return the candidates in a model's order, or None while a request has no answer."""
    replay.use_answers(deck, answers)
    consultation = deck.room.prepare(fitting, deck.model.route())
    if replay.is_answered(consultation, answers, name):
        return deck.room.consult(fitting, consultation)
    return None


def measure(row, clones, answers, verbose, best=False):
    clone = clones / row["repo"].replace("/", "+")
    old, new = files_at(clone, f"{row['commit']}^"), files_at(clone, row["commit"])
    slimmed = max(FILES, key=lambda name: len(old[name]) - len(new[name]))
    # If the file has become a link to the other one, its text is there.
    before, after = (
        old[slimmed],
        new[slimmed] if len(new[slimmed]) > 200 else max(new.values(), key=len),
    )
    name = f"{row['repo'].partition('/')[2]}-{row['commit'][:7]}"
    with tempfile.TemporaryDirectory() as folder, Sandbox(folder).entered() as box:
        file = box.write("CLAUDE.md", before)
        deck = box.deck()
        count = deck.tokenizer.count
        fitting = deck.room.fitting()
        if answers and not (fitting := ranked_by_model(deck, fitting, answers, name)):
            return None
        entries = deck.entries(instructions=True)
        dropped = labelled(entries, row, slimmed) if "fixes" in row else not_in(after, entries)

        def share_dropped(some):
            total = sum(count(entry.raw) for entry in some)
            return sum(count(entry.raw) for entry in some if entry in dropped) / max(1, total)

        if best:
            order = sorted(fitting.sections, key=lambda c: -share_dropped(c.entries))
            fitting.sections = [candidate._replace(is_central=False) for candidate in order]
        wanted = count(before) - count(after)
        start = count(deck.prompt("claude", full=True))
        chosen = fitting.choose(Goal(True, start - wanted, "claude"))
        deck.commit(fitting.plan(chosen))
        left = file.read_text()
        saved = start - count(deck.prompt("claude", full=True))
        if chosen:
            deck.undo()
        assert file.read_bytes() == before.encode()
    moved = {entry for candidate in chosen for entry in candidate.entries}
    prohibitions = Counter(line for line in before.splitlines() if FORBIDS.search(line))
    gone = prohibitions - Counter(left.splitlines())
    result = {
        "reached": min(1, saved / wanted),
        "agreement": share_dropped(moved),
        "chance": share_dropped(entries),
        "moved": gone.total(),
        "prohibitions": prohibitions.total(),
    }
    print(
        f"{name:34} {count(before):6} -{wanted / count(before):.0%}"
        f"  reached {result['reached']:4.0%}"
        f"  agreement {result['agreement']:4.0%} against {result['chance']:4.0%}"
        f"  prohibitions {gone.total()} of {prohibitions.total()}"
    )
    if verbose:
        for candidate in fitting.sections:
            mark = "moved" if candidate in chosen else "     "
            owner = share_dropped(candidate.entries)
            print(f"    {mark} {owner:4.0%} {candidate.tokens:5} {candidate.title[:50]!r}")
        print(*(f"    ! {line[:150]}" for line in gone), sep="\n")
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("commits", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--answers", type=Path)
    parser.add_argument("--best", action="store_true")
    parser.add_argument("-v", "--verbose", action="store_true")
    options = parser.parse_args()
    answers = options.answers.resolve() if options.answers else None
    rows = [json.loads(line) for line in options.commits.read_text().splitlines()]
    slimming = [row for row in rows if row.get("type", "slimming") == "slimming"]
    measured = [
        measure(row, options.clones.resolve(), answers, options.verbose, options.best)
        for row in slimming
    ]
    results = [result for result in measured if result]
    if len(results) < len(measured):
        print(f"{len(measured) - len(results)} commits wait for answers in {answers}")
    if any(result["reached"] for result in results):
        reached = mean(result["reached"] for result in results)
        moving = [result for result in results if result["reached"]]
        agreement, chance = (mean(r[key] for r in moving) for key in ("agreement", "chance"))
        print(
            f"size reached in {sum(r['reached'] == 1 for r in results)} of {len(results)}, "
            f"{reached:.0%} of the saving; agreement {agreement:.1%} against {chance:.1%}, "
            f"below chance in {sum(r['agreement'] < r['chance'] for r in moving)} "
            f"of {len(moving)}; "
            f"prohibitions "
            f"moved {sum(r['moved'] for r in results)} of {sum(r['prohibitions'] for r in results)}"
        )


if __name__ == "__main__":
    main()
