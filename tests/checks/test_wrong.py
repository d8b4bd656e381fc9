import json

import pytest

from commits import commit, stale
from fake_model import FakeAgent, FakeModel, FakeServer, Reply
from mcp_client import connected
from memdeck import Deck, MemdeckError
from sandbox import WINDOWS, bullets, one, secret
from screen import opened

PORT = "The server listens on port 8000, not 18000"
LOADER = "Call `load_cart` from `src/cart.py` first"
SERVER = "import os\r\n\r\nPORT  =  9000\r\ndef load_cart_items():\r\n    return []\r\n"


@pytest.fixture(autouse=True)
def project(box):
    box.write("CLAUDE.md", bullets(PORT, LOADER))
    box.write("src/server.py", SERVER)
    box.write("package.json", '{"scripts": {"lint": "ruff"}}')
    box.write("CHANGELOG.md", "load_cart is gone\n")
    box.write(".gitignore", "dist/\n")
    box.git("init")
    box.git("add", ".")


def proof(kind, path="", text="", number=0):
    return {"kind": kind, "path": path, "text": text, "number": number}


QUOTE = proof("quote", "src/server.py", "PORT = 9000", 1)


def finding(box, text=PORT, old="8000", new="9000", evidence=(QUOTE,), **more):
    named = {"id": one(box.deck(), text).id, "old": old, "new": new}
    return named | {"why": f"{old} has changed.", "evidence": list(evidence)} | more


def answer(*findings, lookups=()):
    return json.dumps({"findings": findings, "lookups": lookups})


def read(path, first=1, last=20):
    return {"kind": "read", "path": path, "first": first, "last": last}


def search(text, path=""):
    return {"kind": "search", "text": text, "path": path}


def wrong(deck):
    return [problem for problem in deck.check() if problem.kind == "wrong"]


def ask(box, *answers, more=""):
    """Run the check in this process. Return the requests and the notices."""
    for earlier in box.root.glob("model/request-*"):
        earlier.unlink()
    model = FakeModel(box, *answers, more=more)
    deck = box.deck()
    notices = deck.model.check(deck.model.prepare_check())
    return model.requests, notices


def test_the_model_looks_things_up_and_its_correction_is_written_and_undone(box):
    lookups = [search("port"), read("src/server.py", 4, 5), {"kind": "list", "path": "src"}]
    model = FakeModel(box, answer(lookups=lookups), answer(finding(box)))
    dry = box.json("check", "--model", "--dry-run")
    assert (model.requests, dry["most_tokens"]) == ([], 24_000)

    (problem,) = (p for p in box.json("check", "--model")["problems"] if p["kind"] == "wrong")
    first, second = model.requests
    assert first == dry["requests"][0]["text"]
    for part in (PORT, "src/: server.py", '"lint": "ruff"', "\nsrc/cart.py\nload_cart\n"):
        assert part in first
    for part in ("3: PORT  =  9000", "5: return []", "src/server.py (5 lines)"):
        assert (part in first, part in second) == (False, True)
    assert problem["evidence"] == [PORT, "src/server.py:3: PORT = 9000"]

    box.run("check", "--fix", problem["id"], "--yes")
    assert one(box.deck(), "The server listens on port 9000, not 18000")
    assert wrong(box.deck()) == []
    box.deck().undo()
    assert [each.id for each in wrong(box.deck())] == [problem["id"]]


def test_the_findings_about_one_entry_are_one_problem_with_one_fix(box):
    renamed = [proof("no_text", text="load_cart")]
    moved = [proof("no_file", "src/cart.py"), proof("files", "src/*.py", number=1)]
    ask(
        box,
        answer(
            finding(box, LOADER, "load_cart", "load_cart_items", renamed),
            finding(box, LOADER, "cart.py", "server.py", moved),
            finding(box, forget=True),
        ),
    )
    deck = box.deck()
    by_text = {problem.entries[0].text: problem for problem in wrong(deck)}
    assert by_text[PORT].fixes[0].label == "Archive it"
    deck.commit(deck.plan_fix(by_text[LOADER]))
    assert one(deck, "Call `load_cart_items` from `src/server.py` first")


