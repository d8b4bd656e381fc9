"""Any sequence of changes, outside writes, undos and redos, in every file format."""

import os
import tempfile
from collections import Counter
from unittest import mock

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from memdeck import Add, ConflictError, Edit, MemdeckError, Move, Remove
from memdeck.store.outline import outline_of
from memdeck.store.plan import MoveSection, RemoveSection
from sandbox import STRESS, Sandbox, metadata, texts

SEEDS = {
    "memory": "# 标题\n\n- one\n  wrapped\n\nprose\n"
    f"- pinned{metadata(id='m-1', pinned=True)}\n- twin\n- twin\n",
    "markdown": "---\na: b\n---\n# Title\n\nA paragraph\n\n- one\n  - nested\n\n"
    "```\n- code\n```\n\n## Next\n* twin\n* twin\n",
    "hermes": "one\nwrapped\n§\n  twin \n§\n\n§\ntwin\n",
}
WORDS = st.sampled_from(
    ["a", "twin", "中文", "- b", "# c", "§", "```", "|", "\n", "\r\n", "  ", "<!--", "🙂", "---"]
)
TEXTS = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)
PICK = st.integers(0, 50)


def with_emptied_sections(entry, old, new):
    """A moved entry takes along the headings under which nothing else stood."""
    path = outline_of(old).path_to(outline_of(old).section_of(entry))
    emptied = (section for section in path if section.entries == (entry,))
    has_lost_headings = len(outline_of(new).sections) < len(outline_of(old).sections)
    return next(emptied) if has_lost_headings else entry


class Machine(RuleBasedStateMachine):
    def __init__(self, form, newline, encoding, ending):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.box = Sandbox(self.folder.name)
        self.env = mock.patch.dict(os.environ, self.box.env)
        self.env.start()
        self.newline, self.encoding, self.form = newline, encoding, form
        path = {
            "memory": self.box.memory,
            "markdown": self.box.repo / "a.md",
            "hermes": self.box.hermes,
        }[form]
        text = (SEEDS[form].removesuffix("\n") + ending).replace("\n", newline)
        self.path = self.box.write(path, text.encode(encoding))
        self.deck = self.box.deck()
        self.source = self.deck.target(str(path))
        self.done, self.undone = [], []
        self.foreign, self.written = set(), 0

    def teardown(self):
        self.env.stop()
        self.folder.cleanup()

    def contents(self):
        return {d.source.path: d.raw for d in self.deck.refresh().snapshot if d.exists}

    def pick(self, index):
        entries = [entry for entry in self.deck.entries() if "outside" not in entry.text]
        return entries[index % len(entries)] if entries else None

    def pick_section(self, index):
        outline = outline_of(self.deck.refresh().snapshot[self.source])
        sections = [section for section in outline.sections if "outside" not in section.text]
        return sections[index % len(sections)] if sections else None

    def change(self, intent, touched=None):
        before, plan = self.contents(), self.deck.plan("edit", [intent])
        try:
            preview = self.deck.preview(plan)
        except MemdeckError:
            with pytest.raises(MemdeckError):
                self.deck.commit(plan)
            assert self.contents() == before
            return
        self.deck.commit(plan)
        assert self.contents() == before | {
            new.source.path: new.raw for _old, new in preview.revisions
        }
        for old, new in preview.revisions:
            part = touched if touched and touched.source == old.source else None
            if part and isinstance(intent, Move):
                part = with_emptied_sections(part, old, new)
            self.assert_the_rest_is_untouched(old, new, part)
        if preview.revisions:
            self.done.append((before, self.contents()))
            self.undone.clear()

    def assert_the_rest_is_untouched(self, old, new, entry):
        def lines(text):
            return [line for line in text.split("\n") if line.strip() not in ("", "§")]

        assert new.codec == old.codec
        kept = old.text[: entry.start] + old.text[entry.end :] if entry else old.text
        remaining = iter(lines(new.text))
        assert all(
            any(line.strip() == other.strip() for other in remaining) for line in lines(kept)
        )
        if old.source.agent != "hermes":
            self.assert_one_place_changed(old, new, entry)

    def assert_one_place_changed(self, old, new, entry):
        """A new entry is only inserted. Otherwise just an entry and the space around it change."""
        if entry:
            assert new.text.startswith(old.text[: entry.start].rstrip())
            assert new.text.endswith(old.text[entry.end :].lstrip())
        else:
            same = len(os.path.commonprefix([old.text, new.text]))  # noqa: RUF071
            assert new.text.endswith(old.text[same:])

    @rule(text=TEXTS)
    def add(self, text):
        self.change(Add(self.source, text))

    @rule(index=PICK, text=TEXTS)
    def edit(self, index, text):
        if entry := self.pick(index):
            self.change(Edit(entry, text), entry)

    @rule(index=PICK)
    def forget(self, index):
        if entry := self.pick(index):
            self.change(Remove(entry), entry)

    @rule(index=PICK, to=st.sampled_from(["atomcode:global", "user", "hermes:user", None]))
    def move(self, index, to):
        if entry := self.pick(index):
            self.change(Move(entry, self.deck.target(to) if to else self.source), entry)

    @rule(index=PICK, to=st.sampled_from(["atomcode:global", "user", None]))
    def move_or_forget_a_section(self, index, to):
        if section := self.pick_section(index):
            intent = MoveSection(section, self.deck.target(to)) if to else RemoveSection(section)
            self.change(intent, section)

    @rule()
    def write_from_outside(self):
        self.written += 1
        text, old = f"outside {self.written}", self.path.read_bytes().decode(self.encoding)
        start = ("\n§\n" if old.strip() else "") if self.form == "hermes" else "\n- "
        self.path.write_bytes(
            (old + (start + text).replace("\n", self.newline)).encode(self.encoding)
        )
        self.foreign.add(text)

    @rule(restart=st.booleans())
    def undo(self, restart):
        self.deck = self.box.deck() if restart else self.deck
        if self.done:
            self.step(self.deck.undo, self.done.pop(), self.undone)

    @rule()
    def redo(self):
        if self.undone:
            self.step(self.deck.redo, self.undone.pop(), self.done)

    def step(self, run, recorded, opposite):
        wanted, expected_now = recorded
        now = self.contents()
        try:
            run()
        except ConflictError:
            assert now != expected_now
            assert self.contents() == now
            self.undone.clear()
            return
        if now == expected_now:
            assert self.contents() == wanted
        if self.contents() == now:
            self.done.clear()
            self.undone.clear()
        else:
            opposite.append((now, self.contents()))

    @invariant()
    def other_writers_lines_survive_once(self):
        lines = Counter(
            line.lstrip("- ") for text in texts(self.deck.entries()) for line in text.split("\n")
        )
        assert all(lines[text] == 1 for text in self.foreign)


@pytest.mark.parametrize(
    "saved_as", [("\n", "utf-8", "\n"), ("\r\n", "utf-8-sig", ""), ("\r\n", "utf-16", "\n")]
)
@pytest.mark.parametrize("form", SEEDS)
def test_untouched_bytes_never_change_and_the_preview_is_what_is_written(form, saved_as):
    # Every step writes real files, so shrinking a failure takes minutes. Only `make stress` does.
    phases = list(Phase) if STRESS else [Phase.generate]
    size = settings(max_examples=150 if STRESS else 3, stateful_step_count=15, phases=phases)
    machine = seed(f"{form} {saved_as}")(lambda: Machine(form, *saved_as))
    run_state_machine_as_test(machine, settings=size)
