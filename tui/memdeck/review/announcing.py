"""The one line that says how many proposals wait, for a chat's model and for its person."""

from memdeck.base.i18n import ngettext


def for_the_model(waiting: int) -> str:
    """Return a line of a chat's context, which is always in English, or "" if none waits."""
    if not waiting:
        return ""
    count = "1 proposal waits" if waiting == 1 else f"{waiting} proposals wait"
    return f"{count} for the person, who can run `memdeck review`.\n"


def for_the_person(waiting: int) -> str:
    """Return the line in the person's language."""
    return ngettext(
        "{n} proposal waits for your review. Run: memdeck review",
        "{n} proposals wait for your review. Run: memdeck review",
        waiting,
    )
