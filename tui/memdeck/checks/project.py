"""What exists in the project: its files, npm scripts and make targets."""

import os
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from memdeck.base.pacing import paced
from memdeck.store.reading import escape, first_json, read_text

_TOOLING = (".git", ".venv", "venv", "node_modules", "__pycache__", ".next", ".cache")
GENERATED = frozenset((*_TOOLING, "dist", "build", "target", "out", "coverage", "tmp"))
_MOST_FILES = 100_000
_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._complete = True

    def has(self, path: str) -> bool:
        """By suffix, since people name a file from whichever folder they were in."""
        path = path.removeprefix("./").strip("/")
        return any(
            known.endswith(f"/{path}") for known in self._by_name.get(path.rpartition("/")[2], ())
        )

    def has_page(self, name: str) -> bool:
        """A note may name a document by its start, as with `adr-12` for `adr-12-queues.md`."""
        return any(page.startswith((f"{name}-", f"{name}.")) for page in self._pages)

    @cached_property
    def _pages(self) -> list[str]:
        """Less any copy of the agent's own notes, which is no use to it when a note has gone."""
        pages = (
            name
            for name, paths in self._by_name.items()
            if name.endswith(".md") and any("/memory/" not in path for path in paths)
        )
        return [re.sub(r"[\s_-]+", "-", name.casefold()) for name in pages]

    def namesakes(self, path: str) -> list[str]:
        return [known[1:] for known in self._by_name.get(path.strip("/").rpartition("/")[2], ())]

    def lacks(self, path: str) -> bool:
        """Sure that it is not there: it is no build product, and every file was seen."""
        parts = path.split("/")
        if self.has(path) or not self._complete or ".." in parts or GENERATED.intersection(parts):
            return False
        return not os.path.lexists(self.root / path)

    @cached_property
    def npm_scripts(self) -> set[str] | None:
        """`None` without a `package.json`."""
        manifests = [first_json(path) for path in self._files("package.json")]
        scripts = (m.get("scripts") for m in manifests if isinstance(m, dict))
        return {name for s in scripts if isinstance(s, dict) for name in s} if manifests else None

    @cached_property
    def make_targets(self) -> set[str] | None:
        """`None` without a Makefile, or with one whose targets cannot be listed by reading it."""
        text = "\n".join(read_text(path) for name in _MAKEFILES for path in self._files(name))
        if not text or re.search(r"^(?:-?include\s|%:|\$[({][^=\n]*:(?!=))", text, re.MULTILINE):
            return None
        rules = re.findall(r"^([^\s:=#][^:=\n]*):(?!=)", text, re.MULTILINE)
        return {target for rule in rules for target in rule.split()}

    def _files(self, name: str) -> list[Path]:
        paths = (self.root / known[1:] for known in self._by_name.get(name, ()))
        return [path for path in paths if not escape(path, self.root)]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        seen = 0
        for folder, folders, files in paced(os.walk(self.root)):
            inside = folder[len(str(self.root)) :].replace(os.sep, "/")
            for name in (*folders, *files):
                found[name].append(f"{inside}/{name}")
            folders[:] = [name for name in folders if name not in GENERATED]
            if (seen := seen + len(files)) > _MOST_FILES:
                self._complete = False
                break
        return found
