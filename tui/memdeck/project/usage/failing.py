"""Finding the errors that come up in chat after chat, and the instruction that causes one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memdeck.chats.index import ChatIndex
from memdeck.chats.summaries import Occurrence
from memdeck.project.usage.counting import WholeChat
from memdeck.project.usage.facts import Failure, Use, UseKind

LEAST_CHATS = 3
_BAN = re.compile(
    r"(?i)\b(?:never|not|don't|avoid|instead of|rather than)\b|不要|禁止|不能|别用|避免"
)


class Instruction(NamedTuple):
    """A use that an entry names, with its keys and the numbers of the chats that followed it."""

    use: Use
    keys: frozenset[int]
    chats: set[int]


class _Sighting(NamedTuple):
    chat: int
    part: str
    """The index's name for the transcript."""
    occurrence: Occurrence


Recurring = Sequence[_Sighting]
"""An error that enough chats have, as one sighting in each."""


def failures(
    index: ChatIndex,
    errors: Iterable[Recurring],
    chats: Sequence[WholeChat],
    instructions: Sequence[Instruction],
    *,
    are_all_chats: bool,
) -> list[Failure]:
    """Return the errors that may hold a lesson, each with the instruction that causes it.

    They are chosen by checksums alone, so that the index keeps the text of no other error.
    """
    chosen = []
    for group in errors:
        best, cause = _best_example(group), _cause(group, instructions)
        if cause or _may_hold_a_lesson(best.occurrence):
            chosen.append((group, best, cause))
    wanted = [(best.part, best.occurrence) for _group, best, _use in chosen]
    examples = index.examples(wanted, drop_others=are_all_chats)
    found = []
    for group, best, cause in chosen:
        signature = best.occurrence.signature
        if example := examples.get(signature):
            last = max(sighting.occurrence.at for sighting in group)
            ids = frozenset(part.id for each in group for part in chats[each.chat].parts)
            found.append(Failure(*example, len(group), last, cause, signature, ids))
    return found


def _may_hold_a_lesson(occurrence: Occurrence) -> bool:
    """Tell whether an error is worth showing. Merely looking for a missing file is normal."""
    return bool(occurrence.command_keys or (occurrence.fix and not occurrence.is_missing_file))


def recurring(chats: Sequence[WholeChat]) -> list[Recurring]:
    """Group the sightings of each error that enough chats have, the commonest first."""
    by_error: defaultdict[int, dict[int, _Sighting]] = defaultdict(dict)
    runs = set()
    for number, chat in enumerate(chats):
        for part in chat.parts:
            for each in part.summary.occurrences:
                # A chat that was forked from another repeats its runs, with their times.
                if (each.signature, each.at) not in runs:
                    by_error[each.signature].setdefault(number, _Sighting(number, part.name, each))
                runs.add((each.signature, each.at))
    groups: list[Recurring] = []
    explained: set[tuple[int, float]] = set()
    for sightings in sorted(by_error.values(), key=len, reverse=True):
        own = {(sighting.chat, sighting.occurrence.at) for sighting in sightings.values()}
        # The lines that one failure prints together are reported once.
        if len(own - explained) >= LEAST_CHATS:
            groups.append(list(sightings.values()))
            explained |= own
    return groups


def _best_example(group: Sequence[_Sighting]) -> _Sighting:
    """Return the latest sighting among those with the commonest fix."""
    fixes = Counter(sighting.occurrence.fix for sighting in group if sighting.occurrence.fix)
    return max(group, key=lambda each: (fixes[each.occurrence.fix], each.occurrence.at))


def _cause(group: Recurring, instructions: Iterable[Instruction]) -> Use | None:
    """Return the instruction that fails so in most chats, and in half of those that follow it."""
    ran = {sighting.chat: set(sighting.occurrence.command_keys) for sighting in group}
    named = {sighting.chat: set(sighting.occurrence.file_keys) for sighting in group}
    causes = []
    for use, keys, followers in instructions:
        if len(followers) < LEAST_CHATS:
            continue
        involved = named if use.kind is UseKind.FILE else ran
        failed = {chat for chat in followers & involved.keys() if keys <= involved[chat]}
        if len(failed) >= LEAST_CHATS and 2 * len(failed) >= len(followers) and not _is_banned(use):
            causes.append(((len(failed), len(keys)), use))
    return max(causes, key=lambda cause: cause[0])[1] if causes else None


def _is_banned(use: Use) -> bool:
    """Return whether the entry warns against the command, in the same clause."""
    line = use.entry.raw.split("\n")[use.line - use.entry.line]
    clause = re.split(r"[.;,] |[。；，]", line.partition(use.text)[0])[-1]
    return bool(_BAN.search(clause))
