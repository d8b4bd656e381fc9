"""Comparing two texts.

The relations that let a caller drop a text (SAME, DUPLICATE, LESS and MORE) rest on the exact
wording. The overlap score only ever puts two texts before a person.
"""

import re
from collections.abc import Collection
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import chain

from memdeck.base import limits
from memdeck.text.terms import HAN, narrow, stem, terms, word_set


class Relation(StrEnum):
    """How a new text stands to an old one."""

    SAME = "same"
    """It differs only in case, width, spacing and end punctuation."""
    DUPLICATE = "duplicate"
    """It also differs in "the", in quotes or bold marks, or in how a negation is spelled."""
    LESS = "less"
    """It is one or more whole sentences of the old one."""
    MORE = "more"
    """It is the old one word for word, and then a further sentence or a reason."""
    CONFLICT = "conflict"
    """It has the same words with one other number, or with a negation added or taken away."""
    SIMILAR = "similar"
    """It shares many words with the old one."""
    UNRELATED = "unrelated"


SIMILAR_OVERLAP = 0.55
"""The overlap from which a new text is worth showing beside an old one."""

_LEAST_SHARED_TERMS = 2

# Everything from the CJK radicals up, but for Hangul, which is written with spaces.
_UNSPACED = r"[^\x00-\u2e7f\uac00-\ud7af]"
# The space in `1, 5` stays: without it that is one number.
_OPTIONAL_SPACE = re.compile(
    rf" (?:(?={_UNSPACED}|[,;:()])|(?<={_UNSPACED} )|(?<=[;()] )|(?<=\D[,:] )|(?<=[,:] )(?!\d))"
)
_END_PUNCTUATION = ".!?,;:。、 "

# The patterns below read normalised text, in which no space follows a comma.
_SENTENCE_BREAK = re.compile(
    rf"(?<=\S)[.!](?: |(?={_UNSPACED}))|[;。]"
    r"|[, ](?=because |so that )|,(?=since )|,?(?=因为|因為|以免)"
)
_BAN = re.compile(r"\b(?:do not|don't|never|must not|mustn't)\b|不要|不得|不许|禁止|严禁|切勿")
_DECORATION = re.compile(r"\bthe\b|\*\*|[`\"“”]")
# A Chinese character, a word with the punctuation inside it, or any other character.
_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:(?:[-./']|[:,](?=\d))[^\W{HAN}]+)*|\S")
_NUMBER = re.compile(r"v?(?P<value>\d+(?:[-.:,/]\d+)*)(?P<unit>[a-z]{0,3})")
_NEGATIONS = word_set("not no cannot 不 没 别 勿")
# Words that come and go with a negation, as "always" does in "always squash" and "never squash".
_AUXILIARIES = word_set("""
    a an always do does did is are can should must will please , . ; : ! 。 请 要 有 使
""")
# Words that hold a negation, and the same thing with the negation spelled out.
_OPPOSITES = {
    "avoid using": "not use",
    "avoid": "not use",
    "disable": "not enable",
    "disabled": "not enabled",
    "exclude": "not include",
    "forbidden": "not allowed",
    "optional": "not required",
    "禁用": "不启用",
    "避免": "不",
}
_OPPOSITE = re.compile("|".join(rf"\b{word}\b" if word.isascii() else word for word in _OPPOSITES))
_DENYING = re.compile(rf"\b(?:not?|cannot|never)\b|n['’]t|[不没别勿禁]|{_OPPOSITE.pattern}")
_CHINESE_EMPHASIS = re.compile("必须|务必|总是|一律|一定")


def normalise(text: str) -> str:
    """Return a form that is equal for texts that are `Relation.SAME`."""
    text = _OPTIONAL_SPACE.sub("", " ".join(narrow(text).casefold().split()))
    return text.rstrip(_END_PUNCTUATION) or text


class Wording:
    """A text, and the forms in which it is compared. Each is worked out when it is first needed."""

    def __init__(self, text: str) -> None:
        self.normal = normalise(text)
        # A text longer than memdeck would write is a document, and only its exact copy is found.
        is_entry = len(text) <= limits.ENTRY_CHARS
        self._text = text if is_entry else ""
        self._analysed = self.normal if is_entry else ""

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self._text))

    @cached_property
    def sentences(self) -> list[str]:
        """Its sentences. A reason counts as a sentence of its own."""
        return [sentence for sentence in _SENTENCE_BREAK.split(self._analysed) if sentence]

    @cached_property
    def tokens(self) -> list[str]:
        """Its words and symbols, without decoration and with every ban spelled "not"."""
        return _tokens(self._analysed)

    @cached_property
    def _spelled_out(self) -> list[str]:
        """Its tokens, with a word such as "disable" as "not enable"."""
        text = _OPPOSITE.sub(lambda word: _OPPOSITES[word[0]], self._analysed)
        return self.tokens if text == self._analysed else _tokens(text)

    @cached_property
    def numbers(self) -> list[str]:
        found = filter(None, map(_NUMBER.fullmatch, self.tokens))
        return [number["value"].replace(",", "") for number in found]

    @cached_property
    def negations(self) -> int:
        return sum(map(_is_negation, self._spelled_out))

    @cached_property
    def skeleton(self) -> tuple[str, ...]:
        """Its words without negations, and with `#` for each number."""
        return tuple(chain.from_iterable(map(_in_skeleton, self._spelled_out)))


