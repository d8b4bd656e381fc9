"""Finding the errors in a chat that may hold a lesson, and the command that then worked.

An error holds none if it is about the code being written, as a failed assertion or a compiler's
complaint is, or if it only says that something failed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

from memdeck.agents.events import ToolCall, ToolResult
from memdeck.chats import keys
from memdeck.chats.keys import Step
from memdeck.text.terms import word_set

_CHARS_AT_EACH_END = 20_000
_CHARS_OF_A_VERDICT = 2000
_LINES_LOOKED_AT = 60
_LINE_CHARS = 400
_ERRORS_OF_A_RUN = 3
_TRIES = 6
"""How many later commands may still be the one that put a failure right."""

_CUES = (
    *word_set("error fatal fail denied unknown unrecognized invalid cannot can't missing refused"),
    *("not found", "no such", "not exist", "no matches", "could not", "unable to", "no module"),
    *("not recognized", "not a git", "not installed", "not permitted", "already ", "blocked"),
    *word_set("错误 失败 找不到 未找到 不存在 无法 没有那个 权限不够"),
)
_SURE_ERROR = re.compile(
    r"^(?:\S+ ){0,2}\w*(?:error|fatal)\]?:|command not found|no such file or directory"
    r"|permission denied|no module named|no matches found|is not recognized as|未找到命令",
    re.IGNORECASE,
)
_BAD_VERDICT = re.compile(r"ERROR|FAIL|[Ee]rror:|Failed|\b[1-9]\d* (?:fail|error)|code [1-9]")
_ABOUT_THE_CODE = re.compile(
    r"\bassert|\bexpect(?:ed\b|\()|^received\b"  # an assertion
    r"|^\W*(?:pass|fail|failed|ok|not ok|skip|warn|warning|hint|note|info|debug)\b(?! to\b)"
    r"|^[✓✔✗✘×❯●]|\btests?\b.*\bfail|between tests"  # the result of a test
    r"|\.\w{1,5}(?::\d+[: ]|\(\d+,\d+\))|\bTS\d{4}\b|\[E\d+\]"  # a diagnostic with its place
    r"|\b(?:Type|Reference|Syntax|Name|Attribute|Key|Index|Value)Error\b"
    r"|^>? ?\d+ *[|│:]|^(?:at|File|throw|raise|return|if|const|import) |[{(\[,;]$"  # source
    r"|^[-+\"{/*]|\bconflicts?\b|tool_use_error",  # a diff, help, data, a merge, the agent itself
    re.IGNORECASE,
)
_SAYS_NOTHING = word_set("""
    a an the in of on to for with by and or is was were be this that some while during due see
    above below more previous information details error errors err fatal fail failed failure
    failures failing exit exited exiting code status non zero command script run running task tasks
    job process recipe target make npm pnpm yarn elifecycle lifecycle finished found emitted check
    checks build test tests lint typecheck compile problem problems warning warnings file files
    occurred complete log can could not line total passed skipped ms s path workspace location
""")
_MISSING_FILE = re.compile(r"not exist|no such file|not found:|exceeds maximum", re.IGNORECASE)
_VIEWERS = word_set("""
    cat sed head tail grep egrep rg nl less awk wc ls find echo printf cd pwd jq sort diff tree
    sleep which true
""")
"""Programs that change nothing. What they print is a file's text, and not their own error."""
_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# What a task runner, a container or a shell puts before a line: `web:test: `, `[api] `, `zsh:1: `.
_LABEL = re.compile(r"^(?:\S+:[a-z][\w-]*: +|\[[^\]]{1,40}\] +|\S+ +\| +|\S*sh: ?(?:line )?\d+: )")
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
            yield FailedRun(call.at, "", errors, position)


def main_steps(command: str) -> list[Step]:
    """Return the steps of a command that do more than show something."""
    steps = keys.steps_in(command)
    return [step for step in steps if not step.is_filter and step.program not in _VIEWERS]


