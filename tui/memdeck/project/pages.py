"""The linked pages, to which `fit` moves sections, and which an agent reads on demand."""

import os
from dataclasses import replace
from pathlib import Path

from memdeck.project.view import View
from memdeck.project.workspace import PAGES, Workspace
from memdeck.store.links import links
from memdeck.store.reading import listing, read, stamp
from memdeck.store.snapshot import Snapshot


def with_linked_pages(workspace: Workspace, view: View) -> View:
    """Return a view that also holds each page to which an instruction file links."""
    old, project = view.snapshot, workspace.site.project
    names = [item.name for item in listing(project / PAGES) if item.name.endswith(".md")]
    linked = _linked_paths(old, project) - old.by_path.keys() if names else set()
    pages = {s.path: read(s, confined=True) for s in map(workspace.page, names) if s.path in linked}
    if not pages:
        return view
    snapshot = Snapshot({**old.by_path, **pages}, old.sources, old.shelves, old.connected, old.at)
    return replace(view, snapshot=snapshot, linked_pages=tuple(pages.values()))


def pages_stamp(workspace: Workspace) -> object:
    """Return a value that differs once a page has changed, which an ordinary view does not show."""
    return {item.name: stamp(Path(item)) for item in listing(workspace.site.project / PAGES)}


def _linked_paths(snapshot: Snapshot, project: Path) -> set[Path]:
    """Return where the instruction files' links lead, from their own folder or from the project."""
    paths = set()
    for document in snapshot:
        if document.source.is_instructions:
            for link in links(document.text):
                paths.add(document.source.path.parent / link)
                paths.add(project / link.lstrip("/"))
    return {Path(os.path.normpath(path)) for path in paths}
