"""The linked pages, to which `fit` moves sections, and which an agent reads on demand."""

from dataclasses import replace

from memdeck.project.view import View
from memdeck.project.workspace import PAGES, Workspace
from memdeck.store.reading import listing, read
from memdeck.store.snapshot import Snapshot


def with_linked_pages(workspace: Workspace, view: View) -> View:
    """Return a view that also holds each page to which an instruction file links."""
    old = view.snapshot
    names = (item.name for item in listing(workspace.site.project / PAGES))
    texts = [document.text for document in old if document.source.is_instructions]
    linked = (
        workspace.page(name)
        for name in sorted(names)
        if name.endswith(".md") and any(f"{name})" in text for text in texts)
    )
    pages = {s.path: read(s, confined=True) for s in linked if s.path not in old.by_path}
    if not pages:
        return view
    snapshot = Snapshot({**old.by_path, **pages}, old.sources, old.shelves, old.connected, old.at)
    return replace(view, snapshot=snapshot, linked_pages=tuple(pages.values()))
