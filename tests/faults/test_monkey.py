import random

import pytest
from textual import events

from memdeck import Deck
from memdeck.demo import sample
from memdeck.ui.bindings import ACTIONS
from sandbox import STRESS
from screen import opened

# Not the editor, and not a menu's way out of the app.
KEYS = sorted({key for action in ACTIONS.values() for key in action.keys} - {"o", "q"})
KEYS += ["enter", "escape", "y", "tab", "ctrl+j", "中", "["] * 6
PASTES = ["a\n§\nb", "[/]\x1b[2J", "长" * 700, "", "/remember x", "\u202e\t\r"]
FILES = [
    b"",
    b"- a\n- a\n",
    "- 中文\n".encode("gbk"),
    b"\0\1\2",
    b"# h\n\n```\n- x",
    b"- x <!-- atomcode-memory:v9 -->",
]


@pytest.mark.parametrize("seed", range(30 if STRESS else 1))
async def test_random_keys_pastes_and_resizes_while_files_change(seed, monkeypatch):
    # Random keys could choose a server or a command as the model.
    monkeypatch.setattr("memdeck.model.routes.Route.ask", lambda *_: [])
    rng = random.Random(seed)
    with sample() as project:
        deck = Deck(project)
        paths = [document.source.path for document in deck.refresh().snapshot]
        async with opened(deck) as screen:
            screen.app.exit = lambda *_: None  # Opening another project would end the run.
            for _step in range(60):
                path, roll = rng.choice(paths), rng.random()
                if roll < 0.1:
                    await screen.pilot.resize_terminal(
                        rng.choice([1, 20, 80, 140]), rng.choice([1, 8, 24, 45])
                    )
                elif roll < 0.2:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(rng.choice(FILES))
                elif roll < 0.23:
                    path.unlink(missing_ok=True)
                elif roll < 0.35:
                    screen.app.post_message(events.Paste(rng.choice(PASTES)))
                for key in rng.choices(KEYS, k=6):
                    screen.app.post_message(events.Key(key, key if len(key) == 1 else None))
                await screen.pilot.pause()
            await screen.pilot.resize_terminal(80, 24)
            await screen.press(*["escape"] * 8)
            del screen.app.exit
            await screen.sees("4 Session")
