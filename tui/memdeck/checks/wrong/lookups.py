"""What a model is shown of the code: an overview at first, and then what it asks to look up."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memdeck.checks.wrong.tracked import RefusedError, TrackedFiles, from_project, is_prose
from memdeck.text.display import visible

MOST_LINES_READ = 200
_MOST_HITS = 24
_MOST_LISTED = 120
_MOST_MANIFESTS = 8
_LINE_CHARS = 200
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|pyproject\.toml|setup\.cfg|requirements\.txt|go\.mod|Cargo\.toml"
    r"|Package\.swift|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|composer\.json|pubspec\.yaml"
    r"|mix\.exs|[^/]+\.csproj|Makefile|[Jj]ustfile|Taskfile\.yml|\.nvmrc|\.tool-versions)$"
)
_TEST_FILE = re.compile(r"(?i)(?:^|[/._-])(?:tests?|specs?|fixtures?|testdata)[/._-]")
# A name in snake_case or camelCase, which no ordinary word is.
_IDENTIFIER = re.compile(
    r"\b(?=\w*(?:[a-z][A-Z]|[A-Za-z\d]_[A-Za-z]))[A-Za-z_]\w{3,80}\b", re.ASCII
)
_PATH = re.compile(
    r"(?<![\w./:~*<>{}$@-])(?:\./)?((?:[\w.-]+/)*[\w-][\w.-]*\.[a-z]{1,5}|(?:[\w.-]+/)+)"
    r"(?![\w/*<{(-]|\.\w)",
    re.ASCII,
)


class Result(NamedTuple):
    """One look-up and what it gave."""

    title: str
    lines: Sequence[str]
    is_refused: bool = False


def look_up(files: TrackedFiles, asked: object) -> Result:
    """Run one look-up from a model's answer. One that is not allowed gives the reason instead."""
    fields = asked if isinstance(asked, dict) else {}
    kind, path, text = (str(fields.get(name) or "") for name in ("kind", "path", "text"))
    title = _shortened(f'{kind} "{text}" {path}' if text else f"{kind} {path}").strip()
    try:
        match kind, fields.get("first") or 1, fields.get("last") or 0:
            case "search", _, _:
                return Result(title, list(_search(files, text, path)))
            case "list", _, _:
                return Result(title, list(_list(files, path)))
            case "read", int(first), int(last):
                return Result(title, _read(files, from_project(path), first, last))
        raise RefusedError("a look-up is a search, a list, or a read with whole line numbers")
    except RefusedError as refusal:
        return Result(title, [f"Refused: {refusal}."], is_refused=True)


def _search(files: TrackedFiles, text: str, place: str) -> Iterator[str]:
    hits = files.search(text, place)
    counts = Counter(hit.path for hit in hits)
    yield f"Lines that match: {len(hits)}. Files: {len(counts)}."
    # Code comes before tests and prose, and no one file takes all the places.
    by_file = [list(group) for _path, group in groupby(hits, lambda hit: hit.path)]
    by_file.sort(key=lambda group: (is_prose(group[0].path), _is_test(group[0].path)))
    each = max(3, _MOST_HITS // max(1, len(by_file)))
    shown = 0
    for group in by_file:
        if shown >= _MOST_HITS:
            break
        yield f"{visible(group[0].path)} ({len(group)})"
        yield from (f" {hit.line}: {_around(files.text_of(hit), text)}" for hit in group[:each])
        shown += len(group[:each])
    if shown < len(hits):
        yield f"Not shown: {len(hits) - shown} lines. Narrow the search to see them."


def _is_test(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def _around(line: str, text: str) -> str:
    line = line.strip()
    start = line.lower().find(text.lower()) - _LINE_CHARS // 2
    return _shortened(f"…{line[start:]}" if start > 0 and len(line) > _LINE_CHARS else line)


def _list(files: TrackedFiles, place: str) -> Iterator[str]:
    paths = files.under(place)
    yield f"Tracked files: {len(paths)}."
    if len(paths) > _MOST_LISTED:
        yield from (_folder_line(folder, names) for folder, names in _by_folder(paths).items())
        return
    for path in paths:
        try:
            yield f"{visible(path)} ({files.line_count(path)} lines)"
        except RefusedError:
            yield visible(path)


def _read(files: TrackedFiles, path: str, first: int, last: int) -> list[str]:
    length = files.line_count(path)
    last = last or first + MOST_LINES_READ - 1
    if not 1 <= first <= last:
        raise RefusedError("lines count from 1, and `last` is not before `first`")
    if min(last, length) - first > MOST_LINES_READ:
        raise RefusedError(f"read at most {MOST_LINES_READ} of its {length} lines at a time")
    wanted = enumerate(files.lines(path, first, last), first)
    numbered = [f"{number}: {_shortened(line.strip())}" for number, line in wanted if line]
    return [f"The file has {length} lines.", *numbered]


def _shortened(line: str) -> str:
    return visible(line if len(line) <= _LINE_CHARS else f"{line[:_LINE_CHARS]}…")


# The overview


def manifests(files: TrackedFiles) -> list[Result]:
    """Read the files that declare dependencies, versions and commands, nearest the root first."""
    paths = [path for path in files.paths if _MANIFEST.search(path) and not _is_test(path)]
    paths.sort(key=lambda path: path.count("/"))
    results = (look_up(files, {"kind": "read", "path": path}) for path in paths[:_MOST_MANIFESTS])
    return [result for result in results if not result.is_refused]


def unknown_names(files: TrackedFiles, text: str) -> list[str]:
    """Return the identifiers and paths in a text that neither the code nor its file names hold."""
    all_paths = "".join(f"/{path}\n" for path in files.paths)
    unknown = [path for path in dict.fromkeys(_PATH.findall(text)) if f"/{path}" not in all_paths]
    if (known := files.words_in_code) is not None:
        words = dict.fromkeys(_IDENTIFIER.findall(text))
        unknown += [word for word in words if word not in known and word not in all_paths]
    return unknown


def file_list(files: TrackedFiles, text: str, room: int, count: Callable[[str], int]) -> list[str]:
    """List the files by folder, within `room` tokens. Folders that `text` names come first."""
    folders = _by_folder(files.paths)
    nearest_first = sorted(folders, key=lambda f: (f"{f}/" not in text and f != "", f.count("/")))
    lines: dict[str, str] = {}
    used = 0
    for folder in nearest_first:
        line = f"{visible(folder) or '.'}/ ({len(folders[folder])} files)"
        if used + count(line) > room // 2:
            break
        lines[folder] = line
        used += count(line) + 1
    for folder, brief in lines.items():
        whole = _folder_line(folder, folders[folder])
        more = count(whole) - count(brief)
        if more <= min(room - used, room // 4):
            lines[folder] = whole
            used += more
    listed = [lines[folder] for folder in sorted(lines)]
    if len(lines) < len(folders):
        listed.append(f"Not shown: {len(folders) - len(lines)} folders.")
    return listed


def _by_folder(paths: Sequence[str]) -> dict[str, list[str]]:
    folders = defaultdict(list)
    for path in paths:
        folder, _slash, name = path.rpartition("/")
        folders[folder].append(name)
    return folders


def _folder_line(folder: str, names: Sequence[str]) -> str:
    return visible(f"{folder or '.'}/: {' '.join(names)}")