def test_a_finding_that_cannot_be_verified_is_dropped_and_the_model_is_told_why(box):
    text = "Run `dist/app.js`, `notes.txt` and `src/server.py`, which has PORT"
    box.append(box.project / "CLAUDE.md", bullets(text))
    box.write("notes.txt", "PORT = 9000")
    false_proofs = [
        proof("quote", "src/server.py", "PORT = 9001", 3),
        proof("quote", "notes.txt", "PORT = 9000", 1),
        proof("quote", "CLAUDE.md", "port 8000", 1),
        proof("no_text", text="PORT"),
        proof("no_text", text="never_mentioned"),
        proof("no_text", "nowhere", "PORT"),
        proof("no_file", "src/server.py"),
        proof("no_file", "server.py"),
        proof("no_file", "\ud800/server.py"),
        proof("no_file", "notes.txt"),
        proof("no_file", "dist/app.js"),
        proof("lines", "src/server.py", number=6),
        proof("matches", text="PORT", number=2),
        proof(["quote"], number="1"),
    ]
    good, other = finding(box), finding(box, text, "Run", "Start")
    findings = [
        *(other | {"evidence": [QUOTE, each]} for each in false_proofs),
        *(good | change for change in ({"id": "0"}, {"old": "800"}, {"evidence": []})),
        *(good | {"new": new} for new in ("8000", 9000, secret("github"), "9000\x1b[2J")),
        7,
    ]
    (_first, second), notices = ask(box, answer(*findings), answer(), more="request_tokens = 9000")
    assert wrong(box.deck()) == []
    assert notices == [f"Findings dropped, as they could not be verified: {len(findings)}."]
    assert "the count of lines in src/server.py is 5" in second


@pytest.mark.skipif(WINDOWS, reason="needs links")
def test_nothing_is_read_outside_the_tracked_files(box):
    outside = box.write(box.root / "elsewhere/config.py", "hidden words")
    box.write("untracked.py", "hidden words")
    box.write(".env", "WORDS=hidden words")
    box.write("swapped/config.py", "")
    (box.project / "link.py").symlink_to(outside)
    (box.project / "inner.py").symlink_to("untracked.py")
    box.git("add", ".env", "swapped", "link.py", "inner.py")
    (box.project / "swapped").rename(box.root / "former")
    (box.project / "swapped").symlink_to(outside.parent)
    paths = [str(outside), "../elsewhere/config.py", ".git/config", "untracked.py", ".env"]
    reads = [read(path) for path in (*paths, "link.py", "inner.py", "swapped/config.py")]
    lookups = [*reads, search("den wor", ".."), search("den wor")]
    requests, notices = ask(box, answer(finding(box), lookups=lookups), answer())
    assert "hidden words" not in "".join(requests)
    assert "Lines that match: 0." in requests[1]
    assert notices == ["Look-ups refused, as outside the tracked files or too large: 9."]
    assert len(wrong(box.deck())) == 1


@pytest.mark.parametrize("padding", [0, 3000])
def test_secrets_are_masked_and_no_search_confirms_a_guess(box, padding):
    key, password = secret("github"), secret("password")
    code = f'TOKEN = "{key}"\n# mysql -u root -p{password}\n'
    box.write("src/keys.py", code + "pass\n" * padding)
    box.append(box.project / "CLAUDE.md", bullets(f"The token is {key}"))
    box.git("add", ".")
    lookups = [read("src/keys.py"), search("TOKEN"), search(key[6:14])]
    (first, second), _notices = ask(box, answer(lookups=lookups), answer())
    assert key not in first + second
    assert password not in second
    assert (second.count('1: TOKEN = "••••••"'), second.count("Lines that match: 0.")) == (2, 1)


