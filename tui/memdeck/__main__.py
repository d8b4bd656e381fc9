"""The entry point. `hook` bypasses click, whose usage errors exit 2 and whose import is slow."""

import gc
import os
import sys

_OPTIONS = {
    "-C": "project",
    "--project": "project",
    "--memories": "memories",
    "--atomcode-rules": "atomcode_rules",
}


def main() -> None:
    words, options = _split(sys.argv[1:])
    if words and words[0] == "hook" and "--help" not in sys.argv:
        gc.disable()
        from memdeck.connect.hook import run

        run(words[1:], options)
        # Everything is flushed and closed, and the agent is waiting: skip Python's tear-down.
        os._exit(0)
    else:
        from memdeck.cli import main as run_command

        run_command()


def _split(arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    """Return the plain words, and the values of the options that may come before a command."""
    words, options = [], {}
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if name in _OPTIONS:
            options[_OPTIONS[name]] = value if equals else next(rest, "")
        elif argument.startswith("-C"):
            options["project"] = argument[2:]
        elif not argument.startswith("-"):
            words.append(argument)
    return words, options


if __name__ == "__main__":
    main()
