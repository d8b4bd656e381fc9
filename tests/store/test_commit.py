import stat
import threading
from hashlib import sha256

import pytest

from memdeck import Add, ConflictError, EncodingError, Finding, MemdeckError, Remove, SecretError
from memdeck.api.deck import deck_for
from memdeck.lifecycle.sessions import Caller
from memdeck.store import reading
from memdeck.store.plan import Convert
from sandbox import bullets, filler, metadata, one, secret, texts, unix_only

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gb18030"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encoding_bom_and_line_ends_are_kept(box, encoding, newline):
    def saved(*items):
        return ("# 标题\n" + bullets(*items)).replace("\n", newline).encode(encoding)

    box.write(box.memory, saved("中文回复", "keep"))
    deck = box.deck()
    deck.edit(one(deck, "中文回复"), "英文回复")
    deck.remember("新条目")
    assert box.memory.read_bytes() == saved("英文回复", "keep", "新条目")


def test_one_foreign_line_does_not_garble_the_rest(box):
    raw = "- 中文回复\n".encode() + "- 先跑测试\n".encode("gbk")
    box.write(box.memory, raw)
    deck = box.deck()
    deck.remember("more")
    assert box.memory.read_bytes() == raw + b"- more\n"
    deck.commit(deck.plan("convert", [Convert(deck.target("project"))]))
    assert box.memory.read_text("utf-8") == bullets("中文回复", "先跑测试", "more")


def test_text_that_the_encoding_cannot_hold_is_refused(box):
    box.write(box.memory, "- café au lait\n".encode("cp1252"))
    with pytest.raises(EncodingError, match="cp1252"):
        box.deck().remember("中文")
    assert "memdeck convert" in box.run("remember", "中文", code=1).err
    box.run("convert", "project")
    box.run("remember", "中文")
    assert box.memory.read_text("utf-8") == bullets("café au lait", "中文")


@unix_only
def test_mode_and_link_are_kept(box):
    real = box.write(box.home / "dotfiles/memory.md", "- a\n")
    real.chmod(0o640)
    box.globals.parent.mkdir()
    box.globals.symlink_to(real)
    box.deck().remember("b", scope="global")
    assert box.globals.is_symlink()
    assert (real.read_text("utf-8"), stat.S_IMODE(real.stat().st_mode)) == ("- a\n- b\n", 0o640)
    assert (real.parent / ".memory-locks/memory.md.lock").exists()


def test_looking_and_refusals_write_nothing(box):
    deck = box.deck()
    deck.check()
    deck.remember("rehearsed", dry_run=True)
    with pytest.raises(MemdeckError):
        deck.remember("  ")
    assert box.files() == {}
    assert list(box.project.iterdir()) == []


def test_a_refresh_reads_only_the_file_that_changed(box, monkeypatch):
    for name in "abc":
        box.write(box.repo / f"{name}.md", "- x\n")
    deck, opened = box.deck(), []
    deck.refresh()
    monkeypatch.setattr(reading, "open_plain", lambda path: opened.append(path) or path.open("rb"))
    box.append(box.repo / "b.md", "- y\n")
    assert len(deck.entries()) == 4
    assert opened == [box.repo / "b.md"]


def test_ids_survive_other_edits_and_tell_repeats_apart(box):
    box.write(box.memory, bullets("a", "same", "same"))
    box.write(box.globals, bullets("same"))
    deck = box.deck()
    before = [entry.id for entry in deck.entries() if entry.text == "same"]
    deck.forget([one(deck, "a")])
    assert [entry.id for entry in deck.entries()] == before
    assert len(set(before)) == 3


def test_undo_and_redo_give_exact_bytes_after_a_restart(box):
    original = b"# T\r\n\r\n- a\r\n\r\nprose\n- b"
    box.write(box.memory, original)
    deck = box.deck()
    deck.remember("c")
    deck.move(one(deck, "a"), "global")
    changed = box.memory.read_bytes()
    box.deck().undo()
    box.deck().undo()
    assert (box.memory.read_bytes(), box.globals.exists()) == (original, False)
    box.deck().redo()
    box.deck().redo()
    assert (box.memory.read_bytes(), box.globals.read_text("utf-8")) == (changed, "- a\n")


