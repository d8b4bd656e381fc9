import os
import time
from unittest import mock

import pytest

from fake_secrets import fill
from memdeck.base import limits
from memdeck.project.past import Past
from memdeck.store import repository
from memdeck.store.versions import Commit
from sandbox import bullets, filler, unix_only

DAY = 86_400


def commit(box, message, days_ago):
    """Commit everything, and return what each agent receives from it by today's files."""
    if not (box.project / ".git").exists():
        box.git("init", "-q", "-b", "main")
    box.git("add", "-A")
    with mock.patch.object(type(box), "env", box.env | dated(days_ago)):
        box.git("commit", "-q", "-m", message)
    deck = box.deck()
    return {name: deck.tokenizer.count(load.full) for name, load in deck.refresh().loads.items()}


def dated(days_ago):
    date = f"{int(time.time() - days_ago * DAY)} +0000"
    return {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}


def growth(box):
    deck = box.deck()
    view = deck.refresh()
    deck.activity.record_outside_changes()
    return deck.agents.growth(view)


def tokens(box, agent="claude"):
    return [step.cost.tokens for step in growth(box).steps[agent]]


def test_each_commit_costs_what_its_checkout_did_though_its_files_have_gone(box):
    box.write("CLAUDE.md", "- Run make test\n")
    expected = [commit(box, "Start", 90)]
    box.write("CLAUDE.md", "- Run make test\n\n@docs/style.md\n")
    box.write("docs/style.md", filler(5) + "\n@more.md\n")
    box.write("docs/more.md", filler(3, name="more"))
    expected.append(commit(box, "Import the style", 80))
    box.write("docs/more.md", filler(9, name="more"))
    expected.append(commit(box, "Say more", 70))
    rule = box.write(".claude/rules/规则 one.md", filler(20, name="rule"))
    expected.append(commit(box, "Add a rule", 60))
    box.write("src/main.py", "")
    box.write("src/CLAUDE.md", filler(9, name="on demand"))
    commit(box, "Change nothing that is sent", 50)
    rule.unlink()
    box.write("CLAUDE.md", "- Run make check first\n")
    expected.append(commit(box, "Slim down", 40))

    steps = growth(box).steps["claude"]

    assert [step.cost.tokens for step in steps] == [costs["claude"] for costs in expected]
    assert [round((time.time() - step.at) / DAY) for step in steps] == [90, 80, 70, 60, 40]
    assert steps[3].revision.cause == Commit(mock.ANY, "Test", "Add a rule")


@unix_only
def test_a_file_that_became_a_link_keeps_its_past(box):
    claude = box.write("CLAUDE.md", filler(4))
    expected = [commit(box, "Start", 9)]
    claude.unlink()
    claude.symlink_to(box.write("AGENTS.md", filler(8)).name)
    expected.append(commit(box, "Share one file", 8))
    box.write("AGENTS.md", filler(12))
    expected.append(commit(box, "Grow", 7))
    assert tokens(box) == [costs["claude"] for costs in expected]


@unix_only
def test_an_old_link_or_import_reads_nothing_from_the_disk(box):
    private = box.write(box.home / "private.md", filler(50))
    claude = box.project / "CLAUDE.md"
    claude.symlink_to(private)
    commit(box, "Link out", 9)
    claude.unlink()
    box.write("CLAUDE.md", f"@{private}\n")
    commit(box, "Import from outside", 8)
    box.write("CLAUDE.md", "- Run make test\n")
    commit(box, "Stay inside", 7)
    assert max(tokens(box)) < 60


def test_a_branch_is_one_step_named_by_its_request(box):
    box.write("CLAUDE.md", filler(1))
    commit(box, "Start", 9)
    box.git("checkout", "-q", "-b", "more")
    for count in (2, 3):
        box.write("CLAUDE.md", filler(count))
        commit(box, "Work", 8)
    box.git("checkout", "-q", "main")
    box.git("merge", "-q", "--no-ff", "more", "-m", "Merge pull request #1 from a/more\n\nSay more")
    subjects = [step.revision.cause.subject for step in growth(box).steps["claude"]]
    assert subjects == ["Start", "Say more"]


