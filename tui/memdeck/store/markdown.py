"""Free Markdown: an entry is a list item, a paragraph, a table's row or a block of code.

Every source names this format, but a prompt hook only needs a file's text. So the modules that
scan and change Markdown are imported on first use.
"""

from collections.abc import Iterator, Mapping, Sequence

from memdeck.store.blocks import Block, Shape
from memdeck.store.document import Document, Entry, Format


class Markdown(Format):
    is_free_markdown = True

    def scan(self, text: str) -> Iterator[Block]:
        from memdeck.store.markdown_blocks import scan

        return scan(text)

    def compose(self, document: Document, text: str, like: Entry | None) -> str:
        if like and like.source == document.source:
            from memdeck.store.markdown_editing import edited

            raw = edited(like, text, document.newline)
            # Text that would fall into several blocks is kept together as one item.
            if like.shape in (Shape.ITEM, Shape.TABLE) or self._is_one_entry(raw):
                return raw
        first, *rest = text.split("\n")
        return document.newline.join([f"- {first}", *(line and f"  {line}" for line in rest)])

    def rewrite(
        self, document: Document, changed: Mapping[int, str | None], added: Sequence[str]
    ) -> str:
        from memdeck.store.cutting import cut

        kept = Document(document.source, text=cut(document, changed))
        return super().rewrite(kept, {}, added)

    def _is_one_entry(self, raw: str) -> bool:
        blocks = list(self.scan(raw))
        return len(blocks) == 1 and blocks[0].shape.is_entry


MARKDOWN = Markdown()
