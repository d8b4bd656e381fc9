"""Undo and redo in an agent's settings, which that agent rewrites at any time."""

import json

import pytest

from memdeck import ConflictError


def switched_off(box, settings):
    box.write(".claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship it\n---\n")
    file = box.write(".claude/settings.local.json", json.dumps(settings, indent=2))
    box.run("skills", "ship", "--off", "--yes")
    return file


def test_an_undo_whose_lines_have_changed_is_refused_and_not_counted_as_done(box):
    file = switched_off(box, {"model": "large"})
    file.write_text(json.dumps(json.loads(file.read_text()), indent=4))
    with pytest.raises(ConflictError, match="has changed"):
        box.deck().undo()
    assert "undone" not in [change.status for change in box.deck().history()]


def test_an_undo_keeps_what_was_added_elsewhere(box):
    file = switched_off(box, {"model": "large"})
    file.write_text(json.dumps({"theme": "dark"} | json.loads(file.read_text()), indent=2))
    box.deck().undo()
    assert json.loads(file.read_text()) == {"theme": "dark", "model": "large"}


def test_a_redo_never_leaves_settings_that_cannot_be_parsed(box):
    file = switched_off(box, {"permissions": {"allow": ["ls"]}})
    box.deck().undo()
    file.write_text('{"theme": "dark"}\n')
    with pytest.raises(ConflictError, match="no longer read"):
        box.deck().redo()
    assert file.read_text() == '{"theme": "dark"}\n'
