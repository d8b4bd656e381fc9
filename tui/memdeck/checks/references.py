"""The paths and commands that a text names."""

import re
from collections.abc import Iterator

_FILE = re.compile(
    r"[^.]\.(?:py|pyi|[cm]?[jt]sx?|vue|svelte|rs|go|java|kts?|swift|c|h|cc|cpp|hpp|cs|rb|php|dart"
    r"|lua|sh|ps1|bat|sql|proto|tf|md|rst|txt|json|ya?ml|toml|ini|cfg|conf|xml|html|s?css|gradle)$"
)
_ASCII_WORD = re.compile(r"[!#-&*+\--:<-~]{4,200}")
_CODE_SPAN = re.compile(r"`([^`\s]{4,200})`")
_PATH = re.compile(r"(?:\./)?\.?\w[\w.@\[\]-]*(?:/[\w.@\[\]-]+)*/?")
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)+/")
_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun) run ([A-Za-z][\w:-]*\w)(?![\w:*-])", re.ASCII)
# "make" is also an English verb, so it needs a sign that it is the command.
_TARGET = re.compile(
    r"(?:`|\b(?:[Rr]un|[Uu]se|with|via|is|then) |: |[^\x00-\x7f] ?)make ([a-z][\w-]*)(?![\w=-])"
    r"|\bmake ([a-z]+[_-][\w-]+)",
    re.ASCII,
)
_ENGLISH = re.compile("sure|it|an?|the|them|this|that|any|your|no|changes|use|sense|to|for")
# Said of something that is not meant to exist: one that went, one to come, or an example.
_NOT_MEANT = re.compile(
    r"\b(?:removed|deleted|dropped|renamed|replaced|retired|formerly|used to|no longer|gone|scratch"
    r"|throwaway|temporary|planned|todo|for example)\b|e\.g\."
    r"|删|移除|改名|废弃|未落盘|待产出|待创建|例如",
    re.IGNORECASE,
)
_NEGATED = re.compile(
    r"(?i)(?:\bnot?|\bcreate|\badd|\bnew|\bwas|instead of"
    r"|不是|不要用|别用|创建|新建)[\s`*(（]*$"
)
# Signs of a record of the past, which is true however the project has changed since.
_DATE = re.compile(r"\b20\d\d-\d\d-\d\d", re.ASCII)
_ARROW = re.compile(r"`?\s?(?:→|->|=>)\s?`?[\w./-]+[./]")
_STRUCK_OUT = re.compile(r"~~.+?~~", re.DOTALL)
_CLAUSE_END = re.compile(r"[.;!?]\s|[。；]|\n\s*(?:[-*]|\d+\.) ")
_NEARBY = 60


def paths_in(text: str) -> list[str]:
    if "." not in text and "/" not in text:
        return []
    words = _CODE_SPAN.findall(text) + _ASCII_WORD.findall(_CODE_SPAN.sub(" ", text))
    trimmed = (
        re.sub(r"(?::\d[\d:-]*)?[.:!?]*$", "", w).strip("`") for w in words if "." in w or "/" in w
    )
    paths = (word for word in trimmed if _PATH.fullmatch(word) and not _HOST.match(word))
    return [path for path in dict.fromkeys(paths) if _FILE.search(path) or path.endswith("/")]


def is_certain(path: str, text: str) -> bool:
    """Tell whether this is surely a path. `Next.js` and `read/` only look like one."""
    quoted = f"`{path}`" in text
    if path.endswith("/"):
        return quoted or bool(re.search(rf"{re.escape(path)}(?![^\s,.;，。；)）])", text))
    return quoted or any(mark in path for mark in "/_")


def scripts_in(text: str) -> Iterator[tuple[str, str]]:
    """Yield each npm script: the command as written, and its name."""
    return ((found[0], found[1]) for found in (_SCRIPT.finditer(text) if " run " in text else ()))


def targets_in(text: str) -> Iterator[str]:
    named = (found[1] or found[2] for found in (_TARGET.finditer(text) if "make " in text else ()))
    return (target for target in named if not _ENGLISH.fullmatch(target))


def places_of(name: str) -> re.Pattern[str]:
    """Return a pattern that finds it whole, and not inside a longer path."""
    return re.compile(rf"(?<![a-zA-Z\d_./@-]){re.escape(name)}(?![a-zA-Z\d_/@-]|[.:][a-zA-Z])")


def is_meant_to_exist(name: str, text: str, heading: str) -> bool:
    text = "" if _NOT_MEANT.search(heading) else _STRUCK_OUT.sub(" ", text)
    for place in places_of(name).finditer(text):
        before = _CLAUSE_END.split(text[max(0, place.start() - _NEARBY) : place.start()])[-1]
        after = _CLAUSE_END.split(text[place.end() : place.end() + _NEARBY])[0]
        prose = re.sub(r"[\w.-]*/[\w./-]*", " ", f"{before} {after}", flags=re.ASCII)
        is_record = _DATE.search(before) or _ARROW.match(after)
        if not (is_record or _NOT_MEANT.search(prose) or _NEGATED.search(before)):
            return True
    return False
