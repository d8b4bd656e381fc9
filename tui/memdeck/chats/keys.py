"""The keys under which the index records what a chat ran, opened and invoked.

A key is a checksum of 32 bits, which can confirm a guess but holds no text. A chat has a key for
every way in which an entry could name what it did, and it used an entry's command if it has all of
that command's keys.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from memdeck.text.terms import word_set

_CHARS_READ = 4000
_WORDS_READ = 40
_PATH_PARTS = 3
"""A path is known by this many of its last parts, which are the same in every worktree."""
_DEEPEST = 20
_CACHED = 4096
_CACHED_COMMANDS = 256

_HEREDOC = re.compile(r"""<<-? *['"]?(\w+)['"]?([^\n]*)\n.*?(?:^\s*\1$|\Z)""", re.DOTALL | re.M)
_TOKEN = re.compile(
    r"""#[^\n]*|(?:[^\s;&|()'"`\\]++|\\.|'[^']*+'|"(?:[^"\\]++|\\.)*+"|(?<=>)&)++|\|\|?|[;&()`\n]"""
)
_SEPARATORS = frozenset(("|", "||", ";", "&", "(", ")", "`", "\n"))
_PATH = re.compile(r"(?:[A-Za-z]:)?(?!-)[\w@~.+\[\]/\\-]*[./\\][\w@+\[\]/\\-]*+")
_BEFORE_A_PATH = re.compile(r"[=<]|(?<=..):")
# Words with more digits are values, such as a commit, a port or a key.
_NAME = re.compile(r"(?:--?|@)?[A-Za-z][A-Za-z_:*-]{0,40}+\d?[A-Za-z_:*-]{0,20}+")
_PRELUDE = re.compile(r"\w+=|-|\d")
_PREFIXES = word_set("sudo time env nohup exec timeout xargs npx bunx pnpx uvx if then else do ! {")
"""Words that stand before the program, and do not change what is run."""
_LAUNCHING = word_set("run exec dlx -m")
"""After a program, each of these says that another program follows."""
_SCRIPT_RUNNERS = word_set("npm pnpm yarn bun")
_OPTIONS_WITH_A_PLACE = word_set("-C -F --cwd --dir --directory --filter --prefix --workspace")
VIEWERS = word_set("""
    cat sed head tail grep egrep rg nl less awk wc ls find echo printf cd pwd jq sort diff tree
    sleep which true
""")
"""Programs that change nothing. Only the files that they are given tell their runs apart."""
_NOT_OPENING = word_set("echo printf ls rm mkdir test [ [[ touch stat find cd add commit status")
"""Programs and subcommands that name a file without reading it."""


class ShellStep(NamedTuple):
    """One program with its arguments, out of a line of shell."""

    words: tuple[str, ...]
    program: str
    """The first word without its folder and its version, so that `python3` is `python`."""
    is_filter: bool = False
    """Whether it only reads what a pipe gives it."""

    @classmethod
    def of(cls, words: Sequence[str], is_filter: bool = False) -> "ShellStep":
        program = words[0].rpartition("/")[2].removesuffix(".exe").rstrip("0123456789.")
        return cls(tuple(words[:_WORDS_READ]), program, is_filter)


def steps_in(command: str) -> Iterator[ShellStep]:
    """Split a shell command into its steps, without comments, variables and here-documents."""
    if "<<" in command:
        command = _HEREDOC.sub(r"\2\n", command)
    words: list[str] = []
    is_filter = False
    for token in _TOKEN.findall(command[:_CHARS_READ].replace("\\\n", " ") + "\n"):
        if token in _SEPARATORS:
            if words:
                yield ShellStep.of(words, is_filter)
            words, is_filter = [], token == "|"
        elif token[0] == "#":
            continue
        elif words or not (token in _PREFIXES or _PRELUDE.match(token)):
            words.append(token.strip("'\""))


# What an entry asks for


def of_command(step: ShellStep) -> frozenset[int]:
    """Return the keys that a chat has if it ran this step, perhaps with more arguments."""
    if step.program in VIEWERS:
        return frozenset([of_program(step.program), *map(of_path, paths_opened(step))])
    subcommand, arguments = _subcommand_and_arguments(step)
    head = f"run {step.program} {subcommand}"
    return frozenset([_key(head), *(_key(f"{head} {argument}") for argument in arguments)])


def is_indistinct(step: ShellStep) -> bool:
    """Return whether a step has arguments, and yet the keys of any other run of its program."""
    return step.program in VIEWERS and len(step.words) > 1 and not any(paths_opened(step))


@lru_cache(maxsize=_CACHED)
def of_program(program: str) -> int:
    return _key(f"run {program} ")


def of_option(option: str) -> int:
    return _key(f"option {option}")


def of_path(path: str, *, is_at_root: bool = False) -> int:
    """Return the key of a file or a folder. `is_at_root` rules out a namesake in a subfolder."""
    parts = _parts(path)
    if is_at_root and len(parts) == 1:
        parts.insert(0, ".")
    return _key("open " + "/".join(parts[-_PATH_PARTS:]))


def of_invoked(name: str) -> int:
    """Return the key of a skill, a command or a subagent, with or without its plugin's name."""
    return _key(f"invoke {name.rpartition(':')[2].lstrip('/').casefold()}")


