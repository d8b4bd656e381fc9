"""The names, scripts, anchors and versions that a project's files once held and hold no more."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.base.pacing import paced
from memdeck.checks.whereabouts import Whereabouts
from memdeck.store.commits import Log, Removal
from memdeck.store.reading import RealPaths, escape, read_bytes, real_path, stamp

_Finder = Callable[[bytes], set[str]]

# Prose and records go on naming what the code has lost, so they are no evidence either way.
_NOT_CODE = re.compile(
    r"(?i)(?:\.(?:md[cx]?|markdown|rst|adoc|txt|log|jsonl|csv|tsv|snap|map|lock|sum|patch|diff"
    r"|svg|png|jpe?g|gif|webp|ico|pdf|woff2?|ttf|mp[34]|wav|zip|gz|jar|wasm|bin)"
    r"|-lock\.\w+|\.min\.\w+|(?:^|/)(?:changelog|changes|news))$"
)
# A web page, an example or another's library may keep a name alive, but its names are not ours.
_NOT_OWN = re.compile(r"\.html$|(?:^|/)(?:examples?|samples?|vendor|third[_-]party|node_modules)/")
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|composer\.json|go\.mod|pyproject\.toml|requirements[\w-]*\.txt"
    r"|Cargo\.toml|Gemfile|pubspec\.yaml|build\.gradle(?:\.kts)?|libs\.versions\.toml"
    r"|\.tool-versions|\.?mise\.toml)$"
)
_SCRIPTS = re.compile(r"(?:^|/)package\.json$")
_TARGETS = re.compile(r"(?i)(?:(?:^|/)(?:GNU)?makefile|justfile|\.mk|\.just)$")

_COMMENT = re.compile(rb"(?m)^[ \t]*(?://|# |/\*|\* |-- ).*")
_WORD = re.compile(r"\w+", re.ASCII)
_WORDS_APART = bytes(byte if _WORD.match(chr(byte)) else ord(" ") for byte in range(256))
# A line that declares a name has only keywords and types before it, or a Go method's receiver.
_BEFORE_DECLARED = re.compile(
    rb"\s*(?!(?:return|await|yield|new|raise|throw|import|from|use|using|if|elif|else|case|except)\b)"
    rb"((?:func \([^()]*\) |pub\(\w+\) |#define |\w(?:[\w<>\[\]?]|, (?=\w+[>,]))*+[ *&]++)*)"
    rb"(?:self\.|this\.|\$)?"
)
# With no keyword, it takes a value, a type or a body.
_AFTER_DECLARED = re.compile(rb"\??\s*(?::(?!:)|=(?![=>]))|[(<].*\{\s*$| +[\w*\[]")
_LONGEST_DECLARATION = 400
_FEW_WORDS = 24
"""Up to so many words are quicker to look for one by one than by splitting the code."""
_JSON_KEY = re.compile(rb'"([\w:-]+)"\s*:')
_RULE = re.compile(rb"(?m)^@?([\w-]+)(?:[^:=\n]|(?<=\w)=)*:(?!=)")
_HEADING = re.compile(r"(?m)^ {0,3}#{1,6}[ \t]+(.*)")
_EXPLICIT_ANCHOR = re.compile(r"""(?:\b(?:id|name)=["']|\{#)([\w-]+)""")
# A manifest's line, such as `"react": "^18.2.0"` or `go 1.22`: what it names, and the version.
_PIN = re.compile(
    r"(?m)^(.{0,200}?[A-Za-z])[\s\"'`:=<>~^,(){\]]+(?:version = \")?v?(\d+(?:\.\d+){0,2})\b"
)


class TooMuchCodeError(MemdeckError):
    def __init__(self) -> None:
        limit = limits.CODE_BYTES // limits.MIB
        super().__init__(_("The project has more than {limit} MiB of code.", limit=limit))


class Code:
    """A project's files, now and in the past. Its methods may raise `GitError`."""

    def __init__(self, root: Path, log: Log, pages: frozenset[str]) -> None:
        """`pages` are the committed documents whose references are being checked."""
        self._pages = pages
        self._root = root
        self._log = log
        self._files = log.files()

    def lost_names(self, names: Collection[str]) -> dict[str, Whereabouts]:
        """Return the names that left the code, outside comments. May raise `TooMuchCodeError`."""
        if not names:
            return {}
        files = tuple((path, stamp(self._root / path)) for path in self._files if _is_code(path))
        return _lost_names(self._root, self._log, self._pages, files, frozenset(names))

    def lost_scripts(self, names: Collection[str]) -> dict[str, Whereabouts]:
        return self._lost(names, _SCRIPTS, partial(_captured, _JSON_KEY))

    def lost_targets(self, names: Collection[str]) -> dict[str, Whereabouts]:
        return self._lost(names, _TARGETS, partial(_captured, _RULE))

    def lost_anchors(self, page: str, anchors: Collection[str]) -> dict[str, Whereabouts]:
        missing = set(anchors) - _anchors(_read(self._root, page))
        removals = self._log.removals(
            [page] if missing else [], lambda text: _anchors(text) & missing
        )
        return {
            anchor: Whereabouts(
                _renamed_anchor(anchor, removal, _read(self._root, page)), removal.commit, page
            )
            for anchor, removal in removals.items()
        }

    def lost_versions(self, claims: Collection[str]) -> dict[str, Whereabouts]:
        """Return the claims, such as `react 18`, that manifests once made and now contradict."""
        manifests = _named(_MANIFEST, self._files if claims else ())
        pins = {path: _pins(_read(self._root, path)) for path in manifests}
        # A bare "version" does not say of what. The project's own is judged as a figure.
        tools = {tool for pinned in pins.values() for tool in pinned} - {"version"}
        doubted = {claim for claim in claims if _tool(claim) in tools}
        for pinned in pins.values():
            doubted -= _claims_met(doubted, pinned)
        lost = {}
        pinning = [path for path in manifests if any(_tool(c) in pins[path] for c in doubted)]
        removals = self._log.removals(pinning, lambda text: _claims_met(doubted, _pins(text)))
        for claim, removal in removals.items():
            if versions := pins[removal.path].get(_tool(claim)):
                now = ".".join(versions[0].split(".")[: claim.partition(" ")[2].count(".") + 1])
                lost[claim] = Whereabouts(now, removal.commit, removal.path)
        return lost

    def _lost(
        self, names: Collection[str], files: re.Pattern[str], find: _Finder
    ) -> dict[str, Whereabouts]:
        missing = set(names)
        for path in _named(files, self._files if names else ()):
            missing -= find(_read(self._root, path))
        paths = _named(files, self._log.by_path if missing else ())
        removals = self._log.removals(paths, lambda text: find(text) & missing)
        return _whereabouts(self._root, removals, r"[\w:-]*\w")


@lru_cache(maxsize=2)
def _lost_names(
    root: Path,
    log: Log,
    pages: frozenset[str],
    files: tuple[tuple[str, object], ...],
    names: frozenset[str],
) -> dict[str, Whereabouts]:
    """Search the files. They come with stamps, so that a result is kept until they change."""
    paths = [path for path, _stamp in files]
    search = _NameSearch(names)
    search.drop(search.find("\n".join(paths).encode(errors="replace")))
    room = limits.CODE_BYTES
    resolve = RealPaths()
    for path in paced(paths):
        if not search.names:
            return {}
        text = _read(root, path, resolve)
        room -= len(text)
        if room < 0:
            raise TooMuchCodeError
        search.drop(search.find(text))
    if not search.names:
        return {}
    # The code most likely had a name on the day when it was first written down.
    first_mentions = log.first_holders(pages, search.find)
    old_paths = (path for path in log.by_path if _is_code(path) and not _NOT_OWN.search(path))
    # What left the code before anyone wrote its name down is not worth the time to find.
    are_dated = first_mentions.keys() == search.names
    since = max(first_mentions.values()) if are_dated else None
    removals = log.removals(old_paths, search.find_own, set(first_mentions.values()), since)
    return _whereabouts(root, removals, r"\w+")


class _NameSearch:
    """Finds many names in code at once, by splitting the code into words."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = set(names)
        self._by_word: dict[bytes, set[str]] = defaultdict(set)
        for name in self.names:
            for spelling in _spellings(name):
                self._by_word[max(_WORD.findall(spelling), key=len).encode()].add(name)
        self._words = set(self._by_word)

    def find(self, text: bytes) -> set[str]:
        if b"\0" in text or not (found := self._names_in(text)):
            return set()
        return found & self._names_in(_COMMENT.sub(b"", text))

    def find_own(self, text: bytes) -> set[str]:
        """Find the names that are the project's own. A library's name outlives its last use."""
        return {name for name in self.find(text) if _is_setting(name) or _declares(text, name)}

    def drop(self, names: set[str]) -> None:
        if names:
            self.names -= names
            self._words = {word for word in self._words if self._by_word[word] & self.names}

    def _names_in(self, text: bytes) -> set[str]:
        if len(self._words) <= _FEW_WORDS and not any(word in text for word in self._words):
            return set()
        words = self._words.intersection(text.translate(_WORDS_APART).split())
        names = {name for word in words for name in self._by_word[word]} & self.names
        return {name for name in names if any(s.encode() in text for s in _spellings(name))}


def _is_setting(name: str) -> bool:
    """Tell whether a name is a variable, an option or a package, which need no declaration."""
    return name.isupper() or not name.isidentifier()


def _declares(code: bytes, name: str) -> bool:
    """Tell whether a line looks like the name's declaration, in any of the common languages."""
    word = name.encode()
    for line in code.split(b"\n"):
        if word in line and len(line) <= _LONGEST_DECLARATION:
            before, *after = re.split(rb"\b%s\b" % word, line, maxsplit=1)
            start = _BEFORE_DECLARED.fullmatch(before) if after else None
            if start and (start[1] or _AFTER_DECLARED.match(after[0])):
                return True
    return False


def _spellings(name: str) -> list[str]:
    """List the ways in which code may write a name. `--dry-run` is often declared as `dry_run`."""
    first, *rest = name.split("-")
    if not rest or name.startswith("@"):
        return [name]
    return [name, name.replace("-", "_"), first + "".join(map(str.capitalize, rest))]


def _named(pattern: re.Pattern[str], paths: Iterable[str]) -> list[str]:
    """Return the paths whose last part matches. To search whole paths takes five times as long."""
    return [path for path in paths if pattern.search(path.rpartition("/")[2])]


def _is_code(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not _NOT_CODE.search(name) or bool(_MANIFEST.search(name))


def _read(root: Path, path: str, resolve: Callable[[Path], Path] = real_path) -> bytes:
    """Return a file's bytes, or none if it cannot be read or leads out of the project."""
    file = root / path
    try:
        return b"" if escape(file, root, resolve) else read_bytes(file)
    except OSError:
        return b""


def _captured(pattern: re.Pattern[bytes], text: bytes) -> set[str]:
    return set(map(os.fsdecode, pattern.findall(text)))


def _whereabouts(root: Path, removals: dict[str, Removal], word: str) -> dict[str, Whereabouts]:
    """Say what became of each name. `word` is a pattern for a name of its kind."""
    return {
        name: Whereabouts(_renamed(root, name, removal, word), removal.commit, removal.path)
        for name, removal in paced(removals.items())
    }


def _renamed(root: Path, name: str, removal: Removal, word: str) -> str | None:
    """Return the new name, if a commit put one new word in its place on most lines that had it."""
    before, after = (text.decode(errors="replace") for text in (removal.before, removal.after))
    by_line = []
    for line in before.split("\n"):
        pieces = re.split(rf"(?<![\w-]){re.escape(name)}(?![\w-])", line.strip())
        if len(pieces) > 1 and len(line) < 300 and _WORD.search("".join(pieces)):
            in_its_place = rf"(?m)^\s*{re.escape(pieces[0])}({word}){re.escape(pieces[1])}"
            by_line.append(set(re.findall(in_its_place, after)))
    successors = {
        successor
        for successor, lines in Counter(chain.from_iterable(by_line)).items()
        if 2 * lines > len(by_line) and not re.search(rf"\b{re.escape(successor)}\b", before)
    }
    if len(successors) != 1:
        return None
    successor = successors.pop()
    return (
        successor
        if re.search(rf"\b{re.escape(successor)}\b".encode(), _read(root, removal.path))
        else None
    )


def _anchors(text: bytes) -> set[str]:
    """Return a page's anchors, made from its headings as GitHub makes them."""
    page = text.decode("utf-8-sig", errors="replace")
    titles = (
        re.sub(r"\]\([^()]*\)", "", title).strip("# \t\r") for title in _HEADING.findall(page)
    )
    slugs = {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
    return slugs | {anchor.lower() for anchor in _EXPLICIT_ANCHOR.findall(page)}


def _renamed_anchor(anchor: str, removal: Removal, page_now: bytes) -> str | None:
    """Return the anchor that a commit added, if it replaced just this one."""
    before, after = _anchors(removal.before), _anchors(removal.after)
    added = after - before
    is_swap = before - after == {anchor} and len(added) == 1
    return min(added) if is_swap and added <= _anchors(page_now) else None


def _tool(claim: str) -> str:
    """Return a claim's tool as a manifest names it: `Node.js` is `node` there."""
    tool = claim.partition(" ")[0].removesuffix(".js")
    return {"msrv": "rust", "golang": "go", "nodejs": "node"}.get(tool, tool)


def _pins(manifest: bytes) -> dict[str, list[str]]:
    """Return the versions that a manifest gives for each tool."""
    pins, modules = defaultdict(list), defaultdict(list)
    for start, version in _PIN.findall(manifest.decode(errors="replace")):
        name = re.split(r"[^\w@./-]+", start.lower())[-1]
        name = re.sub(r"^requires-|[.-]version$|/v\d+$|\.js$", "", name)
        # A Go module goes by the last part of its address, but `@types/node` is not `node`.
        if name.startswith("@") or "/" not in name:
            pins[name].append(version)
        else:
            modules[posixpath.basename(name)].append(version)
    return modules | pins


def _claims_met(claims: Collection[str], pins: Mapping[str, list[str]]) -> set[str]:
    return {
        claim
        for claim in claims
        for version in pins.get(_tool(claim), ())
        if f"{version}.".startswith(f"{claim.partition(' ')[2]}.")
    }
