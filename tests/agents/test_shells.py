import pytest

from memdeck import Deck, MemdeckError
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


def test_a_memories_path_that_cmd_cannot_take_bars_only_connecting(box, monkeypatch):
    monkeypatch.setattr("memdeck.base.system.IS_WINDOWS", True)
    (notes := box.root / "my notes").mkdir()
    agent = Deck(memories=notes)._workspace.agent("atomcode")
    assert not agent.is_connected()
    with pytest.raises(MemdeckError, match="spaces"):
        agent.patches(agent.launcher, user=False)