def test_undo_keeps_other_writers_lines_and_puts_an_entry_back_in_its_place(box):
    box.write(box.memory, "# A\n- a\n\n# B\n- b\n")
    deck = box.deck()
    deck.forget([one(deck, "a")])
    box.write(box.memory, "- top\n" + box.memory.read_text("utf-8") + "- end\n")
    deck.undo()
    assert box.memory.read_text("utf-8") == "- top\n# A\n- a\n\n# B\n- b\n- end\n"


def test_undo_steps_over_a_change_that_another_writer_rewrote(box):
    deck = box.deck()
    deck.remember("first")
    deck.remember("second")
    box.write(box.memory, bullets("first", "second, improved"))
    with pytest.raises(ConflictError, match="Try again"):
        deck.undo()
    deck.undo()
    assert box.memory.read_text("utf-8") == bullets("second, improved")


def test_a_new_change_ends_redo(box):
    deck = box.deck()
    deck.remember("a")
    deck.undo()
    deck.remember("b")
    with pytest.raises(MemdeckError, match="Nothing to redo"):
        deck.redo()


def test_history_belongs_to_one_project(box):
    box.run("remember", "--global", "mine")
    assert "Nothing to undo" in box.run("undo", cwd=box.root, code=1).err


@pytest.mark.parametrize("kind", ["github", "openai", "aws", "slack", "jwt"])
def test_a_known_key_is_refused_even_with_the_override(box, kind):
    deck = box.deck()
    with pytest.raises(SecretError) as refusal:
        deck.commit(
            deck.plan("add", [Add(deck.target("repo"), f"use {secret(kind)}")]), allow_secret=True
        )
    assert secret(kind) not in str(refusal.value)
    assert box.files() == {}


def test_an_entry_that_already_holds_a_secret_can_be_edited_and_restored_but_not_spread(box):
    text = f"the staging password is {secret('password')}"
    box.write(box.memory, bullets(text))
    deck = box.deck()
    deck.edit(one(deck, text), f"{text} for now")
    with pytest.raises(SecretError):
        deck.move(deck.entries()[0], "repo")
    deck.forget(deck.entries())
    deck.undo()
    assert texts(deck.entries()) == [f"{text} for now"]


def test_purge_leaves_no_trace_and_spares_the_rest_of_history(box):
    password = secret("password")
    box.write(box.memory, bullets("keep", f"db password is {password}", "innocent"))
    deck = box.deck()
    deck.forget(deck.entries()[1:])
    deck.remember(f"the password is {password}", allow_secret=True)
    assert password.encode() in box.state.read_bytes()
    deck.forget(deck.find(password), purge=True)
    assert not any(password.encode() in raw for raw in box.files().values())
    deck.undo()
    assert box.memory.read_text("utf-8") == bullets("keep", "innocent")


def test_moving_private_text_into_a_file_that_git_tracks_warns(box):
    box.git("init")
    box.write(box.globals, "- private\n")
    deck = box.deck()
    assert "git tracks" in deck.move(one(deck, "private"), "project", dry_run=True).warnings[0]
    assert deck.move(one(deck, "private"), "local", dry_run=True).warnings == []


def test_purging_never_leaves_half_an_edit_or_takes_a_common_word_with_it(box):
    box.write(box.memory, bullets("The queue is in postgres", "Use tabs in Makefiles", "Use tabs"))
    box.write(box.globals, bullets("postgres://app:" + "postgres@db.example/app"))
    deck = box.deck()
    deck.edit(one(deck, "The queue is in postgres"), "The queue is in Redis")
    deck.edit(one(deck, "Use tabs in Makefiles"), "Makefiles need hard indents")
    deck.forget([one(deck, "Use tabs"), deck.entries()[0]], purge=True)
    deck.undo()
    assert texts(deck.entries()) == ["The queue is in postgres", "Makefiles need hard indents"]


