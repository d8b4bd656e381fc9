import json
import os
import resource
import sys

import pytest

from memdeck import MemdeckError
from memdeck.base import limits
from sandbox import STRESS, jsonl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps a process's address space")


def capped(mib=512):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (mib << 20, mib << 20))}


def huge(path):
    with path.open("wb") as file:
        file.truncate(1 << 32)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (huge, "larger than 8 MiB"),
        (lambda path: path.write_bytes(b"- a\n" * 2_000_000), "more than 200,000 lines"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to(path.name), "symbolic links"),
        (lambda path: path.symlink_to("/dev/zero"), "outside the project"),
        (lambda path: path.write_bytes(bytes(range(256)) * 100), "not a text file"),
        (lambda path: path.mkdir(), "not a regular file"),
    ],
)
def test_a_hostile_file_is_refused_and_the_others_still_work(box, make, cause):
    box.write(box.globals, "- fine\n")
    box.memory.parent.mkdir()
    make(box.memory)
    listing = box.run("memory", **capped()).out
    assert cause in listing
    assert "fine" in listing
    assert cause in box.run("remember", "x", code=1, **capped()).err
    assert cause in box.run("check", code=1, **capped()).out
    box.run("remember", "--global", "more", **capped())


def test_many_large_files_stay_under_the_cap(box):
    for number in range(30):
        box.write(box.repo / f"{number}.md", b"- a\n" * 190_000)
    box.write(box.globals, "- fine\n")
    result = box.run("prompt", **capped())
    assert "fine" in result.out
    assert "limit" in result.err


def test_a_file_at_the_limit_can_be_edited_but_not_grown(box):
    line = b"- " + b"x" * 1021 + b"\n"
    box.write(box.memory, b"- needle".ljust(1023) + b"\n" + line * (limits.FILE_BYTES // 1024 - 1))
    assert "limit" in box.run("remember", "more", code=1, **capped()).err
    box.run("forget", "needle", **capped())
    assert box.memory.stat().st_size == limits.FILE_BYTES - 1024


def test_too_many_files_are_reported(box):
    for number in range(limits.FILES_PER_FOLDER + 1):
        box.write(box.repo / f"{number}.md", "- a\n")
    result = box.run("memory", "--json", **capped())
    assert len(json.loads(result.out)["entries"]) == limits.FILES_PER_FOLDER
    assert "newest 2,000 files" in result.err


def test_too_long_an_entry_is_refused(box):
    with pytest.raises(MemdeckError, match="16,000"):
        box.deck().remember("x" * (limits.ENTRY_CHARS + 1))
    assert "16,000" in box.run("remember", "-", stdin="长" * 100_000, code=1).err
    padded = "start" + " " * 200_000 + "end"
    assert "16,000" in box.run("remember", "-", stdin=padded, code=1).err


@pytest.mark.parametrize(
    ("agent", "text", "notice"),
    [
        ("qwen", "word " * 60_001 + "\n\n@a.md\n", "first 300,000 characters"),
        ("claude", "`x` " * 75_001 + "\n\n@a.md\n", "first 300,000 characters"),
        ("claude", f"---\nnote: {'x' * 20_000}\n---\n- A rule\n", "up to 20,000 characters"),
        ("qwen", "@a.md\n" * 600, "repeat too often"),
        ("qwen", "".join(f"@r{n}.md\n" for n in range(201)), "only 200 imports"),
        ("claude", "".join(f"@r{n}.md\n" for n in range(201)), "only 200 imports"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_parsed_or_not_followed_is_reported(box, agent, text, notice):
    box.write(f"{agent.upper()}.md", text)
    for name in ("a", *(f"r{n}" for n in range(201))):
        box.write(f"{name}.md", f"- Rule {name}\n")
    assert notice in box.run("budget").err
    assert any(notice in problem.message for problem in box.deck().check())


def test_every_known_project_is_listed(box):
    paths = [box.root / f"p{number}" for number in range(600)]
    box.write(box.home / ".claude.json", json.dumps({"projects": {str(p): {} for p in paths}}))
    assert set(paths) <= set(box.deck().projects.known())


def test_a_long_transcript_streams_in_flat_memory(box):
    """The cap is smaller than the transcript, and so is one of its rows."""
    chunk = jsonl(
        {"type": "assistant", "message": "x" * 50_000},
        {"type": "user", "message": {"content": "go on"}},
    ).encode()
    last = jsonl({"type": "user", "message": {"content": "以后都用中文回复"}}).encode()
    with open("chat.jsonl", "wb") as chat:
        chat.writelines([chunk] * (10_000 if STRESS else 200))
        chat.seek(150 << 20, os.SEEK_CUR)
        chat.write(b"\n" + last)
    result = box.json("extract", "--transcript", "chat.jsonl", "--force", **capped(128))
    assert (len(result["proposals"]), result["skipped"]) == (1, 1)
    os.unlink("chat.jsonl")
