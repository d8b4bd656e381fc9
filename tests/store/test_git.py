"""Git's answers are right in any repository, and no repository makes git start a program."""

import os
import shutil
import time

import pytest

from memdeck.store import git, repository
from memdeck.store.commits import log_of
from sandbox import bullets, unix_only

LONG_AGO = 1_000_000_000
RULES = "AGENTS.md"


def commit(box, files):
    """`None` deletes a file."""
    for name, text in files.items():
        if text is None:
            (box.project / name).unlink()
        else:
            box.write(name, text)
    box.git("add", "-A")
    box.git("commit", "-m", "a step", f"--date=@{LONG_AGO}")


def start(box, *options):
    box.git("init", "-b", "main", *options)
    commit(box, {RULES: "- one\n", "src/old.py": "old", ".gitignore": "made/\n"})
    commit(box, {"src/old.py": None})


def by_git(box, *names, since=0):
    paths = [box.project / name for name in names]
    changes = {path: path.stat().st_mtime if path.exists() else None for path in paths}
    return {path.name for path in git.checked_out(changes, since)}


def assert_answers(project):
    assert git.line_times([project / RULES]) == ({project / RULES: [LONG_AGO]}, [])
    assert [gone.path for gone in log_of(project).departures] == ["src/old.py"]
    assert git.ignored(project, ["made/", "made/a.py", "a.py", ":a.py"]) == {"made/", "made/a.py"}
    assert git.would_share(project / "new.md")
    assert not git.would_share(project / "made/new.md")


@unix_only
def test_no_program_that_the_settings_name_is_run(box):
    start(box)
    commit(box, {".gitattributes": "* filter=probe diff=probe\n*.md filter=own\n"})
    box.git("reset", "--hard")
    program = box.write(box.root / "program", f"#!/bin/sh\n: > {box.root}/ran\n")
    program.chmod(0o755)
    box.git("config", "--global", "filter.own.clean", str(program))
    box.git("config", "log.showSignature", "true")
    for name in (
        *("filter.probe.clean", "filter.probe.smudge", "filter.probe.process", "core.fsmonitor"),
        *("diff.probe.textconv", "diff.external", "core.pager", "gpg.program"),
    ):
        box.git("config", name, str(program))
    assert_answers(box.project)
    assert by_git(box, "src/old.py", ".gitattributes") == set()
    with repository.find(box.project).opened() as opened:
        assert "+- one" in opened.run("log", "-p", "-Sone")
        assert opened.run("grep", "--textconv", "one") == f"{RULES}:- one\n"
        assert opened.run("cat-file", "--filters", "HEAD:.gitignore") == "made/\n"
    assert not (box.root / "ran").exists()


@unix_only
def test_a_partial_clone_fetches_nothing_and_says_what_it_lacks(box):
    start(box)
    commit(box, {box.memory: "- first\n"})
    commit(box, {box.memory: "- first\n- two\n"})
    box.git("config", "uploadpack.allowFilter", "true")
    clone = box.root / "clone"
    box.git("clone", "--filter=blob:none", box.project.as_uri(), str(clone))
    before = box.files(clone)
    assert [gone.path for gone in log_of(clone).departures] == ["src/old.py"]
    assert "may be older" in box.run("memory", "--json", cwd=clone).err
    assert box.files(clone) == before


@unix_only
def test_a_git_in_the_project_is_not_the_one_that_runs(box, monkeypatch):
    start(box)
    box.write("git", "#!/bin/sh\nexit 2\n").chmod(0o755)
    monkeypatch.setenv("PATH", f".:{box.path}")
    assert_answers(box.project)


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_answers_hold_in_each_storage_format(box, option):
    if "reftable" in option and "refs" not in box.git("--list-cmds=builtins").split():
        pytest.skip("needs a git with reftable")
    start(box, option)
    assert_answers(box.project)
    box.git("checkout", "HEAD~")
    assert by_git(box, "src/old.py") == {"old.py"}


@pytest.mark.parametrize(
    "command",
    [
        "config blame.ignoreRevsFile missing",
        "config --global blame.ignoreRevsFile missing",
        "config color.ui always",
        "update-index --split-index",
    ],
)
def test_answers_hold_whatever_the_settings(box, command):
    start(box)
    box.git(*command.split())
    assert_answers(box.project)


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="needs root")
def test_answers_hold_in_another_users_repository(box):
    start(box)
    for path in (box.project, *box.project.rglob("*")):
        os.chown(path, 12345, 12345)
    assert_answers(box.project)


