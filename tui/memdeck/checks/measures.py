"""Figures that the project bore out when they were written, and bears out no more.

Words alone do not say what "12 hooks" counts. So each likely way of counting is tried on the commit
that first gave the figure, and only those that arrive at it are tried again on the latest commit.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from memdeck.base import limits
from memdeck.base.i18n import _
from memdeck.base.pacing import paced
from memdeck.checks.figures import Figure, Quantity, figures_in
from memdeck.store.commits import Commit, Log
from memdeck.store.document import Document
from memdeck.store.reading import below, real_path

# The shares by which a figure may be off: a length that looks exact, and any round figure.
_NEAR = 0.05
_ROUGH = 0.2
_TEST_SLACK = 0.3
_MOST_FOLDERS = 6
_TEST_FILE = re.compile(
    r"(?:(?:^|/)test[_-][^/]+|[._-](?:test|spec)|Tests?)\.(?:py|[cm]?[jt]sx?|go|rb|java|kt|cs|swift"
    r"|php|exs|dart|z?sh|c|cc|cpp)$|\.bats$"
)
_TEST = re.compile(
    rb"(?m)^[ \t]*+(?:(?:async )?(?:def|func|function) [tT]est|(?:it|test)(?:\.\w+)?(?:\(| [\"'])"
    rb"|@[Tt]est\b|#\[(?:\w+::)?test\b|\[(?:Fact|Theory|Test|TestMethod)\b)"
)
_MANIFEST = re.compile(r"(?:^|/)(?:package\.json|plugin\.json|pyproject\.toml|Cargo\.toml)$")
_OWN_VERSION = re.compile(rb'(?m)^\s*"?version"?\s*[:=]\s*"(\d[^"]*)"')
_NAMES_A_VERSION = re.compile(r"(?i)(?:version|current|status|latest|版本)[^.。|]{0,24}\Z")
_OPENING_ENTRIES = 3
_IS_NO_MEMBER = re.compile(r"[._]|(?:index|mod)\.|[A-Z]+\.md")


class ChangedFigure(NamedTuple):
    figure: Figure
    new_value: str
    """It is empty if the project shows only that the figure has changed."""
    proof: str


class _Tree:
    """The files of one commit."""

    def __init__(self, log: Log, commit: str, texts: dict[str, bytes]) -> None:
        """`texts` holds the blobs that were read, most of which the commits have in common."""
        self._log, self._texts = log, texts
        self.blobs = log.blobs_at(commit)

    def read(self, paths: Iterable[str]) -> list[bytes]:
        """Return the files' contents, or none at all if one of them cannot be read."""
        blobs = [self.blobs.get(path, "") for path in paths]
        if unread := set(blobs) - self._texts.keys() - {""}:
            self._texts.update(self._log.texts(unread))
        return [self._texts[b] for b in blobs] if self._texts.keys() >= set(blobs) else []

    @cached_property
    def children(self) -> dict[str, set[str]]:
        """The names in each folder. Those of folders end with a slash."""
        children: dict[str, set[str]] = defaultdict(set)
        for path in self.blobs:
            folder, _slash, name = path.rpartition("/")
            while name not in children[folder]:
                children[folder].add(name)
                if folder:
                    folder, _slash, name = folder.rpartition("/")
                    name += "/"
        return dict(children)

    def under(self, place: str) -> list[str]:
        return [path for path in self.blobs if not place or f"{path}/".startswith(f"{place}/")]


class _Measure(NamedTuple):
    place: str
    take: Callable[[_Tree], str | int | None]
    """Returns `None` or 0 where there is nothing to measure."""
    slack: float = 0
    """How far a true figure may lie from it. One test in the code can be many in a run."""
    is_sure: bool = True
    """Whether it surely counts the same thing, so that its new value may replace the figure."""
    is_hearsay: bool = False
    """Whether it is only another page's word, which may be just as stale."""


def changed_figures(documents: Sequence[Document], root: Path, log: Log) -> list[ChangedFigure]:
    """Return the committed files' figures that have changed. May raise `GitError`."""
    places = {d: below(real_path(d.source.path), root) or "" for d in documents}
    pages = {document: path for document, path in places.items() if path in log.by_path}
    found = [(f, path) for d, path in paced(pages.items()) for f in d.derived(_figures)]
    if not found:
        return []
    texts: dict[str, bytes] = {}
    tree_at = cache(lambda commit: _Tree(log, commit, texts))
    now = tree_at("HEAD")
    planner = _Planner(now)
    measures = {f: list(planner.measures(f, posixpath.dirname(page))) for f, page in paced(found)}
    doubted = {f: each for f, each in paced(measures.items()) if _is_doubtful(f, each, now)}
    if not doubted:
        return []
    written_in = log.first_holders(set(pages.values()), partial(_given, doubted))
    commits = Counter(written_in.values()).most_common(limits.COMMITS_MEASURED)
    measured = {commit for commit, _figures_in_it in commits}
    changes = (
        _change(figure, doubted[figure], written_in[figure], tree_at(written_in[figure].id), now)
        for figure in paced(doubted)
        if written_in.get(figure) in measured
    )
    return [change for change in changes if change]


