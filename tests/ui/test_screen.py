import os
import sys

import pytest
from textual import events

import chats
from memdeck import Deck, MemdeckError
from memdeck.store import locks
from memdeck.ui.app import Memdeck
from memdeck.ui.bindings import GROUPS
from sandbox import PROGRAM, bullets, filler, metadata, secret, texts
from screen import opened

NOTES = bullets("pattern: Use cents", "pattern: Maps bill by tile", "pattern: 路由由目录生成")


@pytest.fixture
def memory(box):
    return box.write(box.memory, bullets("apples are red", "trains run late", "中文回复"))


async def test_four_panes_and_four_agents_fit_80_by_24(box, memory):
    box.write(box.hermes, "hermes fact")
    box.write(box.copilot / "a.md", "- copilot fact\n")
    box.write(box.claude / "memory/MEMORY.md", "- claude fact\n")
    async with opened(box.deck(), (80, 24)) as screen:
        lines = screen.text.split("\n")
        meters = "".join(lines[:4])
        assert all(name in meters for name in ("AtomCode", "Claude", "Copilot", "Hermes"))
        assert "1 Global" in lines[4]
        assert all(name in screen.text for name in ("2 Project", "3 Repo", "4 Session", "? Help"))
        await screen.pilot.resize_terminal(60, 20)
        await screen.press("2")
        assert "2 Project" in screen.text
        assert "1 Global" not in screen.text


async def test_an_entry_shows_its_fate_and_the_reason(box):
    box.write(box.memory, filler(33))
    async with opened(box.deck()) as screen:
        assert "✕ entry 000" in screen.cursor
        assert "Left out by AtomCode: 103 chars do not fit the 37 that remain" in screen.text
        await screen.press("v", "G")
        assert "Not received, or not whole: 1" in screen.text


async def test_a_long_chinese_entry_is_shown_whole_in_the_details_and_when_zoomed(box):
    box.write(box.memory, bullets("长" * 299 + "终", "宽" * 99 + "尾"))
    async with opened(box.deck(), (80, 24)) as screen:
        await screen.press("i")
        assert "终" in screen.text
        await screen.press("escape", "z")
        assert "尾" in screen.text


async def test_meters_move_while_typing_and_escape_writes_nothing(box, memory):
    async with opened(box.deck()) as screen:
        assert "42/3,333" in screen.text
        await screen.press("a")
        await screen.type("Trains run late!")
        assert "61/3,333" in screen.text
        assert "Already there: trains run late" in screen.text
        await screen.press("escape")
        assert "42/3,333" in screen.text
    assert box.deck().history() == []


async def test_add_edit_reorder_forget_undo_and_redo(box, memory):
    async with opened(box.deck()) as screen:
        await screen.press(
            "insert", *"新条目", "enter", "K", "g", "enter", "backspace", *"al", "enter"
        )
        assert memory.read_text() == bullets(
            "apples are real", "trains run late", "新条目", "中文回复"
        )
        await screen.press("d")
        assert "- • apples are real" in screen.text
        await screen.press("y", "u", "u", "ctrl+r")
        assert memory.read_text().startswith("- apples are real\n")
        await screen.press("H")
        assert "Forget (undone)" in screen.text


async def test_marking_shows_what_forgetting_frees(box):
    box.write(box.memory, filler(34))
    async with opened(box.deck()) as screen:
        await screen.press("G", "V", "k", "V")
        assert "2 get back in" in screen.text
        assert "left out" not in screen.text
        await screen.press("delete", "enter")
    assert box.memory.read_text() == filler(32)


async def test_an_outside_write_keeps_the_cursor_the_marks_and_the_half_typed_edit(box, memory):
    async with opened(box.deck()) as screen:
        await screen.press("space", "e", *" again")
        box.write(memory, "- from an agent\n" + memory.read_text())
        await screen.sees("from an agent")
        assert "trains run late again" in screen.cursor
        await screen.press("enter")
        assert "✓  ● apples" in screen.text
        await screen.press("escape", "g")
        assert "new since you last looked" in screen.text
        assert screen.text.count("+ ") == 1
    assert memory.read_text() == bullets(
        "from an agent", "apples are red", "trains run late again", "中文回复"
    )


async def test_typed_text_is_kept_and_offered_when_its_entry_was_rewritten(box, memory):
    async with opened(box.deck()) as screen:
        await screen.press("e", *" and ripe")
        box.write(memory, "- rewritten\n")
        await screen.press("enter")
        assert "apples are red and ripe" in screen.text
        assert memory.read_text() == "- rewritten\n"
        await screen.press("a")
    assert memory.read_text() == bullets("rewritten", "apples are red and ripe")


