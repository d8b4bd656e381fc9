"""Whether an entry means that something exists, or speaks of the past, a plan or an example."""

import re
from enum import Enum, auto

from memdeck.checks.references import Kind, Reference, places_of
from memdeck.store.document import Entry, Shape


class Age(Enum):
    """How old a reference is, beside the commit that took away what it names."""

    OLDER = auto()
    """Its line is older, so none of its words can be about the loss."""
    REWORDED = auto()
    """It is older, but its line has changed since."""
    NEWER = auto()
    """Its writer could have known of the loss."""
    UNKNOWN = auto()


# Said of something that went or is to come.
_ABSENT = re.compile(
    r"\b(?:removed|deleted|dropped|renamed|replace[sd]|retired|former(?:ly)?|used to|no longer|gone"
    r"|previously|superseded|migrated|reverted|old|legacy|deprecated|scratch|throwaway|temporary"
    r"|planned|todo)\b|删|移除|改名|重命名|废弃|取代|不再|旧|未落盘|待产出|待创建",
    re.IGNORECASE,
)
_PAST_OR_DENIED = re.compile(
    r"(?i)\b(?:was|were|had|did|once|until|before|no|not|never|\w+ed in)\b|n't|#\d"
    r"|曾|原|已|不|无|没"
)
_NOT_OURS = re.compile(
    r"\b(?:for example|example:|upstream|(?:other|another|separate|sibling|external) (?:repo|proj))"
    r"|e\.g\.|例如|比如|另一个仓库",
    re.IGNORECASE,
)
_NEGATED = re.compile(
    r"(?i)(?:\bnot?|\bnever|\bavoid|\bcreate|\badd|\bnew|\bwas|instead of|rather than|n't"
    r"|不是|不要用|别用|禁止|没有|创建|新建|❌)(?: use| call| using| an?)?[\s`*(（]*$"
)
# Signs of a record of the past, which is true however the project has changed since.
_DATE = re.compile(r"\b20\d\d-\d\d-\d\d", re.ASCII)
_ARROW = re.compile(r"(?:\(\))?`?\s?(?:→|->|=>)\s?`?[\w./-]+[./]")
_STRUCK_OUT = re.compile(r"~~.+?~~", re.DOTALL)
_CLAUSE_END = re.compile(r"[.;!?]\s|[。；]|\n\s*(?:[-*]|\d+\.) ")
_NEARBY = 60
_SENTENCE = 200


def is_meant_to_exist(reference: Reference, entry: Entry, age: Age) -> bool:
    """Tell whether an entry speaks of something as part of this project today."""
    if age is not Age.OLDER and _ABSENT.search(entry.heading):
        return False
    if reference.kind in (Kind.NAME, Kind.VERSION) and _is_diary(entry):
        return False
    text = _STRUCK_OUT.sub(" ", entry.text)
    if entry.shape is Shape.FENCE:
        text = text.replace("\n", ". \n")
    reach = _SENTENCE if age is Age.NEWER else _NEARBY
    for place in places_of(reference.written).finditer(text):
        before = text[max(0, place.start() - reach) : place.start()].replace("e.g. ", "e.g.")
        before = _CLAUSE_END.split(before)[-1]
        after = _CLAUSE_END.split(text[place.end() : place.end() + reach])[0]
        if _NOT_OURS.search(before) or _DATE.search(before) or _NEGATED.search(before):
            continue
        if not _tells_of_the_loss(before, after, age):
            return True
    return False


def _is_diary(entry: Entry) -> bool:
    """Tell whether an agent's note opens with a date, and so describes the code of that day."""
    return not entry.source.is_instructions and bool(_DATE.search(entry.text, 0, _SENTENCE))


def _tells_of_the_loss(before: str, after: str, age: Age) -> bool:
    """Judge the words around a reference. The likelier that its writer knew, the less it takes."""
    if age is Age.OLDER:
        return False
    prose = re.sub(r"[\w.-]*/[\w./-]*", " ", f"{before} {after}", flags=re.ASCII)
    if _ABSENT.search(prose) or _ARROW.match(after):
        return True
    return age is Age.NEWER and bool(_PAST_OR_DENIED.search(prose))
