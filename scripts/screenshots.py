"""Take the pictures in screenshots/ from the demo: `make screenshots`.

Needs `rsvg-convert`, and the fonts Fira Code and Noto Sans Mono CJK SC.
"""

import asyncio
import subprocess
import sys
import tempfile
from pathlib import Path

from memdeck.api.deck import Deck
from memdeck.base.i18n import use_language
from memdeck.demo import sample
from memdeck.ui.app import Memdeck

HERE = Path(__file__).parent
SIZE = (140, 45)
# Screens with less on them.
SMALLER = {
    "review": (120, 26),
    "checks": (120, 26),
    "changes": (120, 14),
    "projects": (120, 9),
    "search": (120, 18),
}
TYPED = {"en": " and again after every migration", "zh-CN": " 改动这里之前先问财务"}


def scenes(language: str) -> dict[str, list[str]]:
    edited = {"en": 7, "zh-CN": 3}[language]
    return {
        "main": ["2", "j", "j", "j"],
        "editing": ["2", *["j"] * edited, "e", *TYPED[language]],
        "review": ["x", "a", "r", "a", "l"],
        "checks": ["c", "j", "j"],
        "changes": ["w"],
        "projects": ["P"],
        "search": ["S", *{"en": "payment", "zh-CN": "支付"}[language], "enter"],
        "prompt": ["v"],
        "light": ["T", *"light", "enter", "2", "j", "j", "j", "space", "space"],
    }


async def capture(keys: list[str], size: tuple[int, int]) -> str:
    with sample() as project:
        app = Memdeck(Deck(project))
        async with app.run_test(size=size) as pilot:
            await asyncio.to_thread(app.background.idle.wait)
            await pilot.press(*keys)
            await asyncio.to_thread(app.background.idle.wait)
            await pilot.pause(1)  # The projects fill in from a thread of their own.
            return app.export_screenshot()


def save(svg: str, png: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "shot.svg"
        file.write_text(svg, "utf-8")
        subprocess.run([sys.executable, HERE / "svg_cells.py", file, file], check=True)
        subprocess.run(["rsvg-convert", "--output", png, file], check=True)


def main() -> None:
    for language in TYPED:
        use_language(language)
        for name, keys in scenes(language).items():
            save(
                asyncio.run(capture(keys, SMALLER.get(name, SIZE))),
                HERE.parent / f"screenshots/{name}.{language}.png",
            )


if __name__ == "__main__":
    main()
