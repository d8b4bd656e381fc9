"""Claude Code's instruction files: `CLAUDE.md`, rules, what they import, and `AGENTS.md`."""

import os
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from memdeck.agents import imports
from memdeck.agents.base import Agent
from memdeck.agents.claude.markup import read_markup
from memdeck.agents.load import Fate, as_utf8
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import frontmatter_value, strings
from memdeck.base.i18n import _
from memdeck.store.document import Document, Scope, Source
from memdeck.store.reading import real_path
from memdeck.store.shelf import Shelf
from memdeck.text.terms import word_set

_IMPORT_DEPTH = 4
_TEXT_SUFFIXES = word_set("""
    md txt text json yaml yml toml xml csv html htm css scss sass less js ts tsx jsx mjs cjs mts cts
    py pyi rb go rs java kt kts scala c cpp cc cxx h hpp cs swift sh bash zsh fish ps1 bat cmd env
    ini cfg conf config properties sql graphql gql proto vue svelte astro php pl lua r dart ex exs
    erl clj hs ml cmake make gradle rst adoc org tex lock log diff patch
""")
_GLOB_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


class Level(NamedTuple):
    """One folder's files, in the order in which they load."""

    main: Sequence[Source] = ()
    rules: Sequence[Shelf] = ()
    local: Sequence[Source] = ()
    shared: Sequence[Source] = ()
    """`AGENTS.md`, which loads only if no folder has a `CLAUDE.md`."""

    @classmethod
    def of_user(cls, agent: Agent, main: Source, rules: Path) -> "Level":
        return cls([main], [_rules(rules, partial(agent.instructions, scope=Scope.GLOBAL))])

    @classmethod
    def of_project(cls, agent: Agent, folder: Path) -> "Level":
        def named(*names: str, **traits: bool) -> list[Source]:
            return [agent.instructions(folder / name, Scope.PROJECT, **traits) for name in names]

        return cls(
            named("CLAUDE.md", ".claude/CLAUDE.md"),
            [_rules(folder / ".claude/rules", agent.instructions)],
            named("CLAUDE.local.md", private=True),
            named("AGENTS.md", ".claude/AGENTS.md", borrowed=True),
        )


class Chain(NamedTuple):
    """The user's levels and the project's, with the settings that decide what loads."""

    agent: Agent
    user: Sequence[Level]
    project: Sequence[Level]
    excludes: Sequence[str]
    may_import_outside: Callable[[], bool]
    """Whether the person has approved imports from outside the project."""

    def send(self, prompt: Prompt) -> None:
        walk = _Walk(self, prompt)
        for level in self.user:
            walk.send_level(level, hidden_by=None)
        # The home folder may be above the project, and its files count once, as the user's.
        own = (s for level in self.project for s in (*level.main, *level.local))
        hidden_by = next(
            (s for s in own if s.path not in prompt.sources and walk.has_text(s)), None
        )
        for level in self.project:
            walk.send_level(level, hidden_by=hidden_by)