def test_undo_never_makes_atomcode_discard_the_file(box):
    box.write(box.memory, bullets("x" + metadata(id="legacy-" + sha256(b"x").hexdigest())))
    deck = box.deck()
    deck.forget(deck.entries())
    box.append(box.memory, "- x\n")
    with pytest.raises(ConflictError):
        deck.undo()
    assert box.memory.read_text("utf-8") == "- x\n"


def test_a_change_is_reverted_only_once(box):
    box.write(box.memory, "- a\n")
    box.run("forget", "a")
    box.run("revert", 1)
    box.run("revert", 1, code=1)
    assert box.memory.read_text("utf-8") == "- a\n"


def test_undo_steps_over_a_change_made_in_another_tree(box):
    box.run("remember", "a")
    # A file that the change had created could be taken away whole, from any tree.
    box.write(box.root / "repo/general-notes.md", "- there before\n")
    box.run("--memories", box.root, "remember", "--agent", "memories", "b")
    box.run("undo", code=1)
    box.run("undo")
    assert not box.memory.exists()


def test_a_move_keeps_an_entry_that_differs_only_in_case(box):
    box.write(box.memory, "- grep -L\n")
    box.write(box.globals, "- grep -l\n")
    deck = box.deck()
    deck.move(one(deck, "grep -L"), "global")
    assert box.globals.read_text("utf-8") == bullets("grep -l", "grep -L")


def test_a_line_break_does_not_hide_a_password(box):
    with pytest.raises(SecretError):
        box.deck().remember(f"my db password is\n{secret('password')}", agent="memories")


def test_editing_what_is_already_left_out_pushes_nothing_out(box):
    box.write(box.memory, filler(33))
    deck = box.deck()
    entry = deck.entries()[0]
    assert deck.edit(entry, entry.text + "!").pushed_out == []


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("whole_file", [False, True])
def test_undo_restores_the_encoding_and_the_mode(box, encoding, whole_file):
    before = bullets("use pnpm", "总是用中文回答").encode(encoding)
    file = box.write(box.repo / "a.md", before)
    file.chmod(0o640)
    mode = file.stat().st_mode
    box.run("forget", *(["--file", file] if whole_file else ["--all", "中文"]))
    box.deck().undo()
    assert (file.read_bytes(), file.stat().st_mode) == (before, mode)


@pytest.mark.parametrize("since", ["", "- four\n"])
@pytest.mark.parametrize("change", ["forget", "edit", "move"])
def test_undo_adds_no_twin_of_what_is_back_already(box, change, since):
    original = bullets("one", "two", "three")
    box.write(box.memory, original)
    deck = box.deck()
    deck.remember("earlier", scope="local")
    entry = one(deck, "two")
    arguments = {"forget": [[entry]], "edit": [entry, "2"], "move": [entry, "global"]}
    getattr(deck, change)(*arguments[change])
    box.write(box.memory, original + since)
    deck.undo()
    assert (box.memory.read_text("utf-8"), box.globals.exists()) == (original + since, False)
    deck.undo()
    assert not box.local.exists()


def test_undo_does_bring_back_one_of_two_identical_lines(box):
    box.write(box.memory, bullets("same", "other", "same"))
    deck = box.deck()
    deck.forget(deck.entries()[:1])
    box.append(box.memory, "- outside\n")
    deck.undo()
    assert box.memory.read_text("utf-8") == bullets("same", "other", "same", "outside")


@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_forgotten_lines_id_passes_to_none_of_its_twins(box, position):
    box.write(box.memory, bullets("same", "same", "same"))
    deck = box.deck()
    before = deck.entries()
    deck.forget([before[position]])
    assert not {entry.id for entry in before} & {entry.id for entry in deck.entries()}
    with pytest.raises(ConflictError):
        deck.forget([before[position]])


