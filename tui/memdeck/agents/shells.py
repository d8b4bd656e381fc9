"""Writing a command for the shell that an agent runs its hooks in, and reading one back."""

import ntpath
import re
from collections.abc import Callable, Sequence

from memdeck.base import system
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _

Shell = Callable[[Sequence[str]], str]

_PLAIN = re.compile(r"[\w./:~-]+")
# PowerShell takes typographic quotes for plain ones.
_SINGLE_QUOTE = "['‘’‚‛]"
_ONE_WORD = re.compile(
    r"""(?:& )?(?:'[^']*'|"[^"]*"|[^\s'"&|;<>()`])+"""  # bash and PowerShell
    r"|(?:[A-Za-z]:|\\\\)\S*"  # a Windows path without spaces
    r"|cd /d (?:\^.|[^&^])*&& \.\\\S+"  # a program with spaces, as `cmd` below writes it
)


def bash(words: Sequence[str]) -> str:
    import shlex

    return shlex.join(words)


def powershell(words: Sequence[str]) -> str:
    def quoted(word: str) -> str:
        return "'" + re.sub(_SINGLE_QUOTE, r"\g<0>\g<0>", word) + "'"

    return "& " + " ".join(word if _PLAIN.fullmatch(word) else quoted(word) for word in words)


def cmd(words: Sequence[str]) -> str:
    """Write a command without double quotes, which fail inside one argument of `cmd /C`."""

    def escaped(word: str) -> str:
        return re.sub(r"[&|<>^()%,;=]", r"^\g<0>", word)

    program, *arguments = [system.short_path(word) if " " in word else word for word in words]
    if any(" " in word for word in arguments):
        raise MemdeckError(_("That agent cannot be given a path with spaces for `memories`."))
    if " " in program:
        folder, name = ntpath.split(program)
        return " ".join([f"cd /d {escaped(folder)}&& .\\{name}", *map(escaped, arguments)])
    return " ".join(map(escaped, [program, *arguments]))


def any_on_windows(words: Sequence[str], usual: Shell) -> str:
    """Write a command for an agent whose shell depends on what is installed.

    Git Bash, PowerShell and `cmd` read bare words with forward slashes alike. If a path cannot be
    made bare, the command is quoted for the agent's `usual` shell.
    """

    def bare(word: str) -> str:
        slashed = word.replace("\\", "/")
        return slashed if _PLAIN.fullmatch(slashed) else system.short_path(word).replace("\\", "/")

    plain = list(map(bare, words))
    return " ".join(plain) if all(map(_PLAIN.fullmatch, plain)) else usual(words)


def is_one_word(text: str) -> bool:
    """Tell whether `text` is a single path or argument, in the quoting of any of these shells."""
    return _ONE_WORD.fullmatch(text) is not None


def program_of(command: str) -> str:
    """Return the program that a command runs, in the quoting of any of these shells."""
    if quoted := re.match(r"& '((?:[^']|'')*)'", command):
        return re.sub(f"({_SINGLE_QUOTE})\\1", r"\1", quoted[1])
    if in_folder := re.match(r"cd /d (.*)&& \.\\(\S+)", command):
        return ntpath.join(_unescaped(in_folder[1]), in_folder[2])
    if re.match(r"[A-Za-z]:|\\\\", command):
        return _unescaped(command.partition(" ")[0])
    if command.startswith('"'):
        return command.split('"')[1]
    import shlex

    try:
        return shlex.split(command.removeprefix("& "))[0]
    except (ValueError, IndexError):
        return command.split()[0]


def _unescaped(word: str) -> str:
    return re.sub(r"\^(.)", r"\1", word)
