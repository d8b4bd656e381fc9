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
