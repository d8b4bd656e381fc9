"""Finding the errors in a chat that may hold a lesson, and the command that then worked.

An error holds none if it is about the code being written, as a failed assertion or a compiler's
complaint is, or if it only says that something failed.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

from memdeck.agents.events import ToolCall, ToolResult
from memdeck.chats import keys
from memdeck.chats.keys import ShellStep
from memdeck.text.terms import word_set

_CHARS_AT_EACH_END = 20_000
_CHARS_OF_A_VERDICT = 2000
_LINES_FOR_A_CUE = 20
_LINE_CHARS = 400
_ERRORS_OF_A_RUN = 3
_TRIES = 6
"""How many later commands may still be the one that put a failure right."""

_SURE_CUES = (
    "error",
    "fatal",
    "not found",
    "no such",
    "denied",
    "no module",
    "no matches",
    "not recognized",
    "未找到",
)
_CUES = (
    *_SURE_CUES,
    *word_set("fail unknown unrecognized invalid cannot can't missing refused blocked already"),
    *("not exist", "could not", "unable to", "not a git", "not installed", "not permitted"),
    *word_set("错误 失败 找不到 不存在 无法 没有那个 权限不够"),
)
_SURE_ERROR = re.compile(
    r"^(?:\S+ ){0,2}\w*(?:error|fatal)\]?:|command not found|no such file or directory"
    r"|permission denied|no module named|no matches found|is not recognized as|未找到命令",
    re.IGNORECASE,
)
_VERDICT = re.compile(r"\b(?:error|fail)", re.IGNORECASE)
_BAD_VERDICT = re.compile(r"ERROR|FAIL|[Ee]rror:|Failed|\b[1-9]\d* (?:fail|error)|code [1-9]")
_ABOUT_THE_CODE = re.compile(
    r"\bassert|\bexpect(?:ed\b|\()|^received\b"  # an assertion
    r"|^\W*(?:pass|fail|failed|ok|not ok|skip|warn|warning|hint|note|info|debug)\b(?! to\b)"
    r"|^[$>] |\bwarning:|module ['\"]\.\.?/"  # an echoed command, a warning, a wrong import
    r"|(?-i:\b(?:INFO|DEBUG|WARN)\b)|\^$"  # a log of normal work, or a pointer into a line
    r"|^[✓✔✗✘×❯●]|\btests?\b.*\bfail|between tests"  # the result of a test
    r"|\.\w{1,5}(?::\d+[: ]|\(\d+,\d+\))|\bTS\d{4}\b|\[E\d+\]"  # a diagnostic with its place
    r"|\b(?:Type|Reference|Syntax|Name|Attribute|Key|Index|Value)Error\b"
    r"|^>? ?\d+ *[|│:]|^(?:at|File|throw|raise|return|if|const|import) |[{(\[,;]$"  # source
    r"|^[-+\"{/*]|\bconflicts?\b|tool_use_error",  # a diff, help, data, a merge, the agent itself
    re.IGNORECASE,
)
# Tested code prints errors on purpose, so in a test run only a fault of the set-up counts.
_FAULT_OF_THE_SET_UP = re.compile(
    r"\b(?:not|cannot|can't|unable to) (?:\w+ )?(?:found|find|locate|resolve|set|installed|running"
    r"|permitted|recognized)\b|\bno (?:such|module|matches|space)\b|\bmissing\b|is required"
    r"|must be set|refused|denied|already in use|\b(?:unknown|unrecognized) "
    r"|未找到|找不到|没有那个|权限不够",
    re.IGNORECASE,
)
_TEST_COMMAND = re.compile(r"(?:py|vi|c|next)?tests?(?::\S*)?|jest|rspec|mocha|phpunit|tox")
_TEST_TALLY = re.compile(r"\b\d+ pass(?:ed|ing)?\b|^\s*--- (?:FAIL|PASS)", re.MULTILINE)
_SAYS_NOTHING = word_set("""
    a an the in of on to for with by and or is was were be this that some while during due see
    above below more previous information details error errors err fatal fail failed failure
    failures failing exit exited exiting code status non zero command script run running task tasks
    job process recipe target make npm pnpm yarn elifecycle lifecycle finished found emitted check
    checks build test tests lint typecheck compile problem problems warning warnings file files
    occurred complete log can could not line total passed skipped ms s path workspace location
    refs pass