def test_answers_hold_in_a_linked_work_tree_and_a_submodule(box):
    start(box)
    box.git("worktree", "add", str(box.root / "linked"))
    assert_answers(box.root / "linked")
    assert git.main_worktree(box.root / "linked") == box.project
    box.git("-c", "protocol.file.allow=always", "submodule", "add", str(box.project), "lib")
    assert_answers(box.project / "lib")
    assert git.main_worktree(box.project / "lib") == box.project / "lib"
    assert git.ignored(box.project, ["lib/made/a", "lib/a", "made/a"]) == {"lib/made/a", "made/a"}


def test_answers_hold_inside_another_repositorys_hook(box, monkeypatch):
    start(box)
    monkeypatch.setenv("GIT_DIR", str(box.root / "other"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(box.root / "other/index"))
    assert_answers(box.project)


@unix_only
def test_a_path_behind_a_link_is_judged_where_it_is(box):
    start(box)
    (box.project / "app").symlink_to("made")
    (box.project / "away").symlink_to(box.home)
    assert git.ignored(box.project, ["app/a", "away/a", "made/b", "c"]) == {"app/a", "made/b"}


def test_every_kind_of_ignore_rule_counts_but_not_for_a_tracked_file(box):
    start(box)
    box.write(".git/info/exclude", f"a.md\n{RULES}\n")
    box.write(box.home / "ignored", "b.md\n")
    box.git("config", "--global", "core.excludesFile", "~/ignored")
    shared = [name for name in ("a.md", "b.md", RULES) if git.would_share(box.project / name)]
    assert shared == [RULES]


def test_a_checkout_accounts_only_for_what_it_left(box):
    start(box)
    box.git("checkout", "-b", "next")
    commit(box, {"added.md": "a", "edited.md": "a", RULES: "- two\n"})
    since = time.time()
    box.git("checkout", "main")
    box.write("edited.md", "by hand")
    (box.project / ".gitignore").unlink()
    names = (RULES, "added.md", "edited.md", ".gitignore")
    assert by_git(box, *names, since=since) == {RULES, "added.md"}
    assert by_git(box, *names, since=time.time() + 1) == set()


def test_a_change_that_was_committed_and_checked_out_again_is_not_gits(box):
    start(box)
    commit(box, {RULES: "- two\n"})
    box.git("checkout", "HEAD~")
    box.git("checkout", "main")
    assert by_git(box, RULES) == set()


def test_a_hard_reset_is_gits(box):
    start(box)
    since = time.time()
    box.write(RULES, "- by hand\n")
    box.git("reset", "--hard")
    assert by_git(box, RULES, since=since) == {RULES}


def test_every_tracked_file_gets_its_age_from_git(box):
    start(box)
    commit(box, {f".memories/repo/{n}.md": bullets(f"fact {n}") for n in range(110)})
    assert {at for times in box.deck().files.ages().values() for at in times} == {LONG_AGO}


def test_a_time_out_is_reported(box, monkeypatch):
    start(box)
    box.write(box.memory, bullets("The entry point is `src/old.py`"))
    with monkeypatch.context() as patch:
        patch.setattr(repository, "SECONDS", 0)
        deck = box.deck()
        deck.files.ages(remember=True)
        assert not deck.check()
        assert git.would_share(box.project / "made/a.md")
    ages, paths = deck.activity.notices()
    assert "may be older" in ages
    assert "were not checked" in paths
    assert "more than 0 seconds" in paths


def test_a_history_past_the_limit_is_reported(box, monkeypatch):
    start(box)
    commit(box, {"a.py": "a", ".gitignore": None})
    box.write(box.memory, bullets("The entry point is `src/old.py`"))
    monkeypatch.setattr("memdeck.base.limits.COMMITS", 1)
    deck = box.deck()
    assert not deck.check()
    assert deck.activity.notices() == [
        "Only the last 1 commits were searched for names that are gone."
    ]


def test_a_move_is_followed_among_hundreds_of_namesakes(box):
    start(box)
    commit(box, {f"old/p{n}/index.ts": "" for n in range(250)})
    shutil.move(box.project / "old", box.project / "new")
    commit(box, {})
    moved = log_of(box.project).departures[1:]
    assert len(moved) == 250
    assert all(file.destination() == file.path.replace("old", "new") for file in moved)
