"""Driving the screen through Textual's pilot, and reading it as text."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from memdeck.ui.app import Memdeck

PATIENCE_SECONDS = 60


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def cursor(self):
        return next(line for line in self.text.split("\n") if "▌" in line).partition("▌")[2]

    def post(self, *keys):
        for key in keys:
            # The pilot's own `press` drops the character of full-width punctuation.
            character = key if len(key) == 1 else " " if key == "space" else None
            self.app.post_message(events.Key(key, character))

    async def press(self, *keys):
        self.post(*keys)
        handled = asyncio.Event()
        self.app.call_later(handled.set)
        while self.app.return_code is None and (self.app.has_keys or not handled.is_set()):
            await asyncio.sleep(0.005)
        await self.pilot.pause()

    async def type(self, text):
        await self.press(*text)

    async def sees(self, text):
        """Wait for something that a background thread will bring."""
        for _ in range(PATIENCE_SECONDS * 50):
            if text in self.text:
                await self.pilot.pause()  # The panes are resized a frame after their rows change.
                return
            await self.pilot.pause(0.02)
        raise AssertionError(f"{text!r} never appeared on:\n{self.text}")

    async def settle(self):
        assert await asyncio.to_thread(self.app.background.idle.wait, PATIENCE_SECONDS)
        await self.pilot.pause()


@asynccontextmanager
async def opened(deck, size=(140, 45)):
    app = Memdeck(deck)
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        yield driver
