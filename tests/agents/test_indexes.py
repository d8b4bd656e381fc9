"""A change to one topic touches only that topic's line of an index."""

import pytest

from sandbox import one

TOPIC = (
    "---\nname: Ports\ndescription: The ports in use\ntype: user\n---\n\n- Port 80\n- Port 443\n"
)
LINE = "- [Ports](ports.md) — The ports in use\n"
INDEX = (
    "# My memory\n\nWritten by hand.\n\n* [Staging](https://example.invalid) is reset every night\n"
    f"{LINE}- [Lost](lost.md) — Its file has gone\n\n<!-- the end -->\n"
)


@pytest.fixture(params=["\n", "\r\n"], ids=["lf", "crlf"])
def qwen(box, request):
    """Returns a function that gives the index's text, once it has checked the line ends."""
    box.write(box.home / ".qwen/memories/ports.md", TOPIC)
    index = box.write(box.home / ".qwen/memories/MEMORY.md", INDEX.replace("\n", request.param))

    def text():
        assert index.read_bytes() == index.read_text("utf-8").replace("\n", request.param).encode()
        return index.read_text("utf-8")

    return text


def test_remember_edit_and_forget_keep_the_rest_of_qwens_index(box, qwen):
    deck = box.deck()
    deck.remember("Use pnpm", agent="qwen", scope="global")
    (topic,) = (box.home / ".qwen/memories").glob("note-*")
    assert qwen() == INDEX.replace(LINE, f"- [Use pnpm]({topic.name}) — Use pnpm\n{LINE}")
    deck.edit(one(deck, "Use pnpm"), "Use uv")
    assert qwen() == INDEX.replace(LINE, f"- [Use uv]({topic.name}) — Use uv\n{LINE}")
    deck.forget([one(deck, "Use uv")])
    assert qwen() == INDEX


def test_a_change_to_a_topics_body_leaves_qwens_index_alone(box, qwen):
    deck = box.deck()
    deck.edit(one(deck, "Port 80"), "Port 8080")
    deck.move(one(deck, "Port 443"), "atomcode:project")
    assert qwen() == INDEX


def test_an_edited_line_stays_in_its_place_in_qwens_index(box, qwen):
    deck = box.deck()
    deck.edit(one(deck, LINE[2:-1]), "[Ports](ports.md) — Web ports")
    assert qwen() == INDEX.replace("The ports in use", "Web ports")


@pytest.mark.parametrize("agent", ["qwen", "claude"])
def test_a_forgotten_topic_takes_only_its_own_line(box, agent):
    folder = box.home / ".qwen/memories" if agent == "qwen" else box.claude / "memory"
    topic, index = box.write(folder / "ports.md", TOPIC), box.write(folder / "MEMORY.md", INDEX)
    box.run("forget", "--file", topic)
    assert index.read_text("utf-8") == INDEX.replace(LINE, "")
    box.run("undo")
    assert index.read_text("utf-8") == INDEX


@pytest.fixture
def described(box, qwen):
    """A topic that memdeck made for one entry, after which its description is written."""
    box.deck().remember("Zebulon is the code name of the client", agent="qwen", scope="global")
    (topic,) = (box.home / ".qwen/memories").glob("note-*")
    return topic


@pytest.mark.parametrize("more", ["", "- Use uv\n", "\n## Tools\n\n- Use uv\n"])
@pytest.mark.parametrize("way", ["forget", "keyword", "move"])
def test_qwens_description_leaves_with_its_entry(box, qwen, described, way, more):
    box.append(described, more)
    before = described.read_bytes(), qwen()
    entry = one(box.deck(), "Zebulon is the code name of the client")
    commands = {
        "forget": ["forget", "--id", entry.id],
        "keyword": ["forget", "--all", "--yes", "Zebulon"],
        "move": ["move", entry.id, "atomcode:project"],
    }
    box.run(*commands[way])
    line = f"- [Use uv]({described.name}) — Use uv\n" if more else ""
    assert qwen() == INDEX.replace(LINE, line + LINE)
    assert described.exists() == bool(more)
    assert not more or "Zebulon" not in described.read_text("utf-8")
    box.run("undo")
    assert (described.read_bytes(), qwen()) == before


def test_qwens_new_description_repeats_no_secret(box, qwen, described):
    key = "ghp_" + "aB3dE5fG7h" * 3 + "K9mN2p"
    box.append(described, f"- Deploy with {key}\n")
    deck = box.deck()
    deck.forget([one(deck, "Zebulon is the code name of the client")])
    assert "Deploy with" in qwen()
    assert key[:8] not in qwen()
    assert described.read_text("utf-8").count(key) == 1


def test_a_keyword_in_qwens_own_description_and_in_an_entry_leaves_both(box, qwen):
    topic = box.home / ".qwen/memories/ports.md"
    box.append(topic, "- No other ports in use\n")
    box.run("forget", "--all", "--yes", "ports in use")
    assert "in use" not in topic.read_text("utf-8") + qwen()
    assert "(ports.md) — Port 80" in qwen()