def test_huge_look_ups_and_endless_rounds_are_refused_and_the_findings_stay(box):
    box.write("long.txt", "a line of words\n" * 5000)
    box.write("huge.txt", "x" * 2_000_000)
    box.git("add", ".")
    lookups = [read("long.txt", 1, 5000), read("huge.txt"), *[read("long.txt", 1, 200)] * 500]
    requests, notices = ask(box, answer(finding(box), lookups=lookups))
    assert len(requests) == 4
    for refusal in ("read at most 200 of its 5000", "larger than 1 MiB", "for lack of room"):
        assert refusal in requests[1]
    assert max(map(box.deck().tokenizer.count, requests)) <= 6000
    assert "stopped after 4 rounds" in notices[-1]
    assert len(wrong(box.deck())) == 1


@pytest.mark.parametrize("tokens", [2000, 3200, 24_000])
def test_a_large_project_is_split_over_requests_that_keep_to_their_size(box, tokens):
    entries = [
        *(f"Rule {n} has several words in it" for n in range(400)),
        "很长的一条规则，" * 2500,
    ]
    box.write("CLAUDE.md", bullets(*entries))
    for number in range(300):
        box.write(f"src/part_{number}/module_{number}.py", "")
    box.git("add", ".")
    FakeModel(box, answer(), more=f"request_tokens = {tokens}")
    deck = box.deck()
    consultation = deck.model.prepare_check()
    texts = [batch.request.text for batch in consultation.batches]
    assert max(map(deck.tokenizer.count, texts)) <= tokens
    assert [e.text for batch in consultation.batches for e in batch.items] == entries[:-1]
    assert "1 entry is too long" in consultation.notices[0]


def test_a_failure_keeps_what_was_found_and_only_a_finished_run_withdraws_it(box):
    with pytest.raises(MemdeckError, match=r"found so far is kept.*out of credit"):
        ask(box, answer(finding(box), lookups=[search("port")]), "fail")
    ask(box, answer(lookups=[search("port")]))
    assert len(wrong(box.deck())) == 1
    ask(box, answer())
    assert wrong(box.deck()) == []


def test_a_finding_follows_a_moved_project_and_a_purge_erases_it(box):
    ask(box, answer(finding(box)))
    moved = box.root / "store"
    box.project.rename(moved)
    box.run("attach", "--yes", cwd=moved)
    (problem,) = wrong(Deck(moved))
    assert b"8000 has changed" in box.state.read_bytes()
    box.run("forget", "--id", problem.entries[0].id, "--purge", "--yes", cwd=moved)
    assert b"8000 has changed" not in box.state.read_bytes()


def test_nothing_is_kept_about_an_entry_that_went_while_the_model_was_asked(box):
    FakeModel(box, answer(finding(box)))
    deck = box.deck()
    consultation = deck.model.prepare_check()
    box.write("CLAUDE.md", bullets(LOADER))
    deck.model.check(consultation)
    assert PORT.encode() not in box.state.read_bytes()


def test_only_what_is_about_this_project_is_sent(box):
    box.write(box.globals, bullets("I like short answers"))
    box.write(box.memory, bullets("Money is in cents"))
    box.write(box.repo / "payments.md", bullets("Refunds take a day"))
    FakeModel(box, answer())
    usual, wider = (box.run("check", "--model", "--dry-run", *f).out for f in ([], ["--topics"]))
    assert ("Money is in cents" in usual, "Refunds" in usual) == (True, False)
    assert ("Refunds" in wider, "short answers" in wider) == (True, False)


def test_a_project_without_git_gets_a_clear_refusal(box):
    model = FakeModel(box, answer())
    (box.project / ".git").rename(box.root / "git")
    assert "only the files that git tracks" in box.run("check", "--model", code=1).err
    assert model.requests == []


def test_a_server_is_asked_round_by_round(box):
    answers = (answer(lookups=[search("port")]), answer(finding(box)))
    choices = ({"message": {"content": text}, "finish_reason": "stop"} for text in answers)
    with FakeServer(*(Reply({"choices": [choice]}) for choice in choices)) as server:
        box.settings(f'[model]\nurl = "{server.url}"\nname = "small"\n')
        assert "≠ src/server.py:3: PORT = 9000" in box.run("check", "--model").out
    assert "3: PORT  =  9000" in server.bodies[1]["messages"][-1]["content"]


