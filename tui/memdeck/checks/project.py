"""What exists in the project: its files, npm scripts and make targets."""

import os
import re
from collections import defaultdict
from functools import cached_property
from itertools import chain
from pathlib import Path

from memdeck.base.i18n import _
from memdeck.base.pacing import paced
from memdeck.store.reading import escape, first_json, listing, read_text

MOST_FILES = 100_000
_TOOLING = (".git", ".venv", "venv", "node_modules", "__pycache__", ".next", ".cache")
GENERATED = frozenset((*_TOOLING, "dist", "build", "target", "out", "coverage", "tmp"))
_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")
# An include, a rule for any name, or a target that is named by a variable.
_UNLISTED_TARGETS = re.compile(r"^(?:-?include\s|%:|\$[({][^=\n]*:(?!=))", re.MULTILINE)
_MAKE_RULE = re.compile(r"^([^\s:=#][^:=\n]*):(?!=)", re.MULTILINE)
_JSON_KEY = re.compile(r'"([\w:-]+)"\s*:')
_SUBMODULE_PATH = re.compile(r"^\s*path\s*=\s*(.*\S)", re.MULTILINE)


class Project:
    """Lists the project's files on first use. Past `MOST_FILES`, nothing is known to be absent."""

    def __init__(self, root: Path, notices: set[str]) -> None:
        self.root = root
        self._notices = notices
        self._was_cut_short = False

    def has(self, path: str) -> bool:
        """Return whether a path ends like this. People name a file from the folder they are in."""
        ending = "/" + path.removeprefix("./").strip("/")
        return any(f"/{known}".endswith(ending) for known in self.namesakes(path))

    def lacks(self, path: str) -> bool:
        """Return whether a path is surely missing, and not merely unbuilt or out of sight."""
        parts = path.split("/")
        if ".." in parts or GENERATED.intersection(parts):
            return False
        if self.has(path) or self._was_cut_short:
            return False
        if any(f"/{folder}/" in f"/{path}" for folder in self._empty_submodules):
            return False
        return not os.path.lexists(self.root / path)

    def may_match(self, pattern: re.Pattern[str], part: str) -> bool:
        """Return whether a path matches from the root, or may do so out of sight.

        Every match holds `part`, which is far quicker to look for.
        """
        paths = (path for path in self._paths if part in path)
        return any(map(pattern.match, paths)) or self._was_cut_short

    def lacks_page(self, name: str) -> bool:
        """Return whether no page has this name. `adr-12` also names `adr-12-queues.md`."""
        starts = (f"{name}-", f"{name}.")
        return not any(page.startswith(starts) for page in self._pages) and not self._was_cut_short

    def namesakes(self, path: str) -> list[str]:
        """Return every path in the project that has the same last part."""
        return self._by_name.get(path.strip("/").rpartition("/")[2], [])

    @cached_property
    def npm_scripts(self) -> set[str] | None:
        """The scripts of every `package.json`, or `None` if they cannot all be listed."""
        paths = self._files("package.json")
        if not paths or self._was_cut_short:
            return None
        names: set[str] = set()
        for path in paths:
            manifest = first_json(path)
            if not isinstance(manifest, dict):
                # It is broken, a template, or very long. Any key in it may be a script.
                names.update(_JSON_KEY.findall(read_text(path)))
            elif isinstance(scripts := manifest.get("scripts"), dict):
                names.update(scripts)
        return names

    @cached_property
    def make_targets(self) -> set[str] | None:
        """The targets of every Makefile, or `None` if they cannot all be listed."""
        text = "\n".join(read_text(path) for name in _MAKEFILES for path in self._files(name))
        if not text or self._was_cut_short or _UNLISTED_TARGETS.search(text):
            return None
        return {target for rule in _MAKE_RULE.findall(text) for target in rule.split()}

    @cached_property
    def _pages(self) -> list[str]:
        """The names of Markdown files. A copy of an agent's notes does not replace a lost note."""
        names = (
            name
            for name, paths in self._by_name.items()
            if name.endswith(".md") and any("/memory/" not in f"/{path}" for path in paths)
        )
        return [re.sub(r"[\s_-]+", "-", name.casefold()) for name in names]

    @cached_property
    def _empty_submodules(self) -> list[str]:
        """The folders of the submodules that are not checked out."""
        folders = _SUBMODULE_PATH.findall(read_text(self.root / ".gitmodules"))
        return [folder for folder in folders if not listing(self.root / folder)]

    def _files(self, name: str) -> list[Path]:
        paths = (self.root / known for known in self.namesakes(name))
        return [path for path in paths if not escape(path, self.root)]

    @cached_property
    def _paths(self) -> list[str]:
        return list(chain.from_iterable(self._by_name.values()))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The paths of all files and folders, from the root, by their last part."""
        by_name: dict[str, list[str]] = defaultdict(list)
        count = 0
        for folder, folders, files in paced(os.walk(self.root)):
            from_root = folder[len(str(self.root)) :].replace(os.sep, "/")
            for name in (*folders, *files):
                by_name[name].append(f"{from_root}/{name}".lstrip("/"))
            folders[:] = [name for name in folders if name not in GENERATED]
            count += len(files)
            if count > MOST_FILES:
                self._was_cut_short = True
                notice = _(
                    "The project has more than {limit} files, so the paths, scripts and pages that "
                    "entries name were not checked.",
                    limit=f"{MOST_FILES:,}",
                )
                self._notices.add(notice)
                break
        return by_name
