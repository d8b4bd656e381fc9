"""The frame that is drawn before Textual is imported."""

import subprocess
import sys

import pytest

from memdeck.present.lines import plain
from memdeck.ui import first_frame
from memdeck.ui.app import Memdeck
from memdeck.ui.background import Background
from memdeck.ui.board import Board
from memdeck.ui.keys import Keymap
from sandbox import PROGRAM, filler
from screen import Driver

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="drives a Linux pty")


@pytest.mark.parametrize("size", [(60, 13), (80, 24), (200, 50)])
async def test_the_app_paints_the_same_page_over_it(box, monkeypatch, size):
    monkeypatch.setattr(Background, "start", lambda _self: None)  # It would add what it learns.
    box.write(box.memory, filler(60))
    box.write("CLAUDE.md", "# Shop\n\n## Commands\n\n- 用 `make test` 跑测试\n")
    board = Board(box.deck())
    drawn = [plain(line).rstrip() for line in first_frame.page_lines(board, Keymap(), *size)]

    app = Memdeck(board.deck, board=board)
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        assert drawn == [line.rstrip() for line in Driver(app, pilot).text.split("\n")]
    assert any("entry 0" in line for line in drawn)


def test_it_needs_nothing_of_textual(box):
    box.write(box.memory, "- apples\n")
    code = (
        "import sys; from memdeck import Deck; from memdeck.ui import board, first_frame, keys;"
        "first_frame.page_lines(board.Board(Deck('.')), keys.Keymap(), 80, 24);"
        "sys.exit('textual' in sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=box.project, env=box.env).returncode == 0
    )


@linux_only
def test_keys_typed_on_it_count_and_the_terminal_is_left_as_it_was(box):
    import termios

    from terminal import Terminal

    box.write(box.memory, "- apples\n")
    with Terminal(PROGRAM, cwd=box.project, env=box.env) as term:
        term.wait_for("apples")
        term.send("apears\r")
        term.wait_for("● pears", timeout=60)
        term.send("\x11")
        assert term.process.wait(60) == 0
        _input, _output, _control, local, *_rest = termios.tcgetattr(term._fd)
    assert local & termios.ECHO
    assert local & termios.ICANON
    assert "pears" in box.memory.read_text()


@linux_only
def test_an_error_after_it_is_shown_on_the_usual_screen(box):
    from terminal import Terminal

    box.write(box.memory, "- apples\n")
    code = "import sys; sys.modules['textual'] = None; from memdeck.cli import main; main()"
    with Terminal([sys.executable, "-c", code], cwd=box.project, env=box.env) as term:
        term.wait_for("ModuleNotFoundError")
        assert not term.screen.cursor.hidden
