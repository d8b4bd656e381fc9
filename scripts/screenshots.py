"""Take the pictures in screenshots/ from the demo: `make screenshots`.

Scenes named as arguments are the only ones taken. It needs `rsvg-convert`,
and the fonts Fira Code and Noto Sans Mono CJK SC.
"""

import asyncio
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from textual.pilot import Pilot

from memdeck.api.deck import Deck
from memdeck.base.i18n import use_language
from memdeck.demo import sample
from memdeck.ui.app import Memdeck

HERE = Path(__file__).parent
PICTURES = HERE.parent / "screenshots"
LANGUAGES = ("en", "zh-CN")
COLUMNS = 120


class Scene(NamedTuple):
    rows: int
    keys: list[str]


SCENES = {
    "main": Scene(34, []),
    "checks": Scene(26, ["c", "j", "j"]),
    "fit": Scene(30, ["F", *["j"] * 5, "space"]),
    "review": Scene(26, ["x", "a", "j"]),
    "changes": Scene(20, ["w", "j"]),
    "budget": Scene(34, ["b"]),
    "usage": Scene(26, ["U"]),
}


async def capture(scene: Scene) -> str:
    """Press the scene's keys in a fresh demo, and return the screen as SVG."""
    with sample() as project:
        app = Memdeck(Deck(project))
        async with app.run_test(size=(COLUMNS, scene.rows)) as pilot:
            await settle(app, pilot)
            for key in scene.keys:
                await pilot.press(key)
                await settle(app, pilot)
            await pilot.pause(1)  # A page may fill in from a thread of its own.
            return app.export_screenshot()


async def settle(app: Memdeck, pilot: Pilot[None]) -> None:
    """Wait until the keys are handled and the background work is done."""
    while app.has_keys:
        await pilot.pause(0.05)
    await asyncio.to_thread(app.background.idle.wait)
    await pilot.pause()


def save(svg: str, png: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "shot.svg"
        file.write_text(svg, "utf-8")
        subprocess.run([sys.executable, HERE / "svg_cells.py", file, file], check=True)
        subprocess.run(["rsvg-convert", "--output", png, file], check=True)


def main() -> None:
    for language in LANGUAGES:
        use_language(language)
        for name in sys.argv[1:] or SCENES:
            save(asyncio.run(capture(SCENES[name])), PICTURES / f"{name}.{language}.png")


if __name__ == "__main__":
    main()
