"""Qwen Code's context files, whose imports are replaced in place, and its rules."""

import re

from memdeck.agents import imports
from memdeck.agents.load import as_utf8
from memdeck.agents.pasting import Import, Pasting
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import frontmatter_value, split_frontmatter, strings
from memdeck.base.i18n import _
from memdeck.store.document import Source

_DEPTH = 5
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


class ContextFile(Pasting):
    def replace(self, found: Import) -> None:
        (line, _start, written), target, trail = found
        if self.is_too_deep(found, _DEPTH):
            self.add(f"@{written}")
        elif self.is_outside(found):
            self.add(f"<!-- Import failed: {written} - Path traversal attempt -->")
        elif not self.prompt.read(target).exists:
            self.add(f"@{written}")
            imports.report_missing(self.prompt, trail[-1], line, written)
        elif self.prompt.read(target) in trail:
            self.add(f"<!-- File already processed: {written} -->")
            imports.report_cycle(self.prompt, trail[-1], line, written)
        else:
            self.add(f"<!-- Imported from: {written} -->\n")
            self.expand(target, trail)
            self.add(f"\n<!-- End of import from: {written} -->")


def send_rule(prompt: Prompt, source: Source) -> None:
    """Add a rule to the prompt, unless it loads only for some paths."""
    text = as_utf8(prompt.read(source)).replace("\r\n", "\n")
    if paths := strings(frontmatter_value(text, "paths")):
        reason = _("it loads once a file that matches {paths} is read", paths=", ".join(paths))
        prompt.defer(source, reason)
    else:
        prompt.send(source, _COMMENT.sub("", split_frontmatter(text)[1]).strip())
