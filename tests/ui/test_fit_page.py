import json
import re

from fake_model import FakeModel
from memdeck.ui.updates import Stored
from sandbox import bullets, filler
from screen import opened


def section(name):
    steps = (f"{n}. Turn {name} {n} a quarter to the left, and wait.\n" for n in range(1, 25))
    return f"## {name}\n\n{''.join(steps)}\n"


RULES = f"# Plant\n\n{section('Taps')}{section('Valves')}"


async def test_sections_are_ticked_sent_to_a_destination_written_and_undone_together(box):
    file = box.write("CLAUDE.md", RULES)
    original = box.files(box.project)
    async with opened(box.deck(), (80, 24)) as screen:
        await screen.press("F", "W")
        assert "Nothing is ticked" in screen.text
        await screen.press("space")
        assert "1 ticked" in screen.text
        assert "2. Turn" in screen.text
        assert "(-4" in screen.text
        await screen.press("m", *"skill", "enter", "enter")
        assert ".claude/skills/taps/SKILL.md" in screen.text
        assert box.files(box.project) == original
        await screen.press("W", "y")
        assert "Turn" not in file.read_text()
        assert "Valves 9" in (box.project / "docs/agents/valves.md").read_text()
        await screen.press("u")
    assert box.files(box.project) == original


async def test_a_size_ticks_enough_and_a_model_changes_the_order(box):
    box.write("CLAUDE.md", RULES)
    taps = next(c for c in box.deck().room.fitting().sections if c.title == "Taps")
    model = FakeModel(box, json.dumps({"parts": [{"id": taps.id, "keep": 1, "why": "[/] Rare."}]}))
    async with opened(box.deck()) as screen:
        await screen.press("F", "#", "x", "enter")
        assert "Type a number" in screen.text
        await screen.press("escape", "#", "enter")
        assert ("[x] Valves" in screen.text, "[ ] Taps" in screen.text) == (True, True)
        await screen.press("M")
        assert model.requests == []
        await screen.press("y")
        assert ("[ ] Valves" in screen.text, "[x] Taps" in screen.text) == (True, True)
        assert "[/] Rare." in screen.text


async def test_a_typed_size_replaces_the_suggested_one(box):
    box.write("CLAUDE.md", RULES)
    async with opened(box.deck()) as screen:
        await screen.press("F", "#", *"100", "enter")
        assert "2 ticked" in screen.text


async def test_the_page_does_not_take_its_own_write_for_a_conflict(box, monkeypatch):
    box.write("CLAUDE.md", RULES)
    deck, shown = box.deck(), []
    commit = deck.commit
    async with opened(deck) as screen:
        await screen.press("F", "space")
        page = screen.app.screen

        def commit_and_be_noticed(*arguments, **options):
            preview = commit(*arguments, **options)
            screen.app.call_from_thread(screen.app.sync, Stored.read(deck, with_history=False))
            shown.append(str(page.feedback))
            return preview

        monkeypatch.setattr(deck, "commit", commit_and_be_noticed)
        await screen.press("W", "y")
    assert "Tokens at the start" in shown[0]


async def test_what_is_over_a_limit_comes_ticked_and_can_be_adjusted(box):
    box.write(box.memory, bullets(*(chr(0x4E00 + n) * 100 for n in range(34))))
    async with opened(box.deck()) as screen:
        await screen.press("F")
        assert "left out" not in screen.text.split("\n")[1]
        await screen.press(*["space"] * (len(box.deck().fit()) - 1), "W", "y")
        assert "1 left out" in screen.text
    assert (box.repo / "atomcode-notes.md").read_text().count("\n") == 1


async def test_the_footer_counts_what_it_cannot_list_and_names_only_agents(box):
    notes = [chr(0x4E00 + n) * 100 for n in range(25)]
    box.write(box.memory, bullets(*notes, *notes[-1:] * 12))
    box.write(box.repo / "notes.md", bullets("The tap leaks"))
    box.write(box.user / "notes.md", bullets("Be brief"))
    async with opened(box.deck(), (80, 24)) as screen:
        await screen.press("F")
        count = int(re.search(r"(\d+) entries get back in", screen.text)[1])
        assert f"(and {count - 1} more)" in screen.text
        assert "Memories" not in screen.text


async def test_fit_says_what_skills_cost_since_it_cannot_move_them(box):
    description = "Use it to restart the plant. " * 20
    box.write(".claude/skills/restart/SKILL.md", f"---\ndescription: {description}\n---\nSteps\n")
    assert "`memdeck skills`" in box.run("fit").out
    async with opened(box.deck()) as screen:
        await screen.press("F")
        assert re.search(r"Skills take 1\d\d tokens in Claude Code. .* O switches", screen.text)


async def test_room_is_made_for_the_left_out_entry_under_the_cursor(box):
    box.write(box.memory, filler(36))
    assert "entry 000" not in box.deck().prompt()
    async with opened(box.deck(), (80, 24)) as screen:
        assert "entry 000" in screen.cursor
        await screen.press("F", "W", "y")
    assert "entry 000" in box.deck().prompt()
