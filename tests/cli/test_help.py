import pytest
from rich.cells import cell_len

from memdeck.cli.root import memdeck


def test_help_lists_every_command_once_under_a_job_with_its_whole_description(box):
    shown = box.run("--help").out
    going_back = shown.partition("Go back:\n")[2].partition("\n\n")[0]
    assert "  undo " in going_back
    assert "  forget " not in going_back
    for name, command in memdeck.commands.items():
        assert shown.count(f"\n  {name} ") == 1
        assert f"{name} {command.short_help or command.help}" in " ".join(shown.split())


@pytest.mark.parametrize("columns", [60, 80])
@pytest.mark.parametrize(
    ("language", "first_job"), [("C", "See what agents remember:"), ("zh_CN.UTF-8", "查看记忆:")]
)
def test_the_list_of_commands_fits_the_terminal(box, language, first_job, columns):
    shown = box.run("--help", env={"LANG": language, "COLUMNS": str(columns)}).out
    commands = shown[shown.index(first_job) :]
    assert max(map(cell_len, commands.splitlines())) <= columns
