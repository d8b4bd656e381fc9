"""Finding the commands, files and tools that entries name, with the keys that show their use."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from memdeck.chats import keys
from memdeck.chats.keys import ShellStep
from memdeck.project.usage.facts import UseKind
from memdeck.store.blocks import Shape
from memdeck.store.document import Entry
from memdeck.text.terms import word_set

_LINE_CHARS = 2000
_SHELLS = word_set("sh bash zsh shell console fish powershell pwsh ps1 cmd bat terminal")
_PROGRAMS = word_set("""
    git gh npm pnpm yarn bun deno node make just cargo go python pip uv poetry pytest ruff docker
    kubectl terraform mvn gradle gradlew dotnet bundle rake composer mix swift flutter bash rm curl
""")
"""A command of any other program is told from prose by its options, its fence or the chats."""
_SPAN = re.compile(r"`([^`]{1,300})`")
_WEB_LINK = re.compile(r"\[[^\[\]]{0,300}\]\(\w+://[^()\s]*\)|\b\w{1,20}://\S+")
_LINK = re.compile(r"\]\(<?([^()<>#:\s]{1,300})")
_PATH_IN_PROSE = re.compile(r"(?<![\w@./~-])[\w.~-]{1,100}+(?:/[\w.@-]*+)*+", re.ASCII)
_PATH = re.compile(r"[\w.~/][\w.@\[\]/-]*")
_PLACE_IN_A_FILE = re.compile(r"(?::\d[\d:-]*|#\S*|::\w+|(?<=/)\*[^/]*(?:/\*[^/]*)?)$")
_PROGRAM = re.compile(r"(?:[\w.~-]*/)*[a-z][\w.-]*", re.ASCII)
_OPTION = re.compile(r"(--[a-z][a-z-]+|-[A-Za-z])(?:[= ]\S+)?")
_TOOL = re.compile(r"\bmcp__[\w-]+")
_PLACEHOLDER = re.compile(
    r"\S*(?:<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}|\.\.\.|…|path/to/)\S*|\b[A-Z_]{3,}\b(?![=.])"
)
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_COMMENT = re.compile(r"(?:^|\s+)#.*")
_PROSE_COMMAND = re.compile(
    r"\b(?:(?:npm|pnpm|yarn|bun) run [\w:-]*\w"
    r"|(?:npm|pnpm|yarn|bun|cargo|go) (?:test|build|install))\b",
    re.ASCII,
)


class Named(NamedTuple):
    entry: Entry
    line: int
    kind: UseKind
    text: str
    keys: frozenset[int]
    """A chat that used it has all of these."""
    evidence: int | None = None
    """If set, this may be ordinary words, and counts only if some chat has this key."""


def named_in(entry: Entry, project: Path) -> list[Named]:
    """List what an entry names, each once for every line that names it."""
    found: dict[tuple[int, frozenset[int]], Named] = {}
    lines = entry.raw.split("\n")
    language = lines[0].strip().lstrip("`~").strip().lower()
    for number, line in enumerate(lines, entry.line):
        entry_line = _EntryLine(entry, number, project)
        if entry.shape is not Shape.FENCE:
            candidates = entry_line.in_prose(line[:_LINE_CHARS])
        elif lines[number - entry.line - 1].rstrip().endswith("\\"):
            continue  # It continues the command of the line before.
        else:
            candidates = entry_line.in_code(line[:_LINE_CHARS], language)
        for named in candidates:
            found.setdefault((number, named.keys), named)
    return list(found.values())


def confirmed(candidates: Collection[Named], seen: Collection[int]) -> list[Named]:
    """Leave out what only looks like a command or a file, given the keys that the chats have."""
    sure = (named for named in candidates if named.kind is UseKind.COMMAND and not named.evidence)
    known = {keys.of_program(step.program) for named in sure for step in _steps(named.text)}
    return [n for n in candidates if not n.evidence or n.evidence in seen or n.evidence in known]


class _EntryLine(NamedTuple):
    """One line of an entry."""

    entry: Entry
    line: int
    project: Path

    def in_code(self, line: str, language: str) -> Iterator[Named]:
        text = _COMMENT.sub("", line).strip().removeprefix("$ ").removesuffix("\\").strip()
        is_shell = language in _SHELLS
        if (is_shell or not language.isalpha()) and not text.startswith(("```", "~~~", "-")):
            yield from self._command(text, is_shell=is_shell)

    def in_prose(self, line: str) -> Iterator[Named]:
        if "://" in line:
            line = _WEB_LINK.sub(" ", line)
        for target in _LINK.findall(line):
            yield from self._file(target, is_sure=True)
        for tool in _TOOL.findall(line):
            yield self._named(UseKind.TOOL, tool, [keys.of_tool(tool)])
        for span in map(str.strip, _SPAN.findall(line)):
            if option := _OPTION.fullmatch(span):
                yield self._named(UseKind.COMMAND, span, [keys.of_option(option[1])])
            elif " " not in span and ("/" in span or "." in span):
                yield from self._file(_PLACE_IN_A_FILE.sub("", span), is_sure=False)
            else:
                yield from self._command(span.removeprefix("$ "), is_shell=False)
        prose = re.sub(r"\[[^\[\]]{0,300}\]\([^()]{0,300}\)", " ", _SPAN.sub(" ", line))
        for command in _PROSE_COMMAND.findall(prose):
            yield from self._command(command, is_shell=True)
        for word in _PATH_IN_PROSE.findall(prose) if "/" in prose or "." in prose else ():
            word = word.rstrip(".")
            if ("/" in word or "." in word) and self._found(word):
                yield from self._file(word, is_sure=True)

    def _command(self, text: str, *, is_shell: bool) -> Iterator[Named]:
        steps = _steps(text)
        is_program_code = re.search(r"\w\(| = |[{,:]$|=>", _QUOTED.sub("", text))
        if not steps or is_program_code or not _PROGRAM.fullmatch(steps[0].words[0]):
            return
        if all(map(keys.is_indistinct, steps)):
            return
        first = steps[0]
        has_option = any(_OPTION.fullmatch(word) for word in first.words[1:])
        is_sure = is_shell or has_option or first.program in _PROGRAMS
        needed = [key for step in steps for key in keys.of_command(step)]
        yield self._named(
            UseKind.COMMAND, text, needed, None if is_sure else keys.of_program(first.program)
        )

    def _file(self, written: str, *, is_sure: bool) -> Iterator[Named]:
        if not _PATH.fullmatch(written) or not written.strip("./~"):
            return
        if found := self._found(written):
            inside = (
                found.relative_to(self.project) if found.is_relative_to(self.project) else found
            )
            key = keys.of_path(inside.as_posix(), is_at_root=True)
        elif is_sure or written.endswith("/") or "." in written.rpartition("/")[2]:
            key = keys.of_path(written)
        else:
            return  # It is a branch or a package, such as `origin/main`.
        yield self._named(UseKind.FILE, written, [key], None if found or is_sure else key)

    def _found(self, written: str) -> Path | None:
        """Return the file or folder that a path means, from the entry's folder or the project's."""
        for folder in (self.entry.source.path.parent, self.project):
            path = os.path.normpath(os.path.join(folder, written.lstrip("/")))
            if os.path.lexists(path):
                return Path(path)
        return None

    def _named(
        self, kind: UseKind, text: str, needed: Collection[int], evidence: int | None = None
    ) -> Named:
        return Named(self.entry, self.line, kind, text, frozenset(needed), evidence)


def _steps(command: str) -> list[ShellStep]:
    """Return the steps that say what a command is for, without the words that stand for others."""
    general = _PLACEHOLDER.sub("", _QUOTED.sub("", command))
    return [step for step in keys.steps_in(general) if not step.is_filter and step.program != "cd"]
