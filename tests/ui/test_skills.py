"""Skills on the main page: folded under one heading, edited, and switched off."""

from screen import opened


def write_skills(box, count):
    for n in range(count):
        text = f"---\ndescription: Prepares report {n}\n---\n- A step of the body\n"
        box.write(f".claude/skills/job{n:02}/SKILL.md", text)


async def test_many_skills_are_one_row_until_it_is_opened_or_filtered(box):
    write_skills(box, 30)
    async with opened(box.deck()) as screen:
        assert "Skills  30" in screen.cursor
        assert "Read in every chat by Claude Code · 30/30" in screen.text
        assert "tok  job00" in screen.text
        assert "Prepares report" not in screen.text
        await screen.press("enter", "down")
        assert "job00  Prepares report 0" in screen.cursor
        assert "A step of the body" not in screen.text
        await screen.press("-", "/", *"job17", "enter")
        assert "Prepares report 17" in screen.text
        assert "Prepares report 16" not in screen.text


async def test_a_skill_is_edited_and_switched_off_after_a_preview(box):
    write_skills(box, 2)
    settings = box.project / ".claude/settings.local.json"
    async with opened(box.deck()) as screen:
        await screen.press("down", "e", *" now", "enter")
        await screen.sees("Prepares report 0 now")
        await screen.press("O")
        await screen.sees("Claude Code no longer lists job00.")
        assert not settings.exists()
        await screen.press("y")
        await screen.sees("it is switched off in")
        await screen.press("u")
        await screen.sees("Read in every chat by Claude Code")
        assert not settings.exists()
