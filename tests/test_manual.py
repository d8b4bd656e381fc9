import os
import re
import shlex
from pathlib import Path

import pytest

from memdeck.cli.root import memdeck
from memdeck.ui.app import Memdeck
from scripts import key_table

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def links(page):
    return re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8"))


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=os.path.basename)
def test_the_commands_print_what_the_manual_shows(box, page):
    for example in "".join(blocks(page, "console")).split("$ memdeck ")[1:]:
        command, *shown = example.splitlines()
        printed = box.run(*shlex.split(command)).out
        assert [line for line in shown if line not in printed] == []


def test_the_python_example_runs(box):
    (example,) = blocks(ROOT / "docs/api.md", "python")
    exec(example)
    assert box.memory.read_text() == "- Type-check with npm run check\n"


def test_the_settings_example_loads(box):
    box.settings(*blocks(ROOT / "docs/settings.md", "toml"))
    assert Memdeck(box.deck()).keymap.keys("forget") == ("d", "ctrl+d")


def test_the_pre_commit_hooks_run(box):
    entries = re.findall(r"entry: memdeck (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())
    assert [box.run(*entry.split()).returncode for entry in entries] == [0, 0]


def test_every_command_is_in_the_manual():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [name for name in memdeck.commands if f"`{name}" not in page] == []


def test_the_key_table_is_current():
    assert key_table.PAGE.read_text("utf-8") == key_table.page()


@pytest.mark.parametrize("page", PAGES, ids=os.path.basename)
def test_links_lead_somewhere(page):
    for name, anchor in links(page):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            assert anchor in anchors(target)


def test_every_picture_is_shown():
    shown = {Path(name).name for page in PAGES for name, _ in links(page) if name.endswith(".png")}
    assert shown == {picture.name for picture in ROOT.glob("screenshots/*")}