async def test_files_in_folders_that_come_and_go_are_noticed(box):
    async with opened(box.deck()) as screen:
        file = box.write(box.repo / "a.md", "- first life\n")
        await screen.sees("first life")
        file.unlink()
        box.repo.rmdir()
        box.write(file, "- second life\n")
        await screen.sees("second life")


async def test_entries_are_new_only_until_they_have_been_seen(box, memory):
    async def new_entries():
        async with opened(box.deck()) as screen:
            return texts(filter(screen.app.board.is_new, screen.app.board.view.entries))

    assert await new_entries() == []
    box.append(memory, "- unasked\n")
    assert await new_entries() == ["unasked"]
    assert await new_entries() == []


async def test_filter_by_text_fate_and_agent(box):
    box.write(box.memory, filler(33))
    box.write(box.hermes, "中文 fact")
    async with opened(box.deck()) as screen:
        for query, shown, hidden in (
            ("中文", "中文 fact", "entry 0"),
            ("is:left-out", "entry 000", "entry 001"),
            ("agent:her", "中文 fact", "entry 0"),
        ):
            await screen.press("、", *query, "enter")
            assert shown in screen.text
            assert hidden not in screen.text
            await screen.press("escape")


async def test_keyword_forgetting_and_the_command_line(box, memory):
    async with opened(box.deck()) as screen:
        await screen.press("f8", "enter")
        assert "cannot be empty" in screen.text
        await screen.type("RED")
        assert "1 entry matches" in screen.text
        await screen.press("enter", "y", "：", *"/remember --global be brief", "enter")
        await screen.press(":", *"/forget late", "enter", "y", ":", *"/memory", "enter")
        assert "[Global]" in screen.text
    assert (memory.read_text(), box.globals.read_text()) == ("- 中文回复\n", "- be brief\n")


async def test_move_copy_and_pin(box, memory):
    async with opened(box.deck()) as screen:
        await screen.press("p", "enter", "y", "m", *"local", "enter", "c", "y")
        await screen.press("g", "j", "m", *"general", "enter", "y")
    assert '"pinned":true' in box.local.read_text()
    assert texts(box.deck().entries()) == [
        "apples are red",
        "中文回复",
        "apples are red",
        "trains run late",
    ]


async def test_a_refusal_keeps_the_text_and_offers_a_way_on(box):
    box.write(box.memory, "- café au lait\n".encode("cp1252"))
    async with opened(box.deck()) as screen:
        await screen.press("a", "enter")
        assert "cannot be empty" in screen.text
        await screen.press(*f"密码是 {secret('password')}", "enter")
        assert "Convert to UTF-8?" in screen.text
        await screen.press("y", "enter")
        assert "It is no secret" in screen.text
        await screen.press("y")
    assert box.memory.read_text() == bullets("café au lait", f"密码是 {secret('password')}")


async def test_closing_review_or_pressing_enter_writes_nothing(box):
    box.write(box.session / "notes-s.md", NOTES)
    before = box.files(box.project)
    async with opened(box.deck()) as screen:
        await screen.press("x", *["enter"] * 8, "W")
        assert "Nothing is accepted" in screen.text
        await screen.press("a", "r", "escape")
        assert "3 to review" in screen.text
    assert box.files(box.project) == before
    assert len(box.deck().proposals()) == 3


async def test_review_edits_retargets_rejects_and_writes_as_one_change(box):
    box.write(box.memory, filler(32))
    box.write(box.session / "notes-s.md", NOTES)
    async with opened(box.deck()) as screen:
        await screen.press(
            "x",
            "e",
            *" for every amount of money that we store",
            "enter",
            "m",
            *"code project",
            "enter",
        )
        assert "+ • Use cents for every" in screen.text
        assert "entry 000" in screen.text
        await screen.press("a", "r", "backspace", "W", "y")
        assert "1 to review" in screen.text
    assert box.memory.read_text().endswith("- Use cents for every amount of money that we store\n")
    assert (texts(box.deck().proposals()), len(box.deck().history())) == (["路由由目录生成"], 1)


async def test_recent_chats_are_offered_when_no_agent_is_connected(box):
    chats.claude(box, "chat", chats.RULES)
    async with opened(box.deck()) as screen:
        await screen.press("x")
        assert "Remember that the staging" in screen.text
        await screen.press(*"staging", "enter")
        await screen.sees("Evidence")
    assert len(box.deck().proposals()) == 3


async def test_the_session_pane_follows_an_agent_live(box):
    box.write(box.repo / "payments-notes.md", "- Webhooks arrive twice\n")
    async with opened(box.deck()) as screen:
        agent = box.deck()
        agent.prefetch(["payments"], session="chat-1")
        agent.sync("pattern", "Use cents")
        await screen.press("4")
        for fact in ("findings 1/3 · appends 1/10", "taking notes", "prefetched payments-notes"):
            await screen.sees(fact)
        agent.extract(force=True)
        await screen.sees("1 to review")
        await screen.press("Q", *"webhooks")
        assert 'text matches "webhooks"' in screen.text
        await screen.press("escape", "C", *"cart build half done", "enter")
        assert "half done" in (box.session / "summary-cart-build.md").read_text()
        for path in box.session.glob("*.md"):
            os.utime(path, (1, 1))
        await screen.press("X", *"chat-1", "enter", "y")
    assert list(box.session.glob("*.md")) == []


