"""Trees of files that are drawn in a block of code, with lines such as `├── cart.py`."""

import re
from typing import NamedTuple

_BRANCH = re.compile(r"[\s│|]*(?:[├└][─-]*|[|`+\\]--)\s*")
_NAME = re.compile(r"[\w.@\[\]-]+(?:/[\w.@\[\]-]+)*/?(?=\s|$)", re.ASCII)
_OUTSIDE = re.compile(r"(?:~|\$\{?\w+\}?|%\w+%|/(?:etc|var|tmp|opt|usr))/")
_ELSEWHERE = "~/"
"""Stands for the path of a folder outside the project, such as `~/.config/`."""


class Row(NamedTuple):
    line: int
    name: str
    path: str
    """Its name after those of the folders that hold it."""

    @property
    def is_outside(self) -> bool:
        return self.path.startswith(_ELSEWHERE)


def rows_in(text: str) -> list[Row]:
    """List the files and folders of a tree, which may also be drawn by indenting alone."""
    rows = []
    folders: list[tuple[int, str]] = []  # The column and path of each folder that is open.
    for number, line in enumerate(text.split("\n")):
        column = _column(line)
        found = _NAME.match(line, column)
        is_branch = bool(_BRANCH.match(line))
        is_outside = not is_branch and bool(_OUTSIDE.match(line, column))
        if not (found or is_branch or is_outside):
            continue
        folders = [folder for folder in folders if folder[0] < column]
        if is_outside:
            folders.append((column, _ELSEWHERE))
            continue
        if not found:
            folders.append((column, ""))  # A placeholder, such as `<name>/`, starts a new path.
            continue
        name = found[0]
        path = (folders[-1][1] if folders else "") + name
        is_file = bool(re.search(r"\w\.\w+$", name))
        if (is_branch or folders) and (is_file or name.endswith("/")):
            rows.append(Row(number, name, path))
        if name.endswith("/"):
            folders.append((column, path))
        elif is_branch and not is_file:
            folders.append((column, f"{path}/"))
    return rows


def renamed(line: str, old: str, new: str) -> str:
    """Return a row under a new name. A description that stands in a column keeps its place."""
    column = _column(line)
    rest = line[column + len(old) :]
    if rest.startswith("  ") and (description := rest.lstrip(" ")):
        width = len(old) + len(rest) - len(description)
        return f"{line[:column]}{(new + '  ').ljust(width)}{description}"
    return f"{line[:column]}{new}{rest}"


def without_row(lines: list[str], number: int) -> list[str]:
    """Return a tree's lines without one row and all that it holds."""
    column = _column(lines[number])
    end = number + 1
    while end < len(lines) and lines[end].strip(" │|") and _column(lines[end]) > column:
        end += 1
    above = lines[:number]
    if (corner := lines[number].find("└")) >= 0:
        above = _closed(above, corner)
    return above + lines[end:]


def _closed(lines: list[str], corner: int) -> list[str]:
    """Make the last branch in a column the end of that column's line."""
    closed = list(lines)
    for number in reversed(range(len(lines))):
        line = lines[number]
        mark = line[corner : corner + 1]
        if mark not in ("│", "├"):
            break
        closed[number] = line[:corner] + ("└" if mark == "├" else " ") + line[corner + 1 :]
        if mark == "├":
            return closed
    return lines


def _column(line: str) -> int:
    """Return where a row's name starts."""
    branch = _BRANCH.match(line)
    return branch.end() if branch else len(line) - len(line.lstrip(" \t│"))