@pytest.mark.skipif(WINDOWS, reason="runs a script as a program")
def test_an_agent_is_asked_too(box):
    FakeAgent(box, "codex", answer(finding(box)))
    assert "8000 has changed" in box.run("check", "--model").out


async def test_the_screen_says_what_goes_to_whom_before_it_sends_and_then_offers_the_fix(box):
    model = FakeModel(box, answer(finding(box), lookups=[search("port")]), "fail")
    async with opened(box.deck()) as screen:
        await screen.press("c", "M")
        for word in ("excerpts", "24,000"):
            assert word in screen.text
        await screen.press("enter", "escape")
        assert model.requests == []
        await screen.press("M", "y")
        assert "out of credit" in screen.text
        await screen.sees("8000 has changed")
        await screen.press("g")
        assert "src/server.py:3: PORT = 9000" in screen.text
        await screen.press("f", "y")
    assert one(box.deck(), "The server listens on port 9000, not 18000")


async def test_the_cursor_goes_to_the_first_finding(box):
    box.append(box.project / "CLAUDE.md", bullets(f"The token is {secret('github')}"))
    FakeModel(box, answer(finding(box)))
    async with opened(box.deck()) as screen:
        await screen.press("c", "G", "M", "y")
        assert "the code contradicts: 1." in screen.text
        assert "src/server.py:3: PORT = 9000" in screen.text


async def test_a_prompt_has_the_chats_own_model_do_the_job_while_the_screen_is_open(box):
    box.write(box.claude / "memory/MEMORY.md", bullets("A private note of another agent"))
    async with opened(box.deck()) as screen, connected(box, "atomcode") as (client, call):
        await screen.press("c")
        (message,) = (await client.get_prompt("check")).messages
        assert "`check` tool" in message.content.text
        page = await call("check")
        assert (PORT in page["entries"], "private note" in page["entries"]) == (True, False)
        assert "The pages are 1 to 1" in await call("check", page=2)
        unproved = finding(box, LOADER, "first", "last", [proof("no_file", "src/server.py")])
        dropped, kept = (await call("check", findings=[unproved, finding(box)]))["findings"]
        assert (dropped[:7], kept[:4]) == ("Dropped", "Kept")
        await call("check", findings=[finding(box, old="18000", new="19000")])
        await screen.sees("8000 has changed")
    assert wrong(box.deck())[0].matched == ("8000", "18000")
    assert (box.project / "CLAUDE.md").read_text() == bullets(PORT, LOADER)


def test_a_secret_in_a_models_reason_is_not_kept(box):
    key = secret("github")
    ask(box, answer(finding(box, why=f"It is 9000 now, and the key is {key}")))
    (problem,) = wrong(box.deck())
    assert "9000 now" in problem.message
    assert key not in problem.message


def test_what_a_model_has_corrected_is_not_also_stale(box):
    commit(box, {"src/cart.py": "a", "CLAUDE.md": bullets(LOADER, "See `src/cart.py` for tax")})
    commit(box, {"src/cart.py": None})
    assert sum(len(problem.entries) for problem in stale(box)) == 2
    gone = [proof("no_file", "src/cart.py")]
    ask(box, answer(finding(box, LOADER, "src/cart.py", "src/server.py", gone)))
    named = [(p.kind, entry.text) for p in box.deck().check() for entry in p.entries]
    assert named == [("wrong", LOADER), ("stale", "See `src/cart.py` for tax")]


def test_a_linked_page_is_sent_too(box):
    box.write("CLAUDE.md", "Read [the server](docs/agents/server.md) first.\n")
    box.write("docs/agents/server.md", bullets(PORT))
    (request,), _notices = ask(box, answer())
    named = request.partition(f"] {PORT}")[0].rpartition("[")[2]
    found = {"id": named, "old": "8000", "new": "9000", "why": "Moved.", "evidence": [QUOTE]}
    ask(box, answer(found))
    assert [problem.source.name for problem in wrong(box.deck())] == ["docs/agents/server.md"]