def of_tool(name: str) -> int:
    """Return the key of a tool, or of the MCP server with whose name its own name starts."""
    return _key("tool " + "_".join(_tool_parts(name)))


# What a chat did


@lru_cache(maxsize=_CACHED_COMMANDS)
def for_command(command: str, folder: str) -> frozenset[int]:
    """Return the keys of all that a shell command runs and opens."""
    found: set[int] = set()
    for step in steps_in(command):
        if step.program in VIEWERS:
            found.add(of_program(step.program))
        else:
            found |= for_running(step)
        for path in paths_opened(step):
            found |= for_opening(path, folder)
    return frozenset(found)


@lru_cache(maxsize=_CACHED)
def for_running(step: ShellStep) -> frozenset[int]:
    """Return every key by which an entry could name this step, or the program that it launches."""
    subcommand, arguments = _subcommand_and_arguments(step)
    program = f"run {step.program} "
    head = program + subcommand
    names = [program, head]
    for argument in arguments:
        if argument[0] == "-":
            names += (f"option {argument}", f"{program} {argument}")
        while argument:  # A run on one file is also a run on its folder.
            names.append(f"{head} {argument}")
            argument = argument.rpartition("/")[0]
    launched = _launched(step)
    keys = frozenset(map(_key, names))
    return keys | for_running(launched) if launched else keys


def paths_opened(step: ShellStep) -> Iterator[str]:
    if _NOT_OPENING.isdisjoint(step.words[:2]):
        for word in step.words:
            if ("/" in word or "." in word or "\\" in word) and (path := _path_in(word)):
                yield path


@lru_cache(maxsize=_CACHED)
def _path_in(word: str) -> str:
    if _PATH.fullmatch(word):
        return word
    # A name may follow an option, a revision or a redirection.
    path = "" if " " in word else _BEFORE_A_PATH.split(word)[-1]
    return path if _PATH.fullmatch(path) else ""


@lru_cache(maxsize=_CACHED)
def for_opening(path: str, folder: str) -> frozenset[int]:
    """Return every key by which an entry could name this file, or a folder that holds it."""
    inside = path.replace("\\", "/").removeprefix(f"{folder}/")
    is_elsewhere = inside.startswith(("/", "~", "..")) or inside[1:2] == ":"
    return _for_parts(tuple(_parts(inside)[-_DEEPEST:]), is_elsewhere)


def for_missing(path: str, folder: str) -> frozenset[int]:
    """Return every key by which an entry could name this file, without those of its folders."""
    parent = path.replace("\\", "/").rstrip("/").rpartition("/")[0]
    return for_opening(path, folder) - for_opening(f"{parent}/" if parent else "", folder)


@lru_cache(maxsize=_CACHED)
def _for_parts(parts: tuple[str, ...], is_elsewhere: bool) -> frozenset[int]:
    if not parts:
        return frozenset()
    names = ["/".join(parts[-length:]) for length in range(1, _PATH_PARTS + 1)]
    # Of a path in another checkout, any part may be the first one under the project's root.
    if is_elsewhere or len(parts) == 1:
        names.append(f"./{parts[-1]}")
    return _for_parts(parts[:-1], is_elsewhere).union([_key(f"open {name}") for name in names])


@lru_cache(maxsize=_CACHED)
def for_calling(tool: str) -> frozenset[int]:
    """Return the keys of a tool's name and of each start of it. Agents join the names variously."""
    parts = _tool_parts(tool)
    return frozenset(of_tool("_".join(parts[:end])) for end in range(1, len(parts) + 1))


def _subcommand_and_arguments(step: ShellStep) -> tuple[str, list[str]]:
    """Return the first plain word, and the other options, words and paths, without their values."""
    subcommand, previous = "", ""
    arguments = []
    is_runner = step.program in _SCRIPT_RUNNERS
    for word in step.words[1:]:
        is_value, previous = previous in _OPTIONS_WITH_A_PLACE, word
        if word[:1] == "-":
            word = word.partition("=")[0]
        if _NAME.fullmatch(word):
            if subcommand or is_value or word[0] == "-":
                arguments.append(word)
            elif not (is_runner and word == "run"):
                subcommand = word
        elif _PATH.fullmatch(word) and (parts := _parts(word)):
            arguments.append("/".join(parts))
    # `bun run test` runs the project's script, and `bun test` does not.
    if subcommand in ("test", "build") and step.program == "bun" and "run" in step.words[:4]:
        subcommand = f"run-{subcommand}"
    return subcommand, arguments


def _launched(step: ShellStep) -> ShellStep | None:
    """Return the step that this one starts, as in `uv run pytest` or `dotenv -- make test`."""
    words: Sequence[str] = ()
    if "--" in step.words[1:]:
        words = step.words[step.words.index("--", 1) + 1 :]
    elif step.words[1:] and step.words[1] in _LAUNCHING:
        words = step.words[2:]
    return ShellStep.of(words) if words else None


def _parts(path: str) -> list[str]:
    return [part for part in path.replace("\\", "/").split("/") if part not in ("", ".", "..", "~")]


def _tool_parts(name: str) -> list[str]:
    parts: list[str] = re.findall(r"[^\W_]+", name[:200].casefold())
    while parts[:1] == ["mcp"]:
        del parts[0]
    return parts


def _key(name: str) -> int:
    return crc32(name.encode("utf-8", "surrogatepass"))