def with_new_values(changes: Sequence[ChangedFigure], text: str) -> str:
    """Return an entry's text with the new values in place of the old."""
    last_first = sorted(changes, key=lambda change: -change.figure.start)
    lines = []
    for old_line in text.split("\n"):
        line = old_line
        new = {c.figure.start: c for c in last_first if c.figure.line == old_line}
        for start, change in new.items():
            line = line[:start] + change.new_value + line[start + len(change.figure.value) :]
        lines.append(line)
    return "\n".join(lines)


def _figures(document: Document) -> list[Figure]:
    return [figure for entry in paced(document.entries) for figure in figures_in(entry)]


def _given(figures: Iterable[Figure], text: bytes) -> set[Figure]:
    """Return the figures that some line gives, even if its other words have changed since."""
    page = text.decode(errors="replace")
    given = set()
    for figure in (figure for figure in figures if figure.written in page):
        is_length = figure.quantity is Quantity.LENGTH
        name = posixpath.basename(figure.paths[0]) if is_length else ""
        whole = re.compile(rf"(?<![\d.,]){re.escape(figure.written)}(?![.,]?\d)")
        if any(name in line and whole.search(line) for line in page.split("\n")):
            given.add(figure)
    return given


def _is_doubtful(figure: Figure, measures: Sequence[_Measure], now: _Tree) -> bool:
    agreeing = {each: _agrees(figure, value) for each in measures if (value := each.take(now))}
    is_confirmed = any(agrees and not each.is_hearsay for each, agrees in agreeing.items())
    return not is_confirmed and not all(agreeing.values())


def _agrees(figure: Figure, value: str | int, slack: float = 0) -> bool:
    if isinstance(value, str):
        return value == figure.value
    return abs(value - figure.number) <= max(slack, _leeway(figure)) * figure.number


def _leeway(figure: Figure) -> float:
    """Return the share by which a figure can be off, and still be true."""
    if figure.is_rough or figure.is_minimum:
        return _ROUGH
    return _NEAR if figure.quantity is Quantity.LENGTH else 0


def _change(
    figure: Figure, measures: Sequence[_Measure], commit: Commit, then: _Tree, now: _Tree
) -> ChangedFigure | None:
    """Return how a figure has changed, if every measure that once gave it has."""
    taken = [(measure, measure.take(then), measure.take(now)) for measure in measures]
    fitting = [
        (measure, old, new)
        for measure, old, new in taken
        if old and _agrees(figure, old, measure.slack) and not (measure.is_hearsay and old == new)
    ]
    for _measure, old, new in fitting:
        if isinstance(old, int) and isinstance(new, int):
            is_still_true = figure.is_minimum and new >= figure.number
            if is_still_true or abs(new - old) <= _leeway(figure) * old:
                return None
    if not fitting or not all(new for _measure, _old, new in fitting):
        return None
    # A measure that is only near the figure shows that it has changed, but not to what.
    sure = [(m, old, new) for m, old, new in fitting if m.is_sure and _agrees(figure, old)]
    measure, old, new = (sure or fitting)[0]
    is_known = len({new for _measure, _old, new in sure}) == 1
    proof = _(
        "{place}: {old} at {commit} of {date}, and {new} now",
        place=measure.place,
        old=old,
        commit=commit.id[:7],
        date=commit.date,
        new=new,
    )
    spelled = f"{new:,}" if "," in figure.value else str(new)
    return ChangedFigure(figure, spelled if is_known else "", proof)


