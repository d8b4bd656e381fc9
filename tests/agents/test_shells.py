import pytest

from memdeck.agents import shells

AWKWARD = r"C:\Users\Li O'Neil & Co\python.exe"


@pytest.mark.parametrize(
    ("shell", "command"),
    [
        (shells.cmd, r"cd /d C:\Users\Li O'Neil ^& Co&& .\python.exe -m memdeck"),
        (shells.powershell, r"& 'C:\Users\Li O''Neil & Co\python.exe' -m memdeck"),
        (shells.bash, r"""'C:\Users\Li O'"'"'Neil & Co\python.exe' -m memdeck"""),
    ],
)
def test_a_path_without_a_short_form_is_quoted_for_the_agents_usual_shell(shell, command):
    assert shells.any_on_windows([AWKWARD, "-m", "memdeck"], shell) == command
    assert shells.program_of(command) == AWKWARD


def test_a_plain_path_is_written_so_that_every_shell_reads_it():
    words = [r"C:\Users\李明\python.exe", "-m", "memdeck"]
    assert shells.any_on_windows(words, shells.bash) == "C:/Users/李明/python.exe -m memdeck"


@pytest.mark.parametrize("program", [r"C:\env\python.exe", r'"C:\my env\python.exe"'])
def test_the_first_releases_windows_commands_are_still_read(program):
    assert shells.program_of(f"{program} -P -m memdeck hook claude") == program.strip('"')