""")
_MISSING_FILE = re.compile(r"not exist|no such file|not found:|exceeds maximum", re.IGNORECASE)
_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# What a task runner, a container or a shell puts before a line: `web:test: `, `[api] `, `zsh:1: `.
_LABEL = re.compile(
    r"^(?:\S+:[a-z][\w-]*: +|\[[^\]]{1,40}\] +|\S+ +\| +"
    r"|\S*(?:sh|\(eval\)): ?(?:line )?\d+: )"
)
_FOLDERS = re.compile(r"(?<![\w.@])(?:[A-Za-z]:)?[/\\](?:[^\s/\\'\"`]+[/\\])+(?=[\w.@])")
_NUMBER = re.compile(r"\b[0-9a-f]{7,}\b|\d+")


@dataclass
class FailedRun:
    at: float | None
    command: str
    errors: dict[int, str]
    """The lines that state an error, by a signature that leaves out numbers and folders."""
    position: int
    """A place in the chat from which it can be read again."""
    tool: str = ""
    """The skill's, subagent's or server's tool that failed, if it was no shell command."""
    worked: str = ""
    tries_left: int = _TRIES
    preparation: str = ""
    """The latest command since then that may have changed something."""


class Failures:
    """Follows one chat's calls, and keeps the failed runs that may still be put right."""

    def __init__(self) -> None:
        self.open: list[FailedRun] = []

    def take(self, call: ToolCall, result: ToolResult, position: int) -> Iterator[FailedRun]:
        """Take in a finished call, and yield each failed run about which all is now known."""
        errors = _errors_of(call, result) if result.failed or call.command else {}
        if call.command and self.open:
            has_worked = not (errors or result.failed or _hides_a_failure(call, result))
            for run in self.open:
                run.tries_left -= 1
                if has_worked:
                    _note_success(run, call.command)
            yield from (run for run in self.open if run.worked or not run.tries_left)
            self.open = [run for run in self.open if run.tries_left and not run.worked]
        if errors and call.command:
            self.open.append(FailedRun(call.at, call.command, errors, position))
        elif errors:
            tool = call.name if _is_added_tool(call) and not call.files else ""
            yield FailedRun(call.at, "", errors, position, tool)


@lru_cache(maxsize=64)
def main_steps(command: str) -> Sequence[ShellStep]:
    """Return the steps of a command that do more than show something."""
    steps = keys.steps_in(command)
    return [step for step in steps if not step.is_filter and step.program not in keys.VIEWERS]


def files_named(error: str) -> list[str]:
    """Return the paths before a colon, as in `cat: docs/a.md: No such file or directory`."""
    before_colons = (part.rpartition(" ")[2].strip("'\"`") for part in error.split(": ")[:-1])
    return [word for word in before_colons if "/" in word or "." in word or "\\" in word]


def is_missing_file(error: str) -> bool:
    return bool(_MISSING_FILE.search(error))


def _errors_of(call: ToolCall, result: ToolResult) -> dict[int, str]:
    if not call.command:
        return _errors_of_tool(call, result)
    if result.failed:
        lines = _lines_with(_CUES, result.output, _CHARS_AT_EACH_END)
    elif _has_several_steps(call.command):
        # What a pipe leaves of an error is short, and a long output is seldom more than data.
        lines = _lines_with(_SURE_CUES, result.output, _CHARS_OF_A_VERDICT)
        lines = (line for line in lines if _SURE_ERROR.search(line) and main_steps(call.command))
    else:
        return {}
    errors: dict[int, str] = {}
    for line in lines:
        if not _states_a_cause(line, call.command):
            continue
        if _FAULT_OF_THE_SET_UP.search(line) or not _is_test_run(call, result):
            errors.setdefault(_signature(line), line)
            if len(errors) == _ERRORS_OF_A_RUN:
                break
    return errors


def _errors_of_tool(call: ToolCall, result: ToolResult) -> dict[int, str]:
    """Return a missing file, or a fault of a skill, a subagent or a server.

    Any other error of a tool is a slip of the agent, which no entry prevents.
    """
    first = result.output[:_LINE_CHARS].partition("\n")[0]
    cause = re.sub(r"</?\w+>", "", first).partition(". ")[0]
    if call.files and is_missing_file(first):
        path = call.files[0]
        return {_signature(f"{'/'.join(path.split('/')[-2:])} {cause}"): f"{path}: {cause}"}
    if _is_added_tool(call) and _FAULT_OF_THE_SET_UP.search(cause):
        line = f"{call.name}: {cause}"
        return {_signature(line): line}
    return {}


def _is_added_tool(call: ToolCall) -> bool:
    """Return whether a call goes to something that a person added to the agent."""
    return bool(call.invokes) or call.name.startswith("mcp")


