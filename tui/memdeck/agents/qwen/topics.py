"""A topic file of Qwen Code: its frontmatter, its line in the index, and what is recalled."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from memdeck.agents.load import LOADED, Fate, Verdict, within
from memdeck.agents.prompt import Prompt
from memdeck.base.i18n import _
from memdeck.store.document import Document
from memdeck.store.plan import (
    Revision,
    Rewrite,
)
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask

_TYPES = ("user", "feedback", "project", "reference")
_NAME_CHARS = 20
_RECALLED_UNITS = 1200
_FIELD_UNITS, _LINE_UNITS = 120, 150
_FRONTMATTER = re.compile(r"---\n(.*?)\n---", re.DOTALL)


class Topic(NamedTuple):
    """The fields of a topic's frontmatter from which Qwen Code makes its line in the index."""

    name: str
    description: str

    @classmethod
    def of(cls, document: Document) -> "Topic | str":
        """Return a file's fields, or why Qwen Code skips it. It reads raw lines, not YAML."""
        if document.codec.bom:
            return _("a byte order mark hides its frontmatter from Qwen Code")
        if not (head := _FRONTMATTER.match(document.text.replace("\r\n", "\n"))):
            return _("Qwen Code skips a topic file that has no frontmatter")
        # Of two lines with one key, the first counts.
        fields = dict(reversed(re.findall(r"(?m)^(\w+):[^\S\n]*(.*\S)", head[1])))
        if (kind := fields.get("type")) not in _TYPES:
            return _("its `type` must be one of these, unquoted: {types}", types=", ".join(_TYPES))
        return cls(
            fields.get("name") or fields.get("title") or kind, fields.get("description") or kind
        )

    @classmethod
    def about(cls, text: str) -> "Topic":
        """Return the fields that memdeck writes for an entry. They never repeat a secret."""
        masked = mask(text)
        return cls(excerpt(masked, _NAME_CHARS), _one_line(masked))

    def following(self, revision: Revision, rewordings: Mapping[str, str]) -> "Topic":
        """Return these fields, with any that repeats a changed or removed entry written anew."""
        staying = [entry.text for entry in revision.after.entries]
        name, description = self
        for entry in revision.before.entries:
            if revision.after.find(entry.text):
                continue
            old = Topic.about(entry.text)
            new = Topic.about(rewordings.get(entry.text, staying[0] if staying else ""))
            if self.name in (old.name, excerpt(entry.text, _NAME_CHARS)):
                name = new.name
            if self.description in (old.description, _one_line(entry.text)):
                description = new.description
        return Topic(name, description)

    def index_line(self, link: str) -> str:
        """Return the line that Qwen Code writes in the index for the topic at this path."""
        path = quote(link[:_FIELD_UNITS], errors="replace")
        line = f"- [{_field(self.name)}]({path}) — {_field(self.description)}"
        return _shortened(line, _LINE_UNITS)


def judge_topic(prompt: Prompt, document: Document) -> None:
    """Record which of a topic's entries Qwen Code can recall."""
    if isinstance(topic := Topic.of(document), str):
        prompt.pass_over(document.source, Fate.IGNORED, topic)
        return
    text = document.text
    body = text.partition("\n---")[2].lstrip()
    end = len(text) - len(body) + len(_first_units(body, _RECALLED_UNITS))
    recalled = Verdict(Fate.ON_DEMAND, _("Qwen Code recalls it when it is relevant"))
    beyond = Verdict(
        Fate.ON_DEMAND, _("a recalled topic is cut at 1,200 characters, before its end")
    )
    verdicts = within(document, text, [(0, end)], "")
    prompt.judge(document, [recalled if verdict is LOADED else beyond for verdict in verdicts])


def with_frontmatter(document: Document, topic: Topic) -> Rewrite:
    """Return the intent that gives a topic file this name and description."""
    head, rule, body = document.text.partition("\n---")
    for key, value in topic._asdict().items():
        line = f"{key}: {_one_line(value)}"
        if old := re.search(rf"(?m)^{key}:[^\r\n]*", head):
            head = head[: old.start()] + line + head[old.end() :]
        else:
            head = head.replace("\n", f"\n{line}{document.newline}", 1)
    return Rewrite(document, head + rule + body)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _field(text: str) -> str:
    """Return a name or a description as Qwen Code writes it in the index."""
    text = re.sub("[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]", "", text)
    text = re.sub("[\x00-\x1f\x7f-\x9f]", " ", text).replace("`", "'").replace("](", "] (")
    return _shortened(_one_line(text), _FIELD_UNITS)


def _shortened(text: str, units: int) -> str:
    if _first_units(text, units) == text:
        return text
    return _first_units(text, units - 1).rstrip() + "…"


def _first_units(text: str, count: int) -> str:
    """Return the first UTF-16 code units of a text, which is how JavaScript counts."""
    return text.encode("utf-16-le", "surrogatepass")[: 2 * count].decode("utf-16-le", "ignore")
