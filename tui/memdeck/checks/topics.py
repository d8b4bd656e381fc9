"""Topic files that their index never reaches."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from memdeck.agents.settings import frontmatter_value, strings
from memdeck.base.i18n import _
from memdeck.checks.outdated import is_over
from memdeck.checks.problem import Fix, Problem, ProblemKind
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Role, Source
from memdeck.store.links import wiki_links
from memdeck.store.plan import Add, Rewrite
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask

_NAME = r"(?<![\w.-])[\w.-]+\.md\b|(?<=`)\w+(?:[_-]\w+)+(?=`)"


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for index, topic in orphans(workspace, view):
        if is_over(topic):
            continue  # Out of the index is where a finished plan belongs.
        source = topic.source
        fixes = (
            Fix(_("Add its line to the index"), (Add(index, _line(index, topic)),)),
            Fix(_("Forget the file"), (Rewrite(topic, None),)),
        )
        message = _("{index} never leads to {file}.", index=index.path.name, file=source.path.name)
        yield Problem(ProblemKind.ORPHAN, message, (), fixes, source=source)


def orphans(workspace: Workspace, view: View) -> Iterator[tuple[Source, Document]]:
    by_index: dict[Source, list[Document]] = defaultdict(list)
    for document in view.snapshot:
        if document.source.role is Role.TOPIC and document.text.strip():
            index = workspace.agent(document.source.agent).index_of(document.source)
            # Without an index, the agent writes one that names them all.
            if index and view.snapshot[index].exists:
                by_index[index].append(document)
    for index, topics in by_index.items():
        yield from ((index, topic) for topic in _unreached(view.snapshot[index], topics))


def names_of(note: Document) -> set[str]:
    """What a wiki link may call it."""
    names = (note.source.path.stem, *strings(frontmatter_value(note.text, "name")))
    return set(map(slug, names))


def slug(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.rpartition("/")[2].removesuffix(".md").casefold())


def _unreached(index: Document, topics: Sequence[Document]) -> list[Document]:
    """A model follows a link, a wiki link or a bare file name, from the index or from a topic."""
    left = {topic: names_of(topic) for topic in topics}
    reached = [index]
    for document in reached:
        text = unquote(document.text)
        named = set(map(slug, [*wiki_links(text), *re.findall(_NAME, text)]))
        found = [
            t for t, names in left.items() if names & named or _is_in(t.source.path.name, text)
        ]
        reached += found
        for topic in found:
            del left[topic]
    return list(left)


def _is_in(name: str, text: str) -> bool:
    """For a name that the pattern cannot pick out: one with spaces, or amid Chinese."""
    return name in text and re.search(rf"(?<![a-zA-Z\d_.-]){re.escape(name)}", text) is not None


def _line(index: Source, topic: Document) -> str:
    path = topic.source.path
    said = [
        *strings(frontmatter_value(topic.text, "description")),
        *(e.text for e in topic.entries[:1]),
    ]
    link = re.sub(
        r"[ ()<>#%]", lambda odd: quote(odd[0]), path.relative_to(index.path.parent).as_posix()
    )
    title = re.sub(r"[\[\]]", "", path.stem)
    return " — ".join([f"[{title}]({link})", *(excerpt(mask(text), 120) for text in said[:1])])