class _Planner:
    """Lists the ways in which a figure may have been arrived at, among the files of today."""

    def __init__(self, now: _Tree) -> None:
        self._now = now
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in (*now.blobs, *now.children):
            self._by_name[posixpath.basename(path).lower()].append(path)
        self._manifests = [path for path in now.blobs if _MANIFEST.search(path)]

    def measures(self, figure: Figure, home: str) -> Iterator[_Measure]:
        """Yield each way to measure a figure. `home` is the folder of the file that gives it."""
        named = [place for path in figure.paths if (place := self._resolved(path, home))]
        if figure.quantity is Quantity.LENGTH:
            yield from (_Measure(path, partial(_lines, path), 2 * _NEAR) for path in named)
        elif figure.quantity is Quantity.VERSION:
            for path in self._manifests_for(figure, home):
                yield _Measure(path, partial(_version, path))
        else:
            yield from self._counts(figure, named, home)

    def _resolved(self, path: str, home: str) -> str | None:
        """Return the one file or folder that a path means. People write it from where they are."""
        path = path.removeprefix("./").strip("/")
        namesakes = self._by_name.get(posixpath.basename(path).lower(), [])
        # A drawn tree may have the project's name at its top.
        for ending in (posixpath.join(home, path), path, path.partition("/")[2]):
            if ending in namesakes:
                return ending
        found = [each for each in namesakes if each.endswith(f"/{path}")]
        return found[0] if len(found) == 1 else None

    def _manifests_for(self, figure: Figure, home: str) -> list[str]:
        """Return the manifests of the packages that a line names, or else of the whole project."""
        before = figure.line[: figure.start]
        words = re.findall(r"[\w-]+", before)
        for word in (*words[-2:], *words[:1]):
            if named := [path for path in self._manifests if f"/{word}/" in f"/{path}"]:
                return named[:_MOST_FOLDERS]
        if figure.entry.position < _OPENING_ENTRIES or _NAMES_A_VERSION.search(before):
            return [path for path in self._manifests if posixpath.dirname(path) == home]
        return []

    def _counts(self, figure: Figure, named: Sequence[str], home: str) -> Iterator[_Measure]:
        noun = figure.words[-1]
        readme = posixpath.join(home, "README.md")
        yield _Measure(
            readme, partial(_stated, readme, figure.words), is_sure=False, is_hearsay=True
        )
        if noun == "tests" or figure.words[-2:] in (("test", "cases"), ("test", "files")):
            count = _test_files if noun == "files" else _tests
            for place in (*named, home):
                yield _Measure(
                    place or "./", partial(count, place), 0 if noun == "files" else _TEST_SLACK
                )
            return
        folders = [p for p in (*named, *self._by_name.get(noun, ())) if p in self._now.children]
        for folder in sorted(dict.fromkeys(folders), key=lambda p: p not in named)[:_MOST_FOLDERS]:
            names = self._now.children[folder]
            suffixes = Counter(posixpath.splitext(name)[1] for name in names if name[-1] != "/")
            for ending in ("", "/", *(suffix for suffix, _n in suffixes.most_common(1))):
                members = partial(_members, folder, ending)
                is_sure = noun in ("files", posixpath.basename(folder).lower())
                yield _Measure(f"{folder}/*{ending}", members, is_sure=is_sure)


def _lines(path: str, tree: _Tree) -> int:
    return sum(text.count(b"\n") for text in tree.read([path]))


def _version(path: str, tree: _Tree) -> str | None:
    found = _OWN_VERSION.search(b"".join(tree.read([path])))
    return found[1].decode(errors="replace") if found else None


def _stated(page: str, words: Sequence[str], tree: _Tree) -> int | None:
    """Return the number that another page gives for the same thing, if it gives just one."""
    text = b"".join(tree.read([page])).decode(errors="replace").lower()
    subject = " ".join(words)
    pattern = rf"(?<![\w.,-])(\d[\d,]{{0,6}})\** {re.escape(subject)}\b"
    numbers = {n.replace(",", "") for n in re.findall(pattern, text)} if subject in text else set()
    return int(numbers.pop()) if len(numbers) == 1 else None


def _members(folder: str, ending: str, tree: _Tree) -> int:
    """Count what a folder holds, without the files that only describe it or tie it together."""
    names = (name for name in tree.children.get(folder, ()) if name.endswith(ending))
    return sum(not (_IS_NO_MEMBER.match(name) or _TEST_FILE.search(name)) for name in names)


def _test_files(place: str, tree: _Tree) -> int:
    return sum(bool(_TEST_FILE.search(path)) for path in tree.under(place))


def _tests(place: str, tree: _Tree) -> int:
    # Rust keeps tests beside the code.
    paths = (p for p in tree.under(place) if _TEST_FILE.search(p) or p.endswith(".rs"))
    return sum(map(_tests_in, tree.read(paths)))


@lru_cache(maxsize=4096)
def _tests_in(text: bytes) -> int:
    return len(_TEST.findall(text))