def test_history_tells_the_past_of_a_file_that_git_lacks(box):
    box.write(box.memory, filler(30))
    deck = box.deck()
    deck.activity.record_outside_changes()
    deck.remember("Use pnpm")
    deck.remember("This is taken back")
    deck.undo()
    box.append(box.memory, filler(10, name="later"))

    first, added, appended = growth(box).steps["atomcode"]

    assert [step.cost.needed["memory"] for step in (first, added, appended)] == [3090, 3101, 4131]
    assert (first.revision, added.cost.left_out, appended.cost.left_out) == (None, 0, 8)
    assert appended.revision.cause.is_from_outside


def test_an_edit_is_one_step_before_and_after_it_is_committed(box):
    box.write("CLAUDE.md", filler(1))
    commit(box, "Start", 9)
    box.write("CLAUDE.md", filler(2))
    assert [step.revision.cause for step in growth(box).steps["claude"]][1:] == [None]
    box.write("CLAUDE.md", filler(3))
    before = tokens(box)
    assert len(before) == 3
    commit(box, "Grow", 0)
    assert tokens(box) == [before[0], before[2]]


def test_a_checkout_with_other_line_ends_is_no_edit(box):
    box.write("CLAUDE.md", filler(3))
    commit(box, "Start", 9)
    box.write("CLAUDE.md", filler(3).replace("\n", "\r\n"))
    assert len(tokens(box)) == 1


def test_the_cache_saves_the_work_holds_no_text_and_may_be_damaged(box):
    for count in range(1, 7):
        box.write("CLAUDE.md", filler(count, name="zebra") + bullets(fill("{github}", 1)))
        commit(box, "Add a zebra", 10 - count)
    first = tokens(box)
    (cache,) = (box.state.parent / "cache").iterdir()
    assert "zebra" not in cache.read_text()
    with mock.patch.object(Past, "load", autospec=True, side_effect=Past.load) as load:
        assert tokens(box) == first
    assert [call.args[1].name for call in load.call_args_list].count("claude") == 1
    for damage in ("{", "[]", cache.read_text().replace("[", "[[").replace("]", "]]")):
        cache.write_text(damage)
        assert tokens(box) == first
    os.remove(cache)
    assert tokens(box) == first


def test_the_cache_gives_way_when_the_agents_settings_change(box):
    box.write("CLAUDE.md", filler(1))
    for count in (5, 6, 7):
        box.write(".claude/rules/long.md", filler(count))
        commit(box, "Grow", 10 - count)
    assert len(tokens(box)) == 3
    box.write(box.home / ".claude/settings.json", '{"claudeMdExcludes": ["**/long.md"]}')
    assert len(tokens(box)) == 1


@pytest.mark.parametrize(("limit", "value"), [("PAST_VERSIONS", 2), ("PAST_BYTES", 1300)])
def test_a_past_beyond_a_limit_is_cut_with_a_notice(box, monkeypatch, limit, value):
    for count in range(1, 6):
        box.write("CLAUDE.md", filler(count))
        commit(box, "Grow", 10 - count)
    whole = tokens(box)
    monkeypatch.setattr(limits, limit, value)
    assert tokens(box) == whole[-3:]
    assert "oldest versions are not shown" in growth(box).notices[0]


def test_atomcodes_memory_is_counted_with_the_file_that_holds_it(box):
    box.write(box.globals, bullets("日志一律用英文"))
    box.write(box.local, filler(3))
    deck = box.deck()
    view = deck.refresh()
    (memory,) = deck.agents.parts(view, "atomcode")
    assert set(memory.files) == {box.globals, box.local}
    assert view.loads["atomcode"].full == view.loads["atomcode"].text


def test_the_costliest_are_the_main_sections_and_loose_entries_that_are_sent(box):
    text = f"# Shop\n\nA shop.\n\n## Small\n{filler(1)}## Large\n### Inner\n{filler(5, name='in')}"
    box.write("CLAUDE.md", text)
    box.write("src/CLAUDE.md", f"## On demand\n{filler(20)}")
    deck = box.deck()
    large, small, loose = (cost.item for cost in deck.agents.costliest(deck.refresh(), "claude"))
    assert (large.title, small.title, loose.text) == ("Large", "Small", "A shop.")


def test_the_curve_comes_even_when_git_is_slower_than_its_usual_limit(box, monkeypatch):
    for count in range(1, 4):
        box.write("CLAUDE.md", filler(count))
        commit(box, "Grow", 10 - count)
    monkeypatch.setattr(repository, "SECONDS", 0)
    found = growth(box)
    assert [step.revision.cause.subject for step in found.steps["claude"]] == ["Grow"] * 3
    assert not found.notices
