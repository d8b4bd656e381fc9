"""No secret of a file reaches an agent, even where only another line shows that it is one."""

import json

from mcp_client import connected
from memdeck.store.masking import Masker
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask
from sandbox import bullets, secret, texts

KEY, FIRST = secret("github"), secret("password")
# This is too weak to count as a password, except in a list of logins.
SECOND = "harbor" + "7x2"
TWO_SECRETS = f"The staging cluster takes {KEY} and deploy/{SECOND} on every release day"
LISTED = bullets(f"Log in as admin/{FIRST}", TWO_SECRETS)
REPEATED = f"{LISTED}\n# Backups\n\n- Run `dump {FIRST}` at night\n"


def leaks(reply):
    return [value for value in (KEY, FIRST, SECOND) if value in json.dumps(reply)]


def test_the_sample_has_secrets_that_their_own_line_does_not_show():
    assert leaks(mask(TWO_SECRETS)) == [SECOND]
    assert leaks(mask(REPEATED)) == [FIRST]


async def test_no_reply_or_error_holds_a_secret(box):
    box.write(box.memory, REPEATED)
    box.write(box.repo / "staging-notes.md", REPEATED)
    similar = "The staging cluster takes and deploy on every other release day"
    async with connected(box, "atomcode") as (_client, call):
        replies = [
            await call("memory"),
            await call("prefetch", keywords="staging"),
            await call("forget", keyword="staging cluster"),
            await call("sync", kind="pitfall", text=similar, topic="staging"),
            await call("remember", text="The staging cluster takes"),
        ]
        invalid = await call("sync", kind=KEY, text=[SECOND])
        probed = await call("forget", keyword=SECOND[:-1])
    assert leaks(replies) == []
    for reply in replies[:4]:
        assert "takes •••••• and deploy/••••••" in json.dumps(reply, ensure_ascii=False)
    assert "kind: Input should be" in invalid
    assert leaks(invalid) == []
    assert "0 entries match" in probed
    assert leaks(texts(box.deck().proposals())) == []


def test_hooks_mask_a_password_wherever_its_file_repeats_it(box):
    box.write(box.user / "preferences.md", REPEATED)
    box.write(box.repo / "staging-notes.md", REPEATED)
    for context in (box.hook("SessionStart"), box.hook("UserPromptSubmit", prompt="staging")):
        assert "dump ••••••" in context
        assert leaks(context) == []


def test_a_summary_does_not_carry_a_notes_secret_into_the_next_chat(box):
    notes = bullets(f"pattern: Log in as admin/{FIRST}", f"progress: Set up app/{SECOND}")
    box.write(box.session / "notes-s1.md", notes)
    box.hook("PreCompact")
    context = box.hook("SessionStart", session="next")
    assert "Set up app/••••••" in context
    assert leaks(context) == []


def masker_of(box, text):
    box.write(box.memory, text)
    return Masker(box.deck().refresh().snapshot)


def test_a_secret_that_an_excerpt_cuts_short_is_masked(box):
    assert masker_of(box, LISTED).mask(excerpt(f"try {SECOND}", 12)) == "try ••••••…"


def test_a_password_that_is_a_plain_word_does_not_hide_that_word_elsewhere(box):
    masker = masker_of(box, "- Connect with password=postgres\n")
    assert masker.mask("postgres 16, password=postgres") == "postgres 16, password=••••••"
