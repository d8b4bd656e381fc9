"""Whether an entry means that something exists, or speaks of the past, a plan or an example."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from memdeck.checks.references import Kind, Reference, whole_reference
from memdeck.store.blocks import Shape
from memdeck.store.document import Entry


class Age(Enum):
    """How old a reference is, beside the commit that took away what it names."""

    OLDER = auto()
    """The words around it are older, so none of them can be about the loss."""
    REWORDED = auto()
    """It is older, but the words around it have changed since."""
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
_NAMED_REPOSITORY = re.compile(
    r"(?i)[`*]([\w./-]{2,60})[`*]+ ?(?:repo(?:sitory)?\b|仓库)"
    r"|(?:\brepo(?:sitory)?|仓库) ?`([\w./-]+)`"
    r"|\b(?:in|from) the (?!(?:same|main|current|whole|git) )([\w.-]{2,60}) repo(?:sitory)?\b"
    r"|\b(other|another|separate|sibling|external|upstream) repo"
)
_ENTERS_FOLDER = re.compile(r"(?:\bcd|\bpushd| -C| --prefix| --cwd| --dir)[ =]([\w./~$-]+)")
_NEGATED = re.compile(
    r"(?i)(?:\bnot?|\bnever|\bavoid|\bcreate|\badd|\bnew|\bwas|instead of|rather than|n't"
    r"|不是|不要用|别用|禁止|没有|创建|新建|❌)(?: use| call| using| an?)?[\s`*(（\[{<$@'“‘「\"]*$"
)
# Signs of a record of the past, which is true however the project has changed since.
_DATE = re.compile(r"\b20\d\d-\d\d-\d\d", re.ASCII)
_ARROW = re.compile(r"(?:\(\))?`?\s?(?:→|->|=>)\s?`?[\w./-]+[./]")
_STRUCK_OUT = re.compile(r"~~.+?~~", re.DOTALL)
_CLAUSE_END = re.compile(r"(?<!e\.g)[.;!?]\s|[。；]|\n\s*(?:[-*]|\d+\.) ")
_LINE_OR_CLAUSE_END = re.compile(rf"\n|{_CLAUSE_END.pattern}")
_LISTINGS = (Shape.FENCE, Shape.TABLE)
_NEARBY = 60
_OPENING = 200


def age_of(reference: Reference, entry: Entry, earlier: Sequence[str]) -> Age:
    """Compare a reference with the `earlier` texts, from just before its loss and on one line."""
    written = reference.written
    clauses = (" ".join(f"{b}{written}{a}".split()) for b, a in _clauses(reference, entry))
    if any(clause in text for clause in clauses for text in earlier):
        return Age.OLDER
    return Age.REWORDED if any(written in text for text in earlier) else Age.NEWER


def is_meant_to_exist(reference: Reference, entry: Entry, age: Age, *, has_moved: bool) -> bool:
    """Tell whether an entry speaks of something as part of this project today."""
    if age is not Age.OLDER and _ABSENT.search(entry.heading):
        return False
    if _is_record(reference, entry, age, has_moved):
        return False
    for before, after in _clauses(reference, entry):
        if _NOT_OURS.search(before) or _DATE.search(before) or _NEGATED.search(before):
            continue
        if age is Age.OLDER or not _tells_of_the_loss(before, after):
            return True
    return False


def gives_examples(text: str) -> bool:
    return bool(_NOT_OURS.search(text))


def other_repositories(text: str) -> list[str]:
    """List the repositories that a text speaks of by name, as nobody does of the one at hand."""
    return ["".join(names).rpartition("/")[2] for names in _NAMED_REPOSITORY.findall(text)]


def folders_entered(text: str) -> list[str]:
    """List the folders in which a text's commands run."""
    return _ENTERS_FOLDER.findall(text)


def _clauses(reference: Reference, entry: Entry) -> Iterator[tuple[str, str]]:
    """Yield the words before and after each place of a reference, within its clause."""
    text = _STRUCK_OUT.sub(" ", entry.text)
    end = _LINE_OR_CLAUSE_END if entry.shape in _LISTINGS else _CLAUSE_END
    for place in whole_reference(reference.written).finditer(text):
        before = text[max(0, place.start() - _NEARBY) : place.start()]
        after = text[place.end() : place.end() + _NEARBY]
        yield end.split(before)[-1], end.split(after)[0]


def _is_record(reference: Reference, entry: Entry, age: Age, has_moved: bool) -> bool:
    """Tell whether a whole entry is likely to tell of the past. A link must work even there."""
    if reference.kind in (Kind.LINK, Kind.ANCHOR):
        return False
    if reference.kind is Kind.NAME and age in (Age.NEWER, Age.REWORDED):
        return True
    if entry.shape in _LISTINGS:
        return age is Age.REWORDED and bool(_DATE.search(entry.text))
    is_path = reference.kind in (Kind.PATH, Kind.GLOB)
    if _DATE.search(entry.text, 0, _OPENING) and not (is_path and has_moved):
        return True
    # Prose that first names a thing after it went is about its going. A listing is simply wrong.
    return age is Age.NEWER and (is_path or reference.kind is Kind.VERSION)


def _tells_of_the_loss(before: str, after: str) -> bool:
    prose = re.sub(r"[\w.-]*/[\w./-]*", " ", f"{before} {after}", flags=re.ASCII)
    return bool(_ABSENT.search(prose) or _ARROW.match(after))
