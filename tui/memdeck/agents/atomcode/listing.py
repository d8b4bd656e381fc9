"""AtomCode's skills and commands, as its source and documentation describe them."""

from collections.abc import Iterator, Sequence

from memdeck.agents.atomcode.agent import AtomCode
from memdeck.agents.descriptions import one_line
from memdeck.agents.listing import Listing, ListingFolder
from memdeck.agents.listing_text import longest_that_fits
from memdeck.agents.load import Listed, Meter, Unit
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope
from memdeck.store.snapshot import Snapshot

_BYTES = 8_000


class AtomCodeListing(Listing):
    required = ()
    description_chars = 1024
    knows_manual = False

    def __init__(self, agent: AtomCode) -> None:
        super().__init__(agent)
        site = agent.site
        self._levels = (
            (Scope.PROJECT, site.project / ".atomcode", site.project),
            (Scope.GLOBAL, agent.home, site.home),
        )

    def find_folders(self) -> Iterator[ListingFolder]:
        for scope, own, base in self._levels:
            for folder in (own, base / ".claude", base / ".agents"):
                borrowed = folder != own
                yield self.folder(folder / "skills", Role.SKILL, scope, borrowed=borrowed)
                if folder.name != ".agents":
                    yield self.folder(folder / "commands", Role.COMMAND, scope, borrowed=borrowed)

    def description_of(self, item: Listed) -> str:
        return one_line(super().description_of(item))

    def line(self, item: Listed) -> str:
        return f"- {item.name}: {item.description}" if item.description else f"- {item.name}"

    def fit(self, items: list[Listed], snapshot: Snapshot) -> tuple[list[Listed], Meter | None]:
        """Keep the names, and let the descriptions share the room that is left."""
        whole, longest = items, self.description_chars
        wanted = self._size(whole, longest)
        if wanted > _BYTES:
            kept = longest_that_fits(longest, lambda chars: self._size(whole, chars) <= _BYTES)
            count = longest_that_fits(len(whole), lambda n: self._size(whole[:n], 0) <= _BYTES)
            items = self.cut_evenly(whole[:count], kept, _BYTES, Unit.BYTES)
            items += (self.dropped(item, _BYTES, Unit.BYTES) for item in whole[count:])
        return items, self.meter(items, wanted, _BYTES, Unit.BYTES, _("unverified"))

    def _size(self, items: Sequence[Listed], chars: int) -> int:
        lines = (self.line(item._replace(description=item.description[:chars])) for item in items)
        return sum(len(line.encode(errors="replace")) + 1 for line in lines)


LISTING = AtomCodeListing
