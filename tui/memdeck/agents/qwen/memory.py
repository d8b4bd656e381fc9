"""One folder of Qwen Code's memory: topic files, and the index that it makes from them."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from memdeck.agents.base import Agent
from memdeck.agents.indexes import LINES, Head, deleting_emptied
from memdeck.agents.load import LOADED, Fate, Meter, Verdict, within
from memdeck.agents.prompt import Prompt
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
from memdeck.text.display import excerpt

_INDEX = "MEMORY.md"
_TYPES = ("user", "feedback", "project", "reference")
_RECALLED_UNITS = 1200
_FIELD_UNITS, _LINE_UNITS = 120, 150
_FRONTMATTER = re.compile(r"---\n(.*?)\n---", re.DOTALL)
_INDEX_LINE = re.compile(r"\[(.+?)\]\(([^()]+)\) — (.+)")

Current = Callable[[Source], Document]


class Topic(NamedTuple):
    name: str
    description: str

    @classmethod
    def of(cls, document: Document) -> "Topic | str":
        """Or why Qwen Code cannot see it. It reads frontmatter as raw lines, not as YAML."""
        if document.codec.bom:
            return _("a byte order mark hides its frontmatter from Qwen Code")
        if not (head := _FRONTMATTER.match(document.text.replace("\r\n", "\n"))):
            return _("Qwen Code skips a topic file that has no frontmatter")
        fields = dict(reversed(re.findall(r"(?m)^(\w+):[^\S\n]*(.*\S)", head[1])))
        if (kind := fields.get("type")) not in _TYPES:
            return _("its `type` must be one of these, unquoted: {types}", types=", ".join(_TYPES))
        return cls(
            fields.get("name") or fields.get("title") or kind, fields.get("description") or kind
        )


class Memory:
    def __init__(self, agent: Agent, folder: Path, scope: Scope, label: str, **traits: Any) -> None:
        self._agent, self._folder, self._label = agent.name, folder, label
        self.index = agent.source(folder / _INDEX, scope, Role.MEMORY, **traits)
        pane = Scope.GLOBAL if scope is Scope.GLOBAL else Scope.REPO
        self.shelf = Shelf(
            folder, partial(agent.source, scope=pane, role=Role.TOPIC, **traits), depth=4
        )

    @property
    def _is_teams(self) -> bool:
        return not self.index.private

    def send(self, prompt: Prompt, *, enabled: bool) -> list[Meter]:
        topics, index = self._topics(prompt.on(self.shelf)), prompt.look(self.index)
        if not enabled:
            for source in (self.index, *topics):
                prompt.pass_over(source, Fate.INACTIVE, _("auto memory is turned off"))
            return []
        for source in topics:
            _judge_topic(prompt, prompt.look(source))
        text = (index.raw or b"").decode("utf-8-sig", errors="replace")
        reason = _("Qwen Code loads the first 200 lines or 25,000 characters")
        head = Head.of(index, dict(enumerate(text.split("\n"), 1)), reason)
        if self._is_teams and topics:
            lines = self._team_lines(map(prompt.look, topics))
            stale = Verdict(Fate.IGNORED, _("Qwen Code rebuilds this index before each chat"))
            verdicts = [LOADED if entry.raw in lines else stale for entry in index.entries]
            head = head._replace(text="\n".join(lines), verdicts=verdicts, lines=len(lines))
        prompt.send(self.index, head.text, head.verdicts)
        names = (self._label, f"{self._label} size")
        return head.meters(self._agent, names, head.text, index) if head.text else []

    def follow_up(self, current: Current, intents: Sequence[Intent]) -> Sequence[Intent]:
        """Make the change in a topic, from which Qwen Code rebuilds the index, and in its line."""
        touched = Plan(Action.EDIT, tuple(intents)).sources
        is_given = any(isinstance(i, Replay) or self._replaces_index(i) for i in intents)
        if is_given or not any(self.shelf.claim(source.path) for source in touched):
            return intents
        intents = deleting_emptied(intents, current, self._is_topic)
        deleted = {i.seen.source.path for i in intents if isinstance(i, Rewrite) and i.text is None}
        direct = [new for i in intents for new in self._on_topics(i, current, deleted)]
        revisions = apply(Plan(Action.EDIT, tuple(direct)), current)
        topics = [revision for revision in revisions if self._is_topic(revision.after.source)]
        if not topics:
            return direct
        revised = (after for _before, after in revisions if after.source == self.index)
        text = self._index_after(next(revised, current(self.index)), topics)
        if text == current(self.index).text:
            return direct
        # The new text of the index already holds the plan's own edits to it.
        others = (
            i for i in direct if not (isinstance(i, Edit | Remove) and i.entry.source == self.index)
        )
        others = (
            i._replace(copy=True) if isinstance(i, Move) and i.entry.source == self.index else i
            for i in others
        )
        return [*others, Rewrite(current(self.index), text)]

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
        for revision in apply(Plan(Action.EDIT, tuple(edits)), {self.index: index}.__getitem__):
            index = revision.after
        return _with_lines_first(index, new_lines)

    def _is_line_of(self, entry: Entry, topic: Document) -> bool:
        return entry.text.startswith("[") and links(entry.text)[:1] == [self._link(topic)]

    def _on_topics(self, intent: Intent, current: Current, deleted: set[Path]) -> list[Intent]:
        if isinstance(intent, Add) and intent.target == self.index:
            return [self._new_topic(intent.text, current)]
        if isinstance(intent, Move) and intent.target == self.index != intent.entry.source:
            leaving: list[Intent] = [] if intent.copy else [Remove(intent.entry)]
            return [self._new_topic(intent.entry.text, current), *leaving]
        if isinstance(intent, Add | Move) and self._is_topic(intent.target):
            is_new = not current(intent.target).exists
            text = intent.text if isinstance(intent, Add) else intent.entry.text
            head = Rewrite(current(intent.target), self._frontmatter(text))
            return [head, intent] if is_new else [intent]
        entry = intent.entry if isinstance(intent, Edit | Remove | Move | Swap | Mark) else None
        if isinstance(intent, Edit) and self._is_topic(intent.entry.source):
            document = current(intent.entry.source)
            topic = Topic.of(document)
            if isinstance(topic, Topic) and topic.description == _one_line(intent.entry.text):
                name = _name(intent.text) if topic.name == _name(intent.entry.text) else topic.name
                return [_described(document, name, intent.text), intent]
        if not entry or entry.source != self.index or (isinstance(intent, Move) and intent.copy):
            return [intent]
        return self._on_index_line(intent, entry, current, deleted)

    def _on_index_line(
        self, intent: Intent, entry: Entry, current: Current, deleted: set[Path]
    ) -> list[Intent]:
        sources = filter(
            None, (self.shelf.claim(self._folder / link) for link in links(entry.text))
        )
        document = next((current(s) for s in sources if s.path not in deleted), None)
        if not document or not isinstance(Topic.of(document), Topic):
            return [intent]
        line = _INDEX_LINE.fullmatch(intent.text.strip()) if isinstance(intent, Edit) else None
        if line and links(line[0]) == links(entry.text):
            return [_described(document, line[1], line[3])]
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
        return f"---\nname: {_name(text)}\ndescription: {_one_line(text)}\ntype: {kind}\n---\n\n"

    def _link(self, topic: Document) -> str:
        return topic.source.path.relative_to(self._folder).as_posix()

    def _line(self, document: Document) -> str | None:
        """Return the line that Qwen Code writes for a topic, or `None` if it skips the topic."""
        topic = Topic.of(document)
        if not isinstance(topic, Topic):
            return None
        path = quote(self._link(document)[:_FIELD_UNITS], errors="replace")
        line = f"- [{_field(topic.name)}]({path}) — {_field(topic.description)}"
        return _held_to(line, _LINE_UNITS)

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


def _judge_topic(prompt: Prompt, document: Document) -> None:
    if isinstance(topic := Topic.of(document), str):
        prompt.pass_over(document.source, Fate.IGNORED, topic)
        return
    text, recalled = (
        document.text,
        Verdict(Fate.ON_DEMAND, _("Qwen Code recalls it when it is relevant")),
    )
    body = text.partition("\n---")[2].lstrip()
    end = len(text) - len(body) + len(_units(body, _RECALLED_UNITS))
    beyond = Verdict(
        Fate.ON_DEMAND, _("a recalled topic is cut at 1,200 characters, before its end")
    )
    verdicts = within(document, text, [(0, end)], "")
    prompt.judge(document, [recalled if verdict is LOADED else beyond for verdict in verdicts])


def _described(document: Document, name: str, description: str) -> Rewrite:
    """The topic with other words for its line in the index."""
    head, rule, body = document.text.partition("\n---")
    for key, value in (("name", name), ("description", description)):
        line = f"{key}: {_one_line(value)}"
        old = re.search(rf"(?m)^{key}:[^\r\n]*", head)
        head = (
            head[: old.start()] + line + head[old.end() :]
            if old
            else head.replace("\n", f"\n{line}{document.newline}", 1)
        )
    return Rewrite(document, head + rule + body)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _name(text: str) -> str:
    return excerpt(text, 20)


def _field(text: str) -> str:
    text = re.sub("[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]", "", text)
    text = re.sub("[\x00-\x1f\x7f-\x9f]", " ", text).replace("`", "'").replace("](", "] (")
    return _held_to(_one_line(text), _FIELD_UNITS)


def _held_to(text: str, units: int) -> str:
    return text if _units(text, units) == text else _units(text, units - 1).rstrip() + "…"


def _units(text: str, count: int) -> str:
    return text.encode("utf-16-le", "surrogatepass")[: 2 * count].decode("utf-16-le", "ignore")
