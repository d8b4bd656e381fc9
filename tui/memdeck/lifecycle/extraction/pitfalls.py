"""The errors that come up in chat after chat, as material for EXTRACT."""

from collections.abc import Sequence

from memdeck.agents.transcripts import Chat
from memdeck.base.i18n import _
from memdeck.lifecycle.extraction.proposing import SHARED
from memdeck.lifecycle.findings import Kind, Sighting, Strength
from memdeck.project.usage.facts import Failure
from memdeck.project.usage.gathering import recurring_failures
from memdeck.project.workspace import Workspace
from memdeck.text.secrets import MASK


def unexplained(
    workspace: Workspace, chats: Sequence[Chat] | None, *, remember: bool
) -> list[Failure]:
    """Return the failures that no entry causes: all of them, or those that these chats have."""
    found = recurring_failures(workspace, workspace.refresh(), read_new=True, remember=remember)
    ids = {chat.id for chat in chats or ()}
    return [each for each in found if not each.cause and (chats is None or ids & each.chat_ids)]


def for_a_model(failure: Failure) -> str:
    lines = [f"failed in {failure.chats} chats: {failure.command}", f"printed: {failure.text}"]
    if failure.worked:
        lines.append(f"worked: {failure.worked}")
    return "\n".join(lines)


def without_a_model(failure: Failure) -> Sighting | None:
    """Return an unsure finding, if the chats show what works and no secret is part of that."""
    text = _(
        "If a command fails with “{error}”, this worked: `{command}`",
        error=failure.text,
        command=failure.worked,
    )
    if not failure.worked or failure.worked.endswith("…") or MASK in text:
        return None
    return Sighting(
        Kind.PITFALL,
        text,
        failure.text,
        SHARED,
        stated=True,
        scope="project",
        strength=Strength.UNSURE,
        by_tool=True,
        at=failure.last,
        before=_("In {count} chats: ", count=failure.chats),
    )
