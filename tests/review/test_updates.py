"""A finding that is marked as an update, and EXTRACT limited to recent chats."""

import os
import time

import chats
from mcp_client import connected
from sandbox import bullets, one, texts

OLD = "Deploys go out through Jenkins on Tuesdays"
NEW = "Deploys now go out through GitHub Actions, after a manual approval"


async def test_an_agents_update_becomes_a_proposal_to_replace_the_closest_entry(box):
    notes = box.write(box.repo / "ops-notes.md", bullets("Fonts load late", OLD))
    async with connected(box) as (_client, call):
        reply = await call("sync", kind="pitfall", text=NEW, update=True)
        assert (reply["outcome"], OLD in reply["message"]) == ("held", True)
        unrelated = await call("sync", kind="pitfall", text="Maps bill by tile", update=True)
        assert unrelated["outcome"] == "added"
    assert notes.read_text() == bullets("Fonts load late", OLD)
    box.run("review", "--accept", reply["proposal"], "--yes")
    assert notes.read_text() == bullets("Fonts load late", NEW)


async def test_an_agent_can_name_the_entry_but_not_overwrite_it(box):
    box.write(box.memory, bullets("包管理器用 npm"))
    box.write("AGENTS.md", bullets("Be brief"))
    deck = box.deck()
    async with connected(box, "atomcode") as (_client, call):
        for unknown in ("nothing", one(deck, "Be brief").id):
            assert "No entry" in await call("sync", kind="pattern", text="a b", replaces=unknown)
        old = one(deck, "包管理器用 npm")
        await call("sync", kind="correction", text="Install with pnpm", replaces=old.id)
    assert box.memory.read_text("utf-8") == bullets("包管理器用 npm")
    deck.commit(deck.plan_accept(deck.proposals()))
    assert box.memory.read_text("utf-8") == bullets("Install with pnpm")


def test_an_update_that_is_already_there_is_known(box):
    box.write(box.repo / "ops-notes.md", bullets(OLD))
    assert box.json("sync", "--kind", "pitfall", "--update", OLD)["outcome"] == "known"
    assert "either" in box.run("sync", "--kind", "pitfall", "--update", "--new", NEW, code=1).err


def test_extract_can_be_limited_to_the_last_days(box):
    month_ago = time.time() - 30 * 86400
    os.utime(chats.claude(box, "old", ["Remember that fonts come from the CDN"]), (month_ago,) * 2)
    assert "no chat" in box.run("extract", "--days", "7", code=1).err
    chats.claude(box, "new", ["Remember that staging needs the VPN"])
    box.run("extract", "--days", "7", "--session", "new", code=2)
    box.run("extract", "--days", "7", "--force")
    (text,) = texts(box.deck().proposals())
    assert "VPN" in text
