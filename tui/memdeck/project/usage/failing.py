"""Finding the errors that come up in chat after chat, and the instruction that causes one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memdeck.chats.errors import main_steps
from memdeck.chats.index import ChatIndex, Example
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


class Recurring(NamedTuple):
    """An error that enough chats have."""

    example: Example
    sightings: Sequence[_Sighting]


def recurring(
    index: ChatIndex, chats: Sequence[WholeChat], *, are_all_chats: bool
) -> list[Recurring]:
    groups = _grouped(chats)
    wanted = [(best.part, best.occurrence) for best in map(_best_example, groups)]
    examples = index.examples(wanted, drop_others=are_all_chats)
    pairs = ((examples.get(group[0].occurrence.signature), group) for group in groups)
    return [Recurring(example, group) for example, group in pairs if example]


def failures(
    errors: Iterable[Recurring], chats: Sequence[WholeChat], instructions: Sequence[Instruction]
) -> list[Failure]:
    """Return the errors that may hold a lesson, each with the instruction that causes it."""
    found = []
    for example, group in errors:
        cause = _cause(group, instructions, example.error)
        # Looking for a file that is not there is normal, unless an entry sends the agent to it.
        if cause or main_steps(example.command) or (example.worked and not _is_probe(example)):
            last = max(sighting.occurrence.at for sighting in group)
            ids = frozenset(part.id for each in group for part in chats[each.chat].parts)
            signature = group[0].occurrence.signature
            found.append(Failure(*example, len(group), last, cause, signature, ids))
    return found


def _is_probe(example: Example) -> bool:
    return "no such file" in example.error.lower()


def _grouped(chats: Sequence[WholeChat]) -> list[list[_Sighting]]:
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
    groups = []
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


def _cause(
    group: Sequence[_Sighting], instructions: Iterable[Instruction], error: str
) -> Use | None:
    """Return the instruction that fails so in most chats, and in half of those that follow it."""
    ran = {sighting.chat: set(sighting.occurrence.command_keys) for sighting in group}
    causes = []
    for use, keys, followers in instructions:
        if use.kind is UseKind.FILE:
            is_missing = error.partition(": ")[0].endswith(use.text.lstrip("./"))
            failed = followers & ran.keys() if is_missing or f"{use.text}: " in error else set()
        else:
            failed = {chat for chat in followers & ran.keys() if keys <= ran[chat]}
        if len(failed) >= LEAST_CHATS and 2 * len(failed) >= len(followers) and not _is_banned(use):
            causes.append(((len(failed), len(keys)), use))
    return max(causes, key=lambda cause: cause[0])[1] if causes else None


def _is_banned(use: Use) -> bool:
    """Return whether the entry warns against the command, in the same clause."""
    line = use.entry.raw.split("\n")[use.line - use.entry.line]
    clause = re.split(r"[.;,] |[。；，]", line.partition(use.text)[0])[-1]
    return bool(_BAN.search(clause))