@lru_cache(maxsize=2048)
def _in_skeleton(token: str) -> tuple[str, ...]:
    if number := _NUMBER.fullmatch(token):
        return ("#", stem(number["unit"])) if number["unit"] else ("#",)
    return () if token in _AUXILIARIES or _is_negation(token) else (stem(token),)


def may_deny(text: str) -> bool:
    """Tell whether a text holds a negation, or a word that implies one."""
    return bool(_DENYING.search(text.lower()))


def relate(new: str, old: str) -> Relation:
    """Return how `new` stands to `old`."""
    return compare(Wording(new), Wording(old))


def compare(new: Wording, old: Wording) -> Relation:
    """Do what `relate` does, for texts that are compared more than once."""
    if new.normal == old.normal:
        return Relation.SAME
    if new.tokens and new.tokens == old.tokens:
        return Relation.DUPLICATE
    if _contradicts(new, old):
        return Relation.CONFLICT
    if _sentences_before(new, old) is not None:
        return Relation.LESS
    if _sentences_before(old, new) == 0:
        return Relation.MORE
    if len(new.terms & old.terms) >= _LEAST_SHARED_TERMS and (
        overlap(new.terms, old.terms) >= SIMILAR_OVERLAP
        or _is_within(new, old)
        or _is_within(old, new)
    ):
        return Relation.SIMILAR
    return Relation.UNRELATED


def overlap(one: frozenset[str], other: Collection[str]) -> float:
    """Return the share of two texts' terms that both have (Dice's coefficient), from 0 to 1."""
    return dice(len(one.intersection(other)), len(one) + len(other))


def dice(shared: int, total: int) -> float:
    """Return the overlap of two texts that share so many terms, and have so many together."""
    return 2 * shared / total if total else 0


def _tokens(normal: str) -> list[str]:
    text = _BAN.sub(" not ", normal.replace("’", "'"))
    return _TOKEN.findall(_DECORATION.sub(" ", _CHINESE_EMPHASIS.sub("要", text)))


def _is_negation(token: str) -> bool:
    return token in _NEGATIONS or token.endswith("n't")


def _contradicts(one: Wording, other: Wording) -> bool:
    if one.skeleton != other.skeleton or not any(map(str.isalnum, one.skeleton)):
        return False
    # With two differences both can be true, as "Node 18 needs 2 GB" and "Node 20 needs 4 GB" are.
    other_numbers = sum(a != b for a, b in zip(one.numbers, other.numbers, strict=False))
    return other_numbers + abs(one.negations - other.negations) == 1


def _sentences_before(part: Wording, whole: Wording) -> int | None:
    """If `whole` holds `part` as whole sentences, return how many sentences come before them."""
    # Joined by line ends, which normalised text lacks, they are found by one substring search.
    wanted, text = ("\n" + "\n".join(each.sentences) + "\n" for each in (part, whole))
    start = text.find(wanted)
    if start < 0 or not part.sentences or len(part.sentences) == len(whole.sentences):
        return None
    # After "Wrong:" or "On Windows:", a sentence no longer says what it says alone.
    if ":" in text[:start]:
        return None
    return text.count("\n", 0, start)


def _is_within(part: Wording, whole: Wording) -> bool:
    """Tell whether `whole` is `part` with words added, which may narrow a rule."""
    rest = iter(whole.tokens)
    return part.terms <= whole.terms and all(token in rest for token in part.tokens)
