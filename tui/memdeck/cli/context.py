"""The deck that a command works on, and reporting what it did."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click

from memdeck.agents import registry
from memdeck.api.deck import Deck
from memdeck.base.i18n import _, sentences
from memdeck.cli.output import confirm, say, say_dry_run, show, show_json, warn
from memdeck.present import changes, consultations, report
from memdeck.present.lines import Line
from memdeck.project.preview import Preview
from memdeck.project.view import View
from memdeck.store.plan import Plan

if TYPE_CHECKING:
    from memdeck.model.consultation import Consultation


@dataclass
class Invocation:
    """One run of a command: the options before its name, and the deck that they open."""

    project: str
    memories: str | None
    atomcode_rules: str | None

    @cached_property
    def deck(self) -> Deck:
        deck = Deck(self.project, memories=self.memories, atomcode_rules=self.atomcode_rules)
        if not click.get_current_context().params.get("dry_run"):
            deck.activity.record_outside_changes()
        return deck

    def notices(self) -> list[str]:
        """Return the warnings to print after the command. This never opens the deck."""
        if "deck" not in vars(self):
            return []
        notices = self.deck.activity.notices()
        if old := self.deck.projects.former_folder():
            notices.append(
                _(
                    "This project seems to have been {path}. Carry over its history, proposals and "
                    "archive with: memdeck attach",
                    path=old,
                )
            )
        return notices

    def read(self, *, warn_of_files: bool = True) -> View:
        """Return the current view, and warn on stderr of anything that it may be missing."""
        view = self.deck.refresh()
        if warn_of_files:
            self._warn_of_files(view)
        if parent := self.deck.projects.parent_with_memory():
            warn(
                _("This folder has no memory, but {path} has. Use: memdeck -C {path}", path=parent)
            )
        return view

    def _warn_of_files(self, view: View) -> None:
        for document in view.snapshot:
            leads_outside = document.outside and (
                document.exists or not document.source.is_instructions
            )
            if view.fault(document) or view.line_warnings(document) or leads_outside:
                for warning in view.warnings(document):
                    warn(f"{document.source.name}: {warning}")
        for message, option in self.deck.agents.doubts():
            choices = " | ".join(registry.choices(option))
            advice = _(
                "Choose with the setting {option}: {choices}", option=option, choices=choices
            )
            warn(sentences(message, advice))

    def show_consequences(self, preview: Preview) -> None:
        show(changes.consequences(preview, self.deck, exact=True))

    def announce(self, consultation: "Consultation[Any]", *, as_json: bool) -> None:
        """Say what is about to be sent to a model. Warnings go to stderr, even with `--json`."""
        if not as_json:
            say(consultations.summary(self.deck, consultation), "dim")
        warn(*consultations.warnings(consultation))

    def show_requests(self, consultation: "Consultation[Any]", *, as_json: bool) -> None:
        """Print what would be sent to a model, for a dry run."""
        if as_json:
            show_json(consultations.as_json(self.deck, consultation))
        else:
            show(consultations.requests(consultation))
            summary = consultations.summary(self.deck, consultation)
            say(sentences(summary, _("Dry run: nothing was sent.")), "dim")
        warn(*consultations.warnings(consultation))

    def write(self, plan: Plan, *, yes: bool, dry_run: bool, as_json: bool, **more: object) -> None:
        """Show the plan, and commit it after a yes."""
        deck = self.deck
        preview = deck.commit(plan, dry_run=True)
        show(changes.erased(deck.plans.remnants(plan)), sys.stderr)
        if not dry_run:
            if preview.revisions and not (yes and as_json):
                lines = changes.consequences(preview, deck, exact=True)
                show(lines, sys.stderr if as_json else None)
            confirm(_("Write this?"), yes or not plan.intents)
            preview = deck.commit(plan)
        done = [[(changes.outcome(preview, deck), "good")]]
        self.conclude(preview, done, dry_run=dry_run, as_json=as_json, shown=True, **more)

    def conclude(
        self,
        preview: Preview,
        done: Iterable[Line],
        *,
        dry_run: bool,
        as_json: bool,
        shown: bool = False,
        **more: object,
    ) -> None:
        """Report a change as JSON, as a dry run, or with the lines in `done`.

        `shown` says that its consequences were printed already. `more` holds further JSON keys.
        """
        if as_json:
            show_json({**report.changed(preview), **more, "dry_run": dry_run})
        elif dry_run and preview.revisions:
            self.show_consequences(preview)
            say_dry_run()
        else:
            show(done)
            if not shown:
                show(changes.shifts(preview))


pass_invocation = click.make_pass_decorator(Invocation)