def _errors_of(call: ToolCall, result: ToolResult) -> dict[int, str]:
    if not call.command:
        # Any other error of a tool for files is a slip of the agent, which no entry prevents.
        first = result.output[:_LINE_CHARS].partition("\n")[0]
        if not call.files or not _MISSING_FILE.search(first):
            return {}
        cause = re.sub(r"</?\w+>", "", first).partition(". ")[0]
        line = f"{call.files[0]}: {cause}"
        return {_signature(f"{'/'.join(call.files[0].split('/')[-2:])} {cause}"): line}
    if not result.failed and not _may_hide_a_failure(call.command):
        return {}
    errors: dict[int, str] = {}
    for line in _lines_with_a_cue(result.output):
        if (result.failed or _SURE_ERROR.search(line)) and _states_a_cause(line, call.command):
            errors.setdefault(_signature(line), line)
            if len(errors) == _ERRORS_OF_A_RUN:
                break
    return errors


def _may_hide_a_failure(command: str) -> bool:
    """Return whether a step's exit code may be lost, as it is before a pipe."""
    return ("|" in command or ";" in command) and bool(main_steps(command))


def _hides_a_failure(call: ToolCall, result: ToolResult) -> bool:
    end = result.output[-_CHARS_OF_A_VERDICT:]
    return _may_hide_a_failure(call.command) and bool(_BAD_VERDICT.search(end))


def _lines_with_a_cue(output: str) -> Iterator[str]:
    if len(output) > 2 * _CHARS_AT_EACH_END:
        output = f"{output[:_CHARS_AT_EACH_END]}\n{output[-_CHARS_AT_EACH_END:]}"
    # Searching for each cue in the whole text is several times quicker than one pattern.
    lowered = output.lower()
    cues = [cue for cue in _CUES if cue in lowered]
    left = _LINES_LOOKED_AT if cues else 0
    for line, lowered_line in zip(output.split("\n"), lowered.split("\n"), strict=True):
        if not left:
            return
        if len(line) <= _LINE_CHARS and any(map(lowered_line.__contains__, cues)):
            left -= 1
            yield _LABEL.sub("", _ESCAPE.sub("", line).strip()).strip()


def _states_a_cause(line: str, command: str) -> bool:
    if _ABOUT_THE_CODE.search(_FOLDERS.sub("", line)):
        return False
    words = (word.strip(".,:;!()[]'\"`*") for word in line.lower().split())
    telling = [word for word in words if word.replace("_", "").isalpha()]
    return any(word not in _SAYS_NOTHING and word not in command for word in telling)


def _signature(line: str) -> int:
    general = _NUMBER.sub("0", _FOLDERS.sub("", line)).casefold()
    return crc32(" ".join(general.split()).encode(errors="surrogatepass"))


def _note_success(run: FailedRun, command: str) -> None:
    """Record a later command as what worked, if it is another try at the same thing."""
    failed, later = main_steps(run.command), main_steps(command)
    changes_something = any(step.program != "git" for step in later)
    if not failed:  # It only showed something, so there is nothing else to compare.
        failed, later = list(keys.steps_in(run.command)), list(keys.steps_in(command))
    before, after = _words(failed), _words(later)
    if before == after:
        # With nothing before it, the same command passing says only that the code was fixed.
        run.worked = f"{run.preparation} && {command}" if run.preparation else ""
        run.tries_left = 0
    elif _is_another_try(before, after):
        run.worked = command
    elif changes_something:
        run.preparation = command


def _is_another_try(before: list[str], after: list[str]) -> bool:
    """Return whether a command keeps most words of another, or all but its program."""
    if len(before) > 1 and before[1:] == after[1:]:
        return True
    shared = set(before) & set(after)
    return bool(shared) and 3 * len(shared) >= 2 * len(set(before))


def _words(steps: list[Step]) -> list[str]:
    return [word for step in steps for word in step.words if ">" not in word and word != "run"]
