"""Rules and imports that are written for another agent, and that Claude Code misreads."""

import json
import os
import re
from collections.abc import Iterator, Sequence

from memdeck.agents import imports
from memdeck.agents.base import Agent
from memdeck.agents.claude.chain import links_to_unread_type
from memdeck.agents.claude.markup import read_markup
from memdeck.agents.mistakes import Mistake, renaming
from memdeck.agents.settings import frontmatter_value, split_frontmatter, strings
from memdeck.base.i18n import _, ngettext
from memdeck.store.document import Document, Role, Source
from memdeck.store.plan import Intent, Rewrite
from memdeck.store.reading import read, real_path
from memdeck.store.shelf import Shelf
from memdeck.store.snapshot import Snapshot

_MOST_WORDS_IN_A_PATH = 8
_NAMES_SHOWN = 3


def find_mistakes(agent: Agent, snapshot: Snapshot, rules: Sequence[Shelf]) -> Iterator[Mistake]:
    """Yield the mistakes in Claude Code's files. `rules` are its folders of rules."""
    for shelf in rules:
        links = [s for s in snapshot.on(shelf) if links_to_unread_type(s, snapshot[s])]
        yield from _mdc_rules(
            agent, shelf, [s for s in links if real_path(s.path).suffix == ".mdc"]
        )
        others = [snapshot[source] for source in snapshot.on(shelf) if source not in links]
        yield from _rules_with_globs(agent, shelf, others)
    for document in snapshot.of(agent.name, Role.INSTRUCTIONS, Role.MEMORY):
        if document.source.is_instructions or document.source == agent.targets["global"]:
            yield from _imports_with_spaces(document)


def _mdc_rules(agent: Agent, shelf: Shelf, links: Sequence[Source]) -> Iterator[Mistake]:
    """Report a folder's `.mdc` files that it lacks as `.md`, and `links`, which lead to such."""
    found = Shelf(shelf.folder, lambda path: shelf.source(str(path)), suffix=".mdc", depth=8).scan()
    unread = [source for source in found if not os.path.lexists(source.path.with_suffix(".md"))]
    unread += links
    if not unread:
        return
    intents: list[Intent] = []
    for document in map(read, unread):
        if document.raw is None or document.outside:
            continue
        source, text = document.source, _with_paths(document.text)
        if source in links:
            intents.append(Rewrite(read(source._replace(follows_link=False)), text))
        else:
            intents += renaming(document, shelf.source(str(source.path.with_suffix(".md"))), text)
    message = ngettext(
        "Claude Code reads no .mdc file, so it misses {n} rule in {folder}: {names}",
        "Claude Code reads no .mdc file, so it misses {n} rules in {folder}: {names}",
        len(unread),
        folder=agent.site.short(shelf.folder),
        names=_listed([source.path.name for source in unread]),
    )
    repair = _("Save as .md, with `paths:` for `globs:`")
    yield Mistake(unread[0], message, repair, tuple(intents), others=tuple(unread[1:]))


def _rules_with_globs(agent: Agent, shelf: Shelf, rules: Sequence[Document]) -> Iterator[Mistake]:
    """Report a folder's rules that load in every chat, though they name the files they are for."""
    unscoped = [rule for rule in dict.fromkeys(rules) if _with_paths(rule.text) != rule.text]
    if not unscoped:
        return
    message = ngettext(
        "Claude Code knows `paths:` but not `globs:`, so {n} rule in {folder} is in every chat: "
        "{names}",
        "Claude Code knows `paths:` but not `globs:`, so {n} rules in {folder} are in every chat: "
        "{names}",
        len(unscoped),
        folder=agent.site.short(shelf.folder),
        names=_listed([rule.source.path.name for rule in unscoped]),
    )
    intents = tuple(Rewrite(rule, _with_paths(rule.text)) for rule in unscoped)
    yield Mistake(unscoped[0].source, message, _("Add `paths:` with the same patterns"), intents)


def _with_paths(text: str) -> str:
    """Return a rule with `paths:` added, if only `globs:` limits it. Those stay too."""
    head = split_frontmatter(text)[0]
    listed = strings(frontmatter_value(text, "globs"))
    globs = [glob.strip() for item in listed for glob in re.split(r",(?![^{]*})", item)]
    globs = [glob for glob in globs if glob]
    is_for_all = str(frontmatter_value(text, "alwaysApply")).lower() == "true"
    if not globs or is_for_all or {"**", "**/*"} & set(globs) or re.search(r"(?m)^paths\s*:", head):
        return text
    newline = "\r\n" if head.endswith("\r\n") else "\n"
    # An unquoted `*` is not YAML, and would put the new line at risk too.
    valid = re.sub(r"(?m)^(globs:[ \t]*)(\*[^\"\\\r\n]*?)[ \t]*(?=\r?$)", r'\1"\2"', head)
    return text.replace(head, f"{valid}paths: {json.dumps(globs, ensure_ascii=False)}{newline}", 1)


def _imports_with_spaces(document: Document) -> Iterator[Mistake]:
    """Report each import that ends at a space, where the words after it complete a file's path."""
    beside = document.outside or document.source.path

    def is_file(written: str) -> bool:
        return os.path.isfile(imports.resolved(os.path.expanduser(written), beside))

    lines = document.text.split("\n")
    for number, start in read_markup(document.text).imports:
        line = lines[number - 1]
        if is_file(start) or f"@{start}" not in line:
            continue
        words = line[line.index(f"@{start}") + 1 :].rstrip().split(" ")[:_MOST_WORDS_IN_A_PATH]
        longer = (" ".join(words[:count]).rstrip(".,;:!?)") for count in range(2, len(words) + 1))
        if not (path := next(filter(is_file, longer), None)):
            continue
        escaped = line.replace(f"@{path}", "@" + path.replace(" ", "\\ "), 1)
        text = "\n".join([*lines[: number - 1], escaped, *lines[number:]])
        message = _("@{path} imports nothing, because an import ends at a space.", path=path)
        repair = _("Put a backslash before each space")
        yield Mistake(document.source, message, repair, (Rewrite(document, text),), number)


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(names[:_NAMES_SHOWN])
    return f"{shown}, …" if len(names) > _NAMES_SHOWN else shown