class _Walk:
    """One pass over a chain, which sends each file once."""

    def __init__(self, chain: Chain, prompt: Prompt) -> None:
        self._chain, self._prompt = chain, prompt
        self._project = chain.agent.site.project
        self._done: set[Document] = set()

    def has_text(self, source: Source) -> bool:
        return bool(_text(self._prompt.read(source))) and not self._is_excluded(source)

    def send_level(self, level: Level, hidden_by: Source | None) -> None:
        for source in level.main:
            self._send_file(source)
        for shelf in level.rules:
            for source in self._prompt.on(shelf):
                self._send_rule(source)
        for source in level.local:
            self._send_file(source)
        for source in level.shared:
            if hidden_by:
                self._prompt.hide(source, hidden_by)
            else:
                self._send_file(source)

    def _send_rule(self, source: Source) -> None:
        if source.path.suffix != ".md":
            self._prompt.pass_over(source, Fate.IGNORED, _("a rule's name must end in .md"))
        elif links_to_unread_type(source, self._prompt.read(source)):
            reason = _("it is a link to a type of file that Claude Code does not read")
            self._prompt.pass_over(source, Fate.IGNORED, reason)
        elif self._prompt.read(source).outside and not self._chain.may_import_outside():
            self._prompt.pass_over(source, Fate.IGNORED, _outside_reason())
        else:
            self._send_file(source, is_rule=True)

    def _send_file(
        self, source: Source, trail: tuple[Document, ...] = (), *, is_rule: bool = False
    ) -> None:
        """Send a file and what it imports. `trail` holds the files whose imports led here."""
        prompt = self._prompt
        if (document := prompt.read(source)) in self._done or not document.exists:
            return
        if self._is_excluded(source):
            prompt.pass_over(source, Fate.IGNORED, _("the setting claudeMdExcludes drops it"))
            return
        self._done.add(document)
        if is_rule and (paths := _paths(document)):
            reason = _("it loads once a file that matches {paths} is read", paths=", ".join(paths))
            prompt.defer(source, reason)
        else:
            prompt.send(source, _text(document))
        imports.report_unparsed(prompt, document)
        for line, written in read_markup(as_utf8(document)).imports:
            if target := self._import(source, (*trail, document), line, written):
                self._send_file(target, (*trail, document), is_rule=is_rule)

    def _import(
        self, importer: Source, trail: tuple[Document, ...], line: int, written: str
    ) -> Source | None:
        """Return the file that an import brings in, or record why it brings in nothing."""
        prompt, document = self._prompt, trail[-1]
        # A link's imports start from where the file really is.
        beside = document.outside or document.source.path
        path = imports.resolved(os.path.expanduser(written), beside)
        if not prompt.may_import(document, line, path):
            return None
        source = self._chain.agent.imported(path, importer)
        if not _is_text(path):
            if ".md" in path.suffix:
                imports.report_missing(prompt, document, line, written)
            return None
        is_outside = importer.scope is not Scope.GLOBAL and not path.is_relative_to(self._project)
        if not (target := prompt.read(source)).exists:
            imports.report_missing(prompt, document, line, written)
        elif target in trail:
            imports.report_cycle(prompt, document, line, written)
        elif len(trail) > _IMPORT_DEPTH and target not in self._done:
            reason = imports.report_too_deep(prompt, document, line, written, _IMPORT_DEPTH)
            prompt.pass_over(source, Fate.IGNORED, reason)
        elif (is_outside or target.outside) and not self._chain.may_import_outside():
            prompt.pass_over(source, Fate.IGNORED, _outside_reason())
        else:
            return source
        return None

    def _is_excluded(self, source: Source) -> bool:
        return any(_glob(glob).fullmatch(source.path.as_posix()) for glob in self._chain.excludes)


def links_to_unread_type(rule: Source, document: Document) -> bool:
    """Tell whether a rule is a link to a file such as `a.mdc`. Its own name does not help then."""
    # In a preview, a document that does not follow the link is about to replace it.
    is_link = document.source.follows_link and os.path.islink(rule.path)
    return is_link and not _is_text(real_path(rule.path))


def _is_text(path: Path) -> bool:
    return not path.suffix or path.suffix[1:].lower() in _TEXT_SUFFIXES


def _rules(folder: Path, describe: Callable[[Path], Source]) -> Shelf:
    return Shelf(folder, describe, depth=8, as_listed=True)


def _outside_reason() -> str:
    return _("it is outside the project, which Claude Code has not been allowed to read")


def _text(document: Document) -> str:
    """Return the text that Claude Code sends for a file."""
    return "\n".join(read_markup(as_utf8(document)).lines.values()).strip()


@lru_cache(maxsize=256)
def _paths(rule: Document) -> list[str]:
    """Return the globs of the files whose reading loads a rule, or none if it always loads."""
    listed = strings(frontmatter_value(as_utf8(rule), "paths"))
    globs = [glob.strip() for item in listed for glob in re.split(r",(?![^{]*})", item)]
    return globs if set(globs) - {"", "**"} else []


@lru_cache(maxsize=64)
def _glob(pattern: str) -> re.Pattern[str]:
    """Compile a glob of `claudeMdExcludes`. One that is malformed matches only itself."""
    parts = dict(_GLOB_PARTS)
    if "{" in pattern and pattern.count("{") == pattern.count("}"):
        parts[","] = "|"
    pieces = re.findall(r"\*\*/|\*\*|.", re.sub(r"\*{3,}", "**", pattern))
    try:
        return re.compile("".join(parts.get(piece) or re.escape(piece) for piece in pieces))
    except re.error:
        return re.compile(re.escape(pattern))
