"""Topic files that their index never reaches."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from memdeck.agents.settings import frontmatter_value, strings
from memdeck.base.i18n import _
from memdeck.checks.outdated import is_plan
from memdeck.checks.problem import Fix, Problem, ProblemKind
from memdeck.project.reach import unreached
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Role, Source
from memdeck.store.plan import Add, Rewrite
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for index, topic in orphans(workspace, view):
        if is_plan(topic):
            continue  # A plan leaves the index on purpose, once it is done.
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
        yield from ((index, topic) for topic in unreached(view.snapshot[index], topics))


def _line(index: Source, topic: Document) -> str:
    """Return a topic's line for the index: a link, and its description or first entry."""
    path = topic.source.path
    summaries = strings(frontmatter_value(topic.text, "description"))
    summaries += [entry.text for entry in topic.entries]
    link = re.sub(
        r"[ ()<>#%]", lambda odd: quote(odd[0]), path.relative_to(index.path.parent).as_posix()
    )
    title = re.sub(r"[\[\]]", "", path.stem)
    line = f"[{title}]({link})"
    return f"{line} — {excerpt(mask(summaries[0]), 300)}" if summaries else line