async def test_checks_mark_entries_and_are_fixed_merged_or_dismissed(box):
    box.write(
        box.memory,
        "* star\n" + bullets("Indent with 4 spaces", "Indent with 2 spaces", "twin", "twin"),
    )
    async with opened(box.deck()) as screen:
        assert "3 to check" in screen.text
        assert "! invisible" in screen.text
        await screen.press("c", "f", "y")
        assert "4 spaces" in screen.text
        await screen.press(
            "e", "ctrl+u", "backspace", "ctrl+u", *"Indent as the file does", "enter"
        )
        await screen.sees("1 to check")
        await screen.press("d")
        assert "Nothing to prune" in screen.text
    assert box.memory.read_text() == bullets("star", "Indent as the file does", "twin", "twin")
    assert box.deck().check() == []


async def test_bad_files_show_their_cause_and_the_rest_works(box):
    box.write(box.globals, "- 中文回复\n".encode("gbk"))
    box.write(box.memory, bullets("x" + metadata(id="m-1", colour="red")))
    box.write(box.repo / "binary.md", bytes(range(256)))
    box.write(box.session / "notes-s.md", "- a\n").chmod(0o444)
    async with opened(box.deck()) as screen:
        causes = ("GB18030", "line 1: metadata has an unknown key", "not a text file", "read-only")
        for pane, cause in zip("1234", causes, strict=True):
            await screen.press(pane)
            assert cause in screen.text
        await screen.press("4", "d")
        assert "Make it writable" in screen.text
        await screen.press(":", *"remember --local fine", "enter")
    assert box.local.read_text() == "- fine\n"


async def test_text_is_never_markup_or_an_escape(box):
    box.write(
        box.repo / "[bold]\x1b.md", bullets("[/] [@click=app.quit]x[/] list[str] \x1b[2J \u202e")
    )
    async with opened(box.deck()) as screen:
        for keys in ([], ["e"], ["escape", "d"], ["escape", "m"], ["escape", "c"]):
            await screen.press(*keys)
            assert "[/] [@click=app.quit]x[/] list[str]" in screen.text
            assert not {"\x1b", "\u202e"} & set(screen.app.export_screenshot())


async def test_a_paste_is_one_entry_and_never_a_run_of_commands(box, memory):
    async with opened(box.deck()) as screen:
        screen.app.post_message(events.Paste("dy"))
        await screen.press("a")
        screen.app.post_message(events.Paste("one\r\n- two"))
        await screen.press("enter")
    assert texts(box.deck().entries()) == [
        "apples are red",
        "trains run late",
        "中文回复",
        "one - two",
    ]


async def test_the_mouse_the_clipboard_and_the_palette(box, memory):
    box.write(box.globals, "- global\n")
    other = box.write(box.root / "other/x", "").parent
    Deck(other).remember("elsewhere")
    async with opened(box.deck()) as screen:
        row = next(y for y, line in enumerate(screen.text.split("\n")) if "trains" in line)
        await screen.pilot.click(offset=(90, row))
        await screen.press("y")
        assert screen.app.clipboard == "trains run late"
        await screen.press("ctrl+p", *"every project, and", "enter")
        await screen.sees("AtomCode")
        await screen.press("/", *str(other), "enter")
    assert screen.app.return_value == other


async def test_a_chosen_theme_is_remembered_beside_other_settings(box):
    box.settings("# mine\n[keys]\nadd = 'n'\n")
    async with opened(box.deck()) as screen:
        await screen.press("T", *"light", "enter")
    assert "# mine" in (box.own / "settings.toml").read_text()
    assert Memdeck(box.deck()).theme == "light"


async def test_keys_can_be_remapped(box, memory):
    box.settings('[keys]\nforget = ["x", "ctrl+d"]')
    async with opened(box.deck()) as screen:
        assert "x Forget" in screen.text
        await screen.press("d", "y", "x", "y")
    assert "apples" not in memory.read_text()
    assert "trains" in memory.read_text()


@pytest.mark.parametrize(
    "text", ['[keys]\nfroget = "x"', '[keys]\nforget = "crtl+d"', '\ntheme = "neon"']
)
def test_a_mistaken_key_or_theme_names_its_line(box, text):
    box.settings(text)
    with pytest.raises(MemdeckError, match="line 2"):
        Memdeck(box.deck())


