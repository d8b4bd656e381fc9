"""What must hold for every agent, and for one that only the tests know."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import memdeck
import toy
from chats import RULES
from memdeck import Add, Deck, Edit, MemdeckError, Move, Remove
from memdeck.agents import registry
from memdeck.connect import wiring
from memdeck.store import locks
from sandbox import bullets, filler, jsonl, one

AGENTS = [*registry.REGISTRY, "toy"]
WITH_TOY = {"PYTHONPATH": os.pathsep.join([str(Path(toy.__file__).parents[1]), *sys.path])}
WATCHED_DEMO = """
import os, sys
from memdeck import Deck
from memdeck.agents.registry import REGISTRY, variables
from memdeck.demo import sample
from toy import ROW
REGISTRY["toy"] = ROW
os.environ.update({name: os.path.join(sys.argv[1], name) for name in variables()})

def audit(event, arguments):
    if event in ("open", "os.scandir", "sqlite3.connect") and sys.argv[1] in str(arguments[0]):
        print(arguments[0])

sys.addaudithook(audit)
with sample() as project:
    deck = Deck(project)
    deck.check(), deck.chats.recent(), [deck.prompt(name) for name in REGISTRY]
"""


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(registry.REGISTRY, "toy", toy.ROW)


def run_toy(box, *arguments, stdin=""):
    command = [sys.executable, "-m", "toy", *arguments]
    options = {"env": box.env | WITH_TOY, "capture_output": True, "text": True, "check": True}
    return subprocess.run(command, input=stdin, **options).stdout


def install(box, agent):
    for trace in registry.REGISTRY[agent].traces[:1]:
        (box.home / trace.removeprefix("~/")).mkdir(parents=True)


def figures(view):
    meters = {m.key: (m.used, m.limit, m.left_out, m.text) for m in view.meters if m.used}
    return meters | {name: load.full for name, load in view.loads.items() if not load.meters}


def memory_files(box):
    return {p: raw for p, raw in box.files().items() if p.suffix == ".md"}


@pytest.mark.parametrize("agent", AGENTS)
def test_previewed_meters_are_the_committed_ones_and_undo_restores_the_bytes(box, agent):
    box.write("AGENTS.md", bullets("shared rule", "another rule"))
    box.write(box.home / ".toy/memory.md", "- the toy is in use\n")
    box.write("extra.md", filler(50, 12))
    install(box, agent)
    deck, before = box.deck(), memory_files(box)
    targets = dict.fromkeys(deck.agents.get(agent).targets.values())
    others = (target for target in targets if target.name != "AGENTS.md")
    first = next(others, None) or deck.target("CLAUDE.md")
    steps = [
        lambda: [
            Add(target, f"事实 {n} for {target.path.stem}") for target in targets for n in range(3)
        ],
        lambda: [Edit(deck.find("事实 0", agent=agent, instructions=True)[-1], "reworded " * 60)],
        lambda: [Remove(deck.find("事实 1", agent=agent, instructions=True)[-1])],
        lambda: [Move(one(deck, "shared rule"), first)],
        lambda: [Add(deck.target("AGENTS.md"), "include extra.md and @extra.md")],
    ]
    for intents in steps:
        deck.refresh()
        plan = deck.plan("edit", intents())
        previewed = figures(deck.preview(plan).after)
        deck.commit(plan)
        committed = figures(box.deck().refresh())
        assert {key: previewed.get(key) for key in committed} == committed
    for _step in steps:
        box.deck().undo()
    assert memory_files(box) == before


@pytest.mark.parametrize("user", [False, True])
@pytest.mark.parametrize("agent", [*registry.connectable(), "toy"])
@pytest.mark.parametrize("has_settings", [False, True])
def test_disconnect_undoes_connect(box, agent, user, has_settings):
    deck = box.deck()
    for patch in (
        deck.agents.get(agent).patches(deck.agents.get(agent).launcher, user=user) * has_settings
    ):
        is_toml = patch.file.suffix == ".toml"
        box.write(
            patch.file, '# mine\nmodel = "a"\n\n[x]\ny = 1' if is_toml else '{\n  "x": 1\n}\n'
        )
    before = box.files()
    wiring.write(deck, wiring.connect(deck, agent, user=user))
    assert deck.refresh().connected == ((agent,) if registry.REGISTRY[agent].has_hooks else ())
    assert deck.agents.get(agent).is_connected(user=user)
    assert wiring.connect(deck, agent, user=user) == []
    wiring.write(deck, wiring.disconnect(deck, agent, user=user))
    assert deck.refresh().connected == ()
    assert not deck.agents.get(agent).is_connected()
    assert {p: raw for p, raw in box.files().items() if box.own not in p.parents} == before


@pytest.mark.parametrize(
    "theirs",
    [
        '[servers.db]\ncommand = "db"\n\n[[on.hello]]\ncommand = "mine"  # keep\n',
        'servers = {}\non = { hello = [{ command = "mine" }] }\n',
        "[servers]\r\n\r\n[other]\r\na = 1\r\n",
    ],
)
def test_hooks_and_a_server_share_one_toml_file_with_the_persons_own(box, theirs):
    file, deck = box.write("toy.toml", theirs), box.deck()
    wiring.write(deck, wiring.connect(deck, "toy", user=False))
    settings = tomllib.loads(file.read_text())
    assert settings["on"]["hello"][-1]["command"].endswith("hook toy")
    assert settings["servers"]["memdeck"]["args"][-1] == "mcp"
    wiring.write(deck, wiring.disconnect(deck, "toy", user=False))
    assert file.read_bytes().decode().split() == theirs.split()


@pytest.mark.parametrize("text", ["servers = 1", "[servers.memdeck]\ncommand = 'x'", "oops"])
def test_toml_that_cannot_take_the_patch_is_left_alone(box, text):
    box.write("toy.toml", text)
    with pytest.raises(MemdeckError, match="left as it is"):
        wiring.connect(box.deck(), "toy", user=False)


def test_the_demo_reads_nothing_outside_its_sandbox(box):
    command = [sys.executable, "-c", WATCHED_DEMO, str(box.home)]
    run = subprocess.run(command, env=box.env | WITH_TOY, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("", "")


def test_the_toy_is_served_by_connect_hook_and_extract(box):
    run_toy(box, "connect", "toy", "--yes")
    rows = [{"toy_hears": rule} for rule in RULES] + [{"toy_says": "Always use tabs"}]
    chat = box.write(box.home / ".toy/chats/one.log", jsonl(*rows))
    run_toy(box, "hook", "toy", stdin=f"bye\none\n{chat}")
    assert len(box.deck().proposals()) == 3
    box.write(box.user / "preferences.md", filler(100, 40, "偏好"))
    context = run_toy(box, "hook", "toy", stdin="hello\ntwo\n")
    assert context.startswith("CONTEXT\n")
    assert 1000 < len(context.encode()) <= 3000


def test_a_file_has_one_document_a_fate_for_each_reader_and_all_their_locks(box, monkeypatch):
    box.write(box.home / ".toy/memory.md", filler(39, 12))
    box.write(box.globals, "")  # With no agent installed, AGENTS.md would bring in Codex.
    box.write(box.memory, bullets("first", "second"))
    (box.project / "AGENTS.md").symlink_to(box.memory)
    deck = box.deck()
    entry = one(deck, "second")
    assert {name: verdict.fate for name, verdict in deck.view.readers(entry).items()} == {
        "atomcode": "loaded",
        "toy": "left_out",
    }
    preview = deck.remember("third", dry_run=True)
    assert {now.agent: now.used - was.used for was, now in preview.meters}["toy"] == 1
    monkeypatch.setattr(locks, "AGENT_SECONDS", 0)
    with (
        locks.locked(box.memory.with_name(".memory.md.toy-lock"), "", 0),
        pytest.raises(MemdeckError, match="locked"),
    ):
        deck.remember("third")


def test_removing_an_import_shows_what_it_pushes_out(box):
    box.write(box.home / ".toy/memory.md", "- include extra.md\n")
    box.write("extra.md", "- imported\n")
    deck = box.deck()
    preview = deck.forget([one(deck, "include extra.md")], dry_run=True)
    assert [shift.entry.text for shift in preview.pushed_out] == ["imported"]


def test_an_open_deck_notices_an_agents_settings(box):
    box.write(box.home / ".toy/memory.md", filler(5))
    deck = Deck(box.project)
    assert deck.agents.load("toy").meters[0].left_out == 0
    box.write(box.home / ".toy/toy.toml", "lines = 3")
    assert deck.agents.load("toy").meters[0].left_out == 2


def test_no_other_folder_knows_an_agent():
    package = Path(memdeck.__file__).parent
    # "Cursor" is also an ordinary word, so that agent is told by its files.
    agents = set(registry.REGISTRY) - {registry.TREE, "toy", "cursor"} | {r"\W\.cursor(?:/|rules)"}
    names = re.compile("|".join(agents), re.IGNORECASE)
    knowing = [
        f"{file.relative_to(package)}: {line}"
        for file in package.rglob("*.py")
        if not file.is_relative_to(package / "agents")
        for line in file.read_text("utf-8").split("\n")
        if names.search(re.sub("atomcode[-_]rules", "", line))
    ]
    assert knowing == []


@pytest.mark.parametrize("agent", AGENTS)
def test_a_load_needs_only_its_snapshot(box, agent, monkeypatch):
    box.write("AGENTS.md", bullets("shared rule", "see @extra.md"))
    box.write("CLAUDE.md", bullets("see @extra.md"))
    box.write("extra.md", bullets("an imported rule"))
    install(box, agent)
    deck = box.deck()
    for target in deck.agents.get(agent).targets.values():
        box.write(target.path, bullets(f"kept in {target.scope}"))
    snapshot, loader = deck.refresh().snapshot, deck.agents.get(agent)
    expected = loader.load(snapshot).full
    assert "kept in" in expected

    touched = []

    def refuse(path, *_arguments, **_options):
        touched.append(path)
        raise FileNotFoundError(path)

    with monkeypatch.context() as patch:
        for name in ("open", "stat", "lstat", "scandir", "readlink"):
            patch.setattr(os, name, refuse)
        again = loader.load(snapshot).full
    assert (again, touched) == (expected, [])
