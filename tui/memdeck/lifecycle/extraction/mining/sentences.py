"""Cut a line into sentences and clauses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memdeck.lifecycle.extraction.mining.phrases import Phrases, is_han, key_of

_QUOTED = re.compile(
    r"""
    "[^"]{0,300}" | “[^”]{0,300}” | 「[^」]{0,300}」 | ‘[^’]{0,300}’ | `[^`]{0,300}`
    | (?<![A-Za-z0-9])'[^']{1,300}'(?![A-Za-z0-9])
    """,
    re.VERBOSE,
)
# A space between two Chinese characters is how many people type a comma.
_BREAK = re.compile(
    r"""
    (?: [。！？，；：]+ | (?<=[^\s.])(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<![/.])[.!?,;:]{1,3}(?=\s|$)
      | (?<=[^\x00-\x7f])[,;!?] | \s[-–—]\s | —+ | (?<=[^\x00-\x7f])\s(?=[^\x00-\x7f]) )\s?
    """,
    re.VERBOSE,
)
_ASKS = Phrases(
    """
    | why/whats/wheres/hows, | what/how/where/who is/are/do/does/did/about/should/would/can
    | which one/of/do/should
    | is/are/does/did/can/could/should/would/shall it/this/that/there/we/you/i/they, | do you/we/i
    | how come/many/much
    吗/呢/么/是吧/对吧 |, 为什么, 为啥, 怎么, 咋, 是不是, 要不要, 能不能, 会不会, 有没有, 是什么
    是啥, 如何, 啥 意思/玩意
    """,
    unless="""
    这么/那么/什么 |, 不管/无论/不 怎么, 怎么都, 无论如何, 着呢, 写/说明/解释/写清楚 为什么
    """,
)
_ASKS_A_FAVOUR = Phrases(
    """
    | can/could/would you please/ always/never/stop, | can/could/would you * from now on
    | 好吗/行吗/懂吗/知道吗/明白吗/记住了吗/好不好/ok/okay/got_it/understood |
    以后 你/ 能不能/可不可以 别/不要/都/先/用
    """
)


class Clause(NamedTuple):
    text: str
    end: str  # the punctuation and space that follow it
    key: str  # for matching phrases, without anything in quotation marks

    @property
    def is_question(self) -> bool:
        if _ASKS_A_FAVOUR.found_in(self.key):
            return False
        return "?" in self.end or "？" in self.end or _ASKS.found_in(self.key)


Sentence = list[Clause]


def sentences_of(line: str) -> Iterator[Sentence]:
    sentence: Sentence = []
    for clause in clauses_of(line):
        sentence.append(clause)
        if any(mark in clause.end for mark in ".!?。！？"):
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def clauses_of(line: str) -> Iterator[Clause]:
    line = "".join(filter(str.isprintable, " ".join(line.split())))
    # Quoted words are someone else's: they neither end a clause nor act as cues.
    masked = _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), line)
    breaks = [found.span() for found in _BREAK.finditer(masked)]
    start = 0
    for stop, following in [*breaks, (len(line), len(line))]:
        if text := line[start:stop].strip():
            yield Clause(text, line[stop:following], key_of(masked[start:stop]))
        start = following


def joint_key(clauses: list[Clause]) -> str:
    return "".join(clause.key for clause in clauses)


def length_of(text: str) -> float:
    """A length in words, which Chinese characters are about three fifths of."""
    characters = sum(map(is_han, text))
    words = "".join(letter if letter.isascii() else " " for letter in text).split()
    return len(words) + 0.6 * characters
