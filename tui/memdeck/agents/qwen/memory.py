"""One folder of Qwen Code's memory: topic files, and the index that it makes from them."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from memdeck.agents.base import Agent
from memdeck.agents.indexes import LINES, Head, deleting_emptied
from memdeck.agents.load import LOADED, Fate, Meter, Verdict, as_utf8
from memdeck.agents.prompt import Prompt
from memdeck.agents.qwen.topics import Topic, judge_topic, with_frontmatter
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.document import Document, Entry, Role, Scope, Source
from memdeck.store.links import links, without_links
from memdeck.store.markdown import MARKDOWN
from memdeck.store.plan import (
    Action,
    Add,
    Edit,
    Intent,
    Mark,
    Move,
    MoveSection,
    Plan,
    Remove,
    Replay,
    Revision,
    Rewrite,
    Swap,
    apply,
)
from memdeck.store.shelf import Shelf
from memdeck.text.digest import digest

_INDEX = "MEMORY.md"
_INDEX_LINE = re.compile(r"\[(.+?)\]\(([^()]+)\) — (.+)")

Current = Callable[[Source], Document]


class Memory:
    """The user, project or team memory."""

    def __init__(self, agent: Agent, folder: Path, scope: Scope, label: str, **traits: Any) -> None:
        self._agent, self._folder, self._label = agent.name, folder, label
        self.index = agent.source(folder / _INDEX, scope, Role.MEMORY, **traits)
        pane = Scope.GLOBAL if scope is Scope.GLOBAL else Scope.REPO
        self.shelf = Shelf(
            folder, partial(agent.source, scope=pane, role=Role.TOPIC, **traits), depth=4
        )

    def send(self, prompt: Prompt, *, enabled: bool) -> list[Meter]:
        """Add the index to the prompt, and return its meters."""
        topics, index = self._topics(prompt.on(self.shelf)), prompt.read(self.index)
        if not enabled:
            for source in (self.index, *topics):
                prompt.pass_over(source, Fate.INACTIVE, _("auto memory is turned off"))
            return []
        for source in topics:
            judge_topic(prompt, prompt.read(source))
        text = as_utf8(index)
        reason = _("Qwen Code loads the first 200 lines or 25,000 characters")
        head = Head.of(index, dict(enumerate(text.split("\n"), 1)), reason)
        is_shared_with_team = not self.index.private
        if is_shared_with_team and topics:
            lines = self._team_lines(map(prompt.read, topics))
            stale = Verdict(Fate.IGNORED, _("Qwen Code rebuilds this index before each chat"))
            verdicts = [LOADED if entry.raw in lines else stale for entry in index.entries]
            head = head._replace(text="\n".join(lines), verdicts=verdicts, lines=len(lines))
        prompt.send(self.index, head.text, head.verdicts)
        names = (self._label, f"{self._label} size")
        return head.meters(self._agent, names, head.text, index) if head.text else []

    def follow_up(self, current: Current, intents: Sequence[Intent]) -> Sequence[Intent]:
        """Make each change in a topic, from which Qwen Code rebuilds the index, and in its line."""
        is_complete = any(isinstance(i, Replay) or self._replaces_index(i) for i in intents)
        if is_complete or not any(self.shelf.claim(s.path) for s in _plan(intents).sources):
            return intents
        intents = deleting_emptied(intents, current, self._is_topic)
        intents = self._with_frontmatter_updated(intents, current)
        rewritten = {intent.seen.source.path for intent in intents if isinstance(intent, Rewrite)}
        on_topics = [new for i in intents for new in self._on_topics(i, current, rewritten)]
        return self._with_index_updated(on_topics, current)

    def _with_frontmatter_updated(
        self, intents: Sequence[Intent], current: Current
    ) -> list[Intent]:
        """Keep a topic's name and description from repeating an entry that changes or leaves."""
        plan, result = _plan(intents), list(intents)
        rewritten = {intent.seen.source for intent in intents if isinstance(intent, Rewrite)}
        removed_links = {
            link
            for intent in intents
            if isinstance(intent, Remove) and intent.entry.source == self.index
            for link in links(intent.entry.text)
        }
        for revision in apply(plan, current):
            before, after = revision
            if before.source in rewritten or not self._is_topic(before.source):
                continue
            old = Topic.of(before)
            if not isinstance(old, Topic):
                continue
            if self._link(before) in removed_links:
                # A keyword matched both the line and an entry. The line must not be rebuilt as is.
                new = Topic.about(after.entries[0].text if after.entries else "")
            else:
                new = old.following(revision, dict(plan.rewordings(before.source)))
            if new == old:
                continue
            if after.entries:
                result.insert(0, with_frontmatter(before, new))
            else:
                result = [*_moves_as_copies(result, before.source), Rewrite(before, None)]
        return result

    def _with_index_updated(self, intents: Sequence[Intent], current: Current) -> Sequence[Intent]:
        """Add a rewrite of the index, if the intents change a topic's line."""
        revisions = apply(_plan(intents), current)
        topics = [revision for revision in revisions if self._is_topic(revision.after.source)]
        if not topics:
            return intents
        index = current(self.index)
        revised = next((after for _before, after in revisions if after.source == self.index), index)
        text = self._index_after(revised, topics)
        if text == index.text:
            return intents
        # The new text of the index already holds the plan's own edits to it.
        others = [
            intent
            for intent in intents
            if not (isinstance(intent, Edit | Remove) and intent.entry.source == self.index)
        ]
        return [*_moves_as_copies(others, self.index), Rewrite(index, text)]

    def _index_after(self, index: Document, topics: Sequence[Revision]) -> str:
        """Return the index with the lines of these topics added, changed or removed."""
        edits: list[Intent] = []
        new_lines: list[str] = []
        gone = {self._link(after) for _before, after in topics if not after.exists}
        for entry in index.entries if gone else ():
            text = without_links(entry.text, gone.__contains__)
            if text != entry.text:
                edits.append(Edit(entry, text) if text.strip() else Remove(entry))
        for before, after in topics:
            old, new = self._line(before), self._line(after)
            if new is None or new == old:
                continue
            own = [e for e in index.entries if e.raw == old or self._is_line_of(e, after)]
            if own:
                edits.append(Edit(own[0], new.removeprefix("- ")))
            else:
                new_lines.append(new)
        for revision in apply(_plan(edits), {self.index: index}.__getitem__):
            index = revision.after
        return _with_lines_first(index, new_lines)

    def _is_line_of(self, entry: Entry, topic: Document) -> bool:
        return entry.text.startswith("[") and links(entry.text)[:1] == [self._link(topic)]

    def _on_topics(self, intent: Intent, current: Current, rewritten: set[Path]) -> list[Intent]:
        """Turn an intent on the index into intents on topics, and give a new topic frontmatter."""
        if isinstance(intent, Add) and intent.target == self.index:
            return [self._new_topic(intent.text, current)]
        if isinstance(intent, Move) and intent.target == self.index != intent.entry.source:
            removal: list[Intent] = [] if intent.copy else [Remove(intent.entry)]
            return [self._new_topic(intent.entry.text, current), *removal]
        if isinstance(intent, MoveSection):
            return self._section_on_topics(intent, current)
        if isinstance(intent, Add | Move) and self._is_topic(intent.target):
            if (target := current(intent.target)).exists:
                return [intent]
            text = intent.text if isinstance(intent, Add) else intent.entry.text
            return [Rewrite(target, self._frontmatter(text)), intent]
        if isinstance(intent, Move) and intent.copy:
            return [intent]
        if (
            isinstance(intent, Edit | Remove | Move | Swap | Mark)
            and intent.entry.source == self.index
        ):
            return [self._on_index_line(intent, intent.entry, current, rewritten)]
        return [intent]

    def _section_on_topics(self, intent: MoveSection, current: Current) -> list[Intent]:
        """Make a section that moves to the index a topic of its own."""
        section = intent.section
        if intent.target == self.index != section.source:
            name = f"note-{digest(section.text.lower())[:6]}.md"
            intent = intent._replace(target=self.shelf.source(name))
        if self._is_topic(intent.target) and not (target := current(intent.target)).exists:
            return [Rewrite(target, self._frontmatter(section.title)), intent]
        return [intent]

    def _on_index_line(
        self, intent: Intent, entry: Entry, current: Current, rewritten: set[Path]
    ) -> Intent:
        """Turn an edit of a topic's line into one of its frontmatter, and refuse other changes."""
        linked = (self.shelf.claim(self._folder / link) for link in links(entry.text))
        document = next((current(s) for s in linked if s and s.path not in rewritten), None)
        if not document or not isinstance(Topic.of(document), Topic):
            return intent
        line = _INDEX_LINE.fullmatch(intent.text.strip()) if isinstance(intent, Edit) else None
        if line and links(line[0]) == links(entry.text):
            return with_frontmatter(document, Topic(line[1], line[3]))
        raise MemdeckError(
            _(
                "Qwen Code rebuilds this index from its topic files, so that change would be lost. "
                "Change or forget {file} instead.",
                file=document.source.name,
            )
        )

    def _new_topic(self, text: str, current: Current) -> Intent:
        text = MARKDOWN.clean(text)
        source = self.shelf.source(f"note-{digest(text.lower())[:6]}.md")
        if (document := current(source)).exists:
            return Add(source, text)
        return Rewrite(
            document, f"{self._frontmatter(text)}{MARKDOWN.compose(document, text, None)}\n"
        )

    def _frontmatter(self, text: str) -> str:
        kind = "user" if self.index.scope is Scope.GLOBAL else "project"
        name, description = Topic.about(text)
        return f"---\nname: {name}\ndescription: {description}\ntype: {kind}\n---\n\n"

    def _link(self, topic: Document) -> str:
        return topic.source.path.relative_to(self._folder).as_posix()

    def _line(self, document: Document) -> str | None:
        """Return the line that Qwen Code writes for a topic, or `None` if it skips the topic."""
        topic = Topic.of(document)
        return topic.index_line(self._link(document)) if isinstance(topic, Topic) else None

    def _team_lines(self, topics: Iterable[Document]) -> list[str]:
        lines = map(self._line, sorted(topics, key=self._link))
        return [line for line in lines if line][:LINES]

    def _topics(self, sources: Iterable[Source]) -> list[Source]:
        return [source for source in sources if source.path.name != _INDEX]

    def _is_topic(self, source: Source) -> bool:
        return source.path.name != _INDEX and self.shelf.claim(source.path) is not None

    def _replaces_index(self, intent: Intent) -> bool:
        return isinstance(intent, Rewrite) and intent.seen.source == self.index


def _with_lines_first(index: Document, lines: Sequence[str]) -> str:
    """Put new lines above the other topics', as Qwen Code does, so that the newest always load."""
    text, added = index.text, index.newline.join(lines)
    if not lines:
        return text
    for entry in index.entries:
        if entry.raw.startswith("- [") and links(entry.text):
            return text[: entry.start] + added + index.newline + text[entry.start :]
    if not text:
        return added  # Qwen Code writes no line end after the last line.
    gap = "" if text.endswith("\n") else index.newline
    return text + gap + added + index.newline


def _moves_as_copies(intents: Iterable[Intent], source: Source) -> list[Intent]:
    """Turn moves out of a file into copies, because a `Rewrite` will take the entries out."""
    return [
        intent._replace(copy=True)
        if isinstance(intent, Move) and intent.entry.source == source
        else intent
        for intent in intents
    ]


def _plan(intents: Iterable[Intent]) -> Plan:
    return Plan(Action.EDIT, tuple(intents))
