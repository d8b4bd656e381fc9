"""The baselines: an empty Textual app, or with `keys` one that does the least a key can ask."""

import sys

from textual.app import App, ComposeResult
from textual.widgets import Static


class Empty(App[None]):
    def compose(self) -> ComposeResult:
        yield Static("ready")


def with_keys() -> App[None]:
    from textual.widgets import Input

    class Keys(App[None]):
        BINDINGS = (("down", "step"),)
        steps = 0

        def compose(self) -> ComposeResult:
            yield Static("ready")
            yield Input()

        def action_step(self) -> None:
            self.steps += 1
            self.query_one(Static).update(f"step {self.steps}.")

        def on_input_changed(self, event: Input.Changed) -> None:
            self.query_one(Static).update(f"typed {len(event.value)}.")

    return Keys()


if __name__ == "__main__":
    (with_keys() if "keys" in sys.argv else Empty()).run()
