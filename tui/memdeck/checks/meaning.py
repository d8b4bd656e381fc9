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
    r"\b(?:(?:re)?moved|deleted|dropped|renamed|replace[sd]|retired|former(?:ly)?|used to|gone"
    r"|no longer|previously|superseded|migrated|reverted|old|legacy|deprecated|scratch|throwaway"
    r"|temporary|planned|todo)\b|删|移除|改名|重命名|废弃|退役|取代|不再|旧|未落盘|待产出|待创建",
    re.IGNORECASE,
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
_OPENING = 200


def is_meant_to_exist(reference: Reference, entry: Entry, age: Age) -> bool:
    """Tell whether an entry speaks of something as part of this project today."""
    if age is not Age.OLDER and _ABSENT.search(entry.heading):
        return False
    if _is_record(reference, entry, age):
        return False
    text = _STRUCK_OUT.sub(" ", entry.text)
    if entry.shape is Shape.FENCE:
        text = text.replace("\n", ". \n")
    for place in places_of(reference.written).finditer(text):
        before = text[max(0, place.start() - _NEARBY) : place.start()].replace("e.g. ", "e.g.")
        before = _CLAUSE_END.split(before)[-1]
        after = _CLAUSE_END.split(text[place.end() : place.end() + _NEARBY])[0]
        if _NOT_OURS.search(before) or _DATE.search(before) or _NEGATED.search(before):
            continue
        if age is Age.OLDER or not _tells_of_the_loss(before, after):
            return True
    return False


def _is_record(reference: Reference, entry: Entry, age: Age) -> bool:
    """Tell whether a whole entry is likely to tell of the past. A link must work even there."""
    if reference.kind in (Kind.LINK, Kind.ANCHOR):
        return False
    if not entry.source.is_instructions and reference.kind in (Kind.NAME, Kind.VERSION):
        return bool(_DATE.search(entry.text, 0, _OPENING))
    if age is Age.REWORDED:
        return bool(_DATE.search(entry.text))
    # Prose that first names a thing after it went is about its going. A listing is simply wrong.
    is_prose = entry.shape not in (Shape.FENCE, Shape.TABLE)
    return age is Age.NEWER and is_prose and reference.kind in (Kind.NAME, Kind.PATH, Kind.GLOB)


def _tells_of_the_loss(before: str, after: str) -> bool:
    prose = re.sub(r"[\w.-]*/[\w./-]*", " ", f"{before} {after}", flags=re.ASCII)
    return bool(_ABSENT.search(prose) or _ARROW.match(after))