async def test_every_action_on_the_main_screen_works_on_an_empty_project(box):
    actions = [action for group in ("panes", "changing", "views") for action in GROUPS[group][1]]
    async with opened(box.deck(), (80, 24)) as screen:
        for action in actions:
            await screen.press(action.keys[0], "escape", "escape")
            assert len(screen.app.screen_stack) == 1
        await screen.press("？")
        assert "Add an entry" in screen.text
    assert box.files(box.project) == {}


pty = pytest.mark.skipif(sys.platform != "linux", reason="drives a Linux pty")


def terminal(box, *arguments, **env):
    from terminal import Terminal

    return Terminal([*PROGRAM, *arguments], cwd=box.project, env=box.env | env, columns=80, rows=24)


@pty
def test_prune_review_quit_and_undo_on_a_real_terminal(box):
    box.write(box.globals, filler(10, name="global"))
    box.write(box.memory, filler(24))
    box.write(box.session / "notes-s.md", NOTES)
    original = box.memory.read_bytes()
    with terminal(box, "--atomcode-rules", "5.2") as term:
        term.wait_for("2 left out")
        # One burst: each key must wait for the one before, Chinese input included.
        term.send("2dyG" + "e\x15支付回调会重复到达x\x7f\r")
        term.wait_for("Edit: Wrote")
        box.append(box.memory, "- echoed\n")
        term.wait_for("echoed")
        term.send("xaWy")
        term.wait_for("2 to review")
        term.send("qq")
        assert term.process.wait(30) == 0
    assert box.memory.read_text().endswith("- 支付回调会重复到达\n- echoed\n")
    with terminal(box) as term:
        term.wait_for("Session")
        term.send("uuuq")
        assert term.process.wait(30) == 0
    assert box.memory.read_bytes() == original + b"- echoed\n"
    assert not box.repo.exists()


@pty
def test_the_editor_opens_the_file_and_no_color_is_obeyed(box, memory):
    with terminal(box, EDITOR="sed -i s/apples/pears/", NO_COLOR="1") as term:
        term.wait_for("apples")
        term.send("o")
        term.wait_for("pears")
        cells = [cell for row in term.screen.buffer.values() for cell in row.values()]
        assert {colour for cell in cells for colour in (cell.fg, cell.bg)} == {"default"}


async def test_undo_inside_the_field_survives_a_lost_line(box, memory):
    async with opened(box.deck()) as screen:
        await screen.press("a", "x", "ctrl+j", "y", "ctrl+z", "ctrl+z", "ctrl+z", "ctrl+y", "enter")
    assert memory.read_text().endswith("- x\n")


async def test_marking_a_files_only_entry_keeps_its_meter(box):
    box.write(box.hermes, "only")
    async with opened(box.deck()) as screen:
        await screen.press("space")
        assert "MEMORY.md 0/2,200 chars  -4" in screen.text


async def test_the_cursor_and_marks_outlast_an_editors_rename_style_save(box, memory):
    async with opened(box.deck()) as screen:
        await screen.press("space", "j")
        backup = memory.rename(memory.with_name("memory.md~"))
        await screen.sees("Start .atomcode/memory.md")
        box.write(memory, "- on top\n" + backup.read_text())
        await screen.sees("New in .atomcode/memory.md: on top")
        assert "中文回复" in screen.cursor
        assert "✓  ● apples" in screen.text


async def test_a_purge_lists_its_copies_and_a_renamed_project_is_offered_its_past(box):
    box.deck().remember("The client is Zebulon")
    async with opened(Deck(box.project.rename(box.root / "store"))) as screen:
        await screen.sees("Press R to carry over")
        await screen.press("R", "y", "d", "p")
        assert "1 copy is erased too" in screen.text


@pty
def test_sigterm_gives_the_terminal_back(box, memory):
    with terminal(box) as term:
        term.wait_for("apples")
        term.send("j")
        term.wait_for("memory.md:2")
        assert term.screen.cursor.hidden
        term.process.terminate()
        assert term.process.wait(30) == 143
        with pytest.raises(EOFError):
            term.wait_for("never")
        assert not term.screen.cursor.hidden


@pty
@pytest.mark.parametrize("key", ["\x1b", "\x11"])
def test_a_wait_for_a_lock_shows_and_gives_way_to_escape_and_ctrl_q(box, memory, key):
    box.run("remember", "--global", "so that the state folder exists")
    before = memory.read_bytes()
    with locks.locked(box.state.with_name("state.lock"), "", 0), terminal(box) as term:
        term.wait_for("apples")
        term.send("2dy")
        term.wait_for("Writing…")
        term.send(key)
        if key == "\x1b":
            term.wait_for("Stopped.")
            term.send("q")
        assert term.process.wait(20) == 0
    assert memory.read_bytes() == before