def test_a_preview_pairs_entries_by_intent_and_not_by_count(box):
    box.write(box.memory, filler(45))
    deck = box.deck("4")
    last = deck.entries()[-1]
    plan = deck.plan("review", [Remove(last), Add(last.source, "a correction")])
    assert [shift.entry.text for shift in deck.preview(plan).pushed_out] == ["a correction"]
    deck.edit(last, "reworded")
    assert deck.undo().pushed_out == []


@pytest.mark.parametrize(
    "plan",
    [
        lambda deck: deck.plan_accept(deck.proposals()),
        lambda deck: deck.plans.forget(deck.entries(), purge=True),
    ],
)
def test_only_a_person_approves_purges_or_overrides(box, plan):
    box.write(box.memory, "- a\n")
    box.deck().extract(findings=[Finding("pattern", "Use cents")], force=True)
    before, agent = box.files(), deck_for(box.deck()._workspace, Caller("claude", "claude"))
    with pytest.raises(MemdeckError, match="Only a person"):
        agent.commit(plan(agent))
    with pytest.raises(MemdeckError, match="Only a person"):
        agent.remember(f"the password is {secret('password')}", allow_secret=True)
    assert box.files() == before


CONFLICT = "- first\n<<<<<<< HEAD\n- ours\n||||||| base\n- old\n=======\ntheirs\n>>>>>>> topic\n"


def test_merge_markers_outlive_every_entry_around_them(box):
    file = box.write(box.repo / "a.md", CONFLICT)
    deck = box.deck()
    assert texts(deck.entries()) == ["first", "ours", "old", "theirs"]
    deck.forget(deck.entries())
    assert file.read_text("utf-8") == "<<<<<<< HEAD\n||||||| base\n=======\n>>>>>>> topic\n"


def test_an_entry_that_holds_a_merge_marker_is_not_removed(box):
    box.write(box.hermes, "a\n§\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> topic")
    deck = box.deck()
    with pytest.raises(MemdeckError, match="Finish the merge"):
        deck.forget(deck.entries()[1:])


@pytest.mark.parametrize(
    ("choice", "kept"), [(0, "- ours\ntheirs\n"), (1, "- ours\n"), (2, "theirs\n")]
)
def test_a_merge_conflict_is_reported_and_its_first_fix_keeps_both_sides(box, choice, kept):
    file = box.write(box.repo / "a.md", CONFLICT)
    box.write(box.repo / "example.md", f"Title\n=======\n\n```\n{CONFLICT}```\n")
    deck = box.deck()
    (problem,) = (problem for problem in deck.check() if problem.kind == "merge_conflict")
    deck.commit(deck.plan_fix(problem, choice))
    assert file.read_text("utf-8") == f"- first\n{kept}"


def test_every_way_of_adding_respects_the_line_limit(box):
    full = box.write(box.repo / "general-notes.md", filler(499, 12))
    box.write(box.memory, bullets("moved", "copied"))
    deck = box.deck()
    deck.commit(deck.plan("add", [Add(deck.target("repo"), text) for text in ("last", "planned")]))
    deck.move(one(deck, "moved"), "repo")
    deck.move(one(deck, "copied"), "repo:general", copy=True)
    deck.remember("remembered", agent="memories")
    assert deck.remember("last", agent="memories").added == []
    assert full.read_text("utf-8").count("\n") == 500
    second = box.repo / "general-notes-part2.md"
    assert second.read_text("utf-8") == bullets("planned", "moved", "copied", "remembered")


def test_a_write_waits_for_a_reader_that_blocks_it(box):
    """Only Windows refuses to replace an open file."""
    with box.write(box.memory, "- a\n").open("rb") as reader:
        threading.Timer(0.5, reader.close).start()
        box.deck().remember("b")
    assert box.memory.read_bytes() == b"- a\n- b\n"