def _is_test_run(call: ToolCall, result: ToolResult) -> bool:
    """Return whether a command ran tests, perhaps through a script or a hook."""
    end = result.output[-_CHARS_OF_A_VERDICT:]
    return _names_tests(main_steps(call.command)) or bool(_TEST_TALLY.search(end))


def _names_tests(steps: Sequence[ShellStep]) -> bool:
    return any(_TEST_COMMAND.fullmatch(word) for step in steps for word in step.words[:5])


def _has_several_steps(command: str) -> bool:
    """Return whether a step's exit code may be lost, as it is before a pipe."""
    return "|" in command or ";" in command


def _hides_a_failure(call: ToolCall, result: ToolResult) -> bool:
    end = result.output[-_CHARS_OF_A_VERDICT:]
    return _has_several_steps(call.command) and bool(_BAD_VERDICT.search(end))


def _lines_with(cues: Sequence[str], output: str, chars_at_each_end: int) -> Iterator[str]:
    if len(output) > 2 * chars_at_each_end:
        # Only whole lines are kept, since half of one could hold half of a secret.
        head = output[:chars_at_each_end].rpartition("\n")[0]
        output = head + "\n" + output[-chars_at_each_end:].partition("\n")[2]
    # Searching for each cue in the whole text is several times quicker than one pattern.
    lowered = output.lower()
    numbers = set()
    for cue in cues:
        at, number, counted = lowered.find(cue), 0, 0
        for _found in range(_LINES_FOR_A_CUE):
            if at < 0:
                break
            number += lowered.count("\n", counted, at)
            numbers.add(number)
            at, counted = lowered.find(cue, at + 1), at
    lines = output.split("\n") if numbers else []
    for line in (lines[number] for number in sorted(numbers)):
        if len(line) <= _LINE_CHARS:
            yield _LABEL.sub("", _ESCAPE.sub("", line).strip()).strip()


def _states_a_cause(line: str, command: str) -> bool:
    if _ABOUT_THE_CODE.search(_FOLDERS.sub("", line)):
        return False
    typed = command.lower()
    # In `rg: command not found` every word is common or was typed, and yet it names the cause.
    if _FAULT_OF_THE_SET_UP.search(line) and line.lower() not in typed:
        return True
    # A cause follows a colon. Without one, a line with "error" or "fail" is a runner's verdict.
    if _VERDICT.search(line) and ": " not in line and "failed to " not in line.lower():
        return False
    words = (word.strip(".,:;!()[]'\"`*") for word in line.lower().split())
    telling = [word for word in words if word.replace("_", "").isalpha()]
    return any(word not in _SAYS_NOTHING and word not in typed for word in telling)


def _signature(line: str) -> int:
    # The shell refuses any pattern that matches nothing, so which one it was does not matter.
    line = re.sub("(?<=no matches found).*", "", line)
    general = _NUMBER.sub("0", _FOLDERS.sub("", line)).casefold()
    return crc32(" ".join(general.split()).encode(errors="surrogatepass"))


def _note_success(run: FailedRun, command: str) -> None:
    """Record a later command as what worked, if it is another try at the same thing."""
    failed, later = main_steps(run.command), main_steps(command)
    changes_something = any(step.program != "git" for step in later) and not _names_tests(later)
    if not failed:  # It only showed something, so there is nothing else to compare.
        failed, later = list(keys.steps_in(run.command)), list(keys.steps_in(command))
    before, after = _words(failed), _words(later)
    if before == after:
        # With nothing before it, the same command passing says only that the code was fixed.
        run.worked = f"{run.preparation} && {command}" if run.preparation else ""
        run.tries_left = 0
    elif _is_another_try(before, after):
        # That other tests pass says nothing about these.
        if not _names_tests(failed) or _file_names(failed) == _file_names(later):
            run.worked = command
    elif changes_something:
        run.preparation = command


def _is_another_try(before: list[str], after: list[str]) -> bool:
    """Return whether a command keeps most words of another, or all but its program."""
    if len(before) > 1 and before[1:] == after[1:]:
        return True
    shared = set(before) & set(after)
    return bool(shared) and 3 * len(shared) >= 2 * len(set(before))


def _file_names(steps: Sequence[ShellStep]) -> set[str]:
    """Return the names of the files and folders among the arguments."""
    arguments = (word for step in steps for word in step.words[1:] if word[:1] != "-")
    return {word.rstrip("/").rpartition("/")[2] for word in arguments if "/" in word or "." in word}


def _words(steps: Sequence[ShellStep]) -> list[str]:
    return [word for step in steps for word in step.words if ">" not in word and word != "run"]
